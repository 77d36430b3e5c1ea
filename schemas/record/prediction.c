#include "schemas/record/prediction.h"

#include "schemas/record/result.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

#define PREDICTIONS_MAX_BYTES (256 * MEBIBYTE)

static const struct json_member metric_members[] = {
    MEMBER(predicted_metric, name, TEXT, REQUIRED),
    MEMBER(predicted_metric, value, REAL, REQUIRED),
    MEMBER(predicted_metric, low, REAL, REQUIRED),
    MEMBER(predicted_metric, high, REAL, REQUIRED),
    MEMBER(predicted_metric, ranged, BOOL, OPTIONAL),
    MEMBER(predicted_metric, exact, BOOL, OPTIONAL),
    {0},
};

static const struct json_member file_members[] = {
    MEMBER(predictor_file, path, TEXT, REQUIRED),
    MEMBER(predictor_file, sha256, TEXT, REQUIRED),
    MEMBER(predictor_file, argument, INT, OPTIONAL),
    {0},
};

static const struct json_member prediction_members[] = {
    MEMBER(prediction, cell, TEXT, REQUIRED),
    MEMBER(prediction, arm, TEXT, REQUIRED),
    MEMBER(prediction, earlier_run, TEXT, OPTIONAL),
    MEMBER(prediction, command, TEXTS, OPTIONAL),
    MEMBER(prediction, environment, TEXTS, OPTIONAL),
    MEMBER(prediction, directory, TEXT, OPTIONAL),
    MEMBER(prediction, fingerprint, TEXT, OPTIONAL),
    MEMBER(prediction, planning_seconds, REAL, OPTIONAL),
    {0},
};

static json_t *prediction_to_json(const struct prediction *item)
{
    json_t *object = json_struct_to_json(NULL, prediction_members, item);
    json_t *lists = json_pack(
        "{s:o, s:o, s:o}", "estimator",
        json_struct_to_array(file_members, item->estimator, item->estimator_count,
                             sizeof *item->estimator),
        "inputs",
        json_struct_to_array(file_members, item->inputs, item->input_count, sizeof *item->inputs),
        "metrics",
        json_struct_to_array(metric_members, item->metrics, item->metric_count,
                             sizeof *item->metrics));
    json_object_update_new(object, lists);
    return object;
}

json_t *predictions_to_json(const struct predictions *predictions)
{
    json_t *items = json_array();
    for (size_t i = 0; i < predictions->count; i++)
        json_array_append_new(items, prediction_to_json(&predictions->items[i]));
    return json_pack("{s:s, s:o}", "schema", PREDICTIONS_SCHEMA, "predictions", items);
}

/* An input's hash is used as a folder name, and its `argument` as an index into the command. */
static bool check_inputs(const struct prediction *item, const char *name, struct error *error)
{
    for (size_t i = 0; i < item->input_count; i++) {
        const struct predictor_file *input = &item->inputs[i];
        if (input->argument < 1 || (size_t)input->argument >= item->command.count ||
            strlen(input->sha256) != 64 || strspn(input->sha256, "0123456789abcdef") != 64)
            return error_at(error, (struct place){.file = name},
                            "the input %s has no SHA-256, or no place in the command", input->path);
    }
    return true;
}

static bool prediction_from_json(const json_t *object, const char *name, struct arena *arena,
                                 struct prediction *item, struct error *error)
{
    if (!json_struct_from_json(prediction_members, object, name, arena, item, error))
        return false;
    item->estimator =
        json_struct_from_array(file_members, json_object_get(object, "estimator"),
                               sizeof *item->estimator, name, arena, &item->estimator_count, error);
    if (item->estimator)
        item->inputs =
            json_struct_from_array(file_members, json_object_get(object, "inputs"),
                                   sizeof *item->inputs, name, arena, &item->input_count, error);
    if (item->inputs)
        item->metrics =
            json_struct_from_array(metric_members, json_object_get(object, "metrics"),
                                   sizeof *item->metrics, name, arena, &item->metric_count, error);
    return item->inputs && item->metrics && check_inputs(item, name, error);
}

