#include "collator/render/compose.h"

#include "collator/plot/plot.h"
#include "collator/render/explanation.h"
#include "collator/table/fill.h"
#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <string.h>

enum {
    MOST_ARM_ROWS = 12,  /* with more arms, the table of arms is left out */
    MOST_OPEN_ROWS = 20, /* beside the changes; more comparisons are folded */
    MOST_PAGE_ROWS = 60, /* a longer table on a page is folded */
};

enum built_in {
    BUILT_IN_COMPARISONS,
    BUILT_IN_ARMS,
    BUILT_IN_CHECKS,
    BUILT_IN_PLACEMENT,
    BUILT_IN_IDENTITIES,
    BUILT_IN_MACHINES,
    BUILT_IN_PREDICTIONS,
    BUILT_IN_SHOWN,
    BUILT_IN_SITES,
    BUILT_IN_FUNCTIONS,
    BUILT_IN_RANK_TIMES,
    BUILT_IN_GROWTH,
    BUILT_IN_GROWING_SITES,
    BUILT_IN_MPI_SITES,
};

static const char *const built_in_names[] = {
    "comparisons", "arms",        "checks",       "placement",  "identities",
    "machines",    "predictions", "shown",        "sites",      "functions",
    "rank-times",  "growth",      "growth-sites", "growth-mpi", NULL};

struct composer {
    struct document *document;
    const struct report *report;
    bool for_programs;
    struct declarations declarations;
    bool *chosen;  /* by comparison: true for those in the current table */
    bool *unshown; /* those that no table has shown yet */
    bool medians_shown;
    bool changes_shown;
};

static bool composer_begin(struct composer *composer, struct document *document,
                           const struct report *report, bool for_programs, struct error *error)
{
    size_t count = report->comparisons->count;
    *composer = (struct composer){
        .document = document,
        .report = report,
        .for_programs = for_programs,
        .chosen = arena_alloc(&document->arena, count, sizeof(bool)),
        .unshown = arena_alloc(&document->arena, count, sizeof(bool)),
    };
    for (size_t i = 0; i < count; i++)
        composer->unshown[i] = true;
    document->title = report->data->name;
    return declarations_read(report->campaign, report->data, &document->arena,
                             &composer->declarations, error);
}

static void add_heading(const struct composer *composer, const char *text)
{
    document_add(composer->document, (struct block){.kind = BLOCK_HEADING, .text = text});
}

static void choose_comparisons(const struct composer *composer, const struct declared *declared)
{
    const struct comparison_set *set = composer->report->comparisons;
    for (size_t i = 0; i < set->count; i++) {
        const struct comparison *comparison = &set->items[i];
        composer->chosen[i] = declared->cells[comparison->cell] &&
                              declared->arms[comparison->arm] &&
                              text_list_has(declared->metrics, comparison->metric_name);
        composer->unshown[i] &= !composer->chosen[i];
    }
}

/* Takes over `table`. One without columns is left out. */
static void finish_table(const struct composer *composer, const char *name, struct table *table)
{
    if (table->column_count > 0)
        document_add(composer->document,
                     (struct block){.kind = BLOCK_TABLE, .name = name, .table = *table});
    else
        table_release(table);
}

static void add_declared(const struct composer *composer, const struct declared *declared)
{
    const struct report *report = composer->report;
    struct table table = {.for_programs = composer->for_programs};
    table_set_title(&table, "%s", declared->name);
    if (declared->note)
        table_add_note(&table, "%s", declared->note);
    choose_comparisons(composer, declared);
    switch (declared->kind) {
    case DECLARED_LADDER:
        table_fill_ladder(&table, report->data, declared);
        break;
    case DECLARED_SCALING:
        table_fill_scaling(&table, report->data, declared);
        break;
    case DECLARED_VALUES:
        table_fill_values(&table, report->data, declared);
        break;
    case DECLARED_COMPARE:
        table_fill_comparisons(&table, report, composer->chosen, true);
        break;
    case DECLARED_MATRIX:
        table_fill_matrix(&table, report, composer->chosen, declared->metrics);
        break;
    }
    finish_table(composer, declared->name, &table);
}

/* `title` may be NULL. */
static void add_built_in(const struct composer *composer, enum built_in which, const char *title)
{
    const struct report *report = composer->report;
    struct table table = {.for_programs = composer->for_programs, .title = title};
    switch (which) {
    case BUILT_IN_COMPARISONS:
        table_fill_comparisons(&table, report, composer->unshown, !composer->medians_shown);
        break;
    case BUILT_IN_ARMS:
        table_fill_arms(&table, report);
        break;
    case BUILT_IN_CHECKS:
        table_fill_checks(&table, report);
        break;
    case BUILT_IN_PLACEMENT:
        table_fill_placement(&table, report->data);
        break;
    case BUILT_IN_IDENTITIES:
        table_fill_identities(&table, report->data);
        break;
    case BUILT_IN_PREDICTIONS:
        table_fill_predictions(&table, report);
        break;
    case BUILT_IN_SITES:
        table_fill_sites(&table, report->data);
        break;
    case BUILT_IN_GROWTH:
        table_fill_growth(&table, report);
        break;
    case BUILT_IN_GROWING_SITES:
    case BUILT_IN_MPI_SITES:
        table_fill_growth_sites(&table, report, which == BUILT_IN_MPI_SITES);
        break;
    case BUILT_IN_FUNCTIONS:
        table_fill_functions(&table, report->data);
        break;
    case BUILT_IN_RANK_TIMES:
        table_fill_rank_times(&table, report->data);
        break;
    case BUILT_IN_SHOWN:
        table_fill_shown(&table, report);
        break;
    case BUILT_IN_MACHINES:
        table_fill_machines(&table, report->data);
        break;
    }
    finish_table(composer, built_in_names[which], &table);
}

