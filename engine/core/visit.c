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
    uint32_t local;
    uint32_t row;
};

static void fill_piece(struct term_walk *walk)
{
    size_t words = walk->share->format.words;
    uint64_t *next = walk->piece + 1;
    walk->piece[0] = 0;
    while (walk->local < walk->share->world->partitions &&
           next + 1 + words <= walk->piece + PIECE_WORDS) {
        const struct term_table *table = operator_term_table(walk->share, walk->local);
        if (walk->row == table->count) {
            walk->local++;
            walk->row = 0;
            continue;
        }
        double coeff = ((const struct row_head *)table->heads.data)[walk->row].coeff;
        memcpy(next, &coeff, sizeof coeff);
        memcpy(next + 1, term_table_row(table, table->format, walk->row++), words * sizeof *next);
        next += 1 + words;
        walk->piece[0]++;
    }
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
