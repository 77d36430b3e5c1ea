#include "collator/data/comparison.h"
#include "collator/import/arrange.h"

#include <string.h>

/* How many benchmarks share a fault, and the first of them. */
struct finding_count {
    size_t count;
    const struct imported_benchmark *first;
};

static void tally_add(struct finding_count *tally, const struct imported_benchmark *benchmark,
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
    struct finding_count failed = {0};
    struct finding_count errors = {0};
    struct finding_count skipped = {0};
    struct finding_count summarised = {0};
    for (size_t i = 0; i < file->contents->benchmark_count; i++) {
        const struct imported_benchmark *benchmark = &file->contents->benchmarks[i];
        tally_add(&failed, benchmark, benchmark->failed > 0);
        tally_add(&errors, benchmark, benchmark->errors > 0);
        tally_add(&skipped, benchmark, benchmark->skipped > 0);
        tally_add(&summarised, benchmark,
                  benchmark->series_count > 0 && benchmark->series[0].is_summary);
    }

    if (failed.first)
        report_add_finding(report, FINDING_INCOMPLETE, "launch",
                           "%s: runs of \"%s\"%s did not exit with 0 and are left out; "
                           "--keep-failed takes them as samples",
                           file->path, failed.first->name, and_others(report, failed.count));
    if (errors.first)
        report_add_finding(report, FINDING_INCOMPLETE, "launch", "%s: \"%s\"%s failed: %s",
                           file->path, errors.first->name, and_others(report, errors.count),
                           errors.first->cause);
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

/* How many cells have a fault, and the first of them. */
struct cell_tally {
    size_t count;
    const char *cell;
    const char *arm;
};

static void cell_tally_add(struct cell_tally *tally, const char *cell, const char *arm)
{
    if (arm && tally->count++ == 0) {
        tally->cell = cell;
        tally->arm = arm;
    }
}

/* The first arm whose having samples in the cell differs from the baseline's, or NULL. */
static const char *find_odd_arm(const struct dataset *data, const struct dataset_cell *cell)
{
    for (size_t arm = 1; arm < data->arm_count; arm++)
        if ((cell->series[arm].obtained > 0) != (cell->series[0].obtained > 0))
            return data->arms[arm].name;
    return NULL;
}

/* A test that fails is simply absent from pytest-benchmark's file, so a lost benchmark is no pass.
 * One that only an arm has is new, and has nothing to be compared with. */
static void add_unmatched(struct report *report)
{
    const struct dataset *data = report->data;
    if (data->arm_count > 1 && report->comparisons->count == 0) {
        report_add_finding(report, FINDING_INCOMPLETE, "import",
                           "nothing is compared: \"%s\" shares no benchmark with another arm",
                           data->arms[0].name);
        return;
    }
    struct cell_tally lost = {0};
    struct cell_tally added = {0};
    for (size_t i = 0; i < data->cell_count; i++) {
        const struct dataset_cell *cell = &data->cells[i];
        cell_tally_add(cell->series[0].obtained > 0 ? &lost : &added, cell->name,
                       find_odd_arm(data, cell));
    }
    if (lost.count > 0)
        report_add_finding(report, FINDING_INCOMPLETE, "import",
                           "\"%s\"%s cannot be compared: \"%s\" has no samples there", lost.cell,
                           and_others(report, lost.count), lost.arm);
    if (added.count > 0)
        report_add_finding(report, FINDING_WARNING, "import",
                           "\"%s\"%s cannot be compared: the baseline \"%s\" has no samples there",
                           added.cell, and_others(report, added.count), data->arms[0].name);
}

static void add_refusals(struct report *report)
{
    const struct dataset *data = report->data;
    for (size_t i = 0; i < data->cell_count; i++)
        for (size_t arm = 1; arm < data->arm_count; arm++)
            if (data->cells[i].series[arm].refusal)
                report_add_finding(report, FINDING_REFUSED, "import",
                                   "\"%s\" is not compared: %s; --trust-names compares it anyway",
                                   data->cells[i].name, data->cells[i].series[arm].refusal);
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
    add_refusals(report);
    add_other_host(report, files, count);
    for (size_t i = 0; i < report->finding_count; i++)
        report->complete &= report->findings[i].kind == FINDING_WARNING;
    if (!report->complete)
        report->status = status_worst(report->status, STATUS_INCOMPLETE);
}
