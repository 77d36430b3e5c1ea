#include "engine/perfmodel/extrapolate.h"

#include "engine/terms/site_map.h"

#include <math.h>

/* How far a slope may be off. Steps in weight are few and uneven. */
#define COEFF_DOUBT 0.15
#define WEIGHT_DOUBT 0.3

/* A count that has lagged so far may yet grow at this share of the offers' rate. */
#define CATCH_UP 0.9

/* What a count that the circuit bounds loses of its slope, besides, while the limit doubles or the
 * weight takes a step. */
#define BOUNDED_FADE 0.15

/* Such a count rises in jumps, as the operator reaches another ring of sites. */
#define BOUNDED_JUMP 1.2

/* Against the rate at which the pilots reached them. */
#define SITES_RATE 0.85
#define SITES_A_WORD 32

/* Growth in min_coeff slows as the terms come up against the weight limit, and the more so the
 * faster its refusals rise. */
static struct fade_weights weights_of(const struct evidence *evidence)
{
    if (evidence->by_weight)
        return (struct fade_weights){.an_e_fold = 0.025, .longer = 0.5};
    const struct pilot *last = &evidence->pilots[evidence->count - 1];
    const double *position = &evidence->positions[evidence->count - 1];
    double rise = (last->refusals - last[-1].refusals) / (*position - position[-1]);
    return (struct fade_weights){
        .anyway = 0.035 * last->crowding + 1.3 * rise, .lately = 0.2, .longer = 0.2};
}

static void list_points(const struct evidence *evidence, enum count kind,
                        struct growth_point *points)
{
    for (size_t i = 0; i < evidence->count; i++)
        points[i] =
            (struct growth_point){evidence->positions[i], evidence->pilots[i].work.counts[kind]};
}

static void extend_counts(const struct evidence *evidence, double position,
                          struct workload *outlooks)
{
    struct growth_point points[EXTRAPOLATE_MAX_PILOTS] = {{0}};
    size_t count = evidence->count;
    /* Being a sum over all gates, the offers are the smoothest count, so all take their bend. */
    list_points(evidence, COUNT_OFFERS, points);
    struct growth_trend open = {growth_fade(points, count, weights_of(evidence)),
                                CATCH_UP * growth_steepest(points, count),
                                evidence->by_weight ? WEIGHT_DOUBT : COEFF_DOUBT};
    double step =
        evidence->by_weight ? points[count - 1].position - points[count - 2].position : M_LN2;
    struct growth_trend bounded = {open.fade + BOUNDED_FADE / step, 0, open.doubt};
    for (enum count kind = 0; kind < COUNT_KINDS; kind++) {
        double counts[BOUND_COUNT];
        list_points(evidence, kind, points);
        growth_extend(points, count, position, kind < COUNT_SITES ? open : bounded, counts);
        if (kind >= COUNT_SITES) {
            counts[BOUND_LOW] = points[count - 1].count;
            counts[BOUND_HIGH] *= BOUNDED_JUMP;
        }
        for (size_t i = 0; i < BOUND_COUNT; i++)
            outlooks[i].counts[kind] = round(counts[i]);
    }
}

/* Each ring of sites costs a term a like factor, so in min_coeff they grow along a line. */
static void extend_sites(const struct evidence *evidence, double position, enum count kind,
                         struct workload *outlooks)
{
    size_t last = evidence->count - 1;
    double reached = evidence->pilots[last].work.counts[kind];
    double rate = (reached - evidence->pilots[0].work.counts[kind]) /
                  (evidence->positions[last] - evidence->positions[0]);
    double *likely = &outlooks[BOUND_LIKELY].counts[kind];
    double *high = &outlooks[BOUND_HIGH].counts[kind];
    *likely = round(reached + SITES_RATE * fmax(rate, 0) * (position - evidence->positions[last]));
    *high = fmax(*high, round(*likely * BOUNDED_JUMP));
}

/* Terms widen by two words for every 64 sites, which can add half to the memory. Where it is a near
 * thing whether that many are reached, the likely width is weighted by the odds. */
static double words_at(const struct evidence *evidence, enum count kind,
                       const struct workload *outlooks, enum bound which_bound)
{
    double all = evidence->problem->sites;
    if (which_bound != BOUND_LIKELY)
        return (double)site_map_words((uint32_t)fmin(outlooks[which_bound].counts[kind], all));
    double reached = evidence->pilots[evidence->count - 1].work.counts[kind];
    double more = outlooks[BOUND_LIKELY].counts[kind] - reached;
    size_t most = site_map_words((uint32_t)fmin(outlooks[BOUND_HIGH].counts[kind], all));
    double likely = (double)site_map_words((uint32_t)reached);
    for (size_t words = (size_t)likely; words < most; words += 2) {
        double odds = pow(more / ((double)words * SITES_A_WORD + 0.5 - reached), 3);
        likely += 2 * odds / (1 + odds);
    }
    return likely;
}

static void apply_bounds(const struct evidence *evidence, const double *last, double *counts)
{
    counts[COUNT_SITES] = fmin(counts[COUNT_SITES], evidence->problem->sites);
    counts[COUNT_STEPS] = fmin(counts[COUNT_STEPS], (double)evidence->problem->gate_count);
    counts[COUNT_TURNS] = fmin(counts[COUNT_TURNS], evidence->rotations);
    counts[COUNT_LAYERS] = fmin(counts[COUNT_LAYERS], counts[COUNT_TURNS]);
    /* There are only 4^sites terms, and with the rows all else stops growing. */
    double room = pow(4, counts[COUNT_SITES]) / fmax(counts[COUNT_MOST_ROWS], 1);
    for (enum count kind = 0; room < 1 && kind < COUNT_SITES; kind++)
        counts[kind] = fmax(round(counts[kind] * room), last[kind]);
    counts[COUNT_TERMS] = fmin(counts[COUNT_TERMS], counts[COUNT_MOST_ROWS]);
}

void outlooks_foresee(const struct evidence *evidence, double position, struct workload *outlooks)
{
    const struct workload *last = &evidence->pilots[evidence->count - 1].work;
    extend_counts(evidence, position, outlooks);
    if (!evidence->by_weight) {
        extend_sites(evidence, position, COUNT_SITES, outlooks);
        extend_sites(evidence, position, COUNT_PEAK_SITES, outlooks);
    }
    for (enum bound which_bound = 0; which_bound < BOUND_COUNT; which_bound++) {
        struct workload *work = &outlooks[which_bound];
        double *counts = work->counts;
        work->peak_words = words_at(evidence, COUNT_PEAK_SITES, outlooks, which_bound);
        work->last_words = words_at(evidence, COUNT_SITES, outlooks, which_bound);
        apply_bounds(evidence, last->counts, counts);
        double steps = counts[COUNT_STEPS] / last->counts[COUNT_STEPS];
        double layers = counts[COUNT_LAYERS] / fmax(last->counts[COUNT_LAYERS], 1);
        work->rows = profile_stretch(&last->rows, steps, counts[COUNT_ROW_STEPS]);
        work->offers = profile_stretch(&last->offers, steps, counts[COUNT_OFFERS]);
        work->endpoints = profile_stretch(&last->endpoints, layers, counts[COUNT_ENDPOINTS]);
    }
}
