#include "engine/problem/parameters.h"

#include "schemas/util/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct slope {
    double value;
    double by_left;
    double by_right;
};

static struct slope differentiate(enum formula_operation operation, double a, double b)
{
    switch (operation) {
    case FORMULA_ADD:
        return (struct slope){a + b, 1, 1};
    case FORMULA_SUBTRACT:
        return (struct slope){a - b, 1, -1};
    case FORMULA_MULTIPLY:
        return (struct slope){a * b, b, a};
    case FORMULA_DIVIDE:
        return (struct slope){a / b, 1 / b, -a / (b * b)};
    case FORMULA_POWER:
        return (struct slope){pow(a, b), b == 0 ? 0 : b * pow(a, b - 1),
                              a == 0 ? 0 : pow(a, b) * log(a)};
    case FORMULA_NEGATE:
        return (struct slope){-a, -1, 0};
    case FORMULA_SIN:
        return (struct slope){sin(a), cos(a), 0};
    case FORMULA_COS:
        return (struct slope){cos(a), -sin(a), 0};
    case FORMULA_TAN:
        return (struct slope){tan(a), 1 + tan(a) * tan(a), 0};
    case FORMULA_ARCSIN:
        return (struct slope){asin(a), 1 / sqrt(1 - a * a), 0};
    case FORMULA_ARCCOS:
        return (struct slope){acos(a), -1 / sqrt(1 - a * a), 0};
    case FORMULA_ARCTAN:
        return (struct slope){atan(a), 1 / (1 + a * a), 0};
    case FORMULA_EXP:
        return (struct slope){exp(a), exp(a), 0};
    case FORMULA_LOG:
        return (struct slope){log(a), 1 / a, 0};
    case FORMULA_SQRT:
        return (struct slope){sqrt(a), 0.5 / sqrt(a), 0};
    case FORMULA_ABS:
        return (struct slope){fabs(a), (a > 0) - (a < 0), 0};
    }
    return (struct slope){NAN, NAN, NAN};
}

static double angle_value(const struct problem *problem, struct angle angle)
{
    return angle.parameter == NO_PARAMETER ? angle.factor
                                           : angle.factor * problem->parameters[angle.parameter];
}

static struct slope formula_slope(const struct problem *problem, const struct formula *formula)
{
    return differentiate(formula->operation, angle_value(problem, formula->left),
                         angle_value(problem, formula->right));
}

static bool reserve_parameter(struct problem *problem, struct error *error)
{
    if (problem->parameter_count == PROBLEM_MAX_PARAMETERS)
        return error_set(error, STATUS_BAD_INPUT, "more than %d parameters and formulas over them",
                         PROBLEM_MAX_PARAMETERS);
    return ARRAY_RESERVE(problem->parameters, problem->capacity.parameters,
                         problem->parameter_count + 1) ||
           error_no_memory(error);
}

bool problem_add_input(struct problem *problem, const char *name, double value, struct error *error)
{
    size_t input = problem->parameter_count;
    if (!reserve_parameter(problem, error))
        return false;
    if (name) {
        if (!ARRAY_RESERVE(problem->input_names, problem->capacity.input_names, input + 1))
            return error_no_memory(error);
        problem->input_names[input] = strdup(name);
        if (!problem->input_names[input])
            return error_no_memory(error);
    }
    problem->parameters[problem->parameter_count++] = value;
    return true;
}

bool problem_add_formula(struct problem *problem, struct formula formula, struct error *error)
{
    if (!reserve_parameter(problem, error))
        return false;
    if (!ARRAY_RESERVE(problem->formulas, problem->capacity.formulas, problem->formula_count + 1))
        return error_no_memory(error);
    problem->formulas[problem->formula_count++] = formula;
    problem->parameters[problem->parameter_count++] = NAN;
    return true;
}

static bool is_zero(struct angle angle)
{
    return angle.parameter == NO_PARAMETER && angle.factor == 0;
}

bool formula_simplify(struct formula formula, struct angle *angle)
{
    struct angle left = formula.left;
    struct angle right = formula.right;
    bool left_fixed = left.parameter == NO_PARAMETER;
    bool right_fixed = right.parameter == NO_PARAMETER;
    bool simple = left_fixed && right_fixed;
    if (formula.operation == FORMULA_ADD || formula.operation == FORMULA_SUBTRACT)
        simple = left.parameter == right.parameter || is_zero(left) || is_zero(right);
    else if (formula.operation == FORMULA_MULTIPLY)
        simple = left_fixed || right_fixed;
    else if (formula.operation == FORMULA_DIVIDE || formula.operation == FORMULA_NEGATE)
        simple = right_fixed;
    if (simple)
        *angle = (struct angle){left_fixed ? right.parameter : left.parameter,
                                differentiate(formula.operation, left.factor, right.factor).value};
    return simple;
}

bool problem_make_angle(struct problem *problem, struct formula formula, struct angle *angle,
                        struct error *error)
{
    if (formula_simplify(formula, angle))
        return isfinite(angle->factor) ||
               error_set(error, STATUS_BAD_INPUT, "an angle is not a finite number");
    *angle = (struct angle){(int32_t)problem->parameter_count, 1};
    return problem_add_formula(problem, formula, error);
}

bool problem_set_inputs(struct problem *problem, const double *inputs, struct error *error)
{
    size_t input_count = problem_input_count(problem);
    for (size_t i = 0; i < input_count; i++) {
        struct input_label spare;
        if (!isfinite(inputs ? inputs[i] : problem->parameters[i]))
            return error_set(error, STATUS_BAD_INPUT, "the parameter \"%s\" has no %svalue",
                             problem_input_name(problem, i, &spare), inputs ? "finite " : "");
    }
    if (inputs)
        memmove(problem->parameters, inputs, input_count * sizeof *inputs);
    for (size_t i = 0; i < problem->formula_count; i++)
        problem->parameters[input_count + i] = formula_slope(problem, &problem->formulas[i]).value;
    for (size_t i = 0; i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        if (!isfinite(angle_value(problem, (struct angle){gate->parameter, gate->factor})))
            return error_set(error, STATUS_BAD_INPUT,
                             "at these parameters an angle is not a finite number");
    }
    return true;
}

void problem_fold_gradient(const struct problem *problem, double *gradient)
{
    size_t input_count = problem_input_count(problem);
    for (size_t i = problem->formula_count; i-- > 0;) {
        const struct formula *formula = &problem->formulas[i];
        double outer = gradient[input_count + i];
        if (outer == 0)
            continue;
        struct slope slope = formula_slope(problem, formula);
        if (formula->left.parameter != NO_PARAMETER)
            gradient[formula->left.parameter] += outer * slope.by_left * formula->left.factor;
        if (formula->right.parameter != NO_PARAMETER)
            gradient[formula->right.parameter] += outer * slope.by_right * formula->right.factor;
    }
}

const char *problem_input_name(const struct problem *problem, size_t input,
                               struct input_label *spare)
{
    if (problem->input_names)
        return problem->input_names[input];
    (void)snprintf(spare->text, sizeof spare->text, "p%zu", input);
    return spare->text;
}
