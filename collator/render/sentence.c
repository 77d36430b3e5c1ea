#include "collator/render/compose.h"
#include "collator/table/escape.h"
#include "collator/table/table.h"
#include "collator/table/wording.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const enum verdict told_order[] = {VERDICT_LOWER, VERDICT_HIGHER, VERDICT_EQUIVALENT,
                                          VERDICT_UNRESOLVED};

struct sentence_parts {
    struct buffer *out;
    const struct comparison *comparison;
    const char *arm;
    const char *baseline;
    const char *metric;
};

/* The name of a metric in a sentence, such as "wall time" for wall_seconds. */
static const char *spoken_name(const struct dataset *data, const char *metric)
{
    if (strcmp(metric, "peak_rss_bytes") == 0 && wording_has_ranks(data))
        return "largest-rank peak memory";
    static const char *const names[][2] = {{"wall_seconds", "wall time"},
                                           {"cpu_seconds", "CPU time"},
                                           {"user_seconds", "user time"},
                                           {"system_seconds", "system time"},
                                           {"peak_rss_bytes", "peak memory"},
                                           {"total_peak_rss_bytes", "whole-job peak memory"},
                                           {"node_peak_pss_bytes", "fullest-node memory"},
                                           {"heap_peak_bytes", "largest-rank heap peak"},
                                           {"total_heap_peak_bytes", "whole-job heap peak"}};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        if (strcmp(metric, names[i][0]) == 0)
            return names[i][1];
    return metric;
}

static struct number_text percent(double fraction)
{
    struct number_text shown;
    double size = 100 * fabs(fraction);
    snprintf(shown.text, sizeof shown.text, size >= 9.95 && size < 1e9 ? "%.0f%%" : "%.2g%%", size);
    return shown;
}

/* A large change reads better as a factor than as a percentage. */
static bool is_large(double ratio)
{
    return ratio >= 2 || ratio < 0.1;
}

/* "12% less wall time", or "3.10× the wall time". */
static void put_change(const struct sentence_parts *parts, double ratio)
{
    if (is_large(ratio))
        buffer_printf(parts->out, "%s the %s", figure_times(ratio).text, parts->metric);
    else
        buffer_printf(parts->out, "%s %s %s", percent(ratio - 1).text, ratio < 1 ? "less" : "more",
                      parts->metric);
}

static void put_interval(const struct sentence_parts *parts)
{
    const struct comparison *comparison = parts->comparison;
    double low = comparison->low;
    double high = comparison->high;
    if (comparison->test == TEST_EXACT)
        buffer_puts(parts->out, " in every rep");
    else if (!isfinite(low) || !isfinite(high))
        return;
    else if (is_large(comparison->ratio) || (low < 1 && high > 1))
        buffer_printf(parts->out, " (%s to %s)", figure_times(low).text, figure_times(high).text);
    else
        buffer_printf(parts->out, " (%s to %s)", percent((low < 1 ? high : low) - 1).text,
                      percent((low < 1 ? low : high) - 1).text);
}

static void put_direction(const struct sentence_parts *parts)
{
    const struct comparison *comparison = parts->comparison;
    bool is_lower = comparison->verdict == VERDICT_LOWER;
    /* Without a ratio, or over negative values, only the direction can be put in words. */
    bool has_size = isfinite(comparison->ratio) && comparison->ratio != 1 &&
                    value_to_double(comparison->baseline_median) > 0 &&
                    is_lower == (comparison->ratio < 1);
    const char *outcome = wording_outcome(comparison);
    if (!has_size) {
        buffer_printf(parts->out, "%s has %s %s than %s", parts->arm, is_lower ? "lower" : "higher",
                      parts->metric, parts->baseline);
        if (outcome)
            buffer_printf(parts->out, ", which is %s", outcome);
        return;
    }
    if (strcmp(comparison->metric_name, "wall_seconds") == 0) {
        buffer_printf(parts->out, "%s is %s than %s: ", parts->arm, is_lower ? "faster" : "slower",
                      parts->baseline);
        put_change(parts, comparison->ratio);
    } else if (outcome) {
        buffer_printf(parts->out, "%s is %s than %s: ", parts->arm, outcome, parts->baseline);
        put_change(parts, comparison->ratio);
    } else {
        buffer_printf(parts->out, "%s has ", parts->arm);
        put_change(parts, comparison->ratio);
        buffer_printf(parts->out, " %s %s", is_large(comparison->ratio) ? "of" : "than",
                      parts->baseline);
    }
    put_interval(parts);
}

static void put_bound(const struct sentence_parts *parts)
{
    const struct comparison *comparison = parts->comparison;
    bool is_above = comparison->bound == BOUND_ABOVE;
    buffer_printf(parts->out,
                  "%s timed out, so there is only a bound: %s has at %s %s the %s of %s",
                  is_above ? parts->arm : parts->baseline, parts->arm, is_above ? "least" : "most",
                  figure_times(comparison->bound_ratio).text, parts->metric, parts->baseline);
}

