#include "harness/run/session.h"
#include "tests/support/support.h"

Test(arm_order, two_arms_flip_every_rep)
{
    for (int rep = 0; rep < 12; rep++)
        cr_expect_eq(arm_order_at(2, rep, 0), (size_t)rep % 2);
}

Test(arm_order, each_is_mirrored_and_every_arm_takes_every_position_alike)
{
    for (size_t arms = 1; arms <= 7; arms++) {
        int visits[7][7] = {{0}};
        for (int rep = 0; rep < 2 * (int)arms; rep++) {
            for (size_t position = 0; position < arms; position++) {
                size_t arm = arm_order_at(arms, rep, position);
                cr_assert_eq(arm, arm_order_at(arms, rep ^ 1, arms - 1 - position));
                visits[arm][position]++;
            }
        }
        for (size_t i = 0; i < arms * arms; i++)
            cr_assert_eq(visits[i / arms][i % arms], 2);
    }
}
