/* Sorted reals, none of which may be NaN, and sorted texts. */
#ifndef EVENARM_SCHEMAS_BASE_ORDER_H
#define EVENARM_SCHEMAS_BASE_ORDER_H

#include <stddef.h>

void order_sort(double *values, size_t count);

/* Sorts `values` and gives the middle one, or the mean of the middle two; NaN if there are none. */
double order_median(double *values, size_t count);

/* By their bytes, whatever the locale. */
void order_sort_texts(const char **texts, size_t count);

#endif