static void put_unresolved(const struct sentence_parts *parts)
{
    const struct comparison *comparison = parts->comparison;
    double low = comparison->low;
    double high = comparison->high;
    buffer_puts(parts->out, "Unresolved: ");
    if (comparison->reason || !isfinite(low) || !isfinite(high)) {
        buffer_printf(parts->out, "%s of %s against %s", parts->metric, parts->arm,
                      parts->baseline);
        if (comparison->reason)
            buffer_printf(parts->out, " (%s)", comparison->reason);
    } else if (low > 1 || high < 1) {
        buffer_printf(parts->out, "%s seems to have ", parts->arm);
        put_change(parts, comparison->ratio);
        buffer_printf(parts->out, " %s %s, but that could be chance",
                      is_large(comparison->ratio) ? "of" : "than", parts->baseline);
        if (comparison->family > 1)
            buffer_printf(parts->out, " among %zu tests", comparison->family);
    } else if (is_large(low) || is_large(high)) {
        buffer_printf(parts->out, "%s may have from %s to %s the %s of %s", parts->arm,
                      figure_times(low).text, figure_times(high).text, parts->metric,
                      parts->baseline);
    } else {
        buffer_printf(parts->out, "%s may have from %s less to %s more %s than %s", parts->arm,
                      percent(low - 1).text, percent(high - 1).text, parts->metric,
                      parts->baseline);
    }
}

/* Sentences are kept as lines, so a line break in a name must not get into one. */
static void put_on_one_line(struct buffer *out, struct buffer *sentence)
{
    escape_put(out, buffer_text(sentence));
    buffer_putc(out, '.');
    buffer_release(sentence);
}

void sentence_put_comparison(struct buffer *out, const struct dataset *data,
                             const struct comparison_set *set, const struct comparison *comparison)
{
    struct buffer text = {0};
    struct sentence_parts parts = {&text, comparison, data->arms[comparison->arm].name,
                                   data->arms[comparison->baseline].name,
                                   spoken_name(data, comparison->metric_name)};
    const struct tail *tail = &comparison->tail;
    const char *reps = data->paired ? "reps" : "samples";
    bool has_tail = tail->evidence != TAIL_NONE;
    if (comparison->bound != BOUND_NONE) {
        put_bound(&parts);
    } else if (has_tail && comparison_is_within(comparison, set->margin)) {
        buffer_printf(&text, "%s is within %g%% of the %s of %s in most %s", parts.arm,
                      100 * set->margin, parts.metric, parts.baseline, reps);
    } else if (comparison->verdict == VERDICT_UNRESOLVED) {
        put_unresolved(&parts);
    } else if (comparison->verdict == VERDICT_EQUIVALENT) {
        buffer_printf(&text, "%s has the same %s as %s", parts.arm, parts.metric, parts.baseline);
        if (comparison->test != TEST_EXACT || comparison->lower + comparison->higher > 0)
            buffer_printf(&text, ", within %g%%", 100 * set->margin);
    } else {
        put_direction(&parts);
    }
    if (comparison->turns.applies)
        buffer_puts(&text, comparison->turns.depends ? ", when interleaved, which biases it"
                                                     : ", when interleaved");
    if (has_tail)
        buffer_printf(&text, "; in %zu of %zu %s it has %s as much", tail->reps, tail->of_reps,
                      reps, figure_times(tail->ratio).text);
    put_on_one_line(out, &text);
}

void sentence_put_cells(struct buffer *out, const struct dataset *data,
                        const struct comparison_set *set, const struct comparison *like)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s against %s, %s:", data->arms[like->arm].name,
                  data->arms[like->baseline].name, spoken_name(data, like->metric_name));
    size_t told = 0;
    for (size_t k = 0; k < ARRAY_COUNT(told_order); k++) {
        size_t count = 0;
        double least = NAN;
        double most = NAN;
        const char *word = NULL;
        for (const struct comparison *item = set->items; item < set->items + set->count; item++) {
            if (item->verdict != told_order[k] || item->arm != like->arm ||
                item->baseline != like->baseline || strcmp(item->metric_name, like->metric_name))
                continue;
            count++;
            word = wording_outcome(item) ? wording_outcome(item) : verdict_name(item->verdict);
            least = fmin(least, item->ratio);
            most = fmax(most, item->ratio);
        }
        if (count == 0)
            continue;
        buffer_printf(&text, "%s %s in %s%zu", told > 0 ? "," : "", word,
                      count == data->cell_count ? "all " : "", count);
        if (told++ == 0)
            buffer_printf(&text, " cell%s", text_plural(count));
        if ((told_order[k] != VERDICT_LOWER && told_order[k] != VERDICT_HIGHER) || isnan(least))
            continue;
        buffer_printf(&text, " (%s", figure_times(least).text);
        if (strcmp(figure_times(least).text, figure_times(most).text) != 0)
            buffer_printf(&text, " to %s", figure_times(most).text);
        buffer_putc(&text, ')');
    }
    put_on_one_line(out, &text);
}

static const char *tally_word(const struct comparison *comparison)
{
    const char *outcome = comparison_outcome_name(comparison_outcome(comparison));
    return outcome ? outcome : verdict_name(comparison->verdict);
}

void sentence_put_tally(struct buffer *out, const struct comparison_set *set)
{
    static const char *const words[] = {"worse",  "better",     "lower",
                                        "higher", "equivalent", "unresolved"};
    buffer_printf(out, "Of %zu comparison%s", set->count, text_plural(set->count));
    size_t told = 0;
    for (size_t k = 0; k < ARRAY_COUNT(words); k++) {
        size_t count = 0;
        for (size_t i = 0; i < set->count; i++)
            count += strcmp(tally_word(&set->items[i]), words[k]) == 0;
        if (count == 0)
            continue;
        const char *verb = count == 1 ? "is " : "are ";
        buffer_printf(out, "%s %zu %s%s", told > 0 && told + count == set->count ? " and" : ",",
                      count, told == 0 ? verb : "", words[k]);
        told += count;
    }
    buffer_puts(out, set->corrected ? "." : ", without a correction for their number.");
}
