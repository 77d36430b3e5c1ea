#include "harness/cli/commit_runs.h"

#include "collator/collate.h"
#include "harness/bisect/fingerprint.h"
#include "harness/build/build.h"
#include "harness/measure/programs.h"
#include "harness/run/run.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>

/* The request's command and settings, less those whose keys are `dropped`. There is room for two
 * more settings. */
static struct ab_request copy_request(const struct commit_runs *runs, const char *const *dropped)
{
    const struct ab_request *request = runs->request;
    struct ab_request copy = {
        .commands = request->commands,
        .settings = arena_alloc(runs->arena, request->setting_count + 2, sizeof *copy.settings)};
    for (size_t i = 0; i < request->setting_count; i++)
        if (text_index(dropped, request->settings[i].key) < 0)
            copy.settings[copy.setting_count++] = request->settings[i];
    return copy;
}

static void add_scalar(struct ab_request *request, const char *key, const char *value)
{
    request->settings[request->setting_count++] =
        (struct ab_setting){.key = key, .value = value, .kind = AB_SCALAR};
}

static bool run_quietly(struct commit_runs *runs, struct run_options options, struct error *error)
{
    SCOPED_FREE char *text = NULL;
    size_t length = 0;
    options.messages = alloc_check(open_memstream(&text, &length));
    struct run_outcome outcome;
    bool ran = run_campaign(&options, &outcome, error);
    fclose(options.messages);
    runs->interrupted = outcome.end == RUN_INTERRUPTED;
    if (runs->interrupted)
        return error_set(error, STATUS_INCOMPLETE, "interrupted");
    if (!ran || outcome.failed + outcome.given_up == 0)
        return ran;
    /* The run's messages end with its failures, each after the program's name. */
    const char *cause = strstr(text, "evenarm: ");
    cause = cause ? cause + strlen("evenarm: ") : text;
    const char *next = strstr(cause, "\nevenarm: ");
    size_t kept = next ? (size_t)(next - cause) : strlen(cause) - text_ends_with(cause, "\n");
    return error_set(error, STATUS_INCOMPLETE, "%.*s", (int)kept, cause);
}

/* In an inspection's run folder. A resumed inspection launches nothing, and reads it instead. */
#define FINGERPRINT_FILE "fingerprint"

struct inspection {
    const char *metric;
    char *build; /* its real path, and a slash */
    struct fingerprint *watch;
    char *fingerprint; /* NULL if the reads are not known */
    bool has_metric;
    struct buffer program;
};

/* A script, or an interpreter's module, may read any file of its commit. A shell line is all in the
 * command. */
static bool runs_only_binaries(const struct record *record)
{
    bool is_line = record->command.count > 1 && strcmp(record->command.items[1], "-c") == 0 &&
                   strcmp(record->command.items[0], "/bin/sh") == 0;
    for (size_t i = is_line; i < record->file_count; i++)
        if (!program_is_compiled(record->files[i].path) ||
            program_is_interpreter(record->files[i].path))
            return false;
    return record->file_count > 0;
}

/* Appends the hashes of the files that lie outside `build`, and returns how many lie inside. */
static size_t put_hashes(struct buffer *text, struct record_files files, const char *build)
{
    size_t built = 0;
    for (size_t i = 0; i < files.count; i++) {
        SCOPED_FREE char *path = build ? realpath(files.items[i].path, NULL) : NULL;
        if (path && strncmp(path, build, strlen(build)) == 0)
            built++;
        else
            buffer_printf(text, " %s", files.items[i].sha256 ? files.items[i].sha256 : "");
    }
    return built;
}

static bool inspect_record(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct inspection *inspection = context;
    struct buffer *program = &inspection->program;
    if (record->status != LAUNCH_OK || program->length > 0)
        return true;
    inspection->has_metric =
        !inspection->metric || metrics_find(&record->metrics, inspection->metric);
    struct record_files files = {record->files, record->file_count};
    size_t built = put_hashes(program, files, inspection->build);
    built += put_hashes(program, record->loaded, inspection->build);
    put_hashes(program, record->unlisted_inputs, inspection->build);
    put_hashes(program, record->inputs, NULL);
    /* Another node's reads are not seen. */
    bool is_known =
        inspection->fingerprint && built > 0 && record->nodes <= 1 && runs_only_binaries(record);
    buffer_printf(program, " %s", is_known ? inspection->fingerprint : record->commit);
    return true;
}

static void watch_build(void *context, const struct builds *builds)
{
    struct inspection *inspection = context;
    const char *folder = builds_arm(builds, 0).folder;
    SCOPED_FREE char *real = realpath(folder, NULL);
    inspection->build = string_format("%s/", real ? real : folder);
    inspection->watch = fingerprint_create(folder);
}

