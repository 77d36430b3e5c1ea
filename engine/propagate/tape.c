#include "engine/propagate/tape.h"

#include "engine/terms/compress.h"

#include <string.h>

/* An entry is its endpoints, padded to 8 bytes, its slots, its set of rows, and then this. */
struct trailer {
    uint32_t gate;
    uint32_t rows_before;
    uint32_t endpoint_count;
    uint32_t slot_count;
    uint64_t word_count;
};

_Static_assert(TAPE_ENTRY_BYTES == sizeof(struct trailer) + 2 * sizeof(uint64_t), "see tape.h");

static size_t endpoint_bytes(size_t count)
{
    return (count + count % 2) * sizeof(uint32_t);
}

static size_t summary_words(uint32_t rows)
{
    return words_for(words_for(rows));
}

static bool make_room(struct tape *tape, struct mem_account *account, size_t endpoints,
                      size_t slots, uint32_t rows)
{
    size_t bytes = endpoint_bytes(endpoints) + slots * sizeof(struct slot) +
                   (summary_words(rows) + words_for(rows)) * sizeof(uint64_t) +
                   sizeof(struct trailer);
    return mem_block_reserve(account, &tape->memory, tape->length + bytes);
}

/* Appends the set of rows and the trailer. `mask` may be NULL for no rows. */
static void close_entry(struct tape *tape, struct trailer trailer, const uint64_t *mask)
{
    uint64_t *summary = (uint64_t *)((char *)tape->memory.data + tape->length);
    uint64_t *words = summary + summary_words(trailer.rows_before);
    size_t count = 0;
    for (size_t i = 0; i < summary_words(trailer.rows_before); i++) {
        uint64_t marks = 0;
        for (size_t at = 0; mask && at < group_length(GROUP * i, words_for(trailer.rows_before));
             at++)
            marks |= (uint64_t)(mask[GROUP * i + at] != 0) << at;
        for (summary[i] = marks; marks; marks &= marks - 1)
            words[count++] = mask[GROUP * i + lowest_one(marks)];
    }
    trailer.word_count = count;
    memcpy(words + count, &trailer, sizeof trailer);
    tape->length = (size_t)((char *)(words + count) - (char *)tape->memory.data) + sizeof trailer;
}

bool tape_begin(struct tape *tape, struct mem_account *account, const struct term_table *table)
{
    if (table->count == 0)
        return true;
    if (!mem_block_resize(account, &tape->first_heads, table->count * sizeof(struct row_head)))
        return false;
    memcpy(tape->first_heads.data, table->heads.data, tape->first_heads.bytes);
    return true;
}

static uint32_t *put_sources(uint32_t *next, const struct batch *sent, struct row_format format)
{
    for (size_t first = 0; sent && first < sent->count; first += GROUP) {
        uint64_t marks = 0;
        for (size_t i = 0; i < group_length(first, sent->count); i++)
            marks |= (uint64_t)!reply_is_mutual(sent->replies[first + i]) << i;
        for (; marks; marks &= marks - 1)
            *next++ = offer_at(sent->offers, format, first + lowest_one(marks))->source;
    }
    return next;
}

static uint32_t *put_targets(uint32_t *next, const uint32_t *targets, uint32_t count)
{
    for (size_t first = 0; first < count; first += GROUP) {
        uint64_t marks = 0;
        for (size_t i = 0; i < group_length(first, count); i++)
            marks |= (uint64_t)(targets[first + i] != TARGET_MUTUAL) << i;
        next = copy_marked(marks, targets + first, next);
    }
    return next;
}

