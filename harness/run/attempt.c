/* A launch with all that surrounds it: its steps, and the folder that it alone uses. */
#include "harness/run/session.h"

#include "harness/measure/identity.h"
#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "schemas/util/file.h"

#include <unistd.h>

static bool run_step(struct session *session, const struct launch_spec *plan, const char *name,
                     const struct command_line *step, struct trouble *trouble)
{
    if (step->count == 0)
        return true;
    struct arena arena = {0};
    struct error *why = &trouble->why;
    struct process_request request = {
        .argv = (const char *const *)scope_command(&plan->scope, step, &arena, why),
        .folder = plan->order.directory,
        .env = plan->variables.list.items,
        .log = arena_printf(&arena, "%s/logs/%s-%s.log", session->folder->path, name,
                            session->allocation.id),
    };
    bool ran = request.argv && (request.log || error_no_memory(why)) &&
               process_check(&request, STATUS_INCOMPLETE, NULL, why);
    arena_release(&arena);
    trouble->fatal = !ran && interrupt_pending();
    return ran || error_prefix(why, "its %s step failed", name);
}

static bool make_scratch(const struct session *session, const struct launch_spec *plan,
                         struct trouble *trouble)
{
    trouble->fatal =
        session->setting.uses_scratch && !folder_make(plan->scope.scratch, &trouble->why);
    return !trouble->fatal;
}

/* What resists removal here goes with the cell's whole work folder, or stays and harms nothing. */
static void tidy(const struct session *session, const struct launch_spec *plan)
{
    struct error ignored;
    unlink(plan->scope.result);
    if (session->setting.uses_scratch || plan->prefix.count || plan->order.trace)
        folder_remove(plan->order.folder, &ignored);
}

bool session_run_step(struct session *session, const struct launch_spec *plan, const char *name,
                      const struct command_line *step, struct trouble *trouble)
{
    if (step->count == 0)
        return true;
    bool ran = make_scratch(session, plan, trouble) && run_step(session, plan, name, step, trouble);
    tidy(session, plan);
    return ran;
}

bool session_check_pin(struct session *session, const struct launch_spec *plan,
                       struct trouble *trouble)
{
    const struct campaign_arm *arm = plan->scope.arm;
    const struct site_launcher *wrapping = &session->setting.wrapping;
    trouble->fatal = false;
    /* A wrapper may lead to other files than those that we see, as a container does. */
    if (!arm->sha256 || arm->identity.count || arm->steps.prepare.count ||
        wrapping->outside.count || wrapping->inside.count)
        return true;
    struct arena arena = {0};
    struct environment environment = launch_environment(plan);
    struct identity identity = {.digests = &session->host_context->digests, .arena = &arena};
    struct programs programs;
    struct record record = {0};
    struct error left_to_the_launch;
    bool known = programs_find(plan->order.command.items, &environment, plan->order.directory,
                               PROGRAMS_FIRST, &arena, &programs, &left_to_the_launch) &&
                 !programs.has_later && identity_begin(&identity, &programs, &left_to_the_launch) &&
                 identity_end(&identity, (struct text_list){0}, &record, &left_to_the_launch);
    bool matches = !known || identity_check_check_pin(arm, &record, &trouble->why);
    environment_release(&environment);
    arena_release(&arena);
    return matches;
}

static bool refuse(struct record *record, struct arena *arena, struct trouble *trouble)
{
    record->status = LAUNCH_REFUSED;
    record->cause = arena_strdup(arena, trouble->why.message);
    trouble->fatal = !record->cause;
    return record->cause || error_no_memory(&trouble->why);
}

static bool launch_between_steps(struct session *session, const struct launch_spec *plan,
                                 struct record *record, struct arena *arena,
                                 struct trouble *trouble)
{
    const struct steps *steps = &plan->scope.arm->steps;
    if (!run_step(session, plan, "prepare", &steps->prepare, trouble))
        return false;
    /* What a step wrote there is not the launch's result. */
    if (steps->prepare.count)
        unlink(plan->scope.result);
    trouble->fatal =
        !launch_run(&session->setting, session->host_context, plan, record, arena, &trouble->why);
    if (trouble->fatal)
        return false;
    if (!run_step(session, plan, "conclude", &steps->conclude, trouble) &&
        (trouble->fatal || (record->status == LAUNCH_OK && !refuse(record, arena, trouble))))
        return false;
    return true;
}

bool session_attempt(struct session *session, const struct launch_spec *plan, struct record *record,
                     struct arena *arena, struct trouble *trouble)
{
    trouble->fatal = interrupt_pending();
    if (trouble->fatal)
        return error_set(&trouble->why, STATUS_INCOMPLETE, "interrupted");
    bool recorded = make_scratch(session, plan, trouble) &&
                    launch_between_steps(session, plan, record, arena, trouble);
    tidy(session, plan);
    if (recorded && record->status != LAUNCH_FAILED &&
        !identity_check_admit(&session->identity_check, session->campaign, record, &trouble->why))
        return refuse(record, arena, trouble);
    return recorded;
}
