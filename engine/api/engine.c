/* The functions of evenarm-engine.h that take an engine. */
#include "engine/api/handles.h"

#include "engine/core/core.h"
#include "engine/perfmodel/admission.h"
#include "engine/problem/parameters.h"
#include "engine/runtime/world.h"
#include "schemas/util/number.h"
#include "schemas/util/random.h"

#include <stdlib.h>
#include <string.h>

struct engine_monitor {
    evenarm_monitor *call; /* on this rank; may be NULL */
    void *context;
    double seconds;
    double due;
    bool on_any_rank;
    bool stopped; /* the operation that is running or has just failed */
};

struct evenarm_engine {
    struct problem *problem;
    struct core *core;
    char *settings;   /* the core's options point into it */
    double *gradient; /* over every parameter, formulas included */
    bool broken;
    evenarm_progress_reporter *report;
    void *report_context;
    size_t gates_reported; /* in the pass that is running */
    struct engine_monitor monitor;
};

static bool check_mpi(MPI_Comm communicator, struct error *error)
{
    if (communicator == MPI_COMM_NULL)
        return true;
    int started = 0;
    int ended = 0;
    int level = MPI_THREAD_SINGLE;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started && !ended)
        MPI_Query_thread(&level);
    return level >= MPI_THREAD_FUNNELED ||
           error_set(
               error, STATUS_BAD_INPUT,
               "call MPI_Init_thread() with MPI_THREAD_FUNNELED first, or pass MPI_COMM_NULL");
}

static uint64_t mix_term(uint64_t hash, const struct problem *problem, struct term term,
                         double real)
{
    uint64_t word = 0;
    memcpy(&word, &real, sizeof word);
    for (uint32_t i = 0; i < term.count; i++)
        hash = random_mix(hash + 1 + problem->bits[term.first + i]);
    return random_mix(hash ^ word);
}

/* A 52-bit hash, exact as a double, of all that decides which messages the ranks exchange. */
static double fingerprint(const struct problem *problem, const char *settings)
{
    uint64_t hash = random_mix(2 * (uint64_t)problem->sites + problem->basis);
    hash = random_mix(hash + problem->parameter_count) + (uint64_t)problem->truncation.max_weight;
    hash = mix_term(hash, problem, (struct term){0}, problem->truncation.min_coeff);
    for (size_t i = 0; i < problem->gate_count; i++)
        hash = mix_term(hash + (uint64_t)problem->gates[i].parameter * CHANNEL_COUNT +
                            problem->gates[i].channel,
                        problem, problem->gates[i].term, problem->gates[i].factor);
    for (size_t i = 0; i < problem->observable_count; i++)
        hash = mix_term(hash, problem, problem->observable[i].term, problem->observable[i].coeff);
    for (; *settings; settings++)
        hash = random_mix(hash + (unsigned char)*settings);
    return (double)(hash >> 12U);
}

static bool ask_monitor(struct evenarm_engine *engine, const struct core_progress *progress)
{
    struct engine_monitor *monitor = &engine->monitor;
    if (!monitor->on_any_rank)
        return true;
    bool stop = false;
    if (monitor->call && clock_seconds() >= monitor->due) {
        stop = !monitor->call(progress->gates_done, progress->gate_count, progress->terms,
                              monitor->context);
        monitor->due = clock_seconds() + monitor->seconds;
    }
    monitor->stopped = core_on_any_rank(engine->core, stop);
    return !monitor->stopped;
}

static bool report_progress(const struct core_progress *progress, void *context)
{
    struct evenarm_engine *engine = context;
    size_t done = progress->gates_done;
    /* A propagation in blocks comes here once for each window, and an operation may make several
     * passes. */
    size_t gate = done > engine->gates_reported ? engine->gates_reported : 0;
    while (engine->report && gate < done)
        engine->report(++gate, progress->gate_count, engine->report_context);
    engine->gates_reported = done;
    return ask_monitor(engine, progress);
}

static bool keep_replaying(void *engine)
{
    return ask_monitor(engine, &(struct core_progress){0});
}

static bool prepare(struct evenarm_engine *engine, const struct problem *problem,
                    const char *settings, struct core_options *options, struct error *error)
{
    if (problem->observable_count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "nothing to measure; call evenarm_problem_set_observable()");
    engine->problem = problem_copy(problem, error);
    engine->settings = strdup(settings);
    engine->gradient = calloc(problem->parameter_count + 1, sizeof *engine->gradient);
    if (!engine->problem || !engine->settings || !engine->gradient)
        return error_no_memory(error);
    *options = (struct core_options){
        .progress = report_progress, .keep_replaying = keep_replaying, .context = engine};
    return core_options_parse(options, engine->settings, error);
}

