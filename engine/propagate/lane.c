#include "engine/propagate/lane.h"

#include "schemas/base/array.h"

#include <stdlib.h>
#include <string.h>

static int compare_batches(const void *first, const void *second)
{
    uint32_t one = ((const struct batch *)first)->to;
    uint32_t other = ((const struct batch *)second)->to;
    return (one > other) - (one < other);
}

/* Puts the batches, which so far hold only `to`, in order: by a walk over the whole world if they
 * cover much of it, so that the cost never exceeds a small multiple of their number. */
static void order_batches(struct batch *batches, uint32_t count, const uint32_t *tally,
                          uint32_t world_size)
{
    if (count < world_size / 32) {
        qsort(batches, count, sizeof *batches, compare_batches);
        return;
    }
    for (uint32_t owner = 0, next = 0; next < count; owner++) {
        batches[next].to = owner;
        next += tally[owner] > 0;
    }
}

static bool sort_by_owner(struct lane *lane, struct bench *bench,
                          const struct operator_share *share, uint32_t from)
{
    struct shape shape = share->shape;
    uint32_t size = share->world->size;
    size_t count = lane->offer_count;
    if ((!bench->tally.data &&
         !block_zeroed(lane->account, &bench->tally, size * sizeof(uint32_t))) ||
        !block_reserve(lane->account, &bench->owners, count * sizeof(uint32_t)) ||
        !block_reserve(lane->account, &bench->offers, count * offer_bytes(shape)) ||
        !block_reserve(lane->account, &lane->sent,
                       ((count < size ? count : size) + 1) * sizeof(struct batch)))
        return false;
    uint32_t *tally = bench->tally.data;
    uint32_t *owners = bench->owners.data;
    struct batch *sent = lane->sent.data;
    for (size_t i = 0; i < count; i++) {
        owners[i] = routing_owner(&share->routing, offer_at(lane->offers.data, shape, i)->tag);
        sent[lane->sent_count].to = owners[i];
        lane->sent_count += tally[owners[i]]++ == 0;
    }
    order_batches(sent, lane->sent_count, tally, size);

    struct block unsorted = lane->offers;
    lane->offers = bench->offers;
    bench->offers = unsorted;
    for (uint32_t i = 0, first = 0; i < lane->sent_count; i++) {
        uint32_t owner = sent[i].to;
        sent[i] =
            (struct batch){from, owner, tally[owner], offer_at(lane->offers.data, shape, first),
                           (double *)lane->replies.data + first};
        tally[owner] = first;
        first += sent[i].count;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(offer_at(lane->offers.data, shape, tally[owners[i]]++),
               offer_at(unsorted.data, shape, i), offer_bytes(shape));
    for (uint32_t i = 0; i < lane->sent_count; i++)
        tally[sent[i].to] = 0;
    return true;
}

bool lane_address(struct lane *lane, struct bench *bench, const struct operator_share *share,
                  uint32_t from, const uint32_t *only)
{
    if (lane->offer_count == 0)
        return true;
    if (!block_reserve(lane->account, &lane->replies, lane->offer_count * sizeof(double)))
        return false;
    if (!only)
        return sort_by_owner(lane, bench, share, from);
    if (!block_reserve(lane->account, &lane->sent, sizeof(struct batch)))
        return false;
    *(struct batch *)lane->sent.data =
        (struct batch){from, *only, lane->offer_count, lane->offers.data, lane->replies.data};
    lane->sent_count = 1;
    return true;
}

bool lane_gather(struct lane *lane, struct bench *bench, struct shape shape, struct batch *all)
{
    if (lane->received_count == 1) {
        *all = lane->received[0];
        return true;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < lane->received_count; i++)
        count += lane->received[i].count;
    if (count >= STORE_MAX_ROWS)
        return ledger_refuse(lane->account->ledger, REFUSED_INDEX, 0);
    if (!block_reserve(lane->account, &bench->offers, count * offer_bytes(shape)) ||
        !block_reserve(lane->account, &bench->replies, count * sizeof(double)))
        return false;
    *all = (struct batch){.offers = bench->offers.data, .replies = bench->replies.data};
    for (uint32_t i = 0; i < lane->received_count; i++) {
        const struct batch *batch = &lane->received[i];
        memcpy(offer_at(all->offers, shape, all->count), batch->offers,
               batch->count * offer_bytes(shape));
        all->count += batch->count;
    }
    return true;
}

void lane_return_replies(const struct lane *lane, const struct batch *all)
{
    if (lane->received_count == 1)
        return;
    const double *next = all->replies;
    for (uint32_t i = 0; i < lane->received_count; i++) {
        memcpy(lane->received[i].replies, next, lane->received[i].count * sizeof *next);
        next += lane->received[i].count;
    }
}

void lane_release(struct lane *lane)
{
    struct block *blocks[] = {&lane->mask,    &lane->picks, &lane->offers,
                              &lane->replies, &lane->sent,  &lane->targets};
    for (size_t i = 0; i < ARRAY_COUNT(blocks); i++)
        block_release(lane->account, blocks[i]);
}

void bench_release(struct bench *bench, struct account *account)
{
    struct block *blocks[] = {&bench->summary, &bench->hits,   &bench->misses, &bench->offers,
                              &bench->replies, &bench->owners, &bench->tally};
    for (size_t i = 0; i < ARRAY_COUNT(blocks); i++)
        block_release(account, blocks[i]);
    lane_release(&bench->lanes[0]);
    lane_release(&bench->lanes[1]);
}
