/* The labelled lists of a report. */
#ifndef EVENARM_COLLATOR_RENDER_ENTRIES_H
#define EVENARM_COLLATOR_RENDER_ENTRIES_H

#include "collator/data/report.h"
#include "collator/table/document.h"

void document_add_findings(struct document *document, const struct report *report,
                           enum finding_kind kind);

/* Those that hold, or else all the others. */
void document_add_assertions(struct document *document, const struct report *report, bool holding,
                             bool in_full);

/* Warnings, the notes of the statistics, and the cells that were excluded. */
void document_add_remarks(struct document *document, const struct report *report);

#endif
