/* The text blocks of a report: its headline, and its lists of findings, assertions and notes. */
#include "collator/render/compose.h"
#include "collator/table/escape.h"
#include "collator/table/wording.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/text.h"

#include <string.h>

enum {
    MOST_SENTENCES = 10
};

static size_t count_outcomes(const struct report *report, enum assertion_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < report->assertion_count; i++)
        count += report->assertions[i].outcome == outcome;
    return count;
}

static size_t count_doubts(const struct report *report, enum assertion_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < report->assertion_count; i++)
        count += report->assertions[i].outcome == outcome && report->assertions[i].in_doubt;
    return count;
}

static void put_incomplete(struct buffer *out, const struct report *report)
{
    size_t obtained = 0;
    size_t planned = 0;
    for (size_t i = 0; i < report->data->cell_count; i++) {
        obtained += report->data->cells[i].obtained;
        planned += report->data->cells[i].planned;
    }
    bool refused = false;
    for (size_t i = 0; i < report->finding_count; i++)
        refused |= report->findings[i].kind == FINDING_REFUSED;
    if (refused && obtained < planned)
        buffer_printf(out, "A comparison is refused, and %zu of %zu reps finished.", obtained,
                      planned);
    else if (refused)
        buffer_puts(out, "A comparison is refused.");
    else if (obtained < planned)
        buffer_printf(out, "%zu of %zu reps finished.", obtained, planned);
    else if (count_outcomes(report, ASSERTION_UNMET) > 0)
        buffer_puts(out, "A precondition is not met.");
    else
        buffer_puts(out, "Some results are missing or cannot be used.");
}

static void put_assertions(struct buffer *out, const struct report *report)
{
    size_t total = report->assertion_count;
    size_t failed = count_outcomes(report, ASSERTION_FAILS);
    size_t held = count_outcomes(report, ASSERTION_HOLDS);
    size_t waived = count_outcomes(report, ASSERTION_WAIVED);
    size_t told = failed > 0 ? failed : held;
    const char *verb = failed > 0 ? "fail" : "hold";
    if (total == 1 && told == 1)
        buffer_printf(out, "The assertion %ss", verb);
    else if (told == total)
        buffer_printf(out, "All %zu assertions %s", total, verb);
    else
        buffer_printf(out, "%zu of %zu assertion%s %s%s", told, total, text_plural(total), verb,
                      told == 1 ? "s" : "");
    size_t doubts = count_doubts(report, failed > 0 ? ASSERTION_FAILS : ASSERTION_HOLDS);
    if (doubts > 0 && doubts == told)
        buffer_puts(out, ", but only in doubt");
    else if (doubts > 0)
        buffer_printf(out, ", %zu of them only in doubt", doubts);
    if (waived > 0)
        buffer_printf(out, "; %zu %s waived", waived,
                      waived == 1 ? "fails but is" : "fail but are");
    buffer_putc(out, '.');
}

/* Comparisons come cell by cell. Without cases, every cell has the same ones. */
static size_t comparisons_per_cell(const struct comparison_set *set)
{
    size_t count = 0;
    while (count < set->count && set->items[count].cell == set->items[0].cell)
        count++;
    return count;
}

static bool is_told_by_findings(const struct report *report, const struct comparison *comparison)
{
    return !report->complete && comparison->bound == BOUND_NONE &&
           comparison->obstacle != OBSTACLE_NONE && comparison->obstacle != OBSTACLE_TOO_FEW;
}

/* A line for each sentence. Those about the first compared metric go to `lead`. */
static void put_comparisons(struct buffer *lead, struct buffer *rest, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    size_t per_cell = comparisons_per_cell(set);
    bool one_cell = per_cell == set->count;
    if (stack_put_steps(lead, rest, report, per_cell))
        return;
    bool leads = changes_lead(report);
    if (leads) {
        sentence_put_tally(lead, set);
        buffer_putc(lead, '\n');
        changes_put_names(rest, report);
        changes_put_means(rest, report);
    }
    if (per_cell > MOST_SENTENCES || (leads && report->campaign && report->campaign->has_cases))
        return;
    for (int pass = 0; pass < 2; pass++) {
        struct buffer *out = pass == 0 && !leads ? lead : rest;
        for (size_t i = 0; i < per_cell; i++) {
            if ((strcmp(set->items[i].metric_name, set->items[0].metric_name) == 0) != (pass == 0))
                continue;
            if (one_cell && is_told_by_findings(report, &set->items[i]))
                continue;
            if (one_cell)
                sentence_put_comparison(out, report->data, set, &set->items[i]);
            else
                sentence_put_cells(out, report->data, set, &set->items[i]);
            buffer_putc(out, '\n');
        }
    }
}

