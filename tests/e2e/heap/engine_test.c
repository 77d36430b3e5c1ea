/* The shipped campaign that holds the heap ledger against the engine's own counts. */
#include "tests/e2e/heap/ledgers.h"

#include <stdlib.h>

TestSuite(heap_engine, .init = scratch_enter, .fini = scratch_leave);

/* The bytes, for each partition, of the line of graph.c that sizes the slot records. */
static double slot_records(const struct record *record)
{
    struct outcome found = shell("grep -n 'mem_block_resize(account, &shard->records' '%s'",
                                 test_source("engine/graph/graph.c"));
    long line = strtol(found.out, NULL, 10);
    int64_t bytes = 0;
    for (size_t i = 0; i < record->heap.site_count; i++)
        if (text_equal(record->heap.sites[i].file, "graph.c") && record->heap.sites[i].line == line)
            bytes += record->heap.sites[i].total_most_bytes;
    cr_expect_eq((double)bytes, launches_metric(record, "slot_record_bytes"));
    return (double)bytes / launches_metric(record, "world");
}

Test(heap_engine, the_ledger_agrees_with_graph_bytes_and_names_the_slot_records)
{
    struct outcome outcome = shell(
        "ln -s '%s' problems && sed 's/^reps: .*/reps: 1/; s/\\[4, 8, 16, 32]/[8, 32]/' '%s' > "
        "c.yaml && evenarm run c.yaml --out out",
        test_source("campaigns/problems"), test_source("campaigns/graph-heap.yaml"));
    struct launches launches = launches_read("out");
    cr_assert_eq(launches.count, 4, "%s", outcome.out);
#ifdef __SANITIZE_ADDRESS__
    /* This engine has the sanitizer's allocator, so nothing may pass. */
    (void)slot_records;
    expect_status(outcome, 1);
    expect_contains(outcome.out, "has no heap ledger");
    expect_lacks(outcome.out, "PASS");
#else
    expect_status(outcome, 0);
    const struct record *records = launches.records; /* dense and sparse, at 16 and then at 64 */
    cr_expect_eq(slot_records(&records[2]), 4 * slot_records(&records[0]));
    cr_expect_lt(slot_records(&records[3]), slot_records(&records[1]));
#endif
}
