#include "schemas/util/array.h"
#include "tests/collator/check/judged.h"

TestSuite(assertion, .init = scratch_enter, .fini = judged_leave);

/* Per rank, `dense` turns upward at world 32 and `sparse` keeps falling. */
static void make_study(void)
{
    static const struct {
        const char *name;
        int world;
        int dense;
        int sparse;
    } cells[] = {{"2x4", 8, 32000000, 24000000},
                 {"2x8", 16, 39594229, 25000000},
                 {"1x16", 16, 39594229, 25000000},
                 {"2x16", 32, 111065170, 27000000}};
    struct made_run *run = judged_start("study", "reps: 2\n"
                                                 "arms: [{name: dense}, {name: sparse}]\n"
                                                 "cells:\n"
                                                 "  - {name: 2x4, ranks: 2}\n"
                                                 "  - {name: 2x8, ranks: 2}\n"
                                                 "  - {name: 1x16, ranks: 1}\n"
                                                 "  - {name: 2x16, ranks: 2}\n");
    for (size_t i = 0; i < ARRAY_COUNT(cells); i++) {
        int freed = cells[i].dense - cells[i].sparse;
        for (int rep = 0; rep < 2; rep++) {
            const char *shared = test_format("world=%d endpoints=77 rising=%zu energy=1.%06d",
                                             cells[i].world, 2 * i + (size_t)rep, rep);
            (void)made_run_add(run, cells[i].name, "dense", rep,
                               test_format("%s graph_bytes=%d", shared, cells[i].dense));
            (void)made_run_add(run, cells[i].name, "sparse", rep,
                               test_format("%s graph_bytes=%d freed_bytes=%d skewed_bytes=%d",
                                           shared, cells[i].sparse, freed,
                                           freed + (i == 1 && rep == 1)));
        }
    }
}

static const char *detail_of(const char *assertion, enum status status)
{
    const struct report *report = judged_by(test_format("assert: [{name: x, %s}]", assertion));
    cr_assert_eq(report->assertion_count, 1);
    cr_expect_eq(report->status, status, "%s: %s", assertion, report->assertions[0].detail);
    return report->assertions[0].detail;
}

#define expect_holds(assertion, detail) expect_contains(detail_of(assertion, STATUS_OK), detail)
#define expect_fails(assertion, detail) expect_contains(detail_of(assertion, STATUS_FAILED), detail)

Test(assertion, an_identity_fails_on_one_byte_in_one_rep)
{
    make_study();
    expect_holds("holds: dense.graph_bytes - sparse.graph_bytes == sparse.freed_bytes",
                 "8 reps in 4 cells");
    cr_expect_str_eq(
        detail_of("holds: dense.graph_bytes - sparse.graph_bytes == sparse.skewed_bytes",
                  STATUS_FAILED),
        "cell 2x8, rep 1: 14594229 is not 14594230 (off by 1 B)\n"
        "  dense.graph_bytes = 39594229\n"
        "  sparse.graph_bytes = 25000000\n"
        "  sparse.skewed_bytes = 14594230");
    expect_holds("holds: dense.graph_bytes - sparse.graph_bytes == sparse.skewed_bytes,"
                 " cells: [2x4, 1x16]",
                 "4 reps in 2 cells");
}

Test(assertion, holds_reads_identity_placement_and_each_arm)
{
    make_study();
    expect_holds("holds: dense.identity == sparse.identity and dense.pinned", "8 reps");
    expect_fails("holds: dense.identity != sparse.identity", "equals aaaa");
    expect_holds("holds: pinned and not overlap and not oversubscribed", "16 checks");
    expect_fails("holds: dense.pinned and sparse.overlap", "sparse.overlap is false");
    expect_holds("holds: arm.graph_bytes < baseline.graph_bytes", "8 checks");
    expect_fails("holds: graph_bytes < 30MiB", "cell 2x4, arm dense, rep 0");
    expect_holds("holds: graph_bytes < 30MiB, arms: sparse", "8 checks");
    expect_holds("holds: sparse.world == 16, when: cell.ranks == 1", "2 reps in 1 cell");
}

Test(assertion, what_cannot_be_checked_fails)
{
    make_study();
    expect_fails("holds: dense.freed_bytes > 0", "arm \"dense\" has no metric \"freed_bytes\"");
    expect_fails("holds: sparse.world", "not a condition");
    expect_fails("holds: true, when: cell.ranks > 2", "nothing to compare");
    expect_fails("falls: sparse.graph_bytes, over: sparse.world, cells: [2x8, 1x16]",
                 "nothing to compare");
    expect_fails("constant: sparse.world, by: sparse.rising", "nothing to compare");
    expect_fails("constant: sparse.absent", "no metric");
    expect_fails("falls: sparse.identity, over: sparse.world", "not a number");
}

