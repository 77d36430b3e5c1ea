/* Compares each arm with its baseline. comparison_set_create() is the entry point; the rest is
 * shared by the files of this folder. */
#ifndef EVENARM_COLLATOR_COMPARE_COMPARE_H
#define EVENARM_COLLATOR_COMPARE_COMPARE_H

#include "collator/data/comparison.h"
#include "collator/data/value.h"
#include "collator/stats/stats.h"

struct campaign;
struct record;

/* Call it after the refusals in `data` are set. With a NULL campaign, every metric is compared with
 * the default settings. Free the result with comparison_set_destroy(). */
struct comparison_set *comparison_set_create(const struct dataset *data,
                                             const struct campaign *campaign);

/* Families: the comparisons that are corrected together, known from the campaign alone. */

/* There is one family for each enum unit. */
#define FAMILY_COUNT 3
const char *family_name(enum unit unit); /* such as "time comparisons" */

/* The metrics of `compare`, then those that only `exact` names. NULL past the last. */
const char *family_metric(const struct campaign *campaign, size_t index);

/* A copy of the campaign whose selectors are expanded to the metrics that two arms or more have in
 * one rep. `records` has one for each arm. The copy lives in `arena`, and borrows from `campaign`.
 */
const struct campaign *family_expand(const struct campaign *campaign, const struct record *records,
                                     struct arena *arena);

enum comparison_test family_test(const struct campaign *campaign, const char *metric);

/* The number of tested comparisons of metrics in `unit`, over all cells and arms. */
size_t family_size(const struct campaign *campaign, enum unit unit);

/* The raw p below which a comparison is significant, whatever the others in its family give. */
double family_alpha(const struct campaign *campaign, enum unit unit);

enum sign_rule family_sign_rule(enum comparison_test test);
size_t family_reps_per_pair(enum comparison_test test);

/* The fewest reps that can give a p below `alpha`. */
size_t family_reps_needed(enum comparison_test test, double alpha);

/* One observation of an arm against its baseline: a rep, or a block of a rep and its mirror. The
 * collator and the rule behind `reps: auto` both build theirs here, so they cannot disagree. */

struct pair {
    int direction; /* -1 if the arm is below the baseline, 1 if above, 0 for a tie */
    int sign;      /* of the baseline */
    double ratio;  /* NaN if the baseline is 0 */
};

/* Takes the values of a block's two reps. The ratio is the geometric mean of the two reps' ratios,
 * which cancels a factor that depends on position. The ratio is NaN if the baseline is 0 or changes
 * sign, or if a rep's ratio is negative; the direction then comes from the sums. */
struct pair pair_of_block(const struct value baseline[2], const struct value arm[2]);

/* Ratios can be ordered and summarised only if all are finite and the baseline keeps one sign. */
bool pair_ratio_fits(struct pair pair, int sign);

/* Whether a ratio lies beyond the margin of equivalence: -1 below it, 1 above it, else 0. */
int pair_against_margin(double ratio, double margin);

/* Whether a ratio breaks a gate's limit: (ratio - 1) * direction > bound. */
bool pair_is_beyond(double ratio, int direction, double bound);

/* The measure_ functions fill in one comparison up to its raw p. Its verdict depends on the rest of
 * its family, and is set by judge_verdicts(). */

/* Scratch arrays with an entry for each rep of the largest cell, reused for every comparison. */
struct workspace {
    struct value *baseline;
    struct value *arm;
    const struct dataset_rep **reps; /* where each of those values came from */
    double *reals;
    double *more_reals;
    struct arena *kept; /* where a comparison's `ratios` are kept */
};

/* The arrays are allocated in `arena`. */
struct workspace workspace_create(const struct dataset *data, struct arena *arena);

/* Sets both medians from the first `baseline_samples` and `arm_samples` values, and sorts those. */
void measure_medians(struct comparison *comparison, struct workspace *space);

void measure_paired(struct comparison *comparison, const struct dataset *data,
                    struct workspace *space);

void measure_unpaired(struct comparison *comparison, const struct dataset *data,
                      struct workspace *space);

/* A rep is an outlier if its ratio is TAIL_OUTLIER times above or below the usual one, and a far
 * outlier from TAIL_FAR times. */
#define TAIL_OUTLIER 1.25
#define TAIL_FAR 1.5
#define TAIL_LEAST_REPS 3

/* Tests the outliers among the first `count` values of both arms, which must still be in the order
 * of their reps. It needs the comparison's ratio, and overwrites the workspace's reals. */
void measure_tail(struct comparison *comparison, struct workspace *space, size_t count);

/* Verdicts and notes, which need the whole set. */

/* Fills the set's geometric means. */
void measure_means(struct comparison_set *set);

/* Corrects the tails for their number, and sets the evidence of each. */
void judge_tails(struct comparison_set *set);

/* Corrects each family, and gives every comparison its verdict, or the reason that it has none. */
void judge_verdicts(struct comparison_set *set);

/* Sets the noise floors, and writes the notes. */
void judge_notes(struct comparison_set *set, const struct dataset *data);

#endif