/* Collective. Checks that all ranks have the same fingerprint, since ranks that differ would
 * deadlock later. */
static bool agree(MPI_Comm communicator, bool ok, double mark, struct error *error)
{
    struct world world;
    world_init(&world, communicator, 0);
    ok = world_agree(&world, ok, error);
    double highest = world_max(&world, mark);
    double lowest = -world_max(&world, -mark);
    world_release(&world);
    return ok && (highest == lowest ||
                  error_set(error, STATUS_BAD_INPUT, "the ranks' problems or settings differ"));
}

struct evenarm_engine *evenarm_engine_create(const struct evenarm_problem *problem,
                                             MPI_Comm communicator, const char *settings,
                                             struct evenarm_error *error)
{
    struct error cause;
    if (!api_return(check_mpi(communicator, &cause), &cause, error))
        return NULL;
    settings = settings ? settings : "";
    struct core_options options;
    struct evenarm_engine *engine = calloc(1, sizeof *engine);
    bool ok = false;
    if (!problem)
        error_format(&cause, STATUS_BAD_INPUT, "a rank has no problem");
    else
        ok = engine ? prepare(engine, problem->inner, settings, &options, &cause)
                    : error_no_memory(&cause);
    if (agree(communicator, ok, ok ? fingerprint(problem->inner, settings) : 0, &cause) && ok)
        engine->core = core_create(engine->problem, &options, communicator, &cause);
    if (api_return(engine && engine->core, &cause, error))
        return engine;
    evenarm_engine_destroy(engine);
    return NULL;
}

struct evenarm_engine *evenarm_engine_create_indirect(const struct evenarm_problem *problem,
                                                      const void *communicator,
                                                      const char *settings,
                                                      struct evenarm_error *error)
{
    return evenarm_engine_create(
        problem, communicator ? *(const MPI_Comm *)communicator : MPI_COMM_NULL, settings, error);
}

void evenarm_engine_destroy(struct evenarm_engine *engine)
{
    if (!engine)
        return;
    core_destroy(engine->core);
    problem_destroy(engine->problem);
    free(engine->gradient);
    free(engine->settings);
    free(engine);
}

static bool check_usable(const struct evenarm_engine *engine, struct error *error)
{
    return !engine->broken ||
           error_set(error, STATUS_INCOMPLETE, "this engine failed earlier; destroy it");
}

static bool begin(struct evenarm_engine *engine, const double *parameters, struct error *error)
{
    return check_usable(engine, error) && problem_set_inputs(engine->problem, parameters, error);
}

/* Marks the engine as broken after a failure, except for bad input and a stop by the monitor. */
static bool end(struct evenarm_engine *engine, bool ok, const struct error *cause,
                struct evenarm_error *error)
{
    bool stopped = engine->monitor.stopped;
    engine->monitor.stopped = false;
    engine->gates_reported = 0;
    engine->broken |= !ok && !stopped && cause->status != STATUS_BAD_INPUT;
    api_return(ok, cause, error);
    if (stopped && error)
        error->status = EVENARM_STOPPED;
    return ok;
}

/* Collective. Returns `ok`, the outcome of an operation on the engine's own problem. */
static bool advised(const struct evenarm_engine *engine, bool ok, struct error *cause)
{
    if (!ok)
        admission_add_limit(engine->core, cause);
    return ok;
}

