/* Arranges the samples of some files as an unpaired data set. */
#ifndef EVENARM_COLLATOR_IMPORT_ARRANGE_H
#define EVENARM_COLLATOR_IMPORT_ARRANGE_H

#include "collator/import/import.h"
#include "schemas/importers/importer.h"

enum {
    ARRANGE_MAX_ARMS = 256,
    ARRANGE_MAX_CELLS = 100000,
    ARRANGE_MAX_METRICS = 256,
    ARRANGE_MAX_SAMPLES = 5000000, /* counting each arm as the largest in its cell */
};

struct import_file {
    const char *path;
    const char *label; /* unique */
    struct imported_file *contents;
};

struct arrangement {
    const struct import_file *files;
    size_t file_count; /* at least 1 */
    enum import_arms arms;
    const char *run;
    const char *name;
    const char *started;
    bool trust_names;
};

/* Keys in the config of an imported launch. They let a later import use this one as a baseline. */
#define ARRANGE_KEY_BENCHMARK                                          \
    "benchmark" /* only where neither the cell nor the arm is its name \
                 */
#define ARRANGE_KEY_VARIANT "variant"
#define ARRANGE_KEY_REPEATED "repeated"

/* Refuses an arm in a cell where it and the baseline measured different things. NULL (bad input)
 * past one of the limits. */
struct dataset *arrange_samples(const struct arrangement *arrangement, struct error *error);

/* Findings of an import. */

/* Reports what the import left out or could not compare. A failure, a refusal, or a benchmark of
 * the baseline that an arm lacks makes the report incomplete; the rest are warnings. */
void import_add_findings(struct report *report, const struct import_file *files, size_t count);

#endif
