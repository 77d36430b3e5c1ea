/* Binary segmentation. Whether a stretch has a step is tested on ranks, which an outlier cannot
 * sway, against shuffles of the stretch. Where the step lies is then fitted to the values. */
#include "collator/stats/steps.h"

#include "schemas/util/alloc.h"
#include "schemas/util/random.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <string.h>

enum {
    SHUFFLES = 3999,
    LEAST_RUNS = 2, /* on each side of a step */
};

/* A step of this many times the typical deviation may use all of a test's alpha; a smaller one only
 * SMALL_STEP_ALPHA of it. */
#define LARGE_STEP 6.0
#define SMALL_STEP_ALPHA 0.25

/* A level that lasts to the end gets this part of alpha, and one that goes back gets the rest. */
#define LASTING_ALPHA 0.75

/* The values from `first` up to `end` differ from the others. */
struct window {
    size_t first;
    size_t end;
    double score; /* proportional to the square of the standardised rank sum */
};

/* Ranks less their mean. Ties share a rank. */
static void rank_values(const double *values, size_t count, double *ranks)
{
    for (size_t i = 0; i < count; i++) {
        ranks[i] = 0;
        for (size_t j = 0; j < count; j++)
            ranks[i] += (values[i] > values[j]) - (values[i] < values[j]);
    }
}

/* The best window that reaches the end or, unless `is_lasting`, the best that touches neither end.
 * `sums` has room for `count` + 1 values. */
static struct window find_window(const double *ranks, size_t count, bool is_lasting, double *sums)
{
    sums[0] = 0;
    for (size_t i = 0; i < count; i++)
        sums[i + 1] = sums[i] + ranks[i];
    struct window best = {0};
    /* Long inner windows are tried at fewer lengths, which keeps a long series quick. */
    for (size_t length = LEAST_RUNS; length + LEAST_RUNS <= count;
         length += is_lasting ? 1 : 1 + length / 8) {
        double weight = 1 / ((double)length * (double)(count - length));
        size_t last = count - length - (is_lasting ? 0 : LEAST_RUNS);
        for (size_t first = is_lasting ? last : LEAST_RUNS; first <= last; first++) {
            double sum = sums[first + length] - sums[first];
            if (sum * sum * weight > best.score)
                best = (struct window){first, first + length, sum * sum * weight};
        }
    }
    return best;
}

/* The chance that a shuffle scores as high as `window`; some value above `alpha` if it is that. */
static double shuffled_p(double *ranks, size_t count, bool is_lasting, struct window window,
                         double alpha, double *sums)
{
    uint64_t state = count;
    double p = 1.0 / (SHUFFLES + 1);
    for (int round = 0; round < SHUFFLES && p <= alpha; round++) {
        for (size_t i = count; i > 1; i--) {
            size_t other = random_below(&state, i);
            double rank = ranks[other];
            ranks[other] = ranks[i - 1];
            ranks[i - 1] = rank;
        }
        if (find_window(ranks, count, is_lasting, sums).score >= window.score)
            p += 1.0 / (SHUFFLES + 1);
    }
    return p;
}

static double median_of(const double *values, size_t count, double *scratch)
{
    return sort_median(memcpy(scratch, values, count * sizeof *values), count);
}

/* Moves a step from `start` to where the levels on its two sides fit the values best. `*is_large`
 * says whether it stands far out of the deviations from those levels. */
static size_t place_step(const double *values, size_t count, size_t start, bool *is_large,
                         double *scratch)
{
    double before = median_of(values, start, scratch);
    double after = median_of(values + start, count - start, scratch);
    double cost = 0;
    double least = INFINITY;
    for (size_t i = 1; i + LEAST_RUNS <= count; i++) {
        cost += fabs(values[i - 1] - before) - fabs(values[i - 1] - after);
        if (i >= LEAST_RUNS && cost < least) {
            least = cost;
            start = i;
        }
    }
    for (size_t i = 0; i < count; i++)
        scratch[i] = fabs(values[i] - (i < start ? before : after));
    *is_large = fabs(after - before) > LARGE_STEP * sort_median(scratch, count);
    return before != after ? start : 0;
}

/* The first value after a step, or 0 if there is no step of this kind. */
static size_t find_step(const double *values, size_t count, bool is_lasting, double alpha)
{
    SCOPED_FREE double *ranks = xcalloc(count, sizeof *ranks);
    SCOPED_FREE double *scratch = xcalloc(count + 1, sizeof *scratch);
    rank_values(values, count, ranks);
    struct window window = find_window(ranks, count, is_lasting, scratch);
    if (window.score == 0)
        return 0;
    bool is_large = false;
    size_t start = place_step(values, window.end, window.first, &is_large, scratch);
    alpha *= is_large ? 1 : SMALL_STEP_ALPHA;
    return shuffled_p(ranks, count, is_lasting, window, alpha, scratch) <= alpha ? start : 0;
}

void steps_find(const double *values, size_t count, double alpha, bool *starts)
{
    size_t start = find_step(values, count, true, LASTING_ALPHA * alpha);
    if (start == 0)
        start = find_step(values, count, false, (1 - LASTING_ALPHA) * alpha);
    if (start == 0)
        return;
    starts[start] = true;
    steps_find(values, start, alpha, starts);
    steps_find(values + start, count - start, alpha, starts + start);
}
