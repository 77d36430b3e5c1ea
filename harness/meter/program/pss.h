/* Samples the proportional set size (PSS) of all ranks on a host.
 *
 * A shared page is divided among the processes that map it at that moment, so only samples of one
 * moment may be added. Each rank's meter therefore samples at ticks of the host's clock, and adds
 * its sample to that tick's sum in a file that all of them map. Periods are powers of two, so a
 * meter that samples rarely still meets the others. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_PSS_H
#define EVENARM_HARNESS_METER_PROGRAM_PSS_H

#include "harness/process/tree.h"

#include <stdatomic.h>
#include <stdint.h>

struct pss_sampler {
    int duty;               /* sampling takes at most 1/duty of one CPU */
    _Atomic uint64_t *sums; /* shared by the host's meters; NULL for a rank that is alone */
    int64_t due;            /* the next tick, in nanoseconds of CLOCK_MONOTONIC; or INT64_MAX */
    int64_t peak_bytes;     /* the largest sum that this meter has seen */
    int64_t resident_bytes; /* the largest resident size of one process in its own samples */
};

/* `path` is the host's file, or empty for a rank that is alone. With a `duty` of 0, or if the file
 * cannot be mapped, no sample is ever due. */
void pss_begin(struct pss_sampler *sampler, const char *path, int duty);
void pss_end(struct pss_sampler *sampler);

/* Sets `due` to the first tick after `now` whose period is at least `period`. */
void pss_schedule(struct pss_sampler *sampler, int64_t now, int64_t period);

/* Takes the sample that is due. */
void pss_sample(struct pss_sampler *sampler, const struct pid_list *processes);

#endif
