#include "schemas/importers/reader.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <ctype.h>
#include <stdio.h>

#define METRIC_NAME_SIZE 128

const char *reader_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void reader_keep(struct imported_file *file, const char **field, const char *text)
{
    if (text && !*field)
        *field = arena_strdup(&file->arena, text);
}

struct imported_benchmark *reader_benchmark(struct imported_file *file, const char *name)
{
    size_t index = string_map_add(&file->names, name);
    struct imported_benchmark added = {.name = file->names.texts[index]};
    if (index == file->benchmark_count)
        ARRAY_PUSH(file->benchmarks, file->benchmark_count, file->benchmark_capacity, added);
    return &file->benchmarks[index];
}

struct imported_benchmark *reader_new_benchmark(struct imported_file *file, const char *name)
{
    /* Numbering by position, not by repeat, keeps many equal names from costing quadratic time. */
    const char *unique = name;
    while (imported_file_find(file, unique))
        unique = arena_printf(&file->arena, "%s #%zu", unique, file->benchmark_count + 1);
    return reader_benchmark(file, unique);
}

static void make_identifier(const char *text, char identifier[METRIC_NAME_SIZE])
{
    snprintf(identifier, METRIC_NAME_SIZE, "%s%s",
             isdigit((unsigned char)*text) || !*text ? "_" : "", text);
    for (char *at = identifier; *at; at++)
        if (!isascii(*at) || !isalnum((unsigned char)*at))
            *at = '_';
}

const struct imported_series *reader_find_series(const struct imported_benchmark *benchmark,
                                                 const char *metric)
{
    char identifier[METRIC_NAME_SIZE];
    make_identifier(metric, identifier);
    return imported_benchmark_find(benchmark, identifier);
}

static struct imported_series *series_for(struct imported_file *file,
                                          struct imported_benchmark *benchmark, const char *metric,
                                          struct error *error)
{
    char identifier[METRIC_NAME_SIZE];
    make_identifier(metric, identifier);
    const struct imported_series *found = imported_benchmark_find(benchmark, identifier);
    if (found)
        return &benchmark->series[found - benchmark->series];

    size_t count = benchmark->series_count;
    if (count == IMPORTED_METRIC_LIMIT) {
        error_format(error, STATUS_BAD_INPUT, "more than %d metrics", IMPORTED_METRIC_LIMIT);
        return NULL;
    }
    struct imported_series added = {.metric = arena_strdup(&file->arena, identifier),
                                    .is_summary = true};
    ARRAY_PUSH(benchmark->series, benchmark->series_count, benchmark->series_capacity, added);
    return &benchmark->series[count];
}

bool reader_add(struct imported_file *file, struct imported_benchmark *benchmark,
                const char *metric, double value, enum reader_role role, struct error *error)
{
    struct imported_series *series = series_for(file, benchmark, metric, error);
    if (!series)
        return false;
    if (role != READER_SAMPLE && !series->is_summary)
        return true;
    if (role == READER_FALLBACK && series->count > 0)
        return true;
    if (series->is_summary)
        series->count = 0;
    ARRAY_PUSH(series->values, series->count, series->capacity, value);
    series->is_summary = role != READER_SAMPLE;
    return true;
}

bool reader_add_summary(struct imported_file *file, struct imported_benchmark *benchmark,
                        const char *metric, const json_t *summary, struct error *error)
{
    double value = 0;
    if (!imported_json_number(json_object_get(summary, "median"), &value) &&
        !imported_json_number(json_object_get(summary, "mean"), &value))
        return true;
    return reader_add(file, benchmark, metric, value, READER_FALLBACK, error);
}

bool reader_amount(const json_t *value, const char *key, size_t index, double *amount,
                   struct error *error)
{
    if (!imported_json_number(value, amount))
        return error_set(error, STATUS_BAD_INPUT, "%s[%zu] is not a finite number", key, index);
    if (*amount < 0)
        return error_set(error, STATUS_BAD_INPUT, "%s[%zu] is negative", key, index);
    return true;
}

enum imported_answer reader_no_choice(struct imported_query query, size_t matches,
                                      struct text_list names, struct error *error)
{
    const size_t shown = 5;
    SCOPED(buffer_release) struct buffer list = {0};
    for (size_t i = 0; i < names.count && i < shown; i++)
        buffer_printf(&list, "%s\"%s\"", i ? ", " : "", names.items[i]);
    if (names.count > shown)
        buffer_printf(&list, " and %zu more", names.count - shown);

    if (matches > 1)
        error_format(error, STATUS_BAD_INPUT, "`benchmark` must name one of %s",
                     buffer_text(&list));
    else if (list.length == 0)
        error_format(error, STATUS_BAD_INPUT, "it holds no benchmark");
    else
        error_format(error, STATUS_BAD_INPUT, "it has no benchmark \"%s\", only %s",
                     query.benchmark, buffer_text(&list));
    return matches > 1 ? IMPORTED_BROKEN : IMPORTED_ABSENT;
}
