/* One observation of an arm against its baseline: a rep, or a block of a rep and its mirror. The
 * collator and the rule behind `reps: auto` both build theirs here, so they cannot disagree. */
#ifndef EVENARM_COLLATOR_COMPARE_PAIR_H
#define EVENARM_COLLATOR_COMPARE_PAIR_H

#include "collator/data/value.h"

struct pair {
    int direction; /* -1 if the arm is below the baseline, 1 if above, 0 for a tie */
    int sign;      /* of the baseline */
    double ratio;  /* NaN if the baseline is 0 */
};

struct pair pair_of_rep(struct value baseline, struct value arm);

/* Both reps' values, in any order. The ratio is the geometric mean of theirs, which cancels any
 * factor that goes with position. It is NaN unless all four values are of one sign or the arm's are
 * 0; the direction then comes from the sums. */
struct pair pair_of_block(const struct value baseline[2], const struct value arm[2]);

/* Ratios can be ordered and summarised only if all are finite and the baseline keeps one sign. */
bool pair_ratio_fits(struct pair pair, int sign);

/* Whether a ratio lies beyond the margin of equivalence: -1 below it, 1 above it, else 0. */
int ratio_against_margin(double ratio, double margin);

#endif
