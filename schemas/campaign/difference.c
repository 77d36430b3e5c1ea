/* Decides whether an edited campaign may resume or collate a run of the frozen campaign. */
#include "schemas/campaign/internal.h"

#include <string.h>

#define ADVICE                                                                              \
    "differs from the campaign that this folder was measured with (%s); undo the edit, or " \
    "measure again in another folder"

/* Keys that may be edited. The keys that define cells are listed because the expanded cells are
 * compared instead; the others do not change what a launch does. */
static const char *const editable_keys[] = {
    "$schema",
    "description",
    "assert",
    "preconditions",
    "reference",
    "waivers",
    "tables",
    "plots",
    "compare",
    "show",
    "exact",
    "same_work",
    "correction",
    "pairing",
    "margin",
    "predictor",
    "reps",
    "max_reps",
    "max_time",
    "max_output",
    "build_timeout",
    "allow_equal_arms",
    "cells",
    "matrix",
    "sweep",
    "exclude",
    "cell_name",
    CELL_DEFAULT_KEYS,
    NULL,
};

/* The first node of `edited` that differs, or NULL. The order of a map's keys is no difference. */
static const struct yaml_node *find_difference(const struct yaml_node *frozen,
                                               const struct yaml_node *edited)
{
    if (!frozen || frozen->kind != edited->kind || frozen->count != edited->count ||
        strcmp(frozen->text, edited->text) != 0)
        return edited;
    for (size_t i = 0; i < edited->count; i++) {
        const struct yaml_node *old =
            edited->kind == YAML_MAP ? yaml_get(frozen, edited->keys[i].text) : &frozen->items[i];
        const struct yaml_node *difference = find_difference(old, &edited->items[i]);
        if (difference)
            return difference;
    }
    return NULL;
}

static bool is_label(const struct yaml_node *key)
{
    return strcmp(key->text, "better") == 0 || strcmp(key->text, "unit") == 0;
}

static size_t count_labels(const struct yaml_node *entry)
{
    return (size_t)(yaml_get(entry, "better") != NULL) + (yaml_get(entry, "unit") != NULL);
}

/* find_difference() for `metrics`, whose `better` and `unit` change no launch. */
static const struct yaml_node *find_metric_difference(const struct yaml_node *frozen,
                                                      const struct yaml_node *edited)
{
    if (!frozen || edited->kind != YAML_MAP || frozen->count != edited->count)
        return find_difference(frozen, edited);
    for (size_t i = 0; i < edited->count; i++) {
        const struct yaml_node *entry = &edited->items[i];
        const struct yaml_node *old = yaml_get(frozen, edited->keys[i].text);
        if (!old || old->count - count_labels(old) != entry->count - count_labels(entry))
            return entry;
        for (size_t k = 0; k < entry->count; k++)
            if (!is_label(&entry->keys[k]) &&
                find_difference(yaml_get(old, entry->keys[k].text), &entry->items[k]))
                return &entry->items[k];
    }
    return NULL;
}

static bool check_keys(const struct campaign *frozen, const struct campaign *edited,
                       struct error *error)
{
    for (size_t i = 0; i < edited->root->count; i++) {
        const char *key = edited->root->keys[i].text;
        if (text_index(editable_keys, key) >= 0)
            continue;
        const struct yaml_node *old = yaml_get(frozen->root, key);
        const struct yaml_node *difference =
            strcmp(key, "metrics") == 0 ? find_metric_difference(old, &edited->root->items[i])
                                        : find_difference(old, &edited->root->items[i]);
        if (difference)
            return error_at(error, difference->place, "\"%s\" " ADVICE, key, frozen->path);
    }
    for (size_t i = 0; i < frozen->root->count; i++) {
        const char *key = frozen->root->keys[i].text;
        if (text_index(editable_keys, key) < 0 && !yaml_get(edited->root, key))
            return error_at(error, edited->root->place, "leaving out \"%s\" " ADVICE, key,
                            frozen->path);
    }
    return true;
}

static bool same_settings(struct settings first, struct settings second)
{
    for (size_t i = 0; i < first.count; i++)
        if (!text_equal(settings_get(second, first.items[i].name), first.items[i].value))
            return false;
    return first.count == second.count;
}

static bool same_cell(const struct campaign_cell *first, const struct campaign_cell *second)
{
    struct shape one = first->shape;
    struct shape other = second->shape;
    return strcmp(first->name, second->name) == 0 && one.nodes == other.nodes &&
           one.nodes_max == other.nodes_max && one.ranks == other.ranks &&
           one.ranks_per_node == other.ranks_per_node && one.threads == other.threads &&
           one.pin == other.pin && one.gpus_per_node == other.gpus_per_node &&
           same_settings(first->vars, second->vars) && same_settings(first->env, second->env);
}

bool campaign_check_same_launches(const struct campaign *frozen, const struct campaign *edited,
                                  struct error *error)
{
    if (!check_keys(frozen, edited, error))
        return false;
    const struct yaml_node *reps = yaml_get(edited->root, "reps");
    struct place place = reps ? reps->place : edited->root->place;
    if (edited->auto_reps != frozen->auto_reps)
        return error_at(error, place, "\"reps\" " ADVICE, frozen->path);
    if (edited->reps < frozen->reps)
        return error_at(error, place, "a lower \"%s\" " ADVICE,
                        edited->auto_reps ? "max_reps" : "reps", frozen->path);
    for (size_t i = 0; i < edited->cell_count; i++)
        if (i == frozen->cell_count || !same_cell(&frozen->cells[i], &edited->cells[i]))
            return error_at(error, edited->cells[i].place, "cell \"%s\" " ADVICE,
                            edited->cells[i].name, frozen->path);
    return frozen->cell_count == edited->cell_count ||
           error_at(error, edited->root->place, "leaving out cell \"%s\" " ADVICE,
                    frozen->cells[edited->cell_count].name, frozen->path);
}
