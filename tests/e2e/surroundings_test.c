/* The programs among closed streams, private files and the checkouts that CI makes. */
#include "tests/support/support.h"

#include "schemas/util/file.h"

TestSuite(surroundings, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

Test(surroundings, closed_streams_do_not_become_other_files)
{
    expect_status(shell("evenarm ab -r 2 --out a true 'true x' 2>&-"), 0);
    expect_lacks(scratch_read("a/.lock"), "arms");
    expect_status(shell("evenarm ab -r 2 --out b true 'true x' <&- >&- 2>&-"), 3);
    expect_status(shell("evenarm collate b <&-"), 0);
    expect_status(shell("evenarm-engine --version >&-"), 3);
}

Test(surroundings, cleanup_and_report_files_outlast_the_reader_of_the_output)
{
    shell("evenarm ab -r 2 --json v.json --cleanup 'false; touch down' "
          "--setup 'until [ -e closed ]; do sleep 0.01; done' true 'true x' 2>&1 | "
          "{ exec <&-; touch closed; }");
    cr_expect(file_exists("down"));
    cr_expect(json_is_true(json_object_get(scratch_read_json("v.json"), "complete")));
}

Test(surroundings, a_replaced_output_keeps_its_permissions)
{
    expect_status(shell("touch v.json r.html; chmod 600 v.json; chmod 664 r.html; umask 022; "
                        "evenarm ab -r 2 --json v.json --html r.html --junit j.xml true 'true x'"),
                  0);
    cr_expect_str_eq(shell("stat -c %%a v.json r.html j.xml").out, "600\n664\n644\n");
}

Test(surroundings, a_missing_ref_gets_advice_that_fits_the_clone)
{
    expect_status(shell("git init -q -b main up && cd up && git config user.name me && "
                        "git config user.email me@example.org && "
                        "git commit -q --allow-empty -m one && git checkout -qb work && "
                        "git commit -q --allow-empty -m two && cd .. && git clone -q up full && "
                        "git clone -q --depth 1 \"file://$PWD/up\" thin"),
                  0);
    struct outcome outcome = shell("cd full && evenarm ab --refs main..HEAD true");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "did you mean \"origin/main\"?");
    expect_contains(shell("cd full && evenarm ab --refs main...HEAD true").err, "\"origin/main\"");
    expect_contains(shell("cd full && evenarm ab --refs typo..HEAD true").err, "or fetch it");
    expect_contains(shell("cd thin && evenarm ab --refs HEAD~1..HEAD true").err, "shallow");
    expect_contains(shell("cd thin && evenarm ab --stack --refs HEAD~1.. true").err, "shallow");
}
