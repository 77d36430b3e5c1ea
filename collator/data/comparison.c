#include "collator/data/comparison.h"

#include <math.h>
#include <stdlib.h>

void comparison_set_destroy(struct comparison_set *set)
{
    if (!set)
        return;
    free(set->items);
    free(set->notes);
    arena_release(&set->arena);
    free(set);
}

bool comparison_change(const struct comparison *comparison, double *least, double *most)
{
    bool is_exact = comparison->test == TEST_EXACT && comparison->obstacle == OBSTACLE_NONE;
    if (is_exact && comparison->direction == 0) {
        *least = 0;
        *most = 0;
        return true;
    }
    if (isnan(is_exact ? comparison->ratio : comparison->low))
        return false;

    double baseline = value_to_double(comparison->baseline_median);
    if (is_exact) {
        /* From the difference, which keeps a change of one byte in 2^60. */
        struct value difference = value_real(value_to_double(comparison->arm_median) - baseline);
        struct value exact;
        struct error overflow;
        if (value_calculate('-', comparison->arm_median, comparison->baseline_median, &exact,
                            &overflow))
            difference = exact;
        *least = value_to_double(difference) / fabs(baseline);
        *most = *least;
    } else {
        *least = baseline > 0 ? comparison->low - 1 : 1 - comparison->high;
        *most = baseline > 0 ? comparison->high - 1 : 1 - comparison->low;
    }
    return true;
}

bool comparison_is_within(const struct comparison *comparison, double margin)
{
    return comparison->low >= 1 - margin && comparison->high <= 1 + margin;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_UNRESOLVED] = "unresolved",
        [VERDICT_LOWER] = "lower",
        [VERDICT_HIGHER] = "higher",
        [VERDICT_EQUIVALENT] = "equivalent",
    };
    return names[verdict];
}

const char *comparison_test_name(enum comparison_test test)
{
    static const char *const names[] = {
        [TEST_SIGN] = "sign",
        [TEST_BLOCK_SIGN] = "block-sign",
        [TEST_ANYTIME_SIGN] = "anytime-sign",
        [TEST_EXACT] = "exact",
        [TEST_UNPAIRED] = "unpaired-mann-whitney",
    };
    return names[test];
}

const char *comparison_obstacle_name(enum comparison_obstacle obstacle)
{
    static const char *const names[] = {
        [OBSTACLE_NONE] = NULL,         [OBSTACLE_TOO_FEW] = "too-few-reps",
        [OBSTACLE_NO_DATA] = "no-data", [OBSTACLE_REFUSED] = "refused",
        [OBSTACLE_TIMEOUT] = "timeout", [OBSTACLE_VARIES] = "varies",
    };
    return names[obstacle];
}
