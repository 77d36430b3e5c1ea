#include "engine/graph/prune.h"

#include "engine/terms/compress.h"

#include <string.h>

/* What one end of a pair tells the other. */
enum {
    STATE_NEEDED = 1,
    STATE_FLIPPED = ENDPOINT_FLIPPED,
    STATE_FRESH = 4, /* the row was made by this gate, so it brings nothing in */
};

#define MOST_NODES (UINT32_C(1) << 31U)

/* Rows from `pruner->rows` on are not needed and have no pending scale, so new room starts as
 * zeros. */
static bool make_room(struct pruner *pruner, uint32_t rows)
{
    struct mem_account *scratch = &pruner->tracker->scratch;
    size_t words = words_for(rows + 1);
    return mem_block_extend(scratch, &pruner->needed, words * sizeof(uint64_t)) &&
           mem_block_extend(scratch, &pruner->pending_scales, 64 * words) &&
           mem_block_extend(scratch, &pruner->nodes, 64 * words * sizeof(uint32_t));
}

/* Frees the room of forgotten rows, and the lists that were sized for the steps on them. */
static void free_room(struct pruner *pruner)
{
    struct mem_account *scratch = &pruner->tracker->scratch;
    size_t words = words_for(pruner->rows + 1);
    if ((words + words / 4) * sizeof(uint64_t) >= pruner->needed.bytes)
        return;
    mem_block_resize(scratch, &pruner->needed, words * sizeof(uint64_t));
    mem_block_resize(scratch, &pruner->pending_scales, 64 * words);
    mem_block_resize(scratch, &pruner->nodes, 64 * words * sizeof(uint32_t));
    mem_blocks_release(scratch, &pruner->ours, &pruner->theirs);
}

static bool has_nodes_for(const struct pruner *pruner, size_t count)
{
    return pruner->shard->node_count + count <= MOST_NODES ||
           mem_tracker_refuse(pruner->tracker, REFUSED_INDEX, 0);
}

static uint32_t need(struct pruner *pruner, size_t row)
{
    bit_set(pruner->needed.data, row);
    return ((uint32_t *)pruner->nodes.data)[row] = pruner->shard->node_count++;
}

bool pruner_start(struct pruner *pruner, const struct operator_share *share,
                  const struct term_table *table)
{
    struct shard *shard = pruner->shard;
    const struct row_head *heads = table->heads.data;
    pruner->rows = table->count;
    if (!make_room(pruner, table->count))
        return false;
    for (size_t row = 0; row < table->count; row++) {
        int reading = pruner->open_end
                          ? 1
                          : operator_reading(share, term_table_row(table, table->format, row));
        if (reading == 0 && !pruner->keep_all)
            continue;
        uint32_t node = need(pruner, row);
        if (reading == 0)
            continue;
        if (!mem_block_reserve(&pruner->tracker->graph, &shard->sinks,
                               (shard->sink_count + 1) * sizeof(uint32_t)))
            return false;
        ((uint32_t *)shard->sinks.data)[shard->sink_count++] =
            node << 1U |
            (uint32_t)((reading < 0) ^ (!pruner->open_end && heads[row].tag & TAG_FLIPPED));
    }
    return true;
}

/* Moves each row back to where it was, highest first so that none is overwritten. */
static bool undo_compaction(struct pruner *pruner, const struct tape_entry *entry)
{
    if (!make_room(pruner, entry->rows_before) || !has_nodes_for(pruner, entry->rows_before))
        return false;
    uint64_t *needed = pruner->needed.data;
    uint32_t *nodes = pruner->nodes.data;
    uint8_t *pending_scales = pruner->pending_scales.data;
    const uint64_t *next_dead = entry->rows.words;
    for (size_t i = 0; i < words_for(words_for(entry->rows_before)); i++)
        next_dead += ones(entry->rows.summary[i]);
    size_t from = pruner->rows;
    for (size_t word = words_for(entry->rows_before); word-- > 0;) {
        uint64_t dead = bit_test(entry->rows.summary, word) ? *--next_dead : 0;
        size_t length = entry->rows_before - 64 * word;
        uint64_t alive = ~dead & (length < 64 ? (UINT64_C(1) << length) - 1 : UINT64_MAX);
        uint64_t wanted = 0;
        while (alive) {
            unsigned bit = 63 - (unsigned)__builtin_clzll(alive);
            alive ^= UINT64_C(1) << bit;
            nodes[64 * word + bit] = nodes[--from];
            uint8_t pending = pending_scales[from];
            pending_scales[from] = 0;
            pending_scales[64 * word + bit] = pending;
            wanted |= (uint64_t)bit_test(needed, from) << bit;
        }
        needed[word] = wanted;
        for (; pruner->keep_all && dead; dead &= dead - 1)
            need(pruner, 64 * word + lowest_one(dead));
    }
    pruner->rows = entry->rows_before;
    return true;
}

