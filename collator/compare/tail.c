/* Finds an arm that is far from its baseline in a minority of reps, which a median does not show.
 * docs/statistics.md gives the method. */
#include "collator/compare/compare.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <stdlib.h>

#define SUSPECTED_ALPHA 0.025
#define SHOWN_ALPHA 0.005

/* A lower tail needs this many times the evidence, since it is seldom what a user fears. */
#define LOWER_TAIL_COST 4

/* An outlier is kept as the logarithm of its ratio over the median ratio. */
static int compare_outliers(const void *first, const void *second)
{
    double left = fabs(*(const double *)first);
    double right = fabs(*(const double *)second);
    return (left < right) - (left > right);
}

/* If both arms have the same noise, each outlier's sign is a fair coin, whatever its size. Going
 * from the largest down, the likelihood of a biased coin over a fair one is then a martingale, so
 * the inverse of its maximum is a p. Returns the number of outliers up to that maximum. */
static size_t test_outliers(struct tail *tail, const double *outliers, size_t count)
{
    double strong = log(0.8); /* a coin that falls on the tail's side 95 times in 100 */
    double weak = log(0.2);   /* and one that does so 75 times */
    size_t best = 0;
    tail->p = 1;
    for (size_t i = 0; i < count; i++) {
        bool agrees = outliers[i] * tail->direction > 0;
        strong += agrees ? log(2 * 0.95) : log(2 * 0.05);
        weak += agrees ? log(2 * 0.75) : log(2 * 0.25);
        /* Outliers of one size have no order, so they are taken together. */
        if (i + 1 < count && fabs(outliers[i + 1]) == fabs(outliers[i]))
            continue;
        double p = 1 / (exp(strong) + exp(weak));
        if (p <= tail->p) {
            tail->p = p;
            best = i + 1;
        }
    }
    return best;
}

/* `sizes` is scratch with room for `count`. */
static struct tail tail_towards(int direction, const double *outliers, size_t count, double *sizes)
{
    struct tail tail = {.direction = direction};
    size_t taken = test_outliers(&tail, outliers, count);
    size_t opposed = 0;
    for (size_t i = 0; i < count; i++) {
        double size = outliers[i] * direction;
        opposed += size < 0;
        tail.unopposed += size >= log(TAIL_FAR);
        if (i < taken && size > 0)
            sizes[tail.reps++] = exp(outliers[i]);
    }
    tail.unopposed = opposed > 0 ? 0 : tail.unopposed;
    tail.ratio = sort_median(sizes, tail.reps);
    return tail;
}

void measure_tail(struct comparison *comparison, struct workspace *space, size_t count)
{
    double center = comparison->ratio;
    if (!(center > 0))
        return;
    double *outliers = space->more_reals;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        double expected = center * value_to_double(space->baseline[i]);
        double own = value_to_double(space->arm[i]);
        if (expected <= 0 || own < 0)
            continue;
        if (own >= expected * TAIL_OUTLIER || own * TAIL_OUTLIER <= expected)
            outliers[found++] = log(own / expected);
    }
    if (found < TAIL_LEAST_REPS)
        return;
    qsort(outliers, found, sizeof *outliers, compare_outliers);
    struct tail higher = tail_towards(1, outliers, found, space->reals);
    struct tail lower = tail_towards(-1, outliers, found, space->reals);
    comparison->tail = higher.p <= lower.p ? higher : lower;
    comparison->tail.was_tested = true;
    comparison->tail.of_reps = count;
    comparison->tail.ratio *= center;
}

/* Whether the tail is far from the baseline as well as from the median, and moves the mean by more
 * than the margin. */
static bool matters(const struct comparison *comparison, double margin)
{
    const struct tail *tail = &comparison->tail;
    double from_baseline = pow(tail->ratio, tail->direction);
    double from_median = pow(tail->ratio / comparison->ratio, tail->direction);
    return 2 * tail->reps <= tail->of_reps && from_baseline >= TAIL_OUTLIER &&
           (from_median - 1) * (double)tail->reps / (double)tail->of_reps > margin;
}

static enum tail_evidence evidence_of(const struct tail *tail, size_t family)
{
    double cost = (double)family * (tail->direction < 0 ? LOWER_TAIL_COST : 1);
    if (tail->p * cost < SHOWN_ALPHA)
        return TAIL_SHOWN;
    if (tail->p * cost < SUSPECTED_ALPHA)
        return TAIL_SUSPECTED;
    /* Whatever the rate of outliers, equal arms give three on one side and none on the other in
     * under 5% of runs, and each further one more than halves that. */
    return (double)tail->unopposed >= TAIL_LEAST_REPS + log2(cost) ? TAIL_SUSPECTED : TAIL_NONE;
}

void judge_tails(struct comparison_set *set)
{
    /* A comparison with too few outliers to test cannot raise a false alarm, so is not counted. */
    size_t family = 0;
    for (size_t i = 0; i < set->count; i++)
        family += set->items[i].tail.was_tested;
    for (size_t i = 0; i < set->count; i++) {
        struct comparison *comparison = &set->items[i];
        if (comparison->tail.was_tested && matters(comparison, set->margin))
            comparison->tail.evidence = evidence_of(&comparison->tail, family);
    }
}
