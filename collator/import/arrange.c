#include "collator/import/arrange.h"

#include "collator/data/builder.h"
#include "schemas/util/string_map.h"

struct table_of_files {
    const struct import_file *files;
    size_t file_count;
    struct string_map benchmarks;
    bool files_are_arms;
    bool is_one_command; /* every file holds one command, and they meet in one cell */
    struct dataset_builder *builder;
};

/* Two builds of a program have two paths, so their commands are not expected to be equal. */
static bool holds_one_command_each(const struct arrangement *arrangement)
{
    for (size_t i = 0; i < arrangement->file_count; i++) {
        const struct imported_file *contents = arrangement->files[i].contents;
        if (!contents->format->lists_arms || contents->benchmark_count != 1)
            return false;
    }
    return true;
}

static bool files_are_arms(const struct arrangement *arrangement)
{
    if (arrangement->arms != IMPORT_ARMS_DEFAULT)
        return arrangement->arms == IMPORT_ARMS_FILES;
    const struct imported_file *first = arrangement->files[0].contents;
    return arrangement->file_count > 1 || !first->format->lists_arms ||
           first->benchmark_count > ARRANGE_MAX_ARMS;
}

static size_t arm_count(const struct table_of_files *table)
{
    return table->files_are_arms ? table->file_count : table->benchmarks.count;
}

static size_t cell_count(const struct table_of_files *table)
{
    return table->files_are_arms ? table->benchmarks.count : table->file_count;
}

static const struct import_file *file_at(const struct table_of_files *table, size_t cell,
                                         size_t arm)
{
    return &table->files[table->files_are_arms ? arm : cell];
}

/* Returns the benchmark for this cell and arm, or NULL if its file lacks it. */
static const struct imported_benchmark *benchmark_at(const struct table_of_files *table,
                                                     size_t cell, size_t arm)
{
    const struct imported_file *contents = file_at(table, cell, arm)->contents;
    if (table->is_one_command)
        return contents->benchmarks;
    return imported_file_find(contents,
                              table->benchmarks.texts[table->files_are_arms ? cell : arm]);
}

static size_t sample_count(const struct imported_benchmark *benchmark)
{
    size_t most = 0;
    for (size_t i = 0; benchmark && i < benchmark->series_count; i++)
        most = benchmark->series[i].count > most ? benchmark->series[i].count : most;
    return most;
}

static size_t rep_count(const struct table_of_files *table, size_t cell)
{
    size_t most = 0;
    for (size_t arm = 0; arm < arm_count(table); arm++) {
        size_t count = sample_count(benchmark_at(table, cell, arm));
        most = count > most ? count : most;
    }
    return most;
}

/* A benchmark without samples is listed too, so that the next does not silently become the
 * baseline. */
static void list_benchmarks(struct table_of_files *table)
{
    for (size_t i = 0; i < (table->is_one_command ? 1 : table->file_count); i++) {
        const struct imported_file *contents = table->files[i].contents;
        for (size_t j = 0; j < contents->benchmark_count; j++)
            string_map_add(&table->benchmarks, contents->benchmarks[j].name);
    }
}

static bool check_size(const struct table_of_files *table, struct error *error)
{
    if (arm_count(table) > ARRANGE_MAX_ARMS)
        return error_set(error, STATUS_BAD_INPUT, "%zu arms are more than the limit of %d",
                         arm_count(table), ARRANGE_MAX_ARMS);
    if (cell_count(table) > ARRANGE_MAX_CELLS)
        return error_set(error, STATUS_BAD_INPUT, "%zu benchmarks are more than the limit of %d",
                         cell_count(table), ARRANGE_MAX_CELLS);
    size_t samples = 0;
    for (size_t cell = 0; cell < cell_count(table) && samples <= ARRANGE_MAX_SAMPLES; cell++)
        samples += rep_count(table, cell) * arm_count(table);
    return samples <= ARRANGE_MAX_SAMPLES ||
           error_set(error, STATUS_BAD_INPUT,
                     "more than the limit of %d samples; import fewer files at once",
                     ARRANGE_MAX_SAMPLES);
}

static struct dataset_value value_of(const struct imported_series *series, size_t sample,
                                     size_t metric)
{
    struct dataset_value value = {.metric = (uint32_t)metric, .real = series->values[sample]};
    value.is_integer = imported_is_count(series->metric, value.real);
    if (value.is_integer)
        value.integer = (int64_t)series->values[sample];
    return value;
}

static bool add_samples(struct table_of_files *table, size_t cell, size_t arm, struct error *error)
{
    const struct imported_benchmark *benchmark = benchmark_at(table, cell, arm);
    const struct import_file *file = file_at(table, cell, arm);
    if (!benchmark)
        return true;
    size_t metrics[IMPORTED_METRIC_LIMIT] = {0};
    for (size_t i = 0; i < benchmark->series_count; i++) {
        metrics[i] = dataset_builder_metric(table->builder, benchmark->series[i].metric, NULL);
        if (metrics[i] >= ARRANGE_MAX_METRICS)
            return error_set(error, STATUS_BAD_INPUT, "%s: more than the limit of %d metrics",
                             file->path, ARRANGE_MAX_METRICS);
    }

    struct dataset_value values[IMPORTED_METRIC_LIMIT];
    struct dataset_launch launch = {.cell = cell,
                                    .arm = arm,
                                    .source = file->path,
                                    .commit = file->contents->commit,
                                    .values = values};
    for (size_t sample = 0, count = sample_count(benchmark); sample < count; sample++) {
        launch.rep = (int)sample;
        launch.value_count = 0;
        for (size_t i = 0; i < benchmark->series_count; i++)
            if (sample < benchmark->series[i].count)
                values[launch.value_count++] = value_of(&benchmark->series[i], sample, metrics[i]);
        dataset_builder_launch(table->builder, &launch, true);
    }
    return true;
}

static bool fill_builder(struct table_of_files *table, struct error *error)
{
    const char *const *benchmarks = table->benchmarks.texts;
    for (size_t arm = 0; arm < arm_count(table); arm++)
        dataset_builder_arm(table->builder,
                            table->files_are_arms ? table->files[arm].label : benchmarks[arm],
                            arm == 0 ? DATASET_NONE : 0, false);
    for (size_t cell = 0; cell < cell_count(table); cell++) {
        dataset_builder_cell(table->builder,
                             table->files_are_arms ? benchmarks[cell] : table->files[cell].label,
                             rep_count(table, cell), NULL, 0);
        for (size_t arm = 0; arm < arm_count(table); arm++)
            if (!add_samples(table, cell, arm, error))
                return false;
    }
    return true;
}

struct dataset *arrange_samples(const struct arrangement *arrangement, struct error *error)
{
    struct table_of_files table = {
        .files = arrangement->files,
        .file_count = arrangement->file_count,
        .files_are_arms = files_are_arms(arrangement),
        .builder = dataset_builder_create(arrangement->run, arrangement->name, arrangement->started,
                                          false),
    };
    table.is_one_command = table.files_are_arms && holds_one_command_each(arrangement);
    list_benchmarks(&table);
    bool ok = check_size(&table, error) && fill_builder(&table, error);
    string_map_release(&table.benchmarks);
    struct dataset *data = dataset_builder_finish(table.builder);
    if (ok)
        return data;
    dataset_destroy(data);
    return NULL;
}
