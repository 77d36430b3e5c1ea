/* The tables of a report. Each function fills an empty table, heeding its `for_programs`. */
#ifndef EVENARM_COLLATOR_TABLE_FILL_H
#define EVENARM_COLLATOR_TABLE_FILL_H

#include "collator/compare/compare.h"
#include "collator/data/report.h"
#include "collator/table/declared.h"
#include "collator/table/table.h"

void table_fill_values(struct table *table, const struct dataset *data,
                       const struct declared *declared);
void table_fill_ladder(struct table *table, const struct dataset *data,
                       const struct declared *declared);
void table_fill_scaling(struct table *table, const struct dataset *data,
                        const struct declared *declared);

/* `chosen` has a flag for each of the report's comparisons. */
void table_fill_comparisons(struct table *table, const struct report *report, const bool *chosen,
                            bool with_medians);
void table_fill_matrix(struct table *table, const struct report *report, const bool *chosen,
                       struct text_list metrics);

/* Each arm's times and peak memory, and its command where arms differ in that. */
void table_fill_arms(struct table *table, const struct report *report);

/* Assertions and findings, for formats that hold only tables. */
void table_fill_checks(struct table *table, const struct report *report);

/* Has no columns if the run has no predictions. */
void table_fill_predictions(struct table *table, const struct report *report);

void table_fill_placement(struct table *table, const struct dataset *data);
void table_fill_identities(struct table *table, const struct dataset *data);
void table_fill_machines(struct table *table, const struct dataset *data);

#endif
