/* What the harness saw that weakens a measurement without voiding it. */
#include "collator/check/assertion.h"
#include "collator/check/check.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#define MAX_CELLS_NAMED 8

static bool has_overlap(const struct dataset_launch *launch)
{
    return launch->overlap;
}

static bool is_oversubscribed(const struct dataset_launch *launch)
{
    return launch->oversubscribed;
}

static bool had_peak_reset(const struct dataset_launch *launch)
{
    return launch->peak_reset;
}

static const struct symptom {
    const char *topic;
    bool (*shows)(const struct dataset_launch *launch);
    const char *words;
} symptoms[] = {
    {"overlap", has_overlap, "ranks shared a CPU, so times include waiting for it"},
    {"oversubscribed", is_oversubscribed,
     "there were more threads than CPUs, so times include waiting for one"},
    {"peak", had_peak_reset,
     "the program reset the kernel's peak, so peak_rss_bytes is only a lower bound"},
};

static bool cell_shows(const struct dataset *data, const struct dataset_cell *cell,
                       const struct symptom *symptom)
{
    for (size_t i = 0; i < cell->rep_count; i++)
        for (size_t arm = 0; cell->reps[i].counted && arm < data->arm_count; arm++)
            if (cell->reps[i].launches[arm] && symptom->shows(cell->reps[i].launches[arm]))
                return true;
    return false;
}

static void check_symptom(struct report *report, const struct symptom *symptom)
{
    const struct dataset *data = report->data;
    struct buffer cells = {0};
    size_t count = 0;
    for (size_t i = 0; i < data->cell_count; i++)
        if (cell_shows(data, &data->cells[i], symptom) && count++ < MAX_CELLS_NAMED)
            buffer_printf(&cells, "%s%s", count > 1 ? ", " : "", data->cells[i].name);
    if (count > MAX_CELLS_NAMED)
        buffer_printf(&cells, " and %zu more", count - MAX_CELLS_NAMED);
    if (count > 0)
        report_add_finding(report, FINDING_WARNING, symptom->topic, "cell%s %s: %s",
                           text_plural(count), cells.data, symptom->words);
    buffer_release(&cells);
}

void check_placement(struct report *report)
{
    for (size_t i = 0; i < ARRAY_COUNT(symptoms); i++)
        check_symptom(report, &symptoms[i]);
}
