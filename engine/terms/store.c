#include "engine/terms/store.h"

#include <string.h>

enum {
    LINE_WORDS = 8,
    /* Rows in a bucket of 8 when the table is new, and when it is grown. */
    FRESH_LOAD = 4,
    FULL_LOAD = 6,
};

static size_t column_bytes(const struct store *store)
{
    return store->stride * sizeof(uint64_t);
}

static size_t places_bytes(size_t words)
{
    return 64 * words * sizeof(uint16_t);
}

static bool lengthen_columns(struct store *store, size_t words)
{
    /* An odd number of cache lines, or the ends of all columns would compete for one cache set. */
    size_t stride = (((words + words / 8) / LINE_WORDS + 1) | 1U) * LINE_WORDS;
    uint32_t count = store->column_count ? store->column_count : COLUMN_HOT + 1;
    if (!block_extend(store->account, &store->places, places_bytes(store->shape.words)) ||
        !block_extend(store->account, &store->debts, 64 * stride) ||
        !block_resize(store->account, &store->columns, count * stride * sizeof(uint64_t)))
        return false;
    uint64_t *columns = store->columns.data;
    for (size_t i = count; i-- > 0;) {
        memmove(columns + i * stride, columns + i * store->stride, column_bytes(store));
        memset(columns + i * stride + store->stride, 0, (stride - store->stride) * sizeof *columns);
    }
    store->column_count = count;
    store->stride = stride;
    return true;
}

bool store_reserve(struct store *store, size_t count)
{
    if (count >= STORE_MAX_ROWS)
        return ledger_refuse(store->account->ledger, REFUSED_INDEX, 0);
    if (count > store->most_rows)
        store->most_rows = (uint32_t)count;
    return block_reserve(store->account, &store->heads, count * sizeof(struct head)) &&
           block_reserve(store->account, &store->rows,
                         count * store->shape.words * sizeof(uint64_t)) &&
           (words_for(count) <= store->stride || lengthen_columns(store, words_for(count)));
}

uint64_t *store_add_column(struct store *store, size_t bit)
{
    if (!block_reserve(store->account, &store->columns,
                       (store->column_count + 1) * column_bytes(store)))
        return NULL;
    ((uint16_t *)store->places.data)[bit] = (uint16_t)store->column_count++;
    return memset(store_column(store, bit), 0, column_bytes(store));
}

bool store_fit_table(struct store *store)
{
    if (store->count <= (size_t)store->bucket_count * FULL_LOAD)
        return true;
    store->bucket_count = store->count / FRESH_LOAD + 1;
    store->row_bits = 32 - (uint32_t)__builtin_clz(store->bucket_count * FULL_LOAD);
    store->tabled = 0;
    return block_zeroed(store->account, &store->table,
                        sizeof(uint32_t) * BUCKET_SLOTS * store->bucket_count);
}

bool store_widen(struct store *store, size_t words)
{
    size_t before = store->shape.words;
    if (store->column_count > 0 &&
        (!block_extend(store->account, &store->places, places_bytes(words)) ||
         !block_reserve(store->account, &store->rows, store->count * words * sizeof(uint64_t))))
        return false;
    uint64_t *rows = store->rows.data;
    for (size_t row = store->count; row-- > 0;)
        for (size_t i = words; i-- > 0;)
            rows[row * words + i] = i < before ? rows[row * before + i] : 0;
    store->shape.words = words;
    return true;
}

void store_pay_debts(struct store *store, const double *powers)
{
    struct head *heads = store->heads.data;
    uint8_t *debts = store->debts.data;
    for (size_t first = 0; store->in_debt && first < store->count; first += 64) {
        uint64_t line[8];
        memcpy(line, debts + first, sizeof line);
        if (!(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]))
            continue;
        size_t end = first + 64 < store->count ? first + 64 : store->count;
        for (size_t row = first; row < end; row++)
            heads[row].coeff *= powers[debts[row]];
        memset(debts + first, 0, sizeof line);
    }
    store->in_debt = false;
}

void store_compact(struct store *store)
{
    struct head *heads = store->heads.data;
    uint64_t *rows = store->rows.data;
    const uint64_t *dead = store_dead(store);
    size_t words = store->shape.words;
    size_t used = words_for(store->count);
    size_t kept = 0;
    for (size_t word = 0; word < used; word++) {
        for (uint64_t alive = ~dead[word]; alive; alive &= alive - 1) {
            size_t row = 64 * word + lowest_one(alive);
            if (row >= store->count)
                break;
            heads[kept] = heads[row];
            for (size_t i = 0; i < words; i += 2)
                memmove(rows + kept * words + i, rows + row * words + i, 2 * sizeof *rows);
            kept++;
        }
    }
    for (size_t i = 0; i < store->column_count; i++)
        memset((uint64_t *)store->columns.data + i * store->stride, 0, used * sizeof(uint64_t));
    memset(store->table.data, 0, store->table.bytes);
    store->count = (uint32_t)kept;
    store->dead_count = store->indexed = store->tabled = 0;
}

bool store_freeze(struct store *store)
{
    block_release(store->account, &store->columns);
    block_release(store->account, &store->places);
    block_release(store->account, &store->debts);
    block_release(store->account, &store->table);
    store->column_count = store->bucket_count = store->indexed = store->tabled = 0;
    store->stride = 0;
    return block_resize(store->account, &store->heads, store->count * sizeof(struct head)) &&
           block_resize(store->account, &store->rows,
                        store->count * store->shape.words * sizeof(uint64_t));
}

void store_release(struct store *store)
{
    store->count = 0;
    store->dead_count = 0;
    store_freeze(store);
}
