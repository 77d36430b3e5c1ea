/* Private to harness/run. A session is one call of run_campaign(): the work of one allocation on a
 * run folder. run.c calls the other files, cell.c calls attempt.c, and none calls run.c. */
#ifndef EVENARM_HARNESS_RUN_SESSION_H
#define EVENARM_HARNESS_RUN_SESSION_H

#include "harness/launch/interleave.h"
#include "harness/measure/machine.h"
#include "harness/run/run.h"
#include "harness/run/watch.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/run/pairing.h"
#include "schemas/util/progress_line.h"
#include "schemas/util/string_map.h"

/* The cells to measure are [first, end). */
struct cell_range {
    size_t first;
    size_t end;
};

/* identity_check.c: holds each arm to one identity during a run, so that a replaced program is
 * refused at its first launch and not after a night of measuring. */

/* Start from `{0}`. */
struct identity_check {
    struct string_map keys; /* one for each arm and cell, and one for each arm and file */
    const char **hashes;    /* by the key's index: the identity or SHA-256 that was first seen */
    size_t capacity;
    struct string_map narrow; /* hashes by arm; see identity_check_note_narrow() */
};

/* False, with the reason, if the launch's identity differs from its arm's `sha256` or from the
 * arm's earlier launches. Otherwise remembers the identity. A record without one passes. */
bool identity_check_admit(struct identity_check *identity_check, const struct campaign *campaign,
                          const struct record *record, struct error *why);

/* False, with the reason, if the arm has a `sha256` that matches neither the identity of the record
 * nor any of its files. Reads no other member of the record. */
bool identity_check_sha256(const struct campaign_arm *arm, const struct record *record,
                           struct error *why);

/* Adds a warning to the record, in `arena`, for each unlisted input that has changed since the
 * arm's earlier launches. */
void identity_check_warn(struct identity_check *identity_check, const struct campaign *campaign,
                         struct record *record, struct arena *arena);

/* Notes the identity and files of an earlier record that has no `loaded_hash`. The first release
 * wrote such records, and missed a script behind some of an interpreter's options. */
void identity_check_note_narrow(struct identity_check *identity_check, const struct record *record);

/* Gives the record the identity that such records of its arm have, if it differs only by files that
 * they lack. Those files are then watched as `loaded`. */
void identity_check_narrow(const struct identity_check *identity_check, struct record *record,
                           struct arena *arena);

void identity_check_release(struct identity_check *identity_check);

/* Whether two of a rep's launches are the same in identity and invocation, though neither arm is a
 * null control. `records` has one for each arm, by the arm's index. */
bool identity_check_has_identical_arms(const struct campaign *campaign,
                                       const struct record *records);

struct run_progress {
    struct progress_line line;
    bool open_ended; /* `reps: auto`, so `total` is an upper bound */
    size_t total;    /* launches */
    size_t done;
    double began;
    double shown; /* when the line was last shown; 0 for never */
};

/* progress.c: shows the next launch, unless a line was shown recently. `cell` is NULL if the
 * campaign has only one; `rep` counts from 0. */
void run_progress_show(struct run_progress *progress, const char *cell, int rep, int reps,
                       const char *arm);

struct session {
    const struct run_options *options;
    const struct campaign *campaign;
    struct cell_range cells;
    struct run_outcome *outcome;

    int lock; /* the descriptor of the lock file, or -1 */
    struct run_folder *folder;
    struct builds *builds;
    struct pairing *earlier; /* the launches that earlier allocations recorded */
    struct identity_check identity_check;
    struct libraries libraries;
    struct string_map outputs; /* files that a command names and that a launch wrote */

    struct launch_setting setting;
    struct host_context *host_context;
    struct allocation allocation;
    struct words warnings; /* added to by session_warn() */
    struct words warning_kinds;
    struct machine_use use_at_start;
    struct run_progress progress;
    struct arena arena;
};

/* preview.c: the cells that `options` selects. An unknown cell is bad input. */
bool run_options_cells(const struct run_options *options, struct cell_range *range,
                       struct error *error);

/* Checks that each arm's program exists, so that a misspelt one is refused as bad input before a
 * run folder is made. */
bool run_check_programs(const struct launch_setting *setting, struct error *error);

/* resume.c: reads the records of earlier allocations into `earlier` and `identity_check`. */
bool session_load_earlier(struct session *session, struct error *error);

/* Whether a record of an earlier allocation belongs to a rep that is done. */
bool session_record_counts(const struct session *session, const struct record *record);

/* The same, by the pairing of all the folder's records. */
bool resume_record_counts(const struct campaign *campaign, const struct pairing *pairing,
                          const struct record *record);

/* The reps of a cell that are still to be measured; under `reps: auto`, at most. */
int session_reps_left(const struct session *session, size_t cell);

/* allocation.c: records the machine before the first launch, and adds warnings after the last. */
bool session_begin_allocation(struct session *session, struct error *error);
bool session_end_allocation(struct session *session, struct error *error);

/* These add to the allocation. A cell has at most one stop. */
void session_warn(struct session *session, enum warning_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool session_record_stop(struct session *session, struct cell_stop stop, struct error *error);

/* cell.c: measures a cell's missing reps. A launch that fails is recorded, and is not an error. */
bool session_run_cell(struct session *session, size_t cell, struct error *error);

/* attempt.c: why a step or a launch could not be done. Filled when a function below is false. */
struct attempt_error {
    struct error why;
    bool fatal; /* the whole run must end, and not only this cell */
};

/* Runs a `setup` or `cleanup` step, which may be empty. */
bool session_run_step(struct session *session, const struct launch_spec *spec, const char *name,
                      const struct command_line *step, struct attempt_error *failure);

/* Checks the arm's `sha256` before its first launch. Passes if only a launch can show which files
 * the arm runs. */
bool session_check_sha256(struct session *session, const struct launch_spec *spec,
                          struct attempt_error *failure);

/* Runs one launch between its `prepare` and `conclude` steps. True if it filled `record`. */
bool session_attempt(struct session *session, const struct launch_spec *spec, struct record *record,
                     struct arena *arena, struct attempt_error *failure);

/* Runs every arm's `prepare`, then `launches`, one for each arm, in turns, then every `conclude`.
 * Returns NULL if it filled their records, and otherwise the spec to name with `failure`. */
const struct launch_spec *session_attempt_interleaved(struct session *session,
                                                      const struct interleaved_launch *launches,
                                                      struct arena *arena,
                                                      struct attempt_error *failure);

/* Runs the extra launches that the campaign asks for, and adds their findings to `record`, which is
 * that of the timed launch of `spec`. An extra launch that fails is noted there. */
bool session_attempt_probes(struct session *session, const struct launch_spec *spec,
                            struct record *record, struct arena *arena,
                            struct attempt_error *failure);

/* cell.c: the arm that runs at `position` of `rep`. Each odd rep reverses the order of the rep
 * before it, so that over the two every arm has the same mean position and a steady drift cancels.
 * Three or more arms also rotate from one such pair of reps to the next. */
size_t arm_order_at(size_t arm_count, int rep, size_t position);

#endif
