/* Judges a gate. A pass needs every comparison to meet it, so each keeps its own 95% interval. A
 * failure needs only one, so it counts as shown only after the correction over all gates. */
#include "collator/check/gate.h"
#include "collator/compare/compare.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_DOUBTS_SHOWN 5

/* Stricter than the warning of a bias, since equal arms can fail a gate this often by chance. */
#define BIAS_ALPHA 0.01
#define BIAS_ALPHA_REPS 10 /* fewer cannot give that p, so any warning counts */

/* What one comparison says about a gate, in the order in which they are reported. */
enum gate_case {
    GATE_BROKEN,     /* shown to break it */
    GATE_UNMEASURED, /* no range or no verdict */
    GATE_POWERLESS,  /* in doubt, and with too few reps to break it */
    GATE_BIASED,     /* in doubt, since interleaving biases the ratio */
    GATE_WIDENED,    /* the sign test breaks it, and only the self-check's range leaves doubt */
    GATE_TAIL_SHOWN, /* a minority of reps breaks it, though the median may not */
    GATE_LIKELY,     /* it breaks the gate, but only before the correction */
    GATE_TAIL_SUSPECTED,
    GATE_OPEN,
    GATE_MET,
};

static bool covers(const struct assertion *assertion, const bool *cells,
                   const struct comparison *comparison)
{
    return (!cells || cells[comparison->cell]) && assertion->arms[comparison->arm] &&
           text_list_has(assertion->gate.metrics, comparison->metric_name);
}

static bool is_beyond(const struct assertion_gate *gate, const struct comparison *comparison,
                      double ratio)
{
    int sign = value_to_double(comparison->baseline_median) > 0 ? 1 : -1;
    return pair_is_beyond(ratio, sign * gate_direction(gate, comparison->style.better),
                          gate_bound(gate));
}

/* The raw p against the claim that the comparison meets the gate. */
static double p_against(const struct assertion_gate *gate, const struct comparison *comparison)
{
    if (!gate->limit || !comparison->ratios)
        return gate->limit ? NAN : comparison->p;
    size_t beyond = 0;
    for (size_t i = 0; i < comparison->pairs; i++)
        beyond += is_beyond(gate, comparison, comparison->ratios[i]);
    size_t within = comparison->pairs - beyond;
    return beyond > within ? sign_p(family_sign_rule(comparison->test), within, beyond) : 1;
}

struct gate_correction gate_correct(const struct assertion_list *list, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    size_t family = gate_family_size(list, report->campaign);
    if (family == 1)
        return (struct gate_correction){1, COMPARE_ALPHA};
    SCOPED_FREE double *p = xcalloc(family, sizeof *p);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct assertion *assertion = &list->assertions[i];
        for (size_t j = 0; assertion->kind == &assertion_gate && j < set->count; j++) {
            const struct comparison *comparison = &set->items[j];
            if (comparison->test == TEST_EXACT || count == family)
                continue;
            if (covers(assertion, assertion->cells, comparison))
                p[count++] = p_against(&assertion->gate, comparison);
        }
    }
    /* A case need not be in every cell and arm, so there can be fewer than were planned. */
    family = count > 0 ? count : 1;
    holm_adjust(p, count);
    /* Holm's method rejects exactly those below the level of the step at which it stops. */
    size_t standing = family;
    for (size_t i = 0; i < count; i++)
        standing -= p[i] < COMPARE_ALPHA;
    return (struct gate_correction){family, COMPARE_ALPHA / fmax(1, (double)standing)};
}

static enum gate_case case_of_breach(const struct evaluation *evaluation,
                                     const struct comparison *comparison)
{
    if (comparison->test == TEST_EXACT)
        return GATE_BROKEN;
    double p = p_against(&evaluation->assertion->gate, comparison);
    return p >= evaluation->correction.alpha ? GATE_LIKELY : GATE_BROKEN;
}

static enum gate_case case_of_tail(const struct assertion_gate *gate,
                                   const struct comparison *comparison)
{
    const struct tail *tail = &comparison->tail;
    if (tail->evidence == TAIL_NONE)
        return GATE_MET;
    bool breaks = gate->limit
                      ? is_beyond(gate, comparison, tail->ratio)
                      : !gate_allows(gate, tail->direction > 0 ? VERDICT_HIGHER : VERDICT_LOWER);
    if (!breaks)
        return GATE_MET;
    return tail->evidence == TAIL_SHOWN ? GATE_TAIL_SHOWN : GATE_TAIL_SUSPECTED;
}

