/* pytest-benchmark's JSON. Its times are seconds for one call. A file saved without
 * --benchmark-save-data holds only their summary. */
#include "schemas/foreign/reader.h"

#include <string.h>

static bool matches(const json_t *document)
{
    const json_t *entries = json_object_get(document, "benchmarks");
    return json_is_array(entries) && (json_object_get(document, "machine_info") ||
                                      json_object_get(json_array_get(entries, 0), "stats"));
}

static bool read_times(const json_t *stats, struct foreign_file *file,
                       struct foreign_benchmark *benchmark, struct error *error)
{
    const json_t *times = json_object_get(stats, "data");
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

static bool read_entry(const json_t *entry, struct foreign_file *file, struct error *error)
{
    const char *name = reader_text(entry, "fullname");
    name = name ? name : reader_text(entry, "name");
    if (!name)
        return error_set(error, STATUS_BAD_INPUT, "it has no \"name\"");
    struct foreign_benchmark *benchmark = reader_new_benchmark(file, name, error);
    if (!benchmark || !read_times(json_object_get(entry, "stats"), file, benchmark, error))
        return false;

    json_t *extra = json_object_get(entry, "extra_info");
    const char *key = NULL;
    const json_t *value = NULL;
    double number = 0;
    json_object_foreach (extra, key, value)
        if (foreign_json_number(value, &number) &&
            !reader_add(file, benchmark, key, number, READER_FALLBACK, error))
            return false;
    return true;
}

static bool read_document(const json_t *document, const struct foreign_options *options,
                          struct foreign_file *file, struct error *error)
{
    (void)options;
    const json_t *entries = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(json_array_get(entries, i), file, error))
            return error_prefix(error, "benchmarks[%zu]", i);

    /* Outside a repository the id is a word, such as "unversioned". */
    const char *commit = reader_text(json_object_get(document, "commit_info"), "id");
    if (commit && (!*commit || commit[strspn(commit, "0123456789abcdef")]))
        commit = NULL;
    return reader_keep(file, &file->commit, commit, error) &&
           reader_keep(file, &file->started, reader_text(document, "datetime"), error) &&
           reader_keep(file, &file->host,
                       reader_text(json_object_get(document, "machine_info"), "node"), error);
}

const struct foreign_format foreign_pytest_benchmark = {
    .name = "pytest-benchmark",
    .matches = matches,
    .read = read_document,
};
