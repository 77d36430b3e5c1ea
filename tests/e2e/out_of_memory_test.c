/* A failed allocation ends a program with one line and exit code 3. AddressSanitizer cannot start
 * under a limit on address space, so a build with it has no such test. */
#include "tests/support/support.h"

#ifndef __SANITIZE_ADDRESS__

TestSuite(out_of_memory, .init = scratch_enter, .fini = scratch_leave);

Test(out_of_memory, a_large_input_under_a_small_limit_exits_with_3)
{
    /* Four million empty objects take 12 MB as text, and about 1 GB once they are parsed. */
    expect_status(shell("{ printf '{\"results\": ['; yes '{},' | head -n 4000000 | tr -d '\\n';"
                        "  printf '{}]}'; } > large.json"),
                  0);
    scratch_write("small.json", "{\"results\": [{\"command\": \"a\", \"times\": [1, 2]}]}");

    /* The limit itself leaves the program enough room to work. */
    expect_status(shell("ulimit -v 200000; evenarm import small.json --db small.db"), 0);

    struct outcome outcome = shell("ulimit -v 200000; evenarm import large.json --db large.db");
    expect_status(outcome, STATUS_INCOMPLETE);
    cr_expect_str_eq(outcome.err, "evenarm: out of memory\n");
    cr_expect_str_eq(outcome.out, "");
}

#endif
