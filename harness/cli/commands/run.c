/* `evenarm run`: measures a campaign on this machine, or in this allocation, and collates it. */
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "harness/launch/first_node.h"
#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"
#include "schemas/util/alloc.h"

struct run_arguments {
    const char *campaign;
    const char *site;
    struct measure_request request;
    struct predict_options predicted;
};

static const struct option_row options[] = {
    {"site", "SITE", "Use this site's launcher, wrappers and variables",
     OPTION_MEMBER(struct run_arguments, site)},
    {0},
};

static const char help[] =
    "Measures every arm of a campaign in every cell, in paired reps, and reports. Run it "
    "again with the same folder to resume, or to try failed reps again. CAMPAIGN is a "
    "file, or the name of a shipped campaign. DIR is by default results/NAME, after the "
    "campaign's file.\v"
    "Examples:\n"
    "  evenarm run graph-memory\n"
    "  evenarm run campaign.yaml --dry-run\n"
    "  evenarm run campaign.yaml --out results/today --json verdict.json\n"
    "  salloc -N 2 evenarm run campaign.yaml --site generic";

enum status command_run_main(int argc, char **argv)
{
    struct run_arguments arguments = {.request = {.run = {.messages = stderr}, .resumable = true}};
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
        {.rows = measure_option_rows, .values = &arguments.request, .heading = "Records:"},
        {.rows = output_option_rows, .values = &arguments.request.output, .heading = "The report:"},
        {.rows = measure_predict_rows, .values = &arguments.predicted, .heading = "Predictions:"},
        {0}};
    struct text_list operands = options_parse(argc, argv, "CAMPAIGN", help, groups);
    arguments.campaign = options_single_operand(operands, "campaign");
    if (!arguments.campaign)
        options_fail("name a campaign file; 'evenarm init' writes one to start from");

    struct error error;
    struct campaign *campaign = campaign_load(arguments.campaign, &error);
    struct site *site = campaign && arguments.site ? site_load(arguments.site, &error) : NULL;
    SCOPED_FREE char *folder = run_default_folder(arguments.campaign);
    struct run_options *run_options = &arguments.request.run;
    run_options->campaign = campaign;
    run_options->site = site;
    if (!run_options->folder)
        run_options->folder = folder;
    struct run_outcome outcome;
    bool ready = campaign && (site || !arguments.site);
    if (site && !arguments.request.dry_run && first_node_is_needed(campaign)) {
        first_node_restart("run", argv + 1, &error);
        ready = false;
    }
    SCOPED(predict_release) struct campaign_prediction predicted = {0};
    arguments.predicted.site = site;
    arguments.predicted.folder = run_options->folder;
    arguments.predicted.messages = stderr;
    if (ready && !arguments.request.dry_run)
        ready = measure_predict(campaign, &arguments.predicted, &predicted, &error);
    run_options->predictions = predict_to_store(&predicted);
    enum status status =
        ready ? measure_and_report(&arguments.request, &outcome) : output_error(&error);
    site_destroy(site);
    campaign_destroy(campaign);
    return status;
}
