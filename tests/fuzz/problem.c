/* Both problem readers. Whatever they accept must be safe for the core to index. */
#include "engine/input/load.h"
#include "engine/problem/parameters.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>

static void check_term(const struct problem *problem, struct term term)
{
    if (term.first + term.count > problem->bit_count)
        abort();
    const uint16_t *bits = problem->bits + term.first;
    for (uint32_t i = 0; i < term.count; i++)
        if (bits[i] >= 2 * problem->sites || (i > 0 && bits[i] <= bits[i - 1]))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct problem *problem = problem_parse(data, size, "fuzz", &error);
    if (!problem)
        return 0;
    for (size_t i = 0; i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        check_term(problem, gate->term);
        if (!isfinite(gate->factor) || gate->parameter >= (int64_t)problem->parameter_count)
            abort();
    }
    for (size_t i = 0; i < problem->observable_count; i++)
        check_term(problem, problem->observable[i].term);
    double *values = calloc(problem->parameter_count + 1, sizeof *values);
    if (values && problem_set_inputs(problem, values, &error))
        problem_fold_gradient(problem, values);
    free(values);
    problem_destroy(problem);
    return 0;
}
