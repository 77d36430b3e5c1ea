/* Fermionic operators as excitations, generators and observables, in both bases. */
#include "engine/input/fermion_text.h"
#include "schemas/util/text.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>

static void check_term(const struct problem *problem, struct term term, double number)
{
    const uint16_t *bits = problem->bits + term.first;
    for (uint32_t i = 0; i < term.count; i++)
        if (bits[i] >= 2 * problem->sites || (i > 0 && bits[i] <= bits[i - 1]))
            abort();
    if (!isfinite(number))
        abort();
}

static void read_all_ways(struct problem *problem, const char *text)
{
    struct error error;
    const struct circuit_gate gate = {.parameter = NO_PARAMETER, .factor = 0.3};
    struct ladder_product product;
    if (ladders_parse(problem, text, &product, &error))
        (void)problem_add_excitation(problem, &product, gate, &error);
    struct fermion_sum sum = {0};
    if (fermion_parse(problem, text, 1, &sum, &error) &&
        problem_add_fermion_observable(problem, &sum, &error))
        (void)problem_add_fermion_gate(problem, &sum, gate, &error);
    fermion_sum_release(&sum);
    for (size_t i = 0; i < problem->gate_count; i++)
        check_term(problem, problem->gates[i].term, problem->gates[i].factor);
    for (size_t i = 0; i < problem->observable_count; i++)
        check_term(problem, problem->observable[i].term, problem->observable[i].coeff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = text_decode(data, size, "fuzz", NULL, &error);
    for (enum basis basis = BASIS_PAULI; text && basis <= BASIS_MAJORANA; basis++) {
        struct problem *problem = problem_create(basis, 70, &error);
        if (problem)
            read_all_ways(problem, text);
        problem_destroy(problem);
    }
    free(text);
    return 0;
}
