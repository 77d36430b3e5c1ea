#include "engine/graph/sieve.h"

#include "engine/terms/marks.h"
#include "schemas/base/array.h"

#include <string.h>

/* What one end of a pair tells the other. */
enum {
    STATE_NEEDED = 1,
    STATE_FLIPPED = ENDPOINT_FLIPPED,
    STATE_FRESH = 4, /* the row was made by this gate, so it brings nothing in */
};

#define MOST_NODES (UINT32_C(1) << 31U)

/* Rows from `sieve->rows` on are never needed nor in debt, so new room starts empty. */
static bool make_room(struct sieve *sieve, uint32_t rows)
{
    struct account *scratch = &sieve->ledger->scratch;
    size_t words = words_for(rows + 1);
    return block_extend(scratch, &sieve->needed, words * sizeof(uint64_t)) &&
           block_extend(scratch, &sieve->debts, 64 * words) &&
           block_extend(scratch, &sieve->nodes, 64 * words * sizeof(uint32_t));
}

static bool has_nodes_for(const struct sieve *sieve, size_t count)
{
    return sieve->shard->node_count + count <= MOST_NODES ||
           ledger_refuse(sieve->ledger, REFUSED_INDEX, 0);
}

static uint32_t need(struct sieve *sieve, size_t row)
{
    bit_set(sieve->needed.data, row);
    return ((uint32_t *)sieve->nodes.data)[row] = sieve->shard->node_count++;
}

bool sieve_start(struct sieve *sieve, const struct operator_share *share, const struct store *store)
{
    struct shard *shard = sieve->shard;
    const struct head *heads = store->heads.data;
    sieve->rows = store->count;
    if (!make_room(sieve, store->count))
        return false;
    for (size_t row = 0; row < store->count; row++) {
        int reading = operator_reading(share, store_row(store, store->shape, row));
        if (reading == 0 && !sieve->keep_all)
            continue;
        uint32_t node = need(sieve, row);
        if (reading == 0)
            continue;
        if (!block_reserve(&sieve->ledger->graph, &shard->sinks,
                           (shard->sink_count + 1) * sizeof(uint32_t)))
            return false;
        ((uint32_t *)shard->sinks.data)[shard->sink_count++] =
            node << 1U | ((reading < 0) ^ (heads[row].tag & TAG_FLIPPED));
    }
    return true;
}

/* Moves each row back to where it was, highest first so that none is overwritten. */
static bool undo_compaction(struct sieve *sieve, const struct tape_entry *entry)
{
    if (!make_room(sieve, entry->rows_before) || !has_nodes_for(sieve, entry->rows_before))
        return false;
    uint64_t *needed = sieve->needed.data;
    uint32_t *nodes = sieve->nodes.data;
    uint8_t *debts = sieve->debts.data;
    const uint64_t *next_dead = entry->rows.words;
    for (size_t i = 0; i < words_for(words_for(entry->rows_before)); i++)
        next_dead += ones(entry->rows.summary[i]);
    size_t from = sieve->rows;
    for (size_t word = words_for(entry->rows_before); word-- > 0;) {
        uint64_t dead = bit_test(entry->rows.summary, word) ? *--next_dead : 0;
        size_t length = entry->rows_before - 64 * word;
        uint64_t alive = ~dead & (length < 64 ? (UINT64_C(1) << length) - 1 : UINT64_MAX);
        uint64_t wanted = 0;
        while (alive) {
            unsigned bit = 63 - (unsigned)__builtin_clzll(alive);
            alive ^= UINT64_C(1) << bit;
            nodes[64 * word + bit] = nodes[--from];
            uint8_t debt = debts[from];
            debts[from] = 0;
            debts[64 * word + bit] = debt;
            wanted |= (uint64_t)bit_test(needed, from) << bit;
        }
        needed[word] = wanted;
        for (; sieve->keep_all && dead; dead &= dead - 1)
            need(sieve, 64 * word + lowest_one(dead));
    }
    sieve->rows = entry->rows_before;
    return true;
}

/* Leaves the newest entry that is not a compaction in `entry`, if `has_entry`. */
static bool reach_rotation(struct sieve *sieve)
{
    while ((sieve->has_entry = tape_top(sieve->tape, &sieve->entry)) &&
           sieve->entry.gate == TAPE_COMPACTION) {
        if (!undo_compaction(sieve, &sieve->entry))
            return false;
        tape_pop(sieve->tape, &sieve->ledger->scratch, &sieve->entry);
    }
    return true;
}

