#include "collator/import/import.h"

#include "collator/check/check.h"
#include "collator/import/arrange.h"
#include "collator/reference.h"
#include "collator/render/render.h"
#include "collator/store/store.h"
#include "schemas/importers/reader.h"
#include "schemas/record/record.h"
#include "schemas/util/alloc.h"
#include "schemas/util/random.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define END_OF_TIME "9999"

struct import {
    const struct import_options *options;
    struct import_file slots[1 + IMPORT_MAX_FILES]; /* the first is for `against` */
    struct import_file *files;                      /* the others */
    size_t file_count;
    uint64_t hash; /* of the files and options; it becomes the run's id */
    struct arena arena;
};

static void hash_text(struct import *import, const char *text)
{
    import->hash = random_mix(import->hash + bytes_hash(text, strlen(text)));
}

static bool is_label_taken(const struct import *import, const char *label)
{
    for (size_t i = 0; i < import->file_count; i++)
        if (strcmp(import->files[i].label, label) == 0)
            return true;
    return false;
}

/* The file's name without ".json", or its path where the name alone would not tell it apart. */
static char *default_label(struct import *import, const char *path)
{
    if (strcmp(path, "-") == 0)
        return arena_strdup(&import->arena, "stdin");
    const char *name = basename(path);
    size_t namesakes = 0;
    for (size_t i = 0; i < import->options->path_count; i++)
        namesakes += strcmp(basename(import->options->paths[i]), name) == 0;
    name = namesakes > 1 ? path : name;
    const char *dot = strrchr(name, '.');
    bool has_ending = dot && dot > basename(path) && strcmp(dot, ".json") == 0;
    return arena_strndup(&import->arena, name, has_ending ? (size_t)(dot - name) : strlen(name));
}

static const char *next_label(struct import *import, const char *path)
{
    size_t index = import->file_count;
    char *label = index < import->options->label_count
                      ? arena_strdup(&import->arena, import->options->labels[index])
                      : default_label(import, path);
    text_make_valid(label);
    while (is_label_taken(import, label))
        label = arena_printf(&import->arena, "%s #%zu", label, index + 1);
    return label;
}

static char *read_text(const char *path, size_t *length, struct error *error)
{
    size_t size = 0;
    SCOPED_FREE char *bytes = file_read(path, IMPORTED_FILE_LIMIT, &size, error);
    if (!bytes || !importer_check_uncompressed(bytes, path, error))
        return NULL;
    return text_decode(bytes, size, path, length, error);
}

static bool read_file(struct import *import, const char *path, struct error *error)
{
    struct import_file file = {.path = path, .label = next_label(import, path)};
    bool is_piped = strcmp(path, "-") == 0;
    size_t length = 0;
    SCOPED_FREE char *text = read_text(is_piped ? "/dev/stdin" : path, &length, error);
    if (!text)
        return false;
    path = is_piped ? "standard input" : path;
    hash_text(import, file.label);
    hash_text(import, text);
    json_auto_t *document = imported_json_parse(text, length, path, error);
    if (!document) {
        importer_explain_syntax(text, path, error);
        return false;
    }
    struct imported_options options = {.keep_failed = import->options->keep_failed};
    file.contents = imported_file_create(document, &options, error);
    if (!file.contents)
        return error_prefix(error, "%s", path);
    import->files[import->file_count++] = file;
    return true;
}

/* When the last file was measured, in UTC; now, if it does not say. A time without a zone is taken
 * as UTC. */
static struct timestamp start_time(const struct import *import)
{
    const char *written = import->files[import->file_count - 1].contents->started;
    struct tm parts = {0};
    const char *rest = written ? strptime(written, "%Y-%m-%d", &parts) : NULL;
    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    struct timestamp stamp = timestamp_now();
    if (!rest)
        return stamp;
    struct tm zone = {0};
    strptime(rest + strspn(rest, ".0123456789"), "%z", &zone);
    time_t seconds = timegm(&parts) - zone.tm_gmtoff;
    if (gmtime_r(&seconds, &parts))
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S.000000Z", &parts);
    return stamp;
}

