#include "schemas/importers/importer.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct importer *const formats[] = {
    &importer_hyperfine,
    &importer_pytest_benchmark,
    &importer_google_benchmark,
};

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
    SCOPED_FREE char *text = text_read(path, IMPORTED_FILE_LIMIT, &length, error);
    return text ? imported_json_parse(text, length, path, error) : NULL;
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

static const struct importer *format_of(const json_t *document)
{
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        if (formats[i]->matches(document))
            return formats[i];
    return NULL;
}

bool importer_check_name(const struct importer *format, const json_t *document, struct error *error)
{
    const struct importer *found = format_of(document);
    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "it was not written by %s", format->name);
    return found == format || error_set(error, STATUS_BAD_INPUT, "it was written by %s, not by %s",
                                        found->name, format->name);
}

static bool fill_file(struct imported_file *file, const json_t *document, struct error *error)
{
    file->format = format_of(document);
    if (json_is_array(document) && format_of(json_array_get(document, 0)))
        return error_set(error, STATUS_BAD_INPUT,
                         "it is a list of documents; give each run a file of its own");
    if (!file->format)
        return error_set(error, STATUS_BAD_INPUT,
                         "not the JSON of hyperfine (--export-json), Google Benchmark "
                         "(--benchmark_out) or pytest-benchmark (--benchmark-json)");
    if (!file->format->read(document, file, error))
        return false;
    return file->benchmark_count > 0 || error_set(error, STATUS_BAD_INPUT, "it holds no benchmark");
}

struct imported_file *imported_file_create(const json_t *document,
                                           const struct imported_options *options,
                                           struct error *error)
{
    struct imported_file *file = xcalloc(1, sizeof *file);
    file->options = *options;
    if (fill_file(file, document, error))
        return file;
    imported_file_destroy(file);
    return NULL;
}

void imported_file_destroy(struct imported_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->benchmark_count; i++) {
        for (size_t j = 0; j < file->benchmarks[i].series_count; j++)
            free(file->benchmarks[i].series[j].values);
        free(file->benchmarks[i].series);
    }
    free(file->benchmarks);
    string_map_release(&file->names);
    arena_release(&file->arena);
    free(file);
}

const struct imported_benchmark *imported_file_find(const struct imported_file *file,
                                                    const char *name)
{
    size_t index = string_map_find(&file->names, name);
    return index == STRING_MAP_NONE ? NULL : &file->benchmarks[index];
}

const struct imported_series *imported_benchmark_find(const struct imported_benchmark *benchmark,
                                                      const char *metric)
{
    for (size_t i = 0; i < benchmark->series_count; i++)
        if (strcmp(benchmark->series[i].metric, metric) == 0)
            return &benchmark->series[i];
    return NULL;
}