bool evenarm_engine_propagate(struct evenarm_engine *engine, const double *parameters,
                              double *value, struct evenarm_error *error)
{
    struct error cause;
    bool ok = begin(engine, parameters, &cause) &&
              advised(engine, core_propagate(engine->core, value, &cause), &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_build_graph(struct evenarm_engine *engine, const double *parameters,
                                struct evenarm_error *error)
{
    struct error cause;
    bool ok = begin(engine, parameters, &cause) &&
              advised(engine, core_build_graph(engine->core, &cause), &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_energy(struct evenarm_engine *engine, const double *parameters, double *energy,
                           struct evenarm_error *error)
{
    struct error cause;
    bool ok =
        begin(engine, parameters, &cause) &&
        advised(engine, core_energy(engine->core, engine->problem->parameters, energy, &cause),
                &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_gradient(struct evenarm_engine *engine, const double *parameters,
                             double *energy, double *gradient, struct evenarm_error *error)
{
    struct error cause;
    const struct problem *problem = engine->problem;
    bool ok =
        begin(engine, parameters, &cause) &&
        advised(engine,
                core_gradient(engine->core, problem->parameters, energy, engine->gradient, &cause),
                &cause);
    if (ok)
        problem_fold_gradient(problem, engine->gradient);
    for (size_t i = 0; ok && i < problem_input_count(problem); i++)
        gradient[i] = engine->gradient[i];
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_visit_terms(struct evenarm_engine *engine, evenarm_term_visitor *visit,
                                void *context, struct evenarm_error *error)
{
    struct error cause;
    struct api_visit state = {.visit = visit, .context = context, .basis = engine->problem->basis};
    bool ok = check_usable(engine, &cause) &&
              core_visit_terms(engine->core, api_visit_term, &state, &cause);
    buffer_release(&state.term);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_metric(struct evenarm_engine *engine, const char *name, double *value,
                           struct evenarm_error *error)
{
    struct error cause;
    json_auto_t *config = json_object();
    json_auto_t *metrics = json_object();
    bool ok =
        check_usable(engine, &cause) && core_describe(engine->core, config, metrics, &cause) &&
        (json_is_number(json_object_get(metrics, name)) ||
         error_set(&cause, STATUS_BAD_INPUT, "no operation so far gave a metric \"%s\"", name));
    if (ok)
        *value = json_number_value(json_object_get(metrics, name));
    return end(engine, ok, &cause, error);
}

void evenarm_engine_set_progress(struct evenarm_engine *engine, evenarm_progress_reporter *report,
                                 void *context)
{
    engine->report = report;
    engine->report_context = context;
}

void evenarm_engine_set_monitor(struct evenarm_engine *engine, evenarm_monitor *monitor,
                                double seconds, void *context)
{
    engine->monitor = (struct engine_monitor){
        monitor, context, seconds, .on_any_rank = core_on_any_rank(engine->core, monitor != NULL)};
}

const char *evenarm_engine_warning(const struct evenarm_engine *engine, size_t index)
{
    for (enum core_warning kind = 0; kind < CORE_WARNING_COUNT; kind++)
        if (core_warning(engine->core, kind) && index-- == 0)
            return core_warning(engine->core, kind);
    return NULL;
}

/* Collective. For a step that only a lack of memory can make fail on some ranks and not others. */
static bool on_all_ranks(const struct evenarm_engine *engine, bool ok, struct error *error)
{
    return !core_on_any_rank(engine->core, !ok) || (ok && error_no_memory(error));
}

bool evenarm_engine_series(struct evenarm_engine *engine, const double *parameters, size_t steps,
                           double *values, uint64_t *terms, double *each,
                           struct evenarm_error *error)
{
    struct error cause;
    struct core_readings readings = {.steps = steps};
    readings.values = values;
    readings.terms = terms;
    readings.each = each;
    size_t gate_count = engine->problem->gate_count;
    bool ok = begin(engine, parameters, &cause) &&
              on_all_ranks(engine, api_repeat(engine->problem, steps, &cause), &cause) &&
              advised(engine, core_read(engine->core, &readings, &cause), &cause);
    engine->problem->gate_count = gate_count;
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_continue(struct evenarm_engine *engine, const struct evenarm_problem *circuit,
                             const double *parameters, double *value, struct evenarm_error *error)
{
    struct error cause;
    if (!check_usable(engine, &cause))
        return end(engine, false, &cause, error);
    struct problem *copy = problem_copy(circuit->inner, &cause);
    bool ok = on_all_ranks(engine, copy && problem_set_inputs(copy, parameters, &cause), &cause) &&
              core_continue(engine->core, copy, value, &cause);
    problem_destroy(copy);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_term_count(struct evenarm_engine *engine, uint64_t *count,
                               struct evenarm_error *error)
{
    struct error cause;
    bool ok = check_usable(engine, &cause) && core_count_terms(engine->core, count, &cause);
    return end(engine, ok, &cause, error);
}

struct term_arrays {
    uint64_t room;
    size_t width; /* bytes for a term's bits */
    double *coeffs;
    unsigned char *bits;
};

static bool copy_term(const uint16_t *bits, uint32_t count, double coeff, void *context,
                      struct error *error)
{
    struct term_arrays *arrays = context;
    if (arrays->room-- == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "the operator has more terms than the arrays have room for");
    *arrays->coeffs++ = coeff;
    memset(arrays->bits, 0, arrays->width);
    for (uint32_t i = 0; i < count; i++)
        arrays->bits[bits[i] / 8] |= (unsigned char)(1U << bits[i] % 8U);
    arrays->bits += arrays->width;
    return true;
}

bool evenarm_engine_copy_terms(struct evenarm_engine *engine, uint64_t room, double *coeffs,
                               unsigned char *bits, struct evenarm_error *error)
{
    struct error cause;
    struct term_arrays arrays = {.room = room, .width = (engine->problem->sites + 3) / 4};
    arrays.coeffs = coeffs;
    arrays.bits = bits;
    bool ok =
        check_usable(engine, &cause) && core_visit_terms(engine->core, copy_term, &arrays, &cause);
    return end(engine, ok, &cause, error);
}
