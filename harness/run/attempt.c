/* Runs one launch or step, with its scratch folder and its identity checks. */
#include "harness/run/session.h"

#include "harness/measure/identity.h"
#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <unistd.h>

static bool run_step(struct session *session, const struct launch_spec *spec, const char *name,
                     const struct command_line *step, struct attempt_error *failure)
{
    if (step->count == 0)
        return true;
    SCOPED(arena_release) struct arena arena = {0};
    struct error *why = &failure->why;
    struct process_request request = {
        .argv = (const char *const *)scope_command(&spec->scope, step, &arena, why),
        .folder = spec->rank_spec.directory,
        /* "kill $server; rm data" must remove the data even if the server is gone. */
        .unguarded = step == &spec->scope.arm->steps.cleanup,
        .env = spec->variables.list.items,
        .log = arena_printf(&arena, "%s/logs/%s-%s.log", session->folder->path, name,
                            session->allocation.id),
    };
    bool ran = request.argv && process_check(&request, STATUS_INCOMPLETE, NULL, why);
    failure->fatal = !ran && interrupt_pending();
    return ran || error_prefix(why, "its %s step failed", name);
}

static bool make_scratch(const struct session *session, const struct launch_spec *spec,
                         struct attempt_error *failure)
{
    failure->fatal =
        session->setting.uses_scratch && !folder_make(spec->scope.scratch, &failure->why);
    return !failure->fatal;
}

/* Errors are ignored: the cell's whole work folder is removed later. */
static void remove_launch_files(const struct session *session, const struct launch_spec *spec)
{
    struct error ignored;
    unlink(spec->scope.result);
    if (session->setting.uses_scratch || spec->prefix.count || spec->rank_spec.trace)
        folder_remove(spec->rank_spec.folder, &ignored);
}

bool session_run_step(struct session *session, const struct launch_spec *spec, const char *name,
                      const struct command_line *step, struct attempt_error *failure)
{
    if (step->count == 0)
        return true;
    bool ran = make_scratch(session, spec, failure) && run_step(session, spec, name, step, failure);
    remove_launch_files(session, spec);
    return ran;
}

bool session_check_sha256(struct session *session, const struct launch_spec *spec,
                          struct attempt_error *failure)
{
    const struct campaign_arm *arm = spec->scope.arm;
    const struct site_launcher *wrapping = spec->wrapping;
    failure->fatal = false;
    /* Under a wrapper, such as a container, the same path may name another file. */
    if (!arm->sha256 || arm->identity.count || arm->steps.prepare.count ||
        wrapping->outside.count || wrapping->inside.count)
        return true;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(environment_release) struct environment environment = launch_environment(spec);
    struct identity identity = {.digests = &session->host_context->digests, .arena = &arena};
    struct programs programs;
    struct record record = {0};
    struct error ignored;
    bool known =
        programs_find(spec->rank_spec.command.items, &environment, spec->rank_spec.directory,
                      PROGRAMS_FIRST, &arena, &programs, &ignored) &&
        !programs.has_later && identity_begin(&identity, &programs, &ignored) &&
        identity_end(&identity, (struct text_list){0}, &record, &ignored);
    return !known || identity_check_sha256(arm, &record, &failure->why);
}

static void refuse(struct record *record, struct arena *arena, const struct error *why)
{
    record->status = LAUNCH_REFUSED;
    record->cause = arena_strdup(arena, why->message);
}

/* One launch between its `prepare` and `conclude` steps. */
struct launch_attempt {
    struct launch_spec spec;
    struct record_files inputs;
    struct named_files named;
};

/* Does all that precedes the launch. Call attempt_end() even if this fails. */
static bool attempt_begin(struct session *session, struct launch_attempt *attempt,
                          struct arena *arena, struct attempt_error *failure)
{
    struct launch_spec *spec = &attempt->spec;
    const struct steps *steps = &spec->scope.arm->steps;
    failure->fatal = interrupt_pending();
    if (failure->fatal)
        return error_set(&failure->why, STATUS_INCOMPLETE, "interrupted");
    if (!spec->probe)
        libraries_begin(&session->libraries, spec);
    if (!make_scratch(session, spec, failure) ||
        !run_step(session, spec, "prepare", &steps->prepare, failure))
        return false;
    /* A result file that the step wrote must not be read as the launch's. */
    if (steps->prepare.count)
        unlink(spec->scope.result);
    if (!inputs_hash(spec, &session->host_context->digests, arena, &attempt->inputs, &failure->why))
        return false;
    attempt->named = inputs_find_named(spec, arena);
    return true;
}

