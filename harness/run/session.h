/* One allocation's work on a run folder: the state that the files of harness/run share. */
#ifndef EVENARM_HARNESS_RUN_SESSION_H
#define EVENARM_HARNESS_RUN_SESSION_H

#include "harness/launch/launch.h"
#include "harness/measure/machine.h"
#include "harness/run/progress.h"
#include "harness/run/run.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/run/pairing.h"

/* The cells to measure are [first, end). */
struct cell_range {
    size_t first;
    size_t end;
};

/* identity_check.c: holds each arm to one identity during a run, so that a replaced program is
 * refused at its first launch and not after a night of measuring. */

/* Start from `{0}`. */
struct identity_check {
    json_t *seen; /* for each arm, its identity in each cell and the SHA-256 of each path */
};

/* False, with the reason, if the launch has another identity than its arm's pinned or earlier one.
 * Otherwise later launches are held to it. A record without an identity passes. */
bool identity_check_admit(struct identity_check *identity_check, const struct campaign *campaign,
                          const struct record *record, struct error *why);

/* The part of that which concerns the arm's `sha256`. It needs only the identity and the files. */
bool identity_check_sha256(const struct campaign_arm *arm, const struct record *record,
                           struct error *why);

void identity_check_release(struct identity_check *identity_check);

/* Whether two of a rep's launches are the same in identity and invocation, though neither arm is a
 * null control. `records` has one for each arm, by the arm's index. */
bool identity_check_has_identical_arms(const struct campaign *campaign,
                                       const struct record *records);

struct session {
    const struct run_options *options;
    const struct campaign *campaign;
    struct cell_range cells;
    struct run_outcome *outcome;

    struct run_folder *folder;
    struct builds *builds;
    struct pairing *earlier; /* what other allocations left */
    struct identity_check identity_check;

    struct launch_setting setting;
    struct host_context *host_context;
    struct allocation allocation;
    struct words warnings;
    struct machine_use use_at_start;
    struct progress progress;
    struct arena arena;
};

bool run_options_cells(const struct run_options *options, struct cell_range *range,
                       struct error *error);

/* preview.c: a misspelt program is bad input, and better found before a folder is made for it. */
bool run_check_programs(const struct launch_setting *setting, struct error *error);

/* Whether a record of an earlier allocation belongs to a rep that is done. */
bool session_record_counts(const struct session *session, const struct record *record);

/* The reps of a cell that are still to be measured; under `reps: auto`, at most. */
int session_reps_left(const struct session *session, size_t cell);

/* allocation.c: records the machine before the first launch, and what was noticed after the last.
 */
bool session_begin_allocation(struct session *session, struct error *error);
bool session_end_allocation(struct session *session, struct error *error);

/* cell.c: measures what a cell lacks. Launches that fail are recorded and are no error. */
bool session_run_cell(struct session *session, size_t cell, struct error *error);

/* attempt.c: each is false with the reason, and says whether the whole run must end for it. */
struct attempt_error {
    struct error why;
    bool fatal;
};

/* A set-up or clean-up step, which may be empty. */
bool session_run_step(struct session *session, const struct launch_spec *spec, const char *name,
                      const struct command_line *step, struct attempt_error *failure);

/* Checks a pinned hash ahead of the first launch, where the files can be told without one. */
bool session_check_sha256(struct session *session, const struct launch_spec *spec,
                          struct attempt_error *failure);

/* One launch between its `prepare` and `conclude` steps. True if there is a record of it. */
bool session_attempt(struct session *session, const struct launch_spec *spec, struct record *record,
                     struct arena *arena, struct attempt_error *failure);

#endif
