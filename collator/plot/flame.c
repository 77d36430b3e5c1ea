/* Differential flame graphs. A box is a function below its caller. Its width is its time, with that
 * of the functions it calls, and its colour is the change of its own time. */
#include "collator/explain/explain.h"
#include "collator/plot/drawing.h"
#include "collator/plot/plot.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <string.h>

enum {
    ROW_HEIGHT = 20,
    MOST_ROWS = 40,
    MOST_GRAPHS = 12,
};

#define LEAST_BOX_WIDTH 3

/* Times are by side: the baseline's, then the arm's. Box 0 is the root, and is no one's child. */
struct flame_box {
    const char *name;
    size_t first_child; /* or 0; children are in the order of their names */
    size_t next_sibling;
    double own[2];
    double whole[2];
    double width; /* in seconds: the larger of its own times, plus its children's widths */
};

struct flame {
    struct flame_box *boxes;
    size_t count;
    size_t capacity;
    struct function_changes changes;
    const char *names[2]; /* of the arms; the first is NULL for an arm that is alone */
    double largest_change;
    double scale; /* pixels for a second */
    size_t rows;
    struct buffer drawing;
    struct arena arena;
};

static size_t find_child(struct flame *flame, size_t parent, const char *name)
{
    ARRAY_RESERVE(flame->boxes, flame->capacity, flame->count + 1);
    size_t *link = &flame->boxes[parent].first_child;
    while (*link && strcmp(flame->boxes[*link].name, name) < 0)
        link = &flame->boxes[*link].next_sibling;
    if (!*link || strcmp(flame->boxes[*link].name, name) != 0) {
        flame->boxes[flame->count] =
            (struct flame_box){.name = arena_strdup(&flame->arena, name), .next_sibling = *link};
        *link = flame->count++;
    }
    return *link;
}

/* A stack that is too deep keeps its outer callers and its function. */
static void add_stack(struct flame *flame, const struct profile_stack *stack, size_t side,
                      double seconds)
{
    SCOPED_FREE char *callers = xstrdup(stack->callers ? stack->callers : "");
    char *rest = callers;
    size_t box = 0;
    for (size_t row = 2; row < MOST_ROWS && strchr(rest, ';'); row++)
        box = find_child(flame, box, strsep(&rest, ";"));
    box = find_child(flame, box, stack->function);
    flame->boxes[box].own[side] += seconds;
}

static void sum_box(struct flame *flame, struct flame_box *box)
{
    memcpy(box->whole, box->own, sizeof box->whole);
    box->width = fmax(box->own[0], box->own[1]);
    flame->largest_change = fmax(flame->largest_change, fabs(box->own[1] - box->own[0]));
    for (size_t i = box->first_child; i; i = flame->boxes[i].next_sibling) {
        struct flame_box *child = &flame->boxes[i];
        sum_box(flame, child);
        box->whole[0] += child->whole[0];
        box->whole[1] += child->whole[1];
        box->width += child->width;
    }
}

static bool is_changed(const struct flame *flame, const char *function)
{
    for (size_t i = 0; flame->names[0] && i < flame->changes.count; i++)
        if (strcmp(flame->changes.items[i].function, function) == 0)
            return !flame->changes.items[i].within_noise;
    return false;
}

static char *describe_box(const struct flame *flame, const struct flame_box *box)
{
    struct buffer tip = {0};
    buffer_puts(&tip, box->name);
    for (size_t side = !flame->names[0]; side < 2; side++)
        buffer_printf(&tip, " · %s: %s, its own %s", flame->names[side],
                      figure_scaled(box->whole[side], UNIT_SECONDS).text,
                      figure_scaled(box->own[side], UNIT_SECONDS).text);
    return buffer_take(&tip);
}

