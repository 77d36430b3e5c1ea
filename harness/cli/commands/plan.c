/* `evenarm plan`: what a campaign will take, and the replay of predictions that missed. */
#include "collator/collate.h"
#include "collator/render/format.h"
#include "harness/cli/command.h"
#include "harness/predict/predict.h"
#include "harness/run/run.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

struct arguments {
    const char *campaign;
    const char *site;
    const char *earlier;
    const char *format;
    const char *json;
    struct replay_options replay;
};

enum {
    KEY_SITE = 256,
    KEY_PREDICT_FROM,
    KEY_FORMAT,
    KEY_JSON,
    KEY_REPLAY,
    KEY_ALL,
    KEY_ALLOW_SOURCE_DRIFT,
};

static const struct argp_option options[] = {
    {"site", KEY_SITE, "SITE", 0, "Plan for this site's nodes and limits (default: this machine)",
     0},
    {"predict-from", KEY_PREDICT_FROM, "PATH", 0,
     "Go by this run folder, or this database's latest run (default: the predictor, or else "
     "results/NAME)",
     0},
    {"format", KEY_FORMAT, "FORMAT", 0, FORMAT_NAMES, 0},
    {"json", KEY_JSON, "FILE", 0, "Write it as JSON; - for standard output", 0},
    {0, 0, 0, 0, "After a run:", 1},
    {"replay", KEY_REPLAY, "DIR", 0, "Ask the predictor again about what it missed in this run", 0},
    {"all", KEY_ALL, NULL, 0, "And about what it got right", 0},
    {"allow-source-drift", KEY_ALLOW_SOURCE_DRIFT, NULL, 0, "Even if the predictor has changed", 0},
    {0},
};

static void check_arguments(const struct arguments *arguments, struct argp_state *state)
{
    const struct replay_options *replay = &arguments->replay;
    if (!replay->folder && !arguments->campaign)
        argp_error(state, "name a campaign file, or a run folder with --replay");
    if (replay->folder && (arguments->campaign || arguments->site || arguments->earlier))
        argp_error(state, "--replay takes the campaign and the questions from its run folder");
    if (!replay->folder && (replay->all || replay->allow_drift))
        argp_error(state, "--all and --allow-source-drift go with --replay");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case KEY_SITE:
        arguments->site = text;
        return 0;
    case KEY_PREDICT_FROM:
        arguments->earlier = text;
        return 0;
    case KEY_FORMAT:
        arguments->format = text;
        return 0;
    case KEY_JSON:
        arguments->json = text;
        return 0;
    case KEY_REPLAY:
        arguments->replay.folder = text;
        return 0;
    case KEY_ALL:
        arguments->replay.all = true;
        return 0;
    case KEY_ALLOW_SOURCE_DRIFT:
        arguments->replay.allow_drift = true;
        return 0;
    case ARGP_KEY_ARG:
        if (arguments->campaign)
            argp_error(state, "give one campaign; \"%s\" is a second", text);
        arguments->campaign = text;
        return 0;
    case ARGP_KEY_END:
        check_arguments(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = options,
    .parser = parse,
    .args_doc = "CAMPAIGN\n--replay DIR",
    .doc =
        "Predicts a campaign's launches and node-hours, and each cell's time and memory, from its "
        "\"predictor\" or from earlier records. Exits with 3 if a cell cannot fit, and after "
        "--replay with 1 if a prediction still misses.\v"
        "Examples:\n"
        "  evenarm plan study.yaml --site deucalion\n"
        "  evenarm plan study.yaml --predict-from results/last-week\n"
        "  evenarm plan --replay results/study --allow-source-drift",
};

static bool show(const struct arguments *arguments, const struct table *table,
                 const json_t *document, struct error *error)
{
    bool json_alone = arguments->json && strcmp(arguments->json, "-") == 0;
    return (document || error_no_memory(error)) &&
           (json_alone || table_print(table, arguments->format, stdout, error)) &&
           (!arguments->json || json_write_output(arguments->json, document, error));
}

static bool plan_loaded(const struct arguments *arguments, const struct campaign *campaign,
                        const struct site *site, struct error *error)
{
    struct predict_options wanted = {
        .site = site, .queued = site != NULL, .earlier = arguments->earlier, .messages = stderr};
    char *usual = run_default_folder(arguments->campaign);
    char *mark = usual ? path_join(usual, "run.json") : NULL;
    if (!wanted.earlier && campaign->predictor.count == 0 && mark && file_exists(mark))
        wanted.earlier = usual;
    struct campaign_prediction *predicted = predict_create(campaign, &wanted, error);
    struct table table = {0};
    json_t *document = predicted ? predict_to_json(predicted) : NULL;
    if (predicted)
        predict_fill_table(predicted, &table);
    bool ok =
        predicted && show(arguments, &table, document, error) && predict_admit(predicted, error);
    json_decref(document);
    table_release(&table);
    predict_destroy(predicted);
    free(mark);
    free(usual);
    return ok;
}

static enum status plan(const struct arguments *arguments)
{
    struct error error;
    struct campaign *campaign = campaign_load(arguments->campaign, &error);
    struct site *site = campaign && arguments->site ? site_load(arguments->site, &error) : NULL;
    bool ok = campaign && (site || !arguments->site) && collate_check_campaign(campaign, &error) &&
              plan_loaded(arguments, campaign, site, &error);
    site_destroy(site);
    campaign_destroy(campaign);
    return ok ? STATUS_OK : command_fail(&error);
}

static enum status run(int argc, char **argv)
{
    struct arguments arguments = {0};
    struct error error;
    argp_parse(&argp, argc, argv, 0, NULL, &arguments);
    if (!format_find(arguments.format, &error))
        return command_fail(&error);
    if (!arguments.replay.folder)
        return plan(&arguments);
    struct replay replay = {0};
    bool ok = replay_run(&arguments.replay, &replay, &error) &&
              show(&arguments, &replay.table, replay.document, &error);
    enum status status = !ok ? command_fail(&error) : replay.misses ? STATUS_FAILED : STATUS_OK;
    replay_release(&replay);
    return status;
}

const struct command command_plan = {
    .name = "plan",
    .summary = "Predict a campaign's time and memory, or replay a miss",
    .group = COMMAND_MEASURE,
    .run = run,
};
