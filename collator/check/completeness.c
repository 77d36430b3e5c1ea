/* Checks that everything was measured as planned: launches, reps, metrics and CPU placement. */
#include "collator/check/check.h"
#include "collator/compare/stopping.h"
#include "collator/data/comparison.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/run/evidence.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <stdlib.h>

/* Whether everything that was planned was measured. */

static void note_failure(struct report *report, const struct dataset_launch *launch)
{
    const struct dataset *data = report->data;
    const char *fallback = launch->status == LAUNCH_TIMEOUT ? "timed out" : "failed";
    report_add_finding(report, FINDING_INCOMPLETE, "launch", "cell %s, arm %s, rep %d: %s%s%s",
                       data->cells[launch->cell].name, data->arms[launch->arm].name, launch->rep,
                       launch->cause ? launch->cause : fallback, launch->log ? "; see " : "",
                       launch->log ? launch->log : "");
}

/* An arm usually fails for one cause in every rep, so only its first failure is shown in full. */
static void note_failures(struct report *report, const struct dataset_cell *cell, size_t arm)
{
    size_t failures = 0;
    for (size_t i = 0; i < cell->rep_count; i++) {
        const struct dataset_launch *launch = cell->reps[i].launches[arm];
        if (launch && launch->status != LAUNCH_OK && failures++ == 0)
            note_failure(report, launch);
    }
    if (failures > 1)
        report_add_finding(report, FINDING_INCOMPLETE, "launch",
                           "cell %s, arm %s: %zu more of its launches failed or timed out",
                           cell->name, report->data->arms[arm].name, failures - 1);
}

/* Whether the cell's counted reps meet a stopping rule, which this frees. */
static bool replay_stopping(const struct dataset *data, const struct dataset_cell *cell,
                            struct stopping *stopping)
{
    struct metric *metrics = xcalloc(data->metric_count, sizeof *metrics);
    for (size_t i = 0; i < cell->rep_count; i++) {
        for (size_t arm = 0; cell->reps[i].counted && arm < data->arm_count; arm++) {
            const struct dataset_launch *launch = cell->reps[i].launches[arm];
            dataset_launch_metrics(data, launch, metrics);
            struct record record = {.rep = launch->rep,
                                    .metrics = {.items = metrics, .count = launch->value_count}};
            stopping_add(stopping, arm, &record);
        }
    }
    bool reached = stopping_reached(stopping);
    stopping_destroy(stopping);
    free(metrics);
    return reached;
}

/* Sets the cell's planned reps from the evidence, and returns why it stopped. */
static enum stop_reason settle_plan(struct report *report, size_t index)
{
    struct dataset_cell *cell = &report->data->cells[index];
    const struct campaign *campaign = report->campaign;
    struct settled settled = {0};
    if (campaign->auto_reps) {
        struct error ignored; /* the assertions have been read before */
        struct stopping *whole = check_create_stopping(campaign, index, &ignored);
        settled.everything = whole && replay_stopping(report->data, cell, whole);
        settled.verdicts = campaign->needs_expansion
                               ? settled.everything
                               : replay_stopping(report->data, cell, stopping_create(campaign));
    }
    struct cell_progress progress = evidence_progress(report->evidence, index, settled);
    cell->planned = (size_t)progress.planned;
    if (progress.done == progress.planned && progress.reason == STOP_MAX_TIME)
        report_add_finding(report, FINDING_WARNING, "reps",
                           "cell %s stopped after %zu reps, before its verdicts were "
                           "known; a longer max_time would let it go on",
                           cell->name, cell->obtained);
    return progress.reason;
}

static const char *describe_stop(enum stop_reason reason)
{
    if (reason == STOP_INTERRUPT)
        return ", since it was interrupted";
    return reason == STOP_DEADLINE ? ", since its job ran out of time" : "";
}

static void note_missing_reps(struct report *report, const struct dataset_cell *cell,
                              enum stop_reason reason)
{
    /* More reps would not lift a refusal. */
    bool is_refused = false;
    for (size_t arm = 0; arm < report->data->arm_count; arm++)
        is_refused |= cell->series[arm].refusal != NULL;
    report_add_finding(
        report, FINDING_INCOMPLETE, "reps", "cell %s has %zu of %zu rep%s%s%s", cell->name,
        cell->obtained, cell->planned, text_plural(cell->planned), describe_stop(reason),
        is_refused ? "" : "; running again with the same --out measures what is missing");
}

