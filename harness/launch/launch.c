#include "harness/launch/launch.h"

#include "harness/extract/extract.h"
#include "harness/launch/inherited.h"
#include "harness/launch/rank_files.h"
#include "harness/launch/shape_check.h"
#include "harness/process/process.h"
#include "harness/process/shell_guard.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/record/result.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each rank enforces the timeout itself. The launcher's is longer, in case it hangs. */
#define LAUNCHER_SLACK_SECONDS 30
#define LAUNCHER_GRACE_SECONDS 5

/* How much is kept of an output that no metric is read from. */
#define KEPT_OUTPUT_BYTES ((int64_t)MEBIBYTE)

struct launch {
    const struct launch_setting *setting;
    struct host_context *host;
    const struct launch_spec *spec;
    struct record *record;
    struct arena *arena;
    struct environment environment;
    struct rank_output output;
};

static void merge(struct launch *launch, const struct record *reports, size_t count)
{
    merge_reports(reports, count, launch->record, launch->arena);
    if (launch->setting->campaign->per_rank && launch->record->status == LAUNCH_OK)
        merge_add_rank_metrics(launch->record, launch->arena);
    if (launch->spec->probe)
        launch->spec->probe->merge(reports, count, launch->record, launch->arena);
}

static bool run_directly(struct launch *launch, struct error *error)
{
    struct rank_task task = {.rank_spec = &launch->spec->rank_spec,
                             .place = {.local_count = 1},
                             .output = launch->output,
                             .environment = &launch->environment};
    struct record report;
    if (!launch_probe_measure(launch->spec->probe, launch->host, &task, &report, launch->arena,
                              error))
        return false;
    merge(launch, &report, 1);
    return true;
}

static bool run_launcher(struct launch *launch, const char *program, struct error *error)
{
    const struct launch_spec *spec = launch->spec;
    struct words argv = {.list = spec->prefix, .arena = launch->arena};
    if (!spec->wrapping->inside.count || !own_copy_can_run(spec->work))
        words_add(&argv, "%s", launch->setting->own_program);
    else if (!own_copy_add_words(&launch->setting->own_files,
                                 arena_printf(launch->arena, "%s/bin", spec->work), &argv, error))
        return false;
    words_add_all(&argv, WORDS("rank", spec->rank_spec.folder));
    double timeout = spec->rank_spec.timeout_seconds;
    /* The launcher also runs during the other arms' turns. */
    if (spec->rank_spec.turn_socket)
        timeout *= (double)launch->setting->campaign->arm_count;
    struct meter_request request = {
        .spec = {.timeout_seconds = timeout > 0 ? timeout * 1.1 + LAUNCHER_SLACK_SECONDS : 0,
                 .grace_seconds = LAUNCHER_GRACE_SECONDS,
                 .log_bytes = launch->output.kept_bytes,
                 .output_bytes = launch->output.limit_bytes},
        .program = program,
        .argv = argv.list.items,
        .env = (const char *const *)launch->environment.items,
        .folder = spec->rank_spec.directory,
        .out_log = launch->output.out,
        .err_log = launch->output.err,
    };
    struct meter_reading reading;
    if (!meter_run(launch->host->meter, &request, &reading, error) ||
        !rank_note_end(&reading, &request, argv.list.items[0], launch->record, launch->arena,
                       error))
        return false;
    /* A launcher that hangs says nothing of how long the program takes, so it gives no bound. */
    if (launch->record->status == LAUNCH_TIMEOUT)
        launch->record->status = LAUNCH_FAILED;
    return true;
}

static void gather_reports(struct launch *launch)
{
    struct record *record = launch->record;
    int ranks = record->ranks ? record->ranks : 1;
    struct record *reports = arena_alloc(launch->arena, (size_t)ranks, sizeof *reports);
    size_t count = 0;
    for (int rank = 0; rank < ranks; rank++)
        count += rank_files_read_report(launch->spec->rank_spec.folder, rank, launch->arena,
                                        &reports[count]);
    merge(launch, reports, count);
    /* Fills the digest cache that the next launch's ranks get, so that they need not each hash. */
    for (size_t i = 0; i < record->file_count; i++) {
        struct digest digest;
        struct error ignored;
        digests_get(&launch->host->digests, record->files[i].path, launch->spec->rank_spec.md5,
                    &digest, &ignored);
    }
}

