/* Comparisons in plain words. A sentence never says more than the verdict does. */
#ifndef EVENARM_COLLATOR_RENDER_SENTENCE_H
#define EVENARM_COLLATOR_RENDER_SENTENCE_H

#include "collator/compare/compare.h"

/* "B is faster than A: 12% less wall time (11% to 14%)." */
void sentence_put_comparison(struct buffer *out, const struct dataset *data,
                             const struct comparison_set *set, const struct comparison *comparison);

/* All the comparisons of the same arms and metric as `like`:
 * "B against A, wall time: lower in 2 cells (0.91× to 0.95×), unresolved in 1." */
void sentence_put_cells(struct buffer *out, const struct dataset *data,
                        const struct comparison_set *set, const struct comparison *like);

/* "Of 12 comparisons, 3 are lower and 9 unresolved." */
void sentence_put_tally(struct buffer *out, const struct comparison_set *set);

#endif