static void add_declared_tables(const struct composer *composer)
{
    for (size_t i = 0; i < composer->declarations.count; i++)
        if (composer->declarations.items[i].is_table)
            add_declared(composer, &composer->declarations.items[i]);
}

/* The largest changes that no table has shown yet. */
static void add_changes(struct composer *composer)
{
    const struct comparison_set *set = composer->report->comparisons;
    size_t left_out = changes_choose(set, composer->unshown, composer->chosen);
    struct table table = {.title = "Changes, worst first"};
    table_fill_ranked(&table, composer->report, composer->chosen);
    if (left_out > 0)
        table_add_note(&table, "%zu smaller change%s among the other comparisons.", left_out,
                       left_out == 1 ? " is" : "s are");
    for (size_t i = 0; i < set->count; i++)
        composer->unshown[i] &= !composer->chosen[i];
    composer->changes_shown = true;
    finish_table(composer, "changes", &table);
}

static void add_other_comparisons(const struct composer *composer)
{
    struct document *document = composer->document;
    struct table table = {0};
    table_fill_ranked(&table, composer->report, composer->unshown);
    size_t count = table_row_count(&table);
    const char *other = count < composer->report->comparisons->count ? "other " : "";
    const char *summary =
        arena_printf(&document->arena, "%zu %scomparison%s", count, other, text_plural(count));
    if (count <= MOST_OPEN_ROWS) {
        table_set_title(&table, "%s", summary);
        finish_table(composer, "comparisons", &table);
        return;
    }
    document_add(document,
                 (struct block){.kind = BLOCK_TABLE,
                                .name = "comparisons",
                                .text = summary,
                                .detail = arena_printf(
                                    &document->arena,
                                    "%s are folded; --table comparisons prints them all.", summary),
                                .is_folded = true,
                                .table = table});
}

static bool has_declared_tables(const struct composer *composer)
{
    return composer->declarations.count > 0 && composer->declarations.items[0].is_table;
}

static void add_growth(const struct composer *composer)
{
    add_built_in(composer, BUILT_IN_GROWING_SITES, "Sites that do not fall");
    add_built_in(composer, BUILT_IN_GROWTH, "Heap per rank");
    add_built_in(composer, BUILT_IN_MPI_SITES, "Sites in the MPI library that do not fall");
}

/* Every comparison is shown: those that no declared table has go into one more. */
static void add_tables(struct composer *composer)
{
    const struct report *report = composer->report;
    add_declared_tables(composer);
    add_growth(composer);
    if (report->growth_count > 0 && report->comparisons->count == 0)
        return;
    if (changes_lead(report)) {
        if (!composer->changes_shown)
            add_changes(composer);
        add_other_comparisons(composer);
        return;
    }
    if (has_declared_tables(composer)) {
        add_built_in(composer, BUILT_IN_COMPARISONS, "Comparisons");
        return;
    }
    bool is_small = report->data->cell_count == 1 && report->data->arm_count <= MOST_ARM_ROWS;
    if (report->comparisons->count == 0 || (is_small && report->data->paired)) {
        add_built_in(composer, BUILT_IN_ARMS, NULL);
        composer->medians_shown = report->campaign && !report->campaign->compare_given;
    }
    add_built_in(composer, BUILT_IN_COMPARISONS, NULL);
}

static void compose_for_programs(const struct composer *composer)
{
    const struct report *report = composer->report;
    add_built_in(composer, report->comparisons->count > 0 ? BUILT_IN_COMPARISONS : BUILT_IN_ARMS,
                 NULL);
    add_declared_tables(composer);
    add_growth(composer);
    add_built_in(composer, BUILT_IN_SHOWN, "Shown");
    add_built_in(composer, BUILT_IN_PREDICTIONS, "Predictions");
    if (report->assertion_count > 0 || !report->complete)
        add_built_in(composer, BUILT_IN_CHECKS, NULL);
}

/* With several cells the tables would be long, so they are then given only on request. */
static void add_explanation(const struct composer *composer, bool with_plots)
{
    const struct dataset *data = composer->report->data;
    document_add_explanation(composer->document, data);
    if (with_plots)
        plot_add_flames(composer->document, data);
    if (data->cell_count > 1)
        return;
    add_built_in(composer, BUILT_IN_FUNCTIONS, "Functions");
    add_built_in(composer, BUILT_IN_RANK_TIMES, "Computing and MPI");
    add_built_in(composer, BUILT_IN_SITES, "Allocation sites");
}

