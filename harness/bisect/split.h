/* Decides one step of a bisection: on which side of a middle commit a change lies. The three
 * commits run in the same reps, so the decision needs no estimate from an earlier step. */
#ifndef EVENARM_HARNESS_BISECT_SPLIT_H
#define EVENARM_HARNESS_BISECT_SPLIT_H

#include <stdbool.h>
#include <stddef.h>

/* A metric that repeats exactly is decided after this many blocks. */
#define SPLIT_EXACT_BLOCKS 3

enum split_side {
    SPLIT_UNDECIDED,
    SPLIT_BEFORE, /* the middle commit has the change already */
    SPLIT_AFTER,
    SPLIT_BOTH, /* each side holds a share */
};

/* The metric in the two reps of a block, for the older, the middle and the newer commit. */
struct split_block {
    double values[3][2];
};

struct split_question {
    int direction; /* of the change: 1 if the metric rose, -1 if it fell */
    double alpha;  /* the wrong side is chosen with a chance of at most this */
    double share;  /* the least part of the change that keeps a side in the search */
};

/* How many blocks a step should have when it is next asked, if `count` did not decide it. */
size_t split_next_count(size_t count, size_t most);

/* It may be asked after every block. `is_last` says that no more blocks will come. */
enum split_side split_decide(const struct split_block *blocks, size_t count,
                             struct split_question question, bool is_last);

#endif
