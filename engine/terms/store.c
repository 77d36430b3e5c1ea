#include "engine/terms/store.h"

#include <string.h>

enum {
    LINE_WORDS = 8
};

static size_t column_bytes(const struct store *store)
{
    return store->stride * sizeof(uint64_t);
}

static bool lengthen_columns(struct store *store, size_t words)
{
    if (store->column_count == 0 &&
        !block_zeroed(store->account, &store->places, 64 * store->shape.words * sizeof(uint16_t)))
        return false;
    /* An odd number of cache lines, or the ends of all columns would compete for one cache set. */
    size_t stride = (((words + words / 8) / LINE_WORDS + 1) | 1U) * LINE_WORDS;
    uint32_t count = store->column_count ? store->column_count : 1;
    if (!block_resize(store->account, &store->columns, count * stride * sizeof(uint64_t)))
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
            for (size_t i = 0; i < words; i++)
                rows[kept * words + i] = rows[row * words + i];
            kept++;
        }
    }
    for (size_t i = 0; i < store->column_count; i++)
        memset((uint64_t *)store->columns.data + i * store->stride, 0, used * sizeof(uint64_t));
    store->count = (uint32_t)kept;
    store->dead_count = 0;
    store->indexed = 0;
}

bool store_freeze(struct store *store)
{
    block_release(store->account, &store->columns);
    block_release(store->account, &store->places);
    store->column_count = 0;
    store->stride = 0;
    return block_resize(store->account, &store->heads, store->count * sizeof(struct head)) &&
           block_resize(store->account, &store->rows,
                        store->count * store->shape.words * sizeof(uint64_t));
}

void store_release(struct store *store)
{
    store->count = 0;
    store->dead_count = 0;
    store->indexed = 0;
    store_freeze(store);
}