static void draw_box(struct flame *flame, const struct flame_box *box, double x, size_t row)
{
    double width = box->width * flame->scale;
    if (width < LEAST_BOX_WIDTH)
        return;
    flame->rows = row < flame->rows ? flame->rows : row + 1;
    double y = (double)(SVG_HEAD + row * ROW_HEIGHT);
    double change = box->own[1] - box->own[0];
    bool changed = change != 0 && is_changed(flame, box->name);
    struct buffer *svg = &flame->drawing;
    SCOPED_FREE char *tip = describe_box(flame, box);
    svg_begin_group(svg, "ink", tip);
    svg_begin_group(svg,
                    svg_tone_color(!changed     ? TONE_MUTED
                                   : change > 0 ? TONE_BAD
                                                : TONE_PLAIN),
                    NULL);
    buffer_printf(svg, "<g opacity=\"%.2f\">",
                  0.16 + (changed ? 0.4 * fabs(change) / flame->largest_change : 0));
    svg_rectangle(svg, "dot", x, y, width - 1, ROW_HEIGHT - 1);
    svg_end_group(svg);
    svg_end_group(svg);
    SCOPED_FREE char *label = changed
                                  ? string_format("%s  %c%s", box->name, change < 0 ? '-' : '+',
                                                  figure_scaled(fabs(change), UNIT_SECONDS).text)
                                  : xstrdup(box->name);
    if (width > 5 * SVG_COLUMN_WIDTH)
        svg_text(svg, "small", x + 4, y + ROW_HEIGHT / 2.0 - 1, label,
                 (size_t)((width - 8) / SVG_COLUMN_WIDTH));
    svg_end_group(svg);
    for (size_t i = box->first_child; i; i = flame->boxes[i].next_sibling) {
        draw_box(flame, &flame->boxes[i], x, row + 1);
        x += flame->boxes[i].width * flame->scale;
    }
}

static void add_graph(struct document *document, struct flame *flame, const char *cell)
{
    const char *title =
        arena_printf(&flame->arena, "Flame graph of %s%s%s%s%s", flame->names[1],
                     flame->names[0] ? " against " : "", flame->names[0] ? flame->names[0] : "",
                     cell ? ", " : "", cell ? cell : "");
    flame->scale = (SVG_WIDE_WIDTH - 2 * SVG_MARGIN) / flame->boxes->width;
    draw_box(flame, flame->boxes, SVG_MARGIN, 0);
    struct buffer svg = {0};
    svg_begin(&svg, SVG_WIDE_WIDTH, (double)(SVG_HEAD + flame->rows * ROW_HEIGHT + SVG_MARGIN),
              title,
              flame->names[0]
                  ? "A function is below its caller, and as wide as its CPU time in the "
                    "slower arm. Its own time rose (red), fell (blue) or is within noise (grey)."
                  : "A function is below its caller, and as wide as its CPU time.");
    buffer_puts(&svg, buffer_text(&flame->drawing));
    svg_finish(&svg, document, (struct block){.name = title, .is_wide = true});
}

static void add_arm(struct document *document, const struct dataset *data, size_t cell, size_t arm)
{
    size_t baseline = data->arms[arm].baseline;
    struct flame flame = {.names = {baseline == DATASET_NONE ? NULL : data->arms[baseline].name,
                                    data->arms[arm].name}};
    ARRAY_PUSH(flame.boxes, flame.count, flame.capacity, (struct flame_box){.name = "all"});
    flame.changes = function_changes_find(data, cell, arm, &flame.arena);
    struct profile_pairs pairs = profile_pairs_find(data, cell, arm, &flame.arena);
    for (size_t i = 0; i < 2 * pairs.count; i++) {
        const struct launch_profile *profile = pairs.sides[i % 2][i / 2];
        for (size_t j = 0; j < profile->stack_count; j++)
            add_stack(&flame, &profile->stacks[j], i % 2,
                      profile->stacks[j].seconds / (double)pairs.count);
    }
    sum_box(&flame, flame.boxes);
    if (flame.boxes->width > 0)
        add_graph(document, &flame, wording_names_cells(data) ? data->cells[cell].name : NULL);
    free(flame.boxes);
    buffer_release(&flame.drawing);
    arena_release(&flame.arena);
}

void plot_add_flames(struct document *document, const struct dataset *data)
{
    size_t end = document->count + MOST_GRAPHS;
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count && document->count < end; arm++)
            add_arm(document, data, cell, arm);
}
