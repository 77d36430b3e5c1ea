/* Whole files in the layout of each tool, with made-up figures. */
#include "tests/support/support.h"

TestSuite(import_samples, .init = scratch_enter, .fini = scratch_leave);

/* `expected` lists every stored value, by metric and then by size. */
static void expect_stored(const char *name, const char *expected)
{
    const char *path = test_source(test_format("tests/e2e/samples/%s.json", name));
    expect_status(shell("evenarm import '%s' --db %s.db", path, name), 0);
    struct outcome outcome = shell("sqlite3 %s.db \"SELECT printf('%%s=%%g', metric, value) "
                                   "FROM measurements ORDER BY metric, value\" | xargs",
                                   name);
    cr_expect_str_eq(outcome.out, test_format("%s\n", expected), "%s: %s", name, outcome.out);
}

Test(import_samples, hyperfine)
{
    expect_stored("hyperfine-v1", "wall_seconds=0.25 wall_seconds=0.5 wall_seconds=0.75");
    expect_stored("hyperfine-v2", "cpu_seconds=1.25 peak_rss_bytes=8192 system_seconds=0.25 "
                                  "user_seconds=1 wall_seconds=1.5");
}

Test(import_samples, google_benchmark)
{
    expect_stored("gbench", "bytes_per_second=2000 bytes_per_second=4000 cpu_seconds=0.0002 "
                            "cpu_seconds=0.0004 wall_seconds=0.00025 wall_seconds=0.0005");
    expect_stored("gbench-legacy",
                  "cpu_seconds=0.02 cpu_seconds=0.04 wall_seconds=0.03 wall_seconds=0.05");
}

Test(import_samples, pytest_benchmark)
{
    expect_stored("pytest-benchmark", "wall_seconds=0.125 wall_seconds=0.25 wall_seconds=0.375");
    expect_stored("pytest-benchmark-summary", "wall_seconds=2");
}
