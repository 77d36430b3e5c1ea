/* What gates need of a run, known from the campaign alone: enough reps to be able to fail, and
 * under `reps: auto`, enough to be decided. */
#include "collator/check/gate.h"
#include "collator/compare/compare.h"
#include "collator/compare/stopping.h"
#include "collator/compare/turn_check.h"
#include "collator/data/builder.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"

#include <math.h>

static bool is_gate(const struct assertion *assertion)
{
    return assertion->kind == &assertion_gate;
}

/* How many comparisons of each of its metrics the gate covers. */
static size_t count_selected(const struct assertion *assertion, const struct campaign *campaign)
{
    size_t cells = 0;
    for (size_t i = 0; i < campaign->cell_count; i++)
        cells += !assertion->cells || assertion->cells[i];
    size_t rivals = 0;
    for (size_t i = 0; i < campaign->arm_count; i++)
        rivals += assertion->arms[i] ? campaign->arms[i].baseline_count : 0;
    return cells * rivals;
}

size_t gate_family_size(const struct assertion_list *list, const struct campaign *campaign)
{
    size_t size = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct assertion *assertion = &list->assertions[i];
        if (!is_gate(assertion))
            continue;
        size_t tested = 0;
        for (size_t j = 0; j < assertion->gate.metrics.count; j++)
            tested += family_test(campaign, assertion->gate.metrics.items[j]) != TEST_EXACT;
        size += tested * count_selected(assertion, campaign);
    }
    return size > 0 && campaign->correction == CORRECTION_HOLM ? size : 1;
}

/* Whether the name may be a selector that has chosen nothing, and so says nothing of direction. */
static bool may_be_selector(const struct campaign *campaign, const char *metric)
{
    if (campaign_find_metric(campaign, metric))
        return false;
    return selector_is_glob(metric) || campaign->has_cases;
}

static const char *why_limit_idle(const struct assertion_gate *gate,
                                  const struct campaign *campaign, const char *metric)
{
    struct metric_style style = metric_style_of(campaign, metric);
    int direction = gate_direction(gate, style.better);
    if (direction == 0 && !may_be_selector(campaign, metric))
        return "not_worse_by needs to know which way is better; give the metric \"better: lower\" "
               "or \"better: higher\" under \"metrics\"";
    if (direction >= 0 || gate_bound(gate) < 1)
        return NULL;
    if (style.unit != UNIT_NONE || unit_of_name(metric) != UNIT_NONE)
        return "a time or a size cannot fall by more than 100%";
    return gate->limit->direction == 0 ? "it would have to fall by more than 100%" : NULL;
}

const char *gate_why_idle(const struct assertion_gate *gate, const struct campaign *campaign,
                          const char *metric)
{
    if (gate->limit)
        return why_limit_idle(gate, campaign, metric);
    if (!gate_allows(gate, VERDICT_LOWER) || !gate_allows(gate, VERDICT_HIGHER) ||
        !gate_allows(gate, VERDICT_EQUIVALENT))
        return NULL;
    if (gate_allows(gate, VERDICT_UNRESOLVED))
        return "it allows every verdict";
    return family_test(campaign, metric) == TEST_EXACT
               ? "it allows every verdict that an exact metric can have"
               : NULL;
}

/* The p below which a comparison fails the gate, whatever the other comparisons give. */
static double failing_alpha(const struct assertion_gate *gate, const struct campaign *campaign,
                            const char *metric, size_t family)
{
    double alpha = COMPARE_ALPHA / (double)family;
    return gate->limit ? alpha : fmin(alpha, family_alpha(campaign, unit_of_name(metric)));
}

size_t gate_reps_needed(const struct assertion_gate *gate, const struct campaign *campaign,
                        const char *metric, size_t family)
{
    enum comparison_test test = family_test(campaign, metric);
    if (test == TEST_EXACT)
        return 2;
    /* Only `equivalent` fails such a gate, and its interval is not corrected. */
    bool allows_both = gate_allows(gate, VERDICT_LOWER) && gate_allows(gate, VERDICT_HIGHER);
    double alpha = allows_both ? COMPARE_ALPHA : failing_alpha(gate, campaign, metric, family);
    return turn_check_least_reps(campaign, metric, family_reps_needed(test, alpha));
}

