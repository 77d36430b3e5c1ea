/* What the profiles of a run say: which functions changed their time, and which rank the others
 * wait for. Every time is a mean over the counted reps that have profiles. Nothing here fails. */
#ifndef EVENARM_COLLATOR_EXPLAIN_EXPLAIN_H
#define EVENARM_COLLATOR_EXPLAIN_EXPLAIN_H

#include "collator/data/dataset.h"

/* The reps of a cell in which both an arm and its baseline have samples. An arm that is alone in
 * its run is compared with empty profiles. */
struct profile_pairs {
    const struct launch_profile **sides[2]; /* the baseline's and the arm's, by rep */
    size_t count;
};

struct profile_pairs profile_pairs_find(const struct dataset *data, size_t cell, size_t arm,
                                        struct arena *arena);

/* A function's own CPU time, without that of the functions it calls. */
struct function_change {
    size_t cell;
    size_t arm;
    const char *function;
    const char *object; /* or NULL */
    double baseline_seconds;
    double arm_seconds;
    double noise_seconds; /* three standard errors of the change */
    bool within_noise;
    /* The line whose time changed most in the function's direction; NULL and 0 if unknown. It is a
     * line of the arm's source if the time rose, and of the baseline's if it fell. */
    const char *file;
    int line;
};

struct function_changes {
    struct function_change *items; /* largest change first */
    size_t count;
    size_t reps;
    double baseline_seconds; /* of all functions */
    double arm_seconds;
};

/* The items live in `arena`. There are none for a baseline, or without profiles. */
struct function_changes function_changes_find(const struct dataset *data, size_t cell, size_t arm,
                                              struct arena *arena);

/* Sorts by descending size of the change. */
void function_changes_sort(struct function_change *items, size_t count);

struct rank_times {
    struct profile_rank *ranks; /* ascending */
    size_t count;
    const struct profile_rank *awaited; /* the rank that the others wait for, or NULL */
    double others_compute_seconds;      /* the medians over the other ranks, if there is one */
    double others_mpi_seconds;
};

/* The ranks live in `arena`. There are none for a program without MPI. */
struct rank_times rank_times_find(const struct dataset_cell *cell, size_t arm, struct arena *arena);

#endif
