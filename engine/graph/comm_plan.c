#include "engine/graph/comm_plan.h"

#include "schemas/util/array.h"

#include <string.h>

/* A couple's second side before its partition has been added. */
#define UNMATCHED UINT32_MAX

bool comm_plan_init(struct comm_plan *comm_plan, struct world *world)
{
    *comm_plan = (struct comm_plan){.world = world, .exchange.world = world};
    struct mem_account *scratch = &world->tracker.scratch;
    return mem_block_zeroed(scratch, &comm_plan->waiting, world->partitions * sizeof(size_t)) &&
           mem_block_zeroed(scratch, &comm_plan->tally, (world->size + 1) * sizeof(size_t));
}

void comm_plan_release(struct comm_plan *comm_plan)
{
    struct mem_block *blocks[] = {&comm_plan->couples, &comm_plan->links, &comm_plan->unsorted,
                                  &comm_plan->waiting, &comm_plan->tally, &comm_plan->sent,
                                  &comm_plan->received};
    for (size_t i = 0; i < ARRAY_COUNT(blocks); i++)
        mem_block_release(&comm_plan->world->tracker.scratch, blocks[i]);
    exchange_release(&comm_plan->exchange);
}

bool comm_plan_reserve(struct comm_plan *comm_plan, size_t slots, size_t linked, size_t width)
{
    struct mem_account *scratch = &comm_plan->world->tracker.scratch;
    if (!mem_block_reserve(scratch, &comm_plan->couples, slots * sizeof(struct local_pair)))
        return false;
    return comm_plan->world->ranks == 1 ||
           (mem_block_reserve(scratch, &comm_plan->links, slots * sizeof(struct remote_slot)) &&
            mem_block_reserve(scratch, &comm_plan->unsorted, slots * sizeof(struct remote_slot)) &&
            mem_block_reserve(scratch, &comm_plan->sent, linked * width) &&
            mem_block_reserve(scratch, &comm_plan->received, linked * width) &&
            exchange_reserve(&comm_plan->exchange, 2 * linked * width));
}

void comm_plan_begin(struct comm_plan *comm_plan)
{
    comm_plan->couple_count = comm_plan->link_count = comm_plan->linked = 0;
}

static void note_mismatch(struct comm_plan *comm_plan, struct slot_mismatch mismatch)
{
    if (!comm_plan->broken)
        comm_plan->mismatch = mismatch;
    comm_plan->broken = true;
}

/* A partition's couples were added by ascending partner, which is the order in which those come. */
static void complete_couple(struct comm_plan *comm_plan, struct slot_place side, struct slot slot)
{
    uint32_t first = comm_plan->world->first;
    uint32_t lower = slot.partner - first;
    size_t *next = (size_t *)comm_plan->waiting.data + lower;
    struct local_pair *couples = comm_plan->couples.data;
    while (*next < comm_plan->couple_count && couples[*next].sides[0].local == lower &&
           couples[*next].sides[1].local < side.local)
        ++*next;
    struct local_pair *couple = &couples[*next];
    bool exists = *next < comm_plan->couple_count && couple->sides[0].local == lower &&
                  couple->sides[1].local == side.local;
    if (exists && couple->count == slot.count)
        couple->sides[1].first = side.first;
    else
        note_mismatch(comm_plan, (struct slot_mismatch){first + side.local, slot.partner,
                                                        slot.count, exists ? couple->count : 0});
}

void comm_plan_add(struct comm_plan *comm_plan, uint32_t local, const struct slot *slots,
                   uint32_t count)
{
    const struct world *world = comm_plan->world;
    struct local_pair *couples = comm_plan->couples.data;
    struct slot_place side = {local, 0};
    ((size_t *)comm_plan->waiting.data)[local] = comm_plan->couple_count;
    for (uint32_t i = 0; i < count; side.first += slots[i++].count) {
        uint32_t other = slots[i].partner - world->first;
        uint32_t half = slots[i].count / 2;
        if (other >= world->partitions)
            ((struct remote_slot *)comm_plan->unsorted.data)[comm_plan->link_count++] =
                (struct remote_slot){side, slots[i].partner, slots[i].count, 0};
        else if (other == local)
            couples[comm_plan->couple_count++] =
                (struct local_pair){{side, {local, side.first + half}}, half};
        else if (other > local)
            couples[comm_plan->couple_count++] =
                (struct local_pair){{side, {other, UNMATCHED}}, slots[i].count};
        else
            complete_couple(comm_plan, side, slots[i]);
    }
}

/* Links come by local partition, then partner: the right order already towards a higher rank. */
static uint32_t link_key(const struct world *world, const struct remote_slot *link)
{
    return link->partner < world->first ? link->partner
                                        : link->partner - link->partner % world->partitions;
}

static void sort_links(struct comm_plan *comm_plan)
{
    const struct world *world = comm_plan->world;
    const struct remote_slot *unsorted = comm_plan->unsorted.data;
    struct remote_slot *links = comm_plan->links.data;
    size_t *tally = memset(comm_plan->tally.data, 0, comm_plan->tally.bytes);
    for (size_t i = 0; i < comm_plan->link_count; i++)
        tally[link_key(world, &unsorted[i]) + 1]++;
    for (uint32_t key = 0; key < world->size; key++)
        tally[key + 1] += tally[key];
    for (size_t i = 0; i < comm_plan->link_count; i++)
        links[tally[link_key(world, &unsorted[i])]++] = unsorted[i];
    for (size_t i = 0; i < comm_plan->link_count; i++) {
        links[i].offset = comm_plan->linked;
        comm_plan->linked += links[i].count;
    }
}

void comm_plan_end(struct comm_plan *comm_plan)
{
    uint32_t first = comm_plan->world->first;
    struct local_pair *couples = comm_plan->couples.data;
    for (size_t i = 0; i < comm_plan->couple_count; i++) {
        if (couples[i].sides[1].first != UNMATCHED)
            continue;
        note_mismatch(comm_plan, (struct slot_mismatch){first + couples[i].sides[0].local,
                                                        first + couples[i].sides[1].local,
                                                        couples[i].count, 0});
        couples[i].sides[1].first = couples[i].count = 0;
    }
    if (comm_plan->link_count > 0)
        sort_links(comm_plan);
}

void comm_plan_swap(struct comm_plan *comm_plan, size_t width)
{
    const struct remote_slot *links = comm_plan->links.data;
    uint32_t partitions = comm_plan->world->partitions;
    for (size_t i = 0; i < comm_plan->link_count;) {
        uint32_t rank = links[i].partner / partitions;
        size_t offset = links[i].offset * width;
        size_t bytes = 0;
        for (; i < comm_plan->link_count && links[i].partner - rank * partitions < partitions; i++)
            bytes += links[i].count * width;
        exchange_receive(&comm_plan->exchange, rank, (char *)comm_plan->received.data + offset,
                         bytes);
        exchange_send(&comm_plan->exchange, rank, (char *)comm_plan->sent.data + offset, bytes);
    }
}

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
