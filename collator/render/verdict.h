/* The head of a report: its outcome, and its comparisons in plain words. */
#ifndef EVENARM_COLLATOR_RENDER_VERDICT_H
#define EVENARM_COLLATOR_RENDER_VERDICT_H

#include "collator/data/report.h"
#include "collator/table/document.h"

void document_add_verdict(struct document *document, const struct report *report);

#endif