/* Raises `*needed` to the reps that the gate needs. False if no number of reps would do. */
static bool check_gate(const struct assertion *assertion, const struct campaign *campaign,
                       size_t family, size_t *needed, struct error *error)
{
    const struct assertion_gate *gate = &assertion->gate;
    if (count_selected(assertion, campaign) == 0)
        return error_at(error, assertion->place,
                        "the gate \"%s\" has nothing to compare, since none of its arms has a "
                        "baseline; a null control counts only if \"arms\" names it",
                        assertion->name);
    for (size_t i = 0; i < gate->metrics.count; i++) {
        const char *metric = gate->metrics.items[i];
        const char *why = gate_why_idle(gate, campaign, metric);
        if (why)
            return error_at(error, assertion->place, "the gate \"%s\" cannot fail on %s: %s",
                            assertion->name, metric, why);
        size_t reps =
            gate_passes_doubt(gate) ? gate_reps_needed(gate, campaign, metric, family) : 0;
        *needed = reps > *needed ? reps : *needed;
    }
    return true;
}

bool check_gates_can_fail(const struct assertion_list *list, const struct campaign *campaign,
                          struct error *error)
{
    size_t family = gate_family_size(list, campaign);
    const struct assertion *neediest = NULL;
    size_t needed = (size_t)campaign->reps;
    for (size_t i = 0; i < list->count; i++) {
        const struct assertion *assertion = &list->assertions[i];
        size_t before = needed;
        if (is_gate(assertion) && !check_gate(assertion, campaign, family, &needed, error))
            return false;
        neediest = needed > before ? assertion : neediest;
    }
    if (!neediest)
        return true;
    return error_at(error, neediest->place,
                    "the gate \"%s\" cannot fail with \"%s: %d\": it passes in doubt, and it takes "
                    "at least %zu reps to show a change%s",
                    neediest->name, campaign->auto_reps ? "max_reps" : "reps", campaign->reps,
                    needed, family > 1 ? " among this many comparisons" : "");
}

/* With more cells, a later one may yet have the metric. */
static bool check_gates_choose(const struct assertion_list *list, const struct campaign *campaign,
                               struct error *error)
{
    for (size_t i = 0; campaign->cell_count == 1 && i < list->count; i++) {
        const struct assertion *assertion = &list->assertions[i];
        for (size_t k = 0; is_gate(assertion) && k < assertion->gate.metrics.count; k++)
            if (!text_list_has(campaign->compare, assertion->gate.metrics.items[k]))
                return error_at(error, assertion->place,
                                "the gate \"%s\" cannot fail on \"%s\", which matches no compared "
                                "metric that two arms have",
                                assertion->name, assertion->gate.metrics.items[k]);
    }
    return true;
}

bool check_gates_after_rep(const struct campaign *campaign, const struct record *records,
                           struct buffer *warnings, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    const struct campaign *expanded = family_expand(campaign, records, &arena);
    stopping_warn_too_few(expanded, warnings);
    struct dataset *outline = dataset_outline(expanded, "", "");
    struct assertion_list *list = assertion_list_create(expanded, outline, error);
    bool ok = list && check_gates_choose(list, expanded, error) &&
              check_gates_can_fail(list, expanded, error);
    assertion_list_destroy(list);
    dataset_destroy(outline);
    return ok;
}

static void await_gate(struct stopping *stopping, const struct assertion *assertion,
                       const struct campaign *campaign, size_t family)
{
    const struct assertion_gate *gate = &assertion->gate;
    for (size_t i = 0; i < gate->metrics.count; i++) {
        const char *metric = gate->metrics.items[i];
        struct stopping_gate awaited = {
            .metric = metric,
            .alpha = failing_alpha(gate, campaign, metric, family),
            .direction = gate_direction(gate, campaign_better(campaign, metric)),
            .bound = gate->limit ? gate_bound(gate) : 0,
            .verdicts = gate->verdicts,
        };
        for (size_t arm = 0; arm < campaign->arm_count; arm++)
            if (assertion->arms[arm])
                stopping_await_gate(stopping, arm, awaited);
    }
}

static struct stopping *make_stopping(const struct campaign *campaign, size_t cell,
                                      struct error *error)
{
    struct stopping *stopping = stopping_create(campaign);
    stopping_await_tails(stopping);
    if (!campaign->assertions && !campaign->preconditions)
        return stopping;
    struct dataset *outline = dataset_outline(campaign, "", "");
    struct assertion_list *list = assertion_list_create(campaign, outline, error);
    if (!list) {
        stopping_destroy(stopping);
        stopping = NULL;
    } else {
        size_t family = gate_family_size(list, campaign);
        for (size_t i = 0; i < list->count; i++) {
            const struct assertion *assertion = &list->assertions[i];
            if (is_gate(assertion) && (!assertion->cells || assertion->cells[cell]))
                await_gate(stopping, assertion, campaign, family);
        }
    }
    assertion_list_destroy(list);
    dataset_destroy(outline);
    return stopping;
}

struct stopping *check_create_stopping(const struct campaign *campaign, size_t cell,
                                       struct error *error)
{
    if (campaign->needs_expansion)
        return stopping_defer(campaign, cell, make_stopping);
    return make_stopping(campaign, cell, error);
}
