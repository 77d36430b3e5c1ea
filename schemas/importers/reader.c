#include "schemas/importers/reader.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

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
    size_t namesake = string_map_find(&file->names, name);
    if (namesake == STRING_MAP_NONE)
        return reader_benchmark(file, name);
    file->benchmarks[namesake].is_repeated = true;
    /* hyperfine's own report numbers its commands by position. */
    size_t number = file->format->lists_arms ? file->benchmark_count + 1
                                             : ++file->benchmarks[namesake].repeats + 1;
    const char *unique = name;
    while (imported_file_find(file, unique))
        unique = arena_printf(&file->arena, "%s #%zu", unique, number);
    struct imported_benchmark *benchmark = reader_benchmark(file, unique);
    benchmark->is_repeated = true;
    return benchmark;
}

/* Python prints an object with its address, which differs in every run. */
static void put_without_addresses(struct buffer *out, const char *text)
{
    for (const char *mark = strstr(text, " at 0x"); mark; mark = strstr(text, " at 0x")) {
        buffer_add(out, text, (size_t)(mark - text));
        text = mark + strlen(" at 0x");
        text += strspn(text, "0123456789abcdefABCDEF");
    }
    buffer_puts(out, text);
}

const char *reader_parameters(struct imported_file *file, const json_t *parameters)
{
    if (json_object_size(parameters) == 0)
        return NULL;
    SCOPED_FREE char *dump = alloc_check(json_dumps(parameters, JSON_SORT_KEYS));
    json_auto_t *sorted = json_loads(dump, 0, NULL);
    SCOPED(buffer_release) struct buffer text = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (sorted, key, value) {
        SCOPED_FREE char *other = alloc_check(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
        buffer_printf(&text, "%s%s=", text.length ? ", " : "", key);
        put_without_addresses(&text, json_is_string(value) ? json_string_value(value) : other);
    }
    return arena_strdup(&file->arena, buffer_text(&text));
}

static void make_identifier(const char *text, char identifier[METRIC_NAME_SIZE])
{
    snprintf(identifier, METRIC_NAME_SIZE, "%s%s",
             isdigit((unsigned char)*text) || !*text ? "_" : "", text);
    for (char *at = identifier; *at; at++)
        if (!isascii(*at) || !isalnum((unsigned char)*at))
            *at = '_';
}

static const struct imported_series *find_by_key(const struct imported_benchmark *benchmark,
                                                 const char *key)
{
    for (size_t i = 0; i < benchmark->series_count; i++)
        if (strcmp(benchmark->series[i].key, key) == 0)
            return &benchmark->series[i];
    return NULL;
}

const struct imported_series *reader_find_series(const struct imported_benchmark *benchmark,
                                                 const char *metric)
{
    const struct imported_series *series = find_by_key(benchmark, metric);
    return series ? series : imported_benchmark_find(benchmark, metric);
}

static struct imported_series *series_for(struct imported_file *file,
                                          struct imported_benchmark *benchmark, const char *metric,
                                          struct error *error)
{
    const struct imported_series *found = find_by_key(benchmark, metric);
    if (found)
        return &benchmark->series[found - benchmark->series];

    size_t count = benchmark->series_count;
    if (count == IMPORTED_METRIC_LIMIT) {
        error_format(error, STATUS_BAD_INPUT, "more than %d metrics", IMPORTED_METRIC_LIMIT);
        return NULL;
    }
    char identifier[METRIC_NAME_SIZE];
    make_identifier(metric, identifier);
    struct imported_series added = {.metric = arena_strdup(&file->arena, identifier),
                                    .key = arena_strdup(&file->arena, metric),
                                    .is_summary = true};
    for (int number = 2; imported_benchmark_find(benchmark, added.metric); number++)
        added.metric = arena_printf(&file->arena, "%s_%d", identifier, number);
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

enum imported_answer reader_repeated_name(struct imported_query query, struct error *error)
{
    error_format(error, STATUS_BAD_INPUT,
                 "several benchmarks are named \"%s\"; give each a name of its own",
                 query.benchmark);
    return IMPORTED_BROKEN;
}
