/* The functions of evenarm-engine.h that take a problem. */
#include "engine/api/handles.h"

#include "engine/input/fermion_text.h"
#include "engine/input/load.h"
#include "engine/input/state_text.h"
#include "engine/problem/parameters.h"
#include "schemas/util/alloc.h"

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

static bool check_angle(const struct problem *problem, struct circuit_gate gate,
                        struct error *error)
{
    if (gate.parameter != EVENARM_NONE &&
        (gate.parameter < 0 || (size_t)gate.parameter >= problem_input_count(problem)))
        return error_set(error, STATUS_BAD_INPUT, "there is no parameter %d", gate.parameter);
    return check_finite(gate.factor, error);
}

bool evenarm_problem_add_gate(struct evenarm_problem *problem, const char *term, int parameter,
                              double factor, struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    struct circuit_gate gate = {.parameter = parameter, .factor = factor};
    bool ok = check_angle(inner, gate, &cause) && term_parse(inner, term, &gate.term, &cause) &&
              problem_add_gate(inner, gate, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_add_excitation(struct evenarm_problem *problem, const char *product,
                                    int parameter, double factor, struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    struct circuit_gate gate = {.parameter = parameter, .factor = factor};
    struct ladder_product ladders;
    bool ok = check_angle(inner, gate, &cause) && ladders_parse(inner, product, &ladders, &cause) &&
              problem_add_excitation(inner, &ladders, gate, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_add_fermion_gate(struct evenarm_problem *problem, const char *generator,
                                      int parameter, double factor, struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    struct circuit_gate gate = {.parameter = parameter, .factor = factor};
    SCOPED(fermion_sum_release) struct fermion_sum sum = {0};
    bool ok = check_angle(inner, gate, &cause) &&
              fermion_parse(inner, generator, 1, &sum, &cause) &&
              problem_add_fermion_gate(inner, &sum, gate, &cause);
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

bool evenarm_problem_set_state(struct evenarm_problem *problem, const char *sites,
                               struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    bool occupied[PROBLEM_MAX_SITES];
    struct problem trial = {.sites = inner->sites, .occupied = occupied, .resets = inner->resets};
    bool ok = state_text_assign(&trial, sites, &cause) || error_prefix(&cause, "state");
    if (ok)
        memcpy(inner->occupied, occupied, inner->sites * sizeof *occupied);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_site(const struct evenarm_problem *problem, int site)
{
    return site >= 0 && (uint32_t)site < problem->inner->sites && problem->inner->occupied[site];
}

static void remove_first_terms(struct problem *problem, size_t count)
{
    problem->observable_count -= count;
    memmove(problem->observable, problem->observable + count,
            problem->observable_count * sizeof *problem->observable);
}

bool evenarm_problem_set_observable(struct evenarm_problem *problem, const char *sum,
                                    struct evenarm_error *error)
{
    struct error cause;
    struct problem *inner = problem->inner;
    size_t old = inner->observable_count;
    if (!observable_parse(inner, sum, "observable", &cause))
        return api_return(false, &cause, error);
    remove_first_terms(inner, old);
    return true;
}

void evenarm_problem_set_limits(struct evenarm_problem *problem, int max_weight, double min_coeff)
{
    problem->inner->truncation = (struct truncation){max_weight >= 0 ? max_weight : NO_MAX_WEIGHT,
                                                     min_coeff >= 0 ? min_coeff : NO_MIN_COEFF};
}

int evenarm_problem_max_weight(const struct evenarm_problem *problem)
{
    int weight = problem->inner->truncation.max_weight;
    return weight >= 0 ? weight : EVENARM_NONE;
}

double evenarm_problem_min_coeff(const struct evenarm_problem *problem)
{
    double coeff = problem->inner->truncation.min_coeff;
    return coeff >= 0 ? coeff : EVENARM_NONE;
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

struct evenarm_problem *evenarm_problem_copy(const struct evenarm_problem *problem,
                                             struct evenarm_error *error)
{
    struct error cause;
    return wrap(problem_copy(problem->inner, &cause), &cause, error);
}

bool evenarm_problem_add_channel(struct evenarm_problem *problem, const char *channel, int site,
                                 double p, struct evenarm_error *error)
{
    struct error cause;
    enum channel kind = CHANNEL_NONE;
    bool ok = channel_find(channel, &kind, &cause) &&
              problem_add_channel(problem->inner, kind, site, p, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_append(struct evenarm_problem *problem, const struct evenarm_problem *circuit,
                            struct evenarm_error *error)
{
    struct error cause;
    return api_return(problem_append(problem->inner, circuit->inner, &cause), &cause, error);
}

bool api_repeat(struct problem *problem, size_t steps, struct error *error)
{
    return steps > 0 ? problem_repeat(problem, steps, error)
                     : error_set(error, STATUS_BAD_INPUT, "the number of steps must be 1 or more");
}

bool evenarm_problem_repeat(struct evenarm_problem *problem, size_t steps,
                            struct evenarm_error *error)
{
    struct error cause;
    return api_return(api_repeat(problem->inner, steps, &cause), &cause, error);
}

void evenarm_problem_clear_observable(struct evenarm_problem *problem)
{
    problem->inner->observable_count = 0;
}

bool evenarm_problem_add_observable_term(struct evenarm_problem *problem, const char *term,
                                         double coeff, struct evenarm_error *error)
{
    struct error cause;
    struct term stored;
    bool ok = check_finite(coeff, &cause) && term_parse(problem->inner, term, &stored, &cause) &&
              problem_add_observable(problem->inner, stored, coeff, &cause);
    return api_return(ok, &cause, error);
}

bool evenarm_problem_load_observable(struct evenarm_problem *problem, const char *path,
                                     struct evenarm_error *error)
{
    struct error cause;
    size_t old = problem->inner->observable_count;
    if (!observable_load(problem->inner, path, &cause))
        return api_return(false, &cause, error);
    remove_first_terms(problem->inner, old);
    return true;
}

enum evenarm_basis evenarm_problem_basis(const struct evenarm_problem *problem)
{
    return problem->inner->basis == BASIS_MAJORANA ? EVENARM_MAJORANA : EVENARM_PAULI;
}

int evenarm_problem_site_count(const struct evenarm_problem *problem)
{
    return (int)problem->inner->sites;
}

size_t evenarm_problem_gate_count(const struct evenarm_problem *problem)
{
    return problem->inner->gate_count;
}

size_t evenarm_problem_observable_count(const struct evenarm_problem *problem)
{
    return problem->inner->observable_count;
}

bool api_visit_term(const uint16_t *bits, uint32_t count, double coeff, void *context,
                    struct error *error)
{
    struct api_visit *visit = context;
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

bool evenarm_problem_visit_observable(const struct evenarm_problem *problem,
                                      evenarm_term_visitor *visit, void *context,
                                      struct evenarm_error *error)
{
    struct error cause;
    const struct problem *inner = problem->inner;
    struct api_visit state = {.visit = visit, .context = context, .basis = inner->basis};
    bool ok = true;
    for (size_t i = 0; ok && i < inner->observable_count; i++) {
        struct observable_term part = inner->observable[i];
        ok = api_visit_term(inner->bits + part.term.first, part.term.count, part.coeff, &state,
                            &cause);
    }
    buffer_release(&state.term);
    return api_return(ok, &cause, error);
}
