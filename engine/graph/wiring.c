#include "engine/graph/wiring.h"

#include "schemas/base/array.h"

#include <string.h>

/* A couple's second side before its partition has been added. */
#define UNMATCHED UINT32_MAX

bool wiring_init(struct wiring *wiring, struct world *world)
{
    *wiring = (struct wiring){.world = world, .exchange.world = world};
    struct account *scratch = &world->ledger.scratch;
    return block_zeroed(scratch, &wiring->waiting, world->partitions * sizeof(size_t)) &&
           block_zeroed(scratch, &wiring->tally, (world->size + 1) * sizeof(size_t));
}

void wiring_release(struct wiring *wiring)
{
    struct block *blocks[] = {&wiring->couples, &wiring->links, &wiring->unsorted, &wiring->waiting,
                              &wiring->tally,   &wiring->sent,  &wiring->received};
    for (size_t i = 0; i < ARRAY_COUNT(blocks); i++)
        block_release(&wiring->world->ledger.scratch, blocks[i]);
    exchange_release(&wiring->exchange);
}

bool wiring_reserve(struct wiring *wiring, size_t slots, size_t linked, size_t width)
{
    struct account *scratch = &wiring->world->ledger.scratch;
    if (!block_reserve(scratch, &wiring->couples, slots * sizeof(struct couple)))
        return false;
    return wiring->world->ranks == 1 ||
           (block_reserve(scratch, &wiring->links, slots * sizeof(struct link)) &&
            block_reserve(scratch, &wiring->unsorted, slots * sizeof(struct link)) &&
            block_reserve(scratch, &wiring->sent, linked * width) &&
            block_reserve(scratch, &wiring->received, linked * width) &&
            exchange_reserve(&wiring->exchange, 2 * linked * width));
}

void wiring_begin(struct wiring *wiring)
{
    wiring->couple_count = wiring->link_count = wiring->linked = 0;
}

static void note_mismatch(struct wiring *wiring, struct mismatch mismatch)
{
    if (!wiring->broken)
        wiring->mismatch = mismatch;
    wiring->broken = true;
}

/* A partition's couples were added by ascending partner, which is the order in which those come. */
static void complete_couple(struct wiring *wiring, struct side side, struct slot slot)
{
    uint32_t first = wiring->world->first;
    uint32_t lower = slot.partner - first;
    size_t *next = (size_t *)wiring->waiting.data + lower;
    struct couple *couples = wiring->couples.data;
    while (*next < wiring->couple_count && couples[*next].sides[0].local == lower &&
           couples[*next].sides[1].local < side.local)
        ++*next;
    struct couple *couple = &couples[*next];
    bool exists = *next < wiring->couple_count && couple->sides[0].local == lower &&
                  couple->sides[1].local == side.local;
    if (exists && couple->count == slot.count)
        couple->sides[1].first = side.first;
    else
        note_mismatch(wiring, (struct mismatch){first + side.local, slot.partner, slot.count,
                                                exists ? couple->count : 0});
}

void wiring_add(struct wiring *wiring, uint32_t local, const struct slot *slots, uint32_t count)
{
    const struct world *world = wiring->world;
    struct couple *couples = wiring->couples.data;
    struct side side = {local, 0};
    ((size_t *)wiring->waiting.data)[local] = wiring->couple_count;
    for (uint32_t i = 0; i < count; side.first += slots[i++].count) {
        uint32_t other = slots[i].partner - world->first;
        uint32_t half = slots[i].count / 2;
        if (other >= world->partitions)
            ((struct link *)wiring->unsorted.data)[wiring->link_count++] =
                (struct link){side, slots[i].partner, slots[i].count, 0};
        else if (other == local)
            couples[wiring->couple_count++] =
                (struct couple){{side, {local, side.first + half}}, half};
        else if (other > local)
            couples[wiring->couple_count++] =
                (struct couple){{side, {other, UNMATCHED}}, slots[i].count};
        else
            complete_couple(wiring, side, slots[i]);
    }
}

/* Links come by local partition, then partner: the right order already towards a higher rank. */
static uint32_t link_key(const struct world *world, const struct link *link)
{
    return link->partner < world->first ? link->partner
                                        : link->partner - link->partner % world->partitions;
}

static void sort_links(struct wiring *wiring)
{
    const struct world *world = wiring->world;
    const struct link *unsorted = wiring->unsorted.data;
    struct link *links = wiring->links.data;
    size_t *tally = memset(wiring->tally.data, 0, wiring->tally.bytes);
    for (size_t i = 0; i < wiring->link_count; i++)
        tally[link_key(world, &unsorted[i]) + 1]++;
    for (uint32_t key = 0; key < world->size; key++)
        tally[key + 1] += tally[key];
    for (size_t i = 0; i < wiring->link_count; i++)
        links[tally[link_key(world, &unsorted[i])]++] = unsorted[i];
    for (size_t i = 0; i < wiring->link_count; i++) {
        links[i].offset = wiring->linked;
        wiring->linked += links[i].count;
    }
}

void wiring_end(struct wiring *wiring)
{
    uint32_t first = wiring->world->first;
    struct couple *couples = wiring->couples.data;
    for (size_t i = 0; i < wiring->couple_count; i++) {
        if (couples[i].sides[1].first != UNMATCHED)
            continue;
        note_mismatch(wiring,
                      (struct mismatch){first + couples[i].sides[0].local,
                                        first + couples[i].sides[1].local, couples[i].count, 0});
        couples[i].sides[1].first = couples[i].count = 0;
    }
    if (wiring->link_count > 0)
        sort_links(wiring);
}

void wiring_swap(struct wiring *wiring, size_t width)
{
    const struct link *links = wiring->links.data;
    uint32_t partitions = wiring->world->partitions;
    for (size_t i = 0; i < wiring->link_count;) {
        uint32_t rank = links[i].partner / partitions;
        size_t offset = links[i].offset * width;
        size_t bytes = 0;
        for (; i < wiring->link_count && links[i].partner - rank * partitions < partitions; i++)
            bytes += links[i].count * width;
        exchange_receive(&wiring->exchange, rank, (char *)wiring->received.data + offset, bytes);
        exchange_send(&wiring->exchange, rank, (char *)wiring->sent.data + offset, bytes);
    }
}
