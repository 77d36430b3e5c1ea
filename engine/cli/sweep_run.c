#include "engine/cli/run.h"

#include "engine/cli/result.h"
#include "engine/problem/parameters.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <math.h>

static double branching(const struct problem *problem)
{
    double sum = 0;
    for (size_t i = 0; i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        if (gate->parameter != NO_PARAMETER)
            sum += fabs(sin(2 * gate->factor * problem->parameters[gate->parameter]));
    }
    return sum;
}

/* Tries each row on a copy, which leaves the problem's own values alone. `widest` becomes the row
 * whose gates branch most. */
static bool check_rows(const struct sweep *sweep, const struct problem *problem, const char *path,
                       size_t *widest, struct error *error)
{
    struct problem *copy = problem_copy(problem, error);
    bool ok = copy != NULL;
    double most = -1;
    for (size_t row = 0; ok && row < sweep->row_count; row++) {
        ok = problem_set_inputs(copy, sweep->values + row * problem_input_count(copy), error) ||
             error_prefix(error, "%s: row %zu", path, row + 1);
        double score = ok ? branching(copy) : 0;
        if (score > most) {
            most = score;
            *widest = row;
        }
    }
    problem_destroy(copy);
    return ok;
}

bool sweep_prepare(struct run_state *run, struct error *error)
{
    struct sweep *sweep = &run->sweep;
    struct problem *problem = run->problem;
    size_t widest = 0;
    if (!sweep_load(sweep, problem, run->sweep_path, error) ||
        !check_rows(sweep, problem, run->sweep_path, &widest, error))
        return false;
    if (run->notes && sweep->first_row_counts)
        fprintf(stderr,
                "note: %s: the first row counts up from 0 and is read as values; if it is the "
                "header that pandas writes, save with header=False\n",
                run->sweep_path);
    size_t count = problem_input_count(problem);
    bool borrowed = false;
    for (size_t i = 0; i < count; i++) {
        if (isnan(problem->parameters[i])) {
            problem->parameters[i] = sweep->values[widest * count + i];
            borrowed = true;
        }
    }
    if (run->notes && problem->truncation.min_coeff >= 0) {
        char source[48] = "the problem's parameters";
        if (borrowed)
            snprintf(source, sizeof source, "row %zu", widest + 1);
        fprintf(stderr,
                "note: min_coeff chooses the graph's terms at %s, so rows far from there are less "
                "accurate; --parameters moves that point\n",
                source);
    }
    return true;
}

static void print_header(const struct problem *problem, bool with_gradient)
{
    struct input_label spare;
    for (size_t i = 0; i < problem_input_count(problem); i++)
        printf("%s,", problem_input_name(problem, i, &spare));
    fputs("energy", stdout);
    for (size_t i = 0; with_gradient && i < problem_input_count(problem); i++)
        printf(",gradient_%s", problem_input_name(problem, i, &spare));
    putchar('\n');
}

static void print_row(const double *inputs, size_t count, double energy, const double *gradient)
{
    for (size_t i = 0; i < count; i++)
        printf("%s,", number_format_real(inputs[i]).text);
    fputs(number_format_real(energy + 0.0).text, stdout);
    for (size_t i = 0; gradient && i < count; i++)
        printf(",%s", isfinite(gradient[i]) ? number_format_real(gradient[i] + 0.0).text : "");
    putchar('\n');
    fflush(stdout);
}

static void keep_row(struct run_state *run, double energy, const double *gradient)
{
    const double *inputs = run->problem->parameters;
    size_t count = problem_input_count(run->problem);
    if (run->prints) {
        progress_line_clear(&run->progress.line);
        print_row(inputs, count, energy, gradient);
    }
    if (run->ranks->rank != 0 || !result_is_wanted(&run->request))
        return;
    json_t *row = json_pack("{s:o, s:o}", "parameters", result_reals(inputs, count), "energy",
                            json_real_or_null(energy));
    if (gradient)
        json_object_set_new(row, "gradient", result_reals(gradient, count));
    json_array_append_new(json_object_get(run->result, "sweep"), row);
}

bool sweep_run(struct run_state *run, struct error *error)
{
    const struct sweep *sweep = &run->sweep;
    const struct ranks *ranks = run->ranks;
    struct problem *problem = run->problem;
    double *gradient = run->request.operations[CORE_GRADIENT] ? run->gradient : NULL;
    size_t row_count = sweep->row_count;
    ranks_share(ranks, &row_count, sizeof row_count);
    if (run->prints)
        print_header(problem, gradient);
    json_object_set_new(run->result, "sweep", json_array());
    for (size_t row = 0; row < row_count; row++) {
        bool ok =
            ranks->rank != 0 ||
            problem_set_inputs(problem, sweep->values + row * problem_input_count(problem), error);
        if (!ranks_agree(ranks, ok, error))
            return false;
        ranks_share(ranks, problem->parameters, problem->parameter_count * sizeof(double));
        progress_set_row(&run->progress, row + 1, row_count);
        double energy = 0;
        if (gradient ? !core_gradient(run->core, problem->parameters, &energy, gradient, error)
                     : !core_energy(run->core, problem->parameters, &energy, error))
            return false;
        if (gradient)
            problem_fold_gradient(problem, gradient);
        keep_row(run, energy, gradient);
        warnings_take(run);
    }
    return true;
}
