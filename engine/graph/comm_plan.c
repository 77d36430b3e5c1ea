#include "engine/graph/comm_plan.h"

#include <string.h>

/* Marks a local pair's second side until its partition has been added. */
#define UNMATCHED UINT32_MAX

bool comm_plan_init(struct comm_plan *comm, struct world *world)
{
    *comm = (struct comm_plan){.world = world, .exchange.world = world};
    struct mem_account *scratch = &world->tracker.scratch;
    return mem_block_zeroed(scratch, &comm->waiting, world->partitions * sizeof(size_t)) &&
           mem_block_zeroed(scratch, &comm->histogram, (world->size + 1) * sizeof(size_t));
}

void comm_plan_release(struct comm_plan *comm)
{
    mem_blocks_release(&comm->world->tracker.scratch, &comm->pairs, &comm->remotes, &comm->unsorted,
                       &comm->waiting, &comm->histogram, &comm->sent, &comm->received);
    exchange_release(&comm->exchange);
}

bool comm_plan_reserve(struct comm_plan *comm, size_t slots, size_t remote_endpoints, size_t width)
{
    struct mem_account *scratch = &comm->world->tracker.scratch;
    if (!mem_block_reserve(scratch, &comm->pairs, slots * sizeof(struct local_pair)))
        return false;
    return comm->world->ranks == 1 ||
           (mem_block_reserve(scratch, &comm->remotes, slots * sizeof(struct remote_slot)) &&
            mem_block_reserve(scratch, &comm->unsorted, slots * sizeof(struct remote_slot)) &&
            mem_block_reserve(scratch, &comm->sent, remote_endpoints * width) &&
            mem_block_reserve(scratch, &comm->received, remote_endpoints * width) &&
            exchange_reserve(&comm->exchange, 2 * remote_endpoints * width));
}

void comm_plan_begin(struct comm_plan *comm)
{
    comm->pair_count = comm->remote_count = comm->remote_endpoints = 0;
}

static void note_mismatch(struct comm_plan *comm, struct slot_mismatch mismatch)
{
    if (!comm->broken)
        comm->mismatch = mismatch;
    comm->broken = true;
}

/* Fills the second side of a pair. The lower partition added its pairs by ascending partner, and
 * the partners are added in that order too. */
static void complete_pair(struct comm_plan *comm, struct slot_place side, struct slot slot)
{
    uint32_t first = comm->world->first;
    uint32_t lower = slot.partner - first;
    size_t *next = (size_t *)comm->waiting.data + lower;
    struct local_pair *pairs = comm->pairs.data;
    while (*next < comm->pair_count && pairs[*next].sides[0].local == lower &&
           pairs[*next].sides[1].local < side.local)
        ++*next;
    struct local_pair *pair = &pairs[*next];
    bool exists = *next < comm->pair_count && pair->sides[0].local == lower &&
                  pair->sides[1].local == side.local;
    if (exists && pair->count == slot.count)
        pair->sides[1].first = side.first;
    else
        note_mismatch(comm, (struct slot_mismatch){first + side.local, slot.partner, slot.count,
                                                   exists ? pair->count : 0});
}

void comm_plan_add(struct comm_plan *comm, uint32_t local, const struct slot *slots, uint32_t count)
{
    const struct world *world = comm->world;
    struct local_pair *pairs = comm->pairs.data;
    struct slot_place side = {local, 0};
    ((size_t *)comm->waiting.data)[local] = comm->pair_count;
    for (uint32_t i = 0; i < count; side.first += slots[i++].count) {
        uint32_t other = slots[i].partner - world->first;
        uint32_t half = slots[i].count / 2;
        if (other >= world->partitions)
            ((struct remote_slot *)comm->unsorted.data)[comm->remote_count++] =
                (struct remote_slot){side, slots[i].partner, slots[i].count, 0};
        else if (other == local)
            pairs[comm->pair_count++] =
                (struct local_pair){{side, {local, side.first + half}}, half};
        else if (other > local)
            pairs[comm->pair_count++] =
                (struct local_pair){{side, {other, UNMATCHED}}, slots[i].count};
        else
            complete_pair(comm, side, slots[i]);
    }
}

/* The key of a stable sort. Remote slots are added by local partition, then by partner, which is
 * already the right order towards a higher rank. */
static uint32_t remote_key(const struct world *world, const struct remote_slot *remote)
{
    return remote->partner < world->first ? remote->partner
                                          : remote->partner - remote->partner % world->partitions;
}

static void sort_remotes(struct comm_plan *comm)
{
    const struct world *world = comm->world;
    const struct remote_slot *unsorted = comm->unsorted.data;
    struct remote_slot *remotes = comm->remotes.data;
    size_t *histogram = memset(comm->histogram.data, 0, comm->histogram.bytes);
    for (size_t i = 0; i < comm->remote_count; i++)
        histogram[remote_key(world, &unsorted[i]) + 1]++;
    for (uint32_t key = 0; key < world->size; key++)
        histogram[key + 1] += histogram[key];
    for (size_t i = 0; i < comm->remote_count; i++)
        remotes[histogram[remote_key(world, &unsorted[i])]++] = unsorted[i];
    for (size_t i = 0; i < comm->remote_count; i++) {
        remotes[i].offset = comm->remote_endpoints;
        comm->remote_endpoints += remotes[i].count;
    }
}

