#include "schemas/site/slurm_request.h"

#include "schemas/util/slurm_time.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

static int divide_up(int total, int parts)
{
    return (int)(((int64_t)total + parts - 1) / parts);
}

static int64_t whole_minutes(double seconds)
{
    return (int64_t)ceil(fmin(seconds, INT_MAX) / 60) * 60;
}

/* Over all arms: the most ranks, the most threads, and the most cores that any one arm fills. */
struct cell_needs {
    int ranks;
    int threads;
    int64_t cores_per_node;
};

static struct cell_needs needs_on(const struct campaign *campaign, const struct campaign_cell *cell,
                                  int nodes)
{
    struct campaign_cell placed = *cell;
    if (cell->shape.nodes_max > cell->shape.nodes)
        placed = campaign_cell_on(cell, nodes);
    struct cell_needs needs = {0};
    for (size_t i = 0; i < campaign->arm_count; i++) {
        struct shape shape = campaign_shape(&campaign->arms[i], &placed);
        int per_node = shape.ranks_per_node ? MIN(shape.ranks_per_node, MAX(shape.ranks, 1))
                                            : divide_up(MAX(shape.ranks, 1), nodes);
        needs.ranks = MAX(needs.ranks, shape.ranks);
        needs.threads = MAX(needs.threads, shape.threads);
        needs.cores_per_node = MAX(needs.cores_per_node, (int64_t)per_node * MAX(shape.threads, 1));
    }
    return needs;
}