bool sieve_open(struct sieve *sieve, uint32_t gate)
{
    struct account *scratch = &sieve->ledger->scratch;
    if (!reach_rotation(sieve))
        return false;
    sieve->has_entry = sieve->has_entry && sieve->entry.gate == gate;
    if (!sieve->has_entry)
        return true;
    const struct tape_entry entry = sieve->entry;
    if (!block_reserve(scratch, &sieve->ours, entry.endpoint_count) ||
        !block_reserve(scratch, &sieve->theirs, entry.endpoint_count) ||
        !block_reserve(scratch, &sieve->kept, entry.slot_count * sizeof(struct slot)))
        return false;
    const uint64_t *needed = sieve->needed.data;
    uint8_t *states = sieve->ours.data;
    for (uint32_t i = 0; i < entry.endpoint_count; i++) {
        uint32_t row = entry.endpoints[i] >> ENDPOINT_ROW_SHIFT;
        states[i] = (uint8_t)(bit_test(needed, row) | (entry.endpoints[i] & ENDPOINT_FLIPPED) |
                              (row >= entry.rows_before ? STATE_FRESH : 0U));
    }
    return true;
}

/* An end matters if it is needed and the other has something to give it. Where only the old end of
 * a new pair is needed, the gate merely scales it. */
static unsigned gains(unsigned state, unsigned other)
{
    return state & STATE_NEEDED & ~(other / STATE_FRESH);
}

/* Lists the places of the endpoints that stay, and fills `kept`. */
static size_t choose_pairs(struct sieve *sieve, uint32_t *places)
{
    const uint8_t *ours = sieve->ours.data;
    const uint8_t *theirs = sieve->theirs.data;
    struct slot *kept = sieve->kept.data;
    uint32_t *end = places;
    size_t first = 0;
    for (uint32_t i = 0; i < sieve->entry.slot_count; i++) {
        const struct slot slot = sieve->entry.slots[i];
        const uint32_t *before = end;
        for (size_t last = first + slot.count; first < last; first += group_length(first, last)) {
            uint64_t marks = 0;
            for (size_t at = first; at < first + group_length(first, last); at++)
                marks |= (uint64_t)(gains(ours[at], theirs[at]) | gains(theirs[at], ours[at]))
                         << (at - first);
            end = number_marked(marks, first, end);
        }
        if (end > before)
            kept[sieve->kept_count++] = (struct slot){slot.partner, (uint32_t)(end - before)};
    }
    return (size_t)(end - places);
}

static bool room_for_scalings(const struct sieve *sieve, size_t more)
{
    struct shard *shard = sieve->shard;
    size_t count = shard->scaled_count + more + 1;
    return block_reserve(&sieve->ledger->graph, &shard->scaled, count * sizeof(uint32_t)) &&
           block_reserve(&sieve->ledger->graph, &shard->powers, count);
}

/* `due` is 1 or a higher power of two. */
static bool pay_debts(struct sieve *sieve, uint8_t due)
{
    struct shard *shard = sieve->shard;
    const uint32_t *nodes = sieve->nodes.data;
    uint8_t *debts = sieve->debts.data;
    const uint64_t high_bits = UINT64_C(0x0101010101010101) * (uint8_t)(0U - due);
    for (size_t first = 0; first < sieve->rows; first += 8) {
        uint64_t eight = 0;
        memcpy(&eight, debts + first, sizeof eight);
        if (!(eight & high_bits))
            continue;
        if (!room_for_scalings(sieve, 8))
            return false;
        for (size_t row = first; row < first + 8; row++) {
            bool pays = debts[row] >= due;
            ((uint32_t *)shard->scaled.data)[shard->scaled_count] = nodes[row];
            ((uint8_t *)shard->powers.data)[shard->scaled_count] = debts[row];
            shard->scaled_count += pays;
            debts[row] = pays ? 0 : debts[row];
        }
    }
    sieve->in_debt = due > 1;
    return true;
}

/* Turns the places of one group of kept endpoints into nodes. They rotate, so they take back the
 * debt of this gate, and pay what is left. */
