/* Finds the size of the MPI world that a rank's program joins. Under a launcher that does not fit
 * its MPI library, each rank silently gets a world of its own and solves the whole problem. */
#ifndef EVENARM_HARNESS_MEASURE_WORLD_H
#define EVENARM_HARNESS_MEASURE_WORLD_H

#include "harness/process/environment.h"

/* Names the file to which preload/world_reporter.c appends each size, as an int. */
#define WORLD_REPORTER_VARIABLE "EVENARM_WORLD"

/* Descriptors of two files in memory, which the program opens through /proc; -1 for none. */
struct world_reporter {
    int library;
    int sizes;
};

/* Adds the reporter to the program's environment. */
bool world_reporter_begin(struct world_reporter *reporter, struct environment *environment,
                          struct error *error);

/* Closes the reporter, even one that failed to begin. Returns the size of the largest world that a
 * process joined, or 0 if none was seen, as for a program that has no MPI or links it statically.
 */
int world_reporter_end(struct world_reporter *reporter);

/* Whether a name in the loader's log is the reporter's. */
bool world_reporter_is_library(const char *name);

#endif
