/* `evenarm-engine run`. Every step is collective, so that all ranks fail together. */
#include "engine/cli/run.h"
#include "engine/cli/result.h"
#include "engine/core/metrics.h"
#include "engine/problem/parameters.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

static bool read_interval(const struct option_row *row, const char *text, void *seconds,
                          struct error *error)
{
    return number_parse_seconds(text, seconds) ||
           error_set(error, STATUS_BAD_INPUT, "--%s takes a time such as 30s or 5m, not \"%s\"",
                     row->name, text);
}

static const struct option_row options[] = {
    {.help = "More than one value:", .section = 2},
    {"sweep", "CSV", "Build the graph once, and replay it for each row",
     OPTION_MEMBER(struct run_state, sweep_path)},
    {"each", NULL, "Give the value of each term of the observable",
     OPTION_MEMBER(struct run_state, wants_each)},
    {"operator", "FILE", "Write the evolved operator; - is standard output",
     OPTION_MEMBER(struct run_state, operator_path)},
    {"dropped-norm", NULL, "Report how much the limits dropped",
     OPTION_MEMBER(struct run_state, request.core.track_dropped)},
    {"ladder", NULL,
     "Propagate at harsher limits first, or at each of a list given to --max-weight or --min-coeff",
     OPTION_MEMBER(struct run_state, wants_ladder)},
    {"max-terms", "N", "Raise min-coeff as needed to keep at most N terms",
     OPTION_WHOLE(struct run_state, request.core.max_terms, 1, INT64_MAX), .section = 1},
    {"drop-small", NULL, "Also remove the terms that shrink to min-coeff or less",
     OPTION_MEMBER(struct run_state, request.core.drop_small), .section = 1},
    {"no-admission", NULL, "Under a memory limit, start without an estimate; the limit still holds",
     OPTION_MEMBER(struct run_state, no_admission), .section = 3},
    {.help = "Messages:", .section = 4},
    {"progress", "TIME", "Show progress this often (default: 0.5s; 5s in a log)",
     OPTION_READ(struct run_state, progress_interval, read_interval)},
    {"quiet", NULL, "Show no progress and no notes", OPTION_MEMBER(struct run_state, quiet),
     .letter = 'q'},
    {0},
};

static const char help[] =
    "Computes an expectation value. PROBLEM is an evenarm.problem/1 or an OpenQASM file; - "
    "is standard input.\v"
    "Examples:\n"
    "  evenarm-engine run bell.qasm --observable 'Z0 Z1'\n"
    "  evenarm-engine run ising.json --min-coeff 1e-5 --ladder\n"
    "  evenarm-engine run step.json --repeat 20 --max-terms 1000000\n"
    "  evenarm-engine run ansatz.qasm --observable-file h.txt --sweep angles.csv\n"
    "  mpirun -n 4 evenarm-engine run ising.json --ops gradient --json result.json";

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool check_options(const struct run_state *run, struct error *error)
{
    bool operator_shown = is_standard_output(run->operator_path);
    if (operator_shown && is_standard_output(run->request.json_path))
        return error_set(error, STATUS_BAD_INPUT,
                         "--json and --operator cannot both use standard output");
    if (run->sweep_path && (run->wants_ladder || operator_shown))
        return error_set(error, STATUS_BAD_INPUT, "--sweep cannot go with %s",
                         run->wants_ladder ? "--ladder" : "--operator -");
    if (run->wants_ladder && run->request.core.max_terms)
        return error_set(error, STATUS_BAD_INPUT,
                         "--ladder cannot go with --max-terms, which would make the rungs agree "
                         "whether or not the value has converged; compare several budgets instead");
    if (run->wants_each && (run->sweep_path || run->wants_ladder || run->operator_path))
        return error_set(error, STATUS_BAD_INPUT, "--each cannot go with %s",
                         run->sweep_path     ? "--sweep"
                         : run->wants_ladder ? "--ladder"
                                             : "--operator");
    return result_check_paths(&run->request, error) && result_check_path(run->operator_path, error);
}

/* On the first rank alone. */
static bool read_input(struct run_state *run, struct error *error)
{
    struct request request = run->request;
    const char *max_weights = request.max_weight;
    const char *min_coeffs = request.min_coeff;
    if (run->wants_ladder)
        request.max_weight = request.min_coeff = NULL;
    double start = clock_seconds();
    struct problem *problem = run->problem = request_load(&request, error);
    run->load_seconds = clock_seconds() - start;
    if (!problem ||
        (run->wants_ladder &&
         !ladder_plan(&run->ladder, max_weights, min_coeffs, problem, error)) ||
        (run->sweep_path && !sweep_prepare(run, error)))
        return false;
    if (run->wants_ladder)
        problem->truncation = run->ladder.rungs[run->ladder.count - 1];
    if (request.core.drop_small && problem->truncation.min_coeff < 0 && !request.core.max_terms)
        return error_set(error, STATUS_BAD_INPUT, "--drop-small needs --min-coeff or --max-terms");
    return series_check(run, error) && request_bind(&request, problem, error);
}

/* With a ladder or a sweep, --repeat only lengthens the circuit. */
static bool wants_series(const struct run_state *run)
{
    return run->request.repeat && !run->wants_ladder && !run->sweep_path;
}

/* Pilots know none of these options, and would predict too much. */
static bool is_predictable(const struct run_state *run)
{
    return !run->request.core.max_terms && !run->request.core.drop_small && !run->wants_each;
}

