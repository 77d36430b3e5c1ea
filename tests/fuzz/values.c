/* The text of --parameters. Every value that it sets must be finite. */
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
    if (text && problem && problem_add_input(problem, "a", 0, &error) &&
        problem_add_input(problem, "_x_0_", 0, &error) &&
        values_assign(problem, text, "fuzz", &error) &&
        !(isfinite(problem->parameters[0]) && isfinite(problem->parameters[1])))
        abort();
    problem_destroy(problem);
    free(text);
    return 0;
}
