/* Compares a run's stored predictions with what it measured. */
#include "collator/data/report.h"
#include "schemas/util/alloc.h"
#include "schemas/util/sort.h"

#include <math.h>

/* `values` has room for every rep. */
static double find_measured(const struct dataset *data, const struct prediction_outcome *outcome,
                            double *values)
{
    const struct dataset_cell *cell = &data->cells[outcome->cell];
    const struct predicted_metric *predicted = outcome->metric;
    size_t count = dataset_series_reals(cell, outcome->arm,
                                        dataset_find_metric(data, predicted->name), values);
    double median = sort_median(values, count);
    if (count == 0 || unit_of_name(predicted->name) == UNIT_SECONDS)
        return median;
    double least = values[0];
    double most = values[count - 1];
    if (!predicted_metric_holds(predicted, most))
        return most;
    bool lower = predicted->value - least > most - predicted->value;
    return lower || !predicted_metric_holds(predicted, least) ? least : most;
}

static void add_outcomes(struct report *report, const struct prediction *prediction, size_t *misses)
{
    struct dataset *data = report->data;
    size_t cell = dataset_find_cell(data, prediction->cell);
    size_t arm = dataset_find_arm(data, prediction->arm);
    if (cell == DATASET_NONE || arm == DATASET_NONE)
        return;
    data->cells[cell].series[arm].prediction = prediction;
    SCOPED_FREE double *values = xcalloc(data->cells[cell].rep_count + 1, sizeof *values);
    for (size_t i = 0; i < prediction->metric_count; i++) {
        struct prediction_outcome *outcome = &report->outcomes[report->outcome_count++];
        *outcome =
            (struct prediction_outcome){cell, arm, prediction, .metric = &prediction->metrics[i]};
        outcome->measured = find_measured(data, outcome, values);
        outcome->missed = !isnan(outcome->measured) &&
                          !predicted_metric_holds(outcome->metric, outcome->measured);
        *misses += outcome->missed;
    }
}

void predictions_judge(struct report *report, const char *folder)
{
    struct predictions *predictions = &report->predictions;
    struct error error;
    if (!predictions_read(folder, predictions, &error)) {
        report_add_finding(report, FINDING_WARNING, "prediction", "%s", error.message);
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < predictions->count; i++)
        count += predictions->items[i].metric_count;
    report->outcomes = arena_alloc(&report->arena, count, sizeof *report->outcomes);
    size_t misses = 0;
    for (size_t i = 0; i < predictions->count; i++)
        add_outcomes(report, &predictions->items[i], &misses);
    if (misses > 0)
        report_add_finding(report, FINDING_WARNING, "prediction",
                           "%zu of %zu predictions missed; 'evenarm plan --replay DIR' "
                           "puts the same questions to the predictor again",
                           misses, report->outcome_count);
}
