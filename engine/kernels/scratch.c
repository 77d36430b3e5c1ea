#include "engine/kernels/scratch.h"

#include <stdlib.h>
#include <string.h>

static int compare_batches(const void *first, const void *second)
{
    uint32_t one = ((const struct batch *)first)->to;
    uint32_t other = ((const struct batch *)second)->to;
    return (one > other) - (one < other);
}

/* Sorts the batches, which so far hold only `to`. If they cover much of the world, a pass over the
 * histogram is cheaper than qsort(). */
static void order_batches(struct batch *batches, uint32_t count, const uint32_t *histogram,
                          uint32_t world_size)
{
    if (count < world_size / 32) {
        qsort(batches, count, sizeof *batches, compare_batches);
        return;
    }
    for (uint32_t owner = 0, next = 0; next < count; owner++) {
        batches[next].to = owner;
        next += histogram[owner] > 0;
    }
}

static bool sort_by_owner(struct partition_scratch *scratch, struct thread_scratch *temp,
                          const struct operator_share *share, uint32_t from)
{
    struct row_format format = share->format;
    uint32_t size = share->world->size;
    size_t count = scratch->offer_count;
    if ((!temp->histogram.data &&
         !mem_block_zeroed(scratch->account, &temp->histogram, size * sizeof(uint32_t))) ||
        !mem_block_reserve(scratch->account, &temp->owners, count * sizeof(uint32_t)) ||
        !mem_block_reserve(scratch->account, &temp->offers, count * offer_bytes(format)) ||
        !mem_block_reserve(scratch->account, &scratch->sent,
                           ((count < size ? count : size) + 1) * sizeof(struct batch)))
        return false;
    uint32_t *histogram = temp->histogram.data;
    uint32_t *owners = temp->owners.data;
    struct batch *sent = scratch->sent.data;
    for (size_t i = 0; i < count; i++) {
        owners[i] = routing_owner(&share->routing, offer_at(scratch->offers.data, format, i)->tag);
        sent[scratch->sent_count].to = owners[i];
        scratch->sent_count += histogram[owners[i]]++ == 0;
    }
    order_batches(sent, scratch->sent_count, histogram, size);

    struct mem_block unsorted = scratch->offers;
    scratch->offers = temp->offers;
    temp->offers = unsorted;
    for (uint32_t i = 0, first = 0; i < scratch->sent_count; i++) {
        uint32_t owner = sent[i].to;
        sent[i] = (struct batch){from, owner, histogram[owner],
                                 offer_at(scratch->offers.data, format, first),
                                 (double *)scratch->replies.data + first};
        histogram[owner] = first;
        first += sent[i].count;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(offer_at(scratch->offers.data, format, histogram[owners[i]]++),
               offer_at(unsorted.data, format, i), offer_bytes(format));
    for (uint32_t i = 0; i < scratch->sent_count; i++)
        histogram[sent[i].to] = 0;
    return true;
}

bool partition_scratch_make_batches(struct partition_scratch *scratch, struct thread_scratch *temp,
                                    const struct operator_share *share, uint32_t from,
                                    const uint32_t *only)
{
    if (scratch->offer_count == 0)
        return true;
    if (!mem_block_reserve(scratch->account, &scratch->replies,
                           scratch->offer_count * sizeof(double)))
        return false;
    if (!only)
        return sort_by_owner(scratch, temp, share, from);
    if (!mem_block_reserve(scratch->account, &scratch->sent, sizeof(struct batch)))
        return false;
    *(struct batch *)scratch->sent.data = (struct batch){
        from, *only, scratch->offer_count, scratch->offers.data, scratch->replies.data};
    scratch->sent_count = 1;
    return true;
}

bool partition_scratch_gather(struct partition_scratch *scratch, struct thread_scratch *temp,
                              struct row_format format, struct batch *all)
{
    if (scratch->received_count == 1) {
        *all = scratch->received[0];
        return true;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < scratch->received_count; i++)
        count += scratch->received[i].count;
    if (count >= TERM_TABLE_MAX_ROWS)
        return mem_tracker_refuse(scratch->account->tracker, REFUSED_INDEX, 0);
    if (!mem_block_reserve(scratch->account, &temp->offers, count * offer_bytes(format)) ||
        !mem_block_reserve(scratch->account, &temp->replies, count * sizeof(double)))
        return false;
    *all = (struct batch){.offers = temp->offers.data, .replies = temp->replies.data};
    for (uint32_t i = 0; i < scratch->received_count; i++) {
        const struct batch *batch = &scratch->received[i];
        memcpy(offer_at(all->offers, format, all->count), batch->offers,
               batch->count * offer_bytes(format));
        all->count += batch->count;
    }
    return true;
}

void partition_scratch_return_replies(const struct partition_scratch *scratch,
                                      const struct batch *all)
{
    if (scratch->received_count == 1)
        return;
    const double *next = all->replies;
    for (uint32_t i = 0; i < scratch->received_count; i++) {
        memcpy(scratch->received[i].replies, next, scratch->received[i].count * sizeof *next);
        next += scratch->received[i].count;
    }
}

void partition_scratch_release(struct partition_scratch *scratch)
{
    mem_blocks_release(scratch->account, &scratch->mask, &scratch->picks, &scratch->offers,
                       &scratch->replies, &scratch->sent, &scratch->targets);
}

void thread_scratch_release(struct thread_scratch *temp, struct mem_account *account)
{
    mem_blocks_release(account, &temp->summary, &temp->hits, &temp->misses, &temp->offers,
                       &temp->replies, &temp->owners, &temp->histogram);
    partition_scratch_release(&temp->scratches[0]);
    partition_scratch_release(&temp->scratches[1]);
}
