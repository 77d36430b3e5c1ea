#include "tests/engine/helpers.h"

#include <math.h>

TestSuite(generate, .init = engine_scratch_enter, .fini = scratch_leave);

Test(generate, the_defaults_are_the_shipped_problems)
{
    expect_status(shell("for model in kicked-ising tilted-ising hubbard; do "
                        "evenarm-engine generate $model | cmp - '%s'/$model.json || exit; done",
                        test_source("campaigns/problems")),
                  0);
}

static double value_of(const char *options)
{
    expect_status(
        shell("evenarm-engine generate %s --max-weight none --min-coeff none > p.json", options),
        0);
    return metric_of(engine_result("p.json"), "expectation");
}

/* Half of the initial state is the singlet, which mixes with a pair on either site across the gap W
 * = sqrt(U^2 + 16 t^2). Trotter steps of 0.002 leave an error below 1e-3. */
Test(generate, the_hubbard_dimer_follows_its_exact_solution)
{
    const double hopping = 0.8;
    const double interaction = 3;
    double gap = sqrt(interaction * interaction + 16 * hopping * hopping);
    double paired = pow(4 * hopping / gap * sin(gap / 2), 2) / 4;
    cr_expect_float_eq(
        value_of("hubbard --lattice 2 --hopping 0.8 --interaction 3 --time-step 0.002 "
                 "--steps 500 --observable "
                 "'0.25 + 0.25 m0 m1 + 0.25 m2 m3 + 0.25 m0 m1 m2 m3'"),
        paired, 1e-3);
}

Test(generate, options_set_the_lattice_and_the_angles)
{
    cr_expect_float_eq(value_of("tilted-ising --lattice 2x3 --steps 4 --zz-angle 0 --z-angle 0 "
                                "--x-angle 0.1"),
                       cos(0.4) * cos(0.4), 1e-12);
    expect_contains(scratch_read("p.json"), "\"Z2 Z5\"");
    expect_lacks(scratch_read("p.json"), "\"Z2 Z3\"");
    cr_expect_float_eq(value_of("kicked-ising --lattice 1024 --steps 1 --x-angle pi/3 --mean-z"),
                       0.5, 1e-12);
}

Test(generate, bad_options_are_refused)
{
    static const char *const cases[][2] = {
        {"", "kicked-ising, tilted-ising or hubbard"},
        {"hubbard --x-angle 1", "hubbard has no --x-angle"},
        {"hubbard --lattice heavy-hex", "a chain or a grid"},
        {"hubbard --lattice 100x100", "1 to 16384 sites, not 20000"},
        {"kicked-ising --lattice 8by8", "a lattice is"},
        {"kicked-ising --x-angle 0,5", "--x-angle: \"0,5\" is not a finite number"},
        {"kicked-ising --steps 1000000", "the limit of 20000000 gates"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = shell("evenarm-engine generate %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
        cr_expect_str_empty(outcome.out);
    }
}
