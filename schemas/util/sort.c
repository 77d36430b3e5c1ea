#include "schemas/util/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_reals(const void *first, const void *second)
{
    double left = *(const double *)first;
    double right = *(const double *)second;
    return (left > right) - (left < right);
}

void sort_reals(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_reals);
}

double sort_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    sort_reals(values, count);
    return count % 2 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

void sort_texts(const char **texts, size_t count)
{
    if (count > 1)
        qsort(texts, count, sizeof *texts, compare_texts);
}
