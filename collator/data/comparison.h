/* The results of comparing each arm with its baseline, for every cell and compared metric. compare/
 * computes them; docs/statistics.md gives the method. An undefined real is NaN, and a ratio is
 * always arm / baseline. */
#ifndef EVENARM_COLLATOR_DATA_COMPARISON_H
#define EVENARM_COLLATOR_DATA_COMPARISON_H

#include "collator/data/dataset.h"

#define COMPARE_ALPHA 0.05
#define COMPARE_DEFAULT_MARGIN 0.02

enum verdict {
    VERDICT_UNRESOLVED,
    VERDICT_LOWER,
    VERDICT_HIGHER,
    VERDICT_EQUIVALENT,
};

enum comparison_test {
    TEST_SIGN,         /* over reps */
    TEST_BLOCK_SIGN,   /* over blocks of a rep and its mirror */
    TEST_ANYTIME_SIGN, /* over blocks, and valid whenever the run stopped */
    TEST_EXACT,        /* the metric repeats identically, so there is no p and no interval */
    TEST_UNPAIRED,     /* Mann-Whitney, for imported samples */
};

/* Why a comparison is unresolved, if the cause is something other than noise. */
enum comparison_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_TOO_FEW, /* no outcome of this many reps could resolve it; see `reps_needed` */
    OBSTACLE_NO_DATA, /* no counted rep has the metric in both arms */
    OBSTACLE_REFUSED, /* identity or work differ */
    OBSTACLE_TIMEOUT, /* see `bound` */
    OBSTACLE_VARIES,  /* declared exact, but it does not repeat */
};

enum comparison_bound {
    BOUND_NONE,
    BOUND_ABOVE, /* the arm timed out: the ratio is at least `bound_ratio` */
    BOUND_BELOW, /* the baseline timed out: the ratio is at most `bound_ratio` */
};

enum tail_evidence {
    TAIL_NONE,
    TAIL_SUSPECTED,
    TAIL_SHOWN,
};

/* A minority of reps whose ratio lies far to one side of the median ratio. */
struct tail {
    enum tail_evidence evidence; /* after the correction; with TAIL_NONE, ignore the rest */
    bool was_tested;             /* there were enough outliers to test */
    int direction;               /* 1 if the arm is higher in them, -1 if lower */
    size_t reps;
    size_t of_reps;
    size_t unopposed; /* the far outliers, or 0 if any outlier lies on the other side */
    double ratio;     /* the median over `reps` */
    double p;
};

/* How the ratio of an interleaved comparison depends on the length of the turns. */
struct turn_check {
    bool applies; /* if false, ignore the rest */
    bool depends; /* the ratios at short and long turns differ by more than chance */
    double short_ratio;
    double long_ratio;
    double p;
    double
        low; /* what the ratio may be without turns; the comparison's interval holds this range */
    double high;
};

/* A verdict of `lower` or `higher`, read by the metric's `better`. */
enum comparison_outcome {
    OUTCOME_NONE,
    OUTCOME_BETTER,
    OUTCOME_WORSE,
};

/* How a metric's values are read and printed. */
struct metric_style {
    enum better better;
    enum unit unit;
    const char *label; /* the campaign's `unit`, or NULL */
};

struct campaign;

/* `campaign` may be NULL. The label is borrowed from it. */
struct metric_style metric_style_of(const struct campaign *campaign, const char *metric);

/* Sets the median of an arm's counted reps. Returns their number; with 0, there is no median. */
size_t dataset_series_median(const struct dataset_cell *cell, size_t arm, size_t metric,
                             struct value *median);

struct comparison {
    size_t cell; /* indexes into the data set */
    size_t baseline;
    size_t arm;
    size_t metric; /* DATASET_NONE if no launch has it */
    const char *metric_name;
    struct metric_style style;
    bool is_null; /* the arm is the null control */

