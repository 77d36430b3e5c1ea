/* libfyaml's events -> struct yaml_node. Its own tree is not used, because that writes aliases out
 * before anybody can count them. Here an alias shares its anchor's children. */
#include "schemas/yaml/yaml.h"

#include "schemas/base/array.h"
#include "schemas/base/text.h"
#include "schemas/yaml/bulk.h"
#include "schemas/yaml/map.h"

#include <jansson.h>
#include <libfyaml.h>
#include <stdlib.h>
#include <string.h>

/* LeakSanitizer's own; NULL in a build without it. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__attribute__((weak, visibility("default"))) void __lsan_disable(void);
__attribute__((weak, visibility("default"))) void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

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
    struct fy_parser *parser;
    struct fy_diag *diag;
    struct fy_event *event; /* the next one to be used */
    const char *source;
    struct place place; /* of the last event that had one */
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

/* What editors and pasting commonly do to a line, where libfyaml's message would not say so. */
static const char *explain_line(const char *text, int line)
{
    for (int i = 1; i < line && text; i++) {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    if (!text)
        return NULL;
    text += strspn(text, " ");
    if (*text == '\t')
        return "YAML cannot be indented with tabs; use spaces";
    if (strncmp(text, "//", 2) == 0)
        return "a comment begins with #, not with //";
    if (strncmp(text, "```", 3) == 0)
        return "this line is a Markdown fence; remove it";
    if (memmem(text, strcspn(text, "\n"), "\xC2\xA0", 2))
        return "this line holds a no-break space (U+00A0); type a plain one";
    return NULL;
}

static bool syntax_error(struct reader *reader)
{
    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(reader->diag, &iterator);
    struct place place = reader->place;
    if (cause && cause->line > 0)
        place = (struct place){place.file, cause->line, cause->column};
    const char *explanation = explain_line(reader->source, place.line);
    if (explanation)
        return error_at(reader->error, place, "%s", explanation);
    error_format_at(reader->error, place, "not valid YAML: %s",
                    cause && cause->msg ? cause->msg : "it cannot be read past this point");
    text_make_valid(reader->error->message);
    return false;
}

/* libfyaml 0.7 loses a few hundred bytes on some inputs, which would fail a leak check. */
static void watch_leaks(bool watch)
{
    void (*change)(void) = watch ? __lsan_enable : __lsan_disable;
    if (change)
        change();
}

static bool advance(struct reader *reader)
{
    if (reader->event)
        fy_parser_event_free(reader->parser, reader->event);
    watch_leaks(false);
    reader->event = fy_parser_parse(reader->parser);
    watch_leaks(true);
    if (!reader->event)
        return syntax_error(reader);
    const struct fy_mark *mark = fy_event_start_mark(reader->event);
    if (mark) {
        reader->place.line = mark->line + 1;
        reader->place.column = mark->column + 1;
    }
    return true;
}

static const char *copy_token(struct reader *reader, struct fy_token *token)
{
    size_t length = 0;
    watch_leaks(false);
    const char *text = token ? fy_token_get_text(token, &length) : "";
    watch_leaks(true);
    if (text && text_valid_length(text, length) != length) {
        error_format_at(reader->error, reader->place, "this text holds a NUL or is not UTF-8");
        return NULL;
    }
    const char *copy = text ? arena_strndup(reader->arena, text, length) : NULL;
    if (!copy)
        (void)error_no_memory(reader->error);
    return copy;
}

static bool add_weight(struct reader *reader, struct weight weight, int depth)
{
    reader->weight.nodes += weight.nodes;
    reader->weight.bytes += weight.bytes;
    if (depth > reader->deepest)
        reader->deepest = depth;
    if (depth > YAML_MAX_DEPTH)
        return error_at(reader->error, reader->place, "nested deeper than the limit of %d levels",
                        YAML_MAX_DEPTH);
    if (reader->weight.nodes > YAML_MAX_NODES || reader->weight.bytes > YAML_MAX_EXPANDED_BYTES)
        return error_at(reader->error, reader->place,
                        "larger than the limit of %d values or %d MiB, counting aliases in full",
                        YAML_MAX_NODES, YAML_MAX_EXPANDED_BYTES >> 20);
    return true;
}

static bool read_alias(struct reader *reader, int depth, struct yaml_node *node)
{
    const char *name = copy_token(reader, reader->event->alias.anchor);
    if (!name)
        return false;
    const json_t *index = json_object_get(reader->anchor_index, name);
    if (!index)
        return error_at(
            reader->error, reader->place,
            "no anchor &%.80s ends before this alias; if it is a text, put it in quotes", name);
    if (++reader->aliases > YAML_MAX_ALIASES)
        return error_at(reader->error, reader->place, "more than the limit of %d aliases",
                        YAML_MAX_ALIASES);
    const struct anchor *anchor = &reader->anchors[json_integer_value(index)];
    const char *label = node->label;
    *node = anchor->node;
    node->label = label;
    node->place = reader->place;
    return add_weight(reader, anchor->weight, depth + anchor->height);
}

static bool read_scalar(struct reader *reader, int depth, struct yaml_node *node)
{
    struct fy_token *token = reader->event->scalar.value;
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
    while (reader->event->type != FYET_SEQUENCE_END)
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
    while (reader->event->type != FYET_MAPPING_END) {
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
    switch (reader->event->type) {
    case FYET_ALIAS:
        return read_alias(reader, depth, node);
    case FYET_SCALAR:
        return read_scalar(reader, depth, node);
    case FYET_SEQUENCE_START:
        return read_list(reader, depth, node);
    case FYET_MAPPING_START:
        return read_map(reader, depth, node);
    default:
        return syntax_error(reader);
    }
}

static bool read_node(struct reader *reader, int depth, const char *label, struct yaml_node *node)
{
    *node = (struct yaml_node){.place = reader->place, .label = label, .text = ""};
    struct fy_token *token =
        reader->event->type == FYET_ALIAS ? NULL : fy_event_get_anchor_token(reader->event);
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
    } while (reader->event->type == FYET_STREAM_START);
    if (reader->event->type == FYET_STREAM_END)
        return error_at(reader->error, (struct place){.file = reader->place.file},
                        "the file is empty");
    if (!advance(reader) || !read_node(reader, 1, "the file", root) || !advance(reader))
        return false;
    if (reader->event->type != FYET_STREAM_END)
        return error_at(reader->error, reader->place, "a second document; the file may hold one");
    return true;
}

static void discard_output(struct fy_diag *diag, void *user, const char *text, size_t length)
{
    (void)diag;
    (void)user;
    (void)text;
    (void)length;
}

static bool start_parser(struct reader *reader, size_t length)
{
    struct fy_diag_cfg diagnostics;
    fy_diag_cfg_default(&diagnostics);
    diagnostics.fp = NULL;
    diagnostics.output_fn = discard_output;
    diagnostics.level = FYET_ERROR;
    reader->diag = fy_diag_create(&diagnostics);
    if (!reader->diag)
        return false;
    fy_diag_set_collect_errors(reader->diag, true);
    /* Sloppy, so that the closing bracket of a long list may stand under its key. */
    reader->parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = reader->diag,
    });
    return reader->parser && fy_parser_set_string(reader->parser, reader->source, length) == 0;
}

const struct yaml_node *yaml_parse(const char *text, size_t length, const char *name,
                                   struct arena *arena, struct error *error)
{
    struct reader reader = {
        .source = text,
        .place = {arena_strdup(arena, name), 1, 1},
        .arena = arena,
        .error = error,
        .anchor_index = json_object(),
    };
    struct yaml_node *root = arena_alloc(arena, 1, sizeof *root);
    bool ok = root && reader.place.file && reader.anchor_index && start_parser(&reader, length)
                  ? bulk_check(text, name, error) && read_stream(&reader, root)
                  : error_no_memory(error);
    if (reader.event)
        fy_parser_event_free(reader.parser, reader.event);
    fy_parser_destroy(reader.parser);
    if (reader.diag)
        fy_diag_destroy(reader.diag);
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
