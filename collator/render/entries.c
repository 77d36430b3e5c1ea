#include "collator/render/entries.h"

#include "collator/table/escape.h"
#include "collator/table/wording.h"
#include "schemas/campaign/campaign.h"

#include <string.h>

enum {
    MOST_FINDINGS = 100 /* of each kind */
};

static void add_entry(struct document *document, struct label label, const char *text)
{
    document_add(
        document,
        (struct block){.kind = BLOCK_ENTRY, .label = label.text, .tone = label.tone, .text = text});
}

void document_add_findings(struct document *document, const struct report *report,
                           enum finding_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < report->finding_count; i++)
        if (report->findings[i].kind == kind && count++ < MOST_FINDINGS)
            add_entry(document, wording_finding(kind), report->findings[i].message);
    if (count > MOST_FINDINGS)
        add_entry(document, wording_finding(kind),
                  document_format(document, "and %zu more; --table checks lists them all",
                                  count - MOST_FINDINGS));
}

/* One that holds takes a single line, unless there is room for more. */
static void add_assertion(struct document *document, const struct report *report,
                          const struct assertion_result *result, bool in_full)
{
    struct label label = wording_assertion(report, result->outcome);
    in_full |= result->outcome != ASSERTION_HOLDS;
    struct buffer detail = {0};
    if (in_full && result->detail && *result->detail)
        buffer_printf(&detail, "%s\n", result->detail);
    if (result->waiver) {
        buffer_puts(&detail,
                    result->outcome == ASSERTION_HOLDS ? "waiver, not needed: " : "waiver: ");
        escape_put(&detail, result->waiver);
    }
    bool is_named = result->statement && strcmp(result->name, result->statement) != 0;
    document_add(document, (struct block){
                               .kind = BLOCK_ENTRY,
                               .tone = label.tone,
                               .label = label.text,
                               .text = result->name,
                               .code = in_full && is_named ? result->statement : NULL,
                               .detail = document_take(document, &detail),
                           });
}

void document_add_assertions(struct document *document, const struct report *report, bool holding,
                             bool in_full)
{
    for (size_t i = 0; i < report->assertion_count; i++)
        if ((report->assertions[i].outcome == ASSERTION_HOLDS) == holding)
            add_assertion(document, report, &report->assertions[i], in_full);
}

void document_add_remarks(struct document *document, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    const struct campaign *campaign = report->campaign;
    const struct label note = {"NOTE", TONE_MUTED};
    document_add_findings(document, report, FINDING_WARNING);
    for (size_t i = 0; i < set->note_count; i++)
        add_entry(document, set->notes[i].is_warning ? wording_finding(FINDING_WARNING) : note,
                  set->notes[i].text);
    for (size_t i = 0; campaign && i < campaign->exclusion_count && i < MOST_FINDINGS; i++)
        add_entry(document, note,
                  document_format(document, "Cell \"%s\" is excluded: %s",
                                  campaign->exclusions[i].cell, campaign->exclusions[i].reason));
}
