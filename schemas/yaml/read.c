#include "schemas/yaml/yaml.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"
#include "schemas/util/slurm_time.h"
#include "schemas/util/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_left_out(const struct yaml_node *node)
{
    return node->kind == YAML_SCALAR && !node->quoted && !node->text[0];
}

static bool wrong_value(const struct yaml_node *node, const char *wanted, struct error *error)
{
    if (is_left_out(node))
        return error_at(error, node->place, "\"%.80s\" has no value; give %s", node->label, wanted);
    if (node->kind == YAML_MAP && node->count == 1 && is_left_out(&node->items[0]) &&
        node->keys[0].place.column == node->place.column + 1)
        return error_at(error, node->place, "YAML reads {%.80s} as a map; write \"{%.80s}\"",
                        node->keys[0].text, node->keys[0].text);
    if (node->kind != YAML_SCALAR)
        return error_at(error, node->place, "\"%.80s\" must be %s, not a %s", node->label, wanted,
                        node->kind == YAML_MAP ? "map" : "list");
    error_format_at(error, node->place, "\"%.80s\" must be %s, not \"%.80s\"", node->label, wanted,
                    node->text);
    text_make_valid(error->message);
    return false;
}

static void put_words(struct buffer *text, const char *const *words)
{
    for (size_t i = 0; words[i]; i++)
        buffer_printf(text, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
}

const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == YAML_MAP && i < map->count; i++)
        if (strcmp(map->keys[i].text, key) == 0)
            return &map->items[i];
    return NULL;
}

static bool unknown_key(const struct yaml_node *key, const char *what, const char *const *keys,
                        struct error *error)
{
    size_t count = 0;
    while (keys[count])
        count++;
    const char *near = text_suggest(key->text, keys, count);
    SCOPED(buffer_release) struct buffer hint = {0};
    if (near) {
        buffer_printf(&hint, "did you mean \"%s\"?", near);
    } else {
        buffer_puts(&hint, "it takes ");
        put_words(&hint, keys);
    }
    error_format_at(error, key->place, "unknown key \"%.80s\" in %s; %s", key->text, what,
                    buffer_text(&hint));
    text_make_valid(error->message);
    return false;
}

bool yaml_check_keys(const struct yaml_node *node, const char *what, const char *const *keys,
                     struct error *error)
{
    if (node->kind != YAML_MAP)
        return error_at(error, node->place, "%s must be a map of \"key: value\" entries", what);
    for (size_t i = 0; i < node->count; i++)
        if (text_index(keys, node->keys[i].text) < 0)
            return unknown_key(&node->keys[i], what, keys, error);
    return true;
}

const struct yaml_node *yaml_require(const struct yaml_node *map, const char *key, const char *what,
                                     struct error *error)
{
    const struct yaml_node *value = yaml_get(map, key);
    if (!value)
        error_format_at(error, map->place, "%s has no \"%s\"", what, key);
    return value;
}

bool yaml_text(const struct yaml_node *node, const char **value, struct error *error)
{
    if (!node)
        return true;
    if (node->kind != YAML_SCALAR || is_left_out(node))
        return wrong_value(node, "a text", error);
    *value = node->text;
    return true;
}

