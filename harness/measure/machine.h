/* The machine that a run is measured on: what it is, how it changes, and who else uses it. */
#ifndef EVENARM_HARNESS_MEASURE_MACHINE_H
#define EVENARM_HARNESS_MEASURE_MACHINE_H

#include "harness/measure/host_context.h"
#include "schemas/record/allocation.h"
#include "schemas/util/buffer.h"

/* Reads a small text file under /proc, /sys or /etc. Returns the rest of the first line that starts
 * with `label`, without its quotes, in `arena`; NULL if there is no such line or file. */
const char *machine_file_value(const char *path, const char *label, struct arena *arena);

/* Fills every member but `mpi`, in `arena`. A member that cannot be read stays NULL or 0. */
struct machine machine_describe(const struct host_context *host, struct arena *arena);

/* Appends each difference that can change a result, as `kernel "6.1" -> "6.5"`, between commas.
 * Nodes of a cluster differ in name and in the CPUs granted; `same_host` says to count those too.
 */
void machine_compare(const struct machine *before, const struct machine *after, bool same_host,
                     struct buffer *changes);

/* Running totals in seconds. Only differences between two readings have meaning. */
struct machine_use {
    double clock;
    double busy; /* CPU time of the allowed CPUs, including steal time */
    double ours; /* CPU time of evenarm and all that it ran */
};

struct machine_use machine_use_now(const struct host_context *host);

/* How many CPUs other processes kept busy between two readings. 0 if the load is negligible, or the
 * interval too short to tell. */
double machine_foreign_load(struct machine_use before, struct machine_use after, int cpu_count);

#endif
