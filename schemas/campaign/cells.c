/* Expands `cells`, `matrix` and `sweep` into cells, in that order, and applies `exclude`. */
#include "schemas/campaign/cell_draft.h"

#include "schemas/campaign/scope.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <string.h>

struct cell_expander {
    struct campaign *campaign;
    struct campaign_cell defaults;
    struct cell_draft draft;
    const struct yaml_node *cell_name;
    struct yaml_items rules; /* of `exclude` */
    bool rule_used[CAMPAIGN_MAX_ENTRIES];
    struct error *error;
};

static bool read_rules(struct cell_expander *expander, struct error *error)
{
    static const char *const keys[] = {"where", "reason", NULL};
    const struct yaml_node *list = yaml_get(expander->campaign->root, "exclude");
    if (!campaign_value_check_count(list, CAMPAIGN_MAX_ENTRIES, error))
        return false;
    expander->rules = yaml_items(list);
    for (size_t i = 0; i < expander->rules.count; i++) {
        const struct yaml_node *rule = &expander->rules.items[i];
        const char *reason = "";
        if (!yaml_check_keys(rule, "an exclusion", keys, error) ||
            !yaml_require(rule, "where", "an exclusion", error) ||
            !cell_check_axes(yaml_get(rule, "where"), error) ||
            !yaml_text(yaml_get(rule, "reason"), &reason, error))
            return false;
        if (!reason[strspn(reason, " \t\n")])
            return error_at(error, rule->place, "an exclusion needs a \"reason\"");
    }
    return true;
}

static bool draft_has(const struct campaign *campaign, struct cell_draft *draft, const char *key,
                      const char *value)
{
    const struct campaign_cell *cell = &draft->cell;
    struct scope scope = {.campaign = campaign, .cell = cell};
    struct scope_spare spare;
    if (draft->steps > CAMPAIGN_MAX_CELL_STEPS)
        return false;
    const char *own = strcmp(key, "pin") == 0 ? pin_policy_name(cell->shape.pin)
                                              : scope_lookup(&scope, key, &spare);
    draft->steps += 1 + (strlen(value) + (own ? strlen(own) : 0)) / BYTES_PER_STEP;
    return cell_same_value(own, value);
}

static bool rule_matches(const struct campaign *campaign, struct cell_draft *draft,
                         const struct yaml_node *where)
{
    for (size_t i = 0; i < where->count; i++) {
        struct yaml_items values = yaml_items(&where->items[i]);
        size_t j = 0;
        while (j < values.count &&
               !draft_has(campaign, draft, where->keys[i].text, values.items[j].text))
            j++;
        if (j == values.count)
            return false;
    }
    return true;
}

/* Returns the reason of the first rule that matches the draft, or NULL. */
static const char *exclusion_reason(struct cell_expander *expander)
{
    const char *reason = NULL;
    for (size_t i = 0; i < expander->rules.count; i++) {
        const struct yaml_node *rule = &expander->rules.items[i];
        if (!rule_matches(expander->campaign, &expander->draft, yaml_get(rule, "where")))
            continue;
        expander->rule_used[i] = true;
        reason = reason ? reason : yaml_get(rule, "reason")->text;
    }
    return reason;
}

/* After expansion, each rule must have matched a cell, and some cell must be left. */
static bool check_rules(const struct cell_expander *expander, struct error *error)
{
    for (size_t i = 0; i < expander->rules.count; i++) {
        struct place place = expander->rules.items[i].place;
        if (!expander->rule_used[i])
            return error_at(error, place,
                            "this exclusion matches no cell; check its names and values");
        if (expander->campaign->cell_count == 0)
            return error_at(error, place, "every cell is excluded");
    }
    return true;
}

static bool name_draft(struct cell_expander *expander)
{
    struct cell_draft *draft = &expander->draft;
    struct arena *arena = &expander->campaign->arena;
    if (draft->cell.name)
        return true;
    if (expander->cell_name) {
        struct scope scope = {.campaign = expander->campaign, .cell = &draft->cell};
        draft->cell.name = scope_expand(&scope, expander->cell_name->text, arena, expander->error);
        if (!draft->cell.name)
            return error_at(expander->error, expander->cell_name->place, "\"cell_name\": %s",
                            expander->error->message);
    } else if (draft->label.length > CAMPAIGN_MAX_NAME_BYTES) {
        return error_at(expander->error, draft->cell.place,
                        "this cell's values are too long for a name; give a \"cell_name\"");
    } else {
        const char *label = draft->label.length ? draft->label.data : CAMPAIGN_DEFAULT_CELL;
        draft->cell.name = arena_strdup(arena, label);
    }
    return campaign_value_check_name(draft->cell.name, draft->cell.place, expander->error);
}

