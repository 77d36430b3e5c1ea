#include "schemas/foreign/foreign.h"

#include "schemas/base/array.h"

#include <stdlib.h>
#include <string.h>

static const struct foreign_format *const formats[] = {
    &foreign_hyperfine,
    &foreign_pytest_benchmark,
    &foreign_google_benchmark,
};

static const struct foreign_format *format_of(const json_t *document)
{
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        if (formats[i]->matches(document))
            return formats[i];
    return NULL;
}

bool foreign_format_check(const struct foreign_format *format, const json_t *document,
                          struct error *error)
{
    const struct foreign_format *found = format_of(document);
    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "it was not written by %s", format->name);
    return found == format || error_set(error, STATUS_BAD_INPUT, "it was written by %s, not by %s",
                                        found->name, format->name);
}

static bool fill_file(struct foreign_file *file, const json_t *document,
                      const struct foreign_options *options, struct error *error)
{
    file->index = json_object();
    if (!file->index)
        return error_no_memory(error);
    file->format = format_of(document);
    if (!file->format)
        return error_set(error, STATUS_BAD_INPUT,
                         "not the JSON of hyperfine (--export-json), Google Benchmark "
                         "(--benchmark_out) or pytest-benchmark (--benchmark-json)");
    if (!file->format->read(document, options, file, error))
        return false;
    return file->benchmark_count > 0 || error_set(error, STATUS_BAD_INPUT, "it holds no benchmark");
}

struct foreign_file *foreign_file_create(const json_t *document,
                                         const struct foreign_options *options, struct error *error)
{
    struct foreign_file *file = calloc(1, sizeof *file);
    if (file ? fill_file(file, document, options, error) : error_no_memory(error))
        return file;
    foreign_file_destroy(file);
    return NULL;
}

void foreign_file_destroy(struct foreign_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->benchmark_count; i++) {
        for (size_t j = 0; j < file->benchmarks[i].series_count; j++)
            free(file->benchmarks[i].series[j].values);
        free(file->benchmarks[i].series);
    }
    free(file->benchmarks);
    json_decref(file->index);
    arena_release(&file->arena);
    free(file);
}

const struct foreign_benchmark *foreign_file_find(const struct foreign_file *file, const char *name)
{
    const json_t *place = json_object_get(file->index, name);
    return place ? &file->benchmarks[json_integer_value(place)] : NULL;
}

const struct foreign_series *foreign_benchmark_find(const struct foreign_benchmark *benchmark,
                                                    const char *metric)
{
    for (size_t i = 0; i < benchmark->series_count; i++)
        if (strcmp(benchmark->series[i].metric, metric) == 0)
            return &benchmark->series[i];
    return NULL;
}