    enum comparison_test test;
    size_t pairs;            /* what was tested: reps, or blocks; 0 when unpaired */
    size_t lower;            /* of those, how often the arm was below the baseline */
    size_t higher;           /* the rest are ties */
    int direction;           /* -1, 0 or 1: the sign of the difference, significant or not */
    size_t lacking;          /* counted reps in which either arm lacks the metric */
    size_t baseline_samples; /* launches that each median is taken over */
    size_t arm_samples;
    struct value baseline_median; /* valid if its count is not 0 */
    struct value arm_median;

    double ratio; /* NaN unless the baseline's values are of one sign and none is 0 */
    double low;   /* the interval of the ratio */
    double high;
    double coverage; /* of the interval: 0.95 or just above */
    double p;
    double p_adjusted; /* equal to p under `correction: none` */
    size_t family;     /* how many comparisons it was corrected with, itself included */
    enum verdict verdict;
    struct tail tail;
    bool interleaved;
    struct turn_check turns;
    size_t reps_to_resolve; /* if noise left it unresolved, a rough total that would do; else 0 */
    const double *ratios; /* of the pairs, in order; NULL unless they were tested and have ratios */

    enum comparison_obstacle obstacle;
    size_t reps_needed;
    const char *reason; /* the obstacle in a few words, or NULL */
    enum comparison_bound bound;
    double bound_ratio;

    double position_effect; /* later launch / earlier launch, with the arms' effect removed */
    double position_p;
    double noise_floor; /* largest distance from 1 in the null control's interval */
};

/* Something that a reader of the comparisons should know, as a plain sentence. */
struct comparison_note {
    const char *topic; /* such as "reps", "position", "noise", "tail" or "turns" */
    bool is_warning;
    const char *text;
};

/* A case that only one of two arms has in a cell, and that therefore has no comparison. */
struct lone_case {
    size_t cell;
    size_t baseline;
    size_t arm;
    const char *metric_name;
    bool in_baseline;
};

/* The geometric mean of one arm's ratios to a baseline, over the cases and cells of one metric. */
struct suite_mean {
    size_t baseline;
    size_t arm;
    const char *metric_name; /* without a case */
    size_t count;            /* of the comparisons in it; at least 2 */
    size_t left_out;         /* those without a positive ratio in every pair */
    size_t pairs;            /* 0 if there is no interval to be had */
    double ratio;
    double low;
    double high;
};

struct comparison_set {
    struct comparison *items; /* by cell, then arm, baseline and metric */
    size_t count;
    struct lone_case *lone; /* by cell, then arm and baseline; those of the baseline first */
    size_t lone_count;
    size_t lone_capacity;
    struct suite_mean *means;
    size_t mean_count;
    double margin;
    bool corrected; /* by Holm's method */
    struct comparison_note *notes;
    size_t note_count;
    size_t note_capacity;
    struct arena arena;
};

void comparison_set_destroy(struct comparison_set *set);

/* For gates: the range of (arm - baseline) / |baseline| that the data allow. It comes from the
 * interval, or from the ratio of an exact metric. False if the data give no range. */
bool comparison_change(const struct comparison *comparison, double *least, double *most);

/* Whether the verdict is `lower` or `higher`. */
bool comparison_has_direction(const struct comparison *comparison);

enum comparison_outcome outcome_of_change(enum better better, bool fell);
enum comparison_outcome comparison_outcome(const struct comparison *comparison);

/* "better", "worse" or NULL. */
const char *comparison_outcome_name(enum comparison_outcome outcome);

/* Orders those that are worse, those that changed in a metric without a direction, those that are
 * better, the unresolved and the equivalent; and each kind from the worst ratio to the best. */
void comparisons_sort_worst_first(const struct comparison **items, size_t count);

/* Whether the interval lies within 1 +- margin. */
bool comparison_is_within(const struct comparison *comparison, double margin);

/* The names used in the verdict document, such as "lower", "block-sign" and "too-few-reps".
 * OBSTACLE_NONE gives NULL. */
const char *verdict_name(enum verdict verdict);
const char *comparison_test_name(enum comparison_test test);
const char *comparison_obstacle_name(enum comparison_obstacle obstacle);

#endif
