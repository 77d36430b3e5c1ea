/* Runs the launches of one rep together, so that they take turns on the same cores. */
#ifndef EVENARM_HARNESS_LAUNCH_INTERLEAVE_H
#define EVENARM_HARNESS_LAUNCH_INTERLEAVE_H

#include "harness/launch/launch.h"

struct interleaved_launch {
    const struct launch_spec *spec;
    double turn_seconds;
    struct record *record;
};

/* The turn of `arm` in `rep`. `lengths` has each arm's total time in the earlier reps, or zeros.
 * Turns are in proportion to it, so that the arms end together; the shortest is the rep's own. */
double interleave_turn_seconds(const struct campaign *campaign, int rep, const double *lengths,
                               size_t arm);

/* launch_run() for each of `launches`, which get their first turns in the order given. The records
 * lack the metrics that campaign_is_program_timer() names. */
bool interleave_run(const struct launch_setting *setting, struct host_context *host,
                    const struct interleaved_launch *launches, size_t count, struct arena *arena,
                    struct error *error);

#endif
