/* What `run` and `ab` both do, once they have a campaign. */
#ifndef EVENARM_HARNESS_CLI_MEASURE_H
#define EVENARM_HARNESS_CLI_MEASURE_H

#include "harness/cli/output.h"
#include "harness/run/run.h"

struct measure_request {
    struct run_options run;
    bool dry_run;
    bool resumable; /* the folder will be kept */
    const char *database;
    struct output_options output;
};

/* An argp child with --out, --db, --dry-run and the report's options. Its input is a struct
 * measure_request. */
extern const struct argp measure_argp;

/* Measures, collates and prints, errors included. Returns the exit status. */
enum status measure_and_report(const struct measure_request *request, struct run_outcome *outcome);

#endif
