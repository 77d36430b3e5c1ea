#include "harness/measure/rank.h"

#include "schemas/util/alloc.h"

#include <stdlib.h>

/* The units that threads are placed on: the cores, or hardware threads, with an allowed CPU. */
struct cpu_units {
    hwloc_obj_t *items; /* sorted as in the topology */
    int count;
    const struct cpus *allowed;
};

struct cpus placement_cpus_of(hwloc_const_cpuset_t set)
{
    struct cpus cpus = {0};
    for (int cpu = hwloc_bitmap_first(set); cpu >= 0 && cpu < CPUS_LIMIT;
         cpu = hwloc_bitmap_next(set, cpu))
        cpus_add(&cpus, (unsigned)cpu);
    return cpus;
}

static int add_allowed(const struct hwloc_obj *object, const struct cpus *allowed,
                       struct cpus *cpus)
{
    int added = 0;
    for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0;
         cpu = hwloc_bitmap_next(object->cpuset, cpu)) {
        if (cpus_has(allowed, (unsigned)cpu)) {
            cpus_add(cpus, (unsigned)cpu);
            added++;
        }
    }
    return added;
}

static void list_units(hwloc_topology_t topology, hwloc_obj_type_t type, struct cpu_units *units)
{
    struct cpus ignored = {0};
    units->count = 0;
    for (hwloc_obj_t object = hwloc_get_next_obj_by_type(topology, type, NULL); object;
         object = object->next_cousin)
        if (add_allowed(object, units->allowed, &ignored))
            units->items[units->count++] = object;
}

static void take_units(const struct cpu_units *units, int64_t first, int64_t count,
                       struct cpus *cpus)
{
    for (int64_t i = 0; i < count && i < units->count; i++)
        add_allowed(units->items[(first + i) % units->count], units->allowed, cpus);
}

/* Where the NUMA domain that begins at `first` ends. */
static int domain_end(const struct cpu_units *units, int first)
{
    int end = first + 1;
    while (end < units->count &&
           hwloc_bitmap_isequal(units->items[end]->nodeset, units->items[first]->nodeset))
        end++;
    return end;
}

/* How many ranks start before `unit`, if all units are shared evenly among the ranks. */
static int64_t ranks_before(const struct cpu_units *units, int unit, int rank_count)
{
    return ((int64_t)unit * rank_count + units->count - 1) / units->count;
}

/* Assigns ranks to NUMA domains in blocks, and splits each domain among its ranks. False, on every
 * rank, if any rank would get fewer units than threads. */
static bool share_domain(const struct cpu_units *units, struct placement_request request,
                         struct cpus *cpus)
{
    struct cpus share = {0};
    for (int first = 0; first < units->count; first = domain_end(units, first)) {
        int64_t size = domain_end(units, first) - first;
        int64_t before = ranks_before(units, first, request.local_count);
        int64_t ranks = ranks_before(units, first + (int)size, request.local_count) - before;
        int64_t own = request.local_rank - before;
        if (ranks * request.threads > size)
            return false;
        if (own >= 0 && own < ranks)
            take_units(units, first + own * (size / ranks), size / ranks, &share);
    }
    *cpus = share;
    return true;
}

/* 0 for the first allowed hardware thread of a core, 1 for the second, and so on. */
static int sibling_number(const struct cpu_units *units, int unit)
{
    int first = unit;
    while (first > 0 && units->items[unit]->parent->type == HWLOC_OBJ_CORE &&
           units->items[first - 1]->parent == units->items[unit]->parent)
        first--;
    return unit - first;
}

/* Keeps `needed` hardware threads: one of every core before any second one. The cores that give one
 * more than the others are spaced evenly. */
static void keep_fewest_siblings(struct cpu_units *units, int64_t needed)
{
    SCOPED_FREE bool *keeps = xcalloc((size_t)units->count, sizeof *keeps);
    for (int sibling = 0; needed > 0; sibling++) {
        int64_t offered = 0;
        for (int i = 0; i < units->count; i++)
            offered += sibling_number(units, i) == sibling;
        int64_t taken = needed < offered ? needed : offered;
        for (int i = 0, seen = 0; offered > 0 && i < units->count; i++)
            if (sibling_number(units, i) == sibling)
                keeps[i] = seen++ * taken % offered < taken;
        needed -= taken;
    }
    int kept = 0;
    for (int i = 0; i < units->count; i++)
        if (keeps[i])
            units->items[kept++] = units->items[i];
    units->count = kept;
}

void placement_choose(hwloc_topology_t topology, const struct cpus *allowed,
                      struct placement_request request, struct placement *placement)
{
    int64_t needed = (int64_t)request.local_count * request.threads;
    *placement = (struct placement){.oversubscribed = needed > cpus_count(allowed)};
    if (request.policy == PIN_OBSERVE)
        return;
    size_t most = (size_t)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    struct cpu_units units = {.items = xcalloc(most, sizeof *units.items), .allowed = allowed};
    list_units(topology, HWLOC_OBJ_CORE, &units);
    if (units.count < needed) {
        int cores = units.count;
        list_units(topology, HWLOC_OBJ_PU, &units);
        placement->shares_cores = cores > 0 && needed <= units.count;
        struct cpus share;
        bool uses_all = request.policy == PIN_NUMA && units.count % request.local_count == 0 &&
                        share_domain(&units, request, &share);
        if (needed < units.count && !uses_all)
            keep_fewest_siblings(&units, needed);
    }
    int64_t first = (int64_t)request.local_rank * request.threads;
    if (request.policy != PIN_COMPACT && needed <= units.count)
        first = (int64_t)request.local_rank * units.count / request.local_count;
    if (request.policy != PIN_NUMA || !share_domain(&units, request, &placement->cpus))
        take_units(&units, first, request.threads, &placement->cpus);
    free(units.items);
}
