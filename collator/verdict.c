/* A report as an evenarm.verdict/1. What is undefined is null. */
#include "collator/compare/compare.h"
#include "collator/data/predicted.h"
#include "collator/data/report.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"

#include <math.h>

struct member {
    const char *key;
    json_t *value; /* NULL if memory was short */
};

/* Takes over the values. */
static json_t *object_of(const struct member *members, size_t count)
{
    json_t *object = json_object();
    bool failed = false;
    for (size_t i = 0; i < count; i++)
        failed |= json_object_set_new(object, members[i].key, members[i].value) != 0;
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *array_of(const struct report *report, size_t count,
                        json_t *(*item)(const struct report *report, size_t index))
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(array, item(report, i)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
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

static json_t *comparison_json(const struct report *report, size_t index)
{
    const struct dataset *data = report->data;
    const struct comparison *item = &report->comparisons->items[index];
    bool has_interval = isfinite(item->low) && isfinite(item->high);
    const struct member members[] = {
        {"cell", json_text_or_null(data->cells[item->cell].name)},
        {"baseline", json_text_or_null(data->arms[item->baseline].name)},
        {"arm", json_text_or_null(data->arms[item->arm].name)},
        {"metric", json_text_or_null(item->metric_name)},
        {"pairs", json_count(item->pairs)},
        {"lower", json_count(item->lower)},
        {"higher", json_count(item->higher)},
        {"ratio", json_real_or_null(item->ratio)},
        {"interval", has_interval ? json_pack("[f,f]", item->low, item->high) : json_null()},
        {"test", json_string(comparison_test_name(item->test))},
        {"p", json_real_or_null(item->p)},
        {"p_adjusted", json_real_or_null(item->p_adjusted)},
        {"verdict", json_string(verdict_name(item->verdict))},
        {"coverage", json_real_or_null(has_interval ? item->coverage : NAN)},
        {"family", json_count(item->family)},
        {"reps", json_count(item->arm_samples)},
        {"baseline_reps", json_count(item->baseline_samples)},
        {"median", json_median(item->arm_median, item->arm_samples)},
        {"baseline_median", json_median(item->baseline_median, item->baseline_samples)},
        {"null_control", json_boolean(item->is_null)},
        {"obstacle", json_text_or_null(comparison_obstacle_name(item->obstacle))},
        {"reason", json_text_or_null(item->reason)},
        {"reps_needed", item->reps_needed ? json_count(item->reps_needed) : json_null()},
        {"bound", json_bound(item)},
        {"position_effect", json_real_or_null(item->position_effect)},
        {"noise_floor", json_real_or_null(item->noise_floor)},
    };
    return object_of(members, ARRAY_COUNT(members));
}

static json_t *assertion_json(const struct report *report, size_t index)
{
    const struct assertion_result *result = &report->assertions[index];
    const struct member members[] = {
        {"name", json_text_or_null(result->name)},
        {"holds", json_boolean(result->outcome == ASSERTION_HOLDS)},
        {"outcome", json_string(assertion_outcome_name(result->outcome))},
        {"kind", json_string(result->kind)},
        {"precondition", json_boolean(result->is_precondition)},
        {"statement", json_text_or_null(result->statement)},
        {"detail", json_text_or_null(result->detail)},
        {"waiver", json_text_or_null(result->waiver)},
    };
    return object_of(members, ARRAY_COUNT(members));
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
    const struct member members[] = {
        {"cell", json_text_or_null(outcome->prediction->cell)},
        {"arm", json_text_or_null(outcome->prediction->arm)},
        {"metric", json_text_or_null(metric->name)},
        {"predicted", json_real_or_null(metric->value)},
        {"range", metric->ranged ? json_pack("[f,f]", metric->low, metric->high) : json_null()},
        {"exact", json_boolean(metric->exact)},
        {"measured", json_real_or_null(outcome->measured)},
        {"missed", json_boolean(outcome->missed)},
        {"fingerprint", json_text_or_null(outcome->prediction->fingerprint)},
    };
    return object_of(members, ARRAY_COUNT(members));
}

json_t *report_verdict(const struct report *report)
{
    const struct dataset *data = report->data;
    const struct comparison_set *set = report->comparisons;
    const struct member members[] = {
        {"schema", json_string("evenarm.verdict/1")},
        {"complete", json_boolean(report->complete)},
        {"status", json_integer(report->status)},
        {"campaign", json_text_or_null(data->name)},
        {"run", json_text_or_null(data->run)},
        {"paired", json_boolean(data->paired)},
        {"correction", json_string(set->corrected ? "holm" : "none")},
        {"margin", json_real_or_null(set->margin)},
        {"arms", array_of(report, data->arm_count, arm_json)},
        {"cells", array_of(report, data->cell_count, cell_json)},
        {"comparisons", array_of(report, set->count, comparison_json)},
        {"assertions", array_of(report, report->assertion_count, assertion_json)},
        {"findings", array_of(report, report->finding_count, finding_json)},
        {"notes", array_of(report, set->note_count, note_json)},
        {"predictions", array_of(report, report->outcome_count, outcome_json)},
    };
    return object_of(members, ARRAY_COUNT(members));
}
