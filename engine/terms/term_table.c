#include "engine/terms/term_table.h"

#include <string.h>

enum {
    LINE_WORDS = COLUMN_ALIGN_BYTES / sizeof(uint64_t),
    /* Rows in a bucket of 8 when the table is new, and when it is grown. */
    FRESH_LOAD = 4,
    FULL_LOAD = 6,
};

static size_t column_bytes(const struct term_table *term_table)
{
    return term_table->stride * sizeof(uint64_t);
}

static size_t places_bytes(size_t words)
{
    return 64 * words * sizeof(uint16_t);
}

static bool lengthen_columns(struct term_table *term_table, size_t words)
{
    /* An odd number of cache lines, or the ends of all columns would compete for one cache set. */
    size_t stride = (((words + words / 8) / LINE_WORDS + 1) | 1U) * LINE_WORDS;
    uint32_t count = term_table->column_count ? term_table->column_count : COLUMN_HOT + 1;
    if (!mem_block_extend(term_table->account, &term_table->places,
                          places_bytes(term_table->format.words)) ||
        !mem_block_extend(term_table->account, &term_table->pending_scales, 64 * stride) ||
        !mem_block_resize(term_table->account, &term_table->columns,
                          count * stride * sizeof(uint64_t)))
        return false;
    uint64_t *columns = term_table->columns.data;
    for (size_t i = count; i-- > 0;) {
        memmove(columns + i * stride, columns + i * term_table->stride, column_bytes(term_table));
        memset(columns + i * stride + term_table->stride, 0,
               (stride - term_table->stride) * sizeof *columns);
    }
    term_table->column_count = count;
    term_table->stride = stride;
    return true;
}

bool term_table_reserve(struct term_table *term_table, size_t count)
{
    if (count >= TERM_TABLE_MAX_ROWS)
        return mem_tracker_refuse(term_table->account->tracker, REFUSED_INDEX, 0);
    if (count > term_table->most_rows)
        term_table->most_rows = (uint32_t)count;
    return mem_block_reserve(term_table->account, &term_table->heads,
                             count * sizeof(struct row_head)) &&
           mem_block_reserve(term_table->account, &term_table->rows,
                             count * term_table->format.words * sizeof(uint64_t)) &&
           (words_for(count) <= term_table->stride ||
            lengthen_columns(term_table, words_for(count)));
}

uint64_t *term_table_add_column(struct term_table *term_table, size_t bit)
{
    if (!mem_block_reserve(term_table->account, &term_table->columns,
                           (term_table->column_count + 1) * column_bytes(term_table)))
        return NULL;
    ((uint16_t *)term_table->places.data)[bit] = (uint16_t)term_table->column_count++;
    return memset(term_table_column(term_table, bit), 0, column_bytes(term_table));
}

bool term_table_fit_table(struct term_table *term_table)
{
    if (term_table->count <= (size_t)term_table->bucket_count * FULL_LOAD)
        return true;
    term_table->bucket_count = term_table->count / FRESH_LOAD + 1;
    term_table->row_bits = 32 - (uint32_t)__builtin_clz(term_table->bucket_count * FULL_LOAD);
    term_table->tabled = 0;
    return mem_block_zeroed(term_table->account, &term_table->table,
                            sizeof(uint32_t) * BUCKET_SLOTS * term_table->bucket_count);
}

bool term_table_widen(struct term_table *term_table, size_t words)
{
    size_t before = term_table->format.words;
    if (term_table->column_count > 0 &&
        (!mem_block_extend(term_table->account, &term_table->places, places_bytes(words)) ||
         !mem_block_reserve(term_table->account, &term_table->rows,
                            term_table->count * words * sizeof(uint64_t))))
        return false;
    uint64_t *rows = term_table->rows.data;
    for (size_t row = term_table->count; row-- > 0;)
        for (size_t i = words; i-- > 0;)
            rows[row * words + i] = i < before ? rows[row * before + i] : 0;
    term_table->format.words = words;
    return true;
}

void term_table_apply_scales(struct term_table *term_table, const double *powers)
{
    struct row_head *heads = term_table->heads.data;
    uint8_t *pending_scales = term_table->pending_scales.data;
    for (size_t first = 0; term_table->has_pending_scales && first < term_table->count;
         first += 64) {
        uint64_t line[8];
        memcpy(line, pending_scales + first, sizeof line);
        if (!(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]))
            continue;
        size_t end = first + 64 < term_table->count ? first + 64 : term_table->count;
        for (size_t row = first; row < end; row++)
            heads[row].coeff *= powers[pending_scales[row]];
        memset(pending_scales + first, 0, sizeof line);
    }
    term_table->has_pending_scales = false;
}

void term_table_compact(struct term_table *term_table)
{
    struct row_head *heads = term_table->heads.data;
    uint64_t *rows = term_table->rows.data;
    const uint64_t *dead = term_table_dead(term_table);
    size_t words = term_table->format.words;
    size_t used = words_for(term_table->count);
    size_t kept = 0;
    for (size_t word = 0; word < used; word++) {
        for (uint64_t alive = ~dead[word]; alive; alive &= alive - 1) {
            size_t row = 64 * word + lowest_one(alive);
            if (row >= term_table->count)
                break;
            heads[kept] = heads[row];
            for (size_t i = 0; i < words; i += 2)
                memmove(rows + kept * words + i, rows + row * words + i, 2 * sizeof *rows);
            kept++;
        }
    }
    for (size_t i = 0; i < term_table->column_count; i++)
        memset((uint64_t *)term_table->columns.data + i * term_table->stride, 0,
               used * sizeof(uint64_t));
    memset(term_table->table.data, 0, term_table->table.bytes);
    term_table->count = (uint32_t)kept;
    term_table->dead_count = term_table->indexed = term_table->tabled = 0;
}

bool term_table_freeze(struct term_table *term_table)
{
    mem_block_release(term_table->account, &term_table->columns);
    mem_block_release(term_table->account, &term_table->places);
    mem_block_release(term_table->account, &term_table->pending_scales);
    mem_block_release(term_table->account, &term_table->table);
    term_table->column_count = term_table->bucket_count = term_table->indexed = term_table->tabled =
        0;
    term_table->stride = 0;
    return mem_block_resize(term_table->account, &term_table->heads,
                            term_table->count * sizeof(struct row_head)) &&
           mem_block_resize(term_table->account, &term_table->rows,
                            term_table->count * term_table->format.words * sizeof(uint64_t));
}

void term_table_release(struct term_table *term_table)
{
    term_table->count = 0;
    term_table->dead_count = 0;
    term_table_freeze(term_table);
}
