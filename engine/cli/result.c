#include "engine/cli/result.h"

#include "engine/problem/parameters.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LABEL_WIDTH = 26,
};

/* The metrics that are answers rather than costs. */
static const char *const value_names[] = {"expectation", "energy", "dropped_norm", "dropped_bound"};

bool result_set(json_t *object, const char *key, json_t *value, struct error *error)
{
    return json_object_set_new(object, key, value) == 0 || error_no_memory(error);
}

json_t *result_reals(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, json_real_or_null(values[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

bool result_set_limits(json_t *object, struct truncation limits, struct error *error)
{
    return result_set(object, "max_weight",
                      limits.max_weight < 0 ? json_null() : json_integer(limits.max_weight),
                      error) &&
           result_set(object, "min_coeff",
                      limits.min_coeff < 0 ? json_null() : json_real(limits.min_coeff), error);
}

static bool add_inputs(json_t *result, const struct problem *problem, struct error *error)
{
    size_t count = problem_input_count(problem);
    if (!result_set(result, "parameters", result_reals(problem->parameters, count), error))
        return false;
    if (!problem->input_names)
        return true;
    json_t *names = json_array();
    bool ok = result_set(result, "parameter_names", names, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = json_array_append_new(names, json_string(problem->input_names[i])) == 0 ||
             error_no_memory(error);
    return ok;
}

json_t *result_create(const struct request *request, const struct problem *problem,
                      struct error *error)
{
    struct buffer names = {0};
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++)
        if (request->operations[i])
            buffer_printf(&names, "%s%s", names.length ? "," : "", core_operation_name(i));
    json_t *result = json_pack(
        "{s:s, s:{s:o, s:s, s:i, s:I, s:s}, s:{}}", "schema", "evenarm.result/1", "config",
        "problem", json_text_or_null(request->path), "basis", basis_name(problem->basis), "sites",
        (int)problem->sites, "gates", (json_int_t)problem->gate_count, "ops",
        names.failed ? NULL : buffer_text(&names), "metrics");
    buffer_release(&names);
    if (!result_set_limits(json_object_get(result, "config"), problem->truncation, error) ||
        !add_inputs(result, problem, error)) {
        json_decref(result);
        return NULL;
    }
    return result;
}

static const char *harness_path(void)
{
    const char *path = getenv("EVENARM_RESULT");
    return path && *path ? path : NULL;
}

bool output_check_path(const char *path, struct error *error)
{
    if (!path || strcmp(path, "-") == 0)
        return true;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return error_set(error, STATUS_BAD_INPUT, "cannot write %s: it is a folder", path);
    char *folder = path_folder(path);
    if (!folder)
        return error_no_memory(error);
    bool ok = access(exists ? path : folder, W_OK) == 0 ||
              error_errno(error, STATUS_BAD_INPUT, "cannot write %s", path);
    free(folder);
    return ok;
}

bool result_check_paths(const struct request *request, struct error *error)
{
    return output_check_path(request->json_path, error) && output_check_path(harness_path(), error);
}

static bool is_value(const char *name)
{
    for (size_t i = 0; i < ARRAY_COUNT(value_names); i++)
        if (strcmp(name, value_names[i]) == 0)
            return true;
    return false;
}

bool result_is_wanted(const struct request *request)
{
    return request->json_path || harness_path();
}

bool result_write(const struct request *request, json_t *result, struct error *error)
{
    json_t *reductions = json_object();
    if (!result_set(result, "reductions", reductions, error))
        return false;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(result, "metrics"), name, value) {
        if (!result_set(reductions, name, json_string(core_reduction(name)), error))
            return false;
    }
    return (!request->json_path || json_write_output(request->json_path, result, error)) &&
           (!harness_path() || json_write_output(harness_path(), result, error));
}

static void print_metric(const char *name, const json_t *value)
{
    double real = json_number_value(value);
    printf("%-*s ", LABEL_WIDTH, name);
    if (!json_is_number(value))
        puts("undefined");
    else if (text_ends_with(name, "_bytes"))
        puts(number_format_bytes(real).text);
    else if (text_ends_with(name, "_seconds"))
        puts(number_format_seconds(real).text);
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    else
        printf("%.15g\n", real + 0.0);
}

void result_print(const json_t *result, const struct problem *problem)
{
    json_t *metrics = json_object_get(result, "metrics");
    json_t *value = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(value_names); i++) {
        value = json_object_get(metrics, value_names[i]);
        if (value)
            print_metric(value_names[i], value);
    }
    bool truncated = problem->truncation.max_weight >= 0 || problem->truncation.min_coeff >= 0;
    if (truncated && !json_object_get(metrics, "dropped_norm"))
        printf("%-*s not tracked; add --dropped-norm or --ladder\n", LABEL_WIDTH, "dropped_norm");
    size_t input = 0;
    json_array_foreach (json_object_get(result, "gradient"), input, value) {
        struct input_label spare;
        char label[160];
        snprintf(label, sizeof label, "gradient %s", problem_input_name(problem, input, &spare));
        print_metric(label, value);
    }
    const char *name = NULL;
    json_object_foreach (metrics, name, value) {
        if (!is_value(name))
            print_metric(name, value);
    }
}