Test(assertion, falls_is_strict_and_names_the_step)
{
    make_study();
    expect_holds("falls: sparse.graph_bytes / sparse.world, over: sparse.world", "in 2 steps");
    cr_expect_str_eq(
        detail_of("falls: dense.graph_bytes / dense.world, over: dense.world", STATUS_FAILED),
        "world 16 -> 32: 2.36 MiB -> 3.31 MiB (x1.40), cells 2x8 and 2x16");
    expect_fails("falls: sparse.endpoints, over: sparse.world", "77 -> 77 (x1.00)");
    /* The medians fall, but the reps of neighbouring steps touch. */
    expect_fails("falls: rep - sparse.world / 8, over: sparse.world", "world 8 -> 16: -1 -> -1");
    expect_fails("falls: graph_bytes / world, over: world", "arm dense: world 16 -> 32");
    expect_holds("rises: sparse.graph_bytes, over: sparse.world", "world 8 -> 32");
    expect_holds("falls: sparse.graph_bytes / sparse.world, over: sparse.world, by: cell.ranks",
                 "2 steps in 1 group; 1 more had no step");
}

Test(assertion, constant_holds_within_each_group)
{
    make_study();
    expect_holds("constant: sparse.endpoints", "77 in 8 reps of 4 cells");
    expect_holds("constant: sparse.graph_bytes, by: sparse.world", "3 groups, 1 of them");
    expect_fails("constant: sparse.graph_bytes", "22.9 MiB and 25.7 MiB, cells 2x4 and 2x16");
    expect_fails("constant: sparse.skewed_bytes, by: [sparse.world, cell.ranks]",
                 "world 16, ranks 2: 14594229 and 14594230, cell 2x8, reps 0 and 1");
    expect_fails("constant: sparse.energy", "1 and 1.000001");
    expect_holds("constant: sparse.energy, within: 1e-5", "8 reps");
    expect_fails("constant: sparse.energy, within: 1e-7", "cells 2x4 and");
}

Test(assertion, an_unmet_precondition_outranks_a_failure)
{
    make_study();
    const struct report *report = judged_by("preconditions: [{name: big, holds: world > 8}]\n"
                                            "assert: [{holds: 1 > 2}]");
    cr_expect(report->status == STATUS_INCOMPLETE && !report->complete);
    cr_expect_eq(report->assertions[0].outcome, ASSERTION_UNMET);
    cr_expect_str_eq(report->assertions[1].name, "1 > 2");
}

static const struct report *waived(const char *waiver)
{
    return judged_by(test_format("assert: [{name: small, holds: sparse.world < 16}]\n"
                                 "waivers: [{assertion: small, reason: known%s}]",
                                 waiver));
}

Test(assertion, a_waiver_covers_its_cells_until_its_date)
{
    make_study();
    const struct report *report = waived("");
    cr_expect(report->status == STATUS_OK && report->assertions[0].outcome == ASSERTION_WAIVED);
    cr_expect_str_eq(report->assertions[0].waiver, "known");
    cr_expect_eq(waived(", cells: [2x8, 1x16, 2x16]")->status, STATUS_OK);
    report = waived(", cells: [2x8, 2x16]");
    cr_expect_eq(report->status, STATUS_FAILED);
    cr_expect_str_eq(report->assertions[0].detail,
                     "cell 1x16, rep 0: 16 is not below 16\n  sparse.world = 16");
    cr_expect_eq(waived(test_format(", until: %.10s", report->data->started))->status, STATUS_OK);
    report = waived(", until: 2001-01-01");
    cr_expect_eq(report->status, STATUS_FAILED);
    expect_contains(report->assertions[0].detail, "its waiver ended on 2001-01-01");
}