bool predictions_from_json(const json_t *document, const char *name,
                           struct predictions *predictions, struct error *error)
{
    const json_t *items = json_object_get(document, "predictions");
    if (!json_check_schema(document, PREDICTIONS_SCHEMA, name, error))
        return false;
    if (!json_is_array(items))
        return error_at(error, (struct place){.file = name}, "\"predictions\" must be a list");
    size_t count = json_array_size(items);
    predictions->items = arena_alloc(&predictions->arena, count, sizeof *predictions->items);
    for (size_t i = 0; i < count; i++)
        if (!prediction_from_json(json_array_get(items, i), name, &predictions->arena,
                                  &predictions->items[i], error))
            return false;
    predictions->count = count;
    return true;
}

bool predictions_read(const char *folder, struct predictions *predictions, struct error *error)
{
    const char *path = arena_printf(&predictions->arena, "%s/" PREDICTIONS_FILE, folder);
    if (!file_exists(path))
        return true;
    if (!file_check_regular(path, error))
        return false;
    json_auto_t *document = json_read_file(path, PREDICTIONS_MAX_BYTES, error);
    return document && predictions_from_json(document, path, predictions, error);
}

const struct predicted_metric *prediction_find(const struct prediction *prediction,
                                               const char *metric)
{
    for (size_t i = 0; prediction && metric && i < prediction->metric_count; i++)
        if (strcmp(prediction->metrics[i].name, metric) == 0)
            return &prediction->metrics[i];
    return NULL;
}

static struct predicted_metric *own_metric(struct prediction *prediction, const char *name)
{
    const struct predicted_metric *found = prediction_find(prediction, name);
    return found ? prediction->metrics + (found - prediction->metrics) : NULL;
}

static bool take_ranges(struct prediction *prediction, json_t *ranges, struct place place,
                        struct error *error)
{
    if (ranges && !json_is_object(ranges))
        return error_at(error, place, "\"ranges\" must map metrics to [low, high]");
    const char *name = NULL;
    json_t *range = NULL;
    json_object_foreach (ranges, name, range) {
        struct predicted_metric *metric = own_metric(prediction, name);
        if (!metric)
            return error_at(error, place, "\"ranges\" has \"%s\", which is no metric", name);
        metric->ranged = true;
        if (json_unpack(range, "[FF!]", &metric->low, &metric->high) != 0 ||
            metric->low > metric->value || metric->high < metric->value)
            return error_at(error, place, "the range of \"%s\" must be [low, high] around %g", name,
                            metric->value);
    }
    return true;
}

static bool take_exact(struct prediction *prediction, const json_t *names, struct place place,
                       struct error *error)
{
    bool ok = !names || json_is_array(names);
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        struct predicted_metric *metric =
            own_metric(prediction, json_string_value(json_array_get(names, i)));
        ok = metric && !metric->ranged;
        if (ok)
            metric->exact = true;
    }
    return ok || error_at(error, place, "\"exact\" must list metrics that have no range");
}

bool prediction_take_answer(struct prediction *prediction, const json_t *answer, const char *name,
                            struct arena *arena, struct error *error)
{
    struct result result = {0};
    struct place place = {.file = name};
    if (!result_from_json(answer, name, arena, &result, error))
        return false;
    prediction->metrics = arena_alloc(arena, result.metrics.count, sizeof *prediction->metrics);
    prediction->metric_count = result.metrics.count;
    for (size_t i = 0; i < result.metrics.count; i++) {
        const struct metric *metric = &result.metrics.items[i];
        prediction->metrics[i] = (struct predicted_metric){
            metric->name, metric->real, .low = metric->real, .high = metric->real};
    }
    if (!take_ranges(prediction, json_object_get(answer, "ranges"), place, error) ||
        !take_exact(prediction, json_object_get(answer, "exact"), place, error))
        return false;
    const struct predicted_metric *wall = prediction_find(prediction, "wall_seconds");
    const struct predicted_metric *peak = prediction_find(prediction, "peak_rss_bytes");
    return ((!wall || wall->low >= 0) && (!peak || peak->low >= 0)) ||
           error_at(error, place, "wall_seconds and peak_rss_bytes cannot be below zero");
}

bool predicted_metric_holds(const struct predicted_metric *metric, double measured)
{
    if (metric->exact || metric->ranged)
        return measured >= metric->low && measured <= metric->high;
    if (text_ends_with(metric->name, "_seconds"))
        return measured <= 2 * metric->value && metric->value <= 2 * measured;
    return fabs(metric->value - measured) <= 0.25 * fabs(measured);
}
