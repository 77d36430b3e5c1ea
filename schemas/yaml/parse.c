/* libfyaml's events -> struct yaml_node. Its own tree is not used, because that writes aliases out
 * before anybody can count them. Here an alias shares its anchor's children. */
#include "schemas/yaml/yaml.h"

#include "schemas/util/array.h"
#include "schemas/util/text.h"
#include "schemas/yaml/bulk.h"
#include "schemas/yaml/events.h"
#include "schemas/yaml/map.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* What a node would cost with its aliases written out. */
struct weight {
    size_t nodes;
    size_t bytes;
};

struct anchor {
    struct yaml_node node;
    struct weight weight;
    int height;
};

struct reader {
    struct events events;
    struct arena *arena;
    struct error *error;

    struct yaml_node *stack; /* the children of the lists and maps that are still open */
    size_t stack_count;
    size_t stack_capacity;
    struct anchor *anchors;
    size_t anchor_count;
    size_t anchor_capacity;
    json_t *anchor_index;
    size_t aliases;
    struct weight weight;
    int deepest; /* below the node that is being read */
};

static bool advance(struct reader *reader)
{
    return events_advance(&reader->events, reader->error);
}

static const char *copy_token(struct reader *reader, struct fy_token *token)
{
    return events_copy_token(&reader->events, token, reader->arena, reader->error);
}

static bool add_weight(struct reader *reader, struct weight weight, int depth)
{
    reader->weight.nodes += weight.nodes;
    reader->weight.bytes += weight.bytes;
    if (depth > reader->deepest)
        reader->deepest = depth;
    if (depth > YAML_MAX_DEPTH)
        return error_at(reader->error, reader->events.place,
                        "nested deeper than the limit of %d levels", YAML_MAX_DEPTH);
    if (reader->weight.nodes > YAML_MAX_NODES || reader->weight.bytes > YAML_MAX_EXPANDED_BYTES)
        return error_at(reader->error, reader->events.place,
                        "larger than the limit of %d values or %d MiB, counting aliases in full",
                        YAML_MAX_NODES, YAML_MAX_EXPANDED_BYTES >> 20);
    return true;
}

static bool read_alias(struct reader *reader, int depth, struct yaml_node *node)
{
    const char *name = copy_token(reader, reader->events.next->alias.anchor);
    if (!name)
        return false;
    const json_t *index = json_object_get(reader->anchor_index, name);
    if (!index)
        return error_at(
            reader->error, reader->events.place,
            "no anchor &%.80s ends before this alias; if it is a text, put it in quotes", name);
    if (++reader->aliases > YAML_MAX_ALIASES)
        return error_at(reader->error, reader->events.place, "more than the limit of %d aliases",
                        YAML_MAX_ALIASES);
    const struct anchor *anchor = &reader->anchors[json_integer_value(index)];
    const char *label = node->label;
    *node = anchor->node;
    node->label = label;
    node->place = reader->events.place;
    return add_weight(reader, anchor->weight, depth + anchor->height);
}

static bool read_scalar(struct reader *reader, int depth, struct yaml_node *node)
{
    struct fy_token *token = reader->events.next->scalar.value;
    enum fy_scalar_style style = token ? fy_token_scalar_style(token) : FYSS_PLAIN;
    node->kind = YAML_SCALAR;
    node->quoted = style != FYSS_PLAIN;
    /* libfyaml points past an opening quote. */
    if ((style == FYSS_SINGLE_QUOTED || style == FYSS_DOUBLE_QUOTED) && node->place.column > 1)
        node->place.column--;
    node->text = copy_token(reader, token);
    return node->text && add_weight(reader, (struct weight){1, strlen(node->text)}, depth);
}

static bool read_node(struct reader *reader, int depth, const char *label, struct yaml_node *node);

static bool push_child(struct reader *reader, int depth, const char *label)
{
    struct yaml_node child;
    if (!read_node(reader, depth + 1, label, &child))
        return false;
    if (!ARRAY_RESERVE(reader->stack, reader->stack_capacity, reader->stack_count + 1))
        return error_no_memory(reader->error);
    reader->stack[reader->stack_count++] = child;
    return true;
}

static bool read_list(struct reader *reader, int depth, struct yaml_node *node)
{
    size_t base = reader->stack_count;
    node->kind = YAML_LIST;
    if (!add_weight(reader, (struct weight){1, 0}, depth) || !advance(reader))
        return false;
    while (reader->events.next->type != FYET_SEQUENCE_END)
        if (!push_child(reader, depth, node->label))
            return false;
    node->count = reader->stack_count - base;
    struct yaml_node *items = arena_alloc(reader->arena, node->count, sizeof *items);
    if (!items)
        return error_no_memory(reader->error);
    for (size_t i = 0; i < node->count; i++)
        items[i] = reader->stack[base + i];
    node->items = items;
    reader->stack_count = base;
    return true;
}

