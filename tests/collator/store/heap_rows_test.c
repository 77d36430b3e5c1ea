#include "tests/collator/check/judged.h"

TestSuite(heap_rows, .init = scratch_enter, .fini = judged_leave);

static void write_run(void)
{
    struct made_run *run = judged_start("run", "reps: 1\narms: [{name: a}, {name: b}]\n");
    struct heap_site sites[] = {
        {"halo_create", "halo.c", 41, "solver", 0, "main (main.c:7)", false, 1, 2, 3, INT64_MAX},
        {.object = "libmpi.so.40", .offset = 0x1234, .in_mpi = true, .most_bytes = 5}};
    struct record record = made_run_record(run, "default", "a", 0, "");
    record.heap = (struct heap_ledger){.attempted = true, .sites = sites, .site_count = 2};
    (void)made_run_write(run, &record);
    record = made_run_record(run, "default", "b", 0, "");
    record.heap = (struct heap_ledger){.attempted = true, .gap = "it is static"};
    (void)made_run_write(run, &record);
}

static void expect_ledgers(const struct report *report)
{
    const struct dataset_launch **launches = report->data->cells[0].reps[0].launches;
    const struct heap_ledger *ledger = &launches[0]->heap;
    cr_assert(heap_ledger_has_figures(ledger) && ledger->site_count == 2);
    const struct heap_site *site = ledger->sites;
    cr_expect_str_eq(test_format("%s %s %d %s %s", site->function, site->file, site->line,
                                 site->object, site->callers),
                     "halo_create halo.c 41 solver main (main.c:7)");
    cr_expect(site->bytes == 1 && site->total_bytes == 2 && site->most_bytes == 3);
    cr_expect(site->total_most_bytes == INT64_MAX && !site->in_mpi);
    cr_expect(site[1].in_mpi && site[1].offset == 0x1234 && !site[1].function);
    cr_expect_str_eq(launches[1]->heap.gap, "it is static");
}

Test(heap_rows, the_released_database_gains_sites_and_keeps_its_rows)
{
    expect_status(shell("cp '%s' old.db", test_source("tests/collator/store/version-1.db")), 0);
    write_run();
    expect_ledgers(judged_with((struct collate_options){.database = "old.db"}));
    cr_expect_str_eq(shell("sqlite3 old.db 'SELECT arm, function, line, bytes FROM heap_sites;"
                           " SELECT count(*), count(heap_peak_bytes) FROM ranks"
                           " WHERE campaign = \"model\"; PRAGMA foreign_key_check'")
                         .out,
                     "a|halo_create|41|1\na|||0\n12|0\n");
}

Test(heap_rows, edited_rows_are_restored_from_the_records)
{
    write_run();
    (void)judged();
    expect_lacks(judged_findings(judged()), "differed");
    expect_status(shell("sqlite3 run/results.db 'UPDATE stored_heap_site SET bytes = 9'"), 0);
    const struct report *report = judged();
    expect_contains(judged_findings(report), "differed from 1 record");
    expect_ledgers(report);
}
