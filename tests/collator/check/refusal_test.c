#include "collator/compare/compare.h"
#include "tests/collator/check/judged.h"

#include <math.h>

TestSuite(refusal, .init = scratch_enter, .fini = judged_leave);

#define TWO_ARMS "arms: [{name: old}, {name: new}]\n"

static void expect_refused(const struct report *report, const char *finding)
{
    cr_expect(report->status == STATUS_INCOMPLETE && !report->complete);
    expect_contains(judged_findings(report), finding);
    const struct comparison *first = report->comparisons->items;
    cr_expect(first->verdict == VERDICT_UNRESOLVED && isnan(first->ratio));
}

static void add_loaded(struct made_run *run, const char *cell, int rep, const char *path, char hash,
                       char invocation)
{
    struct record record = made_run_record(run, cell, "old", rep, "");
    record.identity = record.files->sha256 = made_hash(hash);
    record.files->path = path;
    record.invocation = made_hash(invocation);
    (void)made_run_write(run, &record);
}

Test(refusal, a_baseline_swapped_between_reps)
{
    struct made_run *run = judged_start("run", "reps: 2\n" TWO_ARMS);
    made_run_fill(run, "default", "new", "");
    add_loaded(run, "default", 0, "/program", 'a', 'e');
    add_loaded(run, "default", 1, "/program", 'b', 'e');
    expect_refused(judged(), "refused identity: arm old has two identities: aaaaaaaaaaaa in cell "
                             "default, rep 0, and bbbbbbbbbbbb in cell default, rep 1");
}

static const struct report *two_cells(const char *name, const char *second_path, char invocation)
{
    struct made_run *run = judged_start(name, "reps: 1\ncells: [{name: x}, {name: y}]\n" TWO_ARMS);
    made_run_fill(run, "x", "new", "");
    made_run_fill(run, "y", "new", "");
    add_loaded(run, "x", 0, "/program", 'a', 'e');
    add_loaded(run, "y", 0, second_path, 'b', invocation);
    return judged();
}

Test(refusal, cells_may_run_other_programs_but_not_a_swapped_one)
{
    expect_refused(two_cells("rebuilt", "/program", 'f'), "two identities");
    expect_refused(two_cells("relinked", "/other", 'e'), "two identities");
    cr_expect_eq(two_cells("meant", "/other", 'f')->status, STATUS_OK);
}

static const struct report *twins(const char *name, const char *more)
{
    struct made_run *run =
        judged_start(name, test_format("reps: 1\narms: [{name: old}, {name: new%s}]\n", more));
    made_run_fill(run, "default", "new", "");
    add_loaded(run, "default", 0, "/program", 'a', '1');
    return judged();
}

Test(refusal, equal_arms_unless_one_is_the_null_control)
{
    expect_refused(twins("equal", ""), "arms old and new are equal in identity");
    cr_expect_eq(twins("null", ", null_control: true")->status, STATUS_OK);
    cr_expect_eq(twins("threads", ", threads: 2")->status, STATUS_OK);
}

Test(refusal, unequal_work)
{
    struct made_run *run = judged_start("run", "reps: 1\n" TWO_ARMS);
    made_run_fill(run, "default", "old", "terms=9007199254740992 energy=-2.0 only=1");
    made_run_fill(run, "default", "new", "terms=9007199254740993 energy=-2.001");
    expect_refused(judged_by("same_work: [terms]"),
                   "terms is 9007199254740992 in old and 9007199254740993 in new");
    expect_refused(judged_by("same_work: [only]"), "only is 1 in old and missing in new");
    expect_refused(judged_by("same_work: [{metric: energy, relative: 1e-4}]"), "refused work");
    cr_expect_eq(judged_by("same_work: [{metric: energy, relative: 1e-3}]")->status, STATUS_OK);
    cr_expect_eq(judged_by("same_work: [{metric: terms, absolute: 1}]")->status, STATUS_OK);
}

