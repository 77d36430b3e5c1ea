/* Holds the core to the density matrix on random noisy circuits. */
#include "tests/engine/oracle/agreement.h"

#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/engine/oracle/density_matrix.h"
#include "tests/engine/oracle/memory.h"
#include "tests/engine/oracle/random_problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    STEPS = 3
};

static const double tolerance = 1e-11;
static const double shift = 1e-5; /* of a parameter, for a central difference */
static const double slope_tolerance = 1e-6;

/* STEPS equal steps, with a channel after about every second gate. */
static struct problem *noisy_problem(uint64_t *state)
{
    static const double probabilities[] = {0, 0.01, 0.01, 0.01, 0.1, 0.1, 0.3, 0.5, 1};
    uint32_t sites = 1 + (uint32_t)random_below(state, DENSITY_MAX_SITES);
    struct problem *problem = NULL;
    do {
        problem_destroy(problem);
        problem = random_problem_create(random_next(state),
                                        (struct random_shape){sites, sites, sites, 8, false});
    } while (problem->basis != BASIS_PAULI);
    size_t count = problem->gate_count;
    struct circuit_gate *gates = oracle_alloc(count, sizeof *gates);
    memcpy(gates, problem->gates, count * sizeof *gates);
    problem->gate_count = 0;
    struct error error;
    for (size_t i = 0; i < count; i++) {
        problem_add_gate(problem, gates[i], &error);
        enum channel channel = (enum channel)random_below(state, 2 * (uint64_t)CHANNEL_COUNT - 2);
        int64_t site = (int64_t)random_below(state, sites);
        double p = probabilities[random_below(state, ARRAY_COUNT(probabilities))];
        if (channel > CHANNEL_NONE && channel <= CHANNEL_COUNT)
            problem_add_channel(problem,
                                channel < CHANNEL_COUNT ? channel : CHANNEL_AMPLITUDE_DAMPING, site,
                                p, &error);
    }
    free(gates);
    problem_repeat(problem, STEPS, &error);
    return problem;
}

static bool check_readings(struct core *core, const struct problem *problem, struct error *error)
{
    size_t count = problem->observable_count;
    double values[STEPS];
    double sums[STEPS];
    double *each = oracle_alloc(STEPS * count, sizeof *each);
    bool ok = core_read(core, &(struct core_readings){STEPS, sums, .each = each}, error) &&
              core_read(core, &(struct core_readings){.steps = STEPS, .values = values}, error);
    for (size_t step = 0; ok && step < STEPS; step++) {
        struct problem part = *problem;
        part.gate_count = problem->gate_count / STEPS * (step + 1);
        double exact = density_matrix_value(&part, part.parameters);
        ok = agreement_near("a step's value", values[step], exact, tolerance, error) &&
             agreement_near("the sum of the terms", sums[step], exact, tolerance, error);
        struct observable_term last = {problem->observable[count - 1].term, 1};
        part.observable = &last;
        part.observable_count = 1;
        ok = ok && agreement_near("a term's value", each[step * count + count - 1],
                                  density_matrix_value(&part, part.parameters), tolerance, error);
    }
    free(each);
    return ok;
}

/* The first step is applied once more. */
static bool check_continuation(struct core *core, const struct problem *problem,
                               struct error *error)
{
    struct problem *longer = problem_copy(problem, error);
    struct problem step = *problem;
    longer->gate_count = step.gate_count = problem->gate_count / STEPS;
    double value = NAN;
    bool ok = problem_repeat(longer, STEPS + 1, error) &&
              core_continue(core, &step, &value, error) &&
              agreement_near("the continued value", value,
                             density_matrix_value(longer, longer->parameters), tolerance, error);
    problem_destroy(longer);
    return ok;
}

