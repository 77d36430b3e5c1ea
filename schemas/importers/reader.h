/* Helpers with which an importer fills an imported_file. A function that fails returns false and
 * sets `error` (bad input). */
#ifndef EVENARM_SCHEMAS_IMPORTERS_READER_H
#define EVENARM_SCHEMAS_IMPORTERS_READER_H

#include "schemas/importers/importer.h"
#include "schemas/util/text.h"

/* The text of a member, or NULL if it is absent or no string. */
const char *reader_text(const json_t *object, const char *key);

/* Copies `text`, which may be NULL, to `*field` unless that is set already. */
void reader_keep(struct imported_file *file, const char **field, const char *text);

/* The benchmark of this name, added if it is new. Never NULL; valid until the next is added. */
struct imported_benchmark *reader_benchmark(struct imported_file *file, const char *name);

/* Always adds a benchmark. A repeated name gets a number appended, as in "make #2", and
 * all that share it are marked as repeated. */
struct imported_benchmark *reader_new_benchmark(struct imported_file *file, const char *name);

/* The members of `parameters` as "jobs=4, size=10", in order of name; NULL if it has none. */
const char *reader_parameters(struct imported_file *file, const json_t *parameters);

enum reader_role {
    READER_SAMPLE,   /* replaces a summary */
    READER_MEDIAN,   /* replaces a summary; ignored if there are samples */
    READER_FALLBACK, /* a summary, ignored if the series has any value */
};

/* Adds a finite value. Characters of `metric` that no identifier holds become '_'. If that
 * gives the identifier of another metric, "_2" or the like is appended. */
bool reader_add(struct imported_file *file, struct imported_benchmark *benchmark,
                const char *metric, double value, enum reader_role role, struct error *error);

/* The series that reader_add() keeps `metric` in, or NULL. */
const struct imported_series *reader_find_series(const struct imported_benchmark *benchmark,
                                                 const char *metric);

/* Adds the "median" of a tool's summary object, or else its "mean", if it has either. */
bool reader_add_summary(struct imported_file *file, struct imported_benchmark *benchmark,
                        const char *metric, const json_t *summary, struct error *error);

/* Reads a finite number that is not negative. Messages call it `key`[`index`]. */
bool reader_amount(const json_t *value, const char *key, size_t index, double *amount,
                   struct error *error);

/* For `pick`: says that the query names no benchmark, or more than one, and lists some `names`. */
enum imported_answer reader_no_choice(struct imported_query query, size_t matches,
                                      struct text_list names, struct error *error);

/* For `pick`: says that the file gives the query's name to several benchmarks. */
enum imported_answer reader_repeated_name(struct imported_query query, struct error *error);

#endif
