#include "engine/core/state.h"

#include "engine/graph/graph.h"
#include "schemas/util/number.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

const char *core_operation_name(enum core_operation operation)
{
    static const char *const names[CORE_OPERATION_COUNT] = {"propagate", "build_graph", "energy",
                                                            "gradient"};
    return names[operation];
}

/* Small partitions keep a gate's hash look-ups in the cache, and balance the threads. */
enum {
    PARTITIONS_PER_THREAD = 16
};

/* The CPUs that this rank may count on. Ranks whose affinity masks overlap divide those CPUs among
 * them. */
static uint32_t own_cpus(const struct world *world)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    int sharers[CPU_SETSIZE];
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        sharers[cpu] = CPU_ISSET(cpu, &allowed);
    if (world->ranks > 1) {
        MPI_Comm node;
        MPI_Comm_split_type(world->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Allreduce(MPI_IN_PLACE, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
        MPI_Comm_free(&node);
    }
    int most = 1;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && sharers[cpu] > most)
            most = sharers[cpu];
    /* OpenMP still knows the whole set after OMP_PROC_BIND has narrowed this thread to one CPU. */
    int cpus = omp_get_num_procs() / most;
    return cpus > 1 ? (uint32_t)cpus : 1;
}

static uint32_t default_threads(const struct world *world)
{
    uint32_t threads = own_cpus(world);
    if (getenv("OMP_NUM_THREADS"))
        threads = (uint32_t)omp_get_max_threads();
    threads = (uint32_t)-world_max(world, -(double)threads);
    return threads < CORE_MAX_THREADS ? threads : CORE_MAX_THREADS;
}

uint32_t core_default_partitions(uint32_t ranks, uint32_t threads)
{
    uint32_t partitions = 1;
    while (partitions < PARTITIONS_PER_THREAD * threads &&
           (uint64_t)ranks * partitions * 2 <= CORE_MAX_WORLD)
        partitions *= 2;
    return partitions;
}

/* Collective. Checks or chooses the numbers of threads and partitions. */
static bool divide_world(struct world *world, const struct core_options *options,
                         struct error *error)
{
    if (options->threads > CORE_MAX_THREADS)
        return error_set(error, STATUS_BAD_INPUT, "%u threads are more than the limit of %d",
                         options->threads, CORE_MAX_THREADS);
    uint32_t threads = options->threads ? options->threads : default_threads(world);
    uint32_t partitions =
        options->partitions ? options->partitions : core_default_partitions(world->ranks, threads);
    if ((uint64_t)world->ranks * partitions > CORE_MAX_WORLD)
        return error_set(error, STATUS_BAD_INPUT,
                         "%u ranks of %u partitions are more than the limit of %d in all",
                         world->ranks, partitions, CORE_MAX_WORLD);
    world_divide(world, partitions, threads);
    return true;
}

static bool find_method(struct core *core, struct error *error)
{
    const char *name = core->options.method ? core->options.method : "auto";
    if (strcmp(name, "blocks") == 0)
        core->method = METHOD_BLOCKS;
    else if (strcmp(name, "gates") == 0)
        core->method = METHOD_GATES;
    else if (strcmp(name, "auto") != 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "unknown method \"%s\"; use auto, blocks or gates", name);
    /* A budget counts the terms after every gate. */
    if (core->options.max_terms)
        core->method = METHOD_GATES;
    return true;
}

static bool configure(struct core *core, struct error *error)
{
    const struct core_options *options = &core->options;
    core->share = (struct operator_share){.world = &core->world, .problem = core->problem};
    core->graph = (struct graph){&core->world, .layout = layout_find(options->layout, error)};
    core->kernels = kernels_choose(options->portable ? "portable" : options->kernels, error);
    return core->graph.layout && world_agree(&core->world, core->kernels, error) &&
           find_method(core, error) && divide_world(&core->world, options, error) &&
           routing_init(&core->share.routing, options->routing, core->world.size, error);
}

struct core *core_create(const struct problem *problem, const struct core_options *options,
                         MPI_Comm communicator, struct error *error)
{
    struct world world;
    world_init(&world, communicator, 0);
    struct core *core = calloc(1, sizeof *core);
    if (!world_agree(&world, core || error_no_memory(error), error) || !core) {
        world_release(&world);
        free(core);
        return NULL;
    }
    *core = (struct core){.problem = problem, .options = *options, .world = world};
    mem_tracker_init(&core->world.tracker, options->memory_limit);
    if (configure(core, error))
        return core;
    core_destroy(core);
    return NULL;
}

