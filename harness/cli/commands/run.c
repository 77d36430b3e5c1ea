/* `evenarm run`: measures a campaign on this machine, or in this allocation, and collates it. */
#include "harness/cli/command.h"
#include "harness/cli/measure.h"
#include "harness/cli/predict_options.h"
#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

#include <stdlib.h>

enum {
    OPTION_SITE = 256,
};

struct arguments {
    const char *campaign;
    const char *site;
    struct measure_request request;
    struct predict_options predicted;
};

static const struct argp_option options[] = {
    {"site", OPTION_SITE, "SITE", 0, "Use this site's launcher, wrappers and variables", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->request;
        state->child_inputs[1] = &arguments->predicted;
        return 0;
    case OPTION_SITE:
        arguments->site = text;
        return 0;
    case ARGP_KEY_ARG:
        if (arguments->campaign)
            argp_error(state, "give one campaign; \"%s\" is a second", text);
        arguments->campaign = text;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a campaign file; 'evenarm init' writes one to start from");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static enum status run(int argc, char **argv)
{
    const struct argp_child children[] = {
        {&measure_argp, 0, "Records:", 1}, {&predict_options_argp, 0, "Predictions:", 2}, {0}};
    const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "CAMPAIGN",
        .doc =
            "Measures every arm of a campaign in every cell, in paired reps, and reports. Run it "
            "again with the same folder to resume, or to try failed reps again. CAMPAIGN is a "
            "file, or the name of a shipped campaign. DIR is by default results/NAME, after the "
            "campaign's file.\v"
            "Examples:\n"
            "  evenarm run graph-memory\n"
            "  evenarm run campaign.yaml --dry-run\n"
            "  evenarm run campaign.yaml --out results/today --json verdict.json\n"
            "  salloc -N 2 evenarm run campaign.yaml --site generic",
        .children = children,
    };
    struct arguments arguments = {.request = {.run = {.messages = stderr}, .resumable = true}};
    argp_parse(&argp, argc, argv, 0, NULL, &arguments);

    struct error error;
    struct campaign *campaign = campaign_load(arguments.campaign, &error);
    struct site *site = campaign && arguments.site ? site_load(arguments.site, &error) : NULL;
    char *folder = run_default_folder(arguments.campaign);
    struct run_options *run_options = &arguments.request.run;
    run_options->campaign = campaign;
    run_options->site = site;
    if (!run_options->folder)
        run_options->folder = folder;
    struct run_outcome outcome;
    bool ready = campaign && (site || !arguments.site) && (folder || error_no_memory(&error));
    struct campaign_prediction *predicted = NULL;
    arguments.predicted.site = site;
    arguments.predicted.folder = run_options->folder;
    arguments.predicted.messages = stderr;
    if (ready && !arguments.request.dry_run)
        ready = predict_options_prepare(campaign, &arguments.predicted, &predicted, &error);
    run_options->predictions = predict_to_store(predicted);
    enum status status =
        ready ? measure_and_report(&arguments.request, &outcome) : command_fail(&error);
    predict_destroy(predicted);
    free(folder);
    site_destroy(site);
    campaign_destroy(campaign);
    return status;
}

const struct command command_run = {
    .name = "run",
    .summary = "Measure a campaign here, or resume it, and report",
    .group = COMMAND_MEASURE,
    .run = run,
};