void comm_plan_end(struct comm_plan *comm)
{
    uint32_t first = comm->world->first;
    struct local_pair *pairs = comm->pairs.data;
    for (size_t i = 0; i < comm->pair_count; i++) {
        if (pairs[i].sides[1].first != UNMATCHED)
            continue;
        note_mismatch(comm,
                      (struct slot_mismatch){first + pairs[i].sides[0].local,
                                             first + pairs[i].sides[1].local, pairs[i].count, 0});
        pairs[i].sides[1].first = pairs[i].count = 0;
    }
    if (comm->remote_count > 0)
        sort_remotes(comm);
}

void comm_plan_swap(struct comm_plan *comm, size_t width)
{
    const struct remote_slot *remotes = comm->remotes.data;
    uint32_t partitions = comm->world->partitions;
    for (size_t i = 0; i < comm->remote_count;) {
        uint32_t rank = remotes[i].partner / partitions;
        size_t offset = remotes[i].offset * width;
        size_t bytes = 0;
        for (; i < comm->remote_count && remotes[i].partner - rank * partitions < partitions; i++)
            bytes += remotes[i].count * width;
        exchange_receive(&comm->exchange, rank, (char *)comm->received.data + offset, bytes);
        exchange_send(&comm->exchange, rank, (char *)comm->sent.data + offset, bytes);
    }
}

/* The position of a remote slot in the order that both of its ranks use. */
static uint64_t remote_order(uint32_t one, uint32_t other)
{
    return one < other ? (uint64_t)one << 32U | other : (uint64_t)other << 32U | one;
}

/* Compares this rank's remote slots towards another rank with that rank's towards this one. */
static void compare_remotes(struct comm_plan *comm, const struct remote_slot *ours,
                            size_t our_count, const struct remote_slot *theirs, size_t their_count,
                            uint32_t their_first)
{
    uint32_t first = comm->world->first;
    for (size_t i = 0; !comm->broken && (i < our_count || i < their_count); i++) {
        uint64_t mine =
            i < our_count ? remote_order(first + ours[i].side.local, ours[i].partner) : UINT64_MAX;
        uint64_t other = i < their_count
                             ? remote_order(their_first + theirs[i].side.local, theirs[i].partner)
                             : UINT64_MAX;
        if (i < our_count && mine <= other)
            comm->mismatch =
                (struct slot_mismatch){first + ours[i].side.local, ours[i].partner, ours[i].count,
                                       mine == other ? theirs[i].count : 0};
        else
            comm->mismatch = (struct slot_mismatch){
                theirs[i].partner, their_first + theirs[i].side.local, 0, theirs[i].count};
        comm->broken = comm->mismatch.ours != comm->mismatch.theirs;
    }
}

/* `counts` holds the number of remote slots towards each rank, then from each. */
static bool swap_remotes(struct comm_plan *comm, size_t *counts, struct mem_block *received,
                         struct error *error)
{
    struct world *world = comm->world;
    const struct remote_slot *ours = comm->remotes.data;
    size_t *from = counts + world->ranks;
    for (size_t i = 0; i < comm->remote_count; i++)
        counts[ours[i].partner / world->partitions]++;
    exchange_sizes(&comm->exchange, counts, from, sizeof *counts);
    size_t total = 0;
    for (uint32_t rank = 0; rank < world->ranks; rank++)
        total += from[rank];
    bool room = mem_block_resize(&world->tracker.scratch, received, total * sizeof *ours) &&
                exchange_reserve(&comm->exchange, (total + comm->remote_count) * sizeof *ours);
    if (!world_agree(world, room, error))
        return false;

    struct remote_slot *theirs = received->data;
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++]) {
        if (from[rank] > 0)
            exchange_receive(&comm->exchange, (uint32_t)rank, theirs + in,
                             from[rank] * sizeof *ours);
        if (counts[rank] > 0)
            exchange_send(&comm->exchange, (uint32_t)rank, ours + out, counts[rank] * sizeof *ours);
    }
    exchange_finish(&comm->exchange);
    for (size_t rank = 0, out = 0, in = 0; rank < world->ranks;
         out += counts[rank], in += from[rank++])
        compare_remotes(comm, counts[rank] ? ours + out : NULL, counts[rank],
                        from[rank] ? theirs + in : NULL, from[rank],
                        (uint32_t)rank * world->partitions);
    return true;
}

bool comm_plan_check(struct comm_plan *comm, uint32_t gate, struct error *error)
{
    struct world *world = comm->world;
    struct mem_account *scratch = &world->tracker.scratch;
    struct mem_block counts = {0};
    struct mem_block received = {0};
    bool compared =
        world->ranks == 1 ||
        (world_agree(world, mem_block_zeroed(scratch, &counts, 2 * sizeof(size_t) * world->ranks),
                     error) &&
         swap_remotes(comm, counts.data, &received, error));
    mem_blocks_release(scratch, &counts, &received);
    if (!compared)
        return false;
    const struct slot_mismatch *found = &comm->mismatch;
    if (comm->broken)
        error_format(error, STATUS_INCOMPLETE,
                     "the graph is not symmetric at gate %u: partition %u has %u endpoints in slot "
                     "%u, but partition %u has %u in slot %u",
                     gate, found->partition, found->ours, found->partner, found->partner,
                     found->theirs, found->partition);
    return world_agree(world, !comm->broken, error);
}
