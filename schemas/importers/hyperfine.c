/* hyperfine --export-json. Version 1 has an array of times for each command; version 2 has one
 * object for each run. */
#include "schemas/importers/reader.h"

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

static bool read_result(const json_t *result, struct imported_file *file, struct error *error)
{
    const char *name = reader_text(result, "name");
    name = name ? name : reader_text(result, "command");
    if (!name)
        return error_set(error, STATUS_BAD_INPUT, "it has no \"command\"");
    struct imported_benchmark *benchmark = reader_new_benchmark(file, name);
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
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!read_result(json_array_get(results, i), file, error))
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
