/* Measures a campaign into a run folder, or whatever of it is still missing there. Collating is
 * the caller's next step. */
#ifndef EVENARM_HARNESS_RUN_RUN_H
#define EVENARM_HARNESS_RUN_RUN_H

#include "schemas/record/prediction.h"
#include "schemas/util/text.h"

#include <stdio.h>

struct builds;
struct campaign;
struct site;
struct words;

/* Only `campaign`, `folder` and `messages` are required. */
struct run_options {
    const struct campaign *campaign;
    const char *folder;      /* made if need be; refused if it holds another campaign */
    const struct site *site; /* its launcher and exports; by default, mpirun from PATH */
    /* Only this cell, under a lock of its own, so that jobs can fill one folder side by side. */
    const char *cell;
    bool prebuilt; /* an earlier job built the arms and ran their gates: only look them up */
    /* On clock_seconds(); 0 for none. No rep is begun that would not end before it. */
    double deadline;
    /* Paths that the caller will write after the run; items may be NULL. An unwritable one is bad
     * input, reported before any launch. */
    struct text_list destinations;
    const struct predictions *predictions; /* stored before the first launch */
    FILE *messages;                        /* progress and warnings */
    /* Also receives the warnings about files that have changed since they were measured, which no
     * record holds. */
    struct words *stale_warnings;
    /* Called with `context` once the arms are built and tested, before any launch. */
    void (*on_built)(void *context, const struct builds *builds);
    void *context;
};

enum run_end {
    RUN_FINISHED,    /* every rep was tried; some may have failed */
    RUN_OUT_OF_TIME, /* stopped between reps, before the deadline */
    RUN_INTERRUPTED, /* by Ctrl-C, SIGTERM or SIGHUP */
};

struct run_outcome {
    enum run_end end;
    size_t launches; /* recorded by this call */
    size_t failed;   /* of those, how many crashed, timed out or were refused */
    size_t given_up; /* cells abandoned because a step, a warm-up or a `sha256` check failed */
};

/* False if the run could not begin or go on: bad input, a folder in use, a red gate, a full disk.
 * Finished records stay either way. */
bool run_campaign(const struct run_options *options, struct run_outcome *outcome,
                  struct error *error);

/* Fails, naming the change, if `options->folder` holds a run of this campaign whose programs,
 * libraries, inputs or sources have changed since. run_campaign() calls it. With `runs_elsewhere`,
 * files that other hosts may not share are passed over. */
bool run_check_current(const struct run_options *options, bool runs_elsewhere, struct error *error);

/* Prints the commands that run_campaign() would start in an empty folder, as lines of shell, and
 * starts and writes nothing. */
bool run_print_commands(const struct run_options *options, FILE *stream, struct error *error);

/* Where a run goes without --out: results/NAME, after the campaign's file. The caller frees it. */
char *run_default_folder(const char *campaign_path);

/* Writes predictions.json and copies of the predictor's input files into a run folder. Does nothing
 * if `predictions` is NULL. */
bool run_store_predictions(const struct predictions *predictions, const char *folder,
                           struct error *error);

/* The path of the copy that run_store_predictions() makes of `input`, allocated in `arena`. */
const char *run_input_copy_path(struct arena *arena, const char *folder,
                                const struct predictor_file *input);

#endif
