#include "harness/bisect/split.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"

#include <math.h>

/* Until the reps run out, a side is dropped only with this much evidence that it holds less than
 * half of the change. */
#define DROP_EVIDENCE 5

/* Evidence beyond this changes no decision, and could overflow. */
#define OVERWHELMING 1e30

/* The evidence that values lie above `level` (`sign` 1) or below it (-1), by betting on each sign.
 * A bet grows with the size of its value, up to the typical size so far, so an outlier weighs no
 * more than an ordinary value. If the signs are fair coins whatever the sizes, the result has a
 * mean of 1, and ever reaches 1 / alpha with a chance of at most alpha.
 */
static double weigh(const double *values, size_t count, double level, int sign)
{
    static const double stakes[] = {0.2, 0.5, 0.95};
    const size_t stake_count = ARRAY_COUNT(stakes);
    double mean = 0;
    for (size_t j = 0; j < stake_count; j++) {
        double wealth = 1;
        double typical = 0;
        for (size_t i = 0; i < count && wealth < OVERWHELMING; i++) {
            double size = fabs(values[i] - level);
            if (size == 0)
                continue;
            typical +=
                typical > 0 ? (fmin(size, 2 * typical) - typical) / sqrt((double)i + 1) : size;
            wealth *= 1 + stakes[j] * sign * (values[i] - level) / fmax(size, typical);
        }
        mean += wealth / (double)stake_count;
    }
    return mean;
}

/* The change in each rep from commit `older` to commit `newer`. The caller frees it. */
static double *list_changes(const struct split_block *blocks, size_t count, int direction,
                            size_t older, size_t newer)
{
    double *changes = xcalloc(2 * count, sizeof *changes);
    for (size_t i = 0; i < 2 * count; i++) {
        const struct split_block *block = &blocks[i / 2];
        changes[i] = direction * (block->values[newer][i % 2] - block->values[older][i % 2]);
    }
    return changes;
}

static bool repeats_exactly(const struct split_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t commit = 0; commit < 3; commit++)
            for (size_t rep = 0; rep < 2; rep++)
                if (blocks[i].values[commit][rep] != blocks[0].values[commit][0])
                    return false;
    return count >= SPLIT_EXACT_BLOCKS;
}

enum split_side split_decide(const struct split_block *blocks, size_t count,
                             struct split_question question, bool is_last)
{
    bool is_exact = repeats_exactly(blocks, count);
    /* The wrong side is one that changes nothing, so that is the test which keeps to `alpha`. */
    double needed = is_exact ? 1 : 1 / question.alpha;
    /* Shares are of the median change, not of each rep's. Noise is skewed, and only the difference
     * of two launches is symmetric. */
    size_t reps = 2 * count;
    SCOPED_FREE double *wholes = list_changes(blocks, count, question.direction, 0, 2);
    double whole = fmax(0, sort_median(wholes, reps));
    bool changes[2];
    bool has_share[2];
    bool may_drop[2];
    for (size_t side = 0; side < 2; side++) {
        SCOPED_FREE double *parts = list_changes(blocks, count, question.direction, side, side + 1);
        changes[side] = weigh(parts, reps, 0, 1) > needed;
        has_share[side] = weigh(parts, reps, question.share * whole, 1) > needed;
        bool is_lesser = is_last || is_exact || weigh(parts, reps, whole / 2, -1) > DROP_EVIDENCE;
        may_drop[side] = is_lesser && sort_median(parts, reps) < question.share * whole;
    }
    if (has_share[0] && has_share[1])
        return SPLIT_BOTH;
    if (changes[0] && may_drop[1])
        return SPLIT_BEFORE;
    if (changes[1] && may_drop[0])
        return SPLIT_AFTER;
    return changes[0] && changes[1] && (is_last || is_exact) ? SPLIT_BOTH : SPLIT_UNDECIDED;
}

/* Each round starts a run, so the blocks grow by a third at a time. */
size_t split_next_count(size_t count, size_t most)
{
    size_t next = count + (count / 3 > SPLIT_EXACT_BLOCKS ? count / 3 : SPLIT_EXACT_BLOCKS);
    return next < most ? next : most;
}
