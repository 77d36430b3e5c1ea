#include "harness/measure/rank.h"

#include "harness/measure/gpus.h"
#include "harness/measure/identity.h"
#include "harness/measure/world.h"
#include "harness/process/interrupt.h"
#include "harness/process/process.h"
#include "harness/process/shell_guard.h"
#include "harness/process/words.h"
#include "schemas/util/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A user may have 128 inotify instances by default, and other programs need some. */
#define RANKS_WITH_INOTIFY 32

struct measurement {
    struct host_context *host;
    const struct rank_task *task;
    struct record *report;
    struct arena *arena;
    struct programs programs;
    struct identity identity;
    const char *loader_logs;
    struct placement placement;
    struct meter_reading reading;
};

static void note_fault(struct record *record, enum launch_status status, const char *cause,
                       struct arena *arena)
{
    record->status = status;
    record->cause = arena_strdup(arena, cause);
}

static const char *describe_end(const struct meter_reading *reading,
                                const struct meter_request *request, const char *subject,
                                struct arena *arena)
{
    if (reading->end == METER_NOT_STARTED)
        return arena_printf(arena, "cannot start %s in %s: %s", request->program, request->folder,
                            strerror(reading->code));
    if (reading->end == METER_FLOODED)
        return arena_printf(
            arena, "%s printed more than %s; send its output elsewhere, or raise max_output",
            subject, number_format_bytes((double)request->spec.output_bytes).text);
    enum process_end end = reading->end == METER_EXITED      ? PROCESS_EXITED
                           : reading->end == METER_SIGNALLED ? PROCESS_SIGNALLED
                                                             : PROCESS_TIMED_OUT;
    if (end == PROCESS_SIGNALLED && shell_guard_fired(request->argv, reading->code))
        end = PROCESS_FAILED_INSIDE;
    return arena_printf(arena, "%s %s", subject,
                        process_describe(end, reading->code, request->spec.timeout_seconds).text);
}

bool rank_note_end(const struct meter_reading *reading, const struct meter_request *request,
                   const char *subject, struct record *record, struct arena *arena,
                   struct error *error)
{
    bool succeeded = reading->end == METER_EXITED &&
                     campaign_accepts_exit_code(request->exit_codes, reading->code);
    /* A scheduler signals every process at once, so the program may be the first to go. */
    if (reading->end == METER_STOPPED || (!succeeded && interrupt_pending()))
        return error_set(error, STATUS_INCOMPLETE, "interrupted");
    if (reading->survivors)
        return error_set(error, STATUS_INCOMPLETE,
                         "%s left a process that cannot be killed and would disturb every launch",
                         subject);
    errno = reading->log_errno;
    if (reading->log_errno)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot write", request->out_log);
    record->exit_code = reading->end == METER_EXITED ? reading->code : 0;
    record->signal = reading->end == METER_SIGNALLED ? reading->code : 0;
    if (!succeeded)
        note_fault(record, reading->end == METER_TIMED_OUT ? LAUNCH_TIMEOUT : LAUNCH_FAILED,
                   describe_end(reading, request, subject, arena), arena);
    return true;
}

/* Whether `observed` lies within the requested CPUs. With no request, whether it is one CPU or only
 * part of the machine. */
static bool is_pinned(const struct measurement *measurement, const struct cpus *observed)
{
    const struct host_context *host = measurement->host;
    if (cpus_count(&measurement->placement.cpus) > 0)
        return cpus_within(observed, &measurement->placement.cpus);
    if (!host->can_pin)
        return false;
    struct cpus machine = placement_cpus_of(hwloc_topology_get_allowed_cpuset(host->topology));
    return cpus_count(observed) == 1 || !cpus_within(&machine, observed);
}

static void note_affinity(struct measurement *measurement, struct record_rank *figures)
{
    const struct meter_group *groups = meter_groups(measurement->host->meter);
    size_t count = measurement->reading.group_count;
    struct arena *arena = measurement->arena;
    figures->threads = (struct text_list){arena_alloc(arena, count + 1, sizeof(char *)), count};
    struct cpus all = {0};
    measurement->report->pinned = count > 0;
    for (size_t i = 0; i < count; i++) {
        cpus_add_all(&all, &groups[i].cpus);
        measurement->report->pinned &= is_pinned(measurement, &groups[i].cpus);
        figures->threads.items[i] = arena_strdup(arena, cpus_format(&groups[i].cpus).text);
    }
    if (cpus_count(&measurement->placement.cpus) > 0)
        figures->requested = arena_strdup(arena, cpus_format(&measurement->placement.cpus).text);
    /* Without a launcher or wrapper, the allocation already records these. */
    if (!measurement->task->output.out)
        figures->allowed = arena_strdup(arena, cpus_format(&measurement->host->allowed).text);
    figures->affinity = arena_strdup(arena, cpus_format(&all).text);
}

