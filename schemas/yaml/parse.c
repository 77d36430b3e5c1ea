/* Builds the tree of yaml_node from libfyaml's events. libfyaml's own tree is not used, because it
 * expands aliases before their size can be limited. Here an alias shares its anchor's children. */
#include "schemas/yaml/yaml.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <libfyaml.h>
#include <string.h>

/* The size that a node would have with its aliases expanded. */
struct expanded_size {
    size_t nodes;
    size_t bytes;
};

struct yaml_anchor {
    struct yaml_node node;
    struct expanded_size size;
    int height;
};

struct map_entries {
    struct yaml_node *keys;
    struct yaml_node *values;
    size_t count;
    struct string_map seen; /* numbers the keys as `keys` does */
};

struct yaml_parser {
    const char *source;
    struct fy_parser *events;
    struct fy_diag *diag;
    struct fy_event *next; /* the current event; NULL before advance() */
    struct place place;    /* of the last event that had one */
    struct arena *arena;
    struct error *error;

    struct yaml_node *stack; /* the children of the lists and maps that are still open */
    size_t stack_count;
    size_t stack_capacity;
    struct string_map anchor_names;
    struct yaml_anchor *anchors; /* indexed by `anchor_names` */
    size_t anchor_capacity;
    size_t aliases;
    struct expanded_size size;
    int deepest; /* the greatest depth reached within the current node */
};

/* LeakSanitizer's own; NULL in a build without it. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__attribute__((weak, visibility("default"))) void __lsan_disable(void);
__attribute__((weak, visibility("default"))) void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* Explains common editing and pasting mistakes on a line, for which libfyaml's own message is
 * unclear. NULL if the line has none. */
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

/* Reports the syntax error at the current place. Returns false. */
static bool refuse(const struct yaml_parser *parser)
{
    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(parser->diag, &iterator);
    struct place place = parser->place;
    if (cause && cause->line > 0)
        place = (struct place){place.file, cause->line, cause->column};
    const char *explanation = explain_line(parser->source, place.line);
    if (explanation)
        return error_at(parser->error, place, "%s", explanation);
    error_format_at(parser->error, place, "not valid YAML: %s",
                    cause && cause->msg ? cause->msg : "it cannot be read past this point");
    text_make_valid(parser->error->message);
    return false;
}

/* libfyaml 0.7 loses a few hundred bytes on some inputs, which would fail a leak check. */
static void watch_leaks(bool watch)
{
    void (*change)(void) = watch ? __lsan_enable : __lsan_disable;
    if (change)
        change();
}

/* Moves to the next event. Returns false if the text is not YAML. */
static bool advance(struct yaml_parser *parser)
{
    if (parser->next)
        fy_parser_event_free(parser->events, parser->next);
    watch_leaks(false);
    parser->next = fy_parser_parse(parser->events);
    watch_leaks(true);
    if (!parser->next)
        return refuse(parser);
    const struct fy_mark *mark = fy_event_start_mark(parser->next);
    if (mark) {
        parser->place.line = mark->line + 1;
        parser->place.column = mark->column + 1;
    }
    return true;
}

/* Copies the token's text into the arena; "" for a NULL token. NULL if it is not UTF-8. */
static const char *copy_token(struct yaml_parser *parser, struct fy_token *token)
{
    size_t length = 0;
    watch_leaks(false);
    const char *text = token ? fy_token_get_text(token, &length) : "";
    watch_leaks(true);
    alloc_check((void *)text);
    if (text_valid_length(text, length) != length) {
        error_format_at(parser->error, parser->place, "this text holds a NUL or is not UTF-8");
        return NULL;
    }
    return arena_strndup(parser->arena, text, length);
}

/* libfyaml keeps every token of a bracketed value in memory before it reports the first, and takes
 * quadratic time over directives and blank lines, so these limits are checked before it starts. */
static bool check_limits(const char *text, const char *name, struct error *error)
{
    int punctuation = 0;
    int blank_lines = 0;
    int directives = 0;
    for (size_t i = 0; text[i]; i++) {
        const char *what = NULL;
        int limit = 0;
        if (!strchr(" \t\n", text[i]))
            blank_lines = 0;
        if (strchr("[]{},:", text[i]) && ++punctuation > YAML_MAX_PUNCTUATION) {
            what = "brackets, braces, commas and colons";
            limit = YAML_MAX_PUNCTUATION;
        } else if (text[i] == '\n' && blank_lines++ > YAML_MAX_BLANK_LINES) {
            what = "blank lines in a row";
            limit = YAML_MAX_BLANK_LINES;
        } else if (text[i] == '%' && (i == 0 || text[i - 1] == '\n') &&
                   ++directives > YAML_MAX_DIRECTIVES) {
            what = "directives";
            limit = YAML_MAX_DIRECTIVES;
        }
        if (what)
            return error_at(error, text_place(name, text, i), "more than the limit of %d %s", limit,
                            what);
    }
    return true;
}

static void discard_output(struct fy_diag *diag, void *user, const char *text, size_t length)
{
    (void)diag;
    (void)user;
    (void)text;
    (void)length;
}

