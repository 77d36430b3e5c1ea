/* How much memory the processes of this job may use on this node. */
#ifndef EVENARM_SCHEMAS_UTIL_MEMORY_LIMIT_H
#define EVENARM_SCHEMAS_UTIL_MEMORY_LIMIT_H

#include <stdint.h>

struct memory_limit {
    int64_t bytes;      /* 0 for none */
    const char *source; /* "the cgroup" or "Slurm" */
};

/* The least of the limits of this process's control groups, version 1 or 2, their parents included,
 * and of what Slurm's variables say was granted. `root` is "" but in tests, where it stands before
 * /proc and /sys. */
struct memory_limit memory_limit_find(const char *root);

/* The machine's own memory. */
int64_t memory_installed(void);

/* What this process has in memory now; 0 if that is not known. */
int64_t memory_resident(void);

#endif
