#include "harness/extract/extract.h"

#include "harness/extract/internal.h"
#include "harness/process/words.h"
#include "schemas/record/result.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Indexes in `extraction.files`. The files that the campaign names follow these. */
enum {
    FROM_RESULT,
    FROM_STDOUT,
    FROM_STDERR,
    FIXED_FILES,
};

struct extraction {
    struct scope scope;
    const char *directory;
    struct output_file *files;
    size_t file_count;
    struct words warnings;
    struct arena arena;
};

/* The file that a template names, added if it is new. NULL on failure. */
static struct output_file *file_for(struct extraction *extraction, const char *template,
                                    struct error *error)
{
    struct arena *arena = &extraction->arena;
    if (!extraction->directory)
        extraction->directory = scope_directory(&extraction->scope, arena, error);
    const char *name =
        extraction->directory ? scope_expand(&extraction->scope, template, arena, error) : NULL;
    if (!name)
        return NULL;
    const char *path =
        *name == '/' ? name : arena_printf(arena, "%s/%s", extraction->directory, name);
    for (size_t i = FIXED_FILES; i < extraction->file_count; i++)
        if (strcmp(extraction->files[i].path, path) == 0)
            return &extraction->files[i];
    extraction->files[extraction->file_count] = (struct output_file){.path = path, .name = name};
    return &extraction->files[extraction->file_count++];
}

static bool note_file(struct extraction *extraction, const char *template, bool is_text,
                      struct error *error)
{
    if (!template)
        return true;
    struct output_file *file = file_for(extraction, template, error);
    return file && output_file_note(file, is_text, error);
}

struct extraction *extraction_create(const struct scope *scope, struct error *error)
{
    const struct campaign *campaign = scope->campaign;
    struct extraction *extraction = xmalloc(sizeof *extraction);
    *extraction = (struct extraction){.scope = *scope, .file_count = FIXED_FILES};
    extraction->warnings.arena = &extraction->arena;
    size_t most = FIXED_FILES + campaign->metric_count + campaign->expectation_count;
    extraction->files = arena_alloc(&extraction->arena, most, sizeof *extraction->files);
    extraction->files[FROM_RESULT] =
        (struct output_file){.path = scope->result, .name = "EVENARM_RESULT"};
    extraction->files[FROM_STDOUT].name = "standard output";
    extraction->files[FROM_STDERR].name = "standard error";

    bool noted = true;
    for (size_t i = 0; noted && i < campaign->metric_count; i++)
        noted = note_file(extraction, campaign->metrics[i].file,
                          campaign->metrics[i].source == METRIC_FROM_TEXT_FILE, error);
    for (size_t i = 0; noted && i < campaign->expectation_count; i++)
        noted = note_file(extraction, campaign->expectations[i].file, false, error);
    if (noted)
        return extraction;
    extraction_destroy(extraction);
    return NULL;
}

void extraction_destroy(struct extraction *extraction)
{
    if (!extraction)
        return;
    for (size_t i = 0; i < extraction->file_count; i++)
        output_file_release(&extraction->files[i]);
    arena_release(&extraction->arena);
    free(extraction);
}

static const char *expand(struct extraction *extraction, const char *template, struct error *error)
{
    return scope_expand(&extraction->scope, template, &extraction->arena, error);
}

static enum imported_answer read_pointer(struct extraction *extraction, const json_t *document,
                                         const struct campaign_metric *wanted,
                                         struct metric *metric, struct error *error)
{
    const char *pointer = expand(extraction, wanted->pointer, error);
    if (!pointer)
        return IMPORTED_BROKEN;
    const json_t *value = select_by_pointer(document, pointer, error);
    if (!value)
        return IMPORTED_ABSENT;
    if (metric_from_json(wanted->name, value, metric))
        return IMPORTED_FOUND;
    error_format(error, STATUS_INCOMPLETE, "%s is %s", pointer,
                 json_is_null(value) ? "null" : "not a finite number");
    return json_is_null(value) ? IMPORTED_ABSENT : IMPORTED_BROKEN;
}

