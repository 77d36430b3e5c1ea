/* Reads `gate`: a limit on the change in some comparisons, or the verdicts that they may have. */
#include "collator/check/gate.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/util/array.h"

#include <string.h>

static const struct gate_limit limits[] = {
    {"not_higher_by", "not higher by more than", 1, 1},
    {"not_lower_by", "not lower by more than", -1, 1},
    {"not_worse_by", "not worse by more than", 0, 1},
    {"lower_by", "lower by at least", 1, -1},
    {"higher_by", "higher by at least", -1, -1},
};

static bool read_metrics(struct assertion_reader *reader, const struct yaml_node *node,
                         struct assertion_gate *gate, struct buffer *statement)
{
    const struct campaign *campaign = reader->campaign;
    if (!yaml_texts(node, reader->arena, &gate->selectors, reader->error))
        return false;
    if (gate->selectors.count == 0)
        return error_at(reader->error, node->place, "\"gate\" needs the name of a metric");
    for (size_t i = 0; i < gate->selectors.count; i++) {
        const char *metric = gate->selectors.items[i];
        if (!campaign_may_compare(campaign, metric))
            return error_at(reader->error, node->place,
                            "the gate's metric \"%s\" is not compared; list it under \"compare\"",
                            metric);
        buffer_printf(statement, "%s%s", i ? ", " : "", metric);
    }
    gate->metrics = campaign_choose_compared(campaign, gate->selectors, reader->arena);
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
        return error_at(
            error, node->place,
            "a gate needs exactly one of not_higher_by, not_lower_by, not_worse_by, lower_by, "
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

double gate_bound(const struct assertion_gate *gate)
{
    /* 102 / 100 - 1 rounds to just above 0.02. */
    return gate->limit->side * gate->fraction + (gate->fraction > 0 ? 1e-15 : 0);
}

int gate_direction(const struct assertion_gate *gate, enum better better)
{
    if (!gate->limit || gate->limit->direction != 0)
        return gate->limit ? gate->limit->direction : 0;
    return (better == BETTER_LOWER) - (better == BETTER_HIGHER);
}

bool gate_allows(const struct assertion_gate *gate, enum verdict verdict)
{
    return gate->verdicts >> verdict & 1U;
}

bool gate_passes_doubt(const struct assertion_gate *gate)
{
    return gate->doubt_passes || gate_allows(gate, VERDICT_UNRESOLVED);
}

const struct assertion_kind assertion_gate = {
    .name = "gate",
    .keys = (const char *const[]){"name", "gate", "not_higher_by", "not_lower_by", "not_worse_by",
                                  "lower_by", "higher_by", "verdict", "in_doubt", "cells", "arms",
                                  NULL},
    .read = gate_read,
    .judge = gate_judge,
};