Test(refusal, a_compared_metric_that_is_missing_or_not_exact)
{
    struct made_run *run = judged_start("run", "reps: 2\n" TWO_ARMS);
    made_run_fill(run, "default", "old", "size=1 rare=1");
    (void)made_run_add(run, "default", "new", 0, "size=1 rare=1");
    (void)made_run_add(run, "default", "new", 1, "size=2");
    const struct report *report = judged_by("compare: [size]\nexact: [size]");
    expect_contains(judged_findings(report), "does not repeat");
    cr_expect(!report->complete && report->comparisons->items->verdict == VERDICT_UNRESOLVED);
    expect_refused(judged_by("compare: [absent]"), "absent is missing in 2 of 2 reps");
    cr_expect_eq(judged_by("compare: [rare]")->status, STATUS_INCOMPLETE);
}

Test(refusal, a_failed_launch_until_its_rep_is_redone_whole)
{
    struct made_run *run =
        judged_start("run", "reps: 1\nassert: [{holds: old.n == new.n}]\n" TWO_ARMS);
    (void)made_run_add(run, "default", "old", 0, "n=1");
    struct record crash = made_run_record(run, "default", "new", 0, "");
    crash.status = LAUNCH_FAILED;
    crash.cause = "killed by signal 11";
    crash.log = "logs/crash.log";
    (void)made_run_write(run, &crash);
    const struct report *report = judged();
    expect_refused(report, "cell default, arm new, rep 0: killed by signal 11; see logs/crash.log");
    expect_contains(judged_findings(report), "has 0 of 1 rep;");
    cr_expect_eq(report->assertions[0].outcome, ASSERTION_FAILS);

    run->allocation = id_create();
    (void)made_run_add(run, "default", "new", 0, "n=2");
    cr_expect_eq(judged()->status, STATUS_INCOMPLETE, "a pair must not span allocations");
    (void)made_run_add(run, "default", "old", 0, "n=2");
    report = judged();
    cr_expect_eq(report->status, STATUS_OK);
    expect_contains(judged_findings(report), "warning redone: 1 launch failed");
}

static const struct report *automatic(const char *name, int reps, const char *more)
{
    struct made_run *run =
        judged_start(name, test_format("reps: auto\ncompare: [wall_seconds]\n%s" TWO_ARMS, more));
    for (int rep = 0; rep < reps; rep++) {
        (void)made_run_add(run, "default", "old", rep, "");
        (void)made_run_add(run, "default", "new", rep, "wall_seconds=0.5");
    }
    return judged();
}

Test(refusal, automatic_reps_that_were_cut_short)
{
    cr_expect_eq(automatic("cut", 4, "")->status, STATUS_INCOMPLETE);
    const struct report *report = automatic("known", 20, "");
    cr_expect(report->status == STATUS_OK && report->data->cells[0].planned == 20);
    cr_expect_eq(automatic("capped", 4, "max_reps: 4\n")->status, STATUS_OK);
    cr_expect_eq(automatic("timed", 4, "max_time: 1s\n")->status, STATUS_INCOMPLETE);
}

Test(refusal, crowding_is_a_warning_that_can_be_asserted_against)
{
    struct made_run *run = judged_start("run", "reps: 1\n" TWO_ARMS);
    made_run_fill(run, "default", "old", "");
    struct record record = made_run_record(run, "default", "new", 0, "");
    record.overlap = record.oversubscribed = record.per_rank->peak_reset = true;
    record.warnings = (struct text_list){(const char *[]){"the clock jumped", NULL}, 1};
    (void)made_run_write(run, &record);
    const struct report *report = judged();
    cr_expect_eq(report->status, STATUS_OK);
    expect_contains(judged_findings(report), "warning overlap: cell default");
    expect_contains(judged_findings(report), "warning oversubscribed: ");
    expect_contains(judged_findings(report), "only a lower bound");
    expect_contains(judged_findings(report), "the clock jumped");
    cr_expect_eq(judged_by("assert: [{holds: not overlap}]")->status, STATUS_FAILED);
    cr_expect_eq(judged_by("assert: [{holds: not old.oversubscribed}]")->status, STATUS_OK);
}