static const struct importer *format_of(const struct campaign_metric *wanted,
                                        const json_t *document)
{
    bool is_pytest = wanted->source == METRIC_FROM_SUITE
                         ? importer_pytest_benchmark.matches(document)
                         : wanted->source == METRIC_FROM_PYTEST_BENCHMARK;
    return is_pytest ? &importer_pytest_benchmark : &importer_google_benchmark;
}

/* A benchmark's own name may hold a "*", as in BM_copy<char*>. Such a name is no glob. */
static enum imported_answer read_benchmark_cases(const json_t *document,
                                                 struct imported_query query,
                                                 struct case_list *cases, bool *is_one,
                                                 struct error *error)
{
    struct imported_file *file =
        imported_file_create(document, &(struct imported_options){0}, error);
    if (!file)
        return IMPORTED_BROKEN;
    for (size_t i = 0; i < file->benchmark_count; i++)
        *is_one |= strlen(query.benchmark) > 1 &&
                   text_ends_with(file->benchmarks[i].name, query.benchmark);
    enum imported_answer answer =
        *is_one ? IMPORTED_FOUND
                : suite_read_cases(&(struct suite_file){document, file}, query, cases, error);
    imported_file_destroy(file);
    return answer;
}

static enum imported_answer read_benchmark(struct extraction *extraction, const json_t *document,
                                           const struct campaign_metric *wanted,
                                           struct metric *metric, struct case_list *cases,
                                           struct error *error)
{
    const struct importer *format = format_of(wanted, document);
    struct imported_query query = {expand(extraction, wanted->benchmark, error), wanted->field};
    if (!query.benchmark || !importer_check_name(format, document, error))
        return IMPORTED_BROKEN;
    if (wanted->has_cases) {
        bool is_one = false;
        enum imported_answer answer = read_benchmark_cases(document, query, cases, &is_one, error);
        if (!is_one)
            return answer;
    }
    double value = 0;
    enum imported_answer answer = format->pick(document, NULL, query, &value, error);
    *metric = imported_is_count(wanted->name, value)
                  ? metric_integer(wanted->name, (int64_t)value, REDUCTION_UNKNOWN)
                  : metric_real(wanted->name, value, REDUCTION_UNKNOWN);
    return answer;
}

/* Fills `cases` if the entry gives any, and otherwise `metric`. */
static enum imported_answer read_metric(struct extraction *extraction,
                                        const struct campaign_metric *wanted, struct metric *metric,
                                        struct case_list *cases, struct error *error)
{
    struct output_file *file =
        wanted->file
            ? file_for(extraction, wanted->file, error)
            : &extraction->files[wanted->source == METRIC_FROM_STDOUT ? FROM_STDOUT : FROM_STDERR];
    if (!file)
        return IMPORTED_BROKEN;
    enum imported_answer answer =
        wanted->pattern ? output_file_read_text(file, error) : output_file_read_json(file, error);
    if (answer == IMPORTED_ABSENT && wanted->source == METRIC_FROM_SUITE) {
        file = &extraction->files[FROM_STDOUT];
        answer = suite_read_printed(file, error);
    }
    if (answer != IMPORTED_FOUND)
        return answer;

    if (wanted->column)
        answer = printed_table_read(wanted, file->text, file->text_length, cases, error);
    else if (wanted->pattern)
        answer = select_by_pattern(wanted->pattern, wanted->take, file->text, file->text_length,
                                   metric, error);
    else if (wanted->source == METRIC_FROM_POINTER)
        answer = read_pointer(extraction, file->json, wanted, metric, error);
    else
        answer = read_benchmark(extraction, file->json, wanted, metric, cases, error);
    if (answer != IMPORTED_FOUND)
        error_format_prefix(error, "%s", file->name);
    return answer;
}