static void keep_settings(struct settings *settings, struct arena *arena)
{
    struct setting *items = arena_alloc(arena, settings->count, sizeof *items);
    memcpy(items, settings->items, settings->count * sizeof *items);
    settings->items = items;
}

static bool add_draft(struct cell_expander *expander)
{
    struct campaign *campaign = expander->campaign;
    cell_draft_complete(&expander->draft, &expander->defaults);
    if (!name_draft(expander))
        return false;
    const char *reason = exclusion_reason(expander);
    if (!cell_draft_count_steps(&expander->draft, expander->draft.cell.sbatch.count,
                                expander->error))
        return false;
    if (reason) {
        campaign->exclusions[campaign->exclusion_count++] =
            (struct campaign_exclusion){expander->draft.cell.name, reason};
        return true;
    }
    struct campaign_cell *cell = &campaign->cells[campaign->cell_count++];
    *cell = expander->draft.cell;
    keep_settings(&cell->vars, &campaign->arena);
    keep_settings(&cell->env, &campaign->arena);
    return cell_check(cell, expander->error);
}

static bool expand_list(struct cell_expander *expander, const struct yaml_node *list)
{
    struct cell_draft *draft = &expander->draft;
    for (size_t i = 0; list && i < list->count; i++) {
        const struct yaml_node *map = &list->items[i];
        cell_draft_begin(draft, map->place);
        if (!cell_draft_apply(draft, map, expander->error) ||
            !campaign_value_read_name(yaml_get(map, "name"), &draft->cell.name, expander->error) ||
            !add_draft(expander))
            return false;
    }
    return true;
}

/* The last axis varies fastest. */
static bool expand_matrix(struct cell_expander *expander, const struct yaml_node *matrix,
                          size_t total)
{
    for (size_t index = 0; index < total; index++) {
        size_t stride = total;
        cell_draft_begin(&expander->draft, matrix->place);
        for (size_t i = 0; i < matrix->count; i++) {
            struct yaml_items values = yaml_items(&matrix->items[i]);
            stride /= values.count;
            if (!cell_draft_set_axis(&expander->draft, &matrix->keys[i],
                                     &values.items[index / stride % values.count], expander->error))
                return false;
        }
        if (!add_draft(expander))
            return false;
    }
    return true;
}

static bool begin_at_anchor(struct cell_expander *expander, const struct yaml_node *anchor,
                            struct place place)
{
    cell_draft_begin(&expander->draft, place);
    for (size_t i = 0; i < anchor->count; i++)
        if (!cell_draft_set_axis(&expander->draft, &anchor->keys[i], &anchor->items[i],
                                 expander->error))
            return false;
    buffer_clear(&expander->draft.label);
    return true;
}

static const char *axis_value_text(const struct yaml_node *value)
{
    const struct yaml_node *name = yaml_get(value, "name");
    if (name)
        return name->text;
    return value && value->kind == YAML_SCALAR ? value->text : NULL;
}

static bool expand_sweep(struct cell_expander *expander, const struct yaml_node *sweep)
{
    const struct yaml_node *anchor = yaml_get(sweep, "anchor");
    const struct yaml_node *vary = yaml_get(sweep, "vary");
    if (!begin_at_anchor(expander, anchor, anchor->place))
        return false;
    buffer_puts(&expander->draft.label, "anchor");
    if (!add_draft(expander))
        return false;
    for (size_t i = 0; i < vary->count; i++) {
        const struct yaml_node *axis = &vary->keys[i];
        const char *anchored = axis_value_text(yaml_get(anchor, axis->text));
        struct yaml_items values = yaml_items(&vary->items[i]);
        if (!yaml_require(anchor, axis->text, "the anchor", expander->error))
            return false;
        for (size_t j = 0; j < values.count; j++) {
            const struct yaml_node *value = &values.items[j];
            if (cell_same_value(anchored, axis_value_text(value)))
                continue;
            if (!begin_at_anchor(expander, anchor, value->place) ||
                !cell_draft_set_axis(&expander->draft, axis, value, expander->error) ||
                !add_draft(expander))
                return false;
        }
    }
    return true;
}

/* An axis that is not a cell key is a variable, so the typo "rank" would silently launch without
 * MPI. */
