/* Measures a cell's reps, unit by unit. A unit is what the pairing rule counts whole or not at all:
 * one rep, or a rep and the next one, which has the reverse order of arms. */
#include "harness/run/session.h"

#include "collator/check/check.h"
#include "collator/compare/stopping.h"
#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "harness/run/cell_progress.h"
#include "harness/run/shared_files.h"
#include "schemas/campaign/interleave.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    FAILURES_TO_GIVE_UP = 2, /* in a row: one may be bad luck */
    UNITS_FOR_A_BOUND = 6,   /* under `reps: auto`, stop after this many units have timed out */
};

/* The record of a launch longer than this is synced to disk. */
#define DURABLE_SECONDS 0.25

/* The next unit may take somewhat longer than any so far. */
#define DEADLINE_MARGIN 1.2

struct cell_run {
    struct session *session;
    const struct campaign *campaign;
    struct launch_cell cell;
    int unit_reps;
    struct launch_spec *first_specs; /* of rep 0, for the steps and the warm-up */
    size_t arms_set_up;
    struct digest *invocations; /* of each arm; empty until its first launch */
    double *lengths;            /* each arm's total time in interleaved reps */
    struct stopping *stopping;  /* under `reps: auto` */
    int earliest_stop;          /* the reps that earlier allocations reached */
    bool has_its_reps;          /* earlier allocations measured all that it needs */

    enum stop_reason stop; /* STOP_UNKNOWN while the cell goes on */
    int launches;
    int failures_in_a_row;
    int reps_done;
    int reps_timed_out;
    double began;
    double longest_unit;
    struct arena arena;
};

/* Gives up the cell. Returns false, to end the run too, if the failure is fatal. */
static bool abandon(struct cell_run *run, const struct launch_spec *spec,
                    const struct attempt_error *failure, struct error *error)
{
    run->stop = STOP_FAILURES;
    if (failure->fatal) {
        *error = failure->why;
        return false;
    }
    run->session->outcome->given_up++;
    progress_line_message(&run->session->progress.line, "evenarm: cell \"%s\", arm \"%s\": %s",
                          run->cell.cell.name, spec->scope.arm->name, failure->why.message);
    /* This failure has no record, so it reaches the report as a warning. */
    session_warn(run->session, WARNING_CELL, "cell \"%s\" was given up at arm \"%s\": %.*s",
                 run->cell.cell.name, spec->scope.arm->name,
                 (int)strcspn(failure->why.message, "\n"), failure->why.message);
    return true;
}

static void add_failure(const struct session *session, const struct record *record,
                        struct buffer *message)
{
    buffer_puts(message, record->cause);
    if (!record->log || record->status != LAUNCH_FAILED)
        return;
    SCOPED_FREE char *path = path_join(session->folder->path, record->log);
    buffer_printf(message, "; its output is in %s", path);
    process_quote_file(message, path);
}

static bool warm_up(struct cell_run *run, const struct launch_spec *spec,
                    struct attempt_error *failure)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct record record;
    if (!session_attempt(run->session, spec, &record, &arena, failure))
        return false;
    if (record.status == LAUNCH_FAILED || record.status == LAUNCH_REFUSED) {
        SCOPED(buffer_release) struct buffer message = {0};
        add_failure(run->session, &record, &message);
        return error_set(&failure->why, STATUS_INCOMPLETE, "warm-up: %s", buffer_text(&message));
    }
    /* The first rep's logs have the same names. */
    unlink(arena_printf(&arena, "%s/%s.out", run->session->folder->path, spec->log));
    unlink(arena_printf(&arena, "%s/%s.err", run->session->folder->path, spec->log));
    return true;
}

/* `files` may be NULL. */
static bool warm_up_arms(struct cell_run *run, struct shared_files *files, struct error *error)
{
    for (size_t i = 0; i < run->campaign->arm_count; i++) {
        const struct launch_spec *spec = &run->first_specs[i];
        struct attempt_error failure;
        if (!warm_up(run, spec, &failure) ||
            (files && !shared_files_note(files, spec->scope.arm->name, &failure.why)))
            return abandon(run, spec, &failure, error);
    }
    return true;
}

/* Interleaved arms must not write the same files, which their first warm-up shows. */
static bool warm_up_watching_files(struct cell_run *run, struct error *error)
{
    struct shared_files *files = shared_files_create(run->first_specs, run->campaign->arm_count);
    bool ok = warm_up_arms(run, files, error);
    if (run->stop == STOP_UNKNOWN && shared_files_repeat(files)) {
        run->session->libraries.launches = 0; /* the repeat counts as the first warm-up */
        ok = warm_up_arms(run, files, error);
    }
    if (shared_files_missed_any(files))
        session_warn(run->session, WARNING_OTHER,
                     "inotify reached a limit, so a file that both interleaved arms write could "
                     "have gone unseen");
    shared_files_destroy(files);
    return ok;
}

