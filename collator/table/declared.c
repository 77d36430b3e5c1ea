#include "collator/table/declared.h"

#include "collator/data/comparison.h"
#include "collator/stats/law.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <string.h>

struct declared_reader {
    const struct campaign *campaign;
    const struct dataset *data;
    struct arena *arena;
    struct error *error;
};

#define COMMON_KEYS "name", "note", "cells", "arms"
#define LADDER_KEYS "over", "by", "axes", "plot"

/* The first key of each kind is the one that names it. */
static const char *const kinds[][12] = {
    [DECLARED_LADDER] = {"ladder", COMMON_KEYS, LADDER_KEYS, "at"},
    [DECLARED_SCALING] = {"scaling", COMMON_KEYS, LADDER_KEYS, "mode", "memory"},
    [DECLARED_VALUES] = {"values", COMMON_KEYS},
    [DECLARED_COMPARE] = {"compare", COMMON_KEYS},
    [DECLARED_MATRIX] = {"matrix", COMMON_KEYS},
};

enum unit number_style_unit(enum number_style style)
{
    if (style == NUMBER_STYLE_BYTES)
        return UNIT_BYTES;
    return style == NUMBER_STYLE_SECONDS ? UNIT_SECONDS : UNIT_NONE;
}

enum number_style number_style_of_unit(enum unit unit)
{
    if (unit == UNIT_BYTES)
        return NUMBER_STYLE_BYTES;
    return unit == UNIT_SECONDS ? NUMBER_STYLE_SECONDS : NUMBER_STYLE_NUMBER;
}

static bool parse_quantity(const struct declared_reader *reader, const char *text,
                           struct place place, struct quantity *quantity)
{
    const struct expr *expr = expr_parse(reader->arena, text, place, reader->error);
    if (!expr || !expr_check_names(expr, reader->data, reader->error))
        return false;
    const char *name = expr->text;
    bool is_variable = strncmp(name, "cell.", 5) == 0 && text_is_identifier(name + 5);
    *quantity = (struct quantity){
        .name = is_variable ? name + 5 : name,
        .needs_arm = expr_needs_arm(expr, reader->data),
        .needs_baseline = expr_needs_baseline(expr, reader->data),
        .expr = expr,
        .style = number_style_of_unit(expr->unit),
        .better = expr_better(expr, reader->campaign),
    };
    if (campaign_find_metric(reader->campaign, expr->label) && text_is_identifier(expr->label)) {
        struct metric_style style = metric_style_of(reader->campaign, expr->label);
        quantity->style = number_style_of_unit(style.unit);
        quantity->unit = style.label;
    }
    return true;
}

/* Reads an expression, or a map that also gives its name or number style. */
static bool read_quantity(const struct declared_reader *reader, const struct yaml_node *node,
                          struct quantity *quantity)
{
    static const char *const keys[] = {"name", "value", "as", "better", "unit", NULL};
    static const char *const directions[] = {"lower", "higher", NULL};
    static const char *const styles[] = {"number", "bytes", "seconds", "ratio", "percent", NULL};
    struct error *error = reader->error;
    const struct yaml_node *value = node;
    if (node->kind == YAML_MAP && (!yaml_check_keys(node, "a quantity", keys, error) ||
                                   !(value = yaml_require(node, "value", "a quantity", error))))
        return false;
    const char *text = "";
    if (!yaml_text(value, &text, error) || !parse_quantity(reader, text, value->place, quantity))
        return false;
    int style = (int)quantity->style;
    int direction = -1;
    if (!yaml_text(yaml_get(node, "name"), &quantity->name, error) ||
        !yaml_text(yaml_get(node, "unit"), &quantity->unit, error) ||
        !yaml_choice(yaml_get(node, "better"), directions, &direction, error) ||
        !yaml_choice(yaml_get(node, "as"), styles, &style, error))
        return false;
    if (direction >= 0)
        quantity->better = direction == 0 ? BETTER_LOWER : BETTER_HIGHER;
    quantity->is_named = yaml_get(node, "name") != NULL;
    quantity->style = (enum number_style)style;
    return true;
}

static bool check_count(const struct declared_reader *reader, const struct yaml_node *node,
                        size_t most)
{
    size_t count = yaml_items(node).count;
    if (!node || (count > 0 && count <= most))
        return true;
    return error_at(reader->error, node->place, "\"%s\" takes from 1 to %zu entries, not %zu",
                    node->label, most, count);
}

