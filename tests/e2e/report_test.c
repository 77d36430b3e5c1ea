#include "tests/support/support.h"

TestSuite(report, .init = scratch_enter, .fini = scratch_leave);

static const char campaign[] =
    "schema: evenarm.campaign/1\nname: shown\nreps: 2\ncommand: [sh, report.sh, '{size}']\n"
    "arms: [{name: old, vars: {size: 2469}}, {name: new, vars: {size: 1024}}]\n"
    "cells: [{name: 'a|b,\"c\"<i>'}, {name: '=1+1'}]\n"
    "compare: [held_bytes]\nexact: [held_bytes]\n"
    "assert: [{name: tiny, holds: new.held_bytes < 10}]\n"
    "waivers: [{assertion: tiny, reason: 'the <cache> is new'}]\n";

static void run_campaign(void)
{
    scratch_write("report.sh", "echo \"{\\\"metrics\\\": {\\\"held_bytes\\\": $1}}\" "
                               "> \"$EVENARM_RESULT\"\n");
    scratch_write("c.yaml", campaign);
    expect_status(shell("evenarm run c.yaml --out run"), 0);
}

Test(report, every_format_shows_names_and_waivers_as_text)
{
    static const char *const cases[][3] = {
        {"text", "\na|b,\"c\"<i>  held_bytes", "waiver: the <cache> is new"},
        {"markdown", "| a\\|b,\"c\"&lt;i&gt; |", "waiver: the &lt;cache&gt; is new"},
        {"csv", "\n\"'=1+1\",old,new,held_bytes,2469,1024,", ",the <cache> is new\n"},
        {"latex", "\na\\textbar{}b,", "waiver: the \\textless{}cache"},
        {"html", "<td>a|b,&quot;c&quot;&lt;i&gt;</td>", "waiver: the &lt;cache&gt; is new"},
    };
    run_campaign();
    for (size_t i = 0; i < 5; i++) {
        struct outcome outcome = shell("evenarm collate run --format %s", cases[i][0]);
        expect_status(outcome, 0);
        expect_contains(outcome.out, cases[i][1]);
        expect_contains(outcome.out, cases[i][2]);
    }
}

Test(report, files_for_ci_are_written_beside_the_text)
{
    run_campaign();
    scratch_write("summary.md", "earlier\n");
    struct outcome outcome =
        shell("evenarm collate run --junit j.xml --summary summary.md --html r.html --plots p");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "WAIVED  tiny");
    expect_contains(scratch_read("j.xml"), "<skipped message=\"waived: the &lt;cache&gt; is new\"");
    expect_contains(scratch_read("summary.md"), "earlier\n## PASS: ");
    expect_contains(scratch_read("r.html"), scratch_read("p/forest-held-bytes.svg"));
    expect_contains(scratch_read("r.html"), "sh</td>");
}

Test(report, a_table_is_added_without_measuring_again)
{
    run_campaign();
    scratch_write("c.yaml",
                  test_format("%stables: [{name: Half, values: old.held_bytes / 2}]\n", campaign));
    struct outcome outcome = shell("rm report.sh && LC_ALL=de_DE.UTF-8 evenarm collate run "
                                   "--campaign c.yaml --table Half --format csv");
    expect_status(outcome, 0);
    cr_assert_str_eq(outcome.out, "cell,old.held_bytes / 2 (bytes),reps\n"
                                  "\"a|b,\"\"c\"\"<i>\",1234.5,2 of 2\n\"'=1+1\",1234.5,2 of 2\n");
    expect_status(shell("evenarm collate run --table Half"), 2);
}