static bool set_up(struct cell_run *run, struct error *error)
{
    size_t arms = run->campaign->arm_count;
    struct attempt_error failure;
    if (!folder_remove(run->cell.work, error) || !folder_make(run->cell.work, error))
        return false;
    run->first_specs = launch_spec_rep(&run->session->setting, &run->cell, 0, &run->arena, error);
    if (!run->first_specs)
        return false;
    while (run->arms_set_up < arms) {
        const struct launch_spec *spec = &run->first_specs[run->arms_set_up++];
        if (!session_run_step(run->session, spec, "setup", &spec->scope.arm->steps.setup, &failure))
            return abandon(run, spec, &failure, error);
    }
    for (size_t i = 0; i < arms; i++)
        if (!session_check_sha256(run->session, &run->first_specs[i], &failure))
            return abandon(run, &run->first_specs[i], &failure, error);
    for (int round = 0; round < run->campaign->warmup && run->stop == STOP_UNKNOWN; round++) {
        bool watched = round == 0 && campaign_turn_seconds(run->campaign) > 0;
        if (!(watched ? warm_up_watching_files(run, error) : warm_up_arms(run, NULL, error)))
            return false;
    }
    return true;
}

static void clean_up(struct cell_run *run)
{
    struct attempt_error failure;
    /* The steps still run after one Ctrl-C; a second stops them. */
    if (interrupt_pending()) {
        run->session->outcome->end = RUN_INTERRUPTED;
        interrupt_clear();
    }
    while (run->arms_set_up > 0) {
        const struct launch_spec *spec = &run->first_specs[--run->arms_set_up];
        if (!session_run_step(run->session, spec, "cleanup", &spec->scope.arm->steps.cleanup,
                              &failure))
            session_warn(run->session, WARNING_CELL, "cell \"%s\", arm \"%s\": %s",
                         run->cell.cell.name, spec->scope.arm->name, failure.why.message);
    }
    folder_remove(run->cell.work, &failure.why);
}

static bool write_record(struct cell_run *run, const struct launch_spec *spec, size_t arm,
                         struct record *record, struct error *error)
{
    struct session *session = run->session;
    struct digest *invocation = &run->invocations[arm];
    if (record->file_count && !invocation->sha256[0] &&
        !launch_invocation(spec, record->files[0].path, invocation, error))
        return false;
    record->invocation = invocation->sha256[0] ? invocation->sha256 : NULL;
    record->run = session->folder->id;
    const struct metric *wall = metrics_find(&record->metrics, "wall_seconds");
    if (!run_folder_write_record(session->folder, record, wall && wall->real > DURABLE_SECONDS,
                                 error))
        return false;
    run->launches++;
    session->outcome->launches++;
    session->progress.done++;
    if (record->status == LAUNCH_OK)
        return true;
    session->outcome->failed++;
    SCOPED(buffer_release) struct buffer message = {0};
    add_failure(session, record, &message);
    progress_line_message(&session->progress.line, "evenarm: cell \"%s\", arm \"%s\", rep %d: %s",
                          record->cell, record->arm, record->rep, buffer_text(&message));
    return true;
}

size_t arm_order_at(size_t arm_count, int rep, size_t position)
{
    size_t rotation = arm_count > 2 ? (size_t)rep / 2 : 0;
    size_t place = rep % 2 ? arm_count - 1 - position : position;
    return (place + rotation) % arm_count;
}

/* Runs a rep's extra launches after its `count` timed ones, so that those stay back to back. Then
 * writes their records. */
static bool finish_probed_rep(struct cell_run *run, const struct launch_spec *specs, size_t count,
                              struct record *records, enum rep_state *state, struct arena *arena,
                              struct error *error)
{
    for (size_t position = 0; position < count; position++) {
        size_t arm = arm_order_at(run->campaign->arm_count, specs->scope.rep, position);
        struct attempt_error failure;
        if (*state == REP_DONE &&
            !session_attempt_probes(run->session, &specs[arm], &records[arm], arena, &failure)) {
            *state = REP_FAILED;
            return abandon(run, &specs[arm], &failure, error);
        }
        if (!write_record(run, &specs[arm], arm, &records[arm], error))
            return false;
    }
    return true;
}

