/* Each launch is made by a worker: a fork of this process that calls launch_run() with a meter of
 * its own, and sends the record back through a pipe. A worker starts, and later finishes, while no
 * arm runs, so its own work and its launcher's fall in no turn. */
#include "harness/launch/interleave.h"

#include "harness/launch/turns.h"
#include "harness/process/interrupt.h"
#include "schemas/campaign/interleave.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Arms that are closer in length get equal turns, so that equal arms are treated exactly alike. */
#define ALIKE_LENGTHS 1.1

double interleave_turn_seconds(const struct campaign *campaign, int rep, const double *lengths,
                               size_t arm)
{
    double turn = campaign_turn_seconds(campaign) /
                  (campaign_has_long_turns(rep) ? 1 : CAMPAIGN_SHORT_TURNS_IN_LONG);
    double shortest = lengths[0];
    for (size_t i = 1; i < campaign->arm_count; i++)
        shortest = fmin(shortest, lengths[i]);
    if (shortest <= 0 || lengths[arm] < ALIKE_LENGTHS * shortest)
        return turn;
    return turn * lengths[arm] / shortest;
}

struct launch_worker {
    pid_t process; /* 0 unless it has yet to be waited for */
    int result;    /* the pipe's reading end */
};

struct interleaved_rep {
    const struct launch_setting *setting;
    struct host_context *host;
    const struct interleaved_launch *launches;
    size_t count;
    struct turn_arm *arms; /* by the launch's index, as are the workers */
    size_t opened;
    struct launch_worker *workers;
    int interrupts;
    struct arena *arena;
};

/* Writes the record, or else an object with the error's message and status. */
static _Noreturn void work(struct interleaved_rep *rep, size_t index, int result)
{
    struct launch_spec spec = *rep->launches[index].spec;
    spec.rank_spec.turn_socket = rep->arms[index].socket_name;
    for (size_t i = 0; i < rep->opened; i++)
        turn_arm_close(&rep->arms[i]);
    struct error error;
    struct record record;
    rep->host->meter = meter_create(rep->setting->own_folder, &error);
    bool ran =
        rep->host->meter && launch_run(rep->setting, rep->host, &spec, &record, rep->arena, &error);
    meter_destroy(rep->host->meter);
    record.run = "worker"; /* the format requires a name */
    json_t *document = ran ? record_to_json(&record)
                           : json_pack("{so si}", "error", json_text_or_null(error.message),
                                       "status", (int)error.status);
    FILE *stream = fdopen(result, "w");
    _exit(!stream || json_dumpf(document, stream, JSON_COMPACT) != 0 || fclose(stream) != 0);
}

