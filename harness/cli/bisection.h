/* One `evenarm bisect`: bisection.c builds and measures what the search asks for, and
 * bisection_output.c reports the result. */
#ifndef EVENARM_HARNESS_CLI_BISECTION_H
#define EVENARM_HARNESS_CLI_BISECTION_H

#include "harness/bisect/search.h"
#include "harness/cli/commit_runs.h"
#include "harness/cli/output.h"

#define BISECT_SCHEMA "evenarm.bisect/1"

struct inspected_commit {
    const char *commit;
    const char *program; /* NULL if it is skipped */
    const char *cause;   /* why it is skipped */
};

/* The caller sets the members up to `max_seconds`, and frees `inspected`. */
struct bisection {
    struct commit_runs runs;
    const char *metric;
    double margin;
    int max_reps;       /* of one step */
    double max_seconds; /* of one step; 0 for none */

    struct inspected_commit *inspected; /* every commit that was built, or failed to */
    size_t inspected_count;
    size_t inspected_capacity;
    bool began; /* both ends can be measured */
    struct bisect_result result;
};

/* Searches `path`, with progress on standard error. */
bool bisection_run(struct bisection *bisection, struct text_list path, struct error *error);

/* Reports the culprit against its parent, or else the ends, under the search's conclusion. Prints
 * any error, and returns the exit status. `database` may be NULL. */
enum status bisection_output(const struct bisection *bisection, const char *database,
                             struct output_options output);

#endif
