#include "harness/cli/measure.h"

#include "harness/cli/command.h"

enum status measure_and_report(const struct measure_request *request, struct run_outcome *outcome)
{
    struct error error;
    *outcome = (struct run_outcome){0};
    if (!collate_check_campaign(request->run.campaign, &error))
        return command_fail(&error);
    if (request->dry_run)
        return run_print_commands(&request->run, stdout, &error) ? STATUS_OK : command_fail(&error);
    if (!run_campaign(&request->run, outcome, &error)) {
        command_fail(&error);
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
