#include "collator/compare/compare.h"
#include "collator/stats/stats.h"

#include <math.h>

struct workspace workspace_create(const struct dataset *data, struct arena *arena)
{
    size_t most = 1;
    for (size_t i = 0; i < data->cell_count; i++)
        most = data->cells[i].rep_count > most ? data->cells[i].rep_count : most;
    return (struct workspace){
        .baseline = arena_alloc(arena, most, sizeof(struct value)),
        .arm = arena_alloc(arena, most, sizeof(struct value)),
        .reps = arena_alloc(arena, most, sizeof(struct dataset_rep *)),
        .reals = arena_alloc(arena, most, sizeof(double)),
        .more_reals = arena_alloc(arena, most, sizeof(double)),
    };
}

void measure_medians(struct comparison *comparison, struct workspace *space)
{
    if (comparison->baseline_samples > 0)
        comparison->baseline_median = value_median(space->baseline, comparison->baseline_samples);
    if (comparison->arm_samples > 0)
        comparison->arm_median = value_median(space->arm, comparison->arm_samples);
}

static struct sample sample_of(const struct value *sorted, size_t count, double *reals)
{
    for (size_t i = 0; i < count; i++)
        reals[i] = value_to_double(sorted[i]);
    return (struct sample){reals, count};
}

static void gather_samples(struct comparison *comparison, const struct dataset_cell *cell,
                           struct workspace *space)
{
    comparison->baseline_samples =
        dataset_series_values(cell, comparison->baseline, comparison->metric, space->baseline);
    comparison->arm_samples =
        dataset_series_values(cell, comparison->arm, comparison->metric, space->arm);
}

void measure_unpaired(struct comparison *comparison, const struct dataset *data,
                      struct workspace *space)
{
    const struct dataset_cell *cell = &data->cells[comparison->cell];
    gather_samples(comparison, cell, space);
    if (comparison->baseline_samples == 0 || comparison->arm_samples == 0) {
        comparison->obstacle = OBSTACLE_NO_DATA;
        return;
    }
    measure_medians(comparison, space);
    if (cell->series[comparison->arm].refusal) {
        comparison->obstacle = OBSTACLE_REFUSED;
        return;
    }
    struct sample baseline = sample_of(space->baseline, comparison->baseline_samples, space->reals);
    struct sample arm = sample_of(space->arm, comparison->arm_samples, space->more_reals);

    struct interval interval = {NAN, NAN, NAN, NAN};
    if (baseline.values[0] > 0 && arm.values[0] >= 0)
        interval = unpaired_ratio(baseline, arm, COMPARE_ALPHA);
    comparison->ratio = isfinite(interval.estimate) ? interval.estimate : NAN;

    /* A single value may be a tool's summary, and gives no variance to test with. */
    if (baseline.count == 1 || arm.count == 1) {
        comparison->obstacle = OBSTACLE_TOO_FEW;
        return;
    }
    if (isfinite(interval.high)) {
        comparison->low = interval.low;
        comparison->high = interval.high;
        comparison->coverage = interval.coverage;
    }
    struct rank_test test = unpaired_test(baseline, arm);
    comparison->p = test.p;
    comparison->direction = test.direction;

    /* For the tail, samples are paired in the order in which they were taken. */
    gather_samples(comparison, cell, space);
    measure_tail(comparison, space, baseline.count < arm.count ? baseline.count : arm.count);
}
