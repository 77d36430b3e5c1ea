/* Names the cause when a file is not a tool's JSON but something that users mistake for it. */
#include "schemas/importers/importer.h"

#include "schemas/util/array.h"

#include <string.h>

#define HOW_TO_EXPORT                                                              \
    "write JSON with hyperfine --export-json, Google Benchmark's --benchmark_out " \
    "or pytest --benchmark-json"

bool importer_check_uncompressed(const char *bytes, const char *name, struct error *error)
{
    static const char *const formats[][3] = {
        {"\x1F\x8B", "gzip", "zcat"},      {"\x28\xB5\x2F\xFD", "zstd", "zstdcat"},
        {"\xFD\x37zXZ", "xz", "xzcat"},    {"BZh", "bzip2", "bzcat"},
        {"PK\x03\x04", "zip", "unzip -p"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        if (strncmp(bytes, formats[i][0], strlen(formats[i][0])) == 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: it is compressed with %s; unpack it, or pipe `%s` to "
                             "`evenarm import -`",
                             name, formats[i][1], formats[i][2]);
    return true;
}

/* The cause for a text that does not start as JSON does. */
static const char *cause_in_other_text(const char *text)
{
    if (strstr(text, "\"benchmarks\"") || strstr(text, "\"results\""))
        return "there is text before the JSON, such as the program's own output; have the tool "
               "write a file of its own, with --benchmark_out=FILE, --export-json FILE or "
               "--benchmark-json=FILE";
    if (strstr(text, "command,mean,") || strstr(text, "name,iterations,") ||
        strstr(text, "name,min,"))
        return "it is a tool's CSV, which is not read; " HOW_TO_EXPORT;
    return "it is not JSON, but perhaps a table or a log; " HOW_TO_EXPORT;
}

static const char *cause_in_json(const char *text)
{
    json_error_t fault;
    json_auto_t *first = json_loads(text, JSON_DISABLE_EOF_CHECK, &fault);
    if (!first && json_error_code(&fault) == json_error_premature_end_of_input)
        return "the file ends early; the tool may have crashed or been stopped";
    if (!first)
        return strstr(text, "\"context\"")
                   ? "if the program's own output is mixed in, write the JSON with "
                     "--benchmark_out=FILE"
                   : NULL;
    const char *rest = text + fault.position;
    rest += strspn(rest, " \t\n");
    if (*rest == '{')
        return "a second JSON document starts here; give each run a file of its own";
    return *rest ? "there is text after the JSON; have the tool write a file of its own" : NULL;
}

void importer_explain_syntax(const char *text, const char *name, struct error *error)
{
    const char *start = text + strspn(text, " \t\n");
    const char *inside = *start ? start + 1 + strspn(start + 1, " \t\n") : start;
    bool starts_as_json = *start == '{' || (*start == '[' && *inside == '{');
    if (!starts_as_json) {
        error_format(error, STATUS_BAD_INPUT, "%s: %s", name,
                     *start ? cause_in_other_text(start)
                            : "it is empty; the tool may have failed, or run no benchmark");
        return;
    }
    const char *cause = cause_in_json(text);
    struct error syntax = *error;
    if (cause)
        error_format(error, syntax.status, "%s: %s", syntax.message, cause);
}