/* Applies the campaign's name, reduction and scale. An integer scale keeps an integer exact. */
static bool describe_metric(struct metric *metric, const struct campaign_metric *wanted,
                            struct error *error)
{
    metric->name = wanted->name;
    if (wanted->over_ranks != REDUCTION_UNKNOWN)
        metric->reduction = wanted->over_ranks;
    metric->real *= wanted->scale;
    metric->is_integer &= imported_is_count("", wanted->scale);
    bool overflows =
        metric->is_integer &&
        __builtin_mul_overflow(metric->integer, (int64_t)wanted->scale, &metric->integer);
    return (!overflows && isfinite(metric->real)) ||
           error_set(error, STATUS_INCOMPLETE, "metric %s overflows when scaled", wanted->name);
}

static bool gather_cases(struct extraction *extraction, const struct campaign_metric *wanted,
                         const struct case_list *cases, struct metrics *metrics,
                         struct error *error)
{
    for (size_t i = 0; i < cases->names.count; i++) {
        struct metric metric = case_list_metric(cases, i, wanted->name);
        if (!describe_metric(&metric, wanted, error))
            return false;
        metric.name =
            arena_printf(&extraction->arena, "%s/%s", wanted->name, cases->names.texts[i]);
        metrics_set(metrics, metric, &extraction->arena);
    }
    return true;
}

static bool gather_declared(struct extraction *extraction, const struct campaign_metric *wanted,
                            struct metrics *metrics, struct error *error)
{
    struct metric metric = {0};
    SCOPED(case_list_release)
    struct case_list cases = {.take = wanted->take, .warnings = &extraction->warnings};
    if (wanted->source == METRIC_FROM_RESULT) {
        const struct metric *reported = metrics_find(metrics, wanted->name);
        if (!reported)
            return true;
        metric = *reported;
    } else {
        enum imported_answer answer = read_metric(extraction, wanted, &metric, &cases, error);
        if (answer != IMPORTED_FOUND)
            return (answer == IMPORTED_ABSENT && wanted->optional) ||
                   error_prefix(error, "metric %s", wanted->name);
    }
    if (cases.names.count > 0)
        return gather_cases(extraction, wanted, &cases, metrics, error);
    if (!describe_metric(&metric, wanted, error))
        return false;
    metrics_set(metrics, metric, &extraction->arena);
    return true;
}

static bool read_result(struct extraction *extraction, struct result *result, struct error *error)
{
    struct output_file *file = &extraction->files[FROM_RESULT];
    if (!file->path || !file_exists(file->path))
        return true;
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, STATUS_INCOMPLETE, "%s is not a regular file", file->name);
    size_t length = 0;
    SCOPED_FREE char *text = text_read(file->path, RESULT_MAX_BYTES, &length, error);
    file->json = text ? json_read_text(text, length, file->name, error) : NULL;
    return file->json &&
           result_from_json(file->json, file->name, &extraction->arena, result, error);
}

/* Numbers are compared as numbers, so 4, 4.0 and "4" all equal 4. Labels stay text: "1.10" is not
 * "1.1". */
static bool equals_text(const json_t *value, const char *text)
{
    int64_t integer = 0;
    double real = 0;
    if (json_is_string(value))
        return strcmp(json_string_value(value), text) == 0;
    if (json_is_integer(value) && number_parse_integer(text, &integer))
        return integer == json_integer_value(value);
    if (json_is_number(value))
        return number_parse_real(text, &real) && real == json_number_value(value);
    if (json_is_boolean(value))
        return strcmp(text, json_is_true(value) ? "true" : "false") == 0;
    return json_is_null(value) && strcmp(text, "null") == 0;
}

