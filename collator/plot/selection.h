/* The comparisons of one metric, which make one forest plot and one plot of pairs. */
#ifndef EVENARM_COLLATOR_PLOT_SELECTION_H
#define EVENARM_COLLATOR_PLOT_SELECTION_H

#include "collator/compare/compare.h"
#include "collator/table/document.h"

enum {
    SELECTION_MOST = 120,
    SELECTION_MOST_METRICS = 32,
};

struct selection {
    const char *metric;
    const struct comparison *items[SELECTION_MOST]; /* arm by arm, then cell by cell */
    size_t count;
    size_t total; /* with those that there was no room for */
};

/* Every compared metric, also those past SELECTION_MOST_METRICS. */
size_t selection_count_metrics(const struct comparison_set *set);

/* Takes the `index`th compared metric, keeping at most `most` comparisons. False past the last. */
bool selection_take(struct selection *selection, const struct comparison_set *set, size_t index,
                    size_t most);

/* "sparse ÷ dense", and whether comparison `index` is the first with these arms. */
const char *selection_arms(struct document *document, const struct dataset *data,
                           const struct comparison *comparison);
bool selection_starts_arms(const struct selection *selection, size_t index);

/* A caption that says how many were left out, or NULL if none was. */
const char *selection_caption(struct document *document, const struct selection *selection);

#endif
