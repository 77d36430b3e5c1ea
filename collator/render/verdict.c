/* A report as an evenarm.verdict/1. What is undefined is null. */
#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/render/explanation.h"
#include "collator/render/render.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/json.h"

#include <math.h>

static json_t *array_of(const struct report *report, size_t count,
                        json_t *(*item)(const struct report *report, size_t index))
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, item(report, i));
    return array;
}

static json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *json_median(struct value median, size_t samples)
{
    if (samples == 0)
        return json_null();
    return value_is_integer(median) ? json_integer(median.numerator)
                                    : json_real_or_null(value_to_double(median));
}

static json_t *json_bound(const struct comparison *item)
{
    if (item->bound == BOUND_NONE || !isfinite(item->bound_ratio))
        return json_null();
    return json_pack("{s:f}", item->bound == BOUND_ABOVE ? "at_least" : "at_most",
                     item->bound_ratio);
}

static json_t *json_tail(const struct tail *tail)
{
    if (tail->evidence == TAIL_NONE)
        return json_null();
    return json_pack("{s:o, s:o, s:b}", "reps", json_count(tail->reps), "ratio",
                     json_real_or_null(tail->ratio), "shown", tail->evidence == TAIL_SHOWN);
}

static json_t *json_better(enum better better)
{
    return better == BETTER_UNKNOWN ? json_null()
                                    : json_string(better == BETTER_LOWER ? "lower" : "higher");
}

static json_t *json_unit(struct metric_style style)
{
    static const char *const names[] = {
        [UNIT_NONE] = NULL, [UNIT_BYTES] = "B", [UNIT_SECONDS] = "s"};
    return json_text_or_null(style.label ? style.label : names[style.unit]);
}

static json_t *mean_json(const struct report *report, size_t index)
{
    const struct dataset_arm *arms = report->data->arms;
    const struct suite_mean *mean = &report->comparisons->means[index];
    bool has_interval = isfinite(mean->low) && isfinite(mean->high);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "baseline",
                     json_text_or_null(arms[mean->baseline].name), "arm",
                     json_text_or_null(arms[mean->arm].name), "metric",
                     json_text_or_null(mean->metric_name), "comparisons", json_count(mean->count),
                     "left_out", json_count(mean->left_out), "pairs", json_count(mean->pairs),
                     "ratio", json_real_or_null(mean->ratio), "interval",
                     has_interval ? json_pack("[f,f]", mean->low, mean->high) : json_null());
}

static json_t *lone_json(const struct report *report, size_t index)
{
    const struct dataset *data = report->data;
    const struct lone_case *lone = &report->comparisons->lone[index];
    return json_pack(
        "{s:o, s:o, s:o, s:o}", "cell", json_text_or_null(data->cells[lone->cell].name), "metric",
        json_text_or_null(lone->metric_name), "only_in",
        json_text_or_null(data->arms[lone->in_baseline ? lone->baseline : lone->arm].name),
        "not_in",
        json_text_or_null(data->arms[lone->in_baseline ? lone->arm : lone->baseline].name));
}

static void add_shown(json_t *array, const struct report *report, const struct dataset_cell *cell,
                      const char *name)
{
    const struct dataset *data = report->data;
    for (size_t arm = 0; arm < data->arm_count; arm++) {
        struct value median = {0};
        size_t reps = dataset_series_median(cell, arm, dataset_find_metric(data, name), &median);
        json_array_append_new(array,
                              json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "cell",
                                        json_text_or_null(cell->name), "arm",
                                        json_text_or_null(data->arms[arm].name), "metric",
                                        json_text_or_null(name), "median",
                                        json_median(median, reps), "reps", json_count(reps), "unit",
                                        json_unit(metric_style_of(report->campaign, name))));
    }
}

static json_t *shown_json(const struct report *report)
{
    json_t *array = json_array();
    for (size_t cell = 0; report->campaign && cell < report->data->cell_count; cell++)
        for (size_t i = 0; i < report->campaign->show.count; i++)
            add_shown(array, report, &report->data->cells[cell], report->campaign->show.items[i]);
    return array;
}