static bool run_through_launcher(struct launch *launch, struct error *error)
{
    const struct launch_spec *spec = launch->spec;
    const struct event_counters *counters = launch->host->counters;
    struct rank_files rank_files = {
        .rank_spec = spec->rank_spec,
        .launcher = spec->launcher->kind,
        .probe = spec->probe,
        .variables = spec->variables.list,
        .keeps_path = spec->wrapping->inside.count && !spec->sets_path,
        .counters = counters ? counters_available(counters) : (struct text_list){0},
        .digests = launch->host->digests.known,
    };
    if (strcmp(spec->launcher->kind, "srun") == 0)
        inherited_widen_step(&launch->environment, spec->shape.threads, &rank_files.variables,
                             launch->arena);
    /* Hydra would hand this node's name to the ranks on all nodes. */
    else if (spec->shape.ranks && strcmp(spec->launcher->kind, "openmpi") != 0)
        environment_apply(&launch->environment, WORDS("SLURMD_NODENAME"));
    SCOPED_FREE char *program = environment_find_program(
        &launch->environment, spec->prefix.items[0], spec->rank_spec.directory, error);
    if (!program)
        return error_prefix(error, "cannot launch cell \"%s\"", spec->scope.cell->name);
    if (!rank_files_write_spec(&rank_files, error) || !run_launcher(launch, program, error))
        return false;
    /* A missing result is no error, so it is not looked for twice as other files are. */
    file_refresh_folders(spec->scope.result);
    gather_reports(launch);
    return true;
}

static bool reads_output(const struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->metric_count; i++)
        if (campaign->metrics[i].source == METRIC_FROM_STDOUT ||
            campaign->metrics[i].source == METRIC_FROM_SUITE ||
            campaign->metrics[i].source == METRIC_FROM_STDERR)
            return true;
    return false;
}

static void begin_record(struct launch *launch)
{
    const struct launch_setting *setting = launch->setting;
    const struct launch_spec *spec = launch->spec;
    const struct scope *scope = &spec->scope;
    int64_t limit = setting->campaign->max_output_bytes;
    launch->output = (struct rank_output){
        .out = arena_printf(launch->arena, "%s/%s.out", setting->run_folder, spec->log),
        .err = arena_printf(launch->arena, "%s/%s.err", setting->run_folder, spec->log),
        .kept_bytes = reads_output(setting->campaign) ? limit : KEPT_OUTPUT_BYTES,
        .limit_bytes = limit,
    };
    *launch->record = (struct record){
        .allocation = setting->allocation,
        .cell = scope->cell->name,
        .arm = scope->arm->name,
        .rep = scope->rep,
        .started = arena_strdup(launch->arena, timestamp_now().text),
        .timeout_seconds = spec->rank_spec.timeout_seconds,
        .command = spec->rank_spec.command,
        .launcher = spec->prefix,
        .settings = inherited_settings(&launch->environment, launch->arena),
        .commit =
            builds_arm(setting->builds, (size_t)(scope->arm - setting->campaign->arms)).commit,
        .ranks = spec->shape.ranks,
        .threads = spec->shape.threads,
        .pin = pin_policy_name(spec->shape.pin),
    };
}

/* Links a refused result file into logs/, since the refusal quotes a line and column in it. Returns
 * its name there, or NULL. */
