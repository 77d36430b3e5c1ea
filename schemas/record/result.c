#include "schemas/record/result.h"

#include "schemas/util/alloc.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <string.h>

bool metric_from_json(const char *name, const json_t *value, struct metric *metric)
{
    const char *text = json_string_value(value);
    int64_t integer = json_is_true(value) ? 1 : json_integer_value(value);
    double real = json_real_value(value);
    if (json_is_integer(value) || json_is_boolean(value) ||
        (text && number_parse_integer(text, &integer)))
        *metric = metric_integer(name, integer, REDUCTION_UNKNOWN);
    else if (json_is_real(value) || (text && number_parse_real(text, &real)))
        *metric = metric_real(name, real, REDUCTION_UNKNOWN);
    else
        return false;
    return true;
}

static bool not_a_number(const char *name, const json_t *value, struct place place,
                         struct error *error)
{
    SCOPED_FREE char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    error_format_at(error, place, "metric \"%s\" must be a finite number or null, not %.60s", name,
                    shown);
    text_make_valid(error->message);
    return false;
}

static bool read_metrics(const json_t *document, bool with_cases, struct place place,
                         struct arena *arena, struct metrics *metrics, struct error *error)
{
    json_t *values = json_object_get(document, "metrics");
    const json_t *reductions = json_object_get(document, "reductions");
    if (!json_is_object(values))
        return error_at(error, place, "no \"metrics\" object, such as {\"solve_seconds\": 1.5}");
    if (json_object_size(values) > RESULT_MAX_METRICS)
        return error_at(error, place, "more than the limit of %d metrics", RESULT_MAX_METRICS);
    metrics->capacity = json_object_size(values);
    metrics->items = arena_alloc(arena, metrics->capacity, sizeof *metrics->items);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (values, key, value) {
        size_t entry = text_identifier_length(key);
        if (!text_is_identifier(key) && !(with_cases && entry > 0 && key[entry] == '/'))
            return error_at(error, place,
                            "\"%s\" cannot name a metric; use letters, digits and _, as in "
                            "solve_seconds",
                            key);
        if (json_is_null(value))
            continue;
        const char *name = arena_strdup(arena, key);
        struct metric *metric = &metrics->items[metrics->count++];
        if (!metric_from_json(name, value, metric))
            return not_a_number(name, value, place, error);
        const json_t *reduction = json_object_get(reductions, key);
        int index = reduction ? text_index(reduction_names, json_string_value(reduction))
                              : REDUCTION_UNKNOWN;
        if (index < 0)
            return error_at(error, place,
                            "the reduction of \"%s\" must be sum, max, min, mean or one", name);
        metric->reduction = (enum reduction)index;
    }
    return true;
}

static bool read_config(const json_t *config, struct place place, struct arena *arena,
                        const char **text, struct error *error)
{
    if (!config || json_is_null(config))
        return true;
    if (!json_is_object(config))
        return error_at(error, place, "\"config\" must be an object");
    SCOPED_FREE char *dump = json_dumps(config, JSON_COMPACT);
    if (strlen(dump) > RESULT_MAX_CONFIG_BYTES)
        return error_at(error, place, "\"config\" is larger than the limit of %d MiB",
                        RESULT_MAX_CONFIG_BYTES >> 20);
    *text = arena_strdup(arena, dump);
    return true;
}

static bool read_members(const json_t *document, bool with_cases, const char *name,
                         struct arena *arena, struct result *result, struct error *error)
{
    struct place place = {.file = name};
    *result = (struct result){0};
    return read_metrics(document, with_cases, place, arena, &result->metrics, error) &&
           read_config(json_object_get(document, "config"), place, arena, &result->config, error);
}

bool result_members_from_json(const json_t *document, const char *name, struct arena *arena,
                              struct result *result, struct error *error)
{
    return read_members(document, true, name, arena, result, error);
}

void result_members_to_json(const struct result *result, json_t *document)
{
    json_t *values = json_object();
    json_t *reductions = json_object();
    for (size_t i = 0; i < result->metrics.count; i++) {
        const struct metric *metric = &result->metrics.items[i];
        json_object_set_new(values, metric->name,
                            metric->is_integer ? json_integer(metric->integer)
                                               : json_real_or_null(metric->real));
        if (metric->reduction != REDUCTION_UNKNOWN)
            json_object_set_new(reductions, metric->name,
                                json_string(reduction_names[metric->reduction]));
    }
    if (result->config)
        json_object_set_new(document, "config", json_loads(result->config, 0, NULL));
    json_object_set_new(document, "metrics", values);
    json_object_set_new(document, "reductions", reductions);
}

bool result_from_json(const json_t *document, const char *name, struct arena *arena,
                      struct result *result, struct error *error)
{
    if (json_object_get(document, "schema") &&
        !json_check_schema(document, RESULT_SCHEMA, name, error))
        return false;
    return read_members(document, false, name, arena, result, error);
}
