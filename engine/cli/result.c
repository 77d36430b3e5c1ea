#include "engine/cli/result.h"

#include "engine/core/metrics.h"
#include "engine/problem/parameters.h"
#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LABEL_WIDTH = 26,
};

json_t *result_reals(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real_or_null(values[i]));
    return list;
}

void result_set_limits(json_t *object, struct truncation limits)
{
    json_object_set_new(object, "max_weight",
                        limits.max_weight < 0 ? json_null() : json_integer(limits.max_weight));
    json_object_set_new(object, "min_coeff",
                        limits.min_coeff < 0 ? json_null() : json_real(limits.min_coeff));
}

static void add_inputs(json_t *result, const struct problem *problem)
{
    size_t count = problem_input_count(problem);
    json_object_set_new(result, "parameters", result_reals(problem->parameters, count));
    if (!problem->input_names)
        return;
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_string(problem->input_names[i]));
    json_object_set_new(result, "parameter_names", names);
}

json_t *result_create(const struct request *request, const struct problem *problem)
{
    SCOPED(buffer_release) struct buffer names = {0};
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++)
        if (request->operations[i])
            buffer_printf(&names, "%s%s", names.length ? "," : "", core_operation_name(i));
    json_t *result =
        json_pack("{s:s, s:{s:o, s:s, s:i, s:I, s:s}, s:{}}", "schema", "evenarm.result/1",
                  "config", "problem", json_text_or_null(request->path), "basis",
                  basis_name(problem->basis), "sites", (int)problem->sites, "gates",
                  (json_int_t)problem->gate_count, "ops", buffer_text(&names), "metrics");
    result_set_limits(json_object_get(result, "config"), problem->truncation);
    json_t *config = json_object_get(result, "config");
    if (request->repeat)
        json_object_set_new(config, "repeat", json_integer(request->repeat));
    if (request->state)
        json_object_set_new(config, "state", json_text_or_null(request->state));
    if (request->append_path)
        json_object_set_new(config, "append", json_text_or_null(request->append_path));
    if (request->core.max_terms)
        json_object_set_new(config, "max_terms", json_integer(request->core.max_terms));
    if (request->core.drop_small)
        json_object_set_new(config, "drop_small", json_true());
    add_inputs(result, problem);
    return result;
}

static const char *harness_path(void)
{
    const char *path = getenv("EVENARM_RESULT");
    return path && *path ? path : NULL;
}

bool result_check_path(const char *path, struct error *error)
{
    if (!path || strcmp(path, "-") == 0)
        return true;
    /* file_check_output() accepts a read-only file, since a rename could replace it. */
    if (file_exists(path) && access(path, W_OK) != 0)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot write", path);
    return file_check_output(path, error);
}

bool result_check_paths(const struct request *request, struct error *error)
{
    return result_check_path(request->json_path, error) && result_check_path(harness_path(), error);
}

bool result_is_wanted(const struct request *request)
{
    return request->json_path || harness_path();
}

bool result_write(const struct request *request, json_t *result, struct error *error)
{
    json_t *reductions = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(result, "metrics"), name, value) {
        json_object_set_new(reductions, name, json_string(core_metric_find(name)->reduction));
    }
    json_object_set_new(result, "reductions", reductions);
    return (!request->json_path || json_write_output(request->json_path, result, error)) &&
           (!harness_path() || json_write_output(harness_path(), result, error));
}

static void print_metric(const char *name, enum core_metric_type type, const json_t *value)
{
    double real = json_number_value(value);
    printf("%-*s ", LABEL_WIDTH, name);
    if (!json_is_number(value))
        puts("undefined");
    else if (type == CORE_TYPE_BYTES)
        puts(number_format_bytes(real).text);
    else if (type == CORE_TYPE_SECONDS)
        puts(number_format_seconds(real).text);
    else if (type == CORE_TYPE_COUNT)
        printf("%" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    else
        printf("%.15g\n", real + 0.0);
}

/* Prints either the metrics that answer the problem, or the costs. */
static void print_metrics(json_t *metrics, bool values)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (metrics, name, value) {
        enum core_metric_type type = core_metric_find(name)->type;
        if ((type == CORE_TYPE_VALUE) == values)
            print_metric(name, type, value);
    }
}

void result_print(const json_t *result, const struct problem *problem)
{
    json_t *metrics = json_object_get(result, "metrics");
    print_metrics(metrics, true);
    bool truncated = problem->truncation.max_weight >= 0 || problem->truncation.min_coeff >= 0;
    if (truncated && !json_object_get(metrics, "dropped_norm"))
        printf("%-*s not tracked; add --dropped-norm or --ladder\n", LABEL_WIDTH, "dropped_norm");
    size_t input = 0;
    json_t *value = NULL;
    json_array_foreach (json_object_get(result, "gradient"), input, value) {
        struct input_label spare;
        char label[160];
        snprintf(label, sizeof label, "gradient %s", problem_input_name(problem, input, &spare));
        print_metric(label, CORE_TYPE_VALUE, value);
    }
    json_array_foreach (json_object_get(result, "each"), input, value) {
        SCOPED_FREE char *label =
            string_format("each %s", json_string_value(json_object_get(value, "term")));
        print_metric(label, CORE_TYPE_VALUE, json_object_get(value, "expectation"));
    }
    print_metrics(metrics, false);
}
