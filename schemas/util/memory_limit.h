/* How much memory the processes of this job may use on this node. */
#ifndef EVENARM_SCHEMAS_UTIL_MEMORY_LIMIT_H
#define EVENARM_SCHEMAS_UTIL_MEMORY_LIMIT_H

#include <stdint.h>

struct memory_limit {
    int64_t bytes;      /* 0 for none */
    const char *source; /* "the cgroup" or "Slurm" */
};

/* The lowest limit among this process's cgroups (version 1 or 2), their parents, and Slurm's
 * SLURM_MEM_PER_* variables. `root` is a prefix for /proc and /sys: "" except in tests. */
struct memory_limit memory_limit_find(const char *root);

/* Physical memory, in bytes. */
int64_t memory_installed(void);

/* This process's resident set, in bytes; 0 if unknown. */
int64_t memory_resident(void);

#endif
