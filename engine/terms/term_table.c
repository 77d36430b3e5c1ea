#include "engine/terms/term_table.h"

#include <string.h>

enum {
    LINE_WORDS = COLUMN_ALIGN_BYTES / sizeof(uint64_t),
    /* Rows in a bucket of 8 when the table is new, and when it is grown. */
    FRESH_LOAD = 4,
    FULL_LOAD = 6,
};

static size_t column_bytes(const struct term_table *table)
{
    return table->stride * sizeof(uint64_t);
}

static size_t places_bytes(size_t words)
{
    return 64 * words * sizeof(uint16_t);
}

static bool lengthen_columns(struct term_table *table, size_t words)
{
    /* An odd number of cache lines, or the ends of all columns would compete for one cache set. */
    size_t stride = (((words + words / 8) / LINE_WORDS + 1) | 1U) * LINE_WORDS;
    uint32_t count = table->column_count ? table->column_count : COLUMN_HOT + 1;
    if (!mem_block_extend(table->account, &table->places, places_bytes(table->format.words)) ||
        !mem_block_extend(table->account, &table->pending_scales, 64 * stride) ||
        !mem_block_resize(table->account, &table->columns, count * stride * sizeof(uint64_t)))
        return false;
    uint64_t *columns = table->columns.data;
    for (size_t i = count; i-- > 0;) {
        memmove(columns + i * stride, columns + i * table->stride, column_bytes(table));
        memset(columns + i * stride + table->stride, 0, (stride - table->stride) * sizeof *columns);
    }
    table->column_count = count;
    table->stride = stride;
    return true;
}

bool term_table_reserve(struct term_table *table, size_t count)
{
    if (count >= TERM_TABLE_MAX_ROWS)
        return mem_tracker_refuse(table->account->tracker, REFUSED_INDEX, 0);
    if (count > table->most_rows)
        table->most_rows = (uint32_t)count;
    return mem_block_reserve(table->account, &table->heads, count * sizeof(struct row_head)) &&
           mem_block_reserve(table->account, &table->rows,
                             count * table->format.words * sizeof(uint64_t)) &&
           (words_for(count) <= table->stride || lengthen_columns(table, words_for(count)));
}

uint64_t *term_table_add_column(struct term_table *table, size_t bit)
{
    if (!mem_block_reserve(table->account, &table->columns,
                           (table->column_count + 1) * column_bytes(table)))
        return NULL;
    ((uint16_t *)table->places.data)[bit] = (uint16_t)table->column_count++;
    return memset(term_table_column(table, bit), 0, column_bytes(table));
}

bool term_table_fit_buckets(struct term_table *table)
{
    if (table->count <= (size_t)table->bucket_count * FULL_LOAD)
        return true;
    table->bucket_count = table->count / FRESH_LOAD + 1;
    table->row_bits = 32 - (uint32_t)__builtin_clz(table->bucket_count * FULL_LOAD);
    table->hashed_rows = 0;
    return mem_block_zeroed(table->account, &table->buckets,
                            sizeof(uint32_t) * BUCKET_SLOTS * table->bucket_count);
}

bool term_table_widen(struct term_table *table, size_t words)
{
    size_t before = table->format.words;
    if (table->column_count > 0 &&
        (!mem_block_extend(table->account, &table->places, places_bytes(words)) ||
         !mem_block_reserve(table->account, &table->rows, table->count * words * sizeof(uint64_t))))
        return false;
    uint64_t *rows = table->rows.data;
    for (size_t row = table->count; row-- > 0;)
        for (size_t i = words; i-- > 0;)
            rows[row * words + i] = i < before ? rows[row * before + i] : 0;
    table->format.words = words;
    return true;
}

void term_table_apply_scales(struct term_table *table, const double *powers)
{
    struct row_head *heads = table->heads.data;
    uint8_t *pending_scales = table->pending_scales.data;
    for (size_t first = 0; table->has_pending_scales && first < table->count; first += 64) {
        uint64_t line[8];
        memcpy(line, pending_scales + first, sizeof line);
        if (!(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]))
            continue;
        size_t end = first + 64 < table->count ? first + 64 : table->count;
        for (size_t row = first; row < end; row++)
            heads[row].coeff *= powers[pending_scales[row]];
        memset(pending_scales + first, 0, sizeof line);
    }
    table->has_pending_scales = false;
}

void term_table_compact(struct term_table *table)
{
    struct row_head *heads = table->heads.data;
    uint64_t *rows = table->rows.data;
    const uint64_t *dead = term_table_dead(table);
    size_t words = table->format.words;
    size_t used = words_for(table->count);
    size_t kept = 0;
    for (size_t word = 0; word < used; word++) {
        for (uint64_t alive = ~dead[word]; alive; alive &= alive - 1) {
            size_t row = 64 * word + lowest_one(alive);
            if (row >= table->count)
                break;
            heads[kept] = heads[row];
            for (size_t i = 0; i < words; i += 2)
                memmove(rows + kept * words + i, rows + row * words + i, 2 * sizeof *rows);
            kept++;
        }
    }
    for (size_t i = 0; i < table->column_count; i++)
        memset((uint64_t *)table->columns.data + i * table->stride, 0, used * sizeof(uint64_t));
    memset(table->buckets.data, 0, table->buckets.bytes);
    table->count = (uint32_t)kept;
    table->dead_count = table->indexed = table->hashed_rows = 0;
}

void term_table_shrink(struct term_table *table)
{
    size_t room =
        mem_block_room(table->count * sizeof(struct row_head)) / sizeof(struct row_head) + 1;
    size_t row_bytes = table->format.words * sizeof(uint64_t);
    if (room * sizeof(struct row_head) < table->heads.bytes)
        mem_block_resize(table->account, &table->heads, room * sizeof(struct row_head));
    if (room * row_bytes < table->rows.bytes)
        mem_block_resize(table->account, &table->rows, room * row_bytes);
}

bool term_table_freeze(struct term_table *table)
{
    mem_blocks_release(table->account, &table->columns, &table->places, &table->pending_scales,
                       &table->buckets);
    table->column_count = table->bucket_count = table->indexed = table->hashed_rows = 0;
    table->stride = 0;
    return mem_block_resize(table->account, &table->heads,
                            table->count * sizeof(struct row_head)) &&
           mem_block_resize(table->account, &table->rows,
                            table->count * table->format.words * sizeof(uint64_t));
}

void term_table_release(struct term_table *table)
{
    table->count = 0;
    table->dead_count = 0;
    term_table_freeze(table);
}