static void note_metrics(struct measurement *measurement, const struct record_rank *figures)
{
    struct rank_metrics own = record_rank_metrics(figures);
    struct metrics *metrics = &measurement->report->metrics;
    struct event_counters *counters = measurement->host->counters;
    for (size_t i = 0; i < RANK_METRIC_COUNT; i++)
        metrics_set(metrics, own.items[i], measurement->arena);
    metrics_set(metrics,
                metric_integer("total_peak_rss_bytes", figures->peak_rss_bytes, REDUCTION_SUM),
                measurement->arena);
    if (measurement->reading.pss_bytes > 0)
        metrics_set(
            metrics,
            metric_integer("node_peak_pss_bytes", measurement->reading.pss_bytes, REDUCTION_MAX),
            measurement->arena);
    if (counters)
        counters_collect(counters, metrics, measurement->arena);
}

static void note_figures(struct measurement *measurement)
{
    const struct meter_reading *reading = &measurement->reading;
    struct record *report = measurement->report;
    struct record_rank *figures = report->per_rank;
    figures->exit_code = report->exit_code;
    figures->signal = report->signal;
    figures->wall_seconds = (double)reading->wall_nanoseconds / 1e9;
    figures->user_seconds = (double)reading->user_microseconds / 1e6;
    figures->system_seconds = (double)reading->system_microseconds / 1e6;
    figures->peak_rss_bytes = reading->peak_bytes;
    figures->memory_limit_bytes = measurement->host->memory_limit_bytes;
    figures->peak_reset = reading->peak_reset;
    report->oversubscribed = measurement->placement.oversubscribed || reading->crowded;
    struct words warnings = {.list = report->warnings, .arena = measurement->arena};
    if (measurement->placement.shares_cores)
        words_add(&warnings, "a host had more threads than cores, so some shared a core through "
                             "its hardware threads (SMT)");
    if (reading->peak_unwatched)
        words_add(&warnings, "a reset of the kernel's memory peak could have gone unseen, for want "
                             "of an inotify watch");
    if (measurement->task->rank_spec->dense_pss &&
        reading->sampled_bytes < reading->peak_bytes / 10 * 9 - (1 << 20))
        words_add(&warnings, "node_peak_pss_bytes is only a lower bound: a peak of memory was too "
                             "short for any sample to see it");
    if (reading->left_running && report->status == LAUNCH_OK)
        words_add(&warnings, RANK_LEFT_RUNNING);
    report->warnings = warnings.list;
    note_metrics(measurement, figures);
    note_affinity(measurement, figures);
    if (reading->end == METER_NOT_STARTED)
        report->metrics.count = 0;
}

static void attach_counters(void *counters, pid_t child)
{
    counters_attach(counters, child);
}

static bool run(struct measurement *measurement, struct error *error)
{
    const struct rank_task *task = measurement->task;
    const struct rank_spec *spec = task->rank_spec;
    struct host_context *host = measurement->host;
    struct meter_request request = {
        .spec = {.timeout_seconds = spec->timeout_seconds,
                 .log_bytes = task->output.kept_bytes,
                 .output_bytes = task->output.limit_bytes,
                 .cpus = measurement->placement.cpus,
                 .spares_inotify = task->place.local_rank >= RANKS_WITH_INOTIFY,
                 .dense_pss = spec->dense_pss,
                 .observe = true},
        .program = measurement->programs.paths[0],
        .argv = shell_guard(spec->command.items, spec->exit_codes, measurement->arena),
        .exit_codes = spec->exit_codes,
        .env = (const char *const *)task->environment->items,
        .folder = spec->directory,
        .out_log = task->output.out,
        .err_log = task->output.err,
        .before_exec = host->counters ? attach_counters : NULL,
        .context = host->counters,
    };
    if (task->place.local_count > 1)
        request.pss_file = arena_printf(measurement->arena, "%s/pss-%s", spec->folder, host->name);
    if (spec->turn_socket)
        snprintf(request.spec.turn_socket, sizeof request.spec.turn_socket, "%s",
                 spec->turn_socket);
    struct meter_request started = request;
    if (task->profiler.path) {
        struct words argv = {.list = task->profiler.words, .arena = measurement->arena};
        words_add_all(&argv, request.argv);
        started.program = task->profiler.path;
        started.argv = argv.list.items;
    }
    if (!meter_run(host->meter, &started, &measurement->reading, error))
        return false;
    if (!rank_note_end(&measurement->reading, &request, spec->command.items[0], measurement->report,
                       measurement->arena, error))
        return false;
    note_figures(measurement);
    return true;
}

