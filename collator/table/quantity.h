/* A declared quantity in one cell, and the notes that say where its figure came from. */
#ifndef EVENARM_COLLATOR_TABLE_QUANTITY_H
#define EVENARM_COLLATOR_TABLE_QUANTITY_H

#include "collator/table/declared.h"
#include "collator/table/table.h"

/* Its summary over the counted reps. With an `arm` of DATASET_NONE, a quantity that needs one must
 * be the same on all the arms that `declared` covers. False, with the cause, if it has no value. */
bool quantity_measure(const struct quantity *quantity, const struct declared *declared,
                      const struct dataset *data, size_t cell, size_t arm,
                      struct expr_summary *summary, struct error *error);

void quantity_add_cell(struct table *table, const struct quantity *quantity, struct value value);

/* "5/6", marked if some are missing. */
void quantity_add_reps(struct table *table, size_t obtained, size_t planned);

/* Says why a figure is missing; only the first few are kept. */
void quantity_note_gap(struct table *table, const char *cell, const char *cause);

/* Which metrics a table shows, so that it can say how each was reduced over ranks. */
struct reductions {
    const struct dataset *data;
    bool *shown; /* by metric; NULL if no launch had ranks to reduce over */
};

struct reductions reductions_begin(const struct dataset *data, struct table *table);
void reductions_add_metric(struct reductions *reductions, size_t metric);
void reductions_add_quantity(struct reductions *reductions, const struct quantity *quantity);
void reductions_note(const struct reductions *reductions, struct table *table);

#endif
