#include "collator/import/recall.h"

#include "schemas/importers/reader.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Which way the files and their benchmarks were laid out shows in where the samples came from. */
static bool benchmarks_are_arms(const struct dataset *data, const struct importer *format)
{
    if (data->arm_count == 1)
        return data->cell_count == 1 && format->lists_arms;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        const char *source = NULL;
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            const struct dataset_launch *launch = dataset_first_launch(&data->cells[cell], arm);
            if (launch && source)
                return strcmp(source, launch->source) == 0;
            source = launch ? launch->source : source;
        }
    }
    return false;
}

static bool add_benchmark(struct imported_file *file, const char *name, const struct dataset *data,
                          const struct dataset_cell *cell, size_t arm, struct error *error)
{
    if (!dataset_first_launch(cell, arm))
        return true;
    struct imported_benchmark *benchmark = reader_benchmark(file, name, error);
    bool added = benchmark != NULL;
    for (size_t rep = 0; added && rep < cell->rep_count; rep++) {
        const struct dataset_launch *launch = cell->reps[rep].launches[arm];
        added = !launch || reader_keep(file, &file->commit, launch->commit, error);
        for (size_t i = 0; added && launch && i < launch->value_count; i++) {
            const struct dataset_value *value = &launch->values[i];
            added = reader_add(file, benchmark, data->metrics[value->metric].name,
                               value->is_integer ? (double)value->integer : value->real,
                               READER_SAMPLE, error);
        }
    }
    return added;
}

static bool fill_file(struct imported_file *file, const struct dataset *data, struct error *error)
{
    if (data->paired)
        return error_set(error, STATUS_BAD_INPUT,
                         "run %s was measured by evenarm; only an import can be the baseline of "
                         "another",
                         data->run);
    bool across = benchmarks_are_arms(data, file->format);
    bool filled = true;
    for (size_t i = 0; filled && i < (across ? data->arm_count : data->cell_count); i++) {
        const struct dataset_cell *cell = &data->cells[across ? data->cell_count - 1 : i];
        size_t arm = across ? i : data->arm_count - 1;
        filled =
            add_benchmark(file, across ? data->arms[arm].name : cell->name, data, cell, arm, error);
    }
    return filled && (file->benchmark_count > 0 ||
                      error_set(error, STATUS_BAD_INPUT, "run %s holds no samples", data->run));
}

struct imported_file *recall_last_file(const struct dataset *data, const struct importer *format,
                                       struct error *error)
{
    struct imported_file *file = xcalloc(1, sizeof *file);
    *file = (struct imported_file){.format = format, .index = json_object()};
    if (fill_file(file, data, error))
        return file;
    imported_file_destroy(file);
    return NULL;
}
