#include "harness/cli/commit_runs.h"

#include "collator/collate.h"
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

static bool run_quietly(struct commit_runs *runs, const struct campaign *campaign,
                        const char *folder, struct error *error)
{
    SCOPED_FREE char *text = NULL;
    size_t length = 0;
    struct run_options options = {.campaign = campaign,
                                  .folder = folder,
                                  .messages = alloc_check(open_memstream(&text, &length))};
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

struct inspection {
    const char *metric;
    const char *cache; /* its real path, and a slash */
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

static bool has_built_file(struct record_files files, const char *cache)
{
    for (size_t i = 0; i < files.count; i++) {
        SCOPED_FREE char *path = realpath(files.items[i].path, NULL);
        if (path && strncmp(path, cache, strlen(cache)) == 0)
            return true;
    }
    return false;
}

static void put_hashes(struct buffer *text, struct record_files files)
{
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(text, " %s", files.items[i].sha256 ? files.items[i].sha256 : "");
}

static bool inspect_record(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct inspection *inspection = context;
    if (record->status != LAUNCH_OK || inspection->program.length > 0)
        return true;
    inspection->has_metric =
        !inspection->metric || metrics_find(&record->metrics, inspection->metric);
    /* If no program comes from the commit, all that the commit can change is data. */
    bool is_built = has_built_file((struct record_files){record->files, record->file_count},
                                   inspection->cache) ||
                    has_built_file(record->loaded, inspection->cache);
    buffer_printf(&inspection->program, "%s %s",
                  is_built && runs_only_binaries(record) ? record->identity : record->commit,
                  record->loaded_hash ? record->loaded_hash : "");
    put_hashes(&inspection->program, record->inputs);
    put_hashes(&inspection->program, record->unlisted_inputs);
    return true;
}

bool commit_runs_inspect(struct commit_runs *runs, const char *ref, const char *metric,
                         const char **program, struct error *error)
{
    struct ab_request request =
        copy_request(runs, WORDS("reps", "max_reps", "max_time", "warmup", "explain"));
    add_scalar(&request, "reps", "1");
    const char *name = arena_strndup(runs->arena, ref, COMMIT_NAME_LENGTH);
    request.refs = (struct text_list){&ref, 1};
    request.names = (struct text_list){&name, 1};
    request.null = true;
    const char *path = commit_runs_folder(runs, request.refs);
    struct campaign *campaign = ab_campaign_here(&request, error);
    bool ran = campaign && run_quietly(runs, campaign, path, error);
    campaign_destroy(campaign);
    const char *cache = ran ? cache_locate(NULL, runs->arena, error) : NULL;
    if (!cache)
        return false;
    SCOPED_FREE char *real = realpath(cache, NULL);
    struct run_folder *folder = run_folder_open(path, error);
    struct inspection inspection = {.metric = metric,
                                    .cache = arena_printf(runs->arena, "%s/", real ? real : cache)};
    struct record_visitor visitor = {.record = inspect_record, .context = &inspection};
    bool read = folder && run_folder_visit_records(folder, NULL, visitor, error);
    run_folder_destroy(folder);
    *program = arena_strdup(runs->arena, buffer_text(&inspection.program));
    buffer_release(&inspection.program);
    if (read && !inspection.has_metric)
        return error_set(error, STATUS_BAD_INPUT, "its launch has no metric \"%s\"",
                         metric ? metric : "wall_seconds");
    return read;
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
    bool ran = campaign && run_quietly(runs, campaign, collate.folder, error);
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
