/* The functions of evenarm-engine.h: first those of problems, then those of engines. */
#include "engine/api/evenarm-engine.h"

#include "engine/core/core.h"
#include "engine/input/load.h"
#include "engine/problem/parameters.h"
#include "engine/problem/problem.h"
#include "engine/runtime/world.h"
#include "schemas/util/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct evenarm_problem {
    struct problem *inner;
};

const char *evenarm_version(void)
{
    return EVENARM_VERSION;
}

/* Returns `ok`, and if it is false copies `cause` to the caller's `error`. */
static bool api_return(bool ok, const struct error *cause, struct evenarm_error *error)
{
    if (!ok && error) {
        error->status = cause->status == STATUS_BAD_INPUT ? EVENARM_BAD_INPUT : EVENARM_INCOMPLETE;
        (void)snprintf(error->message, sizeof error->message, "%s", cause->message);
    }
    return ok;
}

/* Takes over `inner`, which is NULL after a failure. */
static struct evenarm_problem *wrap(struct problem *inner, struct error *cause,
                                    struct evenarm_error *error)
{
    struct evenarm_problem *problem = inner ? malloc(sizeof *problem) : NULL;
    if (!problem) {
        api_return(inner && error_no_memory(cause), cause, error);
        problem_destroy(inner);
        return NULL;
    }
    problem->inner = inner;
    return problem;
}

struct evenarm_problem *evenarm_problem_load(const char *path, struct evenarm_error *error)
{
    struct error cause;
    return wrap(problem_load(path, &cause), &cause, error);
}

struct evenarm_problem *evenarm_problem_parse(const char *text, struct evenarm_error *error)
{
    struct error cause;
    return wrap(problem_parse(text, strlen(text), "problem", &cause), &cause, error);
}

struct evenarm_problem *evenarm_problem_create(enum evenarm_basis basis, int sites,
                                               struct evenarm_error *error)
{
    struct error cause;
    return wrap(
        problem_create(basis == EVENARM_MAJORANA ? BASIS_MAJORANA : BASIS_PAULI, sites, &cause),
        &cause, error);
}

void evenarm_problem_destroy(struct evenarm_problem *problem)
{
    if (problem)
        problem_destroy(problem->inner);
    free(problem);
}

static bool check_finite(double value, struct error *error)
{
    return isfinite(value) ||
           error_set(error, STATUS_BAD_INPUT, "%g is not a finite number", value);
}

