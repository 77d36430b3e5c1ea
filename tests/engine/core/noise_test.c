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
