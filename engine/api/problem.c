#include "engine/api/handles.h"
#include "engine/input/load.h"
#include "engine/problem/parameters.h"
#include "engine/problem/term.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *evenarm_version(void)
{
    return EVENARM_VERSION;
}

bool api_return(bool ok, const struct error *cause, struct evenarm_error *error)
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
    if (problem)
        problem->inner = inner;
    else
        api_return(inner && error_no_memory(cause), cause, error);
    if (!problem)
        problem_destroy(inner);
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