static bool check_expectation(struct extraction *extraction,
                              const struct campaign_expectation *expected, struct error *error)
{
    struct output_file *file = expected->file ? file_for(extraction, expected->file, error)
                                              : &extraction->files[FROM_RESULT];
    const char *pointer = file ? expand(extraction, expected->pointer, error) : NULL;
    const char *wanted = pointer ? expand(extraction, expected->equals, error) : NULL;
    if (!wanted || output_file_read_json(file, error) != IMPORTED_FOUND)
        return false;
    const json_t *value = select_by_pointer(file->json, pointer, error);
    if (!value)
        return error_prefix(error, "%s", file->name);
    if (equals_text(value, wanted))
        return true;
    SCOPED_FREE char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    return error_set(error, STATUS_INCOMPLETE,
                     "%s is the wrong result file: %s is %.200s, where this launch expects %s",
                     file->name, pointer, found, wanted);
}

static bool check_present(const struct extraction *extraction, const struct record *record,
                          const char *name, struct error *error)
{
    for (size_t i = 0; i < record->metrics.count; i++)
        if (metric_same_entry(record->metrics.items[i].name, name))
            return true;
    if (extraction->files[FROM_RESULT].json)
        return error_set(error, STATUS_INCOMPLETE,
                         "the result is partial: it lacks the expected metric %s", name);
    return error_set(
        error, STATUS_INCOMPLETE,
        "the expected metric %s is missing: the launch wrote nothing to EVENARM_RESULT", name);
}

static bool check_complete(const struct extraction *extraction, const struct record *record,
                           struct error *error)
{
    const struct campaign *campaign = extraction->scope.campaign;
    for (size_t i = 0; i < campaign->metric_count; i++)
        if (!campaign->metrics[i].optional &&
            !check_present(extraction, record, campaign->metrics[i].name, error))
            return false;
    for (size_t i = 0; i < campaign->expected_metrics.count; i++)
        if (!check_present(extraction, record, campaign->expected_metrics.items[i], error))
            return false;
    return true;
}

static void fill_record(const struct result *result, struct text_list read_warnings,
                        struct record *record, struct arena *arena)
{
    struct words warnings = {.list = record->warnings, .arena = arena};
    for (size_t i = 0; i < read_warnings.count; i++)
        words_add(&warnings, "%s", read_warnings.items[i]);
    for (size_t i = 0; i < result->metrics.count; i++) {
        struct metric metric = result->metrics.items[i];
        if (metrics_find(&record->metrics, metric.name))
            words_add(&warnings,
                      "the program's own %s is left out, since evenarm measures that; rename it",
                      metric.name);
        else
            metrics_set(&record->metrics, metric, arena);
    }
    record->warnings = warnings.list;
    record->config = result->config ? arena_strdup(arena, result->config) : NULL;
}

static bool collect(struct extraction *extraction, struct record *record, struct arena *arena,
                    struct error *error)
{
    const struct campaign *campaign = extraction->scope.campaign;
    struct result result = {0};
    if (!read_result(extraction, &result, error))
        return false;
    for (size_t i = 0; i < campaign->expectation_count; i++)
        if (!check_expectation(extraction, &campaign->expectations[i], error))
            return false;
    for (size_t i = 0; i < campaign->metric_count; i++)
        if (!gather_declared(extraction, &campaign->metrics[i], &result.metrics, error))
            return false;
    if (record->metrics.count + result.metrics.count > RESULT_MAX_METRICS)
        return error_set(error, STATUS_INCOMPLETE, "more than the limit of %d metrics",
                         RESULT_MAX_METRICS);
    fill_record(&result, extraction->warnings.list, record, arena);
    return check_complete(extraction, record, error);
}

bool extraction_collect(struct extraction *extraction, struct extraction_logs logs,
                        struct record *record, struct arena *arena, struct error *error)
{
    extraction->files[FROM_STDOUT].path = logs.out;
    extraction->files[FROM_STDERR].path = logs.err;
    if (collect(extraction, record, arena, error))
        return true;
    /* A bad file is a failure of the launch, not bad input from the user. */
    error->status = STATUS_INCOMPLETE;
    return false;
}
