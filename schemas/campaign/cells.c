/* Writes out `cells`, `matrix` and `sweep`, in that order, less what `exclude` takes. */
#include "schemas/campaign/cell_draft.h"

#include "schemas/campaign/exclusion.h"
#include "schemas/campaign/scope.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>

struct writer {
    struct campaign *campaign;
    struct campaign_cell defaults;
    struct cell_draft draft;
    const struct yaml_node *cell_name;
    struct exclusions exclusions;
    struct error *error;
};

static bool name_draft(struct writer *writer)
{
    struct cell_draft *draft = &writer->draft;
    struct arena *arena = &writer->campaign->arena;
    if (draft->cell.name)
        return true;
    if (writer->cell_name) {
        struct scope scope = {.campaign = writer->campaign, .cell = &draft->cell};
        draft->cell.name = scope_expand(&scope, writer->cell_name->text, arena, writer->error);
        if (!draft->cell.name)
            return error_at(writer->error, writer->cell_name->place, "\"cell_name\": %s",
                            writer->error->message);
    } else if (draft->label.length > CAMPAIGN_MAX_NAME_BYTES) {
        return error_at(writer->error, draft->cell.place,
                        "this cell's values are too long for a name; give a \"cell_name\"");
    } else {
        const char *label = draft->label.length ? draft->label.data : CAMPAIGN_DEFAULT_CELL;
        draft->cell.name = draft->label.failed ? NULL : arena_strdup(arena, label);
    }
    return draft->cell.name ? value_check_name(draft->cell.name, draft->cell.place, writer->error)
                            : error_no_memory(writer->error);
}

static bool keep_settings(struct settings *settings, struct arena *arena)
{
    struct setting *items = arena_alloc(arena, settings->count, sizeof *items);
    if (items)
        memcpy(items, settings->items, settings->count * sizeof *items);
    settings->items = items;
    return items != NULL;
}

static bool add_draft(struct writer *writer)
{
    struct campaign *campaign = writer->campaign;
    cell_draft_complete(&writer->draft, &writer->defaults);
    if (!name_draft(writer))
        return false;
    const char *reason = exclusions_find(&writer->exclusions, &writer->draft);
    if (!cell_draft_count_steps(&writer->draft, 0, writer->error))
        return false;
    if (reason) {
        campaign->exclusions[campaign->exclusion_count++] =
            (struct campaign_exclusion){writer->draft.cell.name, reason};
        return true;
    }
    struct campaign_cell *cell = &campaign->cells[campaign->cell_count++];
    *cell = writer->draft.cell;
    if (!keep_settings(&cell->vars, &campaign->arena) ||
        !keep_settings(&cell->env, &campaign->arena))
        return error_no_memory(writer->error);
    return cell_check(cell, writer->error);
}

static bool write_list(struct writer *writer, const struct yaml_node *list)
{
    struct cell_draft *draft = &writer->draft;
    for (size_t i = 0; list && i < list->count; i++) {
        const struct yaml_node *map = &list->items[i];
        cell_draft_begin(draft, map->place);
        if (!cell_draft_apply(draft, map, writer->error) ||
            !value_read_name(yaml_get(map, "name"), &draft->cell.name, writer->error) ||
            !add_draft(writer))
            return false;
    }
    return true;
}

/* The last axis varies fastest. */
static bool write_matrix(struct writer *writer, const struct yaml_node *matrix, size_t total)
{
    for (size_t index = 0; index < total; index++) {
        size_t stride = total;
        cell_draft_begin(&writer->draft, matrix->place);
        for (size_t i = 0; i < matrix->count; i++) {
            struct yaml_items values = yaml_items(&matrix->items[i]);
            stride /= values.count;
            if (!cell_draft_set_axis(&writer->draft, &matrix->keys[i],
                                     &values.items[index / stride % values.count], writer->error))
                return false;
        }
        if (!add_draft(writer))
            return false;
    }
    return true;
}