static bool run_interleaved_rep(struct cell_run *run, const struct launch_spec *specs,
                                struct record *records, enum rep_state *state, struct arena *arena,
                                struct error *error)
{
    const struct campaign *campaign = run->campaign;
    size_t arms = campaign->arm_count;
    int rep = specs->scope.rep;
    struct interleaved_launch *launches = arena_alloc(arena, arms, sizeof *launches);
    for (size_t position = 0; position < arms; position++) {
        size_t arm = arm_order_at(arms, rep, position);
        launches[position] = (struct interleaved_launch){
            &specs[arm], interleave_turn_seconds(campaign, rep, run->lengths, arm), &records[arm]};
    }
    run_progress_show(&run->session->progress,
                      campaign->cell_count > 1 ? run->cell.cell.name : NULL, rep, campaign->reps,
                      "interleaved");
    struct attempt_error failure;
    const struct launch_spec *failed =
        session_attempt_interleaved(run->session, launches, arena, &failure);
    if (failed) {
        *state = REP_FAILED;
        return abandon(run, failed, &failure, error);
    }
    for (size_t position = 0; position < arms; position++) {
        struct record *record = launches[position].record;
        record->position = (int)position;
        if (record->status != LAUNCH_OK && *state != REP_FAILED)
            *state = record->status == LAUNCH_TIMEOUT ? REP_TIMED_OUT : REP_FAILED;
    }
    for (size_t arm = 0; *state == REP_DONE && arm < arms; arm++)
        run->lengths[arm] += metrics_find(&records[arm].metrics, "wall_seconds")->real;
    return finish_probed_rep(run, specs, arms, records, state, arena, error);
}

/* `records` is indexed by arm. The rep goes on after a timeout, which still bounds the ratio. */
static bool run_rep(struct cell_run *run, int rep, struct record *records, enum rep_state *state,
                    struct arena *arena, struct error *error)
{
    struct session *session = run->session;
    const struct campaign *campaign = run->campaign;
    struct launch_spec *specs = launch_spec_rep(&session->setting, &run->cell, rep, arena, error);
    if (!specs)
        return false;
    if (campaign_turn_seconds(campaign) > 0)
        return run_interleaved_rep(run, specs, records, state, arena, error);
    bool probed = launch_probes_wanted(campaign) > 0;
    size_t position = 0;
    for (; position < campaign->arm_count && *state != REP_FAILED; position++) {
        size_t arm = arm_order_at(campaign->arm_count, rep, position);
        struct record *record = &records[arm];
        struct attempt_error failure;
        run_progress_show(&session->progress, campaign->cell_count > 1 ? run->cell.cell.name : NULL,
                          rep, campaign->reps, campaign->arms[arm].name);
        if (!session_attempt(session, &specs[arm], record, arena, &failure)) {
            *state = REP_FAILED;
            return abandon(run, &specs[arm], &failure, error);
        }
        record->position = (int)position;
        if (!probed && !write_record(run, &specs[arm], arm, record, error))
            return false;
        if (record->status != LAUNCH_OK)
            *state = record->status == LAUNCH_TIMEOUT ? REP_TIMED_OUT : REP_FAILED;
    }
    return !probed || finish_probed_rep(run, specs, position, records, state, arena, error);
}

static void tally(struct cell_run *run, enum rep_state state, const struct record *records)
{
    size_t arms = run->campaign->arm_count;
    run->failures_in_a_row = state == REP_FAILED ? run->failures_in_a_row + 1 : 0;
    run->reps_done += state == REP_DONE ? run->unit_reps : 0;
    run->reps_timed_out += state == REP_TIMED_OUT ? run->unit_reps : 0;
    for (size_t i = 0; run->stopping && state == REP_DONE && i < arms * (size_t)run->unit_reps; i++)
        stopping_add(run->stopping, i % arms, &records[i]);
    /* The collator refuses to compare identical arms, so more reps are useless. */
    if (state == REP_DONE && identity_check_has_identical_arms(run->campaign, records))
        run->stop = STOP_EQUAL_ARMS;
    if (run->failures_in_a_row >= (run->stopping ? 1 : FAILURES_TO_GIVE_UP))
        run->stop = STOP_FAILURES;
    if (run->stopping && run->reps_timed_out >= UNITS_FOR_A_BOUND * run->unit_reps)
        run->stop = STOP_FAILURES;
}

/* The first rep shows how many comparisons the campaign's globs stand for. */
static bool check_expansion(struct cell_run *run, const struct record *records, struct error *error)
{
    SCOPED(buffer_release) struct buffer warning = {0};
    if (!check_gates_after_rep(run->campaign, records, &warning, error))
        return false;
    if (warning.length > 0 && run->cell.index == run->session->cells.first)
        progress_line_message(&run->session->progress.line, "evenarm: %.*s",
                              (int)warning.length - 1, warning.data);
    return true;
}

