/* The opt-in check that what a layer sends is what its partners expect. */
#include "engine/graph/wiring.h"

/* Places a link in the order that both of its ranks give it. */
static uint64_t link_order(uint32_t one, uint32_t other)
{
    return one < other ? (uint64_t)one << 32U | other : (uint64_t)other << 32U | one;
}

/* Merges our links towards one rank with those that it has towards us. */
static void compare_links(struct wiring *wiring, const struct link *ours, size_t our_count,
                          const struct link *theirs, size_t their_count, uint32_t their_first)
{
    uint32_t first = wiring->world->first;
    for (size_t i = 0; !wiring->broken && (i < our_count || i < their_count); i++) {
        uint64_t mine =
            i < our_count ? link_order(first + ours[i].side.local, ours[i].partner) : UINT64_MAX;
        uint64_t other = i < their_count
                             ? link_order(their_first + theirs[i].side.local, theirs[i].partner)
                             : UINT64_MAX;
        if (i < our_count && mine <= other)
            wiring->mismatch =
                (struct mismatch){first + ours[i].side.local, ours[i].partner, ours[i].count,
                                  mine == other ? theirs[i].count : 0};
        else
            wiring->mismatch = (struct mismatch){
                theirs[i].partner, their_first + theirs[i].side.local, 0, theirs[i].count};
        wiring->broken = wiring->mismatch.ours != wiring->mismatch.theirs;
    }
}

/* `counts` holds the number of links to each rank, then from each. */
static bool swap_links(struct wiring *wiring, size_t *counts, struct block *received,
                       struct error *error)
{
    struct world *world = wiring->world;
    const struct link *ours = wiring->links.data;
    size_t *from = counts + world->ranks;
    for (size_t i = 0; i < wiring->link_count; i++)
        counts[ours[i].partner / world->partitions]++;
    exchange_sizes(&wiring->exchange, counts, from, sizeof *counts);
    size_t total = 0;
    for (uint32_t rank = 0; rank < world->ranks; rank++)
        total += from[rank];
    bool room = block_resize(&world->ledger.scratch, received, total * sizeof *ours) &&
                exchange_reserve(&wiring->exchange, (total + wiring->link_count) * sizeof *ours);
    if (!world_agree(world, room, error))
        return false;

    struct link *theirs = received->data;
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++]) {
        if (from[rank] > 0)
            exchange_receive(&wiring->exchange, (uint32_t)rank, theirs + in,
                             from[rank] * sizeof *ours);
        if (counts[rank] > 0)
            exchange_send(&wiring->exchange, (uint32_t)rank, ours + out,
                          counts[rank] * sizeof *ours);
    }
    exchange_finish(&wiring->exchange);
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++])
        compare_links(wiring, counts[rank] ? ours + out : NULL, counts[rank],
                      from[rank] ? theirs + in : NULL, from[rank],
                      (uint32_t)rank * world->partitions);
    return true;
}

bool wiring_check(struct wiring *wiring, uint32_t gate, struct error *error)
{
    struct world *world = wiring->world;
    struct account *scratch = &world->ledger.scratch;
    struct block counts = {0};
    struct block received = {0};
    bool compared =
        world->ranks == 1 ||
        (world_agree(world, block_zeroed(scratch, &counts, 2 * sizeof(size_t) * world->ranks),
                     error) &&
         swap_links(wiring, counts.data, &received, error));
    block_release(scratch, &counts);
    block_release(scratch, &received);
    if (!compared)
        return false;
    const struct mismatch *found = &wiring->mismatch;
    if (wiring->broken)
        error_format(error, STATUS_INCOMPLETE,
                     "the graph is not symmetric at gate %u: partition %u has %u endpoints in slot "
                     "%u, but partition %u has %u in slot %u",
                     gate, found->partition, found->ours, found->partner, found->partner,
                     found->theirs, found->partition);
    return world_agree(world, !wiring->broken, error);
}
