#include "schemas/campaign/cell_draft.h"

#include "schemas/campaign/sbatch_options.h"
#include "schemas/util/number.h"

#include <stdio.h>
#include <string.h>

/* In a draft, 0 means that the cell wants no GPU, whatever the default is. */
enum {
    GPUS_NOT_GIVEN = -1
};

static const char *const default_keys[] = {CELL_DEFAULT_KEYS, NULL};
static const char *const cell_keys[] = {"name", "vars", "env", CELL_DEFAULT_KEYS, NULL};

static bool read_nodes(const struct yaml_node *node, struct shape *shape, struct error *error)
{
    const char *dash = *node->text ? strchr(node->text + 1, '-') : NULL;
    if (!dash) {
        bool ok = yaml_int(node, 1, MAX_NODES, &shape->nodes, error);
        shape->nodes_max = shape->nodes;
        return ok;
    }
    char first[32];
    int64_t least = 0;
    int64_t most = 0;
    snprintf(first, sizeof first, "%.*s", (int)(dash - node->text), node->text);
    if (!number_parse_integer(first, &least) || !number_parse_integer(dash + 1, &most) ||
        least < 1 || most < least || most > MAX_NODES)
        return error_at(error, node->place,
                        "\"nodes\" must be a count or a rising range such as 2-4, not \"%s\"",
                        node->text);
    shape->nodes = (int)least;
    shape->nodes_max = (int)most;
    return true;
}

static bool read_key(const char *key, const struct yaml_node *value, struct arena *arena,
                     struct campaign_cell *cell, struct error *error)
{
    /* sbatch reads a bare number as minutes or megabytes, and evenarm elsewhere as seconds or
     * bytes. */
    double number = 0;
    bool is_time = strcmp(key, "time") == 0;
    if ((is_time || strncmp(key, "memory", 6) == 0) && number_parse_real(value->text, &number))
        return error_at(error, value->place, "\"%s\" needs a unit, as in %s%s", key, value->text,
                        is_time ? "m" : "M");
    if (strcmp(key, "nodes") == 0)
        return read_nodes(value, &cell->shape, error);
    if (strcmp(key, "ranks") == 0)
        return yaml_int(value, 1, MAX_RANKS, &cell->shape.ranks, error);
    if (strcmp(key, "ranks_per_node") == 0)
        return yaml_int(value, 1, MAX_THREADS, &cell->shape.ranks_per_node, error);
    if (strcmp(key, "threads") == 0)
        return yaml_int(value, 1, MAX_THREADS, &cell->shape.threads, error);
    if (strcmp(key, "gpus_per_node") == 0)
        return yaml_int(value, 0, MAX_GPUS, &cell->shape.gpus_per_node, error);
    if (strcmp(key, "sbatch") == 0)
        return sbatch_options_read(value, SBATCH_OF_CELL, arena, &cell->sbatch, error);
    if (strcmp(key, "pin") == 0)
        return campaign_value_read_pin(value, &cell->shape.pin, error);
    if (strcmp(key, "timeout") == 0)
        return yaml_seconds(value, &cell->timeout_seconds, error);
    if (strcmp(key, "time") == 0)
        return yaml_seconds(value, &cell->time_seconds, error);
    if (strcmp(key, "memory") == 0)
        return yaml_bytes(value, &cell->memory_bytes, error);
    return yaml_bytes(value, &cell->memory_per_cpu_bytes, error);
}

bool cell_read_defaults(const struct yaml_node *root, struct arena *arena,
                        struct campaign_cell *cell, struct error *error)
{
    for (size_t i = 0; default_keys[i]; i++) {
        const struct yaml_node *value = yaml_get(root, default_keys[i]);
        if (value && !read_key(default_keys[i], value, arena, cell, error))
            return false;
    }
    return true;
}

void cell_draft_begin(struct cell_draft *draft, struct place place)
{
    draft->cell =
        (struct campaign_cell){.place = place, .vars.items = draft->vars, .env.items = draft->env};
    draft->cell.shape.gpus_per_node = GPUS_NOT_GIVEN;
    buffer_clear(&draft->label);
}

bool cell_draft_count_steps(struct cell_draft *draft, size_t steps, struct error *error)
{
    draft->steps += steps;
    return draft->steps <= CAMPAIGN_MAX_CELL_STEPS ||
           error_at(error, draft->cell.place,
                    "the cells, times their values and exclusions, pass the limit of %d",
                    CAMPAIGN_MAX_CELL_STEPS);
}

