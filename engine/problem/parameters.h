/* A problem's parameters: the inputs that users set, followed by formulas over earlier parameters.
 *
 * The core knows only angles of the form factor * parameter. Anything else, such as
 * 2 * (pi - a) * (pi - b), becomes a chain of formulas, which is also the tape that turns the
 * core's gradient into one over the inputs. An input that has no value yet is NaN. */
#ifndef EVENARM_ENGINE_PROBLEM_PARAMETERS_H
#define EVENARM_ENGINE_PROBLEM_PARAMETERS_H

#include "engine/problem/problem.h"

/* factor * parameter, or just the factor. */
struct angle {
    int32_t parameter; /* or NO_PARAMETER */
    double factor;
};

enum formula_operation {
    FORMULA_ADD,
    FORMULA_SUBTRACT,
    FORMULA_MULTIPLY,
    FORMULA_DIVIDE,
    FORMULA_POWER,
    FORMULA_NEGATE, /* this and those below have no right side */
    FORMULA_SIN,
    FORMULA_COS,
    FORMULA_TAN,
    FORMULA_ARCSIN,
    FORMULA_ARCCOS,
    FORMULA_ARCTAN,
    FORMULA_EXP,
    FORMULA_LOG,
    FORMULA_SQRT,
    FORMULA_ABS,
};

struct formula {
    enum formula_operation operation;
    struct angle left;
    struct angle right;
};

static inline struct angle angle_fixed(double value)
{
    return (struct angle){NO_PARAMETER, value};
}

static inline size_t problem_input_count(const struct problem *problem)
{
    return problem->parameter_count - problem->formula_count;
}

/* All inputs come before any formula, and either all have a `name` or none has. */
bool problem_add_input(struct problem *problem, const char *name, double value,
                       struct error *error);
bool problem_add_formula(struct problem *problem, struct formula formula, struct error *error);

/* The formula as an angle, if it is a number or a multiple of one parameter. */
bool formula_simplify(struct formula formula, struct angle *angle);

/* Like formula_simplify(), but adds a parameter for a formula that does not simplify. A result that
 * is not finite is bad input. */
bool problem_make_angle(struct problem *problem, struct formula formula, struct angle *angle,
                        struct error *error);

/* Takes one value for each input, or keeps the present ones if `inputs` is NULL, and works out the
 * formulas. An input without a value, or an angle that is not finite, is bad input. */
bool problem_set_inputs(struct problem *problem, const double *inputs, struct error *error);

/* Applies the chain rule at the present values: `gradient` comes with an entry for each parameter,
 * and leaves with the total derivatives in the entries of the inputs. */
void problem_fold_gradient(const struct problem *problem, double *gradient);

/* The input's name, or "p0", "p1", ... written into `spare`. */
struct input_label {
    char text[24];
};
const char *problem_input_name(const struct problem *problem, size_t input,
                               struct input_label *spare);

#endif
