/* Keeps two runs out of one folder. The kernel holds the lock, so `kill -9` leaves none behind. */
#ifndef EVENARM_HARNESS_RUN_LOCK_H
#define EVENARM_HARNESS_RUN_LOCK_H

#include "schemas/util/error.h"

#include <stddef.h>

#define LOCK_ALL_CELLS ((size_t)-1)

struct lock {
    int descriptor;
    bool enforced; /* false on a file system without locks */
};

/* Locks one cell of the run in `folder`, or all of them, and makes the folder if need be. It is bad
 * input if another process holds any of them. */
bool lock_take(const char *folder, size_t cell, struct lock *lock, struct error *error);

void lock_release(struct lock *lock);

/* Removes the lock's file from a folder that turned out not to be a run's. */
void lock_discard(const char *folder);

#endif
