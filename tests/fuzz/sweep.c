/* Values for inputs, as a list and as CSV. An accepted sweep has a finite value in every place. */
#include "engine/input/values.h"
#include "engine/problem/parameters.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = text_decode(data, size, "fuzz", NULL, &error);
    struct problem *problem = problem_create(BASIS_PAULI, 1, &error);
    struct sweep sweep = {0};
    if (text && problem && problem_add_input(problem, "a", NAN, &error) &&
        (size % 4 == 0 || problem_add_input(problem, "_x_0_", 1, &error))) {
        (void)values_assign(problem, text, "fuzz", &error);
        (void)sweep_parse(&sweep, problem, text, "fuzz", &error);
        for (size_t i = 0; i < sweep.row_count * problem->parameter_count; i++)
            if (!isfinite(sweep.values[i]))
                abort();
    }
    free(sweep.values);
    problem_destroy(problem);
    free(text);
    return 0;
}
