#include "collator/reference.h"
#include "harness/predict/predictor.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"

#include <string.h>

/* The range is that of the records, widened by this factor for another day and other nodes. */
static const struct {
    const char *name;
    double widening;
} predicted[] = {{"wall_seconds", 1.5}, {"peak_rss_bytes", 1.15}};

struct dataset *earlier_load(const char *path, const struct campaign *campaign, struct error *error)
{
    struct reference reference = {0};
    reference_load(
        &reference,
        &(struct reference_request){.path = path, .name = campaign->name, .before = "9999-12-31"},
        NULL);
    if (!reference.data)
        *error = reference.absence;
    return reference.data;
}

static bool has_same_variables(const struct dataset_cell *old, const struct dataset_cell *new)
{
    bool same = old->variable_count == new->variable_count;
    for (size_t i = 0; same && i < new->variable_count; i++) {
        const char *text =
            dataset_find_setting(old->variables, old->variable_count, new->variables[i].name);
        same = text && strcmp(text, new->variables[i].text) == 0;
    }
    return same;
}

void earlier_predict(const struct dataset *data, const struct dataset *outline, size_t cell,
                     size_t arm, struct prediction *prediction, struct arena *arena)
{
    size_t old_cell = dataset_find_cell(data, outline->cells[cell].name);
    size_t old_arm = dataset_find_arm(data, outline->arms[arm].name);
    if (old_cell == DATASET_NONE || old_arm == DATASET_NONE ||
        !has_same_variables(&data->cells[old_cell], &outline->cells[cell]))
        return;
    const struct dataset_cell *old = &data->cells[old_cell];
    SCOPED_FREE double *values = xcalloc(old->rep_count + 1, sizeof *values);
    prediction->earlier_run = arena_strdup(arena, data->run);
    prediction->metrics = arena_alloc(arena, ARRAY_COUNT(predicted), sizeof *prediction->metrics);
    for (size_t i = 0; i < ARRAY_COUNT(predicted); i++) {
        size_t count = dataset_series_reals(old, old_arm,
                                            dataset_find_metric(data, predicted[i].name), values);
        double median = sort_median(values, count);
        if (count > 0)
            prediction->metrics[prediction->metric_count++] = (struct predicted_metric){
                predicted[i].name, median, values[0] / predicted[i].widening,
                values[count - 1] * predicted[i].widening, .ranged = true};
    }
}