static bool read_map(struct reader *reader, int depth, struct yaml_node *node)
{
    size_t base = reader->stack_count;
    node->kind = YAML_MAP;
    if (!add_weight(reader, (struct weight){1, 0}, depth) || !advance(reader))
        return false;
    while (reader->events.next->type != FYET_MAPPING_END) {
        if (!push_child(reader, depth, node->label))
            return false;
        struct yaml_node key = reader->stack[reader->stack_count - 1];
        if (key.kind != YAML_SCALAR)
            return error_at(reader->error, key.place,
                            "a key must be a text; put quotes around one that starts with { or [");
        if (!push_child(reader, depth, key.text))
            return false;
        struct yaml_node *value = &reader->stack[reader->stack_count - 1];
        if (yaml_items(value).count == 0 && value->kind == YAML_SCALAR)
            value->place = key.place;
    }
    size_t count = reader->stack_count - base;
    reader->stack_count = base;
    return map_assemble(count ? reader->stack + base : NULL, count, reader->arena, node,
                        reader->error);
}

static bool keep_anchor(struct reader *reader, const char *name, struct anchor anchor)
{
    json_int_t index = (json_int_t)reader->anchor_count;
    if (!ARRAY_RESERVE(reader->anchors, reader->anchor_capacity, reader->anchor_count + 1) ||
        json_object_set_new(reader->anchor_index, name, json_integer(index)) != 0)
        return error_no_memory(reader->error);
    reader->anchors[reader->anchor_count++] = anchor;
    return true;
}

static bool read_content(struct reader *reader, int depth, struct yaml_node *node)
{
    switch (reader->events.next->type) {
    case FYET_ALIAS:
        return read_alias(reader, depth, node);
    case FYET_SCALAR:
        return read_scalar(reader, depth, node);
    case FYET_SEQUENCE_START:
        return read_list(reader, depth, node);
    case FYET_MAPPING_START:
        return read_map(reader, depth, node);
    default:
        return events_refuse(&reader->events, reader->error);
    }
}

static bool read_node(struct reader *reader, int depth, const char *label, struct yaml_node *node)
{
    *node = (struct yaml_node){.place = reader->events.place, .label = label, .text = ""};
    struct fy_token *token = reader->events.next->type == FYET_ALIAS
                                 ? NULL
                                 : fy_event_get_anchor_token(reader->events.next);
    const char *anchor = token ? copy_token(reader, token) : NULL;
    if (token && !anchor)
        return false;
    struct weight before = reader->weight;
    int deepest_outside = reader->deepest;
    reader->deepest = depth;
    if (!read_content(reader, depth, node))
        return false;
    struct weight own = {reader->weight.nodes - before.nodes, reader->weight.bytes - before.bytes};
    if (anchor &&
        !keep_anchor(reader, anchor, (struct anchor){*node, own, reader->deepest - depth}))
        return false;
    if (deepest_outside > reader->deepest)
        reader->deepest = deepest_outside;
    return advance(reader);
}

static bool read_stream(struct reader *reader, struct yaml_node *root)
{
    do {
        if (!advance(reader))
            return false;
    } while (reader->events.next->type == FYET_STREAM_START);
    if (reader->events.next->type == FYET_STREAM_END)
        return error_at(reader->error, (struct place){.file = reader->events.place.file},
                        "the file is empty");
    if (!advance(reader) || !read_node(reader, 1, "the file", root) || !advance(reader))
        return false;
    if (reader->events.next->type != FYET_STREAM_END)
        return error_at(reader->error, reader->events.place,
                        "a second document; the file may hold one");
    return true;
}

const struct yaml_node *yaml_parse(const char *text, size_t length, const char *name,
                                   struct arena *arena, struct error *error)
{
    struct reader reader = {
        .events = {.source = text, .place = {arena_strdup(arena, name), 1, 1}},
        .arena = arena,
        .error = error,
        .anchor_index = json_object(),
    };
    struct yaml_node *root = arena_alloc(arena, 1, sizeof *root);
    bool ok = root && reader.events.place.file && reader.anchor_index &&
                      events_start(&reader.events, length)
                  ? bulk_check(text, name, error) && read_stream(&reader, root)
                  : error_no_memory(error);
    events_release(&reader.events);
    json_decref(reader.anchor_index);
    free(reader.anchors);
    free(reader.stack);
    return ok ? root : NULL;
}

const struct yaml_node *yaml_load(const char *path, struct arena *arena, struct error *error)
{
    size_t length = 0;
    char *text = text_read(path, YAML_MAX_BYTES, &length, error);
    const struct yaml_node *root = text ? yaml_parse(text, length, path, arena, error) : NULL;
    free(text);
    return root;
}
