#include "tests/engine/oracle/agreement.h"

#include "engine/core/state.h"
#include "engine/input/load.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/engine/oracle/memory.h"
#include "tests/engine/oracle/random_problem.h"

#include <inttypes.h>
#include <math.h>

static const double value_tolerance = 1e-10;
static const double gradient_tolerance = 1e-7;

struct core_options agreement_options(uint64_t variant, uint32_t partitions, uint32_t threads)
{
    static const char *const layouts[] = {"retained", "dense", "sparse"};
    return (struct core_options){
        .partitions = partitions,
        .threads = threads,
        .layout = layouts[variant % 3],
        .routing = variant / 3 % 2 ? "scatter" : "linear",
        .no_prune = variant / 6 % 2,
        .check_symmetry = variant % 5 == 0,
        .method = variant / 2 % 2 ? "blocks" : "gates",
    };
}

static bool name_options(const struct core_options *options, struct error *error)
{
    return error_prefix(error, "%s, %s, %s, %s, %u partitions, %u threads",
                        options->method ? options->method : "auto", options->layout,
                        options->routing, options->no_prune ? "unpruned" : "pruned",
                        options->partitions, options->threads);
}

bool agreement_near(const char *what, double found, double expected, double tolerance,
                    struct error *error)
{
    return fabs(found - expected) <= tolerance ||
           error_set(error, STATUS_FAILED, "%s is %.15g, not %.15g", what, found, expected);
}

/* Takes each visited coefficient off the oracle's, so that all should end at zero. */
static bool subtract_term(const uint16_t *bits, uint32_t count, double coeff, void *literal,
                          struct error *error)
{
    struct literal_term *term = literal_find(literal, bits, count);
    if (!term)
        return error_set(error, STATUS_FAILED, "a term with coefficient %g should be absent",
                         coeff);
    term->coeff -= coeff;
    return true;
}

static bool check_terms(struct core *core, struct literal *literal, MPI_Comm communicator,
                        struct error *error)
{
    uint64_t count = 0;
    if (!core_count_terms(core, &count, error) ||
        !agreement_near("the number of terms", (double)count, (double)literal->count, 0, error) ||
        !core_visit_terms(core, subtract_term, literal, error))
        return false;
    double worst = 0;
    for (size_t i = 0; i < literal->count; i++)
        if (!(fabs(literal->terms[i].coeff) <= worst))
            worst = fabs(literal->terms[i].coeff);
    if (communicator != MPI_COMM_NULL)
        MPI_Bcast(&worst, 1, MPI_DOUBLE, 0, communicator);
    return agreement_near("the worst error of a coefficient", worst, 0, value_tolerance, error);
}

static bool check_dropped(struct core *core, const struct literal *literal, struct error *error)
{
    json_t *config = json_object();
    json_t *metrics = json_object();
    bool ok =
        core_describe(core, config, metrics, error) &&
        agreement_near("dropped_norm", json_number_value(json_object_get(metrics, "dropped_norm")),
                       sqrt(literal->dropped_squares), value_tolerance, error);
    json_decref(metrics);
    json_decref(config);
    return ok;
}

static bool check_replay(struct core *core, const struct problem *problem, const double *parameters,
                         const struct literal *literal, struct error *error)
{
    double energy = NAN;
    double with_gradient = NAN;
    double gradient[LITERAL_MAX_PARAMETERS];
    bool ok =
        core_energy(core, parameters, &energy, error) &&
        agreement_near("the energy", energy, literal->energy, value_tolerance, error) &&
        core_gradient(core, parameters, &with_gradient, gradient, error) &&
        agreement_near("the gradient's energy", with_gradient, energy, value_tolerance, error);
    for (size_t i = 0; ok && i < problem->parameter_count; i++)
        ok = agreement_near("a derivative", gradient[i], literal->gradient[i], gradient_tolerance,
                            error);
    return ok;
}

