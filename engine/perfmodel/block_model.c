#include "engine/perfmodel/block_model.h"

#include "engine/terms/chunk.h"

#include <math.h>

static double growth_of(const struct pilot_series *series, const struct workload *work,
                        enum count kind)
{
    return fmax(work->counts[kind], 1) / fmax(pilot_series_in_blocks(series)->work.counts[kind], 1);
}

static double term_bytes(const struct workload *work)
{
    return packing_for((uint32_t)work->counts[COUNT_PEAK_SITES]).bytes;
}

double block_model_term_bytes(const struct pilot_series *series, const struct workload *work)
{
    const struct coefficients *coef = series->coef;
    double terms = pilot_series_in_blocks(series)->blocks.most_terms *
                   growth_of(series, work, COUNT_MOST_ROWS);
    double bytes = terms * term_bytes(work) * (1 + coef->chunk_slack);
    return bytes + fmin(bytes / 4, coef->slab_slack_bytes);
}

double block_model_peak_bytes(const struct pilot_series *series, enum bound bound,
                              const struct geometry *geometry)
{
    const struct coefficients *coef = series->coef;
    const struct workload *work = &series->workloads[bound];
    double ranks = geometry->ranks;
    double terms = block_model_term_bytes(series, work) / ranks *
                   (1 + coef->outlet_slack * log2(ranks * geometry->threads));
    /* A thread's cells grow to the largest bucket that it takes, and only one takes the largest. */
    const double powers[BOUND_COUNT] = {0, coef->bucket_power, coef->bucket_power_high};
    double scratch = pilot_series_in_blocks(series)->blocks.scratch_bytes *
                     pow(fmax(growth_of(series, work, COUNT_MOST_ROWS), 1), powers[bound]);
    double buffers = ranks > 1 ? fmin(2 * terms, coef->round_bytes) : 0;
    return terms + scratch * sqrt(geometry->threads) + buffers;
}

double block_model_seconds(const struct pilot_series *series, const struct workload *work,
                           const struct geometry *geometry)
{
    const struct coefficients *coef = series->coef;
    const struct pilot *pilot = pilot_series_in_blocks(series);
    double seconds = pilot->blocks.seconds * fmax(work_in_blocks(coef, work), 1) /
                     fmax(work_in_blocks(coef, &pilot->work), 1);
    double cores = (double)geometry_ranks_per_node(geometry) * geometry->threads;
    double workers = (double)geometry->ranks * geometry->threads;
    /* A window is not done before its largest bucket is. */
    double largest = pilot->blocks.largest_terms / fmax(pilot->blocks.moved_terms, 1) *
                     pow(growth_of(series, work, COUNT_MOST_ROWS), coef->bucket_power - 1);
    double unshared = profile_share_below(&work->rows, THREAD_POOL_WORK_TO_SHARE);
    double share = unshared + (1 - unshared) * fmax(1 / workers, fmin(largest, 1));
    return seconds * share * (1 + coef->core_loss * log2(cores));
}

struct block_traffic block_model_traffic(const struct pilot_series *series,
                                         const struct workload *work)
{
    const struct block_pilot *blocks = &pilot_series_in_blocks(series)->blocks;
    double steps = growth_of(series, work, COUNT_STEPS);
    double moved = blocks->moved_terms * growth_of(series, work, COUNT_ROW_STEPS) / steps;
    return (struct block_traffic){blocks->windows * steps, moved * term_bytes(work)};
}
