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