static bool run_and_check_world(struct measurement *measurement, struct error *error)
{
    if (!measurement->task->rank_spec->checks_world)
        return run(measurement, error);
    struct world_reporter reporter;
    bool ran = world_reporter_begin(&reporter, measurement->task->environment, error) &&
               run(measurement, error);
    measurement->report->per_rank->world_size = world_reporter_end(&reporter);
    return ran;
}

/* `request` is this rank's. It is repeated for the host's other ranks, to learn where they run. */
static bool choose_gpus(struct measurement *measurement, struct placement_request request,
                        struct error *error)
{
    struct host_context *host = measurement->host;
    struct arena *arena = measurement->arena;
    hwloc_topology_t devices = host_context_devices(host, error);
    if (!devices)
        return false;
    struct cpus *cpus = arena_alloc(arena, (size_t)request.local_count, sizeof *cpus);
    struct gpu_request wanted = {measurement->task->rank_spec->gpus, request.local_rank,
                                 request.local_count, cpus};
    for (request.local_rank = 0; request.local_rank < request.local_count; request.local_rank++) {
        struct placement placement;
        placement_choose(host->topology, &host->allowed, request, &placement);
        cpus[request.local_rank] = placement.cpus;
    }
    int shared = gpus_choose(devices, wanted, measurement->task->environment, arena);
    struct words warnings = {.list = measurement->report->warnings, .arena = arena};
    if (shared < wanted.gpus)
        words_add(&warnings, "gpus_per_node is %d, but a rank had %d to choose from", wanted.gpus,
                  shared);
    measurement->report->warnings = warnings.list;
    return true;
}

static bool find_programs(struct measurement *measurement, enum programs_reach reach,
                          struct error *error)
{
    const struct rank_spec *spec = measurement->task->rank_spec;
    return programs_find(spec->command.items, measurement->task->environment, spec->directory,
                         reach, measurement->arena, &measurement->programs, error);
}

/* A failed launch may not have made or loaded all of its files, and then gets no identity. */
static void identify(struct measurement *measurement)
{
    const struct rank_task *task = measurement->task;
    struct record *report = measurement->report;
    struct loaded_query query = {measurement->loader_logs, task->rank_spec->patterns,
                                 task->environment, task->rank_spec->directory};
    struct text_list loaded = {0};
    struct error why;
    bool has_later = measurement->programs.has_later;
    if ((query.patterns.count || has_later) && report->status != LAUNCH_OK)
        return;
    bool identified =
        (!has_later || (find_programs(measurement, PROGRAMS_ALL, &why) &&
                        identity_add(&measurement->identity, &measurement->programs, &why))) &&
        (!query.patterns.count || loaded_find(&query, measurement->arena, &loaded, &why)) &&
        identity_end(&measurement->identity, loaded, report, &why);
    if (!identified && report->status == LAUNCH_OK)
        note_fault(report, LAUNCH_REFUSED, why.message, measurement->arena);
}

bool rank_measure(struct host_context *host, const struct rank_task *task, struct record *report,
                  struct arena *arena, struct error *error)
{
    const struct rank_spec *spec = task->rank_spec;
    struct measurement measurement = {
        .host = host,
        .task = task,
        .report = report,
        .arena = arena,
        .identity = {.digests = &host->digests, .arena = arena, .md5 = spec->md5},
    };
    *report = (struct record){.per_rank = arena_alloc(arena, 1, sizeof *report->per_rank),
                              .per_rank_count = 1};
    *report->per_rank = (struct record_rank){.rank = task->place.rank, .host = host->name};
    struct error why;
    bool found = find_programs(&measurement, PROGRAMS_FIRST, &why);
    if (!found || !identity_begin(&measurement.identity, &measurement.programs, &why)) {
        note_fault(report, found ? LAUNCH_REFUSED : LAUNCH_FAILED, why.message, arena);
        return true;
    }
    struct placement_request request = {
        .policy = host->can_pin ? spec->pin : PIN_OBSERVE,
        .local_rank = task->place.local_rank,
        .local_count = task->place.local_count,
        .threads = spec->threads > 0 ? spec->threads : 1,
    };
    placement_choose(host->topology, &host->allowed, request, &measurement.placement);
    if (spec->gpus && !choose_gpus(&measurement, request, error))
        return false;
    const char *gpus = gpus_visible(task->environment);
    report->per_rank->gpus = gpus ? arena_strdup(arena, gpus) : NULL;
    if (spec->trace) {
        measurement.loader_logs = loaded_folder(spec->folder, task->place.rank, arena);
        if (!loaded_ask(task->environment, measurement.loader_logs, error))
            return false;
    }
    if (!run_and_check_world(&measurement, error))
        return false;
    identify(&measurement);
    return true;
}
