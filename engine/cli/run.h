/* The state of `evenarm-engine run`, shared by run.c and the files of its ladder, sweep, series,
 * warnings and operator output. Unless it says otherwise, a function here is collective, and on
 * failure fills `error` and returns false on every rank. */
#ifndef EVENARM_ENGINE_CLI_RUN_H
#define EVENARM_ENGINE_CLI_RUN_H

#include "engine/cli/request.h"
#include "engine/core/core.h"
#include "engine/input/values.h"
#include "engine/perfmodel/admission.h"
#include "schemas/util/progress_line.h"

/* Shows on standard error how far a long run has come: one line that is redrawn on a terminal, and
 * a line now and then in a log. A short run shows nothing. */
struct progress {
    struct progress_line line; /* clear it before printing anything else */
    bool shown;                /* false: print nothing */
    int ranks;
    double start;
    double interval;
    double due;
    size_t row; /* of a sweep, from 1 */
    size_t row_count;
};

/* An `interval` below 0 is the default for the kind of stream. */
struct progress progress_start(bool shown, double interval, int ranks);

/* For core_options.progress, with the struct progress as its context. Never stops the run. */
bool progress_of_core(const struct core_progress *state, void *progress);

/* Makes the line show the row of a sweep instead of the gate. */
void progress_set_row(struct progress *progress, size_t row, size_t row_count);

enum {
    LADDER_MAX_RUNGS = 32,
};

/* The limits of a convergence ladder, which propagates once at each rung. */
struct limit_ladder {
    struct truncation rungs[LADDER_MAX_RUNGS];
    size_t count;
};

struct run_state {
    /* From the command line. */
    struct request request;
    const char *sweep_path;
    const char *operator_path;
    bool wants_ladder;
    bool wants_each;
    bool quiet;
    bool no_admission;
    double progress_interval;

    const struct ranks *ranks;
    struct problem *problem;
    double load_seconds;
    struct sweep sweep; /* on the first rank only */
    struct limit_ladder ladder;
    struct budget budget;
    struct core *core;
    json_t *result;
    double *gradient; /* room for every parameter */
    struct progress progress;
    bool warned[CORE_WARNING_COUNT];
    bool prints; /* this rank prints the summary or table on standard output */
    bool notes;  /* this rank prints notes and progress on standard error */
};

/* Not collective. Pairs the comma-separated lists of --max-weight and --min-coeff into rungs. A
 * list of one value serves every rung, and a NULL list stands for the problem's limit. If neither
 * list has several values, up to three harsher rungs are added before the given one. */
bool ladder_plan(struct limit_ladder *ladder, const char *max_weights, const char *min_coeffs,
                 const struct problem *problem, struct error *error);

/* Adds "ladder" to the result, and leaves the core and the problem at the last rung. */
bool ladder_run(struct run_state *run, struct error *error);

/* For the first rank alone. Reads and checks the sweep's rows. An input that has no value takes it
 * from the row whose gates branch most, since the graph must be built at some values. */
bool sweep_prepare(struct run_state *run, struct error *error);

/* Replays the graph for each row, after core_build_graph(). Adds "sweep" to the result, and prints
 * a CSV table row by row. */
bool sweep_run(struct run_state *run, struct error *error);

/* For the first rank alone. Refuses a series of more values than its limit. */
bool series_check(const struct run_state *run, struct error *error);

/* Propagates for --repeat, --each or both. Adds "series" and "each" to the result, and prints a
 * series as a CSV table row by row. */
bool series_run(struct run_state *run, struct error *error);

/* Not collective. Prints the core's warnings about its last value, even under --quiet, and adds
 * them to "warnings" of the result. Each kind is given once in a run. */
void warnings_take(struct run_state *run);

/* Not collective. Notes a fixed angle that is a Clifford gate's only to the digits typed. */
void warnings_note_angles(const struct run_state *run);

/* Not collective. Notes a routing other than the default that the result's `propagate` ignored. */
void warnings_note_routing(const struct run_state *run);

/* Collective. Whether the run fits its budget at the problem's present limits, as far as that can
 * be predicted. */
bool run_admit(struct run_state *run, struct error *error);

/* Writes the evolved operator as a sum, one term to a line, which --observable-file reads back. The
 * terms are streamed, since the text may be larger than memory. A regular file gets its name only
 * once it is complete; "-" is standard output. */
bool operator_file_write(struct run_state *run, struct error *error);

#endif
