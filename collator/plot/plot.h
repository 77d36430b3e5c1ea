/* The plots of a report. Each is a whole SVG document, in light and dark, that also stands alone.
 * These add as many as there is data for, which may be none. */
#ifndef EVENARM_COLLATOR_PLOT_PLOT_H
#define EVENARM_COLLATOR_PLOT_PLOT_H

#include "collator/data/report.h"
#include "collator/table/declared.h"
#include "collator/table/document.h"

/* For each compared metric: the ratios with their intervals. */
void plot_add_forests(struct document *document, const struct report *report);

/* For each tested metric: a line from the baseline to the arm for every rep. */
void plot_add_pairs(struct document *document, const struct report *report);

/* For each arm that has profiles, up to a dozen: a flame graph against its baseline. */
void plot_add_flames(struct document *document, const struct dataset *data);

/* For each group of each ladder or scaling that asks for a plot. */
void plot_add_curves(struct document *document, const struct dataset *data,
                     struct declarations declarations);

/* For each arm whose sites were fitted: their sums, and those that do not fall. */
void plot_add_growth(struct document *document, const struct report *report);

#endif
