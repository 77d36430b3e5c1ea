#include "collator/table/wording.h"

#include "collator/table/table.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct toned_label wording_assertion(const struct report *report, enum assertion_outcome outcome)
{
    static const struct toned_label labels[] = {[ASSERTION_HOLDS] = {"PASS", TONE_GOOD},
                                                [ASSERTION_FAILS] = {"FAIL", TONE_BAD},
                                                [ASSERTION_WAIVED] = {"WAIVED", TONE_WARN},
                                                [ASSERTION_UNMET] = {"UNMET", TONE_BAD}};
    if (outcome == ASSERTION_HOLDS && !report->complete)
        return (struct toned_label){"HOLDS", TONE_MUTED};
    return labels[outcome];
}

struct toned_label wording_finding(enum finding_kind kind)
{
    static const struct toned_label labels[] = {[FINDING_INCOMPLETE] = {"MISSING", TONE_BAD},
                                                [FINDING_REFUSED] = {"REFUSED", TONE_BAD},
                                                [FINDING_WARNING] = {"WARN", TONE_WARN}};
    return labels[kind];
}

enum tone wording_tone(const struct comparison *comparison)
{
    if (comparison->verdict == VERDICT_UNRESOLVED)
        return TONE_MUTED;
    if (comparison->verdict == VERDICT_EQUIVALENT)
        return TONE_PLAIN;
    if (comparison->is_null)
        return TONE_WARN;
    if (comparison_outcome(comparison) == OUTCOME_NONE)
        return TONE_PLAIN;
    return comparison_outcome(comparison) == OUTCOME_BETTER ? TONE_GOOD : TONE_BAD;
}

const char *wording_outcome(const struct comparison *comparison)
{
    if (comparison->style.unit != UNIT_NONE && comparison->style.better == BETTER_LOWER)
        return NULL;
    return comparison_outcome_name(comparison_outcome(comparison));
}

void wording_add_value(struct table *table, struct value value, struct metric_style style)
{
    SCOPED(buffer_release) struct buffer text = {0};
    figure_put_value(&text, value, style.unit);
    if (style.label)
        buffer_printf(&text, " %s", style.label);
    table_add_number(table, value, style.unit, buffer_text(&text));
}

struct number_text wording_ratio(const struct comparison *comparison)
{
    if (comparison->bound == BOUND_NONE)
        return figure_times(comparison->ratio);
    struct number_text shown;
    snprintf(shown.text, sizeof shown.text, "%s %.32s",
             comparison->bound == BOUND_ABOVE ? "≥" : "≤",
             figure_times(comparison->bound_ratio).text);
    return shown;
}

bool wording_names_commits(const struct dataset *data)
{
    for (size_t i = 0; i < data->arm_count; i++)
        if (data->arms[i].commit)
            return true;
    return false;
}

bool wording_names_cells(const struct dataset *data)
{
    return data->cell_count != 1 || strcmp(data->cells[0].name, CAMPAIGN_DEFAULT_CELL) != 0;
}

bool wording_has_ranks(const struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count; arm++)
            if (data->cells[cell].series[arm].rank_count > 1)
                return true;
    return false;
}

const char *wording_star(const struct comparison *comparison)
{
    return comparison->p < COMPARE_ALPHA ? "*" : "";
}

size_t wording_agreeing(const struct comparison *comparison)
{
    bool by_count = isnan(comparison->ratio) || comparison->ratio == 1;
    bool is_lower = by_count ? comparison->lower > comparison->higher : comparison->ratio < 1;
    if (comparison->verdict == VERDICT_LOWER || comparison->verdict == VERDICT_HIGHER)
        is_lower = comparison->verdict == VERDICT_LOWER;
    return is_lower ? comparison->lower : comparison->higher;
}
