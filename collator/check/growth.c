/* `growth`: what the allocation sites, or a metric, are predicted to do beyond the ladder. */
#include "collator/growth/growth.h"
#include "collator/check/assertion.h"
#include "collator/check/check.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <string.h>

#define DEFAULT_OVER "cell.ranks"

enum {
    MOST_SITES_NAMED = 3
};

static bool growth_read(struct assertion_reader *reader, const struct yaml_node *node,
                        struct assertion *assertion)
{
    static const char *const subjects[] = {
        [GROWTH_OF_SITES] = "sites", [GROWTH_OF_TOTAL_SITES] = "total_sites", NULL};
    const struct yaml_node *subject = yaml_get(node, "growth");
    int of_sites = text_index(subjects, subject->text);
    int at = GROWTH_DEFAULT_AT;
    if (of_sites >= 0 && !reader->campaign->heap)
        return error_at(reader->error, subject->place, "the growth of sites needs \"heap: true\"");
    if (of_sites < 0 && !assertion_read_expr(reader, subject, &assertion->subject))
        return false;
    assertion->over = expr_parse(reader->arena, DEFAULT_OVER, node->place, reader->error);
    if (!assertion_read_expr(reader, yaml_get(node, "over"), &assertion->over) ||
        !assertion_read_expr(reader, yaml_get(node, "at_most"), &assertion->limit) ||
        !yaml_int(yaml_get(node, "at"), 2, LAW_MOST_STEP, &at, reader->error) ||
        !yaml_fraction(yaml_get(node, "within"), &assertion->within, reader->error))
        return false;
    if (assertion->limit && yaml_get(node, "within"))
        return error_at(reader->error, node->place,
                        "\"within\" has no effect, since \"at_most\" allows any rise up to it");
    reader->needs_arm |= of_sites >= 0;
    struct growth_request *request = arena_alloc(reader->arena, 1, sizeof *request);
    *request = (struct growth_request){.subject = of_sites < 0 ? GROWTH_OF_METRIC
                                                               : (enum growth_subject)of_sites,
                                       .metric = assertion->subject,
                                       .over = assertion->over,
                                       .at = at,
                                       .within = assertion->within};
    assertion->growth = request;
    const char *name = of_sites < 0 ? assertion->subject->text : "heap per rank";
    assertion->statement = assertion->limit
                               ? arena_printf(reader->arena, "%s is at most %s at %s = %d", name,
                                              assertion->limit->text, assertion->over->label, at)
                               : arena_printf(reader->arena, "%s does not rise up to %s = %d", name,
                                              assertion->over->label, at);
    return true;
}

static void put_value(struct buffer *out, const struct growth *growth, double value)
{
    value_put_scaled(out, value_real(value), growth->unit);
}

/* "predicted 320 KiB at ranks = 4096 (318 KiB to 322 KiB)" */
static void put_prediction(struct buffer *out, const struct growth *growth)
{
    struct growth_point end = growth_sum_end(&growth->own);
    buffer_puts(out, "predicted ");
    put_value(out, growth, end.value);
    buffer_printf(out, " at %s = %.0f", growth->over, growth->at);
    if (end.high - end.low <= 1e-3 * end.value)
        return;
    buffer_puts(out, " (");
    put_value(out, growth, end.low);
    buffer_puts(out, " to ");
    put_value(out, growth, end.high);
    buffer_putc(out, ')');
}

static void put_outlook(struct buffer *out, const struct growth *growth)
{
    const struct growth_sum *sum = &growth->own;
    bool is_sure = sum->outlook == OUTLOOK_RISES;
    if (sum->outlook == OUTLOOK_NO_RISE)
        buffer_printf(out, "is predicted not to rise up to %s = %.0f", growth->over, growth->at);
    else if (sum->turn == growth->steps[0])
        buffer_printf(out, "%s from %s = %g on", is_sure ? "rises" : "may rise", growth->over,
                      sum->turn);
    else if (sum->earliest_turn < sum->turn)
        buffer_printf(out, "turns upward between %s = %.0f and %.0f", growth->over,
                      sum->earliest_turn, sum->turn);
    else
        buffer_printf(out, "%s upward near %s = %.0f", is_sure ? "turns" : "may turn", growth->over,
                      sum->turn);
}

