/* `evenarm-engine plan`: predicts a run's metrics, and ranks the geometries of a cluster. */
#include "engine/cli/plan_report.h"
#include "engine/cli/result.h"
#include "engine/perfmodel/admission.h"
#include "schemas/site/site.h"
#include "schemas/util/alloc.h"
#include "schemas/util/memory_limit.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODE_CORES = 4096
};

/* Shared memory and InfiniBand, for a site that gives no figures. */
static const struct network usual_network = {{0.5e-6, 4e9}, {2e-6, 10e9}, 0.4};

struct plan_options {
    struct request request;
    struct pilot_series_options pilots;
    const char *site_name;
    bool choose;
    bool exact;
    int64_t ranks, nodes, max_nodes, node_cores, node_bytes, shown; /* 0 if not given */
    int64_t pilot_percent, pilot_max_weight;                        /* likewise */
    struct network network;
    double process_bytes;
};

static const struct option_row options[] = {
    {.help = "Where it would run:", .section = 4},
    {"ranks", "N", "Ranks in all (default: 1)",
     OPTION_WHOLE(struct plan_options, ranks, 1, CORE_MAX_WORLD)},
    {"nodes", "N", "Nodes that they are spread over (default: as few as hold them)",
     OPTION_WHOLE(struct plan_options, nodes, 1, SEARCH_MAX_NODES)},
    {"site", "SITE", "Take the node, the node limit and the network from a site",
     OPTION_MEMBER(struct plan_options, site_name)},
    {"node-cores", "N", "A node's cores (default: the site's, or those here)",
     OPTION_WHOLE(struct plan_options, node_cores, 1, MOST_NODE_CORES)},
    {"node-memory", "SIZE", "A node's memory (default: likewise)",
     OPTION_READ(struct plan_options, node_bytes, option_read_size)},
    {"choose", NULL,
     "Rank the geometries, and predict for the best. --nodes, --ranks, --threads, --partitions and "
     "--routing then restrict the search",
     OPTION_MEMBER(struct plan_options, choose)},
    {"max-nodes", "N", "Choose among 1 to N nodes (default: the site's limit, or 1)",
     OPTION_WHOLE(struct plan_options, max_nodes, 1, SEARCH_MAX_NODES)},
    {"top", "N", "Show the best N geometries (default: 5)",
     OPTION_WHOLE(struct plan_options, shown, 1, SEARCH_MAX_SHOWN)},
    {.help = "The pilots, which are runs under harsher limits:", .section = 5},
    {"pilot-share", "PERCENT", "Of the run's work that they may do (default: 12)",
     OPTION_WHOLE(struct plan_options, pilot_percent, 1, 100)},
    {"pilot-time", "TIME", "The most that they take (default: 60s)",
     OPTION_READ(struct plan_options, pilots.most_seconds, option_read_time), .data = "30s or 5m"},
    {"pilot-memory", "SIZE", "The most that one allocates (default: 2GiB)",
     OPTION_READ(struct plan_options, pilots.most_bytes, option_read_size)},
    {"pilot-max-weight", "W", "Give none a higher weight limit",
     OPTION_WHOLE(struct plan_options, pilot_max_weight, 1, INT32_MAX)},
    {"exact", NULL,
     "End with the problem's own limits, if time and memory allow, so that the counts are exact",
     OPTION_MEMBER(struct plan_options, exact)},
    {0},
};

static const char help[] =
    "Predicts the metrics of 'evenarm-engine run' with the same options, in one process and "
    "with little memory. Each is exact or has a range.\v"
    "Examples:\n"
    "  evenarm-engine plan ising.json --max-weight 14 --ops gradient\n"
    "  evenarm-engine plan ising.json --ops energy --layout retained --ranks 32\n"
    "  evenarm-engine plan ising.json --max-weight 16 --site deucalion --max-nodes 4";

static int64_t first_given(int64_t value, int64_t otherwise)
{
    return value ? value : otherwise;
}