static enum gate_case case_of_limit(const struct evaluation *evaluation,
                                    const struct comparison *comparison)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    double least = 0;
    double most = 0;
    int direction = gate_direction(gate, comparison->style.better);
    if (direction == 0 || !comparison_change(comparison, &least, &most))
        return GATE_UNMEASURED;
    least *= direction;
    most *= direction;
    if (fmax(least, most) <= gate_bound(gate))
        return case_of_tail(gate, comparison);
    return fmin(least, most) <= gate_bound(gate) ? GATE_OPEN
                                                 : case_of_breach(evaluation, comparison);
}

static enum gate_case case_of_verdict(const struct evaluation *evaluation,
                                      const struct comparison *comparison)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    if (comparison->obstacle != OBSTACLE_NONE && comparison->obstacle != OBSTACLE_TOO_FEW)
        return GATE_UNMEASURED;
    /* A tail withholds the verdict `equivalent`, but is weighed here as it is for a limit. */
    if (comparison_is_within(comparison, evaluation->report->comparisons->margin) &&
        comparison->verdict == VERDICT_UNRESOLVED && gate_allows(gate, VERDICT_EQUIVALENT))
        return case_of_tail(gate, comparison);
    if (comparison->verdict == VERDICT_UNRESOLVED)
        return GATE_OPEN;
    if (gate_allows(gate, comparison->verdict))
        return case_of_tail(gate, comparison);
    return comparison->verdict == VERDICT_EQUIVALENT ? GATE_BROKEN
                                                     : case_of_breach(evaluation, comparison);
}

static size_t reps_needed(const struct evaluation *evaluation, const struct comparison *comparison)
{
    return gate_reps_needed(&evaluation->assertion->gate, evaluation->report->campaign,
                            comparison->metric_name, evaluation->correction.family);
}

static bool sign_test_breaks(const struct evaluation *evaluation,
                             const struct comparison *comparison)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    enum verdict side = comparison->higher > comparison->lower ? VERDICT_HIGHER : VERDICT_LOWER;
    return (gate->limit || !gate_allows(gate, side)) &&
           p_against(gate, comparison) < evaluation->correction.alpha;
}

static enum gate_case case_of(const struct evaluation *evaluation,
                              const struct comparison *comparison)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    enum gate_case found = gate->limit ? case_of_limit(evaluation, comparison)
                                       : case_of_verdict(evaluation, comparison);
    if (found != GATE_LIKELY && found != GATE_OPEN)
        return found;
    size_t reps = comparison->pairs * family_reps_per_pair(comparison->test);
    if (comparison->turns.depends && (comparison->turns.p < BIAS_ALPHA || reps < BIAS_ALPHA_REPS))
        return GATE_BIASED;
    if (comparison->turns.applies && sign_test_breaks(evaluation, comparison))
        return GATE_WIDENED;
    if (gate_passes_doubt(gate) && reps < reps_needed(evaluation, comparison))
        return GATE_POWERLESS;
    return case_of_tail(gate, comparison) == GATE_TAIL_SHOWN ? GATE_TAIL_SHOWN : found;
}

static void put_measured(struct buffer *out, const struct assertion_gate *gate,
                         const struct comparison *comparison)
{
    double least = 0;
    double most = 0;
    if (!gate->limit) {
        buffer_puts(out, verdict_name(comparison->verdict));
        if (!isnan(comparison->ratio))
            buffer_printf(out, " (x%.3f)", comparison->ratio);
        if (comparison->reason)
            buffer_printf(out, ": %s", comparison->reason);
    } else if (comparison_change(comparison, &least, &most)) {
        buffer_printf(out, "%+.3g%%", 100 * least);
        if (most != least)
            buffer_printf(out, " to %+.3g%%", 100 * most);
        if (gate_direction(gate, comparison->style.better) == 0)
            buffer_puts(out, ", but the metric has no \"better\"");
        else if (gate->limit->direction == 0 && comparison->style.better == BETTER_HIGHER)
            buffer_puts(out, " (higher is better)");
    } else {
        buffer_printf(out, "the data give no range for the change: %s",
                      comparison->reason         ? comparison->reason
                      : isnan(comparison->ratio) ? "there is no ratio"
                                                 : "there are too few reps for an interval");
    }
}

