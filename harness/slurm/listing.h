/* The lines that squeue and sacct print, read back. Pure. */
#ifndef EVENARM_HARNESS_SLURM_LISTING_H
#define EVENARM_HARNESS_SLURM_LISTING_H

#include "harness/slurm/state.h"
#include "schemas/util/arena.h"

#include <stdint.h>

struct listed_job {
    int64_t id;
    struct job_state state;
    const char *reason;
    const char *name;
};

struct listing {
    struct listed_job *jobs; /* by name */
    size_t count;
    size_t active_count;
};

/* Reads "id|state|reason|name" from each line, into `arena`. Other lines are passed over, since the
 * name of one of the user's other jobs may hold anything. False when memory is short. */
bool listing_parse(const char *text, struct arena *arena, struct listing *listing);

/* The newest job of that name, or NULL. */
const struct listed_job *listing_find(const struct listing *listing, const char *name);

#endif