static void put_part(struct buffer *out, const struct growth *growth,
                     const struct growth_part *part)
{
    SCOPED_FREE char *name = part->site ? heap_site_name(part->site) : xstrdup("the law");
    buffer_printf(out, "\n%s: ", name);
    law_put(out, &part->law);
    if (part->hidden_slope > 0) {
        buffer_printf(out, "; it may include %.3g P bytes", part->hidden_slope);
        return;
    }
    bool has_law = part->law.term_count > 0;
    buffer_puts(out, has_law ? (part->site ? " bytes, so " : ", so ") : "; it rose to ");
    put_value(out, growth, part->size);
    buffer_printf(out, " at %.0f", has_law ? growth->at : growth->steps[growth->rung_count - 1]);
}

static void put_causes(struct buffer *out, const struct growth *growth)
{
    for (size_t i = 0; i < growth->part_count && i < MOST_SITES_NAMED; i++) {
        const struct growth_part *part = &growth->parts[i];
        if (!part->site || (part->trend == TREND_RISES && !part->site->in_mpi))
            put_part(out, growth, part);
    }
    if (growth->own.rises_when_apart)
        buffer_puts(out, "\nthe sum hides this rise, since its other sites are not live together");
    const struct heap_site *widest = NULL;
    double most = 0;
    for (size_t i = 0; i < growth->part_count; i++) {
        const struct growth_part *part = &growth->parts[i];
        struct growth_point end = growth_part_at(growth, part, growth->at);
        if (!part->law.term_count && !growth_part_in_mpi(part) && end.high - end.low > most) {
            most = end.high - end.low;
            widest = part->site;
        }
    }
    if (!widest)
        return;
    SCOPED_FREE char *name = heap_site_name(widest);
    buffer_printf(out, "\nof the sites without a law, %s widens the range most", name);
}

static bool read_limit(const struct evaluation *evaluation, const struct growth *growth,
                       double *limit, struct error *error)
{
    struct expr_scope scope = {.data = evaluation->report->data,
                               .cell = growth->cells[growth->rung_count - 1],
                               .arm = growth->arm,
                               .reference = evaluation->reference};
    struct expr_summary summary;
    if (!expr_summarize(evaluation->assertion->limit, &scope, &summary, error))
        return false;
    *limit = value_to_double(summary.median);
    return value_is_number(summary.median) ||
           error_set(error, STATUS_FAILED, "\"at_most\" is not a number");
}

/* Returns whether it fails beyond doubt. */
static bool judge_growth(struct evaluation *evaluation, const struct growth *growth,
                         struct buffer *held)
{
    const struct dataset *data = evaluation->report->data;
    SCOPED(buffer_release) struct buffer text = {0};
    if (growth->arm != DATASET_NONE && data->arm_count > 1)
        buffer_printf(&text, "arm %s: ", data->arms[growth->arm].name);
    struct error error;
    double limit = NAN;
    const char *gap = growth->gap;
    if (!gap && evaluation->assertion->limit && !read_limit(evaluation, growth, &limit, &error))
        gap = error.message;
    if (gap) {
        evaluation_fault(evaluation, "%snothing is predicted; %s", buffer_text(&text), gap);
        return true;
    }
    if (evaluation->assertion->subject && !growth->parts->law.term_count) {
        evaluation_fault(evaluation, "%sno law fits, so nothing is predicted", buffer_text(&text));
        return false;
    }
    buffer_puts(&text, "it ");
    put_outlook(&text, growth);
    buffer_puts(&text, "; ");
    put_prediction(&text, growth);
    struct growth_point end = growth_sum_end(&growth->own);
    /* A law's coefficients are rounded, which must not break a limit that is met exactly. */
    limit += 1e-9 * fabs(limit);
    bool holds = isnan(limit) ? growth->own.outlook == OUTLOOK_NO_RISE : end.high <= limit;
    if (holds && !growth->unexplained_rises) {
        buffer_printf(held, "%s%s", held->length ? "\n" : "", buffer_text(&text));
        return false;
    }
    if (!holds)
        put_causes(&text, growth);
    if (growth->unexplained_rises)
        buffer_printf(&text,
                      "\nresident memory that has no site rises with %s, and is in no "
                      "prediction; it may be static arrays, stacks, shared memory or mapped files",
                      growth->over);
    evaluation_fault(evaluation, "%s", buffer_text(&text));
    return isnan(limit) ? growth->own.outlook == OUTLOOK_RISES : end.low > limit;
}