static const char *keep_result(const struct launch *launch)
{
    const struct launch_spec *spec = launch->spec;
    const char *name = arena_printf(launch->arena, "%s.result", spec->log);
    const char *path = arena_printf(launch->arena, "%s/%s", launch->setting->run_folder, name);
    struct stat status;
    if (lstat(spec->scope.result, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size > RESULT_MAX_BYTES)
        return NULL;
    return link(spec->scope.result, path) == 0 ? name : NULL;
}

/* Statuses from 126 on are the shell's, for a program that it could not start or that was killed.
 */
static void suggest_exit_codes(struct launch *launch)
{
    enum {
        FIRST_SHELL_STATUS = 126
    };
    struct record *record = launch->record;
    const struct text_list command = record->command;
    bool suggests = false;
    for (size_t i = 0; record->status == LAUNCH_FAILED && i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        if (rank->exit_code != record->exit_code || rank->signal != record->signal)
            continue;
        suggests |= rank->signal ? shell_guard_fired(command.items, rank->signal)
                                 : rank->exit_code < FIRST_SHELL_STATUS &&
                                       !campaign_accepts_exit_code(
                                           launch->spec->rank_spec.exit_codes, rank->exit_code);
    }
    if (suggests)
        record->cause = arena_printf(
            launch->arena,
            "%s (if that status means success, list it in exit_codes or ab --exit-codes)",
            record->cause);
}

/* The report shows each text once, without its record, so the text must name the arm. */
static void name_arm_in_warnings(struct launch *launch)
{
    struct text_list warnings = launch->record->warnings;
    for (size_t i = 0; i < warnings.count; i++)
        if (strcmp(warnings.items[i], RANK_LEFT_RUNNING) == 0)
            warnings.items[i] =
                arena_printf(launch->arena, "arm \"%s\" " RANK_LEFT_RUNNING, launch->record->arm);
}

static void check_shape(struct launch *launch)
{
    const struct launch_spec *spec = launch->spec;
    bool binds_itself = spec->shape.pin == PIN_OBSERVE && strcmp(spec->launcher->kind, "srun") != 0;
    struct shape_request request = {
        .nodes = spec->nodes,
        .nodes_strict = spec->shape.nodes && launch->setting->granted_nodes,
        .memory_bytes = spec->scope.cell->memory_bytes,
        .memory_per_cpu_bytes = spec->scope.cell->memory_per_cpu_bytes,
        .host = launch->host->name,
        .cpus = binds_itself ? NULL : &launch->host->allowed,
        .memory_limit_bytes = launch->host->memory_limit_bytes,
    };
    shape_check(&request, launch->record, launch->arena);
}

/* A program may report a metric of this name, which stands unless the launch is interleaved. The
 * measured figure then gets another name, by which the collator tells the two kinds apart. */
static void add_cpu_seconds(struct launch *launch)
{
    const struct campaign *campaign = launch->setting->campaign;
    struct record *record = launch->record;
    const char *name = "cpu_seconds";
    if (!launch->spec->rank_spec.turn_socket) {
        if (campaign_find_metric(campaign, name) ||
            !(text_list_has(campaign->compare, name) || text_list_has(campaign->show, name)))
            return;
        if (metrics_find(&record->metrics, name))
            name = RECORD_MEASURED_CPU;
    }
    metrics_set(&record->metrics, metric_real(name, merge_cpu_seconds(record), REDUCTION_MAX),
                launch->arena);
}

static void finish_record(struct launch *launch, struct extraction *extraction)
{
    struct record *record = launch->record;
    struct extraction_logs logs = {launch->output.out, launch->output.err};
    const char *ending = file_exists(logs.err) ? "err" : file_exists(logs.out) ? "out" : NULL;
    if (record->status == LAUNCH_FAILED && file_exists(logs.out) &&
        process_explains_on_stdout(logs.out, logs.err))
        ending = "out";
    if (ending)
        record->log = arena_printf(launch->arena, "%s.%s", launch->spec->log, ending);
    if (launch->spec->shape.nodes)
        record->nodes = merge_count_hosts(record);
    check_shape(launch);
    if (!shape_explain_failure(record, launch->arena))
        suggest_exit_codes(launch);
    name_arm_in_warnings(launch);
    struct error why;
    if (record->status != LAUNCH_OK)
        return;
    if (extraction_collect(extraction, logs, record, launch->arena, &why)) {
        add_cpu_seconds(launch);
        return;
    }
    record->status = LAUNCH_REFUSED;
    const char *kept = keep_result(launch);
    record->cause =
        kept ? arena_printf(launch->arena, "%s; the result is kept as %s", why.message, kept)
             : arena_strdup(launch->arena, why.message);
}

bool launch_run(const struct launch_setting *setting, struct host_context *host,
                const struct launch_spec *spec, struct record *record, struct arena *arena,
                struct error *error)
{
    struct launch launch = {.setting = setting,
                            .host = host,
                            .spec = spec,
                            .record = record,
                            .arena = arena,
                            .environment = launch_environment(spec)};
    begin_record(&launch);
    struct extraction *extraction = extraction_create(&spec->scope, error);
    bool ran = extraction && (spec->prefix.count ? run_through_launcher(&launch, error)
                                                 : run_directly(&launch, error));
    if (ran)
        finish_record(&launch, extraction);
    extraction_destroy(extraction);
    environment_release(&launch.environment);
    return ran;
}