static bool read_site(struct plan_options *plan, struct error *error)
{
    struct site *site = site_load(plan->site_name, error);
    if (!site)
        return false;
    const struct site_stage *stage = &site->stages[STAGE_CELL];
    plan->node_cores = first_given(plan->node_cores, site->node_cores);
    plan->node_bytes = first_given(plan->node_bytes, site->node_memory_bytes);
    plan->node_bytes =
        first_given(plan->node_bytes, stage->memory_per_cpu_bytes * plan->node_cores);
    plan->max_nodes =
        first_given(plan->max_nodes, (int64_t)fmin(stage->max_nodes, SEARCH_MAX_NODES));
    plan->network = site->network;
    bool ok = (plan->node_cores > 0 && plan->node_cores <= MOST_NODE_CORES) ||
              error_at(error, (struct place){.file = site->path},
                       "planning needs a node of 1 to %d cores; add \"node: {cores: N}\", or give "
                       "--node-cores",
                       MOST_NODE_CORES);
    site_destroy(site);
    return ok;
}

/* If no option describes the node, it has the cores and memory of this machine, and all ranks are
 * placed on it. */
static bool find_node(struct plan_options *plan, struct error *error)
{
    if (plan->site_name && !read_site(plan, error))
        return false;
    if (!plan->choose && !plan->nodes && plan->node_cores) {
        int64_t each = plan->node_cores / first_given(plan->request.core.threads, 1);
        plan->nodes = (first_given(plan->ranks, 1) - 1) / first_given(each, 1) + 1;
    }
    if (!plan->node_cores) {
        plan->node_cores = omp_get_num_procs();
        plan->node_bytes = first_given(
            plan->node_bytes, first_given(memory_limit_find("").bytes, memory_installed()));
    }
    return true;
}

/* Fills in the defaults that `run` would use. Under --choose, this only checks the options. */
static bool default_geometry(const struct plan_options *plan, struct geometry *geometry,
                             struct error *error)
{
    const struct core_options *core = &plan->request.core;
    *geometry = (struct geometry){(uint32_t)first_given(plan->nodes, 1),
                                  (uint32_t)first_given(plan->ranks, 1), core->threads,
                                  core->partitions, .layout = layout_find(core->layout, error)};
    struct routing routing;
    if (!geometry->layout || !routing_init(&routing, core->routing, 1, error))
        return false;
    geometry->routing = routing.kind;
    if (!plan->choose && geometry->nodes > geometry->ranks)
        return error_set(error, STATUS_BAD_INPUT, "%u nodes need at least as many --ranks",
                         geometry->nodes);
    int64_t threads = getenv("OMP_NUM_THREADS") && !plan->site_name
                          ? omp_get_max_threads()
                          : plan->node_cores / geometry_ranks_per_node(geometry);
    if (!geometry->threads)
        geometry->threads = (uint32_t)fmin(fmax((double)threads, 1), CORE_MAX_THREADS);
    if (!geometry->partitions)
        geometry->partitions = core_default_partitions(geometry->ranks, geometry->threads);
    return (uint64_t)geometry->ranks * geometry->partitions <= CORE_MAX_WORLD ||
           error_set(error, STATUS_BAD_INPUT,
                     "%u ranks of %u partitions are more than the limit of %d in all",
                     geometry->ranks, geometry->partitions, CORE_MAX_WORLD);
}

static struct network complete_network(struct network network)
{
    if (network.within_node.bandwidth == 0)
        network.within_node = usual_network.within_node;
    if (network.between_nodes.bandwidth == 0)
        network.between_nodes = usual_network.between_nodes;
    if (network.startup_seconds == 0)
        network.startup_seconds = usual_network.startup_seconds;
    return network;
}

