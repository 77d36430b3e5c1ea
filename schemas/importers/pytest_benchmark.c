/* pytest-benchmark's JSON. Its times are seconds for one call. A file saved without
 * --benchmark-save-data holds only their summary. */
#include "schemas/importers/reader.h"

#include "schemas/util/alloc.h"

#include <string.h>

static bool matches(const json_t *document)
{
    const json_t *entries = json_object_get(document, "benchmarks");
    return json_is_array(entries) && (json_object_get(document, "machine_info") ||
                                      json_object_get(json_array_get(entries, 0), "stats"));
}

static const char *name_of(const json_t *entry)
{
    const char *name = reader_text(entry, "fullname");
    return name ? name : reader_text(entry, "name");
}

/* Whether the list was cut short, with a text in place of the rest. The first rounds alone are a
 * biased sample. */
static bool is_abridged(const json_t *times)
{
    double seconds = 0;
    for (size_t i = 0; i < json_array_size(times); i++)
        if (json_is_string(json_array_get(times, i)) &&
            !imported_json_number(json_array_get(times, i), &seconds))
            return true;
    return false;
}

static bool read_times(const json_t *stats, struct imported_file *file,
                       struct imported_benchmark *benchmark, struct error *error)
{
    const json_t *times = json_object_get(stats, "data");
    if (is_abridged(times)) {
        file->caveat = "stats.data is left out where it holds text in place of some rounds";
        times = NULL;
    }
    for (size_t i = 0; i < json_array_size(times); i++) {
        double seconds = 0;
        if (!reader_amount(json_array_get(times, i), "stats.data", i, &seconds, error) ||
            !reader_add(file, benchmark, "wall_seconds", seconds, READER_SAMPLE, error))
            return false;
    }
    if (!reader_add_summary(file, benchmark, "wall_seconds", stats, error))
        return false;
    return benchmark->series_count > 0 ||
           error_set(error, STATUS_BAD_INPUT, "its \"stats\" has no data, median or mean");
}

static bool read_entry(const json_t *entry, struct imported_file *file, struct error *error)
{
    const char *name = name_of(entry);
    if (!name)
        return error_set(error, STATUS_BAD_INPUT, "it has no \"name\"");
    struct imported_benchmark *benchmark = reader_new_benchmark(file, name);
    benchmark->variant = reader_parameters(file, json_object_get(entry, "params"));
    if (!read_times(json_object_get(entry, "stats"), file, benchmark, error))
        return false;

    json_t *extra = json_object_get(entry, "extra_info");
    const char *key = NULL;
    const json_t *value = NULL;
    double number = 0;
    json_object_foreach (extra, key, value)
        if (imported_json_number(value, &number) &&
            !reader_add(file, benchmark, key, number, READER_FALLBACK, error))
            return false;
    return true;
}

static bool read_document(const json_t *document, struct imported_file *file, struct error *error)
{
    const json_t *entries = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(json_array_get(entries, i), file, error))
            return error_prefix(error, "benchmarks[%zu]", i);

    /* Outside a repository the id is a word, such as "unversioned". */
    const char *commit = reader_text(json_object_get(document, "commit_info"), "id");
    if (commit && (!*commit || commit[strspn(commit, "0123456789abcdef")]))
        commit = NULL;
    reader_keep(file, &file->commit, commit);
    reader_keep(file, &file->started, reader_text(document, "datetime"));
    reader_keep(file, &file->host, reader_text(json_object_get(document, "machine_info"), "node"));
    return true;
}

/* A full name starts with a path that depends on pytest's root folder, so its end is enough. */
static bool name_ends_with(const char *name, const char *wanted)
{
    if (strlen(name) <= strlen(wanted))
        return false;
    const char *end = name + strlen(name) - strlen(wanted);
    return strcmp(end, wanted) == 0 && (end[-1] == '/' || end[-1] == ':');
}

static enum imported_answer find_entry(const json_t *entries, struct imported_query query,
                                       const json_t **found, struct error *error)
{
    SCOPED_FREE const char **names = xcalloc(json_array_size(entries) + 1, sizeof *names);
    size_t name_count = 0;
    size_t count = 0;
    size_t exact = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = name_of(entry);
        if (!name)
            continue;
        names[name_count++] = name; /* only for a message */
        if (strcmp(name, query.benchmark) == 0) {
            *found = entry;
            exact++;
        } else if (exact == 0 && name_ends_with(name, query.benchmark)) {
            *found = entry;
            count++;
        }
    }
    if (exact > 1)
        return reader_repeated_name(query, error);
    count = exact ? exact : count;
    return count == 1
               ? IMPORTED_FOUND
               : reader_no_choice(query, count, (struct text_list){names, name_count}, error);
}

static enum imported_answer pick(const json_t *document, const struct imported_file *file,
                                 struct imported_query query, double *value, struct error *error)
{
    (void)file; /* it holds no `stats` */
    const json_t *entry = NULL;
    enum imported_answer answer =
        find_entry(json_object_get(document, "benchmarks"), query, &entry, error);
    if (answer != IMPORTED_FOUND)
        return answer;

    const char *field = query.field ? query.field : "median";
    const json_t *figure = json_object_get(json_object_get(entry, "stats"), field);
    figure = figure ? figure : json_object_get(json_object_get(entry, "extra_info"), field);
    if (imported_json_number(figure, value))
        return IMPORTED_FOUND;
    error_format(error, STATUS_BAD_INPUT, "\"%s\" of %s is %s", field, name_of(entry),
                 figure ? "not a finite number" : "in neither its stats nor its extra_info");
    return figure ? IMPORTED_BROKEN : IMPORTED_ABSENT;
}

const struct importer importer_pytest_benchmark = {
    .name = "pytest-benchmark",
    .matches = matches,
    .read = read_document,
    .pick = pick,
};