/* Checks the files that the launch depends on beside those of its identity. */
static void check_watched(struct session *session, const struct launch_attempt *attempt,
                          struct record *record, struct arena *arena)
{
    struct digests *digests = &session->host_context->digests;
    struct error why;
    record->inputs = attempt->inputs;
    inputs_hash_named(session->campaign, attempt->named, &session->outputs, digests, arena, record);
    if (record->status != LAUNCH_OK)
        return;
    if (!inputs_check(session->campaign, record, digests, &why) ||
        !libraries_end(&session->libraries, &attempt->spec, digests, record, &why))
        refuse(record, arena, &why);
    identity_check_narrow(&session->identity_check, record, arena);
    identity_check_warn(&session->identity_check, session->campaign, record, arena);
}

/* Does all that follows a launch that filled `record`. False only for a fatal failure. */
static bool attempt_conclude(struct session *session, const struct launch_attempt *attempt,
                             struct record *record, struct arena *arena,
                             struct attempt_error *failure)
{
    const struct launch_spec *spec = &attempt->spec;
    check_watched(session, attempt, record, arena);
    /* An interrupt also ends the search for metrics, which is no fault of the launch. */
    failure->fatal = record->status == LAUNCH_REFUSED && interrupt_pending();
    if (failure->fatal)
        return error_set(&failure->why, STATUS_INCOMPLETE, "interrupted");
    if (run_step(session, spec, "conclude", &spec->scope.arm->steps.conclude, failure))
        return true;
    if (!failure->fatal && record->status == LAUNCH_OK)
        refuse(record, arena, &failure->why);
    return !failure->fatal;
}

/* `record` is NULL if the attempt gave none. */
static void attempt_end(struct session *session, const struct launch_attempt *attempt,
                        struct record *record, struct arena *arena)
{
    struct error why;
    remove_launch_files(session, &attempt->spec);
    if (record && record->status != LAUNCH_FAILED &&
        !identity_check_admit(&session->identity_check, session->campaign, record, &why))
        refuse(record, arena, &why);
    session->libraries.unit_failed |= !record || record->status != LAUNCH_OK;
}

bool session_attempt(struct session *session, const struct launch_spec *spec, struct record *record,
                     struct arena *arena, struct attempt_error *failure)
{
    struct launch_attempt attempt = {.spec = *spec};
    bool recorded = attempt_begin(session, &attempt, arena, failure);
    if (recorded) {
        failure->fatal = !launch_run(&session->setting, session->host_context, &attempt.spec,
                                     record, arena, &failure->why);
        recorded = !failure->fatal && attempt_conclude(session, &attempt, record, arena, failure);
    }
    attempt_end(session, &attempt, recorded ? record : NULL, arena);
    return recorded;
}

const struct launch_spec *session_attempt_interleaved(struct session *session,
                                                      const struct interleaved_launch *launches,
                                                      struct arena *arena,
                                                      struct attempt_error *failure)
{
    size_t count = session->campaign->arm_count;
    struct launch_attempt *attempts = arena_alloc(arena, count, sizeof *attempts);
    struct interleaved_launch *prepared = arena_alloc(arena, count, sizeof *prepared);
    size_t begun = 0;
    bool recorded = true;
    for (; recorded && begun < count; begun++) {
        attempts[begun].spec = *launches[begun].spec;
        prepared[begun] = launches[begun];
        prepared[begun].spec = &attempts[begun].spec;
        recorded = attempt_begin(session, &attempts[begun], arena, failure);
    }
    if (recorded) {
        recorded = interleave_run(&session->setting, session->host_context, prepared, count, arena,
                                  &failure->why);
        failure->fatal = !recorded;
    }
    for (size_t i = 0; recorded && i < count; i++)
        recorded = attempt_conclude(session, &attempts[i], launches[i].record, arena, failure);
    for (size_t i = 0; i < begun; i++)
        attempt_end(session, &attempts[i], recorded ? launches[i].record : NULL, arena);
    return recorded ? NULL : launches[begun - 1].spec;
}

bool session_attempt_probes(struct session *session, const struct launch_spec *spec,
                            struct record *record, struct arena *arena,
                            struct attempt_error *failure)
{
    for (const struct launch_probe *probe = launch_probes; probe->name; probe++) {
        if (!probe->is_wanted(session->campaign) || spec->scope.rep >= probe->reps)
            continue;
        struct launch_spec probed = *spec;
        probed.probe = probe;
        probed.log = arena_printf(arena, "%s-%s", spec->log, probe->name);
        probed.rank_spec.timeout_seconds *= probe->slowdown;
        probed.rank_spec.cpu_seconds = merge_cpu_seconds(record);
        struct record extra;
        if (!session_attempt(session, &probed, &extra, arena, failure))
            return false;
        probe->attach(&extra, record, arena);
    }
    return true;
}