static bool search_geometries(const struct plan_options *plan, const struct speeds *speeds,
                              const struct layout *layout, struct search_result *search,
                              struct error *error)
{
    const struct core_options *core = &plan->request.core;
    const struct search_request request = {
        .max_nodes = (uint32_t)first_given(plan->max_nodes, first_given(plan->nodes, 1)),
        .node_cores = (uint32_t)plan->node_cores,
        .node_bytes = (double)plan->node_bytes,
        .rank_bytes = (double)core->memory_limit,
        .process_bytes = plan->process_bytes + speeds->series->coef->mpi_process_bytes,
        .layout = layout,
        .nodes = (uint32_t)plan->nodes,
        .ranks = (uint32_t)plan->ranks,
        .threads = core->threads,
        .partitions = core->partitions,
        .routing = core->routing,
        .shown = (size_t)first_given(plan->shown, 5),
    };
    return search_run(speeds, &request, search, error);
}

static bool report_plan(const struct plan_options *plan, struct speeds *speeds,
                        struct geometry geometry, struct error *error)
{
    const struct request *request = &plan->request;
    const struct pilot_series *series = speeds->series;
    struct plan_report report = {speeds, plan->network, .geometry = geometry};
    struct search_result search;
    if (plan->choose) {
        if (!search_geometries(plan, speeds, geometry.layout, &search, error))
            return false;
        report.search = &search;
        report.geometry = search.best[0].geometry;
    }
    double mpi_bytes = report.geometry.ranks > 1 ? series->coef->mpi_process_bytes : 0;
    estimate_make(speeds, &report.geometry, plan->process_bytes + mpi_bytes, &report.estimate);
    if (!request->json_path || strcmp(request->json_path, "-") != 0)
        plan_report_print(&report);
    json_auto_t *result = result_create(request, series->problem);
    plan_report_add(&report, result);
    if (!result_write(request, result, error))
        return false;
    if (request->core.memory_limit == 0)
        return true;
    return admission_check_planned(series, &report.geometry, request->core.memory_limit, error);
}

static bool predict(struct plan_options *plan, const struct problem *problem, double load_seconds,
                    struct geometry geometry, struct error *error)
{
    plan->process_bytes = (double)memory_resident();
    struct pilot_series_options pilots = plan->pilots;
    pilots.share = (double)first_given(plan->pilot_percent, 12) / 100;
    pilots.max_weight = (int)first_given(plan->pilot_max_weight, NO_MAX_WEIGHT);
    pilots.task = request_task(&plan->request);
    pilots.geometry = plan->choose ? NULL : &geometry;
    SCOPED_FREE struct pilot_series *series = pilot_series_create(problem, &pilots, error);
    if (!series) {
        if (error->status == STATUS_INCOMPLETE)
            error_format_prefix(error, "raise --pilot-time, --pilot-memory or --pilot-max-weight");
        return false;
    }
    struct speeds speeds = {series, complete_network(plan->network), .load_seconds = load_seconds};
    return speeds_measure(&speeds, error) && report_plan(plan, &speeds, geometry, error);
}

static bool make_plan(struct plan_options *plan, struct error *error)
{
    struct geometry geometry;
    if (!result_check_paths(&plan->request, error))
        return false;
    if (!find_node(plan, error))
        return false;
    if (!default_geometry(plan, &geometry, error))
        return false;
    double start = pilot_thread_seconds();
    struct problem *problem = request_load(&plan->request, error);
    bool ok = problem && request_bind(&plan->request, problem, error);
    if (ok)
        ok = predict(plan, problem, pilot_thread_seconds() - start, geometry, error);
    problem_destroy(problem);
    return ok;
}

bool command_plan(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct plan_options plan = {.pilots = {.least_work = PILOT_SERIES_CHEAP_WORK,
                                           .most_seconds = 60,
                                           .most_bytes = INT64_C(2) << 30U}};
    if (!request_parse(ranks, argc, argv, help, (struct option_group){options, &plan, NULL},
                       &plan.request, error))
        return false;
    plan.choose |= plan.max_nodes || plan.shown;
    if (plan.exact)
        plan.pilots.least_work = INFINITY;
    request_complete(&plan.request);
    /* Under a launcher rank 0 predicts a run on all the launched ranks. */
    if (ranks->count > 1 && !plan.choose)
        plan.ranks = first_given(plan.ranks, ranks->count);
    return ranks_agree(ranks, ranks->rank != 0 || make_plan(&plan, error), error);
}