/* Only the run that began the folder has watched its first launch. */
static bool find_fingerprint(struct inspection *inspection, const char *folder, bool is_new,
                             struct error *error)
{
    SCOPED_FREE char *path = path_join(folder, FINGERPRINT_FILE);
    struct digest digest;
    if (is_new && inspection->watch && fingerprint_take(inspection->watch, &digest) &&
        !file_write(path, digest.sha256, strlen(digest.sha256), 0, error))
        return false;
    struct error absent;
    size_t length = 0;
    inspection->fingerprint = file_read(path, sizeof digest.sha256, &length, &absent);
    return true;
}

static bool read_inspection(struct inspection *inspection, const char *path, struct error *error)
{
    struct run_folder *folder = run_folder_open(path, error);
    struct record_visitor visitor = {.record = inspect_record, .context = inspection};
    bool read = folder && run_folder_visit_records(folder, NULL, visitor, error);
    run_folder_destroy(folder);
    if (read && !inspection->has_metric)
        return error_set(error, STATUS_BAD_INPUT, "its launch has no metric \"%s\"",
                         inspection->metric ? inspection->metric : "wall_seconds");
    return read;
}

bool commit_runs_inspect(struct commit_runs *runs, const char *ref, const char *metric,
                         const char **program, struct error *error)
{
    struct ab_request request = copy_request(
        runs, WORDS("reps", "max_reps", "max_time", "warmup", "explain", "interleave"));
    add_scalar(&request, "reps", "1");
    const char *name = arena_strndup(runs->arena, ref, COMMIT_NAME_LENGTH);
    request.refs = (struct text_list){&ref, 1};
    request.names = (struct text_list){&name, 1};
    request.null = true;
    const char *path = commit_runs_folder(runs, request.refs);
    bool is_new = !file_exists(path);
    struct campaign *campaign = ab_campaign_here(&request, error);
    struct inspection inspection = {.metric = metric};
    struct run_options options = {
        .campaign = campaign, .folder = path, .on_built = watch_build, .context = &inspection};
    bool ok = campaign && run_quietly(runs, options, error) &&
              find_fingerprint(&inspection, path, is_new, error) &&
              read_inspection(&inspection, path, error);
    *program = arena_strdup(runs->arena, buffer_text(&inspection.program));
    campaign_destroy(campaign);
    fingerprint_destroy(inspection.watch);
    free(inspection.build);
    free(inspection.fingerprint);
    buffer_release(&inspection.program);
    return ok;
}

const char *commit_runs_folder(const struct commit_runs *runs, struct text_list commits)
{
    const char *path = runs->folder;
    for (size_t i = 0; i < commits.count; i++)
        path = arena_printf(runs->arena, "%s%c%.*s", path, i ? '-' : '/', COMMIT_NAME_LENGTH,
                            commits.items[i]);
    return path;
}

struct campaign *commit_runs_campaign(const struct commit_runs *runs, struct text_list commits,
                                      int reps, struct error *error)
{
    /* commit_runs_inspect() has run the test. */
    struct ab_request request =
        reps ? copy_request(runs, WORDS("test", "reps", "max_reps", "max_time", "explain"))
             : copy_request(runs, WORDS("test"));
    if (reps) {
        add_scalar(&request, "reps", arena_printf(runs->arena, "%d", reps));
        add_scalar(&request, "pairing", "block");
    }
    struct words names = {.arena = runs->arena};
    for (size_t i = 0; i < commits.count; i++)
        words_add(&names, "%.*s", COMMIT_NAME_LENGTH, commits.items[i]);
    request.refs = commits;
    request.names = names.list;
    return ab_campaign_here(&request, error);
}

struct report *commit_runs_measure(struct commit_runs *runs, struct text_list commits, int reps,
                                   struct error *error)
{
    struct collate_options collate = {.folder = commit_runs_folder(runs, commits),
                                      .transient = true};
    struct campaign *campaign = commit_runs_campaign(runs, commits, reps, error);
    struct run_options options = {.campaign = campaign, .folder = collate.folder};
    bool ran = campaign && run_quietly(runs, options, error);
    campaign_destroy(campaign);
    struct report *report = ran ? collate_folder(&collate, error) : NULL;
    if (!report || report->complete)
        return report;
    const char *cause = "the run is incomplete";
    for (size_t i = report->finding_count; i-- > 0;)
        if (report->findings[i].kind != FINDING_WARNING)
            cause = report->findings[i].message;
    error_format(error, STATUS_INCOMPLETE, "%s", cause);
    report_destroy(report);
    return NULL;
}
