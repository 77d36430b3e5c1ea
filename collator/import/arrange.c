#include "collator/import/arrange.h"

#include "collator/data/builder.h"
#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <string.h>

struct table_of_files {
    const struct import_file *files;
    size_t file_count;
    struct string_map benchmarks;
    bool files_are_arms;
    bool is_one_command; /* every file holds one command, and they meet in one cell */
    /* If not 0, the one file is a scan: this many commands, the arms, at each of several values of
     * their parameters, the cells. */
    size_t scanned_commands;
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

/* hyperfine runs all of its commands, in order, at one value of the parameters before the next. */
static size_t count_scanned_commands(const struct imported_file *file)
{
    const struct imported_benchmark *all = file->benchmarks;
    size_t commands = 1;
    while (commands < file->benchmark_count && text_equal(all[commands].variant, all->variant))
        commands++;
    if (commands == 1 || commands == file->benchmark_count || file->benchmark_count % commands)
        return 0;
    SCOPED(string_map_release) struct string_map cells = {0};
    for (size_t i = 0; i < file->benchmark_count; i++)
        if (!all[i].variant || string_map_add(&cells, all[i].variant) != i / commands)
            return 0;
    return commands;
}

static size_t arm_count(const struct table_of_files *table)
{
    if (table->scanned_commands)
        return table->scanned_commands;
    return table->files_are_arms ? table->file_count : table->benchmarks.count;
}

static size_t cell_count(const struct table_of_files *table)
{
    if (table->scanned_commands)
        return table->benchmarks.count / table->scanned_commands;
    return table->files_are_arms ? table->benchmarks.count : table->file_count;
}

static const struct import_file *file_at(const struct table_of_files *table, size_t cell,
                                         size_t arm)
{
    if (table->scanned_commands)
        return table->files;
    return &table->files[table->files_are_arms ? arm : cell];
}

/* Returns the benchmark for this cell and arm, or NULL if its file lacks it. */
static const struct imported_benchmark *benchmark_at(const struct table_of_files *table,
                                                     size_t cell, size_t arm)
{
    const struct imported_file *contents = file_at(table, cell, arm)->contents;
    if (table->scanned_commands)
        return &contents->benchmarks[cell * table->scanned_commands + arm];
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

    struct dataset_setting config[3];
    size_t config_count = 0;
    if (table->scanned_commands)
        config[config_count++] = (struct dataset_setting){ARRANGE_KEY_BENCHMARK, benchmark->name};
    if (benchmark->variant)
        config[config_count++] = (struct dataset_setting){ARRANGE_KEY_VARIANT, benchmark->variant};
    if (benchmark->is_repeated)
        config[config_count++] = (struct dataset_setting){ARRANGE_KEY_REPEATED, "true"};

    struct dataset_value values[IMPORTED_METRIC_LIMIT];
    struct dataset_launch launch = {.cell = cell,
                                    .arm = arm,
                                    .source = file->path,
                                    .commit = file->contents->commit,
                                    .values = values,
                                    .config = config,
                                    .config_count = config_count};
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

/* The length of a scanned command, without the parameters that its importer may have appended. */
static size_t command_length(const struct imported_benchmark *benchmark)
{
    SCOPED_FREE char *appended = string_format(" (%s)", benchmark->variant);
    return strlen(benchmark->name) -
           (text_ends_with(benchmark->name, appended) ? strlen(appended) : 0);
}

/* A scanned command, with * for the words that change with its parameters. The caller frees it. */
static char *scanned_command(const struct table_of_files *table, size_t arm)
{
    const char *first = benchmark_at(table, 0, arm)->name;
    size_t length = command_length(benchmark_at(table, 0, arm));
    size_t head = length;
    size_t tail = length;
    bool varies = false;
    for (size_t cell = 1; cell < cell_count(table); cell++) {
        const char *other = benchmark_at(table, cell, arm)->name;
        size_t other_length = command_length(benchmark_at(table, cell, arm));
        size_t shortest = length < other_length ? length : other_length;
        size_t same = 0;
        while (same < shortest && first[same] == other[same])
            same++;
        varies |= same < length || same < other_length;
        head = same < head ? same : head;
        same = 0;
        while (same < shortest && first[length - 1 - same] == other[other_length - 1 - same])
            same++;
        tail = same < tail ? same : tail;
    }
    if (!varies)
        return xstrndup(first, length);
    tail = tail < length - head ? tail : length - head;
    while (head > 0 && !strchr(" =/_-", first[head - 1]))
        head--;
    while (tail > 0 && !strchr(" =/_-", first[length - tail]))
        tail--;
    return string_format("%.*s*%.*s", (int)head, first, (int)tail, first + length - tail);
}

static void add_arms(struct table_of_files *table)
{
    SCOPED(string_map_release) struct string_map names = {0};
    for (size_t arm = 0; arm < arm_count(table); arm++) {
        SCOPED(buffer_release) struct buffer name = {0};
        SCOPED_FREE char *command = table->scanned_commands ? scanned_command(table, arm) : NULL;
        buffer_puts(&name, command                 ? command
                           : table->files_are_arms ? table->files[arm].label
                                                   : table->benchmarks.texts[arm]);
        while (string_map_add(&names, buffer_text(&name)) < arm)
            buffer_printf(&name, " #%zu", arm + 1);
        dataset_builder_arm(table->builder, buffer_text(&name), arm == 0 ? DATASET_NONE : 0, false);
    }
}

static const char *cell_name(const struct table_of_files *table, size_t cell)
{
    if (table->scanned_commands)
        return benchmark_at(table, cell, 0)->variant;
    return table->files_are_arms ? table->benchmarks.texts[cell] : table->files[cell].label;
}

static bool fill_builder(struct table_of_files *table, struct error *error)
{
    add_arms(table);
    for (size_t cell = 0; cell < cell_count(table); cell++) {
        dataset_builder_cell(table->builder, cell_name(table, cell), rep_count(table, cell), NULL,
                             0);
        for (size_t arm = 0; arm < arm_count(table); arm++)
            if (!add_samples(table, cell, arm, error))
                return false;
    }
    return true;
}

/* Why two files' benchmarks of one name may be different things, or NULL. */
static const char *find_mismatch(const struct table_of_files *table, size_t cell, size_t arm,
                                 struct arena *arena)
{
    const struct imported_benchmark *baseline = benchmark_at(table, cell, 0);
    const struct imported_benchmark *other = benchmark_at(table, cell, arm);
    if (!baseline || !other)
        return NULL;
    const struct import_file *first = table->files;
    const struct import_file *second = &table->files[arm];
    if (first->contents->format != second->contents->format)
        return arena_printf(arena, "%s is from %s, but %s from %s", first->path,
                            first->contents->format->name, second->path,
                            second->contents->format->name);
    if (baseline->is_repeated || other->is_repeated)
        return arena_printf(arena, "%s gives one name to several benchmarks",
                            baseline->is_repeated ? first->path : second->path);
    if (baseline->variant && other->variant && strcmp(baseline->variant, other->variant) != 0)
        return arena_printf(arena, "it has %s in %s, but %s in %s", baseline->variant, first->path,
                            other->variant, second->path);
    return NULL;
}

static void refuse_mismatches(const struct table_of_files *table, struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 1; arm < data->arm_count; arm++)
            data->cells[cell].series[arm].refusal = find_mismatch(table, cell, arm, &data->arena);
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
    const struct imported_file *first = table.files->contents;
    if (table.file_count == 1 && first->format->lists_arms &&
        arrangement->arms == IMPORT_ARMS_DEFAULT)
        table.scanned_commands = count_scanned_commands(first);
    list_benchmarks(&table);
    bool ok = check_size(&table, error) && fill_builder(&table, error);
    struct dataset *data = dataset_builder_finish(table.builder);
    if (ok && table.files_are_arms && !table.scanned_commands && !arrangement->trust_names)
        refuse_mismatches(&table, data);
    string_map_release(&table.benchmarks);
    if (ok)
        return data;
    dataset_destroy(data);
    return NULL;
}
