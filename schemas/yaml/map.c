#include "schemas/yaml/map.h"

#include <jansson.h>
#include <string.h>

struct entries {
    struct yaml_node *keys;
    struct yaml_node *values;
    size_t count;
    json_t *lines; /* of the keys so far */
};

static bool is_merge_key(const struct yaml_node *key)
{
    return !key->quoted && strcmp(key->text, "<<") == 0;
}

/* A merged entry gives way to one that is already there. */
static bool add_entry(struct entries *entries, const struct yaml_node *key,
                      const struct yaml_node *value, bool merged, struct error *error)
{
    const json_t *first = json_object_get(entries->lines, key->text);
    if (first)
        return merged || error_at(error, key->place, "\"%.80s\" is given twice; first on line %d",
                                  key->text, (int)json_integer_value(first));
    if (json_object_set_new(entries->lines, key->text, json_integer(key->place.line)) != 0)
        return error_no_memory(error);
    entries->keys[entries->count] = *key;
    entries->values[entries->count++] = *value;
    return true;
}

static bool merge_entries(struct entries *entries, const struct yaml_node *value,
                          struct error *error)
{
    struct yaml_items maps = yaml_items(value);
    for (size_t i = 0; i < maps.count; i++) {
        const struct yaml_node *map = &maps.items[i];
        if (map->kind != YAML_MAP)
            return error_at(error, map->place, "\"<<\" takes a map or a list of maps");
        for (size_t j = 0; j < map->count; j++)
            if (!add_entry(entries, &map->keys[j], &map->items[j], true, error))
                return false;
    }
    return true;
}

bool map_assemble(const struct yaml_node *parts, size_t count, struct arena *arena,
                  struct yaml_node *node, struct error *error)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i += 2) {
        struct yaml_items merged = yaml_items(is_merge_key(&parts[i]) ? &parts[i + 1] : NULL);
        most++;
        for (size_t j = 0; j < merged.count; j++)
            most += merged.items[j].count;
    }
    struct entries entries = {
        .keys = arena_alloc(arena, most, sizeof *entries.keys),
        .values = arena_alloc(arena, most, sizeof *entries.values),
        .lines = json_object(),
    };
    bool ok = (entries.keys && entries.values && entries.lines) || error_no_memory(error);
    for (size_t i = 0; ok && i < count; i += 2)
        if (!is_merge_key(&parts[i]))
            ok = add_entry(&entries, &parts[i], &parts[i + 1], false, error);
    for (size_t i = 0; ok && i < count; i += 2)
        if (is_merge_key(&parts[i]))
            ok = merge_entries(&entries, &parts[i + 1], error);
    json_decref(entries.lines);
    node->keys = entries.keys;
    node->items = entries.values;
    node->count = entries.count;
    return ok;
}