static bool read_quantities(const struct declared_reader *reader, const struct yaml_node *node,
                            struct quantities *quantities)
{
    if (!check_count(reader, node, DECLARED_MAX_QUANTITIES))
        return false;
    struct yaml_items list = yaml_items(node);
    quantities->items = arena_alloc(reader->arena, list.count, sizeof *quantities->items);
    for (; quantities->count < list.count; quantities->count++)
        if (!read_quantity(reader, &list.items[quantities->count],
                           &quantities->items[quantities->count]))
            return false;
    return true;
}

/* Only what `compare` lists has a verdict, and a place in a family of corrected tests. */
static bool read_metrics(const struct declared_reader *reader, const struct yaml_node *node,
                         struct text_list *metrics)
{
    if (!check_count(reader, node, DECLARED_MAX_QUANTITIES) ||
        !yaml_texts(node, reader->arena, metrics, reader->error))
        return false;
    for (size_t i = 0; i < metrics->count; i++)
        if (!campaign_may_compare(reader->campaign, metrics->items[i]))
            return error_at(reader->error, yaml_items(node).items[i].place,
                            "\"%s\" is not compared; add it to the campaign's \"compare\"",
                            metrics->items[i]);
    *metrics = campaign_choose_compared(reader->campaign, *metrics, reader->arena);
    if (reader->data->arm_count < 2)
        return error_at(reader->error, node->place, "\"%s\" needs two arms; use \"values\"",
                        node->label);
    return true;
}

/* Without `node`, all of them are chosen. */
static bool read_choice(const struct declared_reader *reader, const struct yaml_node *node,
                        bool of_cells, bool **chosen)
{
    const struct dataset *data = reader->data;
    size_t count = of_cells ? data->cell_count : data->arm_count;
    if (!check_count(reader, node, CAMPAIGN_MAX_CELLS))
        return false;
    *chosen = arena_alloc(reader->arena, count, sizeof **chosen);
    for (size_t i = 0; !node && i < count; i++)
        (*chosen)[i] = true;
    struct yaml_items list = yaml_items(node);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = "";
        if (!yaml_text(&list.items[i], &name, reader->error))
            return false;
        size_t index = of_cells ? dataset_find_cell(data, name) : dataset_find_arm(data, name);
        if (index == DATASET_NONE)
            return error_at(reader->error, list.items[i].place, "the campaign has no %s \"%s\"",
                            of_cells ? "cell" : "arm", name);
        (*chosen)[index] = true;
    }
    return true;
}

static bool read_choices(const struct declared_reader *reader, const struct yaml_node *node,
                         struct declared *declared)
{
    return read_choice(reader, yaml_get(node, "cells"), true, &declared->cells) &&
           read_choice(reader, yaml_get(node, "arms"), false, &declared->arms);
}

static bool read_ladder(const struct declared_reader *reader, const struct yaml_node *node,
                        const char *what, struct declared *declared)
{
    static const char *const modes[] = {"strong", "weak", NULL};
    static const char *const axes[] = {"log", "linear", NULL};
    const struct yaml_node *over = yaml_require(node, "over", what, reader->error);
    int is_weak = 0;
    int is_linear = 0;
    declared->is_plot = true;
    if (!over || !read_quantity(reader, over, &declared->over) ||
        !read_quantities(reader, yaml_get(node, "by"), &declared->by) ||
        !yaml_boolean(yaml_get(node, "plot"), &declared->is_plot, reader->error) ||
        !yaml_int(yaml_get(node, "at"), 2, LAW_MOST_STEP, &declared->at, reader->error) ||
        !yaml_choice(yaml_get(node, "mode"), modes, &is_weak, reader->error) ||
        !yaml_choice(yaml_get(node, "axes"), axes, &is_linear, reader->error))
        return false;
    declared->is_weak = is_weak;
    declared->is_linear = is_linear;
    const struct yaml_node *memory = yaml_get(node, "memory");
    if (memory)
        return read_quantity(reader, memory, &declared->memory);
    if (declared->kind != DECLARED_SCALING || !declared->quantities.items[0].needs_arm)
        return true;
    if (!parse_quantity(reader, "peak_rss_bytes", node->place, &declared->memory))
        return false;
    declared->memory.name = "peak memory";
    return true;
}