static bool start_worker(struct interleaved_rep *rep, size_t index, struct error *error)
{
    const struct interleaved_launch *launch = &rep->launches[index];
    int ranks = launch->spec->shape.ranks;
    rep->opened++;
    if (!turn_arm_open(&rep->arms[index], ranks ? (size_t)ranks : 1, launch->turn_seconds, error))
        return false;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "cannot start an interleaved launch");
    pid_t parent = getpid();
    pid_t worker = fork();
    if (worker == 0) {
        /* When the worker dies, its meter kills the launch. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(1);
        work(rep, index, ends[1]);
    }
    close(ends[1]);
    if (worker < 0) {
        close(ends[0]);
        return error_errno(error, STATUS_INCOMPLETE, "cannot start an interleaved launch");
    }
    rep->workers[index] = (struct launch_worker){worker, ends[0]};
    return true;
}

/* Waits for the worker. Returns what it sent, or NULL. */
static json_t *end_worker(struct launch_worker *worker)
{
    FILE *stream = alloc_check(fdopen(worker->result, "r"));
    json_t *document = json_loadf(stream, 0, NULL);
    fclose(stream);
    waitpid(worker->process, NULL, 0);
    worker->process = 0;
    return document;
}

static void drop_program_timers(const struct campaign *campaign, struct metrics *metrics)
{
    size_t kept = 0;
    for (size_t i = 0; i < metrics->count; i++)
        if (!campaign_is_program_timer(campaign, metrics->items[i].name))
            metrics->items[kept++] = metrics->items[i];
    metrics->count = kept;
}

static void note_turns(const struct turn_arm *arm, struct record *record, struct arena *arena)
{
    record->turn_seconds = arm->turn_seconds;
    record->turns = arm->turns;
    if (!arm->all_joined && record->ranks && record->status == LAUNCH_FAILED)
        record->cause = arena_printf(
            arena, "%s (interleaved ranks must all start on the host that evenarm runs on)",
            record->cause);
    if (record->status != LAUNCH_OK)
        return;
    if (arm->unstoppable) {
        record->status = LAUNCH_REFUSED;
        record->cause = "one of its processes could not be stopped, so it cannot be interleaved";
    }
    struct words warnings = {.list = record->warnings, .arena = arena};
    if (2 * arm->waiting_seconds > arm->used_seconds)
        words_add(&warnings,
                  "arm \"%s\" mostly waits, so interleaving gains little, and work that a device "
                  "or a server does for it between its turns is not timed; run it without "
                  "interleave",
                  record->arm);
    record->warnings = warnings.list;
}

static bool collect(struct interleaved_rep *rep, size_t index, struct error *error)
{
    const struct interleaved_launch *launch = &rep->launches[index];
    struct record *record = launch->record;
    json_auto_t *document = end_worker(&rep->workers[index]);
    const char *message = NULL;
    int status = 0;
    if (!document)
        return error_set(error, STATUS_INCOMPLETE, "lost the process that launched arm \"%s\"",
                         launch->spec->scope.arm->name);
    if (json_unpack(document, "{ss si}", "error", &message, "status", &status) == 0)
        return error_set(error, (enum status)status, "%s", message);
    if (!record_from_json(document, "an interleaved launch", rep->arena, record, error))
        return false;
    drop_program_timers(rep->setting->campaign, &record->metrics);
    note_turns(&rep->arms[index], record, rep->arena);
    return true;
}

/* Fills this process's cache, so that later workers need not hash the files again. */
static void remember_digests(const struct interleaved_rep *rep, const struct record *record)
{
    struct digest digest;
    struct error ignored;
    for (size_t i = 0; i < record->file_count; i++)
        digests_get(&rep->host->digests, record->files[i].path, rep->setting->campaign->md5,
                    &digest, &ignored);
}

static bool run_workers(struct interleaved_rep *rep, struct error *error)
{
    for (size_t i = 0; i < rep->count; i++) {
        if (!start_worker(rep, i, error))
            return false;
        turn_arm_gather(&rep->arms[i], rep->workers[i].result, rep->interrupts);
        if (interrupt_pending())
            return error_set(error, STATUS_INCOMPLETE, "interrupted");
        if (!rep->arms[i].all_joined && !collect(rep, i, error))
            return false;
    }
    for (struct turn_arm *arm; (arm = turns_choose(rep->arms, rep->count));) {
        if (!turns_give(rep->arms, rep->count, arm, rep->interrupts))
            return error_set(error, STATUS_INCOMPLETE, "interrupted");
        if (!arm->meter_count && !collect(rep, (size_t)(arm - rep->arms), error))
            return false;
    }
    for (size_t i = 0; i < rep->count; i++)
        remember_digests(rep, rep->launches[i].record);
    return true;
}

bool interleave_run(const struct launch_setting *setting, struct host_context *host,
                    const struct interleaved_launch *launches, size_t count, struct arena *arena,
                    struct error *error)
{
    struct interleaved_rep rep = {.setting = setting,
                                  .host = host,
                                  .launches = launches,
                                  .count = count,
                                  .arms = arena_alloc(arena, count, sizeof *rep.arms),
                                  .workers = arena_alloc(arena, count, sizeof *rep.workers),
                                  .interrupts = interrupt_watch(),
                                  .arena = arena};
    bool ran = run_workers(&rep, error);
    for (size_t i = 0; i < rep.opened; i++) {
        turn_arm_close(&rep.arms[i]);
        if (rep.workers[i].process) {
            kill(rep.workers[i].process, SIGTERM);
            json_decref(end_worker(&rep.workers[i]));
        }
    }
    close(rep.interrupts);
    return ran;
}
