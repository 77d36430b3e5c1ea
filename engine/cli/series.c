/* --repeat and --each. */
#include "engine/cli/run.h"

#include "engine/cli/result.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <inttypes.h>

enum {
    SERIES_MAX_VALUES = 5000000
};

struct series {
    struct run_state *run;
    struct core_readings readings;
    json_t *names; /* of the observable's terms under --each; else empty */
};

static size_t step_count(const struct run_state *run)
{
    return run->request.repeat ? (size_t)run->request.repeat : 1;
}

bool series_check(const struct run_state *run, struct error *error)
{
    size_t terms = run->problem->observable_count;
    return !run->wants_each || terms <= SERIES_MAX_VALUES / step_count(run) ||
           error_set(error, STATUS_BAD_INPUT,
                     "--each would give %zu terms at %zu step%s; the limit is %d values", terms,
                     step_count(run), text_plural(step_count(run)), SERIES_MAX_VALUES);
}

static json_t *term_names(const struct problem *problem)
{
    json_t *names = json_array();
    SCOPED(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < problem->observable_count; i++) {
        struct term term = problem->observable[i].term;
        buffer_clear(&text);
        term_format(problem->basis, problem->bits + term.first, term.count, &text);
        json_array_append_new(names, json_string(buffer_text(&text)));
    }
    return names;
}

static double term_value(const struct series *series, size_t step, size_t term)
{
    return series->readings.each[step * json_array_size(series->names) + term] + 0.0;
}

static json_t *each_at(const struct series *series, size_t step)
{
    json_t *each = json_array();
    for (size_t i = 0; i < json_array_size(series->names); i++)
        json_array_append_new(each,
                              json_pack("{s:O, s:f}", "term", json_array_get(series->names, i),
                                        "expectation", term_value(series, step, i)));
    return each;
}

static void print_row(const struct series *series, size_t step)
{
    size_t count = json_array_size(series->names);
    progress_line_clear(&series->run->progress.line);
    if (step == 0) {
        fputs("step,expectation,terms", stdout);
        for (size_t i = 0; i < count; i++)
            printf(",%s", json_string_value(json_array_get(series->names, i)));
        putchar('\n');
    }
    printf("%zu,%s,%" PRIu64, step + 1,
           number_format_real(series->readings.values[step] + 0.0).text,
           series->readings.terms[step]);
    for (size_t i = 0; i < count; i++)
        printf(",%s", number_format_real(term_value(series, step, i)).text);
    putchar('\n');
    fflush(stdout); /* a later step may take hours, or run out of memory */
}

static void keep_step(size_t step, void *context)
{
    const struct series *series = context;
    const struct run_state *run = series->run;
    if (run->prints)
        print_row(series, step);
    if (run->ranks->rank != 0 || !result_is_wanted(&run->request))
        return;
    json_t *row =
        json_pack("{s:I, s:f, s:I}", "step", (json_int_t)step + 1, "expectation",
                  series->readings.values[step], "terms", (json_int_t)series->readings.terms[step]);
    if (run->wants_each)
        json_object_set_new(row, "each", each_at(series, step));
    json_array_append_new(json_object_get(run->result, "series"), row);
}

bool series_run(struct run_state *run, struct error *error)
{
    size_t steps = step_count(run);
    json_auto_t *names = run->wants_each ? term_names(run->problem) : json_array();
    SCOPED_FREE double *values = xcalloc(steps, sizeof *values);
    SCOPED_FREE uint64_t *terms = xcalloc(steps, sizeof *terms);
    SCOPED_FREE double *each =
        run->wants_each ? xcalloc(steps * json_array_size(names), sizeof *each) : NULL;
    struct series series = {run, {steps, values, terms, each, .context = &series}, names};
    if (run->request.repeat) {
        series.readings.after_step = keep_step;
        json_object_set_new(run->result, "series", json_array());
    }
    if (!core_read(run->core, &series.readings, error))
        return false;
    if (run->wants_each)
        json_object_set_new(run->result, "each", each_at(&series, steps - 1));
    return true;
}
