#include "engine/job/state.h"

#include "engine/graph/build.h"
#include "engine/graph/replay.h"
#include "schemas/base/number.h"

#include <math.h>
#include <stdlib.h>

const char *job_operation_name(enum job_operation operation)
{
    static const char *const names[JOB_OPERATION_COUNT] = {"propagate", "build_graph", "energy",
                                                           "gradient"};
    return names[operation];
}

static bool configure(struct job *job, struct error *error)
{
    const struct job_options *options = &job->options;
    job->share = (struct operator_share){.world = &job->world, .problem = job->problem};
    job->graph = (struct graph){&job->world, .layout = layout_find(options->layout, error)};
    job->kernels = kernels_choose(options->portable);
    return job->graph.layout && job_divide(&job->world, options, error) &&
           routing_init(&job->share.routing, options->routing, job->world.size, error);
}

struct job *job_create(const struct problem *problem, const struct job_options *options,
                       MPI_Comm communicator, struct error *error)
{
    struct world world;
    world_init(&world, communicator, 0);
    struct job *job = calloc(1, sizeof *job);
    if (!world_agree(&world, job || error_no_memory(error), error) || !job) {
        world_release(&world);
        free(job);
        return NULL;
    }
    *job = (struct job){.problem = problem, .options = *options, .world = world};
    ledger_init(&job->world.ledger, options->memory_limit);
    if (configure(job, error))
        return job;
    job_destroy(job);
    return NULL;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    operator_release(&job->share);
    graph_release(&job->graph);
    world_release(&job->world);
    free(job);
}

/* One operation under way. */
struct call {
    struct job *job;
    const double *parameters;
    double *gradient;
    struct error *error;
};

/* Runs an operation on the job's threads, and notes what it cost. */
static bool measure(enum job_operation operation, bool (*run)(void *call), struct call call)
{
    struct job *job = call.job;
    struct world *world = &job->world;
    struct cost *cost = &job->costs[operation];
    /* The agreement also lines the ranks up, so that none is timed waiting for a late one. */
    bool ready = world_agree(world, !job->options.counters || counters_start(&job->counters, world),
                             call.error);
    int64_t live = world->ledger.live;
    double start = clock_seconds();
    world->ledger.peak = live;
    job->running = operation;
    cost->measured = ready && crew_run(&world->crew, run, &call);
    cost->seconds = clock_seconds() - start;
    cost->peak_bytes = world->ledger.peak - live;
    counters_stop(&job->counters, world, cost->counts);
    return cost->measured;
}

static void tell_progress(void *context, size_t gates_done)
{
    const struct job *job = context;
    struct job_progress progress = {job_operation_name(job->running), gates_done,
                                    job->problem->gate_count, operator_count(&job->share)};
    job->options.progress(&progress, job->options.context);
}

static struct propagation propagation_of(struct job *job)
{
    return (struct propagation){&job->share, job->kernels,
                                .after_gate = job->options.progress ? tell_progress : NULL,
                                .context = job};
}

static bool run_propagate(void *context)
{
    struct job *job = ((struct call *)context)->job;
    struct error *error = ((struct call *)context)->error;
    struct world *world = &job->world;
    struct block dropped = {0};
    size_t count = job->options.track_dropped ? world->partitions : 0;
    bool room = block_zeroed(&world->ledger.scratch, &dropped, count * sizeof(struct dropped));
    struct propagation propagation = propagation_of(job);
    propagation.dropped = dropped.data;
    bool fine = world_agree(world, room, error) && propagate(&propagation, error);
    if (fine) {
        double sums[] = {operator_value(&job->share), 0, 0};
        for (size_t i = 0; i < count; i++) {
            sums[1] += propagation.dropped[i].squares;
            sums[2] += propagation.dropped[i].magnitudes;
        }
        world_sum_reals(world, sums, 3);
        job->expectation = sums[0];
        job->dropped = (struct dropped){sums[1], sums[2]};
    }
    block_release(&world->ledger.scratch, &dropped);
    return fine;
}

static bool check_angles(const struct problem *problem, const double *parameters,
                         struct error *error)
{
    for (size_t i = 0; i < problem->gate_count; i++)
        if (!isfinite(gate_angle(&problem->gates[i], parameters)))
            return error_set(error, STATUS_BAD_INPUT, "the angle of gate %zu is not finite", i);
    return true;
}

bool job_propagate(struct job *job, double *expectation, struct error *error)
{
    if (!check_angles(job->problem, job->problem->parameters, error))
        return false;
    operator_release(&job->share);
    if (!measure(JOB_PROPAGATE, run_propagate, (struct call){job, .error = error}))
        return false;
    *expectation = job->expectation;
    return true;
}

static bool run_build_graph(void *context)
{
    struct job *job = ((struct call *)context)->job;
    struct error *error = ((struct call *)context)->error;
    struct world *world = &job->world;
    struct account *scratch = &world->ledger.scratch;
    struct block tapes = {0};
    bool room = block_zeroed(scratch, &tapes, world->partitions * sizeof(struct tape));
    struct propagation propagation = propagation_of(job);
    propagation.tapes = tapes.data;
    bool fine = world_agree(world, room, error) && propagate(&propagation, error) &&
                graph_build(&job->graph, &propagation, job->options.no_prune, error);
    for (uint32_t local = 0; room && local < world->partitions; local++)
        tape_release(&propagation.tapes[local], scratch);
    block_release(scratch, &tapes);
    return fine;
}

bool job_build_graph(struct job *job, struct error *error)
{
    if (!check_angles(job->problem, job->problem->parameters, error))
        return false;
    operator_release(&job->share);
    graph_release(&job->graph);
    return measure(JOB_BUILD_GRAPH, run_build_graph, (struct call){job, .error = error});
}

static bool run_replay(void *context)
{
    const struct call *call = context;
    struct job *job = call->job;
    struct replay_request request = {&job->graph, job->problem, call->parameters,
                                     job->options.check_symmetry, call->gradient};
    return graph_replay(&request, &job->energy, call->error);
}

static bool replay(struct job *job, enum job_operation operation, const double *parameters,
                   double *energy, double *gradient, struct error *error)
{
    if (!job->costs[JOB_BUILD_GRAPH].measured)
        return error_set(error, STATUS_BAD_INPUT, "%s needs a graph; run build_graph first",
                         job_operation_name(operation));
    if (!check_angles(job->problem, parameters, error) ||
        !measure(operation, run_replay, (struct call){job, parameters, gradient, error}))
        return false;
    if (energy)
        *energy = job->energy;
    return true;
}

bool job_energy(struct job *job, const double *parameters, double *energy, struct error *error)
{
    return replay(job, JOB_ENERGY, parameters, energy, NULL, error);
}

bool job_gradient(struct job *job, const double *parameters, double *energy, double *gradient,
                  struct error *error)
{
    return replay(job, JOB_GRADIENT, parameters, energy, gradient, error);
}