static struct dataset *read_files(struct import *import, struct error *error)
{
    const struct import_options *options = import->options;
    for (size_t i = 0; i < options->path_count; i++)
        if (!read_file(import, options->paths[i], error))
            return NULL;

    const char *name = options->name ? options->name : import->files[0].contents->format->name;
    hash_text(import, name);
    import->hash = random_mix(import->hash + 2 * (uint64_t)options->arms + options->keep_failed);
    struct timestamp started = start_time(import);
    struct arrangement arrangement = {
        .files = import->files,
        .file_count = import->file_count,
        .arms = options->arms,
        .run = arena_printf(&import->arena, "import-%016" PRIx64, import->hash),
        .name = name,
        .started = started.text,
        .trust_names = options->trust_names,
    };
    return arrange_samples(&arrangement, error);
}

static bool store_report(const struct import *import, const struct report *report,
                         struct error *error)
{
    SCOPED(buffer_release) struct buffer origin = {0};
    for (size_t i = 0; i < import->file_count; i++) {
        buffer_puts(&origin, i ? " " : "");
        buffer_put_shell_word(&origin, import->files[i].path);
    }
    struct store *store = store_open(import->options->database, STORE_WRITE, error);
    bool ok = store && store_import(store, report->data, buffer_text(&origin), error) &&
              store_save_report(store, report, report_verdict(report), error);
    store_close(store);
    return ok;
}

/* Takes over `data`, which is NULL after a failure. `earlier` is the stored run that the first
 * file was rebuilt from, or NULL. */
static struct report *judge_files(struct dataset *data, const struct import_file *files,
                                  size_t count, const struct dataset *earlier)
{
    if (!data)
        return NULL;
    struct report *report = xcalloc(1, sizeof *report);
    report->data = data;
    if (earlier)
        reference_check_stored(earlier, report);
    check_report(report, NULL, NULL);
    import_add_findings(report, files, count);
    return report;
}

/* Returns true if the stored run's arms were benchmarks of one file, judged by whether two arms of
 * a cell have the same source. */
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

/* A setting that arrange_samples() stored with the arm's samples, or NULL. */
static const char *stored_setting(const struct dataset_cell *cell, size_t arm, const char *key)
{
    const struct dataset_launch *launch = dataset_first_launch(cell, arm);
    return launch ? dataset_find_setting(launch->config, launch->config_count, key) : NULL;
}

static bool add_benchmark(struct imported_file *file, const char *name, const struct dataset *data,
                          const struct dataset_cell *cell, size_t arm, struct error *error)
{
    if (!dataset_first_launch(cell, arm))
        return true;
    struct imported_benchmark *benchmark = reader_benchmark(file, name);
    reader_keep(file, &benchmark->variant, stored_setting(cell, arm, ARRANGE_KEY_VARIANT));
    benchmark->is_repeated = stored_setting(cell, arm, ARRANGE_KEY_REPEATED) != NULL;
    for (size_t rep = 0; rep < cell->rep_count; rep++) {
        const struct dataset_launch *launch = cell->reps[rep].launches[arm];
        if (!launch)
            continue;
        reader_keep(file, &file->commit, launch->commit);
        for (size_t i = 0; i < launch->value_count; i++) {
            const struct dataset_value *value = &launch->values[i];
            if (!reader_add(file, benchmark, data->metrics[value->metric].name,
                            value->is_integer ? (double)value->integer : value->real, READER_SAMPLE,
                            error))
                return false;
        }
    }
    return true;
}

/* Adds nothing unless the run was a scan of several commands over parameters. */
static bool add_scanned(struct imported_file *file, const struct dataset *data, struct error *error)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            const char *name = stored_setting(&data->cells[cell], arm, ARRANGE_KEY_BENCHMARK);
            if (name && !add_benchmark(file, name, data, &data->cells[cell], arm, error))
                return false;
        }
    }
    return true;
}