static void start_events(struct yaml_parser *parser, size_t length)
{
    struct fy_diag_cfg diagnostics;
    fy_diag_cfg_default(&diagnostics);
    diagnostics.fp = NULL;
    diagnostics.output_fn = discard_output;
    diagnostics.level = FYET_ERROR;
    parser->diag = alloc_check(fy_diag_create(&diagnostics));
    fy_diag_set_collect_errors(parser->diag, true);
    /* Sloppy, so that the closing bracket of a long list may stand under its key. */
    parser->events = alloc_check(fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = parser->diag,
    }));
    /* Setting the input can only fail to allocate. */
    if (fy_parser_set_string(parser->events, parser->source, length) != 0)
        alloc_check(NULL);
}

static bool add_size(struct yaml_parser *parser, struct expanded_size size, int depth)
{
    parser->size.nodes += size.nodes;
    parser->size.bytes += size.bytes;
    if (depth > parser->deepest)
        parser->deepest = depth;
    if (depth > YAML_MAX_DEPTH)
        return error_at(parser->error, parser->place, "nested deeper than the limit of %d levels",
                        YAML_MAX_DEPTH);
    if (parser->size.nodes > YAML_MAX_NODES || parser->size.bytes > YAML_MAX_EXPANDED_BYTES)
        return error_at(parser->error, parser->place,
                        "larger than the limit of %d values or %d MiB, counting aliases in full",
                        YAML_MAX_NODES, YAML_MAX_EXPANDED_BYTES >> 20);
    return true;
}

static bool read_alias(struct yaml_parser *parser, int depth, struct yaml_node *node)
{
    const char *name = copy_token(parser, parser->next->alias.anchor);
    if (!name)
        return false;
    size_t index = string_map_find(&parser->anchor_names, name);
    if (index == STRING_MAP_NONE)
        return error_at(
            parser->error, parser->place,
            "no anchor &%.80s ends before this alias; if it is a text, put it in quotes", name);
    if (++parser->aliases > YAML_MAX_ALIASES)
        return error_at(parser->error, parser->place, "more than the limit of %d aliases",
                        YAML_MAX_ALIASES);
    const struct yaml_anchor *anchor = &parser->anchors[index];
    const char *label = node->label;
    *node = anchor->node;
    node->label = label;
    node->place = parser->place;
    return add_size(parser, anchor->size, depth + anchor->height);
}

static bool read_scalar(struct yaml_parser *parser, int depth, struct yaml_node *node)
{
    struct fy_token *token = parser->next->scalar.value;
    enum fy_scalar_style style = token ? fy_token_scalar_style(token) : FYSS_PLAIN;
    node->kind = YAML_SCALAR;
    node->quoted = style != FYSS_PLAIN;
    /* libfyaml points past an opening quote. */
    if ((style == FYSS_SINGLE_QUOTED || style == FYSS_DOUBLE_QUOTED) && node->place.column > 1)
        node->place.column--;
    node->text = copy_token(parser, token);
    return node->text && add_size(parser, (struct expanded_size){1, strlen(node->text)}, depth);
}

static bool read_node(struct yaml_parser *parser, int depth, const char *label,
                      struct yaml_node *node);

static bool push_child(struct yaml_parser *parser, int depth, const char *label)
{
    struct yaml_node child;
    if (!read_node(parser, depth + 1, label, &child))
        return false;
    ARRAY_PUSH(parser->stack, parser->stack_count, parser->stack_capacity, child);
    return true;
}

static bool read_list(struct yaml_parser *parser, int depth, struct yaml_node *node)
{
    size_t base = parser->stack_count;
    node->kind = YAML_LIST;
    if (!add_size(parser, (struct expanded_size){1, 0}, depth) || !advance(parser))
        return false;
    while (parser->next->type != FYET_SEQUENCE_END)
        if (!push_child(parser, depth, node->label))
            return false;
    node->count = parser->stack_count - base;
    struct yaml_node *items = arena_alloc(parser->arena, node->count, sizeof *items);
    for (size_t i = 0; i < node->count; i++)
        items[i] = parser->stack[base + i];
    node->items = items;
    parser->stack_count = base;
    return true;
}

static bool is_merge_key(const struct yaml_node *key)
{
    return !key->quoted && strcmp(key->text, "<<") == 0;
}

/* A repeated key is an error, unless it comes from a `<<` merge: then the earlier entry wins. */
static bool add_entry(struct map_entries *entries, const struct yaml_node *key,
                      const struct yaml_node *value, bool merged, struct error *error)
{
    size_t index = string_map_add(&entries->seen, key->text);
    if (index < entries->count)
        return merged || error_at(error, key->place, "\"%.80s\" is given twice; first on line %d",
                                  key->text, entries->keys[index].place.line);
    entries->keys[entries->count] = *key;
    entries->values[entries->count++] = *value;
    return true;
}