static void add_label(struct cell_draft *draft, const char *key, const char *value)
{
    /* A label over the limit is refused as a name, so it need not grow further. */
    if (draft->label.length <= CAMPAIGN_MAX_NAME_BYTES)
        buffer_printf(&draft->label, "%s%s%s%.300s", draft->label.length ? "," : "", key,
                      *key ? "=" : "", value);
}

static bool set_setting(struct cell_draft *draft, struct settings *settings,
                        const struct yaml_node *key, const struct yaml_node *value,
                        struct error *error)
{
    struct setting setting = {.name = key->text, .place = value->place};
    if (!campaign_value_check_name(key->text, key->place, error) ||
        !yaml_text(value, &setting.value, error))
        return false;
    if (!text_is_identifier(key->text))
        return error_at(error, key->place,
                        "\"%s\" cannot name a variable; use letters, digits and _", key->text);
    size_t index = 0;
    while (index < settings->count && strcmp(settings->items[index].name, key->text) != 0)
        index++;
    if (index == CAMPAIGN_MAX_SETTINGS)
        return error_at(error, key->place, "a cell has more than the limit of %d variables",
                        CAMPAIGN_MAX_SETTINGS);
    settings->items[index] = setting;
    settings->count += index == settings->count;
    return cell_draft_count_steps(draft, 1, error);
}

static bool set_settings(struct cell_draft *draft, struct settings *settings,
                         const struct yaml_node *map, struct error *error)
{
    if (map->kind != YAML_MAP && yaml_items(map).count > 0)
        return error_at(error, map->place, "\"%s\" must be a map such as {name: value}",
                        map->label);
    for (size_t i = 0; i < map->count; i++) {
        if (!set_setting(draft, settings, &map->keys[i], &map->items[i], error))
            return false;
        if (settings == &draft->cell.vars)
            add_label(draft, map->keys[i].text, map->items[i].text);
    }
    return true;
}

static bool set_key(struct cell_draft *draft, const struct yaml_node *key,
                    const struct yaml_node *value, struct error *error)
{
    struct campaign_cell *cell = &draft->cell;
    size_t steps = cell->sbatch.count + strlen(value->text) / BYTES_PER_STEP;
    struct yaml_items items = yaml_items(value);
    for (size_t i = 0; value->kind == YAML_LIST && i < items.count; i++) {
        add_label(draft, key->text, items.items[i].text);
        steps += 1 + strlen(items.items[i].text) / BYTES_PER_STEP;
    }
    if (value->kind != YAML_LIST)
        add_label(draft, key->text, value->text);
    if (!cell_draft_count_steps(draft, steps, error))
        return false;
    if (!read_key(key->text, value, draft->arena, cell, error))
        return false;
    /* As a variable too, so that tables and assertions can use cell.gpus_per_node. */
    return strcmp(key->text, "gpus_per_node") != 0 ||
           set_setting(draft, &cell->vars, key, value, error);
}

bool cell_draft_apply(struct cell_draft *draft, const struct yaml_node *map, struct error *error)
{
    bool ok = yaml_check_keys(map, campaign_value_describe("cell", map).text, cell_keys, error);
    for (size_t i = 0; ok && i < map->count; i++) {
        const char *key = map->keys[i].text;
        if (strcmp(key, "vars") == 0)
            ok = set_settings(draft, &draft->cell.vars, &map->items[i], error);
        else if (strcmp(key, "env") == 0)
            ok = set_settings(draft, &draft->cell.env, &map->items[i], error);
        else if (strcmp(key, "name") != 0)
            ok = set_key(draft, &map->keys[i], &map->items[i], error);
    }
    return ok;
}

bool cell_axis_is_key(const struct yaml_node *root, const char *axis)
{
    /* Campaigns that were written before these keys existed may use the names for variables. */
    if (strcmp(axis, "gpus_per_node") == 0 || strcmp(axis, "sbatch") == 0)
        return yaml_get(root, axis) != NULL;
    return text_index(default_keys, axis) >= 0;
}

bool cell_draft_set_axis(struct cell_draft *draft, const struct yaml_node *axis,
                         const struct yaml_node *value, struct error *error)
{
    if (cell_axis_is_key(draft->root, axis->text))
        return set_key(draft, axis, value, error);
    if (!cell_draft_count_steps(draft, strlen(value->text) / BYTES_PER_STEP, error))
        return false;
    if (value->kind != YAML_MAP) {
        add_label(draft, axis->text, value->text);
        return set_setting(draft, &draft->cell.vars, axis, value, error);
    }
    const struct yaml_node *name = yaml_get(value, "name");
    size_t label_length = draft->label.length;
    if (!cell_draft_apply(draft, value, error) || !cell_draft_count_steps(draft, 1, error))
        return false;
    if (!name)
        return true;
    draft->label.length = label_length;
    add_label(draft, "", name->text);
    return set_setting(draft, &draft->cell.vars, axis, name, error);
}

