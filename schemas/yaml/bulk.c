#include "schemas/yaml/bulk.h"

#include "schemas/util/text.h"
#include "schemas/yaml/yaml.h"

#include <string.h>

bool bulk_check(const char *text, const char *name, struct error *error)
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
