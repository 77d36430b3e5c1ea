#include "tests/collator/check/judged.h"

#include "collator/render/render.h"
#include "schemas/util/alloc.h"

TestSuite(growth, .init = scratch_enter, .fini = judged_leave);

enum {
    RUNGS = 4,
    MOST_SITES = 6,
};

struct made_site {
    const char *function;
    int64_t bytes[RUNGS];
    bool in_mpi;
};

static const struct made_site field = {"field", {128 << 20, 64 << 20, 32 << 20, 16 << 20}, false};
static const struct made_site table = {"table", {128, 256, 512, 1024}, false};

/* Further metrics of each rung, and how many sites at the start of the list are not in the peak. */
static const char *metrics[RUNGS] = {"", "", "", ""};
static size_t freed_early;

/* One arm on 2 to 16 ranks. The list ends with `{0}`. The rung `gap` gets no ledger. */
static void write_run(const char *folder, const struct made_site *made, int gap)
{
    struct made_run *run = judged_start(folder, "reps: 1\nheap: true\ncompare: []\n"
                                                "arms: [{name: a}]\ncell_name: 'p{ranks}'\n"
                                                "matrix: {ranks: [2, 4, 8, 16]}\n");
    for (int rung = 0; rung < RUNGS; rung++) {
        int ranks = 2 << rung;
        struct heap_site sites[MOST_SITES];
        size_t count = 0;
        for (; made[count].function; count++) {
            int64_t at_peak = count < freed_early ? 0 : made[count].bytes[rung];
            sites[count] = (struct heap_site){.function = made[count].function,
                                              .bytes = at_peak,
                                              .total_bytes = at_peak * ranks,
                                              .in_mpi = made[count].in_mpi,
                                              .most_bytes = made[count].bytes[rung],
                                              .total_most_bytes = made[count].bytes[rung] * ranks};
        }
        struct record record =
            made_run_record(run, test_format("p%d", ranks), "a", 0,
                            test_format("sent_bytes=%d odd=%d%s", 100 * ranks - 100,
                                        rung == 2 ? 9 : 5, metrics[rung]));
        record.heap = rung == gap ? (struct heap_ledger){.attempted = true, .gap = "it is static"}
                                  : (struct heap_ledger){true, NULL, sites, count};
        (void)made_run_write(run, &record);
    }
}

static const struct report *expect_judged(const char *assertion, int status, const char *words)
{
    const struct report *report = judged_by(test_format("assert: [{%s}]\n", assertion));
    cr_expect_eq((int)report->status, status, "%s: %s", assertion, report->assertions->detail);
    expect_contains(report->assertions->detail, words);
    return report;
}

Test(growth, a_table_fails_only_beyond_the_turn)
{
    write_run("run", (struct made_site[]){field, table, {0}}, -1);
    const struct report *report =
        expect_judged("growth: sites", 1, "turns upward near ranks = 2048");
    expect_contains(report->assertions->detail, "table: 64 P bytes, so 256 KiB at 4096");
    cr_expect(!report->assertions->in_doubt);
    expect_judged("growth: total_sites", 1, "2048");
    expect_judged("growth: sites, at: 2048", 0, "predicted 256 KiB");
    expect_judged("growth: sites, within: 26%", 0, "320 KiB");
    expect_judged("growth: sites, at_most: 320 KiB", 0, "320 KiB");
    expect_judged("growth: sites, at_most: 320 KiB - 1 B", 1, "320 KiB");
}

Test(growth, sites_in_mpi_are_listed_last_and_do_not_count)
{
    const struct made_site peers = {"peers", {2 << 20, 4 << 20, 8 << 20, 16 << 20}, true};
    write_run("run", (struct made_site[]){peers, field, {0}}, -1);
    expect_judged("growth: sites", 0, "not to rise");
    json_auto_t *verdict = report_verdict(judged());
    const json_t *last = json_array_get(json_object_get(verdict, "memory_sites"), 1);
    cr_expect_str_eq(json_string_value(json_object_get(last, "function")), "peers");
    cr_expect_eq(json_integer_value(json_object_get(last, "predicted_bytes_per_rank")), 1LL << 32);
}

Test(growth, a_site_without_a_law_that_could_turn_the_sum_fails_in_doubt)
{
    write_run("rising", (struct made_site[]){field, {"odd", {100, 700, 900, 5000}, false}, {0}},
              -1);
    cr_expect(expect_judged("growth: sites", 1, "odd: no law")->assertions->in_doubt);
    write_run("measured", (struct made_site[]){{"odd", {100, 700, 900, 5000}, false}, {0}}, -1);
    cr_expect(!expect_judged("growth: sites", 1, "rises from ranks = 2")->assertions->in_doubt);
    write_run("trifle", (struct made_site[]){field, {"name", {2, 2, 2, 3}, false}, {0}}, -1);
    expect_judged("growth: sites", 0, "not to rise");
}

