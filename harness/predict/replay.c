#include "collator/data/report.h"
#include "harness/predict/predict.h"
#include "harness/predict/predictor.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"

#include <math.h>
#include <string.h>

static void add_row(struct replay_result *replay, const struct prediction_outcome *outcome,
                    const struct prediction *again)
{
    const struct prediction *stored = outcome->prediction;
    const struct predicted_metric *now = prediction_find(again, outcome->metric->name);
    bool holds = now && predicted_metric_holds(now, outcome->measured);
    bool drifted = strcmp(stored->fingerprint, again->fingerprint) != 0;
    enum unit unit = unit_of_name(outcome->metric->name);
    struct table *table = &replay->table;
    table_add_text(table, stored->cell);
    table_add_text(table, stored->arm);
    table_add_text(table, outcome->metric->name);
    table_add_real(table, outcome->measured, unit);
    table_add_real(table, outcome->metric->value, unit);
    table_add_real(table, now ? now->value : NAN, unit);
    table_add_text(table, holds ? "holds" : "MISS");
    table_set_tone(table, holds ? TONE_PLAIN : TONE_WARN);
    if (drifted)
        table_add_note(table, "The predictor has changed: %.12s is now %.12s.", stored->fingerprint,
                       again->fingerprint);
    replay->misses += !holds;
    json_t *entry =
        json_pack("{s:s, s:s, s:s, s:f, s:f, s:o, s:b, s:b}", "cell", stored->cell, "arm",
                  stored->arm, "metric", outcome->metric->name, "measured", outcome->measured,
                  "stored", outcome->metric->value, "replayed",
                  json_real_or_null(now ? now->value : NAN), "holds", holds, "drifted", drifted);
    json_array_append_new(json_object_get(replay->document, "replays"), entry);
}

static bool replay_report(const struct replay_options *options, const struct run_folder *run,
                          struct report *report, struct replay_result *replay, struct error *error)
{
    if (!predictions_read(run->path, &report->predictions, error))
        return false;
    if (report->predictions.count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s holds no predictions; its campaign needs a \"predictor\"",
                         options->folder);
    report->data = earlier_load(run->path, run->campaign, error);
    if (!report->data)
        return false;
    predictions_judge(report, run->path);
    SCOPED(predictor_close) struct predictor predictor = {0};
    struct prediction again = {0};
    const struct prediction *asked = NULL;
    if (!predictor_open(&predictor, run->campaign, NULL, &report->arena, error))
        return false;
    for (size_t i = 0; i < report->outcome_count; i++) {
        const struct prediction_outcome *outcome = &report->outcomes[i];
        if (outcome->prediction->earlier_run || isnan(outcome->measured) ||
            !(outcome->missed || options->all))
            continue;
        if (asked != outcome->prediction &&
            !predictor_replay(&predictor, outcome->prediction, run->path, options->allow_drift,
                              &again, error))
            return false;
        add_row(replay, outcome, &again);
        asked = outcome->prediction;
    }
    if (!asked)
        table_add_note(&replay->table,
                       options->all ? "No predicted metric was measured."
                                    : "The predictor missed nothing; --all replays the rest.");
    return true;
}

bool replay_run(const struct replay_options *options, struct replay_result *replay,
                struct error *error)
{
    static const char *const titles[] = {"cell", "arm", "metric", "measured", "stored", "replayed"};
    for (size_t i = 0; i < 6; i++)
        table_add_column(&replay->table, titles[i], i < 3 ? ALIGN_LEFT : ALIGN_RIGHT);
    table_add_column(&replay->table, "outcome", ALIGN_LEFT);
    replay->document = json_pack("{s:s, s:[]}", "schema", REPLAY_SCHEMA, "replays");
    struct report *report = xcalloc(1, sizeof *report);
    struct run_folder *run = run_folder_open(options->folder, error);
    bool ok = run && replay_report(options, run, report, replay, error);
    report_destroy(report);
    run_folder_destroy(run);
    return ok;
}

void replay_release(struct replay_result *replay)
{
    table_release(&replay->table);
    json_decref(replay->document);
}