/* Leaves the newest entry that is not a compaction in `entry`, if `has_entry`. */
static bool reach_rotation(struct pruner *pruner)
{
    while ((pruner->has_entry = tape_top(pruner->tape, &pruner->entry)) &&
           pruner->entry.gate == TAPE_COMPACTION) {
        if (!tape_read(pruner->tape, &pruner->tracker->scratch, &pruner->entry) ||
            !undo_compaction(pruner, &pruner->entry))
            return false;
        tape_pop(pruner->tape, &pruner->tracker->scratch, &pruner->entry);
    }
    return true;
}

bool pruner_open(struct pruner *pruner, uint32_t gate, enum step_kind kind)
{
    struct mem_account *scratch = &pruner->tracker->scratch;
    if (!reach_rotation(pruner))
        return false;
    pruner->has_entry = pruner->has_entry && pruner->entry.gate == gate;
    if (!pruner->has_entry)
        return true;
    if (!tape_read(pruner->tape, scratch, &pruner->entry))
        return false;
    const struct tape_entry entry = pruner->entry;
    if (!mem_block_reserve(scratch, &pruner->ours, entry.endpoint_count) ||
        !mem_block_reserve(scratch, &pruner->theirs, entry.endpoint_count) ||
        !mem_block_reserve(scratch, &pruner->kept, entry.slot_count * sizeof(struct slot)))
        return false;
    const uint64_t *needed = pruner->needed.data;
    uint8_t *states = pruner->ours.data;
    for (uint32_t i = 0; i < entry.endpoint_count; i++) {
        uint32_t row = entry.endpoints[i] >> ENDPOINT_ROW_SHIFT;
        states[i] = (uint8_t)(bit_test(needed, row) | (entry.endpoints[i] & ENDPOINT_FLIPPED) |
                              (row >= entry.rows_before ? STATE_FRESH : 0U));
    }
    /* The receiving end of a transfer brings nothing to the other. */
    pruner->transfers = kind == STEP_TRANSFER;
    for (uint32_t i = 0; pruner->transfers && i < entry.endpoint_count; i++)
        states[i] = (uint8_t)(states[i] | (entry.endpoints[i] & ENDPOINT_GIVES ? 0 : STATE_FRESH));
    return true;
}

/* True if an end is needed and the other end existed before the gate, so that it contributes. If
 * only the old end of a new pair is needed, the gate merely scales it. */
static unsigned gains(unsigned state, unsigned other)
{
    return state & STATE_NEEDED & ~(other / STATE_FRESH);
}

/* Lists the places of the endpoints that stay, and fills `kept`. */
static size_t choose_pairs(struct pruner *pruner, uint32_t *places)
{
    const uint8_t *ours = pruner->ours.data;
    const uint8_t *theirs = pruner->theirs.data;
    struct slot *kept = pruner->kept.data;
    uint32_t *end = places;
    size_t first = 0;
    for (uint32_t i = 0; i < pruner->entry.slot_count; i++) {
        const struct slot slot = pruner->entry.slots[i];
        const uint32_t *before = end;
        for (size_t last = first + slot.count; first < last; first += group_length(first, last)) {
            uint64_t marks = 0;
            for (size_t at = first; at < first + group_length(first, last); at++)
                marks |= (uint64_t)(gains(ours[at], theirs[at]) | gains(theirs[at], ours[at]))
                         << (at - first);
            end = number_marked(marks, first, end);
        }
        if (end > before)
            kept[pruner->kept_count++] = (struct slot){slot.partner, (uint32_t)(end - before)};
    }
    return (size_t)(end - places);
}