static json_t *json_turns(const struct turn_check *check)
{
    if (!check->applies || isnan(check->p))
        return json_null();
    return json_pack("{s:f, s:f, s:f, s:b}", "short_ratio", check->short_ratio, "long_ratio",
                     check->long_ratio, "p", check->p, "depends", check->depends);
}

static json_t *comparison_json(const struct report *report, size_t index)
{
    const struct dataset *data = report->data;
    const struct comparison *item = &report->comparisons->items[index];
    bool has_interval = isfinite(item->low) && isfinite(item->high);
    json_t *object = json_object();
    json_object_set_new(object, "cell", json_text_or_null(data->cells[item->cell].name));
    json_object_set_new(object, "baseline", json_text_or_null(data->arms[item->baseline].name));
    json_object_set_new(object, "arm", json_text_or_null(data->arms[item->arm].name));
    json_object_set_new(object, "metric", json_text_or_null(item->metric_name));
    json_object_set_new(object, "pairs", json_count(item->pairs));
    json_object_set_new(object, "lower", json_count(item->lower));
    json_object_set_new(object, "higher", json_count(item->higher));
    json_object_set_new(object, "ratio", json_real_or_null(item->ratio));
    json_object_set_new(object, "interval",
                        has_interval ? json_pack("[f,f]", item->low, item->high) : json_null());
    json_object_set_new(object, "test", json_string(comparison_test_name(item->test)));
    json_object_set_new(object, "p", json_real_or_null(item->p));
    json_object_set_new(object, "p_adjusted", json_real_or_null(item->p_adjusted));
    json_object_set_new(object, "verdict", json_string(verdict_name(item->verdict)));
    json_object_set_new(object, "outcome",
                        json_text_or_null(comparison_outcome_name(comparison_outcome(item))));
    json_object_set_new(object, "better", json_better(item->style.better));
    json_object_set_new(object, "unit", json_unit(item->style));
    json_object_set_new(object, "case", json_text_or_null(metric_case(item->metric_name)));
    json_object_set_new(object, "coverage", json_real_or_null(has_interval ? item->coverage : NAN));
    json_object_set_new(object, "family", json_count(item->family));
    json_object_set_new(object, "reps", json_count(item->arm_samples));
    json_object_set_new(object, "baseline_reps", json_count(item->baseline_samples));
    json_object_set_new(object, "median", json_median(item->arm_median, item->arm_samples));
    json_object_set_new(object, "baseline_median",
                        json_median(item->baseline_median, item->baseline_samples));
    json_object_set_new(object, "null_control", json_boolean(item->is_null));
    json_object_set_new(object, "obstacle",
                        json_text_or_null(comparison_obstacle_name(item->obstacle)));
    json_object_set_new(object, "reason", json_text_or_null(item->reason));
    json_object_set_new(object, "reps_needed",
                        item->reps_needed ? json_count(item->reps_needed) : json_null());
    json_object_set_new(object, "bound", json_bound(item));
    json_object_set_new(object, "position_effect", json_real_or_null(item->position_effect));
    json_object_set_new(object, "noise_floor", json_real_or_null(item->noise_floor));
    json_object_set_new(object, "tail", json_tail(&item->tail));
    json_object_set_new(object, "interleaved", json_boolean(item->interleaved));
    json_object_set_new(object, "turns", json_turns(&item->turns));
    json_object_set_new(object, "reps_to_resolve",
                        item->reps_to_resolve ? json_count(item->reps_to_resolve) : json_null());
    return object;
}

static json_t *assertion_json(const struct report *report, size_t index)
{
    const struct assertion_result *result = &report->assertions[index];
    json_t *object = json_object();
    json_object_set_new(object, "name", json_text_or_null(result->name));
    json_object_set_new(object, "holds", json_boolean(result->outcome == ASSERTION_HOLDS));
    json_object_set_new(object, "outcome", json_string(assertion_outcome_name(result->outcome)));
    json_object_set_new(object, "kind", json_string(result->kind));
    json_object_set_new(object, "precondition", json_boolean(result->is_precondition));
    json_object_set_new(object, "statement", json_text_or_null(result->statement));
    json_object_set_new(object, "detail", json_text_or_null(result->detail));
    json_object_set_new(object, "waiver", json_text_or_null(result->waiver));
    json_object_set_new(object, "in_doubt", json_boolean(result->in_doubt));
    return object;
}

