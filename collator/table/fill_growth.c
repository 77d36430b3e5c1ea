/* The growth of the heap over a ladder: its sums, and the sites that do not fall. */
#include "collator/growth/growth.h"
#include "collator/table/fill.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <string.h>

enum {
    MOST_RUNG_COLUMNS = 6,
    MOST_OWN_SITES = 6, /* of one arm and trend, in a table for people */
    MOST_MPI_SITES = 3,
};

void table_add_law(struct table *table, const struct law *law)
{
    SCOPED(buffer_release) struct buffer text = {0};
    law_put(&text, law);
    table_add_text(table, buffer_text(&text));
}

void table_add_prediction_columns(struct table *table, double at)
{
    table_add_column(table, arena_printf(&table->arena, "predicted at %.0f", at), ALIGN_RIGHT);
    table_add_column(table, table->for_programs ? "low" : "range", ALIGN_RIGHT);
    if (table->for_programs)
        table_add_column(table, "high", ALIGN_RIGHT);
}

void table_add_prediction(struct table *table, struct law_prediction predicted, enum unit unit)
{
    if (unit == UNIT_BYTES)
        predicted = (struct law_prediction){round(predicted.value), round(predicted.low),
                                            round(predicted.high)};
    table_add_real(table, predicted.value, unit);
    if (table->for_programs) {
        table_add_real(table, predicted.low, unit);
        table_add_real(table, predicted.high, unit);
    } else if (isnan(predicted.value)) {
        table_add_missing(table);
    } else if (predicted.low == predicted.high) {
        table_add_text(table, "exact fit");
    } else {
        table_add_format(table, "%s to %s", figure_scaled(predicted.low, unit).text,
                         figure_scaled(predicted.high, unit).text);
    }
}

/* Of a long ladder, people see the first rung and the last ones. */
static bool shows_rung(const struct table *table, const struct growth *growth, size_t rung)
{
    return table->for_programs || rung == 0 || growth->rung_count - rung < MOST_RUNG_COLUMNS;
}

/* Arms can differ in their steps, so the columns are those of the first arm's cells. */
static void add_rung_columns(struct table *table, const struct growth *growth)
{
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        if (shows_rung(table, growth, rung))
            table_add_column(
                table, arena_printf(&table->arena, "%s%g", rung ? "" : "P = ", growth->steps[rung]),
                ALIGN_RIGHT);
    table_add_prediction_columns(table, growth->at);
}

static void add_rungs(struct table *table, const struct growth *growth, const double *values)
{
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        if (shows_rung(table, growth, rung))
            table_add_real(table, round(values[rung]), UNIT_BYTES);
}

static void add_arm(struct table *table, const struct report *report, const struct growth *growth)
{
    const struct growth *first = report->growths;
    const char *name = report->data->arms[growth->arm].name;
    if (report->data->arm_count > 1 || table->for_programs)
        table_add_text(table, name);
    if (memcmp(growth->steps, first->steps, first->rung_count * sizeof *first->steps) != 0)
        table_add_note(table, "The rungs of %s differ from those in the heading: %g to %g.", name,
                       growth->steps[0], growth->steps[growth->rung_count - 1]);
}

static void add_sum(struct table *table, const struct report *report, const struct growth *growth,
                    bool in_mpi)
{
    const struct growth_sum *sum = in_mpi ? &growth->mpi : &growth->own;
    struct growth_point end = growth_sum_end(sum);
    add_arm(table, report, growth);
    table_add_text(table, in_mpi ? "the MPI library" : "the program");
    add_rungs(table, growth, sum->measured);
    table_add_prediction(table, (struct law_prediction){end.value, end.low, end.high}, UNIT_BYTES);
    if (sum->outlook == OUTLOOK_NO_RISE)
        table_add_text(table, "no");
    else if (sum->earliest_turn < sum->turn)
        table_add_format(table, "after %.0f to %.0f", sum->earliest_turn, sum->turn);
    else
        table_add_format(table, "%safter %.0f", sum->outlook == OUTLOOK_RISES ? "" : "perhaps ",
                         sum->turn);
    if (!in_mpi)
        table_set_tone(table, sum->outlook == OUTLOOK_NO_RISE ? TONE_GOOD
                              : sum->outlook == OUTLOOK_RISES ? TONE_BAD
                                                              : TONE_WARN);
    if (in_mpi || !sum->lawless_count)
        return;
    table_add_note(table,
                   "%s has %zu site%s without a law, with %s at P = %g. The prediction keeps that "
                   "level, and the range continues each site's last step.",
                   report->data->arm_count > 1 ? report->data->arms[growth->arm].name
                                               : "The program",
                   sum->lawless_count, text_plural(sum->lawless_count),
                   figure_scaled(round(sum->lawless_value), UNIT_BYTES).text,
                   growth->steps[growth->rung_count - 1]);
}

