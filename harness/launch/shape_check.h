/* Compares what a launch got with what its cell asked for. It reads no file. */
#ifndef EVENARM_HARNESS_LAUNCH_SHAPE_CHECK_H
#define EVENARM_HARNESS_LAUNCH_SHAPE_CHECK_H

#include "harness/meter/cpus.h"
#include "schemas/record/record.h"

/* The end of the warning for a launch of several ranks, none of which was seen to start MPI. */
#define SHAPE_WORLD_UNSEEN                                                                        \
    "was not seen to start MPI, so each of its ranks may have done the whole work; a static MPI " \
    "library cannot be seen, so check the program's own count of ranks"

struct shape_request {
    int nodes;                    /* that the launcher was told to use; 0 for any number */
    bool nodes_strict;            /* the cell names that number, and a scheduler granted nodes */
    int64_t memory_bytes;         /* for each node; 0 or less for no amount */
    int64_t memory_per_cpu_bytes; /* for each thread of a rank; 0 for no amount */

    /* What evenarm itself has on its host. The launcher should hand all of it to the ranks there.
     */
    const char *host;
    const struct cpus *cpus;    /* NULL if the user left binding to the launcher */
    int64_t memory_limit_bytes; /* 0 for none */
};

/* Refuses a successful launch that was not one MPI world, or that ran on the wrong number of nodes.
 * Other differences become warnings of the record. Texts go into `arena`. */
void shape_check(const struct shape_request *request, struct record *record, struct arena *arena);

/* Adds to the cause of a failed launch that it was not one MPI world. False if that is not so. */
bool shape_explain_failure(struct record *record, struct arena *arena);

#endif
