/* Brings the evolved operator to rank 0, a bounded piece at a time. */
#include "engine/core/state.h"

#include "engine/runtime/exchange.h"

#include <string.h>

enum {
    PIECE_WORDS = 1 << 16
};

/* Each message holds a count, and then a coefficient and a row for each term. A rank's last message
 * has a count of 0. */
struct term_walk {
    const struct operator_share *share;
    uint64_t *piece;
    uint32_t list; /* the partition, or the bucket of a packed operator */
    const struct chunk *chunk;
    uint32_t row;
};

/* Both write the next term's coefficient and row, or return false at the end. */
static bool next_in_tables(struct term_walk *walk, uint64_t *term)
{
    for (; walk->list < walk->share->world->partitions; walk->list++, walk->row = 0) {
        const struct term_table *table = operator_term_table(walk->share, walk->list);
        if (walk->row == table->count)
            continue;
        double coeff = ((const struct row_head *)table->heads.data)[walk->row].coeff;
        memcpy(term, &coeff, sizeof coeff);
        memcpy(term + 1, term_table_row(table, table->format, walk->row++),
               table->format.words * sizeof *term);
        return true;
    }
    return false;
}

static bool next_in_chunks(struct term_walk *walk, uint64_t *term)
{
    const struct packed_terms *packed = &walk->share->packed;
    for (; !walk->chunk || walk->row == walk->chunk->count; walk->row = 0) {
        if (!walk->chunk && walk->list == packed->bucket_count)
            return false;
        walk->chunk = walk->chunk ? walk->chunk->next : packed_bucket(packed, walk->list++)->first;
    }
    size_t offset = (size_t)walk->row++ * packed->packing.bytes;
    double coeff = term_unpack(packed->packing, walk->chunk->terms + offset, term + 1);
    memcpy(term, &coeff, sizeof coeff);
    return true;
}

static void fill_piece(struct term_walk *walk)
{
    size_t words = 1 + walk->share->format.words;
    bool packed = operator_is_packed(walk->share);
    size_t count = 0;
    while (1 + (count + 1) * words <= PIECE_WORDS &&
           (packed ? next_in_chunks : next_in_tables)(walk, walk->piece + 1 + count * words))
        count++;
    walk->piece[0] = count;
}

static bool visit_piece(const struct term_walk *walk, uint16_t *bits, core_visitor *visit,
                        void *context, struct error *error)
{
    struct row_format format = walk->share->format;
    for (size_t i = 0; i < walk->piece[0]; i++) {
        const uint64_t *term = walk->piece + 1 + i * (1 + format.words);
        double coeff = 0;
        memcpy(&coeff, term, sizeof coeff);
        if (!visit(bits, site_map_from_row(&walk->share->site_map, format, term + 1, bits), coeff,
                   context, error))
            return false;
    }
    return true;
}

/* After a visitor has failed, rank 0 still takes every piece, so that no sender is left waiting. */
static bool walk_ranks(struct term_walk *walk, struct exchange *exchange, core_visitor *visit,
                       void *context, struct error *error)
{
    const struct world *world = exchange->world;
    uint16_t *bits = (uint16_t *)(walk->piece + PIECE_WORDS);
    bool ok = true;
    for (uint32_t rank = 0; rank < (world->rank == 0 ? world->ranks : 1); rank++) {
        do {
            if (rank == 0)
                fill_piece(walk);
            else
                exchange_receive(exchange, rank, walk->piece, PIECE_WORDS * sizeof(uint64_t));
            if (world->rank != 0)
                exchange_send(exchange, 0, walk->piece, PIECE_WORDS * sizeof(uint64_t));
            exchange_finish(exchange);
            ok = ok && (world->rank != 0 || visit_piece(walk, bits, visit, context, error));
        } while (walk->piece[0] > 0);
    }
    return ok;
}

bool core_visit_terms(struct core *core, core_visitor *visit, void *context, struct error *error)
{
    if (!core_need_operator(core, error))
        return false;
    struct world *world = &core->world;
    struct exchange exchange = {.world = world};
    struct mem_block memory = {0};
    size_t bytes = PIECE_WORDS * sizeof(uint64_t);
    bool room = exchange_reserve(&exchange, bytes) &&
                mem_block_zeroed(&world->tracker.scratch, &memory,
                                 bytes + 64 * core->share.format.words * sizeof(uint16_t));
    struct term_walk walk = {.share = &core->share, .piece = memory.data};
    bool ok = world_agree(world, room, error) && room &&
              world_agree(world, walk_ranks(&walk, &exchange, visit, context, error), error);
    mem_block_release(&world->tracker.scratch, &memory);
    exchange_release(&exchange);
    return ok;
}

bool core_count_terms(struct core *core, uint64_t *count, struct error *error)
{
    if (!core_need_operator(core, error))
        return false;
    int64_t total = (int64_t)operator_count(&core->share);
    world_sum_integers(&core->world, &total, 1);
    *count = (uint64_t)total;
    return true;
}