static struct toned_label outcome_of(const struct report *report)
{
    if (!report->complete)
        return (struct toned_label){"INCOMPLETE", TONE_WARN};
    if (report->status != STATUS_OK)
        return wording_assertion(report, ASSERTION_FAILS);
    if (report->assertion_count == 0)
        return (struct toned_label){0};
    struct toned_label label = wording_assertion(report, ASSERTION_HOLDS);
    label.tone = count_doubts(report, ASSERTION_HOLDS) > 0 ? TONE_WARN : label.tone;
    return label;
}

/* Makes the first line of `lines` the headline. The former headline moves into the detail. */
static void lead_with(const char *lines, struct buffer *headline, struct buffer *detail)
{
    size_t length = strcspn(lines, "\n");
    struct buffer below = {0};
    buffer_printf(&below, "%s%s", lines + length + (lines[length] != '\0'), buffer_text(headline));
    if (below.length > 0 && !text_ends_with(below.data, "\n"))
        buffer_putc(&below, '\n');
    buffer_puts(&below, buffer_text(detail));
    buffer_release(detail);
    *detail = below;
    buffer_clear(headline);
    buffer_add(headline, lines, length);
}

void document_add_verdict(struct document *document, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    struct toned_label outcome = outcome_of(report);
    struct buffer headline = {0};
    struct buffer detail = {0};
    if (!report->complete) {
        put_incomplete(&headline, report);
        if (count_outcomes(report, ASSERTION_FAILS) > 0) {
            buffer_putc(&headline, ' ');
            put_assertions(&headline, report);
        }
    } else if (report->assertion_count > 0) {
        put_assertions(&headline, report);
    } else if (set->count == 0) {
        buffer_puts(&headline, report->data->arm_count == 1
                                   ? "Complete. With one arm, nothing is compared."
                                   : "Complete. No metric is compared.");
    } else if (changes_lead(report)) {
        for (size_t i = 0; i < set->count; i++)
            if (comparison_outcome(&set->items[i]) == OUTCOME_WORSE)
                outcome.tone = TONE_BAD;
    } else if (report->data->arm_count == 2 && report->data->cell_count == 1 &&
               set->count <= MOST_SENTENCES && wording_tone(&set->items[0]) != TONE_MUTED) {
        outcome.tone = wording_tone(&set->items[0]);
    }
    put_comparisons(headline.length > 0 ? &detail : &headline, &detail, report);
    if (report->conclusion)
        lead_with(report->conclusion, &headline, &detail);
    if (headline.length > 0 && headline.data[headline.length - 1] == '\n')
        headline.data[--headline.length] = '\0';
    document_add(document, (struct block){
                               .kind = BLOCK_VERDICT,
                               .tone = outcome.tone,
                               .label = outcome.text,
                               .text = document_take(document, &headline),
                               .detail = document_take(document, &detail),
                           });
}

enum {
    MOST_FINDINGS = 100 /* of each kind */
};

static void add_entry(struct document *document, struct toned_label label, const char *text)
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
                  arena_printf(&document->arena, "and %zu more; --table checks lists them all",
                               count - MOST_FINDINGS));
}

/* An assertion that holds beyond doubt takes a single line, unless `in_full` is set. */
static void add_assertion(struct document *document, const struct report *report,
                          const struct assertion_result *result, bool in_full)
{
    struct toned_label label = wording_assertion(report, result->outcome);
    in_full |= result->outcome != ASSERTION_HOLDS || result->in_doubt;
    if (result->in_doubt && label.tone == TONE_GOOD)
        label.tone = TONE_WARN;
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

static void add_commits(struct document *document, const struct report *report,
                        struct toned_label label)
{
    const struct dataset *data = report->data;
    const struct campaign *campaign = report->campaign;
    struct buffer text = {0};
    for (size_t i = 0; i < data->arm_count; i++) {
        if (!data->arms[i].commit)
            continue;
        buffer_printf(&text, "%s%s is %.10s", text.length ? ", " : "Commits: ", data->arms[i].name,
                      data->arms[i].commit);
        const struct campaign_arm *arm =
            campaign ? campaign_find_arm(campaign, data->arms[i].name) : NULL;
        if (arm && arm->source == SOURCE_WORKING_TREE)
            buffer_puts(&text, " with the working tree");
        if (arm && arm->patches.count)
            buffer_puts(&text, " (patched)");
    }
    if (!text.length)
        return;
    buffer_putc(&text, '.');
    add_entry(document, label, document_take(document, &text));
}

void document_add_remarks(struct document *document, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    const struct campaign *campaign = report->campaign;
    const struct toned_label note = {"NOTE", TONE_MUTED};
    document_add_findings(document, report, FINDING_WARNING);
    for (size_t i = 0; i < set->note_count; i++)
        add_entry(document, set->notes[i].is_warning ? wording_finding(FINDING_WARNING) : note,
                  set->notes[i].text);
    add_commits(document, report, note);
    for (size_t i = 0; campaign && i < campaign->exclusion_count && i < MOST_FINDINGS; i++)
        add_entry(document, note,
                  arena_printf(&document->arena, "Cell \"%s\" is excluded: %s",
                               campaign->exclusions[i].cell, campaign->exclusions[i].reason));
}
