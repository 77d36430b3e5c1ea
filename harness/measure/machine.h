/* The machine that a run is measured on: what it is, how it changes, and who else uses it. */
#ifndef EVENARM_HARNESS_MEASURE_MACHINE_H
#define EVENARM_HARNESS_MEASURE_MACHINE_H

#include "harness/measure/host_context.h"
#include "schemas/record/allocation.h"
#include "schemas/util/buffer.h"

/* All but `mpi`, in `arena`. What cannot be found out is left unknown. */
struct machine machine_describe(const struct host_context *host_context, struct arena *arena);

/* Appends each difference that can change a result, as `kernel "6.1" -> "6.5"`, between commas.
 * Nodes of a cluster differ in name and in the CPUs granted; `same_host` says to count those too.
 */
void machine_compare(const struct machine *before, const struct machine *after, bool same_host,
                     struct buffer *changes);

/* Seconds, all since some fixed moment. */
struct machine_use {
    double clock;
    double busy; /* of the allowed CPUs, with what a hypervisor took from them */
    double ours;
};

struct machine_use machine_use_now(const struct host_context *host_context);

/* How many CPUs others kept busy between two moments, or 0 if that is too few, or the time too
 * short, to speak of. */
double machine_foreign_load(struct machine_use before, struct machine_use after, int cpu_count);

#endif
