/* `gate`: a statement about comparisons. It passes only on what the data show, so a range that
 * straddles the limit fails, unless the campaign says that doubt passes. */
#include "collator/check/assertion.h"
#include "collator/data/comparison.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

/* The gate passes if change * direction <= fraction * side. */
struct gate_limit {
    const char *key;
    const char *words;
    double direction;
    double side;
};

static const struct gate_limit limits[] = {
    {"not_higher_by", "not higher by more than", 1, 1},
    {"not_lower_by", "not lower by more than", -1, 1},
    {"lower_by", "lower by at least", 1, -1},
    {"higher_by", "higher by at least", -1, -1},
};

static bool read_metrics(struct assertion_reader *reader, const struct yaml_node *node,
                         struct assertion_gate *gate, struct buffer *statement)
{
    const struct campaign *campaign = reader->campaign;
    if (!yaml_texts(node, reader->arena, &gate->metrics, reader->error))
        return false;
    if (gate->metrics.count == 0)
        return error_at(reader->error, node->place, "\"gate\" needs the name of a metric");
    for (size_t i = 0; i < gate->metrics.count; i++) {
        const char *metric = gate->metrics.items[i];
        if (!text_list_has(campaign->compare, metric))
            return error_at(reader->error, node->place,
                            "the gate's metric \"%s\" is not compared; list it under \"compare\"",
                            metric);
        buffer_printf(statement, "%s%s", i ? ", " : "", metric);
    }
    return true;
}

static bool read_verdicts(const struct yaml_node *node, struct assertion_gate *gate,
                          struct buffer *statement, struct error *error)
{
    const char *const choices[] = {verdict_name(VERDICT_UNRESOLVED), verdict_name(VERDICT_LOWER),
                                   verdict_name(VERDICT_HIGHER), verdict_name(VERDICT_EQUIVALENT),
                                   NULL};
    struct yaml_items words = yaml_items(node);
    for (size_t i = 0; i < words.count; i++) {
        int verdict = 0;
        if (!yaml_choice(&words.items[i], choices, &verdict, error))
            return false;
        gate->verdicts |= 1U << (unsigned)verdict;
        buffer_printf(statement, "%s %s", i ? " or" : " is", choices[verdict]);
    }
    return true;
}

static bool read_rule(const struct yaml_node *node, struct assertion_gate *gate,
                      struct buffer *statement, struct error *error)
{
    static const char *const doubts[] = {"fail", "pass", NULL};
    const struct yaml_node *doubt = yaml_get(node, "in_doubt");
    int choice = 0;
    if (!read_verdicts(yaml_get(node, "verdict"), gate, statement, error) ||
        !yaml_choice(doubt, doubts, &choice, error))
        return false;
    gate->doubt_passes = choice == 1;
    size_t rules = gate->verdicts != 0;
    for (size_t i = 0; i < ARRAY_COUNT(limits); i++) {
        const struct yaml_node *found = yaml_get(node, limits[i].key);
        if (!found)
            continue;
        if (!yaml_fraction(found, &gate->fraction, error))
            return false;
        if (gate->fraction >= 1 && !strchr(found->text, '%'))
            return error_at(error, found->place, "a bare %s is easily misread; write %s%% or %g%%",
                            found->text, found->text, 100 * gate->fraction);
        gate->limit = &limits[i];
        buffer_printf(statement, " %s %g%%%s", limits[i].words, 100 * gate->fraction,
                      gate->doubt_passes ? ", or in doubt" : "");
        rules++;
    }
    if (rules != 1)
        return error_at(error, node->place,
                        "a gate needs exactly one of not_higher_by, not_lower_by, lower_by, "
                        "higher_by and verdict");
    return gate->limit || !doubt ||
           error_at(error, doubt->place,
                    "\"in_doubt\" goes with a limit; to allow doubt here, list \"unresolved\"");
}

static bool gate_read(struct assertion_reader *reader, const struct yaml_node *node,
                      struct assertion *assertion)
{
    struct buffer statement = {0};
    reader->needs_arm = reader->needs_baseline = true;
    bool ok = read_metrics(reader, yaml_get(node, "gate"), &assertion->gate, &statement) &&
              read_rule(node, &assertion->gate, &statement, reader->error);
    assertion->statement = arena_strdup(reader->arena, buffer_text(&statement));
    buffer_release(&statement);
    return ok;
}

