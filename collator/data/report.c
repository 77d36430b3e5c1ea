#include "collator/data/report.h"

#include "collator/data/comparison.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

void report_destroy(struct report *report)
{
    if (!report)
        return;
    comparison_set_destroy(report->comparisons);
    dataset_destroy(report->data);
    campaign_destroy(report->campaign);
    free(report->findings);
    arena_release(&report->predictions.arena);
    arena_release(&report->arena);
    free(report);
}

void report_add_finding(struct report *report, enum finding_kind kind, const char *topic,
                        const char *format, ...)
{
    size_t alike = 0;
    for (size_t i = 0; i < report->finding_count; i++)
        alike += report->findings[i].kind == kind && strcmp(report->findings[i].topic, topic) == 0;
    if (alike > REPORT_MAX_FINDINGS)
        return;
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    if (alike < REPORT_MAX_FINDINGS)
        buffer_vprintf(&text, format, arguments);
    else
        buffer_printf(&text, "more findings on \"%s\" are left out", topic);
    va_end(arguments);
    struct finding finding = {kind, topic, arena_strdup(&report->arena, buffer_text(&text))};
    ARRAY_PUSH(report->findings, report->finding_count, report->finding_capacity, finding);
    buffer_release(&text);
}

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {[FINDING_INCOMPLETE] = "incomplete",
                                        [FINDING_REFUSED] = "refused",
                                        [FINDING_WARNING] = "warning"};
    return names[kind];
}

const char *assertion_outcome_name(enum assertion_outcome outcome)
{
    static const char *const names[] = {[ASSERTION_HOLDS] = "holds",
                                        [ASSERTION_FAILS] = "fails",
                                        [ASSERTION_WAIVED] = "waived",
                                        [ASSERTION_UNMET] = "unmet"};
    return names[outcome];
}
