#include "engine/blocks/worker.h"

enum {
    MOST_CELLS = 1 << 30
};

static bool clear(struct worker *worker, struct mem_block *block, size_t bytes)
{
    if (!mem_block_reserve(worker->account, block, bytes))
        return false;
    memset(block->data, 0, bytes);
    return true;
}

bool worker_begin_window(struct worker *worker, const struct window_pass *pass)
{
    size_t words = pass->to.words;
    return clear(worker, &worker->outlets, pass->next_buckets * sizeof(struct outlet)) &&
           clear(worker, &worker->written, pass->next_buckets * sizeof(struct chunk_list)) &&
           clear(worker, &worker->row, words * sizeof(uint64_t)) &&
           clear(worker, &worker->seen, 2 * words * sizeof(uint64_t)) &&
           clear(worker, &worker->sample, SAMPLE_SLOTS * (1 + words) * sizeof(uint64_t));
}

bool worker_open_chunk(struct worker *worker, const struct window_pass *pass, uint32_t bucket)
{
    struct chunk *chunk = chunk_pool_take(pass->pool, &worker->spare);
    if (!chunk)
        return false;
    struct outlet *outlet = (struct outlet *)worker->outlets.data + bucket;
    __builtin_prefetch(worker->spare.first, 1);
    chunk->bucket = bucket;
    chunk->count = outlet->room = chunk_capacity(pass->pool, pass->to);
    outlet->at = chunk->terms;
    chunk_list_push((struct chunk_list *)worker->written.data + bucket, chunk);
    return true;
}

void worker_close_outlet(struct worker *worker, uint32_t bucket, struct chunk_list *list)
{
    const struct outlet *outlet = (struct outlet *)worker->outlets.data + bucket;
    struct chunk_list *written = (struct chunk_list *)worker->written.data + bucket;
    if (written->chunks == 0)
        return;
    written->first->count -= outlet->room;
    written->terms -= outlet->room;
    chunk_list_join(list, written);
}

void worker_offer_to_sample(struct worker *worker, size_t words, const uint64_t *row)
{
    uint64_t hash = term_hash((struct row_format){.words = words}, row);
    uint64_t *slot =
        (uint64_t *)worker->sample.data + random_mix(hash) % SAMPLE_SLOTS * (1 + words);
    if (~hash <= slot[0])
        return;
    slot[0] = ~hash;
    memcpy(slot + 1, row, words * sizeof *row);
}

bool worker_reserve_cells(struct worker *worker, uint64_t count, size_t cell_bytes)
{
    if (count >= MOST_CELLS)
        return mem_tracker_refuse(worker->account->tracker, REFUSED_COSET, 0);
    return mem_block_reserve(worker->account, &worker->cells, (count + LANES) * cell_bytes);
}

bool worker_reserve_listed(struct worker *worker, size_t count)
{
    struct mem_account *account = worker->account;
    count += LIST_PADDING;
    return mem_block_reserve(account, &worker->listed, count * sizeof(uint32_t)) &&
           mem_block_reserve(account, &worker->syndromes, count * sizeof(gate_set)) &&
           mem_block_reserve(account, &worker->plane, count * sizeof(uint32_t)) &&
           mem_block_reserve(account, &worker->before, count * sizeof(double)) &&
           mem_block_reserve(account, &worker->visits, count * sizeof(uint32_t));
}

bool worker_clear_slots(struct worker *worker, size_t count)
{
    uint32_t bits = 4;
    while ((size_t)1 << bits < (bits < SPARSE_SLOT_BITS ? 4 * count : count + count / 4))
        bits++;
    worker->slot_bits = bits;
    size_t bytes = sizeof(uint32_t) << bits;
    if (bytes > worker->slots.bytes)
        return mem_block_zeroed(worker->account, &worker->slots, bytes);
    memset(worker->slots.data, 0, bytes);
    return true;
}

void worker_release(struct worker *worker)
{
    mem_blocks_release(worker->account, &worker->cells, &worker->slots, &worker->listed,
                       &worker->syndromes, &worker->plane, &worker->before, &worker->visits,
                       &worker->passed, &worker->pairs, &worker->outlets, &worker->written,
                       &worker->row, &worker->seen, &worker->sample);
}
