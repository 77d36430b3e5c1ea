/* A launch's profile: its CPU time by call stack, and each rank's time inside and outside MPI. It
 * is taken in an extra launch, and kept in the record of the timed one. */
#ifndef EVENARM_SCHEMAS_RECORD_PROFILE_H
#define EVENARM_SCHEMAS_RECORD_PROFILE_H

#include "schemas/util/arena.h"

#include <jansson.h>
#include <stdint.h>

/* How the name of code without a symbol begins. */
#define PROFILE_UNNAMED "(no symbol in "

/* The object of every MPI function. */
#define PROFILE_MPI "MPI"

/* The time that one function spent itself, at one line and below one chain of callers. */
struct profile_stack {
    const char *function;
    const char *object;  /* the file name of the function's program or library, or NULL */
    const char *callers; /* outermost first, each followed by ';'; NULL for none */
    /* The innermost line that is known: for a function of the C library or MPI, that of its call.
     */
    const char *file;
    int line;
    int64_t
        line_hash;  /* of the line's text, which survives a move; 0 if the source was not found */
    double seconds; /* summed over threads and ranks */
};

/* Wall time from the end of MPI_Init to the end of MPI_Finalize. */
struct profile_rank {
    int rank;
    double compute_seconds;
    double mpi_seconds;
};

struct launch_profile {
    bool attempted;
    const char *gap;       /* why there are no stacks, or NULL; there may still be ranks */
    double period_seconds; /* the CPU time between two samples */
    struct profile_stack *stacks;
    size_t stack_count;
    struct profile_rank *ranks; /* ascending; none for a program without MPI */
    size_t rank_count;
};

static inline bool profile_has_samples(const struct launch_profile *profile)
{
    return profile->attempted && !profile->gap;
}

/* Returns a new object. */
json_t *profile_to_json(const struct launch_profile *profile);

/* A NULL `object` gives a profile that was not attempted. A damaged one is bad input, reported
 * under the file name `name`. */
bool profile_from_json(const json_t *object, const char *name, struct arena *arena,
                       struct launch_profile *profile, struct error *error);

#endif
