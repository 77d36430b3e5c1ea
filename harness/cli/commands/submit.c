#include "collator/collate.h"
#include "harness/cli/command.h"
#include "harness/cli/predict_options.h"
#include "harness/process/process.h"
#include "harness/run/run.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/file.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

struct arguments {
    const char *campaign;
    const char *site;
    const char *out;
    const char *json;
    bool dry_run;
    bool wait;
    bool no_precheck;
    struct predict_options predicted;
};

enum {
    KEY_SITE = 256,
    KEY_OUT,
    KEY_DRY_RUN,
    KEY_WAIT,
    KEY_JSON,
    KEY_NO_PRECHECK,
};

static const struct argp_option options[] = {
    {"site", KEY_SITE, "SITE", 0, "A site file, or a name: generic, gridunesp, deucalion, local",
     0},
    {"out", KEY_OUT, "DIR", 0,
     "The run folder, which every node must see (default: results/NAME, after the campaign file)",
     0},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "Print the job scripts and submit nothing", 0},
    {"wait", KEY_WAIT, NULL, 0, "Wait for the jobs, print the report and exit with its status", 0},
    {"json", KEY_JSON, "FILE", 0, "With --wait, write the verdict; - for standard output", 0},
    {"no-precheck", KEY_NO_PRECHECK, NULL, 0,
     "Submit without asking Slurm whether the jobs could run, as when nodes are down for now", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->predicted;
        return 0;
    case KEY_SITE:
        arguments->site = value;
        return 0;
    case KEY_OUT:
        arguments->out = value;
        return 0;
    case KEY_JSON:
        arguments->json = value;
        return 0;
    case KEY_DRY_RUN:
        arguments->dry_run = true;
        return 0;
    case KEY_WAIT:
        arguments->wait = true;
        return 0;
    case KEY_NO_PRECHECK:
        arguments->no_precheck = true;
        return 0;
    case ARGP_KEY_ARG:
        if (arguments->campaign)
            argp_error(state, "give one campaign; \"%s\" is a second", value);
        arguments->campaign = value;
        return 0;
    case ARGP_KEY_END:
        if (!arguments->campaign)
            argp_error(state, "give a campaign file");
        if (!arguments->site)
            argp_error(state, "give --site; \"generic\" suits most clusters for a start");
        if (arguments->json && !arguments->wait)
            argp_error(state, "--json needs --wait; the run folder gets a verdict.json anyway");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "CAMPAIGN --site SITE",
    .doc =
        "Submits a campaign to Slurm: a build, the test gates, one exclusive allocation for each "
        "cell, and a report. Submitting to the same folder again runs only what is missing."
        "\vExamples:\n"
        "  evenarm submit study.yaml --site gridunesp --dry-run\n"
        "  evenarm submit study.yaml --site my-cluster.yaml --out results\n"
        "  evenarm submit study.yaml --site generic --out results --wait",
    .children = (const struct argp_child[]){{&predict_options_argp, 0, "Predictions:", 1}, {0}},
};

static bool copy_out(const char *folder, const char *name, const char *destination,
                     struct error *error)
{
    char *path = path_join(folder, name);
    if (!path)
        return error_no_memory(error);
    size_t length = 0;
    char *text = file_read(path, 1024 * MEBIBYTE, &length, error);
    bool ok = text && file_write_output(destination, text, length, error);
    free(text);
    free(path);
    return ok;
}

static enum status explain_failure(const struct job_table *job_table, const struct job *job)
{
    bool spoke = job->end.outcome != ENDED_UNKNOWN && job->end.message;
    struct buffer message = {0};
    char *log = path_join(job_table->folder, job_path(job_table->campaign, job, ".log").text);
    buffer_puts(&message, spoke ? job->end.message : job->state.label);
    if (!spoke && log && file_exists(log)) {
        buffer_printf(&message, "; its log is %s", log);
        process_quote_file(&message, log);
    }
    fprintf(stderr, "evenarm: the %s job: %s\n", stage_names[job->stage], buffer_text(&message));
    free(log);
    buffer_release(&message);
    return spoke && job->end.status != STATUS_OK ? job->end.status : STATUS_INCOMPLETE;
}

static enum status print_report(const struct job_table *job_table, const char *json)
{
    const struct job *report = job_table_latest(job_table, STAGE_REPORT, NULL);
    if (!report)
        return STATUS_INCOMPLETE;
    if (report->end.outcome != ENDED_COMPLETED)
        return status_worst(explain_failure(job_table, report), STATUS_INCOMPLETE);
    struct error error;
    bool json_alone = json && !strcmp(json, "-");
    if ((!json_alone && !copy_out(job_table->folder, REPORT_TEXT_FILE, "-", &error)) ||
        (json && !copy_out(job_table->folder, REPORT_VERDICT_FILE, json, &error)))
        return command_fail(&error);
    /* As in `evenarm run`, a red gate is the result, and not the reps that it prevented. */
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
    struct job_table *job_table = job_table_open(submit->folder, submit->campaign, &error);
    bool ok = job_table && queue_wait(job_table, stderr, &error);
    enum status status = ok ? print_report(job_table, json) : command_fail(&error);
    job_table_destroy(job_table);
    return status;
}

static enum status submit_loaded(const struct submit_options *submit,
                                 const struct arguments *arguments)
{
    struct error error;
    if (arguments->dry_run)
        return submit_print_scripts(submit, stdout, &error) ? STATUS_OK : command_fail(&error);
    if (!submit_campaign(submit, &error))
        return command_fail(&error);
    if (arguments->wait)
        return wait_for_report(submit, arguments->json);
    struct buffer folder = {0};
    buffer_put_shell_word(&folder, submit->folder);
    fprintf(stderr, "To follow it: evenarm status %s\n", buffer_text(&folder));
    buffer_release(&folder);
    return STATUS_OK;
}

static enum status run(int argc, char **argv)
{
    struct arguments arguments = {.predicted = {.queued = true, .messages = stderr}};
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;
    struct error error;
    struct campaign *campaign = campaign_load(arguments.campaign, &error);
    struct site *site = campaign ? site_load(arguments.site, &error) : NULL;
    enum status status = STATUS_OK;
    char *folder = arguments.out ? strdup(arguments.out) : run_default_folder(arguments.campaign);
    struct campaign_prediction *predicted = NULL;
    arguments.predicted.site = site;
    arguments.predicted.folder = folder;
    if (site && (folder || error_no_memory(&error)) && collate_check_campaign(campaign, &error) &&
        predict_options_prepare(campaign, &arguments.predicted, &predicted, &error)) {
        struct submit_options submit = {
            .campaign = campaign,
            .site = site,
            .folder = folder,
            .no_precheck = arguments.no_precheck,
            .predictions = predict_to_store(predicted),
            .messages = stderr,
        };
        status = submit_loaded(&submit, &arguments);
    } else {
        status = command_fail(&error);
    }
    predict_destroy(predicted);
    free(folder);
    site_destroy(site);
    campaign_destroy(campaign);
    return status;
}

const struct command command_submit = {
    .name = "submit",
    .summary = "Submit a campaign to Slurm, or what is missing of it",
    .group = COMMAND_CLUSTER,
    .run = run,
};
