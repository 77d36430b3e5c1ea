/* What a report holds, and in which order. */
#ifndef EVENARM_COLLATOR_RENDER_COMPOSE_H
#define EVENARM_COLLATOR_RENDER_COMPOSE_H

#include "collator/data/report.h"
#include "collator/render/format.h"
#include "collator/table/document.h"

/* Each fills an empty document, which the caller releases even on failure. */
bool compose_report(struct document *document, const struct report *report,
                    const struct format *format, struct error *error);

/* Only the declared or built-in table called `name`. */
bool compose_table(struct document *document, const struct report *report,
                   const struct format *format, const char *name, struct error *error);

bool compose_plots(struct document *document, const struct report *report, struct error *error);

#endif
