/* The cases that one entry of `metrics` finds in one launch. */
#include "harness/extract/internal.h"

#include "schemas/record/result.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

static bool combine(struct case_figure *figure, struct value value, enum metric_take take,
                    struct error *error)
{
    figure->count++;
    if (take == TAKE_SUM || take == TAKE_MEAN)
        return value_calculate('+', figure->value, value, &figure->value, error);
    int order = value_compare(value, figure->value);
    if (take == TAKE_LAST || (take == TAKE_MIN && order < 0) || (take == TAKE_MAX && order > 0))
        figure->value = value;
    return true;
}

bool case_list_add(struct case_list *cases, const char *name, struct value value,
                   struct error *error)
{
    SCOPED_FREE char *valid = xstrdup(name);
    text_make_valid(valid);
    if (!*valid)
        return error_set(error, STATUS_INCOMPLETE, "a case has no name");
    size_t known = cases->names.count;
    size_t index = string_map_add(&cases->names, valid);
    if (index == known) {
        ARRAY_PUSH(cases->figures, known, cases->capacity, (struct case_figure){value, 1});
        return known <= RESULT_MAX_METRICS ||
               error_set(error, STATUS_INCOMPLETE, "more than the limit of %d cases",
                         RESULT_MAX_METRICS);
    }
    if (cases->take == TAKE_ONLY)
        return error_set(error, STATUS_INCOMPLETE,
                         "\"%s\" comes a second time; choose with `take`: first, last, min, max, "
                         "sum or mean",
                         valid);
    return combine(&cases->figures[index], value, cases->take, error);
}

struct metric case_list_metric(const struct case_list *cases, size_t index, const char *name)
{
    struct case_figure figure = cases->figures[index];
    double real = value_to_double(figure.value);
    if (cases->take == TAKE_MEAN)
        return metric_real(name, real / (double)figure.count, REDUCTION_UNKNOWN);
    if (value_is_integer(figure.value))
        return metric_integer(name, figure.value.numerator, REDUCTION_UNKNOWN);
    return metric_real(name, real, REDUCTION_UNKNOWN);
}

void case_list_release(struct case_list *cases)
{
    string_map_release(&cases->names);
    free(cases->figures);
}
