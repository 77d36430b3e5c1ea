/* hyperfine --export-json. Version 1 has an array of times for each command; version 2 has one
 * object for each run. */
#include "schemas/importers/reader.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <string.h>

#define NEWEST_VERSION 2

static const struct {
    const char *key;
    const char *metric;
    const char *unit;
} known_metrics[] = {
    {"time_wall_clock", "wall_seconds", "second"},
    {"time_cpu", "cpu_seconds", "second"},
    {"time_user", "user_seconds", "second"},
    {"time_system", "system_seconds", "second"},
    {"memory_peak_resident", "peak_rss_bytes", "byte"},
};

static bool matches(const json_t *document)
{
    const json_t *results = json_object_get(document, "results");
    const json_t *first = json_array_get(results, 0);
    return json_is_array(results) &&
           (!first || json_object_get(first, "command") || json_object_get(first, "times") ||
            json_object_get(first, "measurements"));
}

/* Counts a failed run, and tells whether the run is a sample. A null code means a signal. */
static bool admit_run(const json_t *exit_code, const struct imported_options *options,
                      struct imported_benchmark *benchmark)
{
    double code = 1;
    if (options->keep_failed || !exit_code || (imported_json_number(exit_code, &code) && code == 0))
        return true;
    benchmark->failed++;
    benchmark->cause = "the command did not exit with 0";
    return false;
}

static bool read_times(const json_t *result, struct imported_file *file,
                       struct imported_benchmark *benchmark, struct error *error)
{
    if (json_object_get(result, "memory_usage_byte"))
        file->caveat = "memory_usage_byte is left out: hyperfine 1 reports the largest peak of all "
                       "runs so far, of any command";
    const json_t *times = json_object_get(result, "times");
    const json_t *codes = json_object_get(result, "exit_codes");
    for (size_t i = 0; i < json_array_size(times); i++) {
        double seconds = 0;
        if (!reader_amount(json_array_get(times, i), "times", i, &seconds, error))
            return false;
        if (admit_run(json_array_get(codes, i), &file->options, benchmark) &&
            !reader_add(file, benchmark, "wall_seconds", seconds, READER_SAMPLE, error))
            return false;
    }
    return json_array_size(times) > 0 ||
           reader_add_summary(file, benchmark, "wall_seconds", result, error);
}

/* Our name for one of version 2's quantities. Counters keep their own. */
static const char *metric_of(const char *key, const json_t *quantity, struct error *error)
{
    const char *unit = reader_text(quantity, "unit");
    for (size_t i = 0; i < ARRAY_COUNT(known_metrics); i++) {
        if (strcmp(key, known_metrics[i].key) != 0)
            continue;
        if (!unit || strcmp(unit, known_metrics[i].unit) == 0)
            return known_metrics[i].metric;
        error_format(error, STATUS_BAD_INPUT, "the unit of %s is \"%s\", not \"%s\"", key, unit,
                     known_metrics[i].unit);
        return NULL;
    }
    return key;
}

static bool read_run(json_t *run, size_t index, struct imported_file *file,
                     struct imported_benchmark *benchmark, struct error *error)
{
    const char *key = NULL;
    const json_t *quantity = NULL;
    double amount = 0;
    const char *wall = known_metrics[0].key;
    if (!reader_amount(json_object_get(json_object_get(run, wall), "value"), wall, index, &amount,
                       error))
        return false;
    json_object_foreach (run, key, quantity) {
        const json_t *value = json_object_get(quantity, "value");
        if (!value || json_is_null(value))
            continue;
        const char *metric = metric_of(key, quantity, error);
        if (!metric || !reader_amount(value, key, index, &amount, error) ||
            !reader_add(file, benchmark, metric, amount, READER_SAMPLE, error))
            return false;
    }
    return true;
}

static bool read_measurements(const json_t *result, struct imported_file *file,
                              struct imported_benchmark *benchmark, struct error *error)
{
    const json_t *runs = json_object_get(result, "measurements");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        if (admit_run(json_object_get(run, "exit_code"), &file->options, benchmark) &&
            !read_run(run, i, file, benchmark, error))
            return false;
    }
    json_t *summaries = json_array_size(runs) > 0 ? NULL : json_object_get(result, "summary");
    const char *key = NULL;
    const json_t *summary = NULL;
    json_object_foreach (summaries, key, summary) {
        const char *metric = metric_of(key, summary, error);
        if (!metric || !reader_add_summary(file, benchmark, metric, summary, error))
            return false;
    }
    return true;
}

static const char *command_of(const json_t *result)
{
    const char *name = reader_text(result, "name");
    return name ? name : reader_text(result, "command");
}

/* The parameters of -L and -P. Version 2 wraps each value in an object. */
static json_t *parameters_of(const json_t *result)
{
    json_t *parameters = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(result, "parameters"), key, value) {
        json_t *wrapped = json_object_get(value, "value");
        json_object_set(parameters, key, wrapped ? wrapped : value);
    }
    return parameters;
}

/* A parameter may act only through --prepare or --setup, or be hidden by --command-name. */
static bool shows_parameters(const char *command, json_t *parameters)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (parameters, key, value) {
        const char *text = json_string_value(value);
        if (!text || !strstr(command, text))
            return false;
    }
    return true;
}

static void find_shared_commands(const json_t *results, struct string_map *shared)
{
    SCOPED(string_map_release) struct string_map seen = {0};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const char *command = command_of(json_array_get(results, i));
        size_t known = seen.count;
        if (command && string_map_add(&seen, command) < known)
            string_map_add(shared, command);
    }
}

static bool read_result(const json_t *result, const struct string_map *shared,
                        struct imported_file *file, struct error *error)
{
    const char *name = command_of(result);
    if (!name)
        return error_set(error, STATUS_BAD_INPUT, "it has no \"command\"");
    json_auto_t *parameters = parameters_of(result);
    const char *variant = reader_parameters(file, parameters);
    bool is_shared = string_map_find(shared, name) != STRING_MAP_NONE;
    if (variant && (is_shared || !shows_parameters(name, parameters)))
        name = arena_printf(&file->arena, "%s (%s)", name, variant);
    struct imported_benchmark *benchmark = reader_new_benchmark(file, name);
    benchmark->variant = variant;
    bool is_version_2 =
        json_object_get(result, "measurements") || json_object_get(result, "summary");
    if (!(is_version_2 ? read_measurements : read_times)(result, file, benchmark, error))
        return false;
    return benchmark->series_count > 0 || benchmark->failed > 0 ||
           error_set(error, STATUS_BAD_INPUT, "it has no times");
}

static bool read_document(const json_t *document, struct imported_file *file, struct error *error)
{
    double version = 1;
    if (imported_json_number(json_object_get(document, "schema_version"), &version) &&
        version > NEWEST_VERSION)
        return error_set(error, STATUS_BAD_INPUT,
                         "hyperfine's format %g is newer than this evenarm reads (up to %d)",
                         version, NEWEST_VERSION);
    const json_t *results = json_object_get(document, "results");
    SCOPED(string_map_release) struct string_map shared = {0};
    find_shared_commands(results, &shared);
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!read_result(json_array_get(results, i), &shared, file, error))
            return error_prefix(error, "results[%zu]", i);
    reader_keep(file, &file->started,
                reader_text(json_object_get(document, "metadata"), "start_time"));
    return true;
}

const struct importer importer_hyperfine = {
    .name = "hyperfine",
    .lists_arms = true,
    .matches = matches,
    .read = read_document,
};
