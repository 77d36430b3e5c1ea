/* A probe is an instrument that would disturb a timing, such as the heap ledger. It runs in an
 * extra launch, which follows the timed launches of its rep. Of that launch only the probe's
 * findings are kept, in the record of the arm's timed launch. */
#ifndef EVENARM_HARNESS_LAUNCH_PROBE_H
#define EVENARM_HARNESS_LAUNCH_PROBE_H

#include "harness/measure/rank.h"

struct launch_probe {
    const char *name; /* also ends the names of its launch's logs */
    double slowdown;  /* the launch's timeout is multiplied by this */
    int reps;         /* it is used in this many of a cell's first reps */
    bool (*is_wanted)(const struct campaign *campaign);
    /* Takes the place of rank_measure(), and adds its findings to the rank's report. */
    bool (*measure)(struct host_context *host, const struct rank_task *task, struct record *report,
                    struct arena *arena, struct error *error);
    /* Adds the findings of all ranks to the extra launch's record, after merge_reports(). */
    void (*merge)(const struct record *reports, size_t count, struct record *extra,
                  struct arena *arena);
    /* Moves them to the timed launch's record, or notes there why there are none. */
    void (*attach)(const struct record *extra, struct record *record, struct arena *arena);
};

/* The last has no name. */
extern const struct launch_probe launch_probes[];

/* NULL if there is none of that name, or if `name` is NULL. */
const struct launch_probe *launch_probe_find(const char *name);

/* How many extra launches follow a timed one, at most. */
size_t launch_probes_wanted(const struct campaign *campaign);

/* rank_measure(), under the probe unless that is NULL. */
bool launch_probe_measure(const struct launch_probe *probe, struct host_context *host,
                          const struct rank_task *task, struct record *report, struct arena *arena,
                          struct error *error);

#endif
