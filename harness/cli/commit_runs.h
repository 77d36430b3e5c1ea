/* Runs one command at chosen commits, for `bisect` and `ab --stack`. Each set of commits gets a run
 * folder of its own below `folder`, so asking again resumes it. Nothing is printed. */
#ifndef EVENARM_HARNESS_CLI_COMMIT_RUNS_H
#define EVENARM_HARNESS_CLI_COMMIT_RUNS_H

#include "harness/cli/ab_campaign.h"

#define COMMIT_NAME_LENGTH 12 /* of a hash, in the name of an arm */

/* The caller sets the first three members. Returned texts live in `arena`. */
struct commit_runs {
    const struct ab_request *request; /* its command and settings */
    const char *folder;
    struct arena *arena;
    bool interrupted; /* this is why a function failed */
};

/* Builds and tests a ref, and launches it. `*program` is equal for two refs only if they ran the
 * same code on the same data. Fails if the ref cannot be measured, or if `metric` is
 * given and the launch lacks it. */
bool commit_runs_inspect(struct commit_runs *runs, const char *ref, const char *metric,
                         const char **program, struct error *error);

/* The campaign that compares `commits`, which are full hashes. With `reps` above 0 it has that many
 * in blocks, in place of the request's own rule. NULL on failure. */
struct campaign *commit_runs_campaign(const struct commit_runs *runs, struct text_list commits,
                                      int reps, struct error *error);

/* The run folder for `commits`. */
const char *commit_runs_folder(const struct commit_runs *runs, struct text_list commits);

/* Measures commit_runs_campaign() and collates it, without a database. Returns NULL unless the run
 * is complete. Free the result with report_destroy(). */
struct report *commit_runs_measure(struct commit_runs *runs, struct text_list commits, int reps,
                                   struct error *error);

#endif