static bool room_for_scalings(const struct pruner *pruner, size_t more)
{
    struct shard *shard = pruner->shard;
    size_t count = shard->scaled_count + more + 1;
    return mem_block_reserve_closely(&pruner->tracker->graph, &shard->scaled,
                                     count * sizeof(uint32_t)) &&
           mem_block_reserve_closely(&pruner->tracker->graph, &shard->powers, count);
}

/* `flush_at` is 1 or a higher power of two. */
static bool apply_pending_scales(struct pruner *pruner, uint8_t flush_at)
{
    struct shard *shard = pruner->shard;
    const uint32_t *nodes = pruner->nodes.data;
    uint8_t *pending_scales = pruner->pending_scales.data;
    const uint64_t high_bits = UINT64_C(0x0101010101010101) * (uint8_t)(0U - flush_at);
    for (size_t first = 0; first < pruner->rows; first += 8) {
        uint64_t eight = 0;
        memcpy(&eight, pending_scales + first, sizeof eight);
        if (!(eight & high_bits))
            continue;
        if (!room_for_scalings(pruner, 8))
            return false;
        for (size_t row = first; row < first + 8; row++) {
            bool flushed = pending_scales[row] >= flush_at;
            ((uint32_t *)shard->scaled.data)[shard->scaled_count] = nodes[row];
            ((uint8_t *)shard->powers.data)[shard->scaled_count] = pending_scales[row];
            shard->scaled_count += flushed;
            pending_scales[row] = flushed ? 0 : pending_scales[row];
        }
    }
    pruner->has_pending_scales = flush_at > 1;
    return true;
}

/* Turns the places of one group of kept endpoints into nodes. The rotation includes this gate's
 * cosine, so that is taken off their pending scales, and the rest is written out. */
static void keep_endpoints(struct pruner *pruner, uint32_t *list, size_t count)
{
    struct shard *shard = pruner->shard;
    const struct tape_entry entry = pruner->entry;
    const uint8_t *ours = pruner->ours.data;
    const uint8_t *theirs = pruner->theirs.data;
    uint32_t *nodes = pruner->nodes.data;
    uint8_t *pending_scales = pruner->pending_scales.data;
    uint32_t rows[GROUP];
    uint8_t powers[GROUP];
    uint64_t unknown = 0;
    uint64_t to_scale = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t at = list[i];
        uint32_t known = ours[at] & STATE_NEEDED;
        uint32_t flipped = ((ours[at] ^ theirs[at]) & STATE_FLIPPED) != 0;
        rows[i] = entry.endpoints[at] >> ENDPOINT_ROW_SHIFT;
        __builtin_prefetch(&nodes[rows[i]], 1);
        powers[i] = (uint8_t)(pending_scales[rows[i]] - (known & (rows[i] < entry.rows_before)));
        unknown |= (uint64_t)(known ^ 1U) << i;
        to_scale |= (uint64_t)(powers[i] > 0) << i;
        list[i] = (entry.endpoints[at] & ENDPOINT_NEGATIVE) ^ flipped;
    }
    for (; unknown; unknown &= unknown - 1)
        need(pruner, rows[lowest_one(unknown)]);
    for (size_t i = 0; i < count; i++) {
        list[i] |= nodes[rows[i]] << 1U;
        pending_scales[rows[i]] = 0;
    }
    uint32_t *scaled = (uint32_t *)shard->scaled.data + shard->scaled_count;
    uint8_t *exponents = (uint8_t *)shard->powers.data + shard->scaled_count;
    for (shard->scaled_count += ones(to_scale); to_scale; to_scale &= to_scale - 1) {
        *scaled++ = list[lowest_one(to_scale)] >> 1U;
        *exponents++ = powers[lowest_one(to_scale)];
    }
}