/* The gradient is that of the replayed energy, which without limits is exact. */
static bool check_gradient(struct core *core, const struct problem *problem, bool exact,
                           struct error *error)
{
    double at[RANDOM_PARAMETERS];
    double gradient[RANDOM_PARAMETERS];
    double energy = NAN;
    for (size_t i = 0; i < RANDOM_PARAMETERS; i++)
        at[i] = problem->parameters[i] + 0.21 * (double)i;
    bool ok = core_gradient(core, at, &energy, gradient, error) &&
              (!exact || agreement_near("the energy", energy, density_matrix_value(problem, at),
                                        tolerance, error));
    for (size_t i = 0; ok && i < RANDOM_PARAMETERS; i++) {
        double above = NAN;
        double below = NAN;
        at[i] += shift;
        ok = core_energy(core, at, &above, error);
        at[i] -= 2 * shift;
        ok = ok && core_energy(core, at, &below, error) &&
             agreement_near("a derivative", gradient[i], (above - below) / (2 * shift),
                            slope_tolerance, error);
        at[i] += shift;
    }
    return ok;
}

static double metric(const json_t *metrics, const char *name)
{
    const json_t *value = json_object_get(metrics, name);
    return value ? json_number_value(value) : NAN;
}

static bool check_truncated(struct problem *problem, const struct core_options *options,
                            MPI_Comm communicator, struct error *error)
{
    /* No angle is then near enough to a multiple of pi / 2 for a graph to raise it. */
    for (size_t i = 0; i < problem->gate_count; i++)
        if (problem->gates[i].parameter != NO_PARAMETER)
            problem->gates[i].factor = copysign(1, problem->gates[i].factor);
    for (size_t i = 0; i < RANDOM_PARAMETERS; i++)
        problem->parameters[i] = 0.53 + 0.17 * (double)i;
    struct core *core = core_create(problem, options, communicator, error);
    json_auto_t *config = json_object();
    json_auto_t *metrics = json_object();
    double value = NAN;
    double energy = NAN;
    bool ok =
        core && core_propagate(core, &value, error) &&
        core_describe(core, config, metrics, error) &&
        agreement_near("the truncated value", value,
                       density_matrix_value(problem, problem->parameters),
                       metric(metrics, "dropped_bound") + tolerance, error) &&
        (!options->max_terms || agreement_near("the number of terms", metric(metrics, "terms"), 0,
                                               (double)options->max_terms, error)) &&
        core_build_graph(core, error) && core_energy(core, problem->parameters, &energy, error) &&
        agreement_near("the truncated energy", energy, value, tolerance, error) &&
        check_gradient(core, problem, false, error);
    core_destroy(core);
    return ok;
}

bool agreement_with_density_matrix(uint64_t seed, MPI_Comm communicator, struct error *error)
{
    uint64_t state = seed;
    struct problem *problem = noisy_problem(&state);
    uint32_t partitions = 1 + (uint32_t)random_below(&state, 4);
    struct core_options options =
        agreement_options(random_next(&state), partitions, seed % 16 ? 1 : 2);
    options.checkpoints = seed % 4 == 1 ? 1 + (int)(seed / 4 % 3) : 0;
    options.portable = random_below(&state, 2);
    struct core *core = core_create(problem, &options, communicator, error);
    bool ok = core && check_readings(core, problem, error) &&
              check_continuation(core, problem, error) && core_build_graph(core, error) &&
              check_gradient(core, problem, true, error);
    core_destroy(core);
    options.track_dropped = true;
    options.drop_small = random_below(&state, 2);
    options.max_terms = random_below(&state, 2) ? 1 + (int64_t)random_below(&state, 24) : 0;
    problem->truncation.max_weight = random_below(&state, 3) ? NO_MAX_WEIGHT : 2;
    problem->truncation.min_coeff = random_below(&state, 3) ? 0.0031 : NO_MIN_COEFF;
    ok = ok && check_truncated(problem, &options, communicator, error);
    problem_destroy(problem);
    return ok || error_prefix(error, "noisy seed %" PRIu64, seed);
}
