#include "engine/perfmodel/search.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_PARTITIONS_A_THREAD = 2,
    /* Fewer than this are offered only up to LARGE_PARTITION_ROWS each, because the time model has
     * no term for the cache misses of larger partitions. */
    USUAL_PARTITIONS_A_THREAD = 8,
    LARGE_PARTITION_ROWS = 2000000,
    MOST_PARTITIONS_A_THREAD = 64,
    EVERY_NODE_COUNT_UP_TO = 64, /* beyond that, 16 node counts to an octave */
};

struct search_state {
    const struct speeds *speeds;
    const struct search_request *request;
    struct candidate *candidates;
    size_t count;
    size_t capacity;
};

static void add_routings(struct search_state *search, struct geometry geometry)
{
    const char *wanted = search->request->routing;
    const enum routing_kind kinds[] = {ROUTING_LINEAR, ROUTING_SCATTER};
    if ((uint64_t)geometry.ranks * geometry.partitions > CORE_MAX_WORLD)
        return;
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        geometry.routing = kinds[i];
        if (wanted && strcmp(wanted, geometry_routing_name(&geometry)) != 0)
            continue;
        struct candidate candidate = {
            geometry, .time.total = time_model_lower_bound(search->speeds, &geometry)};
        ARRAY_PUSH(search->candidates, search->count, search->capacity, candidate);
    }
}

static void add_partitions(struct search_state *search, struct geometry geometry)
{
    geometry.partitions = search->request->partitions;
    if (geometry.partitions) {
        add_routings(search, geometry);
        return;
    }
    /* The default is always offered: CORE_MAX_WORLD may keep it below `least`. */
    uint32_t usual = core_default_partitions(geometry.ranks, geometry.threads);
    double rows = search->speeds->series->workloads[BOUND_LIKELY].counts[COUNT_MOST_ROWS];
    double least = fmin(fmax(rows / LARGE_PARTITION_ROWS / geometry.ranks,
                             LEAST_PARTITIONS_A_THREAD * geometry.threads),
                        USUAL_PARTITIONS_A_THREAD * geometry.threads);
    for (uint32_t count = 1; count <= MOST_PARTITIONS_A_THREAD * geometry.threads; count *= 2) {
        geometry.partitions = count;
        if (count >= least || count == usual)
            add_routings(search, geometry);
    }
}

/* A node's cores are split evenly over its ranks, whose number divides them or is a power of two:
 * 16 ranks on 28 cores leave some idle, but give each partition a single peer. */
static void add_nodes(struct search_state *search, uint32_t nodes)
{
    const struct search_request *request = search->request;
    uint32_t cores = request->node_cores;
    for (uint32_t each = 1; each <= cores; each++) {
        struct geometry geometry = {nodes, nodes * each,
                                    request->threads ? request->threads : cores / each,
                                    .layout = request->layout};
        bool even = cores % each == 0 || (each & (each - 1)) == 0;
        if ((request->ranks ? geometry.ranks == request->ranks : even) &&
            each * geometry.threads <= cores && geometry.threads <= CORE_MAX_THREADS)
            add_partitions(search, geometry);
    }
}

static void list_candidates(struct search_state *search)
{
    const struct search_request *request = search->request;
    for (uint32_t nodes = 1, step = 1; nodes <= request->max_nodes; nodes++) {
        if (nodes > EVERY_NODE_COUNT_UP_TO && nodes > 32 * step)
            step *= 2;
        if (request->nodes ? nodes == request->nodes
                           : nodes % step == 0 || nodes == request->max_nodes)
            add_nodes(search, nodes);
    }
}