static void add_unexplained(struct table *table, const struct report *report,
                            const struct growth *growth)
{
    add_arm(table, report, growth);
    table_add_text(table, "resident, with no site");
    add_rungs(table, growth, growth->unexplained);
    table_add_prediction(table, (struct law_prediction){NAN, NAN, NAN}, UNIT_BYTES);
    table_add_missing(table);
}

void table_fill_growth(struct table *table, const struct report *report)
{
    if (!report->growth_count)
        return;
    if (report->data->arm_count > 1 || table->for_programs)
        table_add_column(table, "arm", ALIGN_LEFT);
    table_add_column(table, "memory", ALIGN_LEFT);
    add_rung_columns(table, report->growths);
    table_add_column(table, "rises", ALIGN_LEFT);
    table_add_note(table,
                   "P is %s. Each site counts with the most that it held, so a sum can exceed the "
                   "heap peak.",
                   report->growths->over);
    for (size_t i = 0; i < report->growth_count; i++) {
        const struct growth *growth = &report->growths[i];
        add_sum(table, report, growth, false);
        if (growth->mpi.measured[growth->rung_count - 1] > 0)
            add_sum(table, report, growth, true);
        add_unexplained(table, report, growth);
    }
}

static void add_site_columns(struct table *table, const struct report *report, bool in_mpi)
{
    if (report->data->arm_count > 1 || table->for_programs)
        table_add_column(table, "arm", ALIGN_LEFT);
    table_add_column(table, "site", ALIGN_LEFT);
    table_add_column(table, "bytes per rank", ALIGN_LEFT);
    add_rung_columns(table, report->growths);
    if (!in_mpi)
        table_add_column(table, "called from", ALIGN_LEFT);
}

static void add_site(struct table *table, const struct report *report, const struct growth *growth,
                     const struct growth_part *part)
{
    const struct heap_site *site = part->site;
    if (!table->column_count)
        add_site_columns(table, report, site->in_mpi);
    add_arm(table, report, growth);
    SCOPED_FREE char *name = heap_site_name(site);
    table_add_text(table, name);
    table_add_law(table, &part->law);
    if (part->trend == TREND_RISES && !site->in_mpi)
        table_set_tone(table, part->law.term_count ? TONE_BAD : TONE_WARN);
    add_rungs(table, growth, part->values);
    table_add_prediction(table, law_predict(&part->law, growth->at), UNIT_BYTES);
    if (site->in_mpi)
        return;
    const char *callers = site->callers ? site->callers : "";
    callers = table->for_programs ? callers : growth_short_name(callers);
    const char *outer = table->for_programs ? NULL : strstr(callers, " < ");
    table_add_format(table, "%.*s", (int)(outer ? (size_t)(outer - callers) : strlen(callers)),
                     callers);
}

void table_fill_growth_sites(struct table *table, const struct report *report, bool in_mpi)
{
    size_t left_out = 0;
    for (size_t i = 0; i < report->growth_count; i++) {
        const struct growth *growth = &report->growths[i];
        size_t counts[TREND_FALLS] = {0};
        for (size_t k = 0; k < growth->part_count; k++) {
            const struct growth_part *part = &growth->parts[k];
            if (part->site->in_mpi != in_mpi || part->trend == TREND_FALLS)
                continue;
            if (table->for_programs ||
                counts[part->trend]++ < (in_mpi ? MOST_MPI_SITES : MOST_OWN_SITES))
                add_site(table, report, growth, part);
            else
                left_out++;
        }
    }
    if (left_out)
        table_add_note(table, "Those that rise come first. --json also lists %zu smaller one%s.",
                       left_out, text_plural(left_out));
}