/* Warns of attempts that were redone or lost, so that running again hides no bad rep. */
static void note_unused_attempts(struct report *report)
{
    size_t failures = 0;
    size_t repeats = 0;
    for (size_t cell = 0; cell < report->data->cell_count; cell++) {
        struct pairing_tally tally = pairing_tally(evidence_pairing(report->evidence), cell);
        failures += tally.passed_over_failures;
        repeats += tally.passed_over_done;
    }
    if (failures)
        report_add_finding(report, FINDING_WARNING, "redone",
                           "%zu launch%s failed or timed out in earlier "
                           "attempts, which are passed over",
                           failures, failures == 1 ? "" : "es");
    if (repeats)
        report_add_finding(report, FINDING_WARNING, "record",
                           "some reps were finished twice, as when two copies of a run are merged; "
                           "the earlier attempt counts, and %zu record%s of later ones do not",
                           repeats, text_plural(repeats));
    struct text_list losses = evidence_losses(report->evidence);
    for (size_t i = 0; i < losses.count; i++)
        report_add_finding(report, FINDING_WARNING, "record", "%s", losses.items[i]);
}

void check_completeness(struct report *report)
{
    struct dataset *data = report->data;
    for (size_t i = 0; i < data->cell_count; i++) {
        struct dataset_cell *cell = &data->cells[i];
        for (size_t arm = 0; arm < data->arm_count; arm++)
            note_failures(report, cell, arm);
        enum stop_reason reason = report->evidence ? settle_plan(report, i) : STOP_UNKNOWN;
        if (data->paired && cell->obtained < cell->planned)
            note_missing_reps(report, cell, reason);
    }
    if (report->evidence)
        note_unused_attempts(report);
}

static void check_comparison(struct report *report, const struct comparison *comparison)
{
    const struct dataset *data = report->data;
    const struct dataset_cell *cell = &data->cells[comparison->cell];
    const char *arm = data->arms[comparison->arm].name;
    const char *baseline = data->arms[comparison->baseline].name;
    if (comparison->obstacle == OBSTACLE_VARIES)
        report_add_finding(report, FINDING_REFUSED, "exact",
                           "cell %s, %s against %s: %s is listed under \"exact\" but does not "
                           "repeat from rep to rep",
                           cell->name, arm, baseline, comparison->metric_name);
    else if (comparison->lacking > 0)
        report_add_finding(report, FINDING_INCOMPLETE, "metric",
                           "cell %s, %s against %s: the compared metric %s is missing in %zu of "
                           "%zu rep%s",
                           cell->name, arm, baseline, comparison->metric_name, comparison->lacking,
                           cell->obtained, text_plural(cell->obtained));
}

void check_comparisons(struct report *report)
{
    for (size_t i = 0; report->data->paired && i < report->comparisons->count; i++)
        check_comparison(report, &report->comparisons->items[i]);
}

/* Warnings about conditions that weaken a measurement but do not invalidate it. */

#define MAX_CELLS_NAMED 8

static bool has_overlap(const struct dataset_launch *launch)
{
    return launch->overlap;
}

static bool is_oversubscribed(const struct dataset_launch *launch)
{
    return launch->oversubscribed;
}

static bool had_peak_reset(const struct dataset_launch *launch)
{
    return launch->peak_reset;
}

static const struct symptom {
    const char *topic;
    bool (*shows)(const struct dataset_launch *launch);
    const char *words;
} symptoms[] = {
    {"overlap", has_overlap, "ranks shared a CPU, so times include waiting for it"},
    {"oversubscribed", is_oversubscribed,
     "there were more threads than CPUs, so times include waiting for one"},
    {"peak", had_peak_reset,
     "the program reset the kernel's peak, so peak_rss_bytes is only a lower bound"},
};

static bool cell_shows(const struct dataset *data, const struct dataset_cell *cell,
                       const struct symptom *symptom)
{
    for (size_t i = 0; i < cell->rep_count; i++)
        for (size_t arm = 0; cell->reps[i].counted && arm < data->arm_count; arm++)
            if (cell->reps[i].launches[arm] && symptom->shows(cell->reps[i].launches[arm]))
                return true;
    return false;
}

static void check_symptom(struct report *report, const struct symptom *symptom)
{
    const struct dataset *data = report->data;
    SCOPED(buffer_release) struct buffer cells = {0};
    size_t count = 0;
    for (size_t i = 0; i < data->cell_count; i++)
        if (cell_shows(data, &data->cells[i], symptom) && count++ < MAX_CELLS_NAMED)
            buffer_printf(&cells, "%s%s", count > 1 ? ", " : "", data->cells[i].name);
    if (count > MAX_CELLS_NAMED)
        buffer_printf(&cells, " and %zu more", count - MAX_CELLS_NAMED);
    if (count > 0)
        report_add_finding(report, FINDING_WARNING, symptom->topic, "cell%s %s: %s",
                           text_plural(count), cells.data, symptom->words);
}

void check_placement(struct report *report)
{
    for (size_t i = 0; i < ARRAY_COUNT(symptoms); i++)
        check_symptom(report, &symptoms[i]);
}