bool agreement_with_literal(const struct problem *problem, const struct core_options *options,
                            enum literal_fault fault, MPI_Comm communicator, struct error *error)
{
    double elsewhere[LITERAL_MAX_PARAMETERS];
    for (size_t i = 0; i < problem->parameter_count; i++)
        elsewhere[i] = i == 0 ? M_PI_2 : problem->parameters[i] + 0.37 * (double)i;
    struct literal_rule rule = {.fault = fault, .drop_small = options->drop_small};
    struct literal here = literal_run_by(problem, problem->parameters, rule);
    rule.floor = core_angle_floor(problem, false);
    struct literal recorded = literal_run_by(problem, problem->parameters, rule);
    struct literal away = literal_run_by(problem, elsewhere, rule);
    /* A graph's energy at its own parameters is always the expectation. */
    away.energy += here.expectation - recorded.energy;
    recorded.energy = here.expectation;
    struct core *core = core_create(problem, options, communicator, error);
    double value = NAN;
    bool ok = core && core_propagate(core, &value, error) &&
              agreement_near("the expectation", value, here.expectation, value_tolerance, error) &&
              (!options->track_dropped || check_dropped(core, &here, error)) &&
              check_terms(core, &here, communicator, error) && core_build_graph(core, error) &&
              check_replay(core, problem, elsewhere, &away, error) &&
              check_replay(core, problem, problem->parameters, &recorded, error);
    core_destroy(core);
    literal_release(&away);
    literal_release(&recorded);
    literal_release(&here);
    return ok || name_options(options, error);
}

bool agreement_on_seed(uint64_t seed, MPI_Comm communicator, struct error *error)
{
    static const uint32_t partitions[] = {1, 1, 2, 3, 4, 7, 8};
    uint64_t state = seed;
    struct random_shape format = random_shape_pick(seed);
    struct problem *problem = random_problem_create(seed, format);
    uint32_t count = partitions[random_below(&state, ARRAY_COUNT(partitions))];
    /* Threads are slow to meet on a busy machine, so few cases have them. */
    struct core_options options = agreement_options(random_next(&state), count, seed % 16 ? 1 : 2);
    options.track_dropped = random_below(&state, 2);
    options.drop_small = random_below(&state, 3) == 0;
    options.checkpoints = seed % 4 == 1 ? 1 + (int)random_below(&state, 4) : 0;
    bool ok = agreement_with_literal(problem, &options, LITERAL_SOUND, communicator, error) ||
              error_prefix(error, "seed %" PRIu64 " (%s, %u sites, %u gates, limits %d and %g)",
                           seed, basis_name(problem->basis), format.sites, format.gates,
                           problem->truncation.max_weight, problem->truncation.min_coeff);
    problem_destroy(problem);
    return ok;
}

static bool check_reference(struct core *core, const struct problem *problem,
                            const json_t *reference, struct error *error)
{
    const json_t *slopes = json_object_get(reference, "gradient");
    double expected = json_number_value(json_object_get(reference, "value"));
    double value = NAN;
    if (!core_propagate(core, &value, error) ||
        !agreement_near("the expectation", value, expected, value_tolerance, error) ||
        !core_build_graph(core, error) || !core_energy(core, problem->parameters, &value, error) ||
        !agreement_near("the energy", value, expected, value_tolerance, error))
        return false;
    double *gradient = oracle_alloc(problem->parameter_count, sizeof *gradient);
    bool ok = !slopes || core_gradient(core, problem->parameters, &value, gradient, error);
    for (size_t i = 0; ok && slopes && i < problem->parameter_count; i++)
        ok =
            agreement_near("a derivative", gradient[i],
                           json_number_value(json_array_get(slopes, i)), gradient_tolerance, error);
    free(gradient);
    return ok;
}

bool agreement_with_reference(const char *path, const json_t *reference,
                              const struct core_options *options, MPI_Comm communicator,
                              struct error *error)
{
    struct problem *problem = problem_load(path, error);
    if (!problem)
        return false;
    const json_t *max_weight = json_object_get(reference, "max_weight");
    const json_t *min_coeff = json_object_get(reference, "min_coeff");
    if (max_weight)
        problem->truncation.max_weight = (int)json_integer_value(max_weight);
    if (min_coeff)
        problem->truncation.min_coeff = json_number_value(min_coeff);
    struct core *core = core_create(problem, options, communicator, error);
    bool ok = (core && check_reference(core, problem, reference, error)) ||
              name_options(options, error) || error_prefix(error, "%s", path);
    core_destroy(core);
    problem_destroy(problem);
    return ok;
}
