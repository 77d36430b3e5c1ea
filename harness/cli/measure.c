#include "harness/cli/measure.h"

#include "collator/collate.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void store_folder(const struct option_row *row, const char *value, void *destination)
{
    if (!*value)
        options_fail("--out needs the name of a folder");
    option_store_text(row, value, destination);
}

const struct option_row measure_option_rows[] = {
    {"out", "DIR", "Keep the run in this folder, or resume it there",
     OPTION_CALL(struct measure_request, run.folder, store_folder), .letter = 'o'},
    {"db", "FILE", "Collate into this database (default: DIR/results.db)",
     OPTION_MEMBER(struct measure_request, database)},
    {"dry-run", NULL, "Print every command, and run none",
     OPTION_MEMBER(struct measure_request, dry_run)},
    {0},
};

/* Overwrites the report files after a failed run, so that an earlier verdict is not taken for this
 * run's. */
static void report_stop(const struct measure_request *request, const struct error *cause)
{
    const struct output_options *output = &request->output;
    if (!output->json && !output->junit && !output->html && !output->summary)
        return;
    struct error ignored;
    struct collate_options collate = {.folder = request->run.folder, .transient = true};
    struct report *report = collate_folder(&collate, &ignored);
    if (report) {
        report_add_finding(report, FINDING_INCOMPLETE, "run", "%.*s",
                           (int)strcspn(cause->message, "\n"), cause->message);
        report->complete = false;
        report->status = cause->status;
        output_report(report, output);
    }
    report_destroy(report);
}

static enum status report_run(const struct measure_request *request, struct text_list warnings)
{
    struct error error;
    struct collate_options collate = {.folder = request->run.folder, .database = request->database};
    struct report *report = collate_folder(&collate, &error);
    if (!report)
        return output_error(&error);
    for (size_t i = 0; i < warnings.count; i++)
        report_add_finding(report, FINDING_WARNING, "run", "%s", warnings.items[i]);
    if (request->warning)
        report_add_finding(report, FINDING_WARNING, "run", "%s", request->warning);
    enum status status = output_report(report, &request->output);
    report_destroy(report);
    return status;
}

static void print_warnings(const struct campaign *campaign)
{
    SCOPED(string_map_release) struct string_map warnings = {0};
    campaign_find_warnings(campaign, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        fprintf(stderr, "evenarm: warning: %s\n", warnings.texts[i]);
}

enum status measure_and_report(const struct measure_request *request, struct run_outcome *outcome)
{
    struct error error;
    *outcome = (struct run_outcome){0};
    if (!collate_check_campaign(request->run.campaign, &error))
        return output_error(&error);
    print_warnings(request->run.campaign);
    const struct output_options *output = &request->output;
    bool json_alone = output_is_stdout(output->json);
    if (request->dry_run)
        return run_print_commands(&request->run, json_alone ? stderr : stdout, &error)
                   ? STATUS_OK
                   : output_error(&error);
    /* If the reader of our output goes away, the run, its cleanup and its files must still end. */
    signal(SIGPIPE, SIG_IGN);
    const char *files[] = {request->database, output->json, output->junit, output->html,
                           output->summary};
    struct run_options run = request->run;
    run.destinations = (struct text_list){files, ARRAY_COUNT(files)};
    SCOPED(arena_release) struct arena arena = {0};
    struct words stale_warnings = {.arena = &arena};
    run.stale_warnings = &stale_warnings;
    if (!run_campaign(&run, outcome, &error)) {
        output_error(&error);
        if (error.status != STATUS_BAD_INPUT)
            report_stop(request, &error);
        if (outcome->launches && request->resumable)
            fputs("evenarm: finished launches are kept; run the same command to resume\n", stderr);
        return error.status;
    }
    bool cut_short = outcome->end != RUN_FINISHED;
    if (cut_short)
        fprintf(stderr, "evenarm: interrupted%s\n",
                request->resumable ? "; run the same command to resume" : "");
    enum status status = report_run(request, stale_warnings.list);
    return cut_short ? status_worst(status, STATUS_INCOMPLETE) : status;
}

/* Keeps the folder if its report could not be written, or if a message names its logs. */
static bool is_worth_keeping(const char *folder, enum status status,
                             const struct run_outcome *outcome, struct arena *arena)
{
    if (status == STATUS_BAD_INPUT && outcome->launches)
        return true;
    bool stopped_early = status != STATUS_OK && !outcome->launches && outcome->end == RUN_FINISHED;
    const char *logs = arena_printf(arena, "%s/logs", folder);
    return (outcome->failed || outcome->given_up || stopped_early) && rmdir(logs) != 0 &&
           errno != ENOENT;
}

enum status measure_anywhere(struct measure_request *request)
{
    struct run_outcome outcome;
    request->resumable = request->run.folder != NULL;
    if (request->resumable)
        return measure_and_report(request, &outcome);
    SCOPED(arena_release) struct arena arena = {0};
    struct error error;
    const char *parent = folder_temporary();
    char *folder =
        arena_printf(&arena, "%s/evenarm-%s-XXXXXX", parent, request->run.campaign->name);
    if (!mkdtemp(folder)) {
        error_format_errno(&error, STATUS_INCOMPLETE, "cannot make a folder in %s; give --out",
                           parent);
        return output_error(&error);
    }
    request->run.folder = folder;
    enum status status = measure_and_report(request, &outcome);
    if (is_worth_keeping(folder, status, &outcome, &arena))
        fprintf(stderr, "evenarm: the records and logs are kept in %s\n", folder);
    else
        folder_remove(folder, &error);
    request->run.folder = NULL;
    return status;
}

const struct option_row measure_predict_rows[] = {
    {"predict-from", "PATH",
     "Expect the time and memory of this run folder, or of this database's latest run",
     OPTION_MEMBER(struct predict_options, earlier)},
    {"ignore-predictions", NULL,
     "Go on with a cell that is predicted not to fit, and fill in no requests",
     OPTION_MEMBER(struct predict_options, advisory)},
    {0},
};

bool measure_predict(struct campaign *campaign, const struct predict_options *options,
                     struct campaign_prediction *predicted, struct error *error)
{
    if (campaign->predictor.count == 0 && !options->earlier)
        return true;
    /* Predictions may take minutes, and a mistake in an assertion should not wait for them. */
    if (!collate_check_campaign(campaign, error))
        return false;
    if (!predict_make(predicted, campaign, options, error) || !predict_admit(predicted, error)) {
        struct error cause = *error;
        return error_set(error, cause.status, "%s%s", cause.message,
                         cause.status == STATUS_INCOMPLETE && !options->advisory
                             ? "\nTo go on anyway, add --ignore-predictions"
                             : "");
    }
    if (options->queued && !options->advisory)
        predict_fill_requests(predicted, campaign);
    return true;
}
