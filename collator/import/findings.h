/* What an import left out, or could not compare. */
#ifndef EVENARM_COLLATOR_IMPORT_FINDINGS_H
#define EVENARM_COLLATOR_IMPORT_FINDINGS_H

#include "collator/import/arrange.h"

/* A command that failed makes the report incomplete; the rest are warnings. False when memory is
 * short. */
void import_add_findings(struct report *report, const struct import_file *files, size_t count);

#endif