static void keep_endpoints(struct sieve *sieve, uint32_t *list, size_t count)
{
    struct shard *shard = sieve->shard;
    const struct tape_entry entry = sieve->entry;
    const uint8_t *ours = sieve->ours.data;
    const uint8_t *theirs = sieve->theirs.data;
    uint32_t *nodes = sieve->nodes.data;
    uint8_t *debts = sieve->debts.data;
    uint32_t rows[GROUP];
    uint8_t powers[GROUP];
    uint64_t unknown = 0;
    uint64_t owing = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t at = list[i];
        uint32_t known = ours[at] & STATE_NEEDED;
        uint32_t flipped = ((ours[at] ^ theirs[at]) & STATE_FLIPPED) != 0;
        rows[i] = entry.endpoints[at] >> ENDPOINT_ROW_SHIFT;
        __builtin_prefetch(&nodes[rows[i]], 1);
        powers[i] = (uint8_t)(debts[rows[i]] - (known & (rows[i] < entry.rows_before)));
        unknown |= (uint64_t)(known ^ 1U) << i;
        owing |= (uint64_t)(powers[i] > 0) << i;
        list[i] = (entry.endpoints[at] & ENDPOINT_NEGATIVE) ^ flipped;
    }
    for (; unknown; unknown &= unknown - 1)
        need(sieve, rows[lowest_one(unknown)]);
    for (size_t i = 0; i < count; i++) {
        list[i] |= nodes[rows[i]] << 1U;
        debts[rows[i]] = 0;
    }
    uint32_t *scaled = (uint32_t *)shard->scaled.data + shard->scaled_count;
    uint8_t *exponents = (uint8_t *)shard->powers.data + shard->scaled_count;
    for (shard->scaled_count += ones(owing); owing; owing &= owing - 1) {
        *scaled++ = list[lowest_one(owing)] >> 1U;
        *exponents++ = powers[lowest_one(owing)];
    }
}

/* Every needed row that anticommutes goes into debt, and then the pairs are chosen. */
static bool keep_entry(struct sieve *sieve)
{
    struct shard *shard = sieve->shard;
    const struct tape_entry *entry = &sieve->entry;
    if (!has_nodes_for(sieve, entry->endpoint_count) ||
        !block_reserve(&sieve->ledger->graph, &shard->endpoints,
                       (shard->endpoint_count + entry->endpoint_count + 1) * sizeof(uint32_t)))
        return false;
    sieve->kernels->count(entry->rows, sieve->needed.data, entry->rows_before, sieve->debts.data);
    sieve->in_debt = true;
    uint32_t *list = (uint32_t *)shard->endpoints.data + shard->endpoint_count;
    size_t count = choose_pairs(sieve, list);
    if (!room_for_scalings(sieve, count))
        return false;
    for (size_t first = 0; first < count; first += GROUP)
        keep_endpoints(sieve, list + first, group_length(first, count));
    shard->endpoint_count += count;
    return true;
}

/* Forgets the rows that the gate made. */
static void leave_entry(struct sieve *sieve)
{
    uint64_t *needed = sieve->needed.data;
    uint32_t before = sieve->entry.rows_before;
    needed[before / 64] &= (UINT64_C(1) << before % 64) - 1;
    for (size_t word = before / 64 + 1; word < words_for(sieve->rows); word++)
        needed[word] = 0;
    sieve->rows = before;
    tape_pop(sieve->tape, &sieve->ledger->scratch, &sieve->entry);
}

bool sieve_close(struct sieve *sieve, uint32_t gate, uint8_t due)
{
    struct shard *shard = sieve->shard;
    sieve->core = (struct layer_core){shard->endpoint_count, shard->scaled_count, 0, gate};
    sieve->kept_count = 0;
    if (sieve->has_entry && !keep_entry(sieve))
        return false;
    if (sieve->has_entry)
        leave_entry(sieve);
    if (due > 0 && sieve->in_debt && !pay_debts(sieve, due))
        return false;
    sieve->core.scaled_count = (uint32_t)(shard->scaled_count - sieve->core.first_scaled);
    return true;
}

bool sieve_finish(struct sieve *sieve)
{
    struct shard *shard = sieve->shard;
    if (!reach_rotation(sieve) ||
        !block_resize(&sieve->ledger->graph, &shard->sources, sieve->rows * sizeof(struct source)))
        return false;
    const struct head *heads = sieve->tape->first_heads.data;
    for (size_t row = 0; row < sieve->rows; row++)
        if (bit_test(sieve->needed.data, row))
            ((struct source *)shard->sources.data)[shard->source_count++] =
                (struct source){heads[row].coeff, ((uint32_t *)sieve->nodes.data)[row]};
    return true;
}

void sieve_release(struct sieve *sieve)
{
    struct block *blocks[] = {&sieve->needed, &sieve->nodes,  &sieve->debts,
                              &sieve->ours,   &sieve->theirs, &sieve->kept};
    for (size_t i = 0; i < ARRAY_COUNT(blocks); i++)
        block_release(&sieve->ledger->scratch, blocks[i]);
}