/* Like keep_endpoints(), for a transfer. No scale is pending there. */
static bool keep_transfers(struct pruner *pruner, uint32_t *list, size_t count)
{
    const uint8_t *ours = pruner->ours.data;
    const uint8_t *theirs = pruner->theirs.data;
    for (size_t i = 0; i < count; i++) {
        uint32_t at = list[i];
        uint32_t endpoint = pruner->entry.endpoints[at];
        uint32_t row = endpoint >> ENDPOINT_ROW_SHIFT;
        uint32_t node =
            ours[at] & STATE_NEEDED ? ((uint32_t *)pruner->nodes.data)[row] : need(pruner, row);
        if (node > UINT32_MAX >> TRANSFER_NODE_SHIFT)
            return mem_tracker_refuse(pruner->tracker, REFUSED_INDEX, 0);
        list[i] = node << TRANSFER_NODE_SHIFT | (endpoint & ENDPOINT_GIVES ? NODE_GIVES : 0U) |
                  ((ours[at] ^ theirs[at]) & STATE_FLIPPED ? NODE_NEGATIVE : 0U);
    }
    return true;
}

/* Adds 1 to the pending scale of every needed row that anticommutes, and then chooses the pairs to
 * keep. */
static bool keep_entry(struct pruner *pruner)
{
    struct shard *shard = pruner->shard;
    const struct tape_entry *entry = &pruner->entry;
    if (!has_nodes_for(pruner, entry->endpoint_count) ||
        !mem_block_reserve_closely(&pruner->tracker->graph, &shard->endpoints,
                                   (shard->endpoint_count + entry->endpoint_count + 1) *
                                       sizeof(uint32_t)))
        return false;
    pruner->kernels->count(entry->rows, pruner->needed.data, entry->rows_before,
                           pruner->pending_scales.data);
    pruner->has_pending_scales = true;
    uint32_t *list = (uint32_t *)shard->endpoints.data + shard->endpoint_count;
    size_t count = choose_pairs(pruner, list);
    if (pruner->transfers ? !keep_transfers(pruner, list, count)
                          : !room_for_scalings(pruner, count))
        return false;
    for (size_t first = 0; !pruner->transfers && first < count; first += GROUP)
        keep_endpoints(pruner, list + first, group_length(first, count));
    shard->endpoint_count += count;
    return true;
}

/* Forgets the rows that the gate made. */
static void leave_entry(struct pruner *pruner)
{
    uint64_t *needed = pruner->needed.data;
    uint32_t before = pruner->entry.rows_before;
    needed[before / 64] &= (UINT64_C(1) << before % 64) - 1;
    for (size_t word = before / 64 + 1; word < words_for(pruner->rows); word++)
        needed[word] = 0;
    pruner->rows = before;
    free_room(pruner);
    tape_pop(pruner->tape, &pruner->tracker->scratch, &pruner->entry);
}

bool pruner_close(struct pruner *pruner, uint32_t gate, uint8_t flush_at)
{
    struct shard *shard = pruner->shard;
    pruner->core = (struct layer_core){shard->endpoint_count, shard->scaled_count, 0, gate};
    pruner->kept_count = 0;
    if (pruner->has_entry && !keep_entry(pruner))
        return false;
    if (pruner->has_entry)
        leave_entry(pruner);
    if (flush_at > 0 && pruner->has_pending_scales && !apply_pending_scales(pruner, flush_at))
        return false;
    pruner->core.scaled_count = (uint32_t)(shard->scaled_count - pruner->core.first_scaled);
    return true;
}

bool pruner_finish(struct pruner *pruner)
{
    struct shard *shard = pruner->shard;
    if (!reach_rotation(pruner) || !mem_block_resize(&pruner->tracker->graph, &shard->sources,
                                                     pruner->rows * sizeof(struct graph_source)))
        return false;
    if (pruner->open_start && !has_nodes_for(pruner, pruner->rows))
        return false;
    for (size_t row = 0; pruner->open_start && row < pruner->rows; row++)
        if (!bit_test(pruner->needed.data, row))
            need(pruner, row);
    const struct row_head *heads = pruner->tape->first_heads.data;
    for (size_t row = 0; row < pruner->rows; row++)
        if (bit_test(pruner->needed.data, row))
            ((struct graph_source *)shard->sources.data)[shard->source_count++] =
                (struct graph_source){heads[row].coeff, ((uint32_t *)pruner->nodes.data)[row]};
    return true;
}

void pruner_release(struct pruner *pruner)
{
    mem_blocks_release(&pruner->tracker->scratch, &pruner->needed, &pruner->nodes,
                       &pruner->pending_scales, &pruner->ours, &pruner->theirs, &pruner->kept);
}
