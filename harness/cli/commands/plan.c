/* `evenarm plan`: what a campaign will take, and the replay of predictions that missed. */
#include "collator/collate.h"
#include "collator/render/format.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/predict/predict.h"
#include "harness/run/run.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

struct plan_arguments {
    const char *campaign;
    const char *site;
    const char *earlier;
    const char *format;
    const char *json;
    struct replay_options replay;
};

static const struct option_row options[] = {
    {"site", "SITE", "Plan for this site's nodes and limits (default: this machine)",
     OPTION_MEMBER(struct plan_arguments, site)},
    {"predict-from", "PATH",
     "Go by this run folder, or this database's latest run (default: the predictor, or else "
     "results/NAME)",
     OPTION_MEMBER(struct plan_arguments, earlier)},
    {"format", "FORMAT", FORMAT_NAMES, OPTION_MEMBER(struct plan_arguments, format)},
    {"json", "FILE", "Write it as JSON; - for standard output",
     OPTION_MEMBER(struct plan_arguments, json)},
    {.help = "After a run:"},
    {"replay", "DIR", "Ask the predictor again about what it missed in this run",
     OPTION_MEMBER(struct plan_arguments, replay.folder)},
    {"all", NULL, "And about what it got right", OPTION_MEMBER(struct plan_arguments, replay.all)},
    {"allow-source-drift", NULL, "Even if the predictor has changed",
     OPTION_MEMBER(struct plan_arguments, replay.allow_drift)},
    {0},
};

static void check_arguments(const struct plan_arguments *arguments)
{
    const struct replay_options *replay = &arguments->replay;
    if (!replay->folder && !arguments->campaign)
        options_fail("name a campaign file, or a run folder with --replay");
    if (replay->folder && (arguments->campaign || arguments->site || arguments->earlier))
        options_fail("--replay takes the campaign and the questions from its run folder");
    if (!replay->folder && (replay->all || replay->allow_drift))
        options_fail("--all and --allow-source-drift go with --replay");
}

static const char help[] =
    "Predicts a campaign's launches and node-hours, and each cell's time and memory, from its "
    "\"predictor\" or from earlier records. Exits with 3 if a cell cannot fit, and after "
    "--replay with 1 if a prediction still misses.\v"
    "Examples:\n"
    "  evenarm plan study.yaml --site deucalion\n"
    "  evenarm plan study.yaml --predict-from results/last-week\n"
    "  evenarm plan --replay results/study --allow-source-drift";

static bool plan_loaded(const struct plan_arguments *arguments, const struct campaign *campaign,
                        const struct site *site, struct error *error)
{
    struct predict_options wanted = {
        .site = site, .queued = site != NULL, .earlier = arguments->earlier, .messages = stderr};
    SCOPED_FREE char *usual = run_default_folder(arguments->campaign);
    SCOPED_FREE char *mark = path_join(usual, "run.json");
    if (!wanted.earlier && campaign->predictor.count == 0 && file_exists(mark))
        wanted.earlier = usual;
    SCOPED(predict_release) struct campaign_prediction predicted = {0};
    if (!predict_make(&predicted, campaign, &wanted, error))
        return false;
    SCOPED(table_release) struct table table = {0};
    predict_fill_table(&predicted, &table);
    json_auto_t *document = predict_to_json(&predicted);
    return output_table(&table, arguments->format, document, arguments->json, error) &&
           predict_admit(&predicted, error);
}

static enum status plan(const struct plan_arguments *arguments)
{
    struct error error;
    struct campaign *campaign = campaign_load(arguments->campaign, &error);
    struct site *site = campaign && arguments->site ? site_load(arguments->site, &error) : NULL;
    bool ok = campaign && (site || !arguments->site) && collate_check_campaign(campaign, &error) &&
              plan_loaded(arguments, campaign, site, &error);
    site_destroy(site);
    campaign_destroy(campaign);
    return ok ? STATUS_OK : output_error(&error);
}

enum status command_plan_main(int argc, char **argv)
{
    struct plan_arguments arguments = {0};
    struct error error;
    const struct option_group groups[] = {{.rows = options, .values = &arguments}, {0}};
    struct text_list operands = options_parse(argc, argv, "CAMPAIGN\n--replay DIR", help, groups);
    arguments.campaign = options_single_operand(operands, "campaign");
    check_arguments(&arguments);
    if (!format_find(arguments.format, &error))
        return output_error(&error);
    if (!arguments.replay.folder)
        return plan(&arguments);
    SCOPED(replay_release) struct replay_result replay = {0};
    if (!replay_run(&arguments.replay, &replay, &error) ||
        !output_table(&replay.table, arguments.format, replay.document, arguments.json, &error))
        return output_error(&error);
    return replay.misses ? STATUS_FAILED : STATUS_OK;
}
