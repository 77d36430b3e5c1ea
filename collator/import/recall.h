/* Samples that were imported earlier, as if read from their file once more. */
#ifndef EVENARM_COLLATOR_IMPORT_RECALL_H
#define EVENARM_COLLATOR_IMPORT_RECALL_H

#include "collator/data/dataset.h"
#include "schemas/importers/importer.h"

/* The last file of an imported run, taken to be of `format`. NULL (bad input) for a run that
 * evenarm measured itself. Free it with imported_file_destroy(). */
struct imported_file *recall_last_file(const struct dataset *data, const struct importer *format,
                                       struct error *error);

#endif