void cell_draft_complete(struct cell_draft *draft, const struct campaign_cell *defaults)
{
    struct campaign_cell *cell = &draft->cell;
    struct shape *shape = &cell->shape;
    if (!shape->nodes) {
        shape->nodes = defaults->shape.nodes;
        shape->nodes_max = defaults->shape.nodes_max;
    }
    if (!shape->ranks && !shape->ranks_per_node) {
        shape->ranks = defaults->shape.ranks;
        shape->ranks_per_node = defaults->shape.ranks_per_node;
    }
    if (!cell->memory_bytes && !cell->memory_per_cpu_bytes) {
        cell->memory_bytes = defaults->memory_bytes;
        cell->memory_per_cpu_bytes = defaults->memory_per_cpu_bytes;
    }
    if (!shape->threads)
        shape->threads = defaults->shape.threads;
    if (shape->gpus_per_node == GPUS_NOT_GIVEN)
        shape->gpus_per_node = defaults->shape.gpus_per_node;
    cell->sbatch = sbatch_options_join(defaults->sbatch, cell->sbatch, draft->arena);
    if (shape->pin == PIN_DEFAULT)
        shape->pin = defaults->shape.pin;
    if (cell->timeout_seconds == 0)
        cell->timeout_seconds = defaults->timeout_seconds;
    if (cell->time_seconds == 0)
        cell->time_seconds = defaults->time_seconds;

    if (shape->ranks_per_node && !shape->nodes) {
        int filled = (shape->ranks + shape->ranks_per_node - 1) / shape->ranks_per_node;
        shape->nodes = shape->nodes_max = filled ? filled : 1;
    }
    if (!shape->ranks && (int64_t)shape->nodes * shape->ranks_per_node <= MAX_RANKS)
        shape->ranks = shape->nodes * shape->ranks_per_node;
}

bool cell_check(const struct campaign_cell *cell, struct error *error)
{
    struct shape shape = cell->shape;
    if ((int64_t)shape.nodes_max * shape.ranks_per_node > MAX_RANKS)
        return error_at(error, cell->place, "cell \"%s\" has more than the limit of %d ranks",
                        cell->name, MAX_RANKS);
    if (shape.ranks_per_node && shape.ranks != shape.nodes * shape.ranks_per_node)
        return error_at(error, cell->place,
                        "cell \"%s\" has %d ranks, but %d nodes of %d make %d; \"ranks\" is the "
                        "total and may be left out",
                        cell->name, shape.ranks, shape.nodes, shape.ranks_per_node,
                        shape.nodes * shape.ranks_per_node);
    if (shape.ranks && shape.ranks < shape.nodes)
        return error_at(error, cell->place,
                        "cell \"%s\" has %d ranks for %d nodes; \"ranks\" is the total, so perhaps "
                        "you meant \"ranks_per_node\"",
                        cell->name, shape.ranks, shape.nodes);
    if (cell->memory_bytes && cell->memory_per_cpu_bytes)
        return error_at(error, cell->place,
                        "cell \"%s\" has both \"memory\" and \"memory_per_cpu\"; give one",
                        cell->name);
    return true;
}

bool cell_check_axes(const struct yaml_node *axes, struct error *error)
{
    if (axes->kind != YAML_MAP || axes->count == 0)
        return error_at(error, axes->place, "\"%s\" must be a map such as {ranks: [1, 2, 4]}",
                        axes->label);
    for (size_t i = 0; i < axes->count; i++) {
        const char *key = axes->keys[i].text;
        if (strcmp(key, "vars") == 0 || strcmp(key, "env") == 0)
            return error_at(error, axes->keys[i].place,
                            "\"%s\" is no key of \"%s\"; put each variable directly in it", key,
                            axes->label);
        if (yaml_items(&axes->items[i]).count == 0)
            return error_at(error, axes->keys[i].place, "\"%s\" has no values", key);
    }
    return campaign_value_check_count(axes, CAMPAIGN_MAX_SETTINGS, error);
}

bool cell_same_value(const char *first, const char *second)
{
    double first_number = 0;
    double second_number = 0;
    if (!first || !second)
        return false;
    return strcmp(first, second) == 0 ||
           (number_parse_real(first, &first_number) && number_parse_real(second, &second_number) &&
            first_number == second_number && first_number < 0x1p53 && first_number > -0x1p53);
}