static void put_case(struct buffer *out, const struct evaluation *evaluation,
                     const struct comparison *comparison, enum gate_case found)
{
    const struct dataset *data = evaluation->report->data;
    const struct tail *tail = &comparison->tail;
    buffer_printf(out, "cell %s, %s against %s, %s: ", data->cells[comparison->cell].name,
                  data->arms[comparison->arm].name, data->arms[comparison->baseline].name,
                  comparison->metric_name);
    put_measured(out, &evaluation->assertion->gate, comparison);
    if (found == GATE_POWERLESS)
        buffer_printf(out,
                      "; doubt does not pass, since the gate needs %zu reps to be able to fail",
                      reps_needed(evaluation, comparison));
    else if (found == GATE_TAIL_SHOWN || found == GATE_TAIL_SUSPECTED)
        buffer_printf(out, " for the median, but x%.3g in %zu of %zu reps", tail->ratio, tail->reps,
                      tail->of_reps);
    else if (found == GATE_LIKELY)
        buffer_printf(out,
                      ", which breaks the gate, but could be chance among %zu gated comparisons; "
                      "more reps would tell",
                      evaluation->correction.family);
    else if (found == GATE_BIASED)
        buffer_puts(out, "; this doubt does not pass, since the ratio depends on the turn; measure "
                         "without interleave");
    else if (found == GATE_WIDENED)
        buffer_printf(out,
                      "; this doubt does not pass, since the measured x%.3f breaks the gate unless "
                      "it is a bias of the turns; use more reps, or measure without interleave",
                      comparison->ratio);
    else if (found == GATE_OPEN)
        buffer_puts(out, ", which leaves it in doubt; more reps would narrow that");
}

/* A suspected tail fails no gate, since equal arms with rare outliers would then fail too often. */
static bool fails(const struct assertion_gate *gate, enum gate_case found)
{
    if (found == GATE_BROKEN || found == GATE_UNMEASURED || found == GATE_POWERLESS ||
        found == GATE_BIASED || found == GATE_WIDENED)
        return true;
    return found != GATE_TAIL_SUSPECTED && !gate_passes_doubt(gate);
}

struct gate_item {
    const struct comparison *comparison;
    enum gate_case found;
};

/* Puts the items in order from worst to best. They must be in the order of the set. */
static void sort_items(struct gate_item *items, size_t count, const struct comparison_set *set)
{
    SCOPED_FREE const struct comparison **order = xcalloc(count, sizeof *order);
    SCOPED_FREE enum gate_case *cases = xcalloc(set->count, sizeof *cases);
    for (size_t i = 0; i < count; i++) {
        order[i] = items[i].comparison;
        cases[order[i] - set->items] = items[i].found;
    }
    comparisons_sort_worst_first(order, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct gate_item){order[i], cases[order[i] - set->items]};
}

/* A selector must choose something for every arm, or the gate would pass without checking it. */
static void check_chosen(struct evaluation *evaluation, const struct gate_item *items, size_t count,
                         size_t arm)
{
    struct text_list selectors = evaluation->assertion->gate.selectors;
    for (size_t k = 0; k < selectors.count; k++) {
        size_t i = 0;
        while (i < count &&
               (items[i].comparison->arm != arm ||
                !selector_matches(selectors.items[k], items[i].comparison->metric_name)))
            i++;
        if (i == count)
            evaluation_fault(evaluation, "\"%s\" matches no comparison of %s", selectors.items[k],
                             evaluation->report->data->arms[arm].name);
    }
}

/* A gated case that the arm has lost cannot be shown to meet the gate. Returns how many pass in
 * doubt. */
