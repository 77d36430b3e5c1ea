/* The options of `ab` that stand for a campaign's `env`, `allow_equal_arms` and `matrix`. */
#include "tests/support/support.h"

TestSuite(ab_options, .init = scratch_enter, .fini = scratch_leave);

Test(ab_options, env_is_text_and_the_last_value_counts)
{
    expect_status(shell("evenarm ab -r 1 --null --env A=1 --env 'B={x}=: #' --env A=2 "
                        "'echo \"$A $B\" > seen'"),
                  0);
    cr_expect_str_eq(scratch_read("seen"), "2 {x}=: #\n");
    expect_status(shell("evenarm ab --env A true false"), 2);
}

Test(ab_options, equal_arms_can_be_allowed)
{
    expect_status(shell("evenarm ab -r 2 --allow-equal true true"), 0);
}

Test(ab_options, a_list_of_ranks_gives_cells)
{
    struct outcome outcome = shell("evenarm ab -r 1 --pin observe --ranks 1,2 --null true");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "ranks=1");
    expect_contains(outcome.out, "ranks=2");
    expect_status(shell("evenarm ab --ranks 1,x --null true"), 2);
}