static bool fill_file(struct imported_file *file, const struct dataset *data, struct error *error)
{
    if (data->paired)
        return error_set(error, STATUS_BAD_INPUT,
                         "run %s was measured by evenarm; only an import can be the baseline of "
                         "another",
                         data->run);
    if (!add_scanned(file, data, error))
        return false;
    if (file->benchmark_count > 0)
        return true;
    bool across = benchmarks_are_arms(data, file->format);
    for (size_t i = 0; i < (across ? data->arm_count : data->cell_count); i++) {
        const struct dataset_cell *cell = &data->cells[across ? data->cell_count - 1 : i];
        size_t arm = across ? i : data->arm_count - 1;
        if (!add_benchmark(file, across ? data->arms[arm].name : cell->name, data, cell, arm,
                           error))
            return false;
    }
    return file->benchmark_count > 0 ||
           error_set(error, STATUS_BAD_INPUT, "run %s holds no samples", data->run);
}

/* Rebuilds the last file of an imported run, taken to be of `format`. Returns NULL (bad input) for
 * a run that evenarm measured itself. Free it with imported_file_destroy(). */
static struct imported_file *recall_last_file(const struct dataset *data,
                                              const struct importer *format, struct error *error)
{
    struct imported_file *file = xcalloc(1, sizeof *file);
    file->format = format;
    if (fill_file(file, data, error))
        return file;
    imported_file_destroy(file);
    return NULL;
}

/* Loads the run named by `against`. If these files were imported before, that is skipped in favour
 * of the run before it. */
static struct dataset *load_earlier(const struct import_options *options, const struct dataset *own,
                                    struct error *error)
{
    struct store *store = store_open(options->database, STORE_READ, error);
    struct dataset *found =
        store ? store_load_earlier(store, options->against, END_OF_TIME, error) : NULL;
    if (found && strcmp(found->run, own->run) == 0) {
        struct dataset *itself = found;
        found = store_load_earlier(store, options->against, itself->started, error);
        dataset_destroy(itself);
    }
    store_close(store);
    return found;
}

static bool recall_baseline(struct import *import, const struct dataset *earlier,
                            struct error *error)
{
    struct import_file *baseline = import->slots;
    baseline->contents = recall_last_file(earlier, import->files[0].contents->format, error);
    baseline->path = baseline->label = arena_strdup(&import->arena, import->options->against);
    if (is_label_taken(import, baseline->label))
        baseline->label = arena_strdup(&import->arena, earlier->run);
    return baseline->contents != NULL;
}

static struct report *judge_against(struct import *import, const struct dataset *own,
                                    struct error *error)
{
    struct arrangement arrangement = {
        .files = import->slots,
        .file_count = 1 + import->file_count,
        .arms = IMPORT_ARMS_FILES,
        .run = own->run,
        .name = own->name,
        .started = own->started,
        .trust_names = import->options->trust_names,
    };
    struct dataset *earlier = load_earlier(import->options, own, error);
    struct report *report = NULL;
    if (earlier && recall_baseline(import, earlier, error))
        report = judge_files(arrange_samples(&arrangement, error), arrangement.files,
                             arrangement.file_count, earlier);
    dataset_destroy(earlier);
    return report;
}

static struct report *judge_and_store(struct import *import, struct error *error)
{
    const struct import_options *options = import->options;
    struct dataset *data = read_files(import, error);
    struct report *own = judge_files(data, import->files, import->file_count, NULL);
    struct report *shown = own && options->against ? judge_against(import, own->data, error) : own;
    bool ok = shown && (!options->database || store_report(import, own, error));
    if (own != shown)
        report_destroy(own);
    if (!ok)
        report_destroy(shown);
    return ok ? shown : NULL;
}

struct report *import_files(const struct import_options *options, struct error *error)
{
    if (options->path_count == 0 || options->path_count > IMPORT_MAX_FILES) {
        error_format(error, STATUS_BAD_INPUT, "import takes from 1 to %d files, not %zu",
                     IMPORT_MAX_FILES, options->path_count);
        return NULL;
    }
    struct import import = {.options = options};
    import.files = import.slots + 1;
    struct report *report = judge_and_store(&import, error);
    for (size_t i = 0; i < 1 + import.file_count; i++)
        imported_file_destroy(import.slots[i].contents);
    arena_release(&import.arena);
    return report;
}
