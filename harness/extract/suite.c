/* A figure for every case of a Google Benchmark or pytest-benchmark run. */
#include "harness/extract/internal.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"

#include <string.h>

/* As for a single pytest benchmark, the glob may match the part after any "/" or "::". */
static bool is_wanted(const struct importer *format, const char *glob, const char *name)
{
    for (const char *part = name; *part; part++) {
        bool starts_part = part == name || (format == &importer_pytest_benchmark &&
                                            (part[-1] == '/' || part[-1] == ':'));
        if (starts_part && selector_glob_matches(glob, part))
            return true;
    }
    return false;
}

static enum imported_answer add_benchmark(const struct suite_file *suite,
                                          const struct imported_benchmark *benchmark,
                                          const char *field, struct case_list *cases,
                                          struct error *error)
{
    double value = 0;
    struct imported_query query = {benchmark->name, field};
    enum imported_answer answer =
        suite->file->format->pick(suite->document, suite->file, query, &value, error);
    if (answer == IMPORTED_FOUND &&
        !case_list_add(cases, benchmark->name, value_real(value), error))
        return IMPORTED_BROKEN;
    /* A case that lacks a counter is usual, and needs no warning. */
    if (answer == IMPORTED_ABSENT && benchmark->cause)
        words_add(cases->warnings, "%s", error->message);
    return answer;
}

enum imported_answer suite_read_cases(const struct suite_file *suite, struct imported_query query,
                                      struct case_list *cases, struct error *error)
{
    const struct imported_file *file = suite->file;
    error_format(error, STATUS_INCOMPLETE, "none of its %zu benchmarks matches \"%s\"",
                 file->benchmark_count, query.benchmark);
    for (size_t i = 0; i < file->benchmark_count; i++) {
        const struct imported_benchmark *benchmark = &file->benchmarks[i];
        if (is_wanted(file->format, query.benchmark, benchmark->name) &&
            add_benchmark(suite, benchmark, query.field, cases, error) == IMPORTED_BROKEN)
            return IMPORTED_BROKEN;
    }
    return cases->names.count > 0 ? IMPORTED_FOUND : IMPORTED_ABSENT;
}

enum imported_answer suite_read_printed(struct output_file *output, struct error *error)
{
    if (output->json)
        return IMPORTED_FOUND;
    enum imported_answer answer = output_file_read_text(output, error);
    if (answer == IMPORTED_BROKEN)
        return answer;
    const char *start = answer == IMPORTED_FOUND ? output->text : "";
    start = *start == '{' ? start : strstr(start, "\n{");
    if (!start) {
        error_format(error, STATUS_INCOMPLETE,
                     "the launch neither wrote nor printed the JSON of Google Benchmark or "
                     "pytest-benchmark; leave out any option that names an output file");
        return IMPORTED_ABSENT;
    }
    SCOPED_FREE char *copy = xstrdup(start);
    output->json = imported_json_parse(copy, strlen(copy), output->name, error);
    return output->json ? IMPORTED_FOUND : IMPORTED_BROKEN;
}