/* Merges the batches sent and received. In each slot the lower partition's offers come first. */
static void put_pairs(const struct partition_scratch *scratch, uint32_t id,
                      struct row_format format, uint32_t *endpoints, struct slot *slots,
                      struct trailer *trailer)
{
    const struct batch *sent = scratch->sent.data;
    const uint32_t *targets = scratch->targets.data;
    uint32_t out = 0;
    uint32_t in = 0;
    size_t taken = 0;
    while (out < scratch->sent_count || in < scratch->received_count) {
        uint32_t to = out < scratch->sent_count ? sent[out].to : UINT32_MAX;
        uint32_t from = in < scratch->received_count ? scratch->received[in].from : UINT32_MAX;
        uint32_t partner = to < from ? to : from;
        const struct batch *ours = to == partner ? &sent[out++] : NULL;
        uint32_t theirs = from == partner ? scratch->received[in++].count : 0;
        uint32_t *first = endpoints + trailer->endpoint_count;
        uint32_t *next = put_sources(first, id <= partner ? ours : NULL, format);
        if (theirs > 0)
            next = put_targets(next, targets + taken, theirs);
        next = put_sources(next, id <= partner ? NULL : ours, format);
        taken += theirs;
        slots[trailer->slot_count++] = (struct slot){partner, (uint32_t)(next - first)};
        trailer->endpoint_count += (uint32_t)(next - first);
    }
}

bool tape_add_step(struct tape *tape, const struct partition_scratch *scratch,
                   const struct step *step, uint32_t id, struct row_format format)
{
    if (!scratch->touched && scratch->received_count == 0)
        return true;
    size_t most = scratch->offer_count;
    for (uint32_t i = 0; i < scratch->received_count; i++)
        most += scratch->received[i].count;
    if (!make_room(tape, scratch->account, most,
                   (size_t)scratch->sent_count + scratch->received_count, scratch->rows_before))
        return false;
    char *start = (char *)tape->memory.data + tape->length;
    struct slot *slots = (struct slot *)(start + endpoint_bytes(most));
    struct trailer trailer = {.gate = step->id, .rows_before = scratch->rows_before};
    put_pairs(scratch, id, format, (uint32_t *)start, slots, &trailer);
    memmove(start + endpoint_bytes(trailer.endpoint_count), slots,
            trailer.slot_count * sizeof *slots);
    tape->length += endpoint_bytes(trailer.endpoint_count) + trailer.slot_count * sizeof *slots;
    close_entry(tape, trailer,
                scratch->touched && step_scales(step->kind) ? scratch->mask.data : NULL);
    return true;
}

bool tape_add_compaction(struct tape *tape, struct mem_account *account,
                         const struct term_table *table)
{
    if (!make_room(tape, account, 0, 0, table->count))
        return false;
    close_entry(tape, (struct trailer){.gate = TAPE_COMPACTION, .rows_before = table->count},
                term_table_dead(table));
    return true;
}

bool tape_top(const struct tape *tape, struct tape_entry *entry)
{
    if (tape->length == 0)
        return false;
    struct trailer trailer;
    const char *end = (const char *)tape->memory.data + tape->length - sizeof trailer;
    memcpy(&trailer, end, sizeof trailer);
    const uint64_t *words = (const uint64_t *)end - trailer.word_count;
    const uint64_t *summary = words - summary_words(trailer.rows_before);
    const struct slot *slots = (const struct slot *)summary - trailer.slot_count;
    const char *start = (const char *)slots - endpoint_bytes(trailer.endpoint_count);
    *entry = (struct tape_entry){
        .gate = trailer.gate,
        .rows_before = trailer.rows_before,
        .endpoint_count = trailer.endpoint_count,
        .slot_count = trailer.slot_count,
        .endpoints = (const uint32_t *)start,
        .slots = slots,
        .rows = {summary, words},
        .start = (size_t)(start - (const char *)tape->memory.data),
    };
    return true;
}

void tape_pop(struct tape *tape, struct mem_account *account, const struct tape_entry *entry)
{
    tape->length = entry->start;
    if (tape->memory.bytes - tape->length > TAPE_SHRINK_BYTES + tape->length / 4)
        mem_block_resize(account, &tape->memory, tape->length);
}

void tape_release(struct tape *tape, struct mem_account *account)
{
    mem_blocks_release(account, &tape->memory, &tape->first_heads);
    tape->length = 0;
}