static void add_plots(const struct composer *composer)
{
    struct document *document = composer->document;
    size_t before = document->count;
    plot_add_growth(document, composer->report);
    document_head_since(document, before, "Growth");
    before = document->count;
    plot_add_forests(document, composer->report);
    document_head_since(document, before, "Ratios");
    before = document->count;
    plot_add_curves(document, composer->report->data, composer->declarations);
    document_head_since(document, before, "Scaling");
    before = document->count;
    plot_add_pairs(document, composer->report);
    document_head_since(document, before, "Pairs");
}

static void compose_page(struct composer *composer)
{
    const struct dataset *data = composer->report->data;
    struct document *document = composer->document;
    document->subtitle =
        arena_printf(&document->arena, "%zu arm%s · %zu cell%s · run %s%s%.10s", data->arm_count,
                     text_plural(data->arm_count), data->cell_count, text_plural(data->cell_count),
                     data->run, *data->started ? " · " : "", data->started);
    if (changes_lead(composer->report) && !has_declared_tables(composer))
        add_changes(composer);
    document_add_remarks(document, composer->report);
    size_t before = document->count;
    add_explanation(composer, true);
    document_head_since(document, before, "Explanation");
    add_plots(composer);
    before = document->count;
    document_add_assertions(document, composer->report, true, true);
    document_head_since(document, before, "Assertions");
    add_heading(composer, "Tables");
    add_tables(composer);
    add_built_in(composer, BUILT_IN_SHOWN, "Shown");
    add_built_in(composer, BUILT_IN_PREDICTIONS, "Predictions");
    if (!data->paired)
        return;
    add_heading(composer, "Placement");
    add_built_in(composer, BUILT_IN_PLACEMENT, NULL);
    if (data->allocation_count > 0)
        add_built_in(composer, BUILT_IN_MACHINES, NULL);
    add_heading(composer, "Identities");
    add_built_in(composer, BUILT_IN_IDENTITIES, NULL);
}

static void fold_long_tables(struct document *document)
{
    for (struct block *block = document->blocks; block < document->blocks + document->count;
         block++) {
        size_t rows = table_row_count(&block->table);
        if (block->is_folded || rows <= MOST_PAGE_ROWS)
            continue;
        block->is_folded = true;
        block->text = arena_printf(&document->arena, "%s: %zu rows",
                                   block->table.title ? block->table.title : block->name, rows);
    }
}

bool compose_report(struct document *document, const struct report *report,
                    const struct format *format, struct error *error)
{
    struct composer composer;
    if (!composer_begin(&composer, document, report, format->for_programs, error))
        return false;
    if (format->for_programs) {
        compose_for_programs(&composer);
        return true;
    }
    document_add_verdict(document, report);
    document_add_findings(document, report, FINDING_REFUSED);
    document_add_findings(document, report, FINDING_INCOMPLETE);
    document_add_assertions(document, report, false, true);
    if (format->shows_plots) {
        compose_page(&composer);
        fold_long_tables(document);
        return true;
    }
    document_add_assertions(document, report, true, false);
    add_tables(&composer);
    add_built_in(&composer, BUILT_IN_SHOWN, "Shown");
    add_explanation(&composer, false);
    add_built_in(&composer, BUILT_IN_PREDICTIONS, "Predictions");
    document_add_remarks(document, report);
    return true;
}

static bool fail_unknown_table(const struct composer *composer, const char *name,
                               struct error *error)
{
    SCOPED(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < composer->declarations.count; i++)
        if (composer->declarations.items[i].is_table)
            buffer_printf(&names, "\"%s\", ", composer->declarations.items[i].name);
    for (size_t i = 0; built_in_names[i]; i++)
        buffer_printf(&names, "%s%s", i > 0 ? ", " : "", built_in_names[i]);
    return error_set(error, STATUS_BAD_INPUT, "no table is named \"%s\"; there are %s", name,
                     buffer_text(&names));
}

bool compose_table(struct document *document, const struct report *report,
                   const struct format *format, const char *name, struct error *error)
{
    struct composer composer;
    if (!composer_begin(&composer, document, report, format->for_programs, error))
        return false;
    for (size_t i = 0; i < composer.declarations.count; i++) {
        const struct declared *declared = &composer.declarations.items[i];
        if (declared->is_table && strcmp(declared->name, name) == 0) {
            add_declared(&composer, declared);
            return true;
        }
    }
    int built_in = text_index(built_in_names, name);
    if (built_in < 0)
        return fail_unknown_table(&composer, name, error);
    add_built_in(&composer, (enum built_in)built_in, NULL);
    return true;
}

bool compose_plots(struct document *document, const struct report *report, struct error *error)
{
    struct composer composer;
    if (!composer_begin(&composer, document, report, false, error))
        return false;
    add_plots(&composer);
    plot_add_flames(document, report->data);
    return true;
}
