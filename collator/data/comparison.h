/* Each arm against its baseline, in every cell and for every compared metric. docs/statistics.md
 * gives the method. A real that is undefined is NaN, and a ratio is always arm / baseline. */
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

/* Why a comparison is unresolved, where more noise than change is not the whole story. */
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
    BOUND_BELOW, /* the baseline timed out: it is at most that */
};

struct comparison {
    size_t cell; /* indexes into the data set */
    size_t baseline;
    size_t arm;
    size_t metric; /* DATASET_NONE if no launch has it */
    const char *metric_name;
    bool is_null; /* the arm is the null control */

    enum comparison_test test;
    size_t pairs;            /* what was tested: reps, or blocks; 0 when unpaired */
    size_t lower;            /* of those, how often the arm was below the baseline */
    size_t higher;           /* the rest are ties */
    int direction;           /* -1, 0 or 1: which way the data lean, resolved or not */
    size_t lacking;          /* counted reps in which either arm lacks the metric */
    size_t baseline_samples; /* launches behind the two medians */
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

    enum comparison_obstacle obstacle;
    size_t reps_needed;
    const char *reason; /* the obstacle in a few words, or NULL */
    enum comparison_bound bound;
    double bound_ratio;

    double position_effect; /* the later launch of a pair / the earlier one, arms cancelled */
    double position_p;
    double noise_floor; /* how far from 1 the null control's interval reaches, as a fraction */
};

/* Something that a reader of the comparisons should know, as a plain sentence. */
struct comparison_note {
    const char *topic; /* "reps", "position", "noise", "null" or "unpaired" */
    bool is_warning;
    const char *text;
};

struct comparison_set {
    struct comparison *items; /* by cell, then arm, baseline and metric */
    size_t count;
    double margin;
    bool corrected; /* by Holm's method */
    struct comparison_note *notes;
    size_t note_count;
    size_t note_capacity;
    struct arena arena;
};

void comparison_set_destroy(struct comparison_set *set);

/* NULL if there is none. A `baseline` of DATASET_NONE means the arm's first. */
const struct comparison *comparison_set_find(const struct comparison_set *set, size_t cell,
                                             size_t baseline, size_t arm, const char *metric);

/* For gates: the range of (arm - baseline) / |baseline| that the data allow. It comes from the
 * interval, or from the ratio of an exact metric. False if the data give no range. */
bool comparison_change(const struct comparison *comparison, double *least, double *most);

/* The words of the verdict document: "lower", ...; "sign", "block-sign", "anytime-sign", "exact",
 * "unpaired-mann-whitney"; "too-few-reps", ..., and NULL for OBSTACLE_NONE. */
const char *verdict_name(enum verdict verdict);
const char *comparison_test_name(enum comparison_test test);
const char *comparison_obstacle_name(enum comparison_obstacle obstacle);

#endif
