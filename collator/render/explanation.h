/* What a report says of a run's profiles, in words and in the verdict. */
#ifndef EVENARM_COLLATOR_RENDER_EXPLANATION_H
#define EVENARM_COLLATOR_RENDER_EXPLANATION_H

#include "collator/data/dataset.h"
#include "collator/table/document.h"

/* For each arm that was profiled, entries that name the function, the rank and the allocation site
 * that stand out. */
void document_add_explanation(struct document *document, const struct dataset *data);

/* Adds the members "functions" and "rank_times". */
void explanation_to_json(const struct dataset *data, json_t *verdict);

#endif