static bool read_kind(const struct declared_reader *reader, const struct yaml_node *node,
                      const char *what, struct declared *declared)
{
    static const char *const keys[] = {"ladder", "scaling",   "values",    "compare",
                                       "matrix", COMMON_KEYS, LADDER_KEYS, "mode",
                                       "memory", "at",        NULL};
    if (!yaml_check_keys(node, what, keys, reader->error))
        return false;
    size_t allowed = declared->is_table ? ARRAY_COUNT(kinds) : DECLARED_SCALING + 1;
    size_t found = 0;
    for (size_t kind = 0; kind < allowed; kind++) {
        if (yaml_get(node, kinds[kind][0])) {
            declared->kind = (enum declared_kind)kind;
            found++;
        }
    }
    if (found != 1)
        return error_at(reader->error, node->place, "%s needs exactly one of %s", what,
                        declared->is_table ? "values, ladder, scaling, compare and matrix"
                                           : "ladder and scaling");
    return yaml_check_keys(node, what, kinds[declared->kind], reader->error);
}

static bool read_declared(const struct declared_reader *reader, const struct yaml_node *node,
                          struct declared *declared)
{
    const char *noun = declared->is_table ? "table" : "plot";
    const struct yaml_node *name = yaml_get(node, "name");
    if (!yaml_text(name, &declared->name, reader->error))
        return false;
    const char *what = name ? arena_printf(reader->arena, "%s \"%s\"", noun, declared->name)
                            : arena_printf(reader->arena, "a %s", noun);
    if (!read_kind(reader, node, what, declared) ||
        !yaml_require(node, "name", what, reader->error) ||
        !yaml_text(yaml_get(node, "note"), &declared->note, reader->error) ||
        !read_choices(reader, node, declared))
        return false;
    const struct yaml_node *content = yaml_get(node, kinds[declared->kind][0]);
    if (declared->kind == DECLARED_COMPARE || declared->kind == DECLARED_MATRIX)
        return read_metrics(reader, content, &declared->metrics);
    return read_quantities(reader, content, &declared->quantities) &&
           (declared->kind == DECLARED_VALUES || read_ladder(reader, node, what, declared));
}

static bool read_section(const struct declared_reader *reader, const struct yaml_node *section,
                         bool of_tables, struct declarations *declarations)
{
    struct yaml_items list = yaml_items(section);
    if (list.count > 0 && !check_count(reader, section, DECLARED_MAX))
        return false;
    size_t first = declarations->count;
    for (size_t i = 0; i < list.count; i++) {
        struct declared *declared = &declarations->items[declarations->count++];
        declared->is_table = of_tables;
        if (!read_declared(reader, &list.items[i], declared))
            return false;
        for (size_t earlier = first; earlier < first + i; earlier++)
            if (strcmp(declarations->items[earlier].name, declared->name) == 0)
                return error_at(reader->error, list.items[i].place, "two %s are named \"%s\"",
                                of_tables ? "tables" : "plots", declared->name);
    }
    return true;
}

/* If the campaign declares no ladder or scaling, adds a ladder plot for each `falls` or `rises`
 * assertion. Errors are ignored here, since assertion_list_create() reports them. */
static void plot_trends(const struct declared_reader *reader, struct declarations *declarations)
{
    for (size_t i = 0; i < declarations->count; i++)
        if (declarations->items[i].over.expr)
            return;
    struct yaml_items assertions = yaml_items(reader->campaign->assertions);
    for (size_t i = 0; i < assertions.count && declarations->count < 2 * DECLARED_MAX; i++) {
        const struct yaml_node *node = &assertions.items[i];
        const struct yaml_node *trend = yaml_get(node, yaml_get(node, "falls") ? "falls" : "rises");
        if (!trend || yaml_get(node, "when"))
            continue;
        struct declared plot = {.kind = DECLARED_LADDER, .name = trend->text};
        if (read_choices(reader, node, &plot) && read_quantities(reader, trend, &plot.quantities) &&
            read_ladder(reader, node, "an assertion", &plot))
            declarations->items[declarations->count++] = plot;
    }
}

bool declarations_read(const struct campaign *campaign, const struct dataset *data,
                       struct arena *arena, struct declarations *declarations, struct error *error)
{
    *declarations = (struct declarations){0};
    if (!campaign)
        return true;
    struct declared_reader reader = {campaign, data, arena, error};
    declarations->items = arena_alloc(arena, 2 * DECLARED_MAX, sizeof *declarations->items);
    if (!read_section(&reader, campaign->tables, true, declarations) ||
        !read_section(&reader, campaign->plots, false, declarations))
        return false;
    plot_trends(&reader, declarations);
    return true;
}
