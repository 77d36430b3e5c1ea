/* In-place ascending sorts of doubles, none of which may be NaN, and of strings. */
#ifndef EVENARM_SCHEMAS_UTIL_SORT_H
#define EVENARM_SCHEMAS_UTIL_SORT_H

#include <stddef.h>

void sort_reals(double *values, size_t count);

/* Sorts `values` and gives the middle one, or the mean of the middle two; NaN if there are none. */
double sort_median(double *values, size_t count);

/* In strcmp() order, whatever the locale. */
void sort_texts(const char **texts, size_t count);

#endif