static bool run_unit(struct cell_run *run, int first_rep, struct error *error)
{
    size_t arms = run->campaign->arm_count;
    double began = clock_seconds();
    SCOPED(arena_release) struct arena arena = {0};
    struct record *records = arena_alloc(&arena, arms * (size_t)run->unit_reps, sizeof *records);
    enum rep_state state = REP_DONE;
    for (int i = 0; i < run->unit_reps && state != REP_FAILED; i++)
        if (!run_rep(run, first_rep + i, records + (size_t)i * arms, &state, &arena, error))
            return false;
    if (state == REP_DONE && run->reps_done == 0 && run->campaign->needs_expansion &&
        !check_expansion(run, records, error))
        return false;
    tally(run, state, records);
    run->longest_unit = fmax(run->longest_unit, clock_seconds() - began);
    return true;
}

/* Why `reps: auto` can stop before `rep`, or STOP_UNKNOWN. It never can while an earlier allocation
 * has a later rep, so that gaps are filled. */
static enum stop_reason find_early_stop(const struct cell_run *run, int rep)
{
    double limit = run->campaign->max_seconds;
    if (!run->stopping || rep < run->earliest_stop)
        return STOP_UNKNOWN;
    if (stopping_reached(run->stopping))
        return STOP_DECIDED;
    bool late = limit > 0 && run->reps_done && clock_seconds() - run->began > limit;
    return late ? STOP_MAX_TIME : STOP_UNKNOWN;
}

static bool goes_on(struct cell_run *run)
{
    double deadline = run->session->options->deadline;
    bool late = deadline > 0 && clock_seconds() + run->longest_unit * DEADLINE_MARGIN > deadline;
    if (late && run->stop == STOP_UNKNOWN) {
        run->session->outcome->end = RUN_OUT_OF_TIME;
        run->stop = STOP_DEADLINE;
    }
    return run->stop == STOP_UNKNOWN;
}

static bool run_units(struct cell_run *run, struct error *error)
{
    for (int rep = 0; rep < run->campaign->reps && run->stop == STOP_UNKNOWN;
         rep += run->unit_reps) {
        if (pairing_state(run->session->earlier, run->cell.index, rep) == REP_DONE)
            continue;
        run->stop = find_early_stop(run, rep);
        if (goes_on(run) && !run->first_specs && !set_up(run, error))
            return false;
        if (goes_on(run) && !run_unit(run, rep, error))
            return false;
    }
    if (run->stop == STOP_UNKNOWN)
        run->stop = run->stopping ? STOP_MAX_REPS : STOP_REPS;
    return true;
}

/* `ran` is false if an interrupt or an error ended the run. */
static bool record_stop(const struct cell_run *run, bool ran, struct error *error)
{
    struct cell_stop stop = {
        .cell = run->campaign->cells[run->cell.index].name,
        .reason = run->stop,
        .reps = pairing_tally(run->session->earlier, run->cell.index).done + run->reps_done,
        .launches = run->launches,
        .max_seconds = run->campaign->max_seconds,
    };
    if (!ran)
        stop.reason = interrupt_pending() ? STOP_INTERRUPT : STOP_FAILURES;
    return session_record_stop(run->session, stop, error) && ran;
}

static bool init_stopping(struct cell_run *run, struct error *error)
{
    if (!run->campaign->auto_reps)
        return true;
    size_t cell = run->cell.index;
    run->stopping = check_create_stopping(run->campaign, cell, error);
    if (!run->stopping)
        return false;
    if (pairing_tally(run->session->earlier, cell).extent == 0)
        return true;
    const struct run_folder *folder = run->session->folder;
    struct evidence *evidence =
        evidence_read(folder, run->campaign, &run->campaign->cells[cell], error);
    struct cell_progress progress;
    bool ok =
        evidence && run_cell_progress(folder, evidence, cell, run->stopping, &progress, error);
    if (ok) {
        run->has_its_reps = progress.done == progress.planned;
        run->earliest_stop = evidence_reps_reached(evidence, cell);
    }
    evidence_destroy(evidence);
    return ok;
}

bool session_run_cell(struct session *session, size_t cell, struct error *error)
{
    const struct campaign *campaign = session->campaign;
    struct run_progress *progress = &session->progress;
    struct cell_run run = {.session = session,
                           .campaign = campaign,
                           .unit_reps = campaign->pairing == PAIRING_BLOCK ? 2 : 1,
                           .began = clock_seconds()};
    size_t planned_end =
        progress->done + (size_t)session_reps_left(session, cell) * campaign->arm_count;
    run.invocations = arena_alloc(&run.arena, campaign->arm_count, sizeof *run.invocations);
    run.lengths = arena_alloc(&run.arena, campaign->arm_count, sizeof *run.lengths);
    launch_cell_spec(&session->setting, cell, &run.arena, &run.cell);
    bool ran = init_stopping(&run, error);
    if (ran && !run.has_its_reps)
        ran = record_stop(&run, run_units(&run, error), error);
    if (run.first_specs)
        clean_up(&run);
    progress->total -= planned_end - progress->done;
    stopping_destroy(run.stopping);
    arena_release(&run.arena);
    return ran;
}
