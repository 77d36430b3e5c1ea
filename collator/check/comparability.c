/* Checks that the arms are comparable: each is one program throughout, no two are equal, and all do
 * the same work. */
#include "collator/check/check.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/util/text.h"

#include <math.h>

static void refuse(struct dataset_cell *cell, size_t arm, const char *reason)
{
    if (!cell->series[arm].refusal)
        cell->series[arm].refusal = reason;
}

/* Refuses the comparisons of `arm`, and of every arm that has it as a baseline, in all cells. */
static void refuse_with_dependents(struct report *report, size_t arm, const char *reason)
{
    for (size_t other = 0; other < report->data->arm_count; other++) {
        const struct campaign_arm *declared = &report->campaign->arms[other];
        bool spoilt = other == arm;
        for (size_t i = 0; i < declared->baseline_count; i++)
            spoilt |= declared->baselines[i] == arm;
        for (size_t cell = 0; spoilt && cell < report->data->cell_count; cell++)
            refuse(&report->data->cells[cell], other, reason);
    }
}

/* Returns true if two launches of one arm may have different identities: their commands or ranks
 * differ, their commit is equal, and no path has two hashes. */
static bool differ_by_design(const struct dataset *data, const struct dataset_launch *first,
                             const struct dataset_launch *second)
{
    const struct dataset_series *left = &data->cells[first->cell].series[first->arm];
    const struct dataset_series *right = &data->cells[second->cell].series[second->arm];
    if (!left->file_count || !right->file_count || !text_equal(first->commit, second->commit) ||
        (text_equal(first->invocation, second->invocation) && first->ranks == second->ranks))
        return false;
    for (size_t i = 0; i < left->file_count; i++)
        for (size_t j = 0; j < right->file_count; j++)
            if (text_equal(left->files[i].path, right->files[j].path) &&
                !text_equal(left->files[i].sha256, right->files[j].sha256))
                return false;
    return true;
}

static void refuse_identities(struct report *report, const struct dataset_launch *first,
                              const struct dataset_launch *second)
{
    const struct dataset *data = report->data;
    refuse_with_dependents(report, first->arm, "an arm has two identities");
    report_add_finding(
        report, FINDING_REFUSED, "identity",
        "arm %s has two identities: %.12s in cell %s, rep %d, and %.12s in cell %s, rep %d; its "
        "program changed during the run, so measure it afresh in a new folder",
        data->arms[first->arm].name, first->identity ? first->identity : "none",
        data->cells[first->cell].name, first->rep, second->identity ? second->identity : "none",
        data->cells[second->cell].name, second->rep);
}

static void check_one_identity(struct report *report, size_t arm)
{
    const struct dataset *data = report->data;
    const struct dataset_launch *earliest = NULL;
    const struct dataset_launch *previous = NULL;
    for (size_t index = 0; index < data->cell_count; index++) {
        const struct dataset_cell *cell = &data->cells[index];
        const struct dataset_launch *first = dataset_first_launch(cell, arm);
        if (!first)
            continue;
        const struct dataset_launch *others[] = {earliest, previous};
        for (size_t i = 0; earliest && i < 2; i++)
            if (!text_equal(others[i]->identity, first->identity) &&
                !differ_by_design(data, others[i], first)) {
                refuse_identities(report, others[i], first);
                return;
            }
        for (size_t i = 0; i < cell->rep_count; i++) {
            const struct dataset_launch *launch = cell->reps[i].launches[arm];
            if (cell->reps[i].counted && !text_equal(launch->identity, first->identity)) {
                refuse_identities(report, first, launch);
                return;
            }
        }
        earliest = earliest ? earliest : first;
        previous = first;
    }
}

static bool are_twins(const struct campaign *campaign, const struct dataset_launch *first,
                      const struct dataset_launch *second)
{
    if (!first->identity || !first->invocation || !text_equal(first->identity, second->identity) ||
        !text_equal(first->invocation, second->invocation))
        return false;
    const struct campaign_cell *cell = &campaign->cells[first->cell];
    struct shape left = campaign_shape(&campaign->arms[first->arm], cell);
    struct shape right = campaign_shape(&campaign->arms[second->arm], cell);
    return left.ranks == right.ranks && left.threads == right.threads && left.pin == right.pin;
}

