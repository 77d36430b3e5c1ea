#include "harness/cli/measure.h"

#include "harness/cli/command.h"
#include "schemas/base/array.h"

#include <string.h>

/* A verdict that an earlier run left in one of these files must not pass for this run's. */
static void report_stop(const struct measure_request *request, const struct error *cause)
{
    const struct output_options *output = &request->output;
    if (!output->json && !output->junit && !output->html && !output->summary)
        return;
    struct error ignored;
    struct collate_options collate = {.folder = request->run.folder, .transient = true};
    struct report *report = collate_folder(&collate, &ignored);
    if (report && report_add_finding(report, FINDING_INCOMPLETE, "run", "%.*s",
                                     (int)strcspn(cause->message, "\n"), cause->message)) {
        report->complete = false;
        report->status = cause->status;
        output_report(report, output);
    }
    report_destroy(report);
}

static bool measure(const struct measure_request *request, struct run_outcome *outcome,
                    struct error *error)
{
    const struct output_options *output = &request->output;
    const char *files[] = {request->database, output->json, output->junit, output->html,
                           output->summary};
    struct run_options run = request->run;
    run.destinations = (struct text_list){files, ARRAY_COUNT(files)};
    return run_campaign(&run, outcome, error);
}

enum status measure_and_report(const struct measure_request *request, struct run_outcome *outcome)
{
    struct error error;
    *outcome = (struct run_outcome){0};
    if (!collate_check_campaign(request->run.campaign, &error))
        return command_fail(&error);
    bool json_alone = request->output.json && strcmp(request->output.json, "-") == 0;
    if (request->dry_run)
        return run_print_commands(&request->run, json_alone ? stderr : stdout, &error)
                   ? STATUS_OK
                   : command_fail(&error);
    if (!measure(request, outcome, &error)) {
        command_fail(&error);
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
    struct collate_options collate = {.folder = request->run.folder, .database = request->database};
    enum status status = output_collate(&collate, &request->output);
    return cut_short ? status_worst(status, STATUS_INCOMPLETE) : status;
}
