/* Turns a report into a document: which blocks it has, and in which order. */
#ifndef EVENARM_COLLATOR_RENDER_COMPOSE_H
#define EVENARM_COLLATOR_RENDER_COMPOSE_H

#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/render/format.h"
#include "collator/table/document.h"

/* What a report holds, and in which order. */

/* Each fills an empty document, which the caller releases even on failure. */
bool compose_report(struct document *document, const struct report *report,
                    const struct format *format, struct error *error);

/* Only the declared or built-in table called `name`. */
bool compose_table(struct document *document, const struct report *report,
                   const struct format *format, const char *name, struct error *error);

bool compose_plots(struct document *document, const struct report *report, struct error *error);

/* The head of a report: its outcome, and its comparisons in plain words. */

void document_add_verdict(struct document *document, const struct report *report);

/* For a stack, in which each arm is compared with the one before it and with the first: a line in
 * `lead` for each step that changed, largest first, and the whole change in `rest`. Returns false,
 * and appends nothing, if the report is of no stack or no step changed. */
bool stack_put_steps(struct buffer *lead, struct buffer *rest, const struct report *report,
                     size_t per_cell);

/* Whether the report has cases or many comparisons, and so leads with its changes. */
bool changes_lead(const struct report *report);

/* Each appends whole lines: "Worse in B: BM_sort (1.12×), BM_find (1.05×)." and the means. */
void changes_put_names(struct buffer *out, const struct report *report);
void changes_put_means(struct buffer *out, const struct report *report);

/* Sets `chosen` to the largest changes of each outcome among the flagged comparisons. Returns how
 * many changes that leaves out. */
size_t changes_choose(const struct comparison_set *set, const bool *among, bool *chosen);

/* The labelled lists of a report. */

void document_add_findings(struct document *document, const struct report *report,
                           enum finding_kind kind);

/* Adds the assertions that hold or, if `holding` is false, all the others. `in_full` adds the
 * statement and detail of those that hold. */
void document_add_assertions(struct document *document, const struct report *report, bool holding,
                             bool in_full);

/* Warnings, the notes of the statistics, and the cells that were excluded. */
void document_add_remarks(struct document *document, const struct report *report);

/* Comparisons in plain words. A sentence never says more than the verdict does. */

/* "B is faster than A: 12% less wall time (11% to 14%)." */
void sentence_put_comparison(struct buffer *out, const struct dataset *data,
                             const struct comparison_set *set, const struct comparison *comparison);

/* All the comparisons of the same arms and metric as `like`:
 * "B against A, wall time: lower in 2 cells (0.91× to 0.95×), unresolved in 1." */
void sentence_put_cells(struct buffer *out, const struct dataset *data,
                        const struct comparison_set *set, const struct comparison *like);

/* "Of 12 comparisons, 3 are worse and 9 unresolved." */
void sentence_put_tally(struct buffer *out, const struct comparison_set *set);

#endif