static bool check_spelling(const struct campaign *campaign, const struct yaml_node *axes,
                           struct error *error)
{
    static const char *const keys[] = {CELL_DEFAULT_KEYS};
    for (size_t i = 0; axes && i < axes->count; i++) {
        const char *key = axes->keys[i].text;
        const char *near = text_suggest(key, keys, ARRAY_COUNT(keys));
        if (near && strcmp(near, key) != 0 && strncmp(near, key, 2) == 0 && key[2] &&
            cell_axis_is_key(campaign->root, near) &&
            yaml_items(&axes->items[i]).items->kind == YAML_SCALAR &&
            !campaign_mentions(campaign, key))
            return error_at(error, axes->keys[i].place,
                            "nothing uses the variable {%s}; did you mean \"%s\"?", key, near);
    }
    return true;
}

/* The count stops growing once it passes CAMPAIGN_MAX_CELLS, so it cannot overflow. */
static bool count_matrix(const struct yaml_node *matrix, size_t *count, struct error *error)
{
    if (!matrix)
        return true;
    if (!cell_check_axes(matrix, error))
        return false;
    *count = 1;
    for (size_t i = 0; i < matrix->count && *count <= CAMPAIGN_MAX_CELLS; i++)
        *count *= yaml_items(&matrix->items[i]).count;
    return true;
}

static bool count_sweep(const struct yaml_node *sweep, size_t *count, struct error *error)
{
    static const char *const keys[] = {"anchor", "vary", NULL};
    if (!sweep)
        return true;
    if (!yaml_check_keys(sweep, "\"sweep\"", keys, error))
        return false;
    const struct yaml_node *anchor = yaml_require(sweep, "anchor", "\"sweep\"", error);
    const struct yaml_node *vary = anchor ? yaml_require(sweep, "vary", "\"sweep\"", error) : NULL;
    if (!vary || !cell_check_axes(anchor, error) || !cell_check_axes(vary, error))
        return false;
    *count = 1;
    for (size_t i = 0; i < vary->count; i++)
        *count += yaml_items(&vary->items[i]).count;
    return true;
}

static bool expand_cells(struct cell_expander *expander)
{
    struct campaign *campaign = expander->campaign;
    struct error *error = expander->error;
    const struct yaml_node *list = yaml_get(campaign->root, "cells");
    const struct yaml_node *matrix = yaml_get(campaign->root, "matrix");
    const struct yaml_node *sweep = yaml_get(campaign->root, "sweep");
    size_t in_matrix = 0;
    size_t in_sweep = 0;
    if (list && (list->kind != YAML_LIST || list->count == 0))
        return error_at(error, list->place, "\"cells\" must be a list of one or more, or left out");
    if (!count_matrix(matrix, &in_matrix, error) || !count_sweep(sweep, &in_sweep, error) ||
        !check_spelling(campaign, matrix, error) ||
        !check_spelling(campaign, yaml_get(sweep, "anchor"), error))
        return false;
    size_t most = (list ? list->count : 0) + in_matrix + in_sweep;
    const struct yaml_node *given = matrix ? matrix : sweep ? sweep : list;
    if (given && most > CAMPAIGN_MAX_CELLS)
        return error_at(error, given->place, "this makes more than the limit of %d cells",
                        CAMPAIGN_MAX_CELLS);
    campaign->cells = arena_alloc(&campaign->arena, most + 1, sizeof *campaign->cells);
    campaign->exclusions = arena_alloc(&campaign->arena, most + 1, sizeof *campaign->exclusions);
    if (!given) {
        cell_draft_begin(&expander->draft, campaign->root->place);
        return add_draft(expander);
    }
    return expand_list(expander, list) && (!matrix || expand_matrix(expander, matrix, in_matrix)) &&
           (!sweep || expand_sweep(expander, sweep));
}

bool campaign_read_cells(struct campaign *campaign, struct error *error)
{
    struct cell_expander expander = {
        .campaign = campaign,
        .defaults.shape.pin = PIN_COMPACT,
        .draft.arena = &campaign->arena,
        .draft.root = campaign->root,
        .cell_name = yaml_get(campaign->root, "cell_name"),
        .error = error,
    };
    const char *cell_name = NULL;
    bool ok = cell_read_defaults(campaign->root, &campaign->arena, &expander.defaults, error) &&
              campaign_value_read_name(expander.cell_name, &cell_name, error) &&
              read_rules(&expander, error) && expand_cells(&expander) &&
              check_rules(&expander, error);
    buffer_release(&expander.draft.label);
    return ok;
}