bool yaml_boolean(const struct yaml_node *node, bool *value, struct error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    if (!node)
        return true;
    for (size_t i = 0; i < ARRAY_COUNT(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return wrong_value(node, "true or false", error);
}

/* "6.0" and "1e3" are whole too; programs that write JSON often spell counts so. */
static bool parse_whole(const char *text, int64_t *value)
{
    double real = 0;
    if (number_parse_integer(text, value))
        return true;
    if (!number_parse_real(text, &real) || real < -0x1p53 || real > 0x1p53)
        return false;
    *value = (int64_t)real;
    return (double)*value == real;
}

bool yaml_int(const struct yaml_node *node, int least, int most, int *value, struct error *error)
{
    int64_t parsed = 0;
    if (!node)
        return true;
    if (parse_whole(node->text, &parsed) && parsed >= least && parsed <= most) {
        *value = (int)parsed;
        return true;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a whole number from %d to %d", least, most);
    return wrong_value(node, wanted, error);
}

bool yaml_real(const struct yaml_node *node, double *value, struct error *error)
{
    return !node || number_parse_real(node->text, value) ||
           wrong_value(node, "a number such as 1.5 or 1e-4", error);
}

bool yaml_fraction(const struct yaml_node *node, double *value, struct error *error)
{
    if (!node)
        return true;
    double parsed = 0;
    const char *rest = number_scan_real(node->text, &parsed);
    rest = rest ? rest + strspn(rest, " ") : NULL;
    if (!rest || parsed < 0 || (*rest && strcmp(rest, "%") != 0))
        return wrong_value(node, "a share such as 2% or 0.02", error);
    *value = *rest ? parsed / 100 : parsed;
    return true;
}

bool yaml_seconds(const struct yaml_node *node, double *value, struct error *error)
{
    double parsed = 0;
    if (!node)
        return true;
    int64_t whole = 0;
    if (!number_parse_seconds(node->text, &parsed))
        parsed = slurm_time_parse(node->text, &whole) ? (double)whole : 0;
    if (!(parsed > 0) || parsed > 1e9)
        return wrong_value(node, "a time such as 90s, 10m, 1h30m or 1:30:00", error);
    *value = parsed;
    return true;
}

bool yaml_bytes(const struct yaml_node *node, int64_t *value, struct error *error)
{
    int64_t parsed = 0;
    if (!node)
        return true;
    if (!number_parse_bytes(node->text, &parsed) || parsed <= 0)
        return wrong_value(node, "a size such as 512M or 4GiB", error);
    *value = parsed;
    return true;
}

bool yaml_choice(const struct yaml_node *node, const char *const *choices, int *value,
                 struct error *error)
{
    if (!node)
        return true;
    int index = text_index(choices, node->text);
    if (index >= 0) {
        *value = index;
        return true;
    }
    SCOPED(buffer_release) struct buffer wanted = {0};
    put_words(&wanted, choices);
    return wrong_value(node, buffer_text(&wanted), error);
}

struct yaml_items yaml_items(const struct yaml_node *node)
{
    if (!node || is_left_out(node))
        return (struct yaml_items){0};
    if (node->kind == YAML_LIST)
        return (struct yaml_items){node->items, node->count};
    return (struct yaml_items){node, 1};
}

bool yaml_texts(const struct yaml_node *node, struct arena *arena, struct text_list *value,
                struct error *error)
{
    if (!node)
        return true;
    struct yaml_items list = yaml_items(node);
    const char **texts = arena_alloc(arena, list.count + 1, sizeof *texts);
    for (size_t i = 0; i < list.count; i++)
        if (!yaml_text(&list.items[i], &texts[i], error))
            return false;
    *value = (struct text_list){texts, list.count};
    return true;
}

bool yaml_settings(const struct yaml_node *node, struct arena *arena, struct settings *value,
                   struct error *error)
{
    if (!node || is_left_out(node))
        return true;
    if (node->kind != YAML_MAP)
        return wrong_value(node, "a map such as {name: value}", error);
    struct setting *items = arena_alloc(arena, node->count, sizeof *items);
    for (size_t i = 0; i < node->count; i++) {
        items[i] = (struct setting){.name = node->keys[i].text, .place = node->items[i].place};
        if (!text_is_identifier(items[i].name))
            return error_at(error, node->keys[i].place,
                            "\"%s\" cannot be a name in \"%s\"; use letters, digits and _, and a "
                            "blank after the colon",
                            items[i].name, node->label);
        if (!yaml_text(&node->items[i], &items[i].value, error))
            return false;
    }
    *value = (struct settings){items, node->count};
    return true;
}

void yaml_put_text(struct buffer *buffer, const char *text)
{
    buffer_putc(buffer, '"');
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next == '"' || *next == '\\')
            buffer_printf(buffer, "\\%c", *next);
        else if (*next < ' ' || *next == 0x7F)
            buffer_printf(buffer, "\\u%04x", *next);
        else
            buffer_putc(buffer, (char)*next);
    }
    buffer_putc(buffer, '"');
}