Test(assertion, mistakes_are_refused_with_their_place)
{
    static const char *const cases[][2] = {
        {"assert: [{hold: 1 > 0}]", "edited.yaml:11:11: unknown key \"hold\""},
        {"assert: [{name: x}]", "needs one of holds"},
        {"assert: [1 > 0]", "edited.yaml:11:10"},
        {"assert: [{holds: true, constant: 1}]", "both"},
        {"assert: [{holds: true, over: 1}]", "unknown key \"over\""},
        {"assert: [{falls: world}]", "needs \"over\""},
        {"assert: [{holds: spares.world > 1}]", "did you mean \"sparse\"?"},
        {"assert: [{holds: true, cells: [2x17]}]", "unknown cell \"2x17\"; did you mean"},
        {"assert: [{holds: true, cells: []}]", "is empty"},
        {"assert: [{holds: dense.world > 1, arms: sparse}]", "no effect"},
        {"assert: [{name: x, holds: true}, {name: x, holds: true}]", "its own name"},
        {"assert: [{gate: world, verdict: lower}]", "list it under \"compare\""},
        {"assert: [{gate: wall_seconds}]", "exactly one of"},
        {"assert: [{gate: wall_seconds, verdict: faster}]", "faster"},
        {"assert: [{gate: wall_seconds, not_higher_by: 2}]", "write 2%"},
        {"assert: [{name: x, holds: true}]\nwaivers: [{assertion: x}]", "needs a \"reason\""},
        {"assert: [{name: x, holds: true}]\nwaivers: [{assertion: x, reason: ' '}]", "\"reason\""},
        {"assert: [{name: x, holds: true}]\nwaivers: [{assertion: x, reason: r, until: May}]",
         "not a date"},
        {"waivers: [{assertion: x, reason: r}]", "unknown assertion"},
        {"preconditions: [{name: x, holds: true}]\nwaivers: [{assertion: x, reason: r}]",
         "cannot be waived"},
        {"env: {A: b}", "edited.yaml"},
    };
    make_study();
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(judged_refusal(cases[i][0]), cases[i][1]);
}

/* `new` takes 1.00 to 1.05 times as long, and exactly 2% more memory. */
static void make_pair(const char *path, int reps, int bytes)
{
    struct made_run *run = judged_start(path, test_format("reps: %d\ncorrection: none\n"
                                                          "arms: [{name: old}, {name: new}]\n"
                                                          "compare: [wall_seconds, size_bytes]\n"
                                                          "exact: [size_bytes]\n",
                                                          reps));
    made_run_fill(run, "default", "old", "size_bytes=100");
    for (int rep = 0; rep < reps; rep++)
        (void)made_run_add(run, "default", "new", rep,
                           test_format("size_bytes=%d wall_seconds=1.0%d1", bytes, rep));
}

Test(assertion, a_gate_passes_only_on_what_the_data_show)
{
    make_pair("six", 6, 102);
    expect_holds("gate: wall_seconds, not_higher_by: 6%", "1 comparison");
    expect_fails("gate: wall_seconds, not_higher_by: 2%",
                 "new against old, wall_seconds: +0.1% to +5.1%, which leaves it in doubt");
    expect_holds("gate: wall_seconds, not_higher_by: 2%, in_doubt: pass", "1 in doubt");
    expect_fails("gate: wall_seconds, not_higher_by: 0%, in_doubt: pass", "+0.1% to +5.1%");
    expect_holds("gate: size_bytes, not_higher_by: 2%", "1 comparison");
    expect_fails("gate: size_bytes, not_higher_by: 1.9%", "size_bytes: +2%");
    expect_holds("gate: size_bytes, higher_by: 2%", "1 comparison");
    expect_fails("gate: size_bytes, higher_by: 3%", "+2%");
    expect_fails("gate: size_bytes, lower_by: 1%", "+2%");
    expect_holds("gate: [wall_seconds, size_bytes], not_lower_by: 0", "2 comparisons");
    expect_holds("gate: wall_seconds, verdict: higher", "1 comparison");
    expect_fails("gate: wall_seconds, verdict: [lower, equivalent]", "higher (x1.026)");
    expect_fails("gate: wall_seconds, verdict: higher, arms: old", "nothing to compare");
    make_pair("five", 5, 102);
    expect_fails("gate: wall_seconds, not_higher_by: 50%, in_doubt: pass", "no range");
}

Test(assertion, a_reference_is_an_earlier_run)
{
    static const char same[] = "assert: [{holds: new.size_bytes == reference.new.size_bytes}]\n";
    make_pair("first", 2, 102);
    (void)judged_with((struct collate_options){.database = "history.db"});
    make_pair("second", 2, 103);
    const struct report *report = judged_by(same);
    cr_expect_eq(report->status, STATUS_FAILED, "a run must not be its own reference");
    expect_contains(report->assertions[0].detail, "no reference run: ");
    const char *const sources[] = {"first", "history.db", "{from: history.db, run: made}"};
    for (size_t i = 0; i < ARRAY_COUNT(sources); i++)
        expect_contains(
            judged_by(test_format("%sreference: %s", same, sources[i]))->assertions->detail,
            "103 is not 102");
    (void)judged_by(same);
    struct collate_options options = {.campaign = "edited.yaml", .database = "history.db"};
    for (int twice = 0; twice < 2; twice++)
        expect_contains(judged_with(options)->assertions->detail, "103 is not 102");
    options.reference = "second";
    cr_expect_eq(judged_with(options)->status, STATUS_OK);
}