static json_t *finding_json(const struct report *report, size_t index)
{
    const struct finding *finding = &report->findings[index];
    return json_pack("{s:s, s:s, s:o}", "kind", finding_kind_name(finding->kind), "topic",
                     finding->topic, "message", json_text_or_null(finding->message));
}

static json_t *note_json(const struct report *report, size_t index)
{
    const struct comparison_note *note = &report->comparisons->notes[index];
    return json_pack("{s:s, s:s, s:o}", "kind", note->is_warning ? "warning" : "note", "topic",
                     note->topic, "message", json_text_or_null(note->text));
}

static json_t *arm_json(const struct report *report, size_t index)
{
    const struct dataset_arm *arm = &report->data->arms[index];
    return json_pack("{s:o, s:o, s:o, s:b}", "name", json_text_or_null(arm->name), "identity",
                     json_text_or_null(arm->identity), "commit", json_text_or_null(arm->commit),
                     "null_control", arm->is_null);
}

static json_t *cell_json(const struct report *report, size_t index)
{
    const struct dataset_cell *cell = &report->data->cells[index];
    return json_pack("{s:o, s:o, s:o}", "name", json_text_or_null(cell->name), "planned",
                     json_count(cell->planned), "obtained", json_count(cell->obtained));
}

static json_t *outcome_json(const struct report *report, size_t index)
{
    const struct prediction_outcome *outcome = &report->outcomes[index];
    const struct predicted_metric *metric = outcome->metric;
    json_t *object = json_object();
    json_object_set_new(object, "cell", json_text_or_null(outcome->prediction->cell));
    json_object_set_new(object, "arm", json_text_or_null(outcome->prediction->arm));
    json_object_set_new(object, "metric", json_text_or_null(metric->name));
    json_object_set_new(object, "predicted", json_real_or_null(metric->value));
    json_object_set_new(object, "range",
                        metric->ranged ? json_pack("[f,f]", metric->low, metric->high)
                                       : json_null());
    json_object_set_new(object, "exact", json_boolean(metric->exact));
    json_object_set_new(object, "measured", json_real_or_null(outcome->measured));
    json_object_set_new(object, "missed", json_boolean(outcome->missed));
    json_object_set_new(object, "fingerprint", json_text_or_null(outcome->prediction->fingerprint));
    return object;
}

json_t *report_verdict(const struct report *report)
{
    const struct dataset *data = report->data;
    const struct comparison_set *set = report->comparisons;
    json_t *object = json_object();
    json_object_set_new(object, "schema", json_string("evenarm.verdict/1"));
    json_object_set_new(object, "complete", json_boolean(report->complete));
    json_object_set_new(object, "status", json_integer(report->status));
    json_object_set_new(object, "campaign", json_text_or_null(data->name));
    json_object_set_new(object, "run", json_text_or_null(data->run));
    json_object_set_new(object, "values_checksum", json_string(dataset_checksum(data).text));
    json_object_set_new(object, "paired", json_boolean(data->paired));
    json_object_set_new(object, "correction", json_string(set->corrected ? "holm" : "none"));
    json_object_set_new(object, "margin", json_real_or_null(set->margin));
    json_object_set_new(object, "arms", array_of(report, data->arm_count, arm_json));
    json_object_set_new(object, "cells", array_of(report, data->cell_count, cell_json));
    json_object_set_new(object, "comparisons", array_of(report, set->count, comparison_json));
    json_object_set_new(object, "geometric_means", array_of(report, set->mean_count, mean_json));
    json_object_set_new(object, "lone_cases", array_of(report, set->lone_count, lone_json));
    json_object_set_new(object, "shown", shown_json(report));
    json_object_set_new(object, "assertions",
                        array_of(report, report->assertion_count, assertion_json));
    json_object_set_new(object, "findings", array_of(report, report->finding_count, finding_json));
    json_object_set_new(object, "notes", array_of(report, set->note_count, note_json));
    json_object_set_new(object, "predictions",
                        array_of(report, report->outcome_count, outcome_json));
    verdict_add_growth(object, report);
    explanation_to_json(data, object);
    return object;
}
