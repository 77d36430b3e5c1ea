#include "collator/data/comparison.h"
#include "collator/import/arrange.h"

#include <string.h>

/* How many benchmarks share a fault, and the first of them. */
struct tally {
    size_t count;
    const struct imported_benchmark *first;
};

static void tally_add(struct tally *tally, const struct imported_benchmark *benchmark,
                      bool has_fault)
{
    if (has_fault && tally->count++ == 0)
        tally->first = benchmark;
}

static const char *and_others(struct report *report, size_t count)
{
    return count > 1 ? arena_printf(&report->arena, " and %zu more", count - 1) : "";
}

static void add_file_findings(struct report *report, const struct import_file *file)
{
    struct tally failed = {0};
    struct tally skipped = {0};
    struct tally summarised = {0};
    for (size_t i = 0; i < file->contents->benchmark_count; i++) {
        const struct imported_benchmark *benchmark = &file->contents->benchmarks[i];
        tally_add(&failed, benchmark, benchmark->failed > 0);
        tally_add(&skipped, benchmark, benchmark->skipped > 0);
        tally_add(&summarised, benchmark,
                  benchmark->series_count > 0 && benchmark->series[0].is_summary);
    }

    if (failed.first) {
        report->complete = false;
        report->status = status_worst(report->status, STATUS_INCOMPLETE);
        report_add_finding(report, FINDING_INCOMPLETE, "launch",
                           "%s: runs of \"%s\"%s did not exit with 0 and are left out; "
                           "--keep-failed takes them as samples",
                           file->path, failed.first->name, and_others(report, failed.count));
    }
    if (skipped.first)
        report_add_finding(report, FINDING_WARNING, "import",
                           "%s: skipped rows of \"%s\"%s are left out: %s", file->path,
                           skipped.first->name, and_others(report, skipped.count),
                           skipped.first->cause);
    if (summarised.first)
        report_add_finding(report, FINDING_WARNING, "import",
                           "%s: no samples of \"%s\"%s, only a summary, which gives a ratio "
                           "and no test",
                           file->path, summarised.first->name,
                           and_others(report, summarised.count));
    if (file->contents->caveat)
        report_add_finding(report, FINDING_WARNING, "import", "%s: %s", file->path,
                           file->contents->caveat);
}

static void add_unmatched(struct report *report)
{
    const struct dataset *data = report->data;
    size_t count = 0;
    const char *cell = NULL;
    const char *arm = NULL;
    for (size_t i = 0; data->arm_count > 1 && i < data->cell_count; i++) {
        size_t absent = 0;
        while (absent < data->arm_count && data->cells[i].series[absent].obtained > 0)
            absent++;
        if (absent < data->arm_count && count++ == 0) {
            cell = data->cells[i].name;
            arm = data->arms[absent].name;
        }
    }
    if (count > 0 && report->comparisons->count == 0)
        report_add_finding(report, FINDING_WARNING, "import",
                           "nothing is compared: \"%s\" shares no benchmark with another arm",
                           data->arms[0].name);
    else if (count > 0)
        report_add_finding(report, FINDING_WARNING, "import",
                           "not every arm can be compared in \"%s\"%s: \"%s\" has no samples there",
                           cell, and_others(report, count), arm);
}

static void add_other_host(struct report *report, const struct import_file *files, size_t count)
{
    const char *host = files[0].contents->host;
    for (size_t i = 1; host && i < count; i++) {
        const char *other = files[i].contents->host;
        if (other && strcmp(host, other) != 0) {
            report_add_finding(report, FINDING_WARNING, "machine",
                               "%s was measured on %s, but %s on %s", files[0].path, host,
                               files[i].path, other);
            return;
        }
    }
}

void import_add_findings(struct report *report, const struct import_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_file_findings(report, &files[i]);
    add_unmatched(report);
    add_other_host(report, files, count);
}
