#include "tests/collator/check/judged.h"

TestSuite(site_names, .init = scratch_enter, .fini = judged_leave);

static void add_launch(struct made_run *run, const char *arm, struct heap_ledger ledger)
{
    struct record record = made_run_record(run, "default", arm, 0, "");
    record.heap = ledger;
    (void)made_run_write(run, &record);
}

static void write_run(void)
{
    struct heap_site old[] = {
        {"grid", "grid.c", 9, "old", 0, "main (a.c:3)", false, 50, 100, 70, 140},
        {"halo", "halo.c", 41, "old", 0, NULL, false, 32, 64, 32, 64},
        {"halo", "halo.c", 42, "old", 0, NULL, false, 1, 2, 1, 2}};
    struct heap_site new[] = {
        {"grid", "grid.c", 9, "new", 0, "main (a.c:3)", false, 55, 110, 55, 110},
        {"list", "list.c", 5, "new", 0, NULL, false, 2, 4, 2, 4}};
    struct heap_site stripped[] = {{.object = "stripped", .offset = 0x1200, .bytes = 9}};
    struct made_run *run = judged_start(
        "run", "reps: 1\narms: [{name: old}, {name: new}, {name: stripped}, {name: static}]\n");
    add_launch(run, "old", (struct heap_ledger){true, NULL, old, 3});
    add_launch(run, "new", (struct heap_ledger){true, NULL, new, 2});
    add_launch(run, "stripped", (struct heap_ledger){true, NULL, stripped, 1});
    add_launch(run, "static", (struct heap_ledger){.attempted = true, .gap = "it is static"});
}

static const struct assertion_result *judge(const char *condition)
{
    return judged_by(test_format("assert:\n  - holds: >-\n      %s\n", condition))->assertions;
}

Test(site_names, sum_the_sites_that_match)
{
    static const char *const conditions[] = {
        "old.site_bytes.halo == 33 and old.total_site_bytes.halo == 66",
        "old.site_most_bytes.grid == 70 and old.total_site_most_bytes.grid == 140",
        "old.site_bytes.'halo.c:41' == 32 and old.site_bytes.'*.c' == 83",
        "new.site_bytes.halo == 0 and stripped.site_bytes.'*' == 9",
        "new.sites_freed_bytes == 66 and new.sites_grown_bytes == 14",
        "old.sites_freed_bytes == 0",
    };
    write_run();
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++) {
        const struct assertion_result *result = judge(conditions[i]);
        cr_expect_eq(result->outcome, ASSERTION_HOLDS, "%s: %s", conditions[i], result->detail);
    }
}

Test(site_names, a_site_that_cannot_be_seen_is_not_taken_for_zero)
{
    static const char *const cases[][2] = {
        {"new.site_bytes.hallo == 0", "no allocation site of any arm matches \"hallo\""},
        {"stripped.site_bytes.halo == 0", "lacks the symbols"},
        {"static.site_bytes.halo == 0", "has no heap ledger: it is static"},
        {"static.sites_grown_bytes == 0", "has no heap ledger: it is static"},
    };
    write_run();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct assertion_result *result = judge(cases[i][0]);
        cr_expect_eq(result->outcome, ASSERTION_FAILS, "%s", cases[i][0]);
        expect_contains(result->detail, cases[i][1]);
    }
}
