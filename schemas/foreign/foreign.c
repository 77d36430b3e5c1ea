#include "schemas/foreign/foreign.h"

#include "schemas/base/array.h"

#include <stdlib.h>
#include <string.h>

static const struct foreign_format *const formats[] = {
    &foreign_hyperfine,
    &foreign_pytest_benchmark,
    &foreign_google_benchmark,
};

static const struct foreign_format *
choose_format(const json_t *document, const struct foreign_format *wanted, struct error *error)
{
    const struct foreign_format *found = NULL;
    for (size_t i = 0; !found && i < ARRAY_COUNT(formats); i++)
        if (formats[i]->matches(document))
            found = formats[i];

    if (wanted && found && found != wanted)
        error_format(error, STATUS_BAD_INPUT, "written by %s, not by %s", found->name,
                     wanted->name);
    else if (wanted && !found)
        error_format(error, STATUS_BAD_INPUT, "not written by %s", wanted->name);
    else if (!found)
        error_format(error, STATUS_BAD_INPUT,
                     "not the JSON of hyperfine (--export-json), Google Benchmark "
                     "(--benchmark_out) or pytest-benchmark (--benchmark-json)");
    else
        return found;
    return NULL;
}

static bool fill_file(struct foreign_file *file, const json_t *document, const char *name,
                      const struct foreign_options *options, struct error *error)
{
    file->name = arena_strdup(&file->arena, name);
    file->index = json_object();
    if (!file->name || !file->index)
        return error_no_memory(error);
    file->format = choose_format(document, options->format, error);
    if (!file->format || !file->format->read(document, options, file, error))
        return false;
    return file->benchmark_count > 0 || error_set(error, STATUS_BAD_INPUT, "it holds no benchmark");
}

struct foreign_file *foreign_file_create(const json_t *document, const char *name,
                                         const struct foreign_options *options, struct error *error)
{
    struct foreign_file *file = calloc(1, sizeof *file);
    if (file ? fill_file(file, document, name, options, error) : error_no_memory(error))
        return file;
    error_format_prefix(error, "%s", name);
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