void core_release_graph(struct core *core)
{
    graph_release(&core->graph);
    checkpoints_release(&core->checkpoints);
}

void core_destroy(struct core *core)
{
    if (!core)
        return;
    operator_release(&core->share);
    core_release_graph(core);
    world_release(&core->world);
    free(core);
}

bool core_measure(struct core *core, enum core_operation operation, bool (*run)(void *context),
                  void *context, struct error *error)
{
    struct world *world = &core->world;
    struct operation_cost *cost = &core->costs[operation];
    /* world_agree() is also a barrier, so no rank's time includes the wait for a late one. */
    bool ready = world_agree(
        world, !core->options.counters || counters_start(&core->counters, world), error);
    int64_t live = world->tracker.live;
    uint64_t exchanges = world->exchanges;
    double start = clock_seconds();
    world->tracker.peak = live;
    core->running = operation;
    cost->measured = ready && thread_pool_run(&world->pool, run, context);
    cost->seconds = clock_seconds() - start;
    cost->peak_bytes = world->tracker.peak - live;
    cost->exchanges = world->exchanges - exchanges;
    counters_stop(&core->counters, world, cost->counts);
    return cost->measured;
}

bool core_on_any_rank(const struct core *core, bool flag)
{
    return world_max(&core->world, flag) > 0;
}

bool core_check_angles(const struct problem *problem, const double *parameters, struct error *error)
{
    for (size_t i = 0; i < problem->gate_count; i++)
        if (!isfinite(gate_angle(&problem->gates[i], parameters)))
            return error_set(error, STATUS_BAD_INPUT, "the angle of gate %zu is not finite", i);
    return true;
}

bool core_keep_replaying(void *core, size_t done)
{
    (void)done;
    const struct core_options *options = &((const struct core *)core)->options;
    return !options->keep_replaying || options->keep_replaying(options->context);
}

bool core_replay(struct core *core, const double *parameters, double *energy, double *gradient,
                 struct error *error)
{
    if (core->checkpoints.count > 0)
        return checkpoints_replay(&core->checkpoints, parameters, energy, gradient, error);
    struct replay_request request = {&core->graph,         core->problem,
                                     parameters,           core->options.check_symmetry,
                                     .gradient = gradient, .go_on = core_keep_replaying,
                                     .context = core};
    return graph_replay(&request, energy, error);
}

/* The arguments of a replay. */
struct core_call {
    struct core *core;
    const double *parameters;
    double *gradient;
    struct error *error;
};

static bool run_replay(void *context)
{
    const struct core_call *call = context;
    struct core *core = call->core;
    return core_replay(core, call->parameters, &core->energy, call->gradient, call->error);
}

static bool replay(struct core *core, enum core_operation operation, const double *parameters,
                   double *energy, double *gradient, struct error *error)
{
    if (!core->costs[CORE_BUILD_GRAPH].measured)
        return error_set(error, STATUS_BAD_INPUT, "%s needs a graph; run build_graph first",
                         core_operation_name(operation));
    struct core_call call = {core, parameters, gradient, error};
    if (!core_check_angles(core->problem, parameters, error) ||
        !core_measure(core, operation, run_replay, &call, error))
        return false;
    core->energy += core->graph_offset;
    memcpy(core->warnings[CORE_WARNING_LOST], core->graph_warning, sizeof core->graph_warning);
    core->warnings[CORE_WARNING_RANGE][0] = core->warnings[CORE_WARNING_GRADIENT][0] = '\0';
    if (gradient)
        memcpy(core->warnings[CORE_WARNING_GRADIENT], core->gradient_warning, WARNING_BYTES);
    if (!core_check_value(core, core->graph_size, core->energy, error))
        return false;
    if (energy)
        *energy = core->energy;
    return true;
}

bool core_energy(struct core *core, const double *parameters, double *energy, struct error *error)
{
    return replay(core, CORE_ENERGY, parameters, energy, NULL, error);
}

bool core_gradient(struct core *core, const double *parameters, double *energy, double *gradient,
                   struct error *error)
{
    return replay(core, CORE_GRADIENT, parameters, energy, gradient, error);
}