static size_t report_lost_cases(struct evaluation *evaluation, struct buffer *doubts)
{
    const struct assertion *assertion = evaluation->assertion;
    const struct comparison_set *set = evaluation->report->comparisons;
    const struct dataset *data = evaluation->report->data;
    size_t doubtful = 0;
    for (const struct lone_case *lone = set->lone; set->lone && lone < set->lone + set->lone_count;
         lone++) {
        if (!lone->in_baseline || (evaluation->cells && !evaluation->cells[lone->cell]) ||
            !assertion->arms[lone->arm] ||
            !text_list_has(assertion->gate.metrics, lone->metric_name))
            continue;
        SCOPED(buffer_release) struct buffer text = {0};
        buffer_printf(&text, "cell %s, %s against %s, %s: only the baseline has this case",
                      data->cells[lone->cell].name, data->arms[lone->arm].name,
                      data->arms[lone->baseline].name, lone->metric_name);
        if (!gate_passes_doubt(&assertion->gate) ||
            selectors_require(assertion->gate.selectors, lone->metric_name))
            evaluation_fault(evaluation, "%s", buffer_text(&text));
        else if (doubtful++ < MAX_DOUBTS_SHOWN)
            buffer_printf(doubts, "\n%s", buffer_text(&text));
    }
    return doubtful;
}

/* Counts the faults, and returns how many items pass in doubt. `doubts` describes the first few. */
static size_t report_items(struct evaluation *evaluation, const struct gate_item *items,
                           size_t count, struct buffer *doubts)
{
    size_t doubtful = 0;
    for (enum gate_case found = GATE_BROKEN; found < GATE_MET; found++) {
        for (size_t i = 0; i < count; i++) {
            if (items[i].found != found)
                continue;
            if (fails(&evaluation->assertion->gate, found)) {
                if (evaluation_fault(evaluation, "%s", ""))
                    put_case(&evaluation->detail, evaluation, items[i].comparison, found);
            } else if (doubtful++ < MAX_DOUBTS_SHOWN) {
                buffer_putc(doubts, '\n');
                put_case(doubts, evaluation, items[i].comparison, found);
            }
        }
    }
    if (doubtful > MAX_DOUBTS_SHOWN)
        buffer_printf(doubts, "\nand %zu more", doubtful - MAX_DOUBTS_SHOWN);
    return doubtful;
}

void gate_judge(struct evaluation *evaluation)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    const struct comparison_set *set = evaluation->report->comparisons;
    for (size_t i = 0; i < gate->metrics.count; i++) {
        const char *metric = gate->metrics.items[i];
        const char *why = gate_why_idle(gate, evaluation->report->campaign, metric);
        if (why)
            evaluation_fault(evaluation, "the gate checks nothing of %s: %s", metric, why);
    }
    bool is_certain = evaluation->faults > 0;
    SCOPED_FREE struct gate_item *items = xcalloc(set->count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (!covers(evaluation->assertion, evaluation->cells, &set->items[i]))
            continue;
        enum gate_case found = case_of(evaluation, &set->items[i]);
        is_certain |= found == GATE_BROKEN || found == GATE_UNMEASURED;
        is_certain |= found == GATE_TAIL_SHOWN && fails(gate, found);
        items[count++] = (struct gate_item){&set->items[i], found};
    }
    const struct campaign *campaign = evaluation->report->campaign;
    for (size_t arm = 0; campaign->needs_expansion && arm < campaign->arm_count; arm++)
        if (evaluation->assertion->arms[arm] && campaign->arms[arm].baseline_count > 0)
            check_chosen(evaluation, items, count, arm);
    is_certain |= evaluation->faults > 0;
    if (count == 0 && evaluation->faults == 0) {
        evaluation_fault(evaluation, "nothing to compare, since no selected arm has a baseline");
        return;
    }
    SCOPED(buffer_release) struct buffer doubts = {0};
    sort_items(items, count, set);
    size_t doubtful = report_items(evaluation, items, count, &doubts);
    doubtful += report_lost_cases(evaluation, &doubts);
    evaluation->in_doubt = evaluation->faults > 0 ? !is_certain : doubtful > 0;
    if (evaluation->faults > 0)
        return;
    buffer_printf(&evaluation->detail, "%zu comparison%s", count, text_plural(count));
    if (doubtful > 0)
        buffer_printf(&evaluation->detail, ", %zu in doubt%s", doubtful, buffer_text(&doubts));
}
