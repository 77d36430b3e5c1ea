/* Records the machine that a session measures on, with warnings about it. The warnings are stored
 * for the report, and not printed here. */
#include "harness/launch/first_node.h"
#include "harness/run/session.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdlib.h>
#include <string.h>

void session_warn(struct session *session, enum warning_kind kind, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    session->warning_kinds.arena = &session->arena;
    words_add(&session->warnings, "%s", buffer_text(&text));
    words_add(&session->warning_kinds, "%s", warning_kind_names[kind]);
}

static bool needs_launcher(const struct session *session)
{
    const struct campaign *campaign = session->campaign;
    for (size_t cell = 0; cell < campaign->cell_count; cell++)
        for (size_t arm = 0; arm < campaign->arm_count && session_reps_left(session, cell); arm++)
            if (campaign_shape(&campaign->arms[arm], &campaign->cells[cell]).ranks)
                return true;
    return false;
}

static void warn_of_change(struct session *session, const struct machine *before,
                           const struct machine *after, const char *when)
{
    SCOPED(buffer_release) struct buffer changes = {0};
    machine_compare(before, after, !session->allocation.job, &changes);
    if (changes.length)
        session_warn(session, WARNING_DRIFT, "the machine drifted %s: %s", when, changes.data);
}

static bool warn_of_drift(struct session *session, struct error *error)
{
    struct text_list paths;
    struct allocation first;
    struct error ignored;
    if (!run_folder_list_allocations(session->folder, &session->arena, &paths, error))
        return false;
    if (paths.count && allocation_read(paths.items[0], &session->arena, &first, &ignored))
        warn_of_change(session, &first.machine, &session->allocation.machine,
                       "between allocations of this run");
    return true;
}

static void warn_of_setting(struct session *session)
{
    const struct launch_setting *setting = &session->setting;
    if (!session->host_context->can_pin)
        session_warn(session, WARNING_OTHER,
                     "hwloc was given another machine's topology, so nothing was pinned");
    if (first_node_is_needed(session->campaign))
        session_warn(session, WARNING_OTHER,
                     "launches without ranks ran on the login node, not in the Slurm job; start "
                     "evenarm with srun, or use evenarm run --site");
    if (setting->granted_nodes || !needs_launcher(session))
        return;
    if (launch_setting_uses_srun(setting))
        session_warn(session, WARNING_OTHER,
                     "outside a Slurm job, srun may put each launch on other "
                     "nodes; use evenarm submit, or run inside salloc");
    bool asks_for_nodes = false;
    for (size_t i = 0; i < session->campaign->cell_count; i++)
        asks_for_nodes |= session->campaign->cells[i].shape.nodes > 1;
    if (asks_for_nodes && !setting->site)
        session_warn(session, WARNING_OTHER,
                     "cells that ask for several nodes ran all their ranks on one machine");
}

/* On Intel's hybrid processors, PAPI's preset events count nothing on an efficiency core. */
static void warn_of_efficiency_cores(struct session *session)
{
    struct error ignored;
    struct cpus cores;
    SCOPED_FREE char *list = file_read("/sys/devices/cpu_atom/cpus", MEBIBYTE, NULL, &ignored);
    if (!list)
        return;
    list[strcspn(list, "\n")] = '\0';
    if (cpus_parse(list, &cores) && cpus_meet(&cores, &session->host_context->allowed))
        session_warn(session, WARNING_OTHER,
                     "hardware counters may miss the work done on the efficiency cores (CPUs %s); "
                     "keep evenarm off them with taskset",
                     list);
}

static void choose_counters(struct session *session)
{
    if (!session->campaign->count_events)
        return;
    struct event_counters *counters = counters_create(session->campaign->counters);
    session->host_context->counters = counters;
    session->allocation.counters = counters_available(counters);
    struct text_list events = session->allocation.counters;
    if (events.count && strncmp(events.items[0], "perf::", strlen("perf::")) != 0)
        warn_of_efficiency_cores(session);
    struct text_list missing = counters_missing(counters);
    SCOPED(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < missing.count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", missing.items[i]);
    if (missing.count)
        session_warn(session, WARNING_OTHER,
                     "these counters are not available here, and have no metric: %s%s",
                     buffer_text(&names),
                     session->allocation.counters.count ? "; software events were counted" : "");
}

static bool write_allocation(struct session *session, struct error *error)
{
    session->allocation.warnings = session->warnings.list;
    session->allocation.warning_kinds = session->warning_kinds.list;
    return run_folder_write_allocation(session->folder, &session->allocation, error);
}

bool session_begin_allocation(struct session *session, struct error *error)
{
    struct allocation *allocation = &session->allocation;
    struct arena *arena = &session->arena;
    const char *mpi = NULL;
    if (needs_launcher(session) && !launch_setting_probe(&session->setting, arena, &mpi, error))
        return false;
    session->host_context = host_context_create(session->setting.own_folder, error);
    if (!session->host_context)
        return false;
    *allocation = (struct allocation){
        .id = arena_strdup(arena, id_create().text),
        .run = session->folder->id,
        .started = arena_strdup(arena, timestamp_now().text),
        .version = EVENARM_VERSION,
        .site = session->options->site ? session->options->site->name : NULL,
        .job = getenv("SLURM_JOB_ID"),
        .node_list = getenv("SLURM_JOB_NODELIST"),
        .machine = machine_describe(session->host_context, arena),
        .stops = arena_alloc(arena, session->campaign->cell_count, sizeof *allocation->stops),
    };
    allocation->machine.mpi = mpi;
    session->setting.allocation = allocation->id;
    warn_of_setting(session);
    if (!warn_of_drift(session, error))
        return false;
    choose_counters(session);
    bool begun = write_allocation(session, error);
    session->use_at_start = machine_use_now(session->host_context);
    return begun;
}

bool session_record_stop(struct session *session, struct cell_stop stop, struct error *error)
{
    session->allocation.stops[session->allocation.stop_count++] = stop;
    /* Records cannot show that `max_time` ended a cell, so that stop must survive a later kill. */
    return stop.reason != STOP_MAX_TIME || write_allocation(session, error);
}

/* Ranks that slurmd starts are not our descendants, so their CPU time would count as other work. */
static void warn_of_load(struct session *session)
{
    if (session->allocation.machine.mpi && launch_setting_uses_srun(&session->setting))
        return;
    int cpu_count = cpus_count(&session->host_context->allowed);
    double load = machine_foreign_load(session->use_at_start,
                                       machine_use_now(session->host_context), cpu_count);
    if (load > 0)
        session_warn(session, WARNING_BUSY,
                     "the machine was busy: other work took %.1f of its %d CPUs, which widens the "
                     "intervals of times",
                     load, cpu_count);
}

bool session_end_allocation(struct session *session, struct error *error)
{
    struct machine now = machine_describe(session->host_context, &session->arena);
    warn_of_change(session, &session->allocation.machine, &now, "during the run");
    warn_of_load(session);
    session->allocation.finished = arena_strdup(&session->arena, timestamp_now().text);
    return write_allocation(session, error);
}
