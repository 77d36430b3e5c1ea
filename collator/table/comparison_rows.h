/* The comparisons of one table. What they have in common decides which columns are worth having. */
#ifndef EVENARM_COLLATOR_TABLE_COMPARISON_ROWS_H
#define EVENARM_COLLATOR_TABLE_COMPARISON_ROWS_H

#include "collator/compare/compare.h"
#include "collator/data/report.h"
#include "collator/table/quantity.h"

struct comparison_rows {
    const struct dataset *data;
    const struct comparison_set *set;
    const struct comparison **items; /* by arms, then cell, so that a trend reads downward */
    size_t count;
    const struct comparison *tested; /* the first that has a p, or NULL */
    bool has_cells;
    bool has_arms; /* more than one pair of them */
    bool has_adjusted;
    bool has_star;
    struct reductions reductions;
};

/* It lives in the table's arena. When memory is short the table has failed, and this is empty. */
struct comparison_rows comparison_rows_choose(struct table *table, const struct report *report,
                                              const bool *chosen);

bool comparison_rows_same_arms(const struct comparison *left, const struct comparison *right);

/* The leading columns, which name cell and arms, and a row's cells in them. */
void comparison_rows_add_columns(struct table *table, const struct comparison_rows *compared);
void comparison_rows_add_names(struct table *table, const struct comparison_rows *compared,
                               const struct comparison *comparison);

void comparison_rows_add_reps(struct table *table, const struct comparison_rows *compared,
                              const struct comparison *comparison);

/* Says what the ratio and the star are. `counts` names where the table counts agreeing pairs. */
void comparison_rows_note_method(struct table *table, const struct comparison_rows *compared,
                                 const char *counts);

#endif
