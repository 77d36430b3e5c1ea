#include "harness/predict/predict.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <math.h>

static const char *const fit_names[] = {
    [FIT_UNKNOWN] = "unknown", [FIT_SURE] = "yes", [FIT_DOUBTFUL] = "maybe", [FIT_NEVER] = "no"};

struct plan_totals {
    int64_t launches;
    struct predicted_range node_hours; /* of the cells whose time is known */
    size_t unknown;
};

static double node_hours(const struct cell_resources *resources, double seconds)
{
    return resources->nodes * seconds / 3600;
}

static struct plan_totals totals_of(const struct campaign_prediction *predicted)
{
    struct plan_totals totals = {0};
    for (size_t i = 0; i < predicted->campaign->cell_count; i++) {
        const struct cell_resources *resources = &predicted->cells[i];
        totals.launches += resources->launches;
        if (isnan(resources->seconds.likely)) {
            totals.unknown++;
            continue;
        }
        totals.node_hours.low += node_hours(resources, resources->seconds.low);
        totals.node_hours.likely += node_hours(resources, resources->seconds.likely);
        totals.node_hours.high += node_hours(resources, resources->seconds.high);
    }
    return totals;
}

static void add_row(struct table *table, const struct campaign_cell *cell,
                    const struct cell_resources *resources)
{
    SCOPED(buffer_release) struct buffer why = {0};
    enum fit fit = resources_fit(resources, cell, &why);
    double hours = node_hours(resources, resources->seconds.likely);
    char rounded[32];
    snprintf(rounded, sizeof rounded, hours < 100 ? "%.3g" : "%.0f", hours);
    table_add_text(table, cell->name);
    table_add_value(table, value_integer(resources->nodes), UNIT_NONE);
    table_add_value(table, value_integer(resources->launches), UNIT_NONE);
    table_add_real(table, resources->seconds.likely, UNIT_SECONDS);
    table_add_real(table, resources->seconds.high, UNIT_SECONDS);
    if (isfinite(hours))
        table_add_number(table, value_real(hours), UNIT_NONE, rounded);
    else
        table_add_missing(table);
    table_add_real(table, resources->node_bytes.likely, UNIT_BYTES);
    table_add_real(table, resources->node_bytes.high, UNIT_BYTES);
    table_add_text(table, fit_names[fit]);
    table_set_tone(table, fit == FIT_NEVER      ? TONE_BAD
                          : fit == FIT_DOUBTFUL ? TONE_WARN
                                                : TONE_PLAIN);
    if (why.length > 0)
        table_add_note(table, "%s: %s.", cell->name, buffer_text(&why));
}

void predict_fill_table(const struct campaign_prediction *predicted, struct table *table)
{
    static const char *const figures[] = {"nodes",          "launches",   "time",
                                          "time at most",   "node-hours", "node memory",
                                          "memory at most", NULL};
    const struct campaign *campaign = predicted->campaign;
    struct plan_totals totals = totals_of(predicted);
    table_add_column(table, "cell", ALIGN_LEFT);
    for (const char *const *title = figures; *title; title++)
        table_add_column(table, *title, ALIGN_RIGHT);
    table_add_column(table, "fits", ALIGN_LEFT);
    const char *most = campaign->auto_reps ? "at most " : "";
    if (totals.unknown < campaign->cell_count)
        table_set_title(table, "%s: %s%lld launches, %.3g node-hours (%.3g to %.3g)",
                        campaign->name, most, (long long)totals.launches, totals.node_hours.likely,
                        totals.node_hours.low, totals.node_hours.high);
    else
        table_set_title(table, "%s: %s%lld launches", campaign->name, most,
                        (long long)totals.launches);
    for (size_t i = 0; i < campaign->cell_count; i++)
        add_row(table, &campaign->cells[i], &predicted->cells[i]);
    if (totals.unknown > 0)
        table_add_note(table,
                       "The time of %zu cell%s is not known. Name a \"predictor\" that gives "
                       "wall_seconds, or an earlier run with --predict-from.",
                       totals.unknown, text_plural(totals.unknown));
}

static json_t *range_to_json(struct predicted_range span)
{
    if (!isfinite(span.high))
        return json_null();
    return json_pack("{s:f, s:f, s:f}", "low", span.low, "likely", span.likely, "high", span.high);
}

static json_t *json_cell(const struct campaign_cell *cell, const struct cell_resources *resources)
{
    SCOPED(buffer_release) struct buffer why = {0};
    enum fit fit = resources_fit(resources, cell, &why);
    json_t *object = json_pack(
        "{s:o, s:i, s:I, s:o, s:o, s:s, s:o}", "name", json_text_or_null(cell->name), "nodes",
        resources->nodes, "launches", (json_int_t)resources->launches, "seconds",
        range_to_json(resources->seconds), "node_bytes", range_to_json(resources->node_bytes),
        "fits", fit_names[fit], "reason", json_text_or_null(why.data));
    return object;
}

json_t *predict_to_json(const struct campaign_prediction *predicted)
{
    const struct campaign *campaign = predicted->campaign;
    struct plan_totals totals = totals_of(predicted);
    json_t *cells = json_array();
    json_auto_t *stored = predictions_to_json(&predicted->predictions);
    for (size_t i = 0; i < campaign->cell_count; i++)
        json_array_append_new(cells, json_cell(&campaign->cells[i], &predicted->cells[i]));
    json_t *document =
        json_pack("{s:s, s:o, s:I, s:o, s:o, s:O}", "schema", PLAN_SCHEMA, "campaign",
                  json_text_or_null(campaign->name), "launches", (json_int_t)totals.launches,
                  "node_hours", totals.unknown ? json_null() : range_to_json(totals.node_hours),
                  "cells", cells, "predictions", json_object_get(stored, "predictions"));
    return document;
}
