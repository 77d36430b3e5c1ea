#include "tests/engine/helpers.h"
#include "tests/engine/oracle/agreement.h"

TestSuite(noise, .init = engine_scratch_enter, .fini = scratch_leave);

Test(noise, random_circuits_match_the_density_matrix)
{
    struct error error;
    for (uint64_t seed = 0; seed < 200; seed++)
        cr_expect(agreement_with_density_matrix(seed, MPI_COMM_NULL, &error), "%s", error.message);
}

Test(noise, three_ranks_match_it_too)
{
    struct outcome outcome = shell(MPIRUN " -n 3 engine-agrees noisy 1001 12");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "12 passed, 0 failed");
}

/* The observable's 69 other factors take the first places in a row. */
Test(noise, a_channel_acts_beyond_the_first_word_of_a_row)
{
    struct problem *problem = problem_of("qubit[70] q;", NULL);
    struct error error;
    uint16_t bits[70];
    for (uint16_t site = 0; site < 70; site++)
        bits[site] = (uint16_t)(2 * site + 1);
    struct term term;
    problem->occupied[69] = true;
    cr_assert(problem_add_term(problem, bits, 70, &term, &error) &&
              problem_add_observable(problem, term, 1, &error) &&
              problem_add_channel(problem, CHANNEL_AMPLITUDE_DAMPING, 69, 0.25, &error) &&
              problem_add_channel(problem, CHANNEL_DEPOLARIZING, 69, 0.2, &error));
    cr_expect_float_eq(propagated(problem), -0.5 * 0.8, 1e-15);
    problem_destroy(problem);
}
