/* `evenarm bisect`: finds the commit that changed a metric. */
#include "harness/bisect/commits.h"
#include "harness/build/build.h"
#include "harness/build/cache_space.h"
#include "harness/cli/ab_options.h"
#include "harness/cli/bisection.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

struct bisect_arguments {
    struct ab_request ab;
    struct measure_request request;
    struct arena arena;
};

/* Without --compare, the metric is that of --metric, or else the time. */
static void complete_settings(struct bisect_arguments *arguments)
{
    struct ab_request *ab = &arguments->ab;
    /* Equal binaries may still differ through a data file, which only measuring shows. */
    ab_add_setting(ab, "allow_equal_arms", "true", AB_SCALAR);
    const struct ab_setting *reps = ab_find_setting(ab, "reps");
    if (!ab_find_setting(ab, "max_reps") && (!reps || strcmp(reps->value, "auto") == 0))
        ab_add_setting(ab, "max_reps",
                       arena_printf(&arguments->arena, "%d", SEARCH_DEFAULT_MAX_REPS), AB_SCALAR);
    if (ab_find_setting(ab, "compare"))
        return;
    struct words own = {.arena = &arguments->arena};
    for (size_t i = 0; i < ab->setting_count; i++) {
        const struct ab_setting *setting = &ab->settings[i];
        if (setting->kind == AB_METRIC)
            words_add(&own, "%.*s", (int)strcspn(setting->value, "="), setting->value);
    }
    if (own.list.count > 1)
        options_fail("choose one of the metrics with --compare");
    ab_add_setting(ab, "compare", own.list.count ? own.list.items[0] : "wall_seconds", AB_ITEM);
}

/* Without --out, the same command in the same place finds the same folder, and so resumes. */
static const char *default_folder(const struct campaign *ends, struct arena *arena,
                                  struct error *error)
{
    const char *cache = cache_locate(NULL, arena, error);
    const char *key = arena_printf(arena, "%s\n%s", ends->folder, ends->text);
    return cache ? arena_printf(arena, "%s/" CACHE_BISECTIONS "/%016" PRIx64, cache,
                                bytes_hash(key, strlen(key)))
                 : NULL;
}

static bool check_request(const struct measure_request *request, const struct campaign *ends,
                          struct error *error)
{
    if (ends->compare.count != 1 || selector_is_glob(ends->compare.items[0]))
        return error_set(error, STATUS_BAD_INPUT, "give --compare one metric to bisect");
    const char *metric = ends->compare.items[0];
    const struct campaign_metric *entry = campaign_find_metric(ends, metric);
    if (ends->has_cases && (!entry || (entry->source == METRIC_FROM_SUITE && !metric_case(metric))))
        return error_set(error, STATUS_BAD_INPUT,
                         "give --compare one case in full, such as case_seconds/BM_sort/8");
    if (ends->cell_count != 1)
        return error_set(error, STATUS_BAD_INPUT, "give --ranks one number to bisect with");
    if (request->run.folder && !request->dry_run && !folder_make(request->run.folder, error))
        return false;
    const struct output_options *output = &request->output;
    const char *files[] = {request->database, output->json, output->junit, output->html,
                           output->summary};
    for (size_t i = 0; i < ARRAY_COUNT(files); i++)
        if (files[i] && !file_check_output(files[i], error))
            return false;
    return true;
}

static enum status bisect(struct bisection *bisection, struct text_list path,
                          const struct measure_request *request)
{
    /* If the reader of our output goes away, the files must still be written. */
    signal(SIGPIPE, SIG_IGN);
    struct error error;
    bool ran = bisection_run(bisection, path, &error);
    enum status status = ran ? bisection_output(bisection, request->database, request->output)
                             : output_error(&error);
    if (!ran && (bisection->began || bisection->runs.interrupted))
        fprintf(stderr, "evenarm: run the same command to resume, or remove %s to start afresh\n",
                bisection->runs.folder);
    else if (!request->run.folder)
        folder_remove(bisection->runs.folder, &error);
    free(bisection->inspected);
    return status;
}

static enum status bisect_path(struct bisect_arguments *arguments, struct text_list path)
{
    struct measure_request *request = &arguments->request;
    struct error error;
    struct bisection bisection = {.runs = {.request = &arguments->ab,
                                           .folder = request->run.folder,
                                           .arena = &arguments->arena}};
    const char *commits[] = {path.items[0], path.items[path.count - 1]};
    struct campaign *ends =
        commit_runs_campaign(&bisection.runs, (struct text_list){commits, 2}, 0, &error);
    bool ok = ends && check_request(request, ends, &error);
    if (ok && !bisection.runs.folder) {
        bisection.runs.folder = default_folder(ends, &arguments->arena, &error);
        ok = bisection.runs.folder != NULL;
    }
    enum status status = STATUS_OK;
    if (!ok) {
        status = output_error(&error);
    } else if (request->dry_run) {
        struct run_outcome outcome;
        request->run.campaign = ends;
        request->run.folder = commit_runs_folder(&bisection.runs, (struct text_list){commits, 2});
        status = measure_and_report(request, &outcome);
    } else {
        bisection.metric = ends->compare.items[0];
        bisection.margin = ends->margin;
        bisection.max_reps = ends->auto_reps ? ends->reps : SEARCH_DEFAULT_MAX_REPS;
        bisection.max_seconds = ends->max_seconds;
        status = bisect(&bisection, path, request);
    }
    campaign_destroy(ends);
    return status;
}

static const char help[] =
    "Finds the commit that changed a metric: by default that of --metric, or else wall_seconds. "
    "Commits that fail to build, to pass --test or to run are skipped. The checkout is only read. "
    "The report and its files are those of the last comparison; --json adds the culprit.\v"
    "Exit status: 0 with one culprit, 3 without, 2 for bad usage.\n\n"
    "Examples:\n"
    "  evenarm bisect v1.2..HEAD --build make './solver input.dat'\n"
    "  evenarm bisect main..HEAD --build make --compare peak_rss_bytes ./solver";

enum status command_bisect_main(int argc, char **argv)
{
    struct bisect_arguments arguments = {.request = {.run = {.messages = stderr}}};
    const struct option_group groups[] = {
        {.rows = ab_option_rows, .values = &arguments.ab, .heading = "Programs:"},
        {.rows = measure_option_rows, .values = &arguments.request, .heading = "Records:"},
        {.rows = output_option_rows, .values = &arguments.request.output, .heading = "The report:"},
        {0}};
    struct text_list operands =
        options_parse(argc, argv, "GOOD..BAD [--build 'COMMAND'] 'COMMAND'", help, groups);
    if (operands.count != 2)
        options_fail("give a range and one command in quotes: evenarm bisect v1.2..HEAD './solver "
                     "input.dat'");
    arguments.ab.commands = (struct text_list){operands.items + 1, 1};
    complete_settings(&arguments);
    struct error error;
    struct text_list path;
    bool forked = false;
    enum status status = STATUS_OK;
    if (commits_of_range(operands.items[0], &arguments.arena, &path, &forked, &error)) {
        if (forked)
            fprintf(stderr, "starting at the merge base, %.*s\n", COMMIT_NAME_LENGTH,
                    path.items[0]);
        status = bisect_path(&arguments, path);
    } else {
        status = output_error(&error);
    }
    free(arguments.ab.settings);
    arena_release(&arguments.arena);
    return status;
}