static bool merge_entries(struct map_entries *entries, const struct yaml_node *value,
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

/* Gives `node` the keys and values that alternate in `parts`, with `<<` merges resolved. */
static bool assemble_map(const struct yaml_node *parts, size_t count, struct arena *arena,
                         struct yaml_node *node, struct error *error)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i += 2) {
        struct yaml_items merged = yaml_items(is_merge_key(&parts[i]) ? &parts[i + 1] : NULL);
        most++;
        for (size_t j = 0; j < merged.count; j++)
            most += merged.items[j].count;
    }
    struct map_entries entries = {
        .keys = arena_alloc(arena, most, sizeof *entries.keys),
        .values = arena_alloc(arena, most, sizeof *entries.values),
    };
    bool ok = true;
    for (size_t i = 0; ok && i < count; i += 2)
        if (!is_merge_key(&parts[i]))
            ok = add_entry(&entries, &parts[i], &parts[i + 1], false, error);
    for (size_t i = 0; ok && i < count; i += 2)
        if (is_merge_key(&parts[i]))
            ok = merge_entries(&entries, &parts[i + 1], error);
    string_map_release(&entries.seen);
    node->keys = entries.keys;
    node->items = entries.values;
    node->count = entries.count;
    return ok;
}

static bool read_map(struct yaml_parser *parser, int depth, struct yaml_node *node)
{
    size_t base = parser->stack_count;
    node->kind = YAML_MAP;
    if (!add_size(parser, (struct expanded_size){1, 0}, depth) || !advance(parser))
        return false;
    while (parser->next->type != FYET_MAPPING_END) {
        if (!push_child(parser, depth, node->label))
            return false;
        struct yaml_node key = parser->stack[parser->stack_count - 1];
        if (key.kind != YAML_SCALAR)
            return error_at(parser->error, key.place,
                            "a key must be a text; put quotes around one that starts with { or [");
        if (!push_child(parser, depth, key.text))
            return false;
        struct yaml_node *value = &parser->stack[parser->stack_count - 1];
        if (yaml_items(value).count == 0 && value->kind == YAML_SCALAR)
            value->place = key.place;
    }
    size_t count = parser->stack_count - base;
    parser->stack_count = base;
    return assemble_map(count ? parser->stack + base : NULL, count, parser->arena, node,
                        parser->error);
}

static bool read_content(struct yaml_parser *parser, int depth, struct yaml_node *node)
{
    switch (parser->next->type) {
    case FYET_ALIAS:
        return read_alias(parser, depth, node);
    case FYET_SCALAR:
        return read_scalar(parser, depth, node);
    case FYET_SEQUENCE_START:
        return read_list(parser, depth, node);
    case FYET_MAPPING_START:
        return read_map(parser, depth, node);
    default:
        return refuse(parser);
    }
}

static bool read_node(struct yaml_parser *parser, int depth, const char *label,
                      struct yaml_node *node)
{
    *node = (struct yaml_node){.place = parser->place, .label = label, .text = ""};
    struct fy_token *token =
        parser->next->type == FYET_ALIAS ? NULL : fy_event_get_anchor_token(parser->next);
    const char *anchor = token ? copy_token(parser, token) : NULL;
    if (token && !anchor)
        return false;
    struct expanded_size before = parser->size;
    int deepest_outside = parser->deepest;
    parser->deepest = depth;
    if (!read_content(parser, depth, node))
        return false;
    struct expanded_size own = {parser->size.nodes - before.nodes,
                                parser->size.bytes - before.bytes};
    if (anchor) {
        /* A later anchor replaces an earlier one of the same name. */
        size_t index = string_map_add(&parser->anchor_names, anchor);
        ARRAY_RESERVE(parser->anchors, parser->anchor_capacity, index + 1);
        parser->anchors[index] = (struct yaml_anchor){*node, own, parser->deepest - depth};
    }
    if (deepest_outside > parser->deepest)
        parser->deepest = deepest_outside;
    return advance(parser);
}

static bool read_stream(struct yaml_parser *parser, struct yaml_node *root)
{
    do {
        if (!advance(parser))
            return false;
    } while (parser->next->type == FYET_STREAM_START);
    if (parser->next->type == FYET_STREAM_END)
        return error_at(parser->error, (struct place){.file = parser->place.file},
                        "the file is empty");
    if (!advance(parser) || !read_node(parser, 1, "the file", root) || !advance(parser))
        return false;
    if (parser->next->type != FYET_STREAM_END)
        return error_at(parser->error, parser->place, "a second document; the file may hold one");
    return true;
}

const struct yaml_node *yaml_parse(const char *text, size_t length, const char *name,
                                   struct arena *arena, struct error *error)
{
    struct yaml_parser parser = {
        .source = text,
        .place = {arena_strdup(arena, name), 1, 1},
        .arena = arena,
        .error = error,
    };
    struct yaml_node *root = arena_alloc(arena, 1, sizeof *root);
    start_events(&parser, length);
    bool ok = check_limits(text, name, error) && read_stream(&parser, root);
    if (parser.next)
        fy_parser_event_free(parser.events, parser.next);
    fy_parser_destroy(parser.events);
    fy_diag_destroy(parser.diag);
    string_map_release(&parser.anchor_names);
    free(parser.anchors);
    free(parser.stack);
    return ok ? root : NULL;
}
