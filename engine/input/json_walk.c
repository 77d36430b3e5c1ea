#include "engine/input/json_walk.h"

#include "schemas/util/text.h"

#include <errno.h>
#include <string.h>

static size_t skip_space(const struct json_walk *walk, size_t offset)
{
    return offset + strspn(walk->text + offset, " \t\n\r");
}

static bool refuse(const struct json_walk *walk, size_t offset, const char *cause)
{
    return error_at(walk->error, text_place(walk->name, walk->text, offset), "not valid JSON: %s",
                    walk->text[offset] ? cause : "the file ends too early");
}

/* Parses the value at `*offset` and moves past it.
 *
 * jansson reports most failed allocations as syntax errors, so errno tells the two apart. One case
 * is beyond repair from here: jansson 2.14 ignores a failure to grow its buffer for a token of 16
 * bytes or more, and may then abort or drop a character. */
static json_t *take_value(const struct json_walk *walk, size_t *offset)
{
    json_error_t cause;
    errno = 0;
    json_t *value =
        json_loadb(walk->text + *offset, walk->length - *offset,
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &cause);
    size_t read = cause.position > 0 ? (size_t)cause.position : 0;
    if (value) {
        *offset = skip_space(walk, *offset + read);
    } else if (errno == ENOMEM || json_error_code(&cause) == json_error_out_of_memory) {
        (void)error_no_memory(walk->error);
    } else {
        text_make_valid(cause.text);
        bool ended = json_error_code(&cause) == json_error_premature_end_of_input;
        (void)refuse(walk, *offset + read - (read > 0 && !ended), cause.text);
    }
    return value;
}

json_t *json_walk_value(const struct json_walk *walk, size_t offset)
{
    return take_value(walk, &offset);
}

bool json_walk_list(const struct json_walk *walk, size_t offset, const char *key,
                    json_item_visitor *visit, void *context)
{
    if (walk->text[offset] != '[')
        return error_at(walk->error, text_place(walk->name, walk->text, offset),
                        "\"%s\" must be a list", key);
    offset = skip_space(walk, offset + 1);
    if (walk->text[offset] == ']')
        return true;
    for (size_t index = 0;; index++) {
        size_t start = offset;
        json_auto_t *item = take_value(walk, &offset);
        if (!item)
            return false;
        if (visit && !visit(item, context, walk->error)) {
            error_format_prefix(walk->error, "%s[%zu]", key, index);
            return error_locate(walk->error, walk->name, walk->text, start);
        }
        if (walk->text[offset] == ']')
            return true;
        if (walk->text[offset] != ',')
            return refuse(walk, offset, "expected ',' or ']'");
        offset = skip_space(walk, offset + 1);
    }
}

/* Matches brackets only; the list is checked when it is walked. Returns 0 if they do not match. */
static size_t find_list_end(const char *text, size_t offset)
{
    size_t depth = 0;
    bool quoted = false;
    for (; text[offset]; offset++) {
        char character = text[offset];
        if (quoted && character == '\\' && text[offset + 1])
            offset++;
        else if (character == '"')
            quoted = !quoted;
        else if (!quoted && character == '[')
            depth++;
        else if (!quoted && character == ']' && --depth == 0)
            return offset + 1;
    }
    return 0;
}

static bool skip_value(const struct json_walk *walk, size_t *offset)
{
    if (walk->text[*offset] != '[') {
        json_auto_t *value = take_value(walk, offset);
        return value != NULL;
    }
    size_t end = find_list_end(walk->text, *offset);
    size_t next = end ? skip_space(walk, end) : 0;
    if (end && (walk->text[next] == ',' || walk->text[next] == '}')) {
        *offset = next;
        return true;
    }
    /* Something is wrong, and walking the list finds it if it lies inside. */
    return json_walk_list(walk, *offset, "", NULL, NULL) &&
           refuse(walk, next, "expected ',' or '}'");
}

/* Reads a key and its colon. `index` is its place in `keys`, or key_count. */
static bool take_key(const struct json_walk *walk, size_t *offset, const char *const *keys,
                     size_t key_count, size_t *index)
{
    if (walk->text[*offset] != '"')
        return refuse(walk, *offset, "expected a key in double quotes");
    json_auto_t *key = take_value(walk, offset);
    if (!key)
        return false;
    for (*index = 0; *index < key_count; ++*index)
        if (strcmp(keys[*index], json_string_value(key)) == 0)
            break;
    if (walk->text[*offset] != ':')
        return refuse(walk, *offset, "expected ':'");
    *offset = skip_space(walk, *offset + 1);
    return true;
}

bool json_walk_members(const struct json_walk *walk, const char *const *keys, size_t key_count,
                       size_t *offsets, size_t *unknown)
{
    memset(offsets, 0, key_count * sizeof *offsets);
    *unknown = 0;
    size_t offset = skip_space(walk, 0);
    if (walk->text[offset] != '{')
        return error_at(walk->error, text_place(walk->name, walk->text, offset),
                        "expected a JSON object");
    offset = skip_space(walk, offset + 1);
    for (bool more = walk->text[offset] != '}'; more;) {
        size_t start = offset;
        size_t index = 0;
        if (!take_key(walk, &offset, keys, key_count, &index))
            return false;
        if (index < key_count && offsets[index])
            return error_at(walk->error, text_place(walk->name, walk->text, start),
                            "the key \"%s\" comes twice", keys[index]);
        if (index < key_count)
            offsets[index] = offset;
        else if (!*unknown)
            *unknown = start;
        if (!skip_value(walk, &offset))
            return false;
        more = walk->text[offset] == ',';
        if (more)
            offset = skip_space(walk, offset + 1);
        else if (walk->text[offset] != '}')
            return refuse(walk, offset, "expected ',' or '}'");
    }
    offset = skip_space(walk, offset + 1);
    return offset == walk->length || refuse(walk, offset, "text follows the end of the object");
}
