#include "collator/collate.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "harness/process/process.h"
#include "harness/run/run.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdlib.h>

struct submit_arguments {
    const char *campaign;
    const char *site;
    const char *json;
    bool dry_run;
    bool wait;
    struct submit_options submit;
    struct predict_options predicted;
};

static const struct option_row options[] = {
    {"site", "SITE", "A site file, or a name: generic, gridunesp, deucalion, local",
     OPTION_MEMBER(struct submit_arguments, site)},
    {"out", "DIR",
     "The run folder, which every node must see (default: results/NAME, after the campaign file)",
     OPTION_MEMBER(struct submit_arguments, submit.folder)},
    {"dry-run", NULL, "Print the job scripts and submit nothing",
     OPTION_MEMBER(struct submit_arguments, dry_run)},
    {"wait", NULL, "Wait for the jobs, print the report and exit with its status",
     OPTION_MEMBER(struct submit_arguments, wait)},
    {"json", "FILE", "With --wait, write the verdict; - for standard output",
     OPTION_MEMBER(struct submit_arguments, json)},
    {"no-precheck", NULL,
     "Submit without asking Slurm whether the jobs could run, as when nodes are down for now",
     OPTION_MEMBER(struct submit_arguments, submit.no_precheck)},
    {0},
};

static const char help[] =
    "Submits a campaign to Slurm: a build, the test gates, one exclusive allocation for each "
    "cell, and a report. Submitting to the same folder again runs only what is missing."
    "\vExamples:\n"
    "  evenarm submit study.yaml --site gridunesp --dry-run\n"
    "  evenarm submit study.yaml --site my-cluster.yaml --out results\n"
    "  evenarm submit study.yaml --site generic --out results --wait";

static bool copy_out(const char *folder, const char *name, const char *destination,
                     struct error *error)
{
    SCOPED_FREE char *path = path_join(folder, name);
    if (!file_check_regular(path, error))
        return false;
    size_t length = 0;
    SCOPED_FREE char *text = file_read(path, 1024 * MEBIBYTE, &length, error);
    return text && file_write_output(destination, text, length, error);
}

static enum status explain_failure(const struct job_table *job_table, const struct job *job)
{
    bool has_message = job->end.outcome != ENDED_UNKNOWN && job->end.message;
    SCOPED(buffer_release) struct buffer message = {0};
    SCOPED_FREE char *log =
        path_join(job_table->folder, job_path(job_table->campaign, job, ".log").text);
    buffer_puts(&message, has_message ? job->end.message : job->state.label);
    if (!has_message && file_exists(log)) {
        buffer_printf(&message, "; its log is %s", log);
        process_quote_file(&message, log);
    }
    fprintf(stderr, "evenarm: the %s job: %s\n", stage_names[job->stage], buffer_text(&message));
    return has_message && job->end.status != STATUS_OK ? job->end.status : STATUS_INCOMPLETE;
}

static enum status print_report(const struct job_table *job_table, const char *json)
{
    const struct job *report = job_table_latest(job_table, STAGE_REPORT, NULL);
    if (!report)
        return STATUS_INCOMPLETE;
    if (report->end.outcome != ENDED_COMPLETED)
        return status_worst(explain_failure(job_table, report), STATUS_INCOMPLETE);
    struct error error;
    bool json_alone = output_is_stdout(json);
    if ((!json_alone && !copy_out(job_table->folder, REPORT_TEXT_FILE, "-", &error)) ||
        (json && !copy_out(job_table->folder, REPORT_VERDICT_FILE, json, &error)))
        return output_error(&error);
    /* As in `evenarm run`, a failed build or gate is the result, rather than the missing reps. */
    for (enum stage stage = STAGE_BUILD; stage < STAGE_CELL; stage++) {
        const struct job *job = job_table_latest(job_table, stage, NULL);
        if (report->end.status == STATUS_INCOMPLETE && job && job->state.phase == JOB_FAILED)
            return explain_failure(job_table, job);
    }
    return report->end.status;
}

static enum status wait_for_report(const struct submit_options *submit, const char *json)
{
    struct error error;
    SCOPED(job_table_release) struct job_table table = {0};
    if (!job_table_open(&table, submit->folder, submit->campaign, &error) ||
        !queue_wait(&table, stderr, &error))
        return output_error(&error);
    return print_report(&table, json);
}

static enum status submit_loaded(const struct submit_arguments *arguments)
{
    const struct submit_options *submit = &arguments->submit;
    struct error error;
    if (arguments->dry_run)
        return submit_print_scripts(submit, stdout, &error) ? STATUS_OK : output_error(&error);
    if (!submit_campaign(submit, &error))
        return output_error(&error);
    if (arguments->wait)
        return wait_for_report(submit, arguments->json);
    SCOPED(buffer_release) struct buffer folder = {0};
    buffer_put_shell_word(&folder, submit->folder);
    fprintf(stderr, "To follow it: evenarm status %s\n", buffer_text(&folder));
    return STATUS_OK;
}

enum status command_submit_main(int argc, char **argv)
{
    struct submit_arguments arguments = {.submit.messages = stderr,
                                         .predicted = {.queued = true, .messages = stderr}};
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
        {.rows = measure_predict_rows, .values = &arguments.predicted, .heading = "Predictions:"},
        {0}};
    struct text_list operands = options_parse(argc, argv, "CAMPAIGN --site SITE", help, groups);
    arguments.campaign = options_single_operand(operands, "campaign");
    if (!arguments.campaign)
        options_fail("give a campaign file");
    if (!arguments.site)
        options_fail("give --site; \"generic\" suits most clusters for a start");
    if (arguments.json && !arguments.wait)
        options_fail("--json needs --wait; the run folder gets a verdict.json anyway");

    struct error error;
    struct campaign *campaign = campaign_load(arguments.campaign, &error);
    struct site *site = campaign ? site_load(arguments.site, &error) : NULL;
    SCOPED_FREE char *folder = run_default_folder(arguments.campaign);
    struct submit_options *submit = &arguments.submit;
    submit->campaign = campaign;
    submit->site = site;
    if (!submit->folder)
        submit->folder = folder;
    SCOPED(predict_release) struct campaign_prediction predicted = {0};
    arguments.predicted.site = site;
    arguments.predicted.folder = submit->folder;
    bool ready = site && collate_check_campaign(campaign, &error) &&
                 measure_predict(campaign, &arguments.predicted, &predicted, &error);
    submit->predictions = predict_to_store(&predicted);
    enum status status = ready ? submit_loaded(&arguments) : output_error(&error);
    site_destroy(site);
    campaign_destroy(campaign);
    return status;
}
