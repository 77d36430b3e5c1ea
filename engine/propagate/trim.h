/* Removes small terms between two gates, by marking their rows dead. `powers` are those of the
 * pending scales, and `dropped` may be NULL. */
#ifndef EVENARM_ENGINE_PROPAGATE_TRIM_H
#define EVENARM_ENGINE_PROPAGATE_TRIM_H

#include "engine/terms/operator.h"

#include <math.h>

/* Sums over the sine parts and the terms that truncation dropped. */
struct dropped_sums {
    double squares;
    double magnitudes;
};

static inline void dropped_add(struct dropped_sums *sum, double lost)
{
    sum->squares += lost * lost;
    sum->magnitudes += fabs(lost);
}

/* Removes the terms of size `limit` or less among the first `rows` rows. Only those in `among` are
 * read, unless it is NULL. */
void trim_rows(struct term_table *table, const uint64_t *among, size_t rows, const double *powers,
               double limit, struct dropped_sums *dropped);

/* The working memory of trim_threshold(), for the caller to release. */
bool trim_reserve(struct world *world, struct mem_block *counts);

/* Collective. The least size, to three digits, that at most `kept` terms exceed. The operator must
 * have more terms than that. */
double trim_threshold(const struct operator_share *share, const double *powers, uint64_t kept,
                      struct mem_block *counts);

#endif