static void check_distinct(struct report *report, struct dataset_cell *cell, size_t arm)
{
    const struct dataset_arm *arms = report->data->arms;
    const struct dataset_launch *launch = dataset_first_launch(cell, arm);
    if (!launch)
        return;
    if (arms[arm].is_null) {
        size_t baseline = arms[arm].baseline;
        if (baseline != DATASET_NONE &&
            !text_equal(launch->identity, dataset_first_launch(cell, baseline)->identity))
            report_add_finding(report, FINDING_WARNING, "identity",
                               "cell %s: the null control %s is not the same program as %s, so "
                               "it shows more than noise",
                               cell->name, arms[arm].name, arms[baseline].name);
        return;
    }
    for (size_t other = 0; other < arm; other++) {
        if (arms[other].is_null ||
            !are_twins(report->campaign, dataset_first_launch(cell, other), launch))
            continue;
        if (report->campaign->allow_equal_arms) {
            report_add_finding(report, FINDING_WARNING, "identity",
                               "cell %s: arms %s and %s are the same program (%.12s), run "
                               "alike, so any difference between them is noise, or comes from a "
                               "file that they read",
                               cell->name, arms[other].name, arms[arm].name, launch->identity);
            return;
        }
        refuse(cell, arm, "the same program as another arm");
        report_add_finding(report, FINDING_REFUSED, "identity",
                           "cell %s: arms %s and %s are equal in identity (%.12s), arguments "
                           "and environment; if that is meant, give one null_control: true "
                           "(--null for ab), and if it may just happen, set allow_equal_arms: true",
                           cell->name, arms[other].name, arms[arm].name, launch->identity);
        return;
    }
}

static bool work_agrees(const struct campaign_same_work *rule, struct value left,
                        struct value right)
{
    struct value gap;
    struct error ignored;
    double size = fmax(fabs(value_to_double(left)), fabs(value_to_double(right)));
    double allowed = rule->absolute + rule->relative * size;
    return value_compare(left, right) == 0 ||
           (allowed > 0 && value_calculate('-', left, right, &gap, &ignored) &&
            fabs(value_to_double(gap)) <= allowed);
}

/* Leaves `why` empty if the two arms agree in every counted rep. */
static void explain_work(const struct dataset *data, const struct dataset_cell *cell,
                         const struct campaign_same_work *rule, const size_t arms[2],
                         struct buffer *why)
{
    size_t metric = dataset_find_metric(data, rule->metric);
    for (size_t i = 0; i < cell->rep_count; i++) {
        const struct dataset_rep *rep = &cell->reps[i];
        struct value values[2];
        bool found[2];
        for (size_t side = 0; side < 2; side++)
            found[side] = dataset_launch_value(rep->launches[arms[side]], metric, &values[side]);
        if (!rep->counted || (found[0] && found[1] && work_agrees(rule, values[0], values[1])))
            continue;
        buffer_printf(why, "cell %s, rep %d: %s is ", cell->name, rep->number, rule->metric);
        for (size_t side = 0; side < 2; side++) {
            value_put_exact(why, found[side] ? values[side] : value_text("missing"));
            buffer_printf(why, " in %s%s", data->arms[arms[side]].name, side ? "" : " and ");
        }
        return;
    }
}

static void check_same_work(struct report *report, struct dataset_cell *cell, size_t arm)
{
    const struct campaign *campaign = report->campaign;
    const struct campaign_arm *declared = &campaign->arms[arm];
    struct buffer why = {0};
    for (size_t i = 0; i < declared->baseline_count; i++)
        for (size_t rule = 0; !why.length && rule < campaign->same_work_count; rule++)
            explain_work(report->data, cell, &campaign->same_work[rule],
                         (size_t[]){declared->baselines[i], arm}, &why);
    if (why.length) {
        refuse(cell, arm, "the work differs");
        report_add_finding(report, FINDING_REFUSED, "work",
                           "%s; same_work compares only arms that agree on it", why.data);
    }
    buffer_release(&why);
}

/* `cpu_seconds` must be the program's own in both arms of a rep, or evenarm's in both. */
static void check_cpu_source(struct report *report, struct dataset_cell *cell, size_t arm)
{
    const struct dataset *data = report->data;
    const struct campaign_arm *declared = &report->campaign->arms[arm];
    size_t metric = dataset_find_metric(data, RECORD_MEASURED_CPU);
    for (size_t i = 0; metric != DATASET_NONE && i < declared->baseline_count; i++) {
        size_t baseline = declared->baselines[i];
        for (const struct dataset_rep *rep = cell->reps; rep < cell->reps + cell->rep_count;
             rep++) {
            struct value ignored;
            bool reports = dataset_launch_value(rep->launches[arm], metric, &ignored);
            if (!rep->counted ||
                reports == dataset_launch_value(rep->launches[baseline], metric, &ignored))
                continue;
            refuse(cell, arm, "only one arm reports cpu_seconds");
            report_add_finding(report, FINDING_REFUSED, "work",
                               "cell %s, rep %d: %s reports its own cpu_seconds, but %s does not, "
                               "so evenarm measured it; the two cannot be compared",
                               cell->name, rep->number, data->arms[reports ? arm : baseline].name,
                               data->arms[reports ? baseline : arm].name);
            return;
        }
    }
}

void check_comparability(struct report *report)
{
    struct dataset *data = report->data;
    for (size_t arm = 0; report->campaign && arm < data->arm_count; arm++) {
        check_one_identity(report, arm);
        for (size_t i = 0; i < data->cell_count; i++) {
            check_distinct(report, &data->cells[i], arm);
            check_same_work(report, &data->cells[i], arm);
            check_cpu_source(report, &data->cells[i], arm);
        }
    }
}