static bool fault_in(struct evaluation *evaluation, const struct comparison *comparison)
{
    const struct dataset *data = evaluation->report->data;
    return evaluation_fault(evaluation,
                            "cell %s, %s against %s, %s: ", data->cells[comparison->cell].name,
                            data->arms[comparison->arm].name, data->arms[comparison->baseline].name,
                            comparison->metric_name);
}

/* Returns true if the interval straddles the limit and `in_doubt: pass` let it pass. */
static bool judge_limit(struct evaluation *evaluation, const struct comparison *comparison)
{
    const struct assertion_gate *gate = &evaluation->assertion->gate;
    double least = 0;
    double most = 0;
    if (!comparison_change(comparison, &least, &most)) {
        if (fault_in(evaluation, comparison))
            buffer_printf(&evaluation->detail, "the data give no range for the change: %s",
                          comparison->reason         ? comparison->reason
                          : isnan(comparison->ratio) ? "there is no ratio"
                                                     : "there are too few reps for an interval");
        return false;
    }
    /* 102 / 100 - 1 rounds to just above 0.02. */
    double limit = gate->limit->side * gate->fraction + (gate->fraction > 0 ? 1e-15 : 0);
    double worst = fmax(gate->limit->direction * least, gate->limit->direction * most);
    double best = fmin(gate->limit->direction * least, gate->limit->direction * most);
    if (worst <= limit)
        return false;
    bool in_doubt = best <= limit;
    if (in_doubt && gate->doubt_passes)
        return true;
    if (!fault_in(evaluation, comparison))
        return false;
    buffer_printf(&evaluation->detail, "%+.3g%%", 100 * least);
    if (most != least)
        buffer_printf(&evaluation->detail, " to %+.3g%%", 100 * most);
    if (in_doubt)
        buffer_puts(&evaluation->detail, ", which leaves it in doubt; more reps would narrow that");
    return false;
}

static void judge_verdict(struct evaluation *evaluation, const struct comparison *comparison)
{
    bool measured =
        comparison->obstacle == OBSTACLE_NONE || comparison->obstacle == OBSTACLE_TOO_FEW;
    if ((measured && (evaluation->assertion->gate.verdicts >> comparison->verdict & 1U)) ||
        !fault_in(evaluation, comparison))
        return;
    buffer_puts(&evaluation->detail, verdict_name(comparison->verdict));
    if (!isnan(comparison->ratio))
        buffer_printf(&evaluation->detail, " (x%.3f)", comparison->ratio);
    if (comparison->reason)
        buffer_printf(&evaluation->detail, ": %s", comparison->reason);
}

static void gate_judge(struct evaluation *evaluation)
{
    const struct assertion *assertion = evaluation->assertion;
    const struct comparison_set *set = evaluation->report->comparisons;
    size_t judged = 0;
    size_t in_doubt = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct comparison *comparison = &set->items[i];
        if ((evaluation->cells && !evaluation->cells[comparison->cell]) ||
            !assertion->arms[comparison->arm] ||
            !text_list_has(assertion->gate.metrics, comparison->metric_name))
            continue;
        judged++;
        if (assertion->gate.limit)
            in_doubt += judge_limit(evaluation, comparison);
        else
            judge_verdict(evaluation, comparison);
    }
    if (judged == 0)
        evaluation_fault(evaluation, "nothing to compare, since no selected arm has a baseline");
    if (evaluation->faults)
        return;
    buffer_printf(&evaluation->detail, "%zu comparison%s", judged, text_plural(judged));
    if (in_doubt)
        buffer_printf(&evaluation->detail, ", %zu in doubt", in_doubt);
}

const struct assertion_kind assertion_gate = {
    .name = "gate",
    .keys = (const char *const[]){"name", "gate", "not_higher_by", "not_lower_by", "lower_by",
                                  "higher_by", "verdict", "in_doubt", "cells", "arms", NULL},
    .read = gate_read,
    .judge = gate_judge,
};
