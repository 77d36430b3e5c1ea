/* The opt-in check that what a layer sends is what its partners expect. */
#include "engine/graph/comm_plan.h"

/* Places a link in the order that both of its ranks give it. */
static uint64_t link_order(uint32_t one, uint32_t other)
{
    return one < other ? (uint64_t)one << 32U | other : (uint64_t)other << 32U | one;
}

/* Merges our links towards one rank with those that it has towards us. */
static void compare_links(struct comm_plan *comm_plan, const struct remote_slot *ours,
                          size_t our_count, const struct remote_slot *theirs, size_t their_count,
                          uint32_t their_first)
{
    uint32_t first = comm_plan->world->first;
    for (size_t i = 0; !comm_plan->broken && (i < our_count || i < their_count); i++) {
        uint64_t mine =
            i < our_count ? link_order(first + ours[i].side.local, ours[i].partner) : UINT64_MAX;
        uint64_t other = i < their_count
                             ? link_order(their_first + theirs[i].side.local, theirs[i].partner)
                             : UINT64_MAX;
        if (i < our_count && mine <= other)
            comm_plan->mismatch =
                (struct slot_mismatch){first + ours[i].side.local, ours[i].partner, ours[i].count,
                                       mine == other ? theirs[i].count : 0};
        else
            comm_plan->mismatch = (struct slot_mismatch){
                theirs[i].partner, their_first + theirs[i].side.local, 0, theirs[i].count};
        comm_plan->broken = comm_plan->mismatch.ours != comm_plan->mismatch.theirs;
    }
}

/* `counts` holds the number of links to each rank, then from each. */
static bool swap_links(struct comm_plan *comm_plan, size_t *counts, struct mem_block *received,
                       struct error *error)
{
    struct world *world = comm_plan->world;
    const struct remote_slot *ours = comm_plan->links.data;
    size_t *from = counts + world->ranks;
    for (size_t i = 0; i < comm_plan->link_count; i++)
        counts[ours[i].partner / world->partitions]++;
    exchange_sizes(&comm_plan->exchange, counts, from, sizeof *counts);
    size_t total = 0;
    for (uint32_t rank = 0; rank < world->ranks; rank++)
        total += from[rank];
    bool room =
        mem_block_resize(&world->tracker.scratch, received, total * sizeof *ours) &&
        exchange_reserve(&comm_plan->exchange, (total + comm_plan->link_count) * sizeof *ours);
    if (!world_agree(world, room, error))
        return false;

    struct remote_slot *theirs = received->data;
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++]) {
        if (from[rank] > 0)
            exchange_receive(&comm_plan->exchange, (uint32_t)rank, theirs + in,
                             from[rank] * sizeof *ours);
        if (counts[rank] > 0)
            exchange_send(&comm_plan->exchange, (uint32_t)rank, ours + out,
                          counts[rank] * sizeof *ours);
    }
    exchange_finish(&comm_plan->exchange);
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++])
        compare_links(comm_plan, counts[rank] ? ours + out : NULL, counts[rank],
                      from[rank] ? theirs + in : NULL, from[rank],
                      (uint32_t)rank * world->partitions);
    return true;
}

bool comm_plan_check(struct comm_plan *comm_plan, uint32_t gate, struct error *error)
{
    struct world *world = comm_plan->world;
    struct mem_account *scratch = &world->tracker.scratch;
    struct mem_block counts = {0};
    struct mem_block received = {0};
    bool compared =
        world->ranks == 1 ||
        (world_agree(world, mem_block_zeroed(scratch, &counts, 2 * sizeof(size_t) * world->ranks),
                     error) &&
         swap_links(comm_plan, counts.data, &received, error));
    mem_block_release(scratch, &counts);
    mem_block_release(scratch, &received);
    if (!compared)
        return false;
    const struct slot_mismatch *found = &comm_plan->mismatch;
    if (comm_plan->broken)
        error_format(error, STATUS_INCOMPLETE,
                     "the graph is not symmetric at gate %u: partition %u has %u endpoints in slot "
                     "%u, but partition %u has %u in slot %u",
                     gate, found->partition, found->ours, found->partner, found->partner,
                     found->theirs, found->partition);
    return world_agree(world, !comm_plan->broken, error);
}
