#include "harness/measure/machine.h"
#include "tests/support/support.h"

Test(machine, drift_names_what_changed_and_passes_over_the_unknown)
{
    const struct machine before = {
        .host = "n1", .kernel = "6.1", .governor = "performance", .mpi = "4.1"};
    const struct machine after = {.host = "n2", .kernel = "6.1", .governor = "powersave"};
    struct buffer changes = {0};
    machine_compare(&before, &after, false, &changes);
    cr_expect_str_eq(buffer_text(&changes), "governor \"performance\" -> \"powersave\"");
    machine_compare(&before, &after, true, &changes);
    expect_contains(buffer_text(&changes), "host \"n1\" -> \"n2\"");
    buffer_release(&changes);
}

Test(machine, is_busy_only_with_the_work_of_others)
{
    const struct machine_use start = {100, 50, 5};
    cr_expect_eq(machine_foreign_load(start, (struct machine_use){110, 70, 25}, 2), 0);
    cr_expect_eq(machine_foreign_load(start, (struct machine_use){110, 70, 15}, 2), 1);
    cr_expect_eq(machine_foreign_load(start, (struct machine_use){110, 70, 15}, 128), 0);
    cr_expect_eq(machine_foreign_load(start, (struct machine_use){100.1, 50.2, 5}, 2), 0);
}
