#include "engine/problem/model.h"

#include "engine/problem/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const struct model *const models[MODEL_COUNT] = {&model_kicked_ising, &model_tilted_ising,
                                                 &model_hubbard};

PRINTF_LIKE(4, 0)
static bool add_term(struct problem *problem, struct term *term, struct error *error,
                     const char *format, va_list arguments)
{
    char text[64];
    (void)vsnprintf(text, sizeof text, format, arguments);
    return term_parse(problem, text, term, error);
}

bool model_add_gate(struct problem *problem, int32_t parameter, double factor, struct error *error,
                    const char *format, ...)
{
    struct circuit_gate gate = {.parameter = parameter, .factor = factor};
    va_list arguments;
    va_start(arguments, format);
    bool ok = add_term(problem, &gate.term, error, format, arguments);
    va_end(arguments);
    return ok && problem_add_gate(problem, gate, error);
}

bool model_add_observable(struct problem *problem, double coeff, struct error *error,
                          const char *format, ...)
{
    struct term term;
    va_list arguments;
    va_start(arguments, format);
    bool ok = add_term(problem, &term, error, format, arguments);
    va_end(arguments);
    return ok && problem_add_observable(problem, term, coeff, error);
}

static bool repeat_step(struct problem *problem, uint32_t steps, struct error *error)
{
    size_t step = problem->gate_count;
    if (step * steps > PROBLEM_MAX_GATES)
        return error_set(error, STATUS_BAD_INPUT,
                         "%u steps of %zu gates pass the limit of %d gates", steps, step,
                         PROBLEM_MAX_GATES);
    for (size_t i = step; i < step * steps; i++)
        if (!problem_add_gate(problem, problem->gates[i - step], error))
            return false;
    return true;
}

struct problem *model_generate(const struct model *model, const char *lattice_text, uint32_t steps,
                               const double *settings, struct error *error)
{
    struct lattice lattice;
    if (!lattice_parse(&lattice, lattice_text, error))
        return NULL;
    struct problem *problem =
        problem_create(model->basis, (int64_t)lattice.sites * model->modes, error);
    bool ok = problem && model->fill(problem, &lattice, settings, error) &&
              repeat_step(problem, steps, error);
    free(lattice.bonds);
    if (!ok) {
        problem_destroy(problem);
        return NULL;
    }
    problem->truncation = model->truncation;
    return problem;
}
