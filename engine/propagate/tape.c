#include "engine/propagate/tape.h"

#include "engine/propagate/endpoint_code.h"
#include "engine/terms/compress.h"

#include <string.h>

/* An entry is the code of its endpoints, its slots, its set of rows, and then this. Each part is
 * padded to 8 bytes. The set is a struct row_set, or a uint16_t for each of its columns. */
struct trailer {
    uint32_t gate;
    uint32_t rows_before;
    uint32_t endpoint_count;
    uint32_t slot_count;
    uint32_t code_words;
    uint32_t set_count; /* the set's words, without its summary, or its columns */
};

_Static_assert(TAPE_ENTRY_BYTES == sizeof(struct trailer) + 2 * sizeof(uint64_t), "see tape.h");

static size_t padded(size_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

static size_t summary_words(uint32_t rows)
{
    return words_for(words_for(rows));
}

static size_t most_code_bytes(size_t endpoints)
{
    return padded(endpoint_code_head_bytes(endpoints) + endpoints * sizeof(uint32_t));
}

static size_t set_bytes(const struct tape *tape, uint32_t rows, size_t count)
{
    return tape->names_columns ? padded(count * sizeof(uint16_t))
                               : (summary_words(rows) + count) * sizeof(uint64_t);
}

/* The most that an entry takes. */
static size_t entry_bytes(const struct tape *tape, size_t endpoints, size_t slots, uint32_t rows,
                          size_t columns)
{
    return most_code_bytes(endpoints) + slots * sizeof(struct slot) + sizeof(struct trailer) +
           set_bytes(tape, rows, tape->names_columns ? columns : words_for(rows));
}

/* Both write a set of rows and return its `set_count`. `mask` may be NULL for no rows. */
static uint32_t put_rows(uint64_t *summary, const uint64_t *mask, uint32_t rows)
{
    uint64_t *words = summary + summary_words(rows);
    uint32_t count = 0;
    for (size_t i = 0; i < summary_words(rows); i++) {
        uint64_t marks = 0;
        for (size_t at = 0; mask && at < group_length(GROUP * i, words_for(rows)); at++)
            marks |= (uint64_t)(mask[GROUP * i + at] != 0) << at;
        for (summary[i] = marks; marks; marks &= marks - 1)
            words[count++] = mask[GROUP * i + lowest_one(marks)];
    }
    return count;
}

static uint32_t put_columns(uint16_t *columns, const uint64_t *mask, const struct step *step,
                            const struct term_table *table)
{
    uint32_t count = 0;
    for (uint32_t i = 0; mask && i < step->against_count; i++) {
        uint16_t place = ((const uint16_t *)table->places.data)[step->against[i]];
        if (place)
            columns[count++] = place;
    }
    return count;
}

static void *tape_at(const struct tape *tape, size_t offset)
{
    return (char *)tape->memory.data + offset;
}

/* Call once the set of rows is at the end of the tape. */
static void close_entry(struct tape *tape, struct trailer trailer)
{
    tape->length += set_bytes(tape, trailer.rows_before, trailer.set_count);
    memcpy(tape_at(tape, tape->length), &trailer, sizeof trailer);
    tape->length += sizeof trailer;
}

bool tape_begin(struct tape *tape, struct mem_account *account, const struct term_table *table,
                bool fixed_rows)
{
    tape->names_columns = fixed_rows;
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
                   const struct step *step, const struct term_table *table, uint32_t id,
                   uint32_t run)
{
    if (!scratch->touched && scratch->received_count == 0)
        return true;
    size_t most = scratch->offer_count;
    for (uint32_t i = 0; i < scratch->received_count; i++)
        most += scratch->received[i].count;
    uint32_t rows = scratch->rows_before;
    size_t room = entry_bytes(tape, most, (size_t)scratch->sent_count + scratch->received_count,
                              rows, step->against_count);
    if (!mem_block_reserve_closely(scratch->account, &tape->memory, tape->length + room))
        return false;
    uint8_t *code = tape_at(tape, tape->length);
    uint32_t *endpoints = tape_at(tape, tape->length + endpoint_code_head_bytes(most));
    struct slot *slots = tape_at(tape, tape->length + most_code_bytes(most));
    const uint64_t *mask = scratch->touched && step_scales(step->kind) ? scratch->mask.data : NULL;
    struct trailer trailer = {.gate = step->id, .rows_before = rows};
    put_pairs(scratch, id, table->format, endpoints, slots, &trailer);
    if (tape->tallies) {
        tape->tally.counts.slots += trailer.slot_count;
        tape->tally.counts.tape_bytes += entry_bytes(tape, trailer.endpoint_count,
                                                     trailer.slot_count, rows, step->against_count);
        struct tallied_step tallied = {run, rows, trailer.endpoint_count, endpoints, mask};
        if (!tally_step(&tape->tally, scratch->account, tallied))
            return false;
    }
    if (tape->discards)
        return true;
    size_t code_bytes = padded(endpoint_code_write(endpoints, trailer.endpoint_count, rows, code));
    trailer.code_words = (uint32_t)(code_bytes / sizeof(uint64_t));
    memmove(code + code_bytes, slots, trailer.slot_count * sizeof *slots);
    tape->length += code_bytes + trailer.slot_count * sizeof *slots;
    void *set = tape_at(tape, tape->length);
    trailer.set_count =
        tape->names_columns ? put_columns(set, mask, step, table) : put_rows(set, mask, rows);
    close_entry(tape, trailer);
    return true;
}

bool tape_add_compaction(struct tape *tape, struct mem_account *account,
                         const struct term_table *table)
{
    size_t room = entry_bytes(tape, 0, 0, table->count, 0);
    tape->tally.counts.tape_bytes += room;
    tally_forget_rows(&tape->tally);
    if (tape->discards)
        return true;
    if (!mem_block_reserve_closely(account, &tape->memory, tape->length + room))
        return false;
    uint32_t count = put_rows(tape_at(tape, tape->length), term_table_dead(table), table->count);
    close_entry(tape, (struct trailer){TAPE_COMPACTION, table->count, .set_count = count});
    return true;
}

void tape_end(struct tape *tape, struct mem_account *account, struct term_table *table)
{
    mem_block_release(account, &tape->tally.pending);
    if (!tape->names_columns || tape->discards)
        return;
    tape->columns = mem_block_take(table->account, &table->columns, account);
    tape->column_count = table->column_count;
    tape->stride = table->stride;
}

void tape_discard(struct tape *tape, struct mem_account *account)
{
    mem_block_release(account, &tape->memory);
    tape->length = 0;
    tape->discards = true;
}

/* The newest entry's trailer, and where its set of rows starts. */
static struct trailer last_trailer(const struct tape *tape, size_t *set_start)
{
    struct trailer trailer;
    memcpy(&trailer, tape_at(tape, tape->length - sizeof trailer), sizeof trailer);
    *set_start =
        tape->length - sizeof trailer - set_bytes(tape, trailer.rows_before, trailer.set_count);
    return trailer;
}

bool tape_top(const struct tape *tape, struct tape_entry *entry)
{
    if (tape->length == 0)
        return false;
    size_t set_start = 0;
    struct trailer trailer = last_trailer(tape, &set_start);
    size_t slots_start = set_start - trailer.slot_count * sizeof(struct slot);
    *entry = (struct tape_entry){
        .gate = trailer.gate,
        .rows_before = trailer.rows_before,
        .endpoint_count = trailer.endpoint_count,
        .slot_count = trailer.slot_count,
        .slots = tape_at(tape, slots_start),
        .start = slots_start - trailer.code_words * sizeof(uint64_t),
    };
    return true;
}

/* Writes a set that lists every word, unless it has no columns. */
static void combine_columns(const struct tape *tape, const uint16_t *places, uint32_t count,
                            uint32_t rows, uint64_t *summary)
{
    size_t length = count > 0 ? words_for(rows) : 0;
    for (size_t i = 0; i < summary_words(rows); i++)
        summary[i] = length > 0 ? group_marks(length - GROUP * i) : 0;
    if (length == 0)
        return;
    uint64_t *words = summary + summary_words(rows);
    const uint64_t *columns = tape->columns.data;
    memcpy(words, columns + places[0] * tape->stride, length * sizeof *words);
    for (uint32_t i = 1; i < count; i++) {
        const uint64_t *column = columns + places[i] * tape->stride;
        for (size_t word = 0; word < length; word++)
            words[word] ^= column[word];
    }
    words[length - 1] &= group_marks(rows - 64 * (length - 1));
}

bool tape_read(struct tape *tape, struct mem_account *account, struct tape_entry *entry)
{
    size_t set_start = 0;
    struct trailer trailer = last_trailer(tape, &set_start);
    uint32_t rows = trailer.rows_before;
    if (!mem_block_reserve(account, &tape->endpoints, trailer.endpoint_count * sizeof(uint32_t)))
        return false;
    endpoint_code_read(tape_at(tape, entry->start), trailer.endpoint_count, rows,
                       tape->endpoints.data);
    entry->endpoints = tape->endpoints.data;
    const uint64_t *summary = tape_at(tape, set_start);
    if (tape->names_columns) {
        if (!mem_block_reserve(account, &tape->rows,
                               (summary_words(rows) + words_for(rows) + 1) * sizeof(uint64_t)))
            return false;
        combine_columns(tape, tape_at(tape, set_start), trailer.set_count, rows, tape->rows.data);
        summary = tape->rows.data;
    }
    entry->rows = (struct row_set){summary, summary + summary_words(rows)};
    return true;
}

/* Earlier entries need only the first `rows` rows of each column. */
static void shorten_columns(struct tape *tape, struct mem_account *account, uint32_t rows)
{
    size_t stride = words_for(rows);
    if (stride + stride / 8 >= tape->stride)
        return;
    uint64_t *columns = tape->columns.data;
    for (size_t i = 1; i < tape->column_count; i++)
        memmove(columns + i * stride, columns + i * tape->stride, stride * sizeof *columns);
    tape->stride = stride;
    mem_block_resize(account, &tape->columns, tape->column_count * stride * sizeof *columns);
    mem_blocks_release(account, &tape->endpoints, &tape->rows);
}

void tape_pop(struct tape *tape, struct mem_account *account, const struct tape_entry *entry)
{
    tape->length = entry->start;
    if (tape->memory.bytes - tape->length > TAPE_SHRINK_BYTES + tape->length / TAPE_SHRINK_SHARE)
        mem_block_resize(account, &tape->memory, tape->length);
    shorten_columns(tape, account, entry->rows_before);
}

void tape_release(struct tape *tape, struct mem_account *account)
{
    mem_blocks_release(account, &tape->memory, &tape->first_heads, &tape->columns, &tape->endpoints,
                       &tape->rows, &tape->tally.pending);
    tape->length = 0;
}