bool evenarm_problem_add_parameter(struct evenarm_problem *problem, double value,
                                   struct evenarm_error *error)
{
    struct error cause;
    bool ok =
        problem->inner->input_names
            ? error_set(&cause, STATUS_BAD_INPUT,
                        "this circuit's parameters are its inputs; declare another there")
            : check_finite(value, &cause) && problem_add_input(problem->inner, NULL, value, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_add_gate(struct evenarm_problem *problem, const char *term, int parameter,
                              double factor, struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    struct circuit_gate gate = {.parameter = parameter, .factor = factor};
    bool known = parameter == EVENARM_NONE ||
                 (parameter >= 0 && (size_t)parameter < problem_input_count(inner)) ||
                 error_set(&cause, STATUS_BAD_INPUT, "there is no parameter %d", parameter);
    bool ok = known && check_finite(factor, &cause) &&
              term_parse(inner, term, &gate.term, &cause) && problem_add_gate(inner, gate, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_set_site(struct evenarm_problem *problem, int site, bool occupied,
                              struct evenarm_error *error)
{
    struct error cause;
    bool ok = (site >= 0 && (uint32_t)site < problem->inner->sites) ||
              error_set(&cause, STATUS_BAD_INPUT, "there is no site %d", site);
    if (ok)
        problem->inner->occupied[site] = occupied;
    return api_return(ok, &cause, error);
}

bool evenarm_problem_set_observable(struct evenarm_problem *problem, const char *sum,
                                    struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    size_t old = inner->observable_count;
    if (!observable_parse(inner, sum, "observable", &cause))
        return api_return(false, &cause, error);
    inner->observable_count -= old;
    memmove(inner->observable, inner->observable + old,
            inner->observable_count * sizeof *inner->observable);
    return true;
}

void evenarm_problem_set_limits(struct evenarm_problem *problem, int max_weight, double min_coeff)
{
    problem->inner->truncation = (struct truncation){max_weight >= 0 ? max_weight : NO_MAX_WEIGHT,
                                                     min_coeff >= 0 ? min_coeff : NO_MIN_COEFF};
}

size_t evenarm_problem_parameter_count(const struct evenarm_problem *problem)
{
    return problem_input_count(problem->inner);
}

double evenarm_problem_parameter_value(const struct evenarm_problem *problem, size_t index)
{
    return index < problem_input_count(problem->inner) ? problem->inner->parameters[index] : NAN;
}

const char *evenarm_problem_parameter_name(const struct evenarm_problem *problem, size_t index)
{
    const struct problem *inner = problem->inner;
    return inner->input_names && index < problem_input_count(inner) ? inner->input_names[index]
                                                                    : NULL;
}

struct evenarm_engine {
    struct problem *problem;
    struct core *core;
    char *settings;   /* the core's options point into it */
    double *gradient; /* over every parameter, formulas included */
    bool broken;
    evenarm_progress_reporter *report;
    void *report_context;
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
        hash = mix_term(hash + (uint64_t)problem->gates[i].parameter, problem,
                        problem->gates[i].term, problem->gates[i].factor);
    for (size_t i = 0; i < problem->observable_count; i++)
        hash = mix_term(hash, problem, problem->observable[i].term, problem->observable[i].coeff);
    for (; *settings; settings++)
        hash = random_mix(hash + (unsigned char)*settings);
    return (double)(hash >> 12U);
}

static bool report_progress(const struct core_progress *progress, void *context)
{
    const struct evenarm_engine *engine = context;
    if (engine->report)
        engine->report(progress->gates_done, progress->gate_count, engine->report_context);
    return true;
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
    *options = (struct core_options){.progress = report_progress, .context = engine};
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

/* Marks the engine as broken after a failure, except for bad input, which the core refuses before
 * it changes anything. */
static bool end(struct evenarm_engine *engine, bool ok, const struct error *cause,
                struct evenarm_error *error)
{
    engine->broken |= !ok && cause->status != STATUS_BAD_INPUT;
    return api_return(ok, cause, error);
}

bool evenarm_engine_propagate(struct evenarm_engine *engine, const double *parameters,
                              double *value, struct evenarm_error *error)
{
    struct error cause;
    bool ok = begin(engine, parameters, &cause) && core_propagate(engine->core, value, &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_build_graph(struct evenarm_engine *engine, const double *parameters,
                                struct evenarm_error *error)
{
    struct error cause;
    bool ok = begin(engine, parameters, &cause) && core_build_graph(engine->core, &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_energy(struct evenarm_engine *engine, const double *parameters, double *energy,
                           struct evenarm_error *error)
{
    struct error cause;
    bool ok = begin(engine, parameters, &cause) &&
              core_energy(engine->core, engine->problem->parameters, energy, &cause);
    return end(engine, ok, &cause, error);
}

bool evenarm_engine_gradient(struct evenarm_engine *engine, const double *parameters,
                             double *energy, double *gradient, struct evenarm_error *error)
{
    struct error cause;
    const struct problem *problem = engine->problem;
    bool ok = begin(engine, parameters, &cause) &&
              core_gradient(engine->core, problem->parameters, energy, engine->gradient, &cause);
    if (ok)
        problem_fold_gradient(problem, engine->gradient);
    for (size_t i = 0; ok && i < problem_input_count(problem); i++)
        gradient[i] = engine->gradient[i];
    return end(engine, ok, &cause, error);
}

struct visit {
    evenarm_term_visitor *visit; /* NULL once it has returned false */
    void *context;
    enum basis basis;
    struct buffer term;
};

static bool visit_term(const uint16_t *bits, uint32_t count, double coeff, void *context,
                       struct error *error)
{
    struct visit *visit = context;
    if (!visit->visit)
        return true;
    buffer_clear(&visit->term);
    term_format(visit->basis, bits, count, &visit->term);
    if (visit->term.failed)
        return error_no_memory(error);
    if (!visit->visit(visit->term.data, coeff, visit->context))
        visit->visit = NULL;
    return true;
}

bool evenarm_engine_visit_terms(struct evenarm_engine *engine, evenarm_term_visitor *visit,
                                void *context, struct evenarm_error *error)
{
    struct error cause;
    struct visit state = {.visit = visit, .context = context, .basis = engine->problem->basis};
    bool ok =
        check_usable(engine, &cause) && core_visit_terms(engine->core, visit_term, &state, &cause);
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
