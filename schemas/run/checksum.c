/* The checksum is bytes_hash() of the document as json_write_file() lays it out, up to the end of
 * the last member before "checksum". */
#include "schemas/run/checksum.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define KEY "checksum"
#define DIGITS "%016" PRIx64
#define BEFORE_DIGITS ",\n \"" KEY "\": \""
#define AFTER_DIGITS "\"\n}\n"

enum {
    DIGIT_COUNT = 16,
    ENDING_LENGTH = sizeof BEFORE_DIGITS AFTER_DIGITS - 1 + DIGIT_COUNT,
};

/* The text of an object with members, and its length without the closing "\n}". */
static char *dump_members(const json_t *document, size_t *length)
{
    char *text = alloc_check(json_dumps(document, JSON_INDENT(1)));
    *length = strlen(text) - strlen("\n}");
    return text;
}

bool checksum_write_file(const char *path, json_t *document, unsigned flags, struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *members = dump_members(document, &length);
    json_decref(document);
    SCOPED_FREE char *text = string_format("%.*s" BEFORE_DIGITS DIGITS AFTER_DIGITS, (int)length,
                                           members, bytes_hash(members, length));
    return file_write(path, text, length + ENDING_LENGTH, flags, error);
}

static bool is_checksum_of(const char *stated, const char *members, size_t length)
{
    char digits[DIGIT_COUNT + 1];
    snprintf(digits, sizeof digits, DIGITS, bytes_hash(members, length));
    return text_equal(stated, digits);
}

static enum checksum_state verify(json_t *document, const char *text, size_t length)
{
    json_auto_t *member = json_incref(json_object_get(document, KEY));
    if (!member)
        return CHECKSUM_ABSENT;
    const char *stated = json_string_value(member);
    /* Laying a document out costs more than parsing it, and an untouched file needs none. */
    if (length > ENDING_LENGTH && is_checksum_of(stated, text, length - ENDING_LENGTH) &&
        strncmp(text + length - ENDING_LENGTH, BEFORE_DIGITS, strlen(BEFORE_DIGITS)) == 0)
        return CHECKSUM_RIGHT;
    json_object_del(document, KEY);
    SCOPED_FREE char *members = dump_members(document, &length);
    return is_checksum_of(stated, members, length) ? CHECKSUM_RIGHT : CHECKSUM_WRONG;
}

json_t *checksum_read_file(const char *path, size_t limit, struct checksum_file *file,
                           struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *text = text_read(path, limit, &length, error);
    json_t *document = text ? json_read_text(text, length, path, error) : NULL;
    if (document)
        *file = (struct checksum_file){verify(document, text, length), bytes_hash(text, length)};
    return document;
}