/* The fewest nodes from `least` to `most` on which the cell fits; `most` if it fits on none. */
static int fewest_nodes(const struct campaign *campaign, const struct campaign_cell *cell,
                        int cores, int least, int most)
{
    while (least < most) {
        int middle = least + (most - least) / 2;
        if (needs_on(campaign, cell, middle).cores_per_node <= cores)
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}

static bool choose_nodes(const struct site *site, const struct campaign *campaign,
                         const struct campaign_cell *cell, struct slurm_request *request,
                         struct error *error)
{
    const struct shape *shape = &cell->shape;
    struct cell_needs needs = needs_on(campaign, cell, MAX(shape->nodes_max, 1));
    int tasks = MAX(needs.ranks, 1);
    if (site->node_cores && needs.threads > site->node_cores)
        return error_set(error, STATUS_BAD_INPUT,
                         "a rank has %d threads, and a node %d cores; lower \"threads\"",
                         needs.threads, site->node_cores);
    if (needs.ranks && shape->nodes > needs.ranks)
        return error_set(error, STATUS_BAD_INPUT,
                         "its %d ranks would leave some of %d nodes empty; lower \"nodes\"",
                         needs.ranks, shape->nodes);
    int least = MAX(shape->nodes, 1);
    int most = shape->nodes ? shape->nodes_max : tasks;
    if (needs.ranks)
        most = MIN(most, needs.ranks);
    if (!shape->nodes && shape->ranks_per_node)
        least = most = divide_up(tasks, shape->ranks_per_node);
    if (site->node_cores)
        least = fewest_nodes(campaign, cell, site->node_cores, least, most);
    else if (!shape->nodes && least < most)
        return true; /* only Slurm knows how many it takes */

    int limit = site->stages[STAGE_CELL].max_nodes;
    if (limit && least > limit)
        return error_set(error, STATUS_BAD_INPUT, "it needs %d nodes, and \"max_nodes\" is %d",
                         least, limit);
    request->nodes = least;
    request->nodes_max = shape->nodes ? MIN(most, limit ? limit : most) : least;
    return true;
}

static bool choose_tasks(const struct site *site, const struct campaign *campaign,
                         const struct campaign_cell *cell, struct slurm_request *request,
                         struct error *error)
{
    int nodes = MAX(request->nodes, 1);
    struct cell_needs needs = needs_on(campaign, cell, nodes);
    if (site->node_cores && needs.cores_per_node > site->node_cores)
        return error_set(error, STATUS_BAD_INPUT,
                         "it puts %lld threads on a node of %d cores; give it more \"nodes\", or "
                         "fewer ranks or threads",
                         (long long)needs.cores_per_node, site->node_cores);
    bool range = request->nodes_max > request->nodes;
    /* A cell without ranks has one task on each node, whatever it does with them. */
    int per_node = needs.ranks ? cell->shape.ranks_per_node : 1;
    if (!range || !per_node)
        request->tasks = MAX(needs.ranks, nodes);
    /* Left to itself, Slurm may place four ranks on two nodes as 3 + 1. */
    if (request->nodes && !range)
        per_node = MAX(per_node, divide_up(request->tasks, nodes));
    request->tasks_per_node = request->tasks ? MIN(per_node, request->tasks) : per_node;
    request->threads = needs.threads;
    /* One arm's ranks times another's threads may be more than any launch uses. */
    int most_per_node = MAX(per_node, divide_up(request->tasks, nodes));
    if (needs.threads)
        request->cpus_per_task =
            MAX((int)MIN(needs.threads, needs.cores_per_node / most_per_node), 1);
    return true;
}

static void choose_time_and_memory(const struct site_stage *stage, const struct campaign_cell *cell,
                                   struct slurm_request *request)
{
    bool own_time = cell && cell->time_seconds > 0;
    bool own_memory = cell && (cell->memory_bytes || cell->memory_per_cpu_bytes);
    request->seconds = whole_minutes(own_time ? cell->time_seconds : (double)stage->seconds);
    request->memory_bytes = own_memory ? cell->memory_bytes : stage->memory_bytes;
    request->memory_per_cpu_bytes =
        own_memory ? cell->memory_per_cpu_bytes : stage->memory_per_cpu_bytes;
}

/* Slurm charges an exclusive job --mem-per-cpu for every CPU of its nodes, hardware threads
 * included. So a cell asks for memory per node, counted over the cores that it uses. */
static void count_memory_per_node(const struct campaign *campaign, const struct campaign_cell *cell,
                                  struct slurm_request *request)
{
    if (!request->memory_per_cpu_bytes || !request->nodes)
        return;
    double cores = (double)needs_on(campaign, cell, request->nodes).cores_per_node;
    request->memory_bytes = (int64_t)fmin(cores * (double)request->memory_per_cpu_bytes, 0x1p62);
    request->memory_per_cpu_bytes = 0;
}

static bool check_time(const struct site_stage *stage, const struct slurm_request *request,
                       struct error *error)
{
    if (stage->max_seconds && request->seconds > whole_minutes((double)stage->max_seconds))
        return error_set(
            error, STATUS_BAD_INPUT, "it asks for %s, and \"max_time\" is %s; lower \"time\"",
            slurm_time_format(request->seconds).text, slurm_time_format(stage->max_seconds).text);
    return true;
}

static bool check_memory(const struct site *site, double bytes, bool per_cpu, struct error *error)
{
    if (site->node_memory_bytes && bytes > (double)site->node_memory_bytes)
        return error_set(error, STATUS_BAD_INPUT,
                         "it asks for %s on a node that has %s; lower \"%s\"",
                         number_format_bytes(bytes).text,
                         number_format_bytes((double)site->node_memory_bytes).text,
                         per_cpu ? "memory_per_cpu" : "memory");
    return true;
}

static bool fit_cell(const struct site *site, const struct campaign *campaign,
                     const struct campaign_cell *cell, struct slurm_request *request,
                     struct error *error)
{
    const struct site_stage *stage = &site->stages[STAGE_CELL];
    if (site->node_gpus && request->gpus_per_node > site->node_gpus)
        return error_set(error, STATUS_BAD_INPUT,
                         "it asks for %d GPUs on a node that has %d; lower \"gpus_per_node\"",
                         request->gpus_per_node, site->node_gpus);
    if (!choose_nodes(site, campaign, cell, request, error))
        return false;
    if (!choose_tasks(site, campaign, cell, request, error))
        return false;
    choose_time_and_memory(stage, cell, request);
    bool per_cpu = request->memory_per_cpu_bytes != 0;
    count_memory_per_node(campaign, cell, request);
    if (request->seconds && site->time_margin_seconds >= (double)request->seconds)
        return error_set(error, STATUS_BAD_INPUT,
                         "\"time_margin\" takes all of its %s; lower that, or raise \"time\"",
                         slurm_time_format(request->seconds).text);
    return check_time(stage, request, error) &&
           check_memory(site, (double)request->memory_bytes, per_cpu, error);
}

bool slurm_request_for_cell(const struct site *site, const struct campaign *campaign,
                            const struct campaign_cell *cell, struct slurm_request *request,
                            struct error *error)
{
    struct error cause;
    *request = (struct slurm_request){
        .exclusive = true, .gpus_per_node = cell->shape.gpus_per_node, .sbatch = cell->sbatch};
    return fit_cell(site, campaign, cell, request, &cause) ||
           error_at(error, cell->place, "cell \"%s\" does not fit site \"%s\": %s", cell->name,
                    site->name, cause.message);
}

bool slurm_request_for_stage(const struct site *site, enum stage stage,
                             struct slurm_request *request, struct error *error)
{
    const struct site_stage *limits = &site->stages[stage];
    /* Cores as tasks rather than as one wide task, so that a gate's own mpirun finds slots. */
    *request = (struct slurm_request){.nodes = 1, .nodes_max = 1, .tasks = MAX(limits->cores, 1)};
    choose_time_and_memory(limits, NULL, request);
    bool per_cpu = request->memory_per_cpu_bytes != 0;
    double bytes = per_cpu ? (double)request->memory_per_cpu_bytes * request->tasks
                           : (double)request->memory_bytes;
    if (site->node_cores && request->tasks > site->node_cores)
        error_format(error, STATUS_BAD_INPUT,
                     "it asks for %d cores on a node that has %d; lower \"cores\"", request->tasks,
                     site->node_cores);
    else if (check_time(limits, request, error) && check_memory(site, bytes, per_cpu, error))
        return true;
    return error_prefix(error, "%s: stage \"%s\" does not fit", site->path, stage_names[stage]);
}

double slurm_request_time_margin(const struct site *site, double seconds)
{
    return site->time_margin_seconds > 0 ? site->time_margin_seconds : fmin(60, seconds / 10);
}
