#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <string.h>

enum {
    MOST_GAP_NOTES = 4
};

static bool measure_arm(const struct quantity *quantity, const struct dataset *data, size_t cell,
                        size_t arm, struct expr_summary *summary, struct error *error)
{
    if (data->cells[cell].obtained == 0)
        return error_set(error, STATUS_INCOMPLETE, "no rep is complete");
    if (quantity->needs_baseline && data->cells[cell].series[arm].refusal)
        return error_set(error, STATUS_INCOMPLETE, "%s", data->cells[cell].series[arm].refusal);
    struct expr_scope scope = {.data = data, .cell = cell, .arm = arm};
    return expr_summarize(quantity->expr, &scope, summary, error);
}

bool quantity_measure(const struct quantity *quantity, const struct declared *declared,
                      const struct dataset *data, size_t cell, size_t arm,
                      struct expr_summary *summary, struct error *error)
{
    if (arm != DATASET_NONE || !quantity->needs_arm)
        return measure_arm(quantity, data, cell, arm, summary, error);
    bool found = false;
    for (arm = 0; arm < data->arm_count; arm++) {
        struct expr_summary own;
        if (!declared->arms[arm] || !measure_arm(quantity, data, cell, arm, &own, error))
            continue;
        if (found && value_compare(own.median, summary->median) != 0)
            return error_set(error, STATUS_FAILED, "%s differs between arms; name one in it",
                             quantity->expr->text);
        *summary = own;
        found = true;
    }
    return found;
}

void quantity_add_cell(struct table *table, const struct quantity *quantity, struct value value)
{
    if (value_is_number(value) && quantity->style == NUMBER_STYLE_RATIO)
        table_add_ratio(table, value_to_double(value));
    else if (value_is_number(value) && quantity->style == NUMBER_STYLE_PERCENT)
        table_add_percent(table, value_to_double(value));
    else if (value_is_number(value) && quantity->unit)
        wording_add_value(table, value, (struct metric_style){.label = quantity->unit});
    else
        table_add_value(table, value, number_style_unit(quantity->style));
}

void quantity_add_reps(struct table *table, size_t obtained, size_t planned)
{
    table_add_format(table, table->for_programs ? "%zu of %zu" : "%zu/%zu", obtained, planned);
    table_set_tone(table, obtained < planned ? TONE_WARN : TONE_MUTED);
}

void quantity_note_gap(struct table *table, const char *cell, const char *cause)
{
    if (table->note_count < MOST_GAP_NOTES)
        table_add_note(table, "Missing in cell \"%s\": %s.", cell, cause);
    else
        table_add_note(table, "More figures are missing.");
}

struct reductions reductions_begin(const struct dataset *data, struct table *table)
{
    struct reductions reductions = {.data = data};
    bool has_ranks = false;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        const struct dataset_cell *own = &data->cells[cell];
        const char *ranks = dataset_find_setting(own->variables, own->variable_count, "ranks");
        has_ranks |= ranks && value_to_double(value_from_text(ranks)) > 1;
        for (size_t arm = 0; arm < data->arm_count; arm++)
            has_ranks |= own->series[arm].rank_count > 1;
    }
    if (has_ranks)
        reductions.shown = arena_alloc(&table->arena, data->metric_count, sizeof(bool));
    return reductions;
}

void reductions_add_metric(struct reductions *reductions, size_t metric)
{
    if (reductions->shown && metric != DATASET_NONE)
        reductions->shown[metric] = true;
}

void reductions_add_quantity(struct reductions *reductions, const struct quantity *quantity)
{
    const char *name;
    for (size_t i = 0; quantity->expr && (name = expr_metric(quantity->expr, i)); i++)
        reductions_add_metric(reductions, dataset_find_metric(reductions->data, name));
}

void reductions_note(const struct reductions *reductions, struct table *table)
{
    static const char *const phrases[] = {
        [REDUCTION_UNKNOWN] = "as the program gave it",
        [REDUCTION_SUM] = "sum",
        [REDUCTION_MAX] = "largest",
        [REDUCTION_MIN] = "smallest",
        [REDUCTION_MEAN] = "mean",
        [REDUCTION_ONE] = "one rank's",
    };
    struct buffer note = {0};
    SCOPED(string_map_release) struct string_map entries = {0}; /* cases are named as one */
    for (size_t kind = 0; reductions->shown && kind < ARRAY_COUNT(phrases); kind++) {
        const char *separator = note.length > 0 ? "; " : "";
        size_t before = note.length;
        for (size_t i = 0; i < reductions->data->metric_count; i++) {
            const struct dataset_metric *metric = &reductions->data->metrics[i];
            const char *word = metric->reduction ? metric->reduction : reduction_names[0];
            if (!reductions->shown[i] || strcmp(word, reduction_names[kind]) != 0)
                continue;
            SCOPED_FREE char *entry = xstrndup(metric->name, metric_entry_length(metric->name));
            size_t named = entries.count;
            if (string_map_add(&entries, entry) < named)
                continue;
            buffer_printf(&note, "%s%s", separator, entry);
            separator = ", ";
        }
        if (note.length > before)
            buffer_printf(&note, " (%s)", phrases[kind]);
    }
    if (note.length > 0)
        table_add_note(table, "Over ranks: %s.", buffer_text(&note));
    buffer_release(&note);
}
