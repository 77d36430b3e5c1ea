/* Other tools' result files -> a run in the database, and its report. See docs/importing.md. */
#ifndef EVENARM_COLLATOR_IMPORT_IMPORT_H
#define EVENARM_COLLATOR_IMPORT_IMPORT_H

#include "collator/data/report.h"

#define IMPORT_MAX_FILES 256

/* Whether the files are the arms and their benchmarks the cells, or the reverse. */
enum import_arms {
    IMPORT_ARMS_DEFAULT, /* the commands of a lone hyperfine file; otherwise the files */
    IMPORT_ARMS_FILES,
    IMPORT_ARMS_BENCHMARKS,
};

struct import_options {
    char *const *paths; /* the first gives the baseline */
    size_t path_count;
    const char *const *labels; /* names for the first `label_count` files */
    size_t label_count;
    const char *database; /* NULL stores nothing */
    const char *name;     /* of the run; by default the tool's */
    /* The name or id of an earlier import in `database`. The report then has that for its baseline,
     * while the files are stored as they would be without it. */
    const char *against;
    enum import_arms arms;
    bool keep_failed;
    bool trust_names; /* compare benchmarks of one name even if they seem to be different things */
};

/* Stores all of the files or, if one is bad, none; importing the same again changes nothing.
 * NULL on failure. Free the report with report_destroy(). */
struct report *import_files(const struct import_options *options, struct error *error);

#endif
