/* The tables of a report. Each table_fill_ function fills an empty table, in the form that its
 * `for_programs` asks for. None fails. */
#ifndef EVENARM_COLLATOR_TABLE_FILL_H
#define EVENARM_COLLATOR_TABLE_FILL_H

#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/stats/law.h"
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
/* The same list, from worst to best. */
void table_fill_ranked(struct table *table, const struct report *report, const bool *chosen);
void table_fill_matrix(struct table *table, const struct report *report, const bool *chosen,
                       struct text_list metrics);

/* Each arm's times and peak memory, and its command where arms differ in that. */
void table_fill_arms(struct table *table, const struct report *report);

/* The metrics of `show`. Has no columns if there are none. */
void table_fill_shown(struct table *table, const struct report *report);

/* Assertions and findings, for formats that hold only tables. */
void table_fill_checks(struct table *table, const struct report *report);

/* Has no columns if the run has no predictions. */
void table_fill_predictions(struct table *table, const struct report *report);

/* Has no columns if no allocation site differs between an arm and its baseline. */
void table_fill_sites(struct table *table, const struct dataset *data);

/* These have no columns if no arm's sites were fitted, or if all of them fall. */
void table_fill_growth(struct table *table, const struct report *report);
void table_fill_growth_sites(struct table *table, const struct report *report, bool in_mpi);

/* The cell of a law; and the columns and cells of a prediction with its range. */
void table_add_law(struct table *table, const struct law *law);
void table_add_prediction_columns(struct table *table, double at);
void table_add_prediction(struct table *table, struct law_prediction predicted, enum unit unit);

/* Neither has columns if the run has no profiles. */
void table_fill_functions(struct table *table, const struct dataset *data);
void table_fill_rank_times(struct table *table, const struct dataset *data);

void table_fill_placement(struct table *table, const struct dataset *data);
void table_fill_identities(struct table *table, const struct dataset *data);
void table_fill_machines(struct table *table, const struct dataset *data);

/* A declared quantity in one cell, and the notes that say where its figure came from. */

/* Summarises a quantity over the counted reps. If it needs an arm and `arm` is DATASET_NONE, it
 * must be equal on all the arms that `declared` covers. Returns false, with the cause, if it has no
 * value. */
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
