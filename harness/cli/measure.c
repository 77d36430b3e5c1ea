#include "harness/cli/measure.h"

#include "harness/cli/command.h"
#include "schemas/util/array.h"

#include <string.h>

enum {
    KEY_DB = 0x4100,
    KEY_DRY_RUN,
};

static const struct argp_option options[] = {
    {"out", 'o', "DIR", 0, "Keep the run in this folder, or resume it there", 0},
    {"db", KEY_DB, "FILE", 0, "Collate into this database (default: DIR/results.db)", 0},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "Print every command, and run none", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct measure_request *request = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->output;
        return 0;
    case 'o':
        request->run.folder = text;
        if (!text[0])
            argp_error(state, "--out needs the name of a folder");
        return 0;
    case KEY_DB:
        request->database = text;
        return 0;
    case KEY_DRY_RUN:
        request->dry_run = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_child children[] = {{&output_argp, 0, "The report:", 1}, {0}};

const struct argp measure_argp = {.options = options, .parser = parse, .children = children};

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