static bool begin_at_anchor(struct writer *writer, const struct yaml_node *anchor,
                            struct place place)
{
    cell_draft_begin(&writer->draft, place);
    for (size_t i = 0; i < anchor->count; i++)
        if (!cell_draft_set_axis(&writer->draft, &anchor->keys[i], &anchor->items[i],
                                 writer->error))
            return false;
    buffer_clear(&writer->draft.label);
    return true;
}

static const char *axis_value_text(const struct yaml_node *value)
{
    const struct yaml_node *name = yaml_get(value, "name");
    if (name)
        return name->text;
    return value && value->kind == YAML_SCALAR ? value->text : NULL;
}

static bool write_sweep(struct writer *writer, const struct yaml_node *sweep)
{
    const struct yaml_node *anchor = yaml_get(sweep, "anchor");
    const struct yaml_node *vary = yaml_get(sweep, "vary");
    if (!begin_at_anchor(writer, anchor, anchor->place))
        return false;
    buffer_puts(&writer->draft.label, "anchor");
    if (!add_draft(writer))
        return false;
    for (size_t i = 0; i < vary->count; i++) {
        const struct yaml_node *axis = &vary->keys[i];
        const char *anchored = axis_value_text(yaml_get(anchor, axis->text));
        struct yaml_items values = yaml_items(&vary->items[i]);
        if (!yaml_require(anchor, axis->text, "the anchor", writer->error))
            return false;
        for (size_t j = 0; j < values.count; j++) {
            const struct yaml_node *value = &values.items[j];
            if (cell_same_value(anchored, axis_value_text(value)))
                continue;
            if (!begin_at_anchor(writer, anchor, value->place) ||
                !cell_draft_set_axis(&writer->draft, axis, value, writer->error) ||
                !add_draft(writer))
                return false;
        }
    }
    return true;
}

/* Any other key of an axis is a variable, so "rank" would quietly launch without MPI. */
static bool check_spelling(const struct campaign *campaign, const struct yaml_node *axes,
                           struct error *error)
{
    static const char *const keys[] = {CELL_DEFAULT_KEYS};
    for (size_t i = 0; axes && i < axes->count; i++) {
        const char *key = axes->keys[i].text;
        const char *near = text_suggest(key, keys, ARRAY_COUNT(keys));
        if (near && strcmp(near, key) != 0 && strncmp(near, key, 2) == 0 && key[2] &&
            yaml_items(&axes->items[i]).items->kind == YAML_SCALAR &&
            !campaign_mentions(campaign, key))
            return error_at(error, axes->keys[i].place,
                            "nothing uses the variable {%s}; did you mean \"%s\"?", key, near);
    }
    return true;
}

/* Both counts stop growing once they are past the limit. */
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

static bool write_cells(struct writer *writer)
{
    struct campaign *campaign = writer->campaign;
    struct error *error = writer->error;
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
    if (!campaign->cells || !campaign->exclusions)
        return error_no_memory(error);
    if (!given) {
        cell_draft_begin(&writer->draft, campaign->root->place);
        return add_draft(writer);
    }
    return write_list(writer, list) && (!matrix || write_matrix(writer, matrix, in_matrix)) &&
           (!sweep || write_sweep(writer, sweep));
}

bool cells_read(struct campaign *campaign, struct error *error)
{
    struct writer writer = {
        .campaign = campaign,
        .defaults.shape.pin = PIN_COMPACT,
        .cell_name = yaml_get(campaign->root, "cell_name"),
        .error = error,
    };
    const char *cell_name = NULL;
    bool ok = cell_read_defaults(campaign->root, &writer.defaults, error) &&
              value_read_name(writer.cell_name, &cell_name, error) &&
              exclusions_read(&writer.exclusions, campaign, error) && write_cells(&writer) &&
              exclusions_check(&writer.exclusions, error);
    buffer_release(&writer.draft.label);
    return ok;
}
