/* Importers read the result files of other benchmark tools into named samples, in seconds and
 * bytes. An imported_file owns everything that it points to. */
#ifndef EVENARM_SCHEMAS_IMPORTERS_IMPORTER_H
#define EVENARM_SCHEMAS_IMPORTERS_IMPORTER_H

#include "schemas/util/arena.h"
#include "schemas/util/file.h"
#include "schemas/util/string_map.h"

#include <jansson.h>

#define IMPORTED_FILE_LIMIT (64 * MEBIBYTE)
#define IMPORTED_METRIC_LIMIT 256 /* in one benchmark */

/* One metric of one benchmark. It has at least one value, and all are finite. */
struct imported_series {
    const char *metric; /* an identifier: "wall_seconds", "cpu_seconds", a counter, ... */
    const char *key;    /* the name in the file */
    double *values;
    size_t count;
    size_t capacity;
    bool is_summary; /* the file holds no samples; the one value is its median, or its mean */
};

struct imported_benchmark {
    const char *name; /* unique in its file */
    /* What else the tool says about the thing measured: its parameters or its label. NULL if it
     * says nothing. Benchmarks of one name are different things if their variants differ. */
    const char *variant;
    bool is_repeated; /* the file gives its name to several, so only its position identifies it */
    size_t repeats;   /* how many later benchmarks were given its name */
    struct imported_series *series;
    size_t series_count;
    size_t series_capacity;
    size_t failed;     /* runs of a command that did not exit with 0 */
    size_t errors;     /* rows that report an error, or whose time is no number */
    size_t skipped;    /* rows that the program chose to skip */
    const char *cause; /* of the first of those three, or NULL */
};

struct imported_options {
    bool keep_failed; /* failed runs are samples like any other */
};

struct imported_file {
    const struct importer *format;
    struct imported_options options;
    const char *started; /* these are as the tool wrote them, or NULL */
    const char *host;
    const char *commit;
    const char *caveat; /* a note on data that was ignored, or NULL */
    struct imported_benchmark *benchmarks;
    size_t benchmark_count;
    size_t benchmark_capacity;
    struct string_map names; /* numbered as `benchmarks` is */
    struct arena arena;
};

/* Asks a file for one figure. A NULL field means the typical time. */
struct imported_query {
    const char *benchmark;
    const char *field;
};

enum imported_answer {
    IMPORTED_FOUND,
    IMPORTED_ABSENT, /* sets `error` */
    IMPORTED_BROKEN, /* sets `error` */
};

/* The importer of one tool. To add one, write its file and list it in importer.c. */
struct importer {
    const char *name;
    bool lists_arms; /* its benchmarks are arms to compare, not separate workloads */
    bool (*matches)(const json_t *document);
    bool (*read)(const json_t *document, struct imported_file *file, struct error *error);
    /* Extracts one figure for a campaign's metric. NULL if the format does not support that.
     * `file` is the document as imported_file_create() read it, or NULL if the caller has not. */
    enum imported_answer (*pick)(const json_t *document, const struct imported_file *file,
                                 struct imported_query query, double *value, struct error *error);
};

extern const struct importer importer_hyperfine;
extern const struct importer importer_google_benchmark;
extern const struct importer importer_pytest_benchmark;

/* Reads JSON as json_read_file() does, but takes the bare NaN and Infinity that C++ and Python
 * write. Each becomes an empty array, which no reader takes for a number. */
json_t *imported_json_read(const char *path, struct error *error);

/* imported_json_read() for decoded text in memory, which it overwrites. */
json_t *imported_json_parse(char *text, size_t length, const char *name, struct error *error);

/* False (bad input) if `bytes`, which end with a NUL, are those of a compressed file. */
bool importer_check_uncompressed(const char *bytes, const char *name, struct error *error);

/* Adds the likely cause to the `error` with which imported_json_parse() refused `text`. */
void importer_explain_syntax(const char *text, const char *name, struct error *error);

/* A JSON number, or a string that holds a finite one. */
bool imported_json_number(const json_t *value, double *number);

/* Whether to store `value` as an integer, since tools write counts and sizes as reals: it is whole,
 * exact as a double, and `metric` is not a time. */
bool imported_is_count(const char *metric, double value);

/* False (bad input) if another tool, or none that we know, wrote the document. */
bool importer_check_name(const struct importer *format, const json_t *document,
                         struct error *error);

/* NULL (bad input) for a document of no known tool, or a broken one. */
struct imported_file *imported_file_create(const json_t *document,
                                           const struct imported_options *options,
                                           struct error *error);
void imported_file_destroy(struct imported_file *file);

/* NULL if there is none. */
const struct imported_benchmark *imported_file_find(const struct imported_file *file,
                                                    const char *name);
const struct imported_series *imported_benchmark_find(const struct imported_benchmark *benchmark,
                                                      const char *metric);

#endif
