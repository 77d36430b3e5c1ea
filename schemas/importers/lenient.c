/* JSON as other tools write it. */
#include "schemas/importers/importer.h"

#include "schemas/util/array.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The length of the NaN or infinity that `text` starts with, or 0. */
static size_t non_finite_length(const char *text)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *text == '-';
    for (size_t i = 0; i < ARRAY_COUNT(words); i++)
        if (strncasecmp(text + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

json_t *imported_json_parse(char *text, size_t length, const char *name, struct error *error)
{
    bool in_string = false;
    for (size_t at = 0; at < length; at++) {
        if (text[at] == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += text[at] == '\\';
        } else if (strchr("-nNiI", text[at])) {
            /* "null" would not fit in the place of "NaN", and later columns must stay right. */
            size_t width = non_finite_length(text + at);
            memset(text + at, ' ', width);
            if (width > 0) {
                text[at] = '[';
                text[at + 1] = ']';
            }
        }
    }
    return json_read_text(text, length, name, error);
}

json_t *imported_json_read(const char *path, struct error *error)
{
    size_t length = 0;
    char *text = text_read(path, IMPORTED_FILE_LIMIT, &length, error);
    json_t *document = text ? imported_json_parse(text, length, path, error) : NULL;
    free(text);
    return document;
}

bool imported_json_number(const json_t *value, double *number)
{
    if (json_is_string(value))
        return number_parse_real(json_string_value(value), number);
    *number = json_number_value(value);
    return json_is_number(value);
}

bool imported_is_count(const char *metric, double value)
{
    const char *unit = strrchr(metric, '_');
    return value == floor(value) && fabs(value) <= 0x1p53 &&
           !(unit && strcmp(unit, "_seconds") == 0);
}