/* Orders by time, and equal times by size. */
static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *one = first;
    const struct candidate *other = second;
    const double differences[] = {
        one->time.total - other->time.total,
        (double)one->geometry.nodes - other->geometry.nodes,
        (double)one->geometry.ranks - other->geometry.ranks,
        (double)one->geometry.partitions - other->geometry.partitions,
        (double)other->geometry.routing - one->geometry.routing,
    };
    for (size_t i = 0; i < ARRAY_COUNT(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void add_to_ranking(struct search_result *result, const struct candidate *candidate,
                           size_t most)
{
    if (result->count < most)
        result->count++;
    else if (compare_candidates(candidate, &result->best[most - 1]) >= 0)
        return;
    result->best[result->count - 1] = *candidate;
    qsort(result->best, result->count, sizeof *result->best, compare_candidates);
}

static bool fits(const struct search_state *search, struct candidate *candidate)
{
    const struct search_request *request = search->request;
    double bytes =
        memory_model_predict(search->speeds->series, BOUND_HIGH, &candidate->geometry, -1)
            .most_bytes;
    candidate->node_bytes =
        geometry_ranks_per_node(&candidate->geometry) * (bytes + request->process_bytes);
    return (request->node_bytes == 0 || candidate->node_bytes <= request->node_bytes) &&
           (request->rank_bytes == 0 || bytes <= request->rank_bytes);
}

static bool search_space(const struct speeds *speeds, const struct search_request *request,
                         struct search_result *result, struct error *error)
{
    struct search_state search = {.speeds = speeds, .request = request};
    list_candidates(&search);
    SCOPED_FREE struct candidate *candidates = search.candidates;
    *result = (struct search_result){.candidates = search.count};
    if (search.count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "no geometry on at most %u nodes of %u cores has those nodes, ranks, "
                         "threads and partitions",
                         request->max_nodes, request->node_cores);
    const struct pilot_series *series = speeds->series;
    size_t most = request->shown;
    double least_bytes = INFINITY;
    qsort(candidates, search.count, sizeof *candidates, compare_candidates);
    for (size_t i = 0; i < search.count; i++) {
        struct candidate *candidate = &candidates[i];
        if (result->count == most && candidate->time.total > result->best[most - 1].time.total)
            break;
        if (!fits(&search, candidate)) {
            result->too_large++;
            least_bytes = fmin(least_bytes, candidate->node_bytes);
            continue;
        }
        candidate->time =
            time_model_predict(speeds, &series->workloads[BOUND_LIKELY], &candidate->geometry);
        result->costed++;
        add_to_ranking(result, candidate, most);
    }
    return result->count > 0 ||
           error_set(error, STATUS_INCOMPLETE,
                     "none of the %zu geometries surely fits in memory; the smallest may need %s "
                     "on a node. Allow more nodes, or truncate harder%s",
                     search.count, number_format_bytes(least_bytes).text,
                     series->exact ? "" : "; larger pilots would narrow the range");
}

bool search_run(const struct speeds *speeds, const struct search_request *request,
                struct search_result *result, struct error *error)
{
    struct search_request open = *request;
    open.nodes = open.ranks = open.threads = open.partitions = 0;
    open.routing = NULL;
    open.shown = 1;
    bool restricted = request->nodes || request->ranks || request->threads || request->partitions ||
                      request->routing;
    /* The unrestricted search may fail: a restriction can name a geometry that it does not list. */
    bool has_optimum = restricted && search_space(speeds, &open, result, error);
    struct candidate optimum = has_optimum ? result->best[0] : (struct candidate){0};
    if (!search_space(speeds, request, result, error))
        return false;
    result->restricted = restricted;
    result->optimum =
        has_optimum && optimum.time.total < result->best[0].time.total ? optimum : result->best[0];
    return true;
}

double search_gap(const struct search_result *result)
{
    return result->best[0].time.total / result->optimum.time.total - 1;
}

bool search_find_fit(const struct pilot_series *series, double bytes, struct geometry *geometry)
{
    for (struct geometry wider = *geometry; wider.ranks <= CORE_MAX_WORLD;
         wider.ranks *= 2, wider.nodes *= 2) {
        struct geometry same_world = wider;
        /* The world keeps its size where it can, since a larger one has more metadata. */
        same_world.partitions = (uint32_t)fmax(geometry_world(geometry) / (double)wider.ranks, 1);
        struct geometry sparse = same_world;
        sparse.layout = &layout_sparse;
        struct geometry smallest = sparse;
        smallest.routing = ROUTING_LINEAR;
        smallest.partitions = (uint32_t)fmin(
            same_world.partitions, core_default_partitions(same_world.ranks, same_world.threads));
        const struct geometry *choices[] = {&same_world, &sparse, &smallest};
        for (size_t i = 0; i < ARRAY_COUNT(choices); i++) {
            if (memory_model_predict(series, BOUND_HIGH, choices[i], -1).most_bytes <= bytes) {
                *geometry = *choices[i];
                return true;
            }
        }
    }
    return false;
}