static void growth_judge(struct evaluation *evaluation)
{
    const struct dataset *data = evaluation->report->data;
    const bool *arms = evaluation->assertion->arms;
    struct growth_request request = *evaluation->assertion->growth;
    request.cells = evaluation->cells;
    request.reference = evaluation->reference;
    SCOPED(buffer_release) struct buffer held = {0};
    bool is_sure = false;
    for (size_t arm = 0; arm < (arms ? data->arm_count : 1); arm++) {
        if (arms && !arms[arm])
            continue;
        SCOPED(arena_release) struct arena arena = {0};
        struct growth growth = growth_measure(data, arms ? arm : DATASET_NONE, &request, &arena);
        is_sure |= judge_growth(evaluation, &growth, &held);
    }
    evaluation->in_doubt = evaluation->faults && !is_sure;
    if (!evaluation->faults && !held.length)
        evaluation_fault(evaluation, "nothing is predicted, since no arm is selected");
    if (!evaluation->faults)
        buffer_puts(&evaluation->detail, buffer_text(&held));
}

const struct assertion_kind assertion_growth = {
    .name = "growth",
    .keys = (const char *const[]){"name", "growth", "over", "at", "at_most", "within", "cells",
                                  "arms", NULL},
    .read = growth_read,
    .judge = growth_judge,
};

static const struct assertion *first_on_sites(const struct assertion_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->assertions[i].growth && !list->assertions[i].subject)
            return &list->assertions[i];
    return NULL;
}

static bool has_own_site(const struct growth *growth)
{
    for (size_t i = 0; i < growth->part_count; i++) {
        const struct heap_site *site = growth->parts[i].site;
        if (!site->in_mpi && (site->function || site->offset))
            return true;
    }
    return false;
}

static void report_gaps(struct report *report, const struct growth *growth, bool is_asserted)
{
    const char *arm = report->data->arms[growth->arm].name;
    if (growth->gap)
        report_add_finding(report, is_asserted ? FINDING_INCOMPLETE : FINDING_WARNING, "growth",
                           "the sites of arm %s have no laws; %s", arm, growth->gap);
    else if (!has_own_site(growth))
        report_add_finding(report, is_asserted ? FINDING_INCOMPLETE : FINDING_WARNING, "growth",
                           "the heap ledger saw no request by arm %s itself; static arrays and "
                           "stacks have no sites",
                           arm);
}

/* The headline of a campaign that asserts nothing but the growth of one arm. */
static void conclude_growth(struct report *report, const struct growth *growth)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_puts(&text, "The heap per rank");
    if (report->data->arm_count > 1)
        buffer_printf(&text, " of %s", report->data->arms[growth->arm].name);
    buffer_putc(&text, ' ');
    put_outlook(&text, growth);
    buffer_puts(&text, growth->unexplained_rises ? "; memory outside the heap rises." : ".");
    report->conclusion = arena_strdup(&report->arena, buffer_text(&text));
}

void check_growth(struct report *report, const struct assertion_list *list)
{
    const struct dataset *data = report->data;
    const struct assertion *assertion = first_on_sites(list);
    struct error ignored;
    if (!report->campaign->heap)
        return;
    struct growth_request request = {
        .over = expr_parse(&report->arena, DEFAULT_OVER, (struct place){0}, &ignored),
        .at = GROWTH_DEFAULT_AT};
    if (assertion) {
        request = *assertion->growth;
        request.cells = assertion->cells;
    }
    struct growth *growths = arena_alloc(&report->arena, data->arm_count, sizeof *growths);
    report->growths = growths;
    const struct growth *leading = NULL;
    size_t asserted = 0;
    for (size_t arm = 0; arm < data->arm_count; arm++) {
        struct growth growth = growth_measure(data, arm, &request, &report->arena);
        if (assertion)
            report_gaps(report, &growth, assertion->arms[arm]);
        asserted += assertion && assertion->arms[arm];
        if (growth.gap)
            continue;
        if (growth.unexplained_rises && !(assertion && assertion->arms[arm]))
            report_add_finding(report, FINDING_WARNING, "growth",
                               "the resident memory of arm %s that has no site rises with %s, and "
                               "is in no prediction",
                               data->arms[arm].name, growth.over);
        growths[report->growth_count++] = growth;
        if (assertion && assertion->arms[arm] && has_own_site(&growth))
            leading = &growths[report->growth_count - 1];
    }
    bool is_complete = true;
    for (size_t i = 0; i < report->finding_count; i++)
        is_complete &= report->findings[i].kind == FINDING_WARNING;
    if (is_complete && leading && asserted == 1 && list->count == 1 && !assertion->limit)
        conclude_growth(report, leading);
}
