#include "collator/stats/stats.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <stdlib.h>

static int compare_targets(const void *first, const void *second)
{
    double left = **(double *const *)first;
    double right = **(double *const *)second;
    return (left > right) - (left < right);
}

void holm_adjust(double *p, size_t count)
{
    SCOPED_FREE double **ascending = xcalloc(count, sizeof *ascending);
    size_t made = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            ascending[made++] = &p[i];
    qsort(ascending, made, sizeof *ascending, compare_targets);

    double adjusted = 0;
    for (size_t i = 0; i < made; i++) {
        adjusted = fmin(1, fmax(adjusted, *ascending[i] * (double)(count - i)));
        *ascending[i] = adjusted;
    }
}
