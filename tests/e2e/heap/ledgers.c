#include "tests/e2e/heap/ledgers.h"

#include <stdlib.h>

void ledgers_build(const char *compiler, const char *source)
{
    expect_status(shell("cp '%s/%s.in' %s && %s %s -o program",
                        test_source("tests/e2e/heap/samples"), source, source, compiler, source),
                  0);
}

const struct record *ledgers_take(const char *settings)
{
    expect_status(shell("rm -rf out"), 0);
    expect_status(
        launches_run(test_format(
            "reps: 1\nheap: true\ncompare: [wall_seconds]\narms: [{name: a}]\n%s\n", settings)),
        0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_assert(record->heap.attempted);
    int64_t bytes = 0;
    int64_t total = 0;
    for (size_t i = 0; i < record->heap.site_count; i++) {
        bytes += record->heap.sites[i].bytes;
        total += record->heap.sites[i].total_bytes;
    }
    if (record->heap.gap) {
        cr_expect(!record->heap.site_count && !metrics_find(&record->metrics, "heap_peak_bytes"));
        expect_contains(scratch_read("verdict.json"), record->heap.gap);
    } else {
        cr_expect_eq(launches_metric(record, "heap_peak_bytes"), (double)bytes);
        cr_expect_eq(launches_metric(record, "total_heap_peak_bytes"), (double)total);
    }
    return record;
}

const struct heap_site *ledgers_marked(const struct record *record, const char *source,
                                       const char *mark)
{
    long line = strtol(shell("grep -nE '[*/!] %s( \\*/)?$' %s", mark, source).out, NULL, 10);
    for (size_t i = 0; i < record->heap.site_count; i++)
        if (text_equal(record->heap.sites[i].file, source) && record->heap.sites[i].line == line)
            return &record->heap.sites[i];
    cr_assert_fail("no site at %s:%ld in %s", source, line, shell("cat out/records/*").out);
    abort();
}

int64_t ledgers_bytes(const struct record *record, const char *function)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < record->heap.site_count; i++)
        if (text_equal(record->heap.sites[i].function, function))
            bytes += record->heap.sites[i].bytes;
    return bytes;
}