bool run_admit(struct run_state *run, struct error *error)
{
    return run->no_admission || !is_predictable(run) ||
           admission_check(run->core, request_task(&run->request), run->budget, error);
}

static bool start(struct run_state *run, struct error *error)
{
    const struct ranks *ranks = run->ranks;
    bool first = ranks->rank == 0;
    run->notes = first && !run->quiet;
    run->prints = first && !is_standard_output(run->request.json_path) &&
                  !is_standard_output(run->operator_path);
    if (!ranks_agree(ranks, !first || (check_options(run, error) && read_input(run, error)), error))
        return false;
    ranks_share_problem(ranks, &run->problem);
    if (run->wants_ladder)
        ranks_share(ranks, &run->ladder, sizeof run->ladder);
    run->result = result_create(&run->request, run->problem);
    run->gradient = xcalloc(run->problem->parameter_count, sizeof *run->gradient);
    run->progress = progress_start(run->notes, run->progress_interval, ranks->count);
    run->request.core.graph_only = true;
    run->request.core.progress = progress_of_core;
    run->request.core.context = &run->progress;
    run->budget = budget_find(ranks->communicator, run->request.core.memory_limit);
    run->request.core.memory_limit = run->budget.bytes;
    run->core = core_create(run->problem, &run->request.core, ranks->communicator, error);
    warnings_note_angles(run);
    return run->core && (run->wants_ladder || run_admit(run, error));
}

static bool replay_once(struct run_state *run, struct error *error)
{
    const bool *wanted = run->request.operations;
    const struct problem *problem = run->problem;
    double energy = 0;
    if (wanted[CORE_ENERGY] && !core_energy(run->core, problem->parameters, &energy, error))
        return false;
    if (!wanted[CORE_GRADIENT])
        return true;
    if (!core_gradient(run->core, problem->parameters, &energy, run->gradient, error))
        return false;
    problem_fold_gradient(problem, run->gradient);
    json_t *gradient = result_reals(run->gradient, problem_input_count(problem));
    json_object_set_new(run->result, "gradient", gradient);
    return true;
}

static bool propagate_once(struct run_state *run, struct error *error)
{
    double value = 0;
    if (run->wants_ladder)
        return ladder_run(run, error);
    if (wants_series(run) || run->wants_each)
        return series_run(run, error);
    return core_propagate(run->core, &value, error);
}

static bool compute(struct run_state *run, struct error *error)
{
    const bool *wanted = run->request.operations;
    if (wanted[CORE_PROPAGATE] && !propagate_once(run, error))
        return false;
    warnings_take(run);
    return (!run->operator_path || operator_file_write(run, error)) &&
           (!wanted[CORE_BUILD_GRAPH] || core_build_graph(run->core, error)) &&
           (run->sweep_path ? sweep_run(run, error) : replay_once(run, error));
}

/* For a run whose summary is not printed. */
static void note_budget(const json_t *metrics)
{
    const json_t *min_coeff =
        json_object_get(metrics, core_metrics[CORE_METRIC_FINAL_MIN_COEFF].name);
    const json_t *lost = json_object_get(metrics, core_metrics[CORE_METRIC_DROPPED_NORM].name);
    if (min_coeff)
        fprintf(stderr, "note: under --max-terms, final_min_coeff is %.3g and dropped_norm %.3g\n",
                json_number_value(min_coeff), json_number_value(lost));
}

static bool report(struct run_state *run, struct error *error)
{
    warnings_take(run);
    json_t *metrics = json_object_get(run->result, "metrics");
    if (!core_describe(run->core, json_object_get(run->result, "config"), metrics, error))
        return false;
    warnings_note_routing(run);
    if (run->notes && run->request.core.counters && !core_has_hardware_counters(run->core))
        fputs("note: this machine gives no hardware counters, so their metrics are absent\n",
              stderr);
    if (run->sweep_path)
        json_object_del(metrics, "energy"); /* it would be the last row's */
    json_object_set_new(metrics, core_metrics[CORE_METRIC_LOAD_SECONDS].name,
                        json_real(run->load_seconds));
    bool shown_already = run->sweep_path || ((run->wants_ladder || wants_series(run)) &&
                                             !run->request.operations[CORE_BUILD_GRAPH]);
    if (run->notes && shown_already)
        note_budget(metrics);
    if (run->prints && !shown_already)
        result_print(run->result, run->problem);
    bool ok = run->ranks->rank != 0 || result_write(&run->request, run->result, error);
    return ranks_agree(run->ranks, ok, error);
}

bool command_run(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    struct run_state run = {.ranks = ranks, .progress_interval = -1};
    if (!request_parse(ranks, argc, argv, help, (struct option_group){options, &run, NULL},
                       &run.request, error))
        return false;
    run.request.core.track_dropped |= run.wants_ladder;
    run.request.operations[CORE_PROPAGATE] |=
        run.operator_path || run.request.core.track_dropped || wants_series(&run) || run.wants_each;
    run.request.operations[CORE_ENERGY] |= run.sweep_path != NULL;
    request_complete(&run.request);
    bool started = start(&run, error);
    bool ok = started && compute(&run, error);
    progress_line_clear(&run.progress.line);
    if (started && !ok && is_predictable(&run))
        admission_explain(run.core, request_task(&run.request), run.budget, error);
    else if (started && !ok)
        admission_add_limit(run.core, error);
    ok = ok && report(&run, error);
    core_destroy(run.core);
    json_decref(run.result);
    free(run.gradient);
    free(run.sweep.values);
    problem_destroy(run.problem);
    return ok;
}
