#include "engine/core/state.h"

#include "engine/graph/graph.h"
#include "schemas/util/number.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>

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

static bool configure(struct core *core, struct error *error)
{
    const struct core_options *options = &core->options;
    core->share = (struct operator_share){.world = &core->world, .problem = core->problem};
    core->graph = (struct graph){&core->world, .layout = layout_find(options->layout, error)};
    core->kernels = kernels_choose(options->portable);
    return core->graph.layout && divide_world(&core->world, options, error) &&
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

void core_destroy(struct core *core)
{
    if (!core)
        return;
    operator_release(&core->share);
    graph_release(&core->graph);
    world_release(&core->world);
    free(core);
}

/* The arguments of the operation being run. */
struct core_call {
    struct core *core;
    const double *parameters;
    double *gradient;
    struct error *error;
};

/* Runs an operation on the thread pool, and records its time, peak memory and counters. */
static bool measure(enum core_operation operation, bool (*run)(void *call), struct core_call call)
{
    struct core *core = call.core;
    struct world *world = &core->world;
    struct operation_cost *cost = &core->costs[operation];
    /* world_agree() is also a barrier, so no rank's time includes the wait for a late one. */
    bool ready = world_agree(
        world, !core->options.counters || counters_start(&core->counters, world), call.error);
    int64_t live = world->tracker.live;
    double start = clock_seconds();
    world->tracker.peak = live;
    core->running = operation;
    cost->measured = ready && thread_pool_run(&world->pool, run, &call);
    cost->seconds = clock_seconds() - start;
    cost->peak_bytes = world->tracker.peak - live;
    counters_stop(&core->counters, world, cost->counts);
    return cost->measured;
}

static bool tell_progress(void *context, size_t gates_done)
{
    const struct core *core = context;
    struct core_progress progress = {core_operation_name(core->running), gates_done,
                                     core->problem->gate_count, operator_count(&core->share)};
    return core->options.progress(&progress, core->options.context);
}

static struct propagation propagation_of(struct core *core)
{
    return (struct propagation){&core->share, core->kernels,
                                .after_gate = core->options.progress ? tell_progress : NULL,
                                .context = core};
}

static bool run_propagate(void *context)
{
    struct core *core = ((struct core_call *)context)->core;
    struct error *error = ((struct core_call *)context)->error;
    struct world *world = &core->world;
    struct mem_block dropped = {0};
    size_t count = core->options.track_dropped ? world->partitions : 0;
    bool room =
        mem_block_zeroed(&world->tracker.scratch, &dropped, count * sizeof(struct dropped_sums));
    struct propagation propagation = propagation_of(core);
    propagation.dropped = dropped.data;
    bool ok = world_agree(world, room, error) && propagate(&propagation, error);
    if (ok) {
        double sums[] = {operator_value(&core->share), 0, 0};
        for (size_t i = 0; i < count; i++) {
            sums[1] += propagation.dropped[i].squares;
            sums[2] += propagation.dropped[i].magnitudes;
        }
        world_sum_reals(world, sums, 3);
        core->expectation = sums[0];
        core->dropped = (struct dropped_sums){sums[1], sums[2]};
    }
    mem_block_release(&world->tracker.scratch, &dropped);
    return ok;
}

static bool check_angles(const struct problem *problem, const double *parameters,
                         struct error *error)
{
    if (problem_has_channels(problem))
        return error_set(error, STATUS_BAD_INPUT, "channels cannot be propagated");
    for (size_t i = 0; i < problem->gate_count; i++)
        if (!isfinite(gate_angle(&problem->gates[i], parameters)))
            return error_set(error, STATUS_BAD_INPUT, "the angle of gate %zu is not finite", i);
    return true;
}

bool core_propagate(struct core *core, double *expectation, struct error *error)
{
    if (!check_angles(core->problem, core->problem->parameters, error))
        return false;
    operator_release(&core->share);
    if (!measure(CORE_PROPAGATE, run_propagate, (struct core_call){core, .error = error}))
        return false;
    *expectation = core->expectation;
    return true;
}

static bool run_build_graph(void *context)
{
    struct core *core = ((struct core_call *)context)->core;
    struct error *error = ((struct core_call *)context)->error;
    struct world *world = &core->world;
    struct mem_account *scratch = &world->tracker.scratch;
    struct mem_block tapes = {0};
    bool room = mem_block_zeroed(scratch, &tapes, world->partitions * sizeof(struct tape));
    struct propagation propagation = propagation_of(core);
    propagation.tapes = tapes.data;
    bool ok = world_agree(world, room, error) && propagate(&propagation, error) &&
              graph_build(&core->graph, &propagation, core->options.no_prune, error);
    for (uint32_t local = 0; room && local < world->partitions; local++)
        tape_release(&propagation.tapes[local], scratch);
    mem_block_release(scratch, &tapes);
    return ok;
}

bool core_build_graph(struct core *core, struct error *error)
{
    if (!check_angles(core->problem, core->problem->parameters, error))
        return false;
    operator_release(&core->share);
    graph_release(&core->graph);
    return measure(CORE_BUILD_GRAPH, run_build_graph, (struct core_call){core, .error = error});
}

static bool run_replay(void *context)
{
    const struct core_call *call = context;
    struct core *core = call->core;
    struct replay_request request = {&core->graph, core->problem, call->parameters,
                                     core->options.check_symmetry, call->gradient};
    return graph_replay(&request, &core->energy, call->error);
}

static bool replay(struct core *core, enum core_operation operation, const double *parameters,
                   double *energy, double *gradient, struct error *error)
{
    if (!core->costs[CORE_BUILD_GRAPH].measured)
        return error_set(error, STATUS_BAD_INPUT, "%s needs a graph; run build_graph first",
                         core_operation_name(operation));
    if (!check_angles(core->problem, parameters, error) ||
        !measure(operation, run_replay, (struct core_call){core, parameters, gradient, error}))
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