Test(growth, sites_that_are_not_live_together_do_not_hide_a_rise)
{
    struct made_site sites[] = {field, field, field, field, table, {0}};
    sites[0].function = "read";
    sites[1].function = "sort";
    sites[2].function = "write";
    write_run("together", sites, -1);
    expect_judged("growth: sites", 0, "not to rise");
    freed_early = 3;
    write_run("apart", sites, -1);
    expect_judged("growth: sites", 1, "may turn upward near ranks = 2048");
    expect_judged("growth: total_sites", 1, "not live together");
}

Test(growth, a_table_in_one_block_with_data_that_divides_unevenly_is_not_missed)
{
    struct made_site sites[] = {{"block", {0}, false}, {0}};
    for (int64_t peer_bytes = 0; peer_bytes <= 64; peer_bytes += 64) {
        for (int64_t items = 1000000; items < 1000016; items++) {
            for (int rung = 0, ranks = 2; rung < RUNGS; rung++, ranks *= 2)
                sites->bytes[rung] = (items + ranks - 1) / ranks * 24 + 100000 + peer_bytes * ranks;
            write_run(test_format("run-%d-%d", (int)peer_bytes, (int)items), sites, -1);
            expect_judged("growth: sites", peer_bytes > 0, peer_bytes ? "block: " : "not to rise");
        }
    }
    write_run("short", (struct made_site[]){{"block", {8000601, 4001206, 2002421}, false}, {0}},
              -1);
    expect_judged("growth: sites, cells: [p2, p4, p8]", 1, "it may include 303 P bytes");
}

static void write_resident(const char *folder, const int mebibytes[RUNGS])
{
    for (int rung = 0; rung < RUNGS; rung++)
        metrics[rung] = test_format(" peak_rss_bytes=%d heap_peak_bytes=%d", mebibytes[rung] << 20,
                                    (int)field.bytes[rung]);
    write_run(folder, (struct made_site[]){field, {0}}, -1);
}

Test(growth, resident_memory_without_a_site_that_rises_fails_in_doubt)
{
    write_resident("untouched", (int[]){30, 30, 30, 30});
    expect_judged("growth: sites", 0, "not to rise");
    write_resident("touched", (int[]){148, 84, 52, 37});
    expect_judged("growth: sites", 0, "not to rise");
    write_resident("untouched-and-array", (int[]){24, 28, 36, 52});
    cr_expect(expect_judged("growth: sites", 1, "has no site rises")->assertions->in_doubt);
    write_resident("touched-and-array", (int[]){150, 88, 60, 52});
    expect_judged("growth: sites, at_most: 1 GiB", 1, "has no site rises");
}

Test(growth, a_gap_or_a_short_ladder_is_incomplete)
{
    write_run("gap", (struct made_site[]){field, {0}}, 3);
    cr_expect_eq(expect_judged("growth: sites", 3, "it is static")->growth_count, 0);
    expect_judged("growth: sites, cells: [p2, p4, p8]", 0, "not to rise");
    expect_judged("growth: sites, cells: [p2, p4]", 3, "too short to fit");
    expect_judged("growth: sites, over: 7", 3, "choose one ladder");
    write_run("empty", (struct made_site[]){{0}}, -1);
    const struct report *report = judged_by("assert: [{growth: sites}]\n");
    cr_expect_eq(report->status, STATUS_INCOMPLETE);
    expect_contains(judged_findings(report), "saw no request");
}

Test(growth, any_metric_gets_the_same_fit)
{
    write_run("run", (struct made_site[]){field, {0}}, -1);
    expect_judged("growth: sent_bytes", 1, "100 P - 100");
    expect_judged("growth: a.sent_bytes, at: 11, at_most: 1000 B", 0, "1000 B");
    expect_judged("growth: odd, at_most: 1000", 1, "no law fits");
    const struct report *report =
        judged_by("tables: [{name: t, ladder: [sent_bytes, odd], over: cell.ranks, at: 64}]\n");
    SCOPED(buffer_release) struct buffer text = {0};
    struct error error;
    cr_assert(render_report(report, &(struct render_options){.format = "csv", .table = "t"}, &text,
                            &error));
    expect_contains(text.data, "100 P - 100,6300,6300,6300");
    expect_contains(text.data, "no law,,,");
}
