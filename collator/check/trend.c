/* `falls`, `rises` and `constant`: statements across cells, within each group of `by`. */
#include "collator/check/assertion.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The value of the assertion's subject in one rep. */
struct trend_point {
    size_t group; /* its number among `groups` */
    struct value over;
    struct value value;
    size_t cell;
    int rep;
};

/* All points of one assertion. A group's key is its label, such as "arm dense, world 16: ", in
 * which numbers are not rounded. */
struct trend_sample {
    struct trend_point *points;
    size_t count;
    size_t capacity;
    struct string_map groups;
    struct buffer label;
    size_t cell_count;
};

static bool trend_read(struct assertion_reader *reader, const struct yaml_node *node,
                       struct assertion *assertion)
{
    const char *kind = assertion->kind->name;
    struct yaml_items by = yaml_items(yaml_get(node, "by"));
    if (!assertion_read_expr(reader, yaml_get(node, kind), &assertion->subject) ||
        !assertion_read_expr(reader, yaml_get(node, "over"), &assertion->over) ||
        !yaml_fraction(yaml_get(node, "within"), &assertion->within, reader->error))
        return false;
    if (!assertion->over && assertion->kind != &assertion_constant)
        return error_at(reader->error, node->place, "\"%s\" needs \"over\": what it %s along", kind,
                        kind);
    if (by.count > ASSERTION_MAX_GROUPINGS)
        return error_at(reader->error, by.items[0].place, "\"by\" takes at most %d expressions",
                        ASSERTION_MAX_GROUPINGS);
    for (; assertion->by_count < by.count; assertion->by_count++)
        if (!assertion_read_expr(reader, &by.items[assertion->by_count],
                                 &assertion->by[assertion->by_count]))
            return false;
    assertion->statement = assertion->subject->text;
    return true;
}

static bool label_group(const struct assertion *assertion, struct expr_scope *scope,
                        struct expr_memo *memos, struct buffer *label, struct error *error)
{
    buffer_clear(label);
    if (scope->arm != DATASET_NONE)
        buffer_printf(label, "arm %s", scope->data->arms[scope->arm].name);
    for (size_t i = 0; i < assertion->by_count; i++) {
        struct value key;
        scope->memo = &memos[i];
        if (!expr_evaluate(assertion->by[i], scope, &key, error))
            return false;
        /* 16 and 16.0 are one group. */
        if (key.kind == VALUE_REAL && fabs(key.real) < 0x1p63 && key.real == trunc(key.real))
            key = value_integer((int64_t)key.real);
        buffer_printf(label, "%s%s ", label->length ? ", " : "", assertion->by[i]->label);
        value_put_exact(label, key);
    }
    if (label->length)
        buffer_puts(label, ": ");
    return true;
}

static bool evaluate_axis(const struct expr *expr, bool ordered, const struct expr_scope *scope,
                          struct value *value, struct error *error)
{
    return expr_evaluate(expr, scope, value, error) &&
           (!ordered || value_is_number(*value) ||
            error_set(error, STATUS_FAILED, "%s is not a number", expr->text));
}

static bool collect_point(struct evaluation *evaluation, struct expr_scope *scope,
                          struct expr_memo *memos, void *context)
{
    const struct assertion *assertion = evaluation->assertion;
    struct trend_sample *sample = context;
    struct trend_point point = {
        .over = value_integer(0), .cell = scope->cell, .rep = scope->rep->number};
    struct error error;
    scope->memo = &memos[0];
    bool ok = evaluate_axis(assertion->subject, assertion->over, scope, &point.value, &error);
    scope->memo = &memos[1];
    if (!ok ||
        (assertion->over && !evaluate_axis(assertion->over, true, scope, &point.over, &error)) ||
        !label_group(assertion, scope, &memos[2], &sample->label, &error)) {
        evaluation_fault_at(evaluation, scope, error.message);
        return false;
    }
    point.group = string_map_add(&sample->groups, buffer_text(&sample->label));
    ARRAY_PUSH(sample->points, sample->count, sample->capacity, point);
    return true;
}

/* Orders by group, then `over`, then value, so a level starts at its minimum and ends at its
 * maximum. */
static int compare_points(const void *first, const void *second)
{
    const struct trend_point *left = first;
    const struct trend_point *right = second;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    int order = value_compare(left->over, right->over);
    order = order ? order : value_compare(left->value, right->value);
    order = order ? order : (left->cell > right->cell) - (left->cell < right->cell);
    return order ? order : (left->rep > right->rep) - (left->rep < right->rep);
}

/* The points of one group at one `over`. */
struct level {
    const struct trend_point *least;
    const struct trend_point *most;
};

/* Steps to the next level, from `{0}`. False after the last. */
static bool next_level(const struct trend_sample *sample, struct level *level)
{
    size_t first = level->most ? (size_t)(level->most - sample->points) + 1 : 0;
    if (first == sample->count)
        return false;
    const struct trend_point *least = &sample->points[first];
    const struct trend_point *most = least;
    while (most + 1 < sample->points + sample->count && most[1].group == least->group &&
           value_compare(most[1].over, least->over) == 0)
        most++;
    *level = (struct level){least, most};
    return true;
}

/* "2.36 MiB -> 3.31 MiB", or every digit where scaling would hide the difference. */
static void put_pair(struct buffer *line, struct value first, const char *between,
                     struct value second, enum unit unit)
{
    SCOPED(buffer_release) struct buffer left = {0};
    SCOPED(buffer_release) struct buffer right = {0};
    value_put_scaled(&left, first, unit);
    value_put_scaled(&right, second, unit);
    if (strcmp(buffer_text(&left), buffer_text(&right)) == 0 && value_compare(first, second) != 0) {
        value_put_exact(line, first);
        buffer_puts(line, between);
        value_put_exact(line, second);
    } else {
        buffer_printf(line, "%s%s%s", buffer_text(&left), between, buffer_text(&right));
    }
}

static void put_places(struct evaluation *evaluation, const struct trend_point *first,
                       const struct trend_point *second)
{
    const struct dataset_cell *cells = evaluation->report->data->cells;
    if (first->cell == second->cell)
        buffer_printf(&evaluation->detail, ", cell %s, reps %d and %d", cells[first->cell].name,
                      first->rep, second->rep);
    else
        buffer_printf(&evaluation->detail, ", cells %s and %s", cells[first->cell].name,
                      cells[second->cell].name);
}

static void put_step(struct evaluation *evaluation, const struct trend_point *from,
                     const struct trend_point *to)
{
    const struct assertion *assertion = evaluation->assertion;
    struct buffer *line = &evaluation->detail;
    buffer_printf(line, "%s ", assertion->over->label);
    put_pair(line, from->over, " -> ", to->over, assertion->over->unit);
    buffer_puts(line, ": ");
    put_pair(line, from->value, " -> ", to->value, assertion->subject->unit);
    double ratio = value_to_double(to->value) / value_to_double(from->value);
    if (isfinite(ratio) && ratio >= 0)
        buffer_printf(line, " (x%.2f)", ratio);
}

static void judge_slope(struct evaluation *evaluation, const struct trend_sample *sample)
{
    bool falls = evaluation->assertion->kind == &assertion_falls;
    size_t steps = 0;
    size_t compared_groups = 0;
    size_t last_group = STRING_MAP_NONE;
    struct level before = {0};
    for (struct level level = {0}; next_level(sample, &level); before = level) {
        size_t group = level.least->group;
        if (!before.least || before.least->group != group)
            continue;
        steps++;
        compared_groups += group != last_group;
        last_group = group;
        const struct trend_point *from = falls ? before.least : before.most;
        const struct trend_point *to = falls ? level.most : level.least;
        if (value_compare(to->value, from->value) != (falls ? -1 : 1) &&
            evaluation_fault(evaluation, "%s", sample->groups.texts[group])) {
            put_step(evaluation, from, to);
            put_places(evaluation, from, to);
        }
    }
    if (evaluation->faults)
        return;
    if (steps == 0) {
        evaluation_fault(evaluation, "nothing to compare, since %s takes fewer than two values%s",
                         evaluation->assertion->over->text,
                         evaluation->assertion->by_count ? " in each group" : "");
    } else if (sample->groups.count == 1) {
        put_step(evaluation, sample->points, before.most);
        buffer_printf(&evaluation->detail, " in %zu step%s", steps, text_plural(steps));
    } else {
        buffer_printf(&evaluation->detail, "%zu step%s in %zu group%s", steps, text_plural(steps),
                      compared_groups, text_plural(compared_groups));
        if (compared_groups < sample->groups.count)
            buffer_printf(&evaluation->detail, "; %zu more had no step",
                          sample->groups.count - compared_groups);
    }
}

static bool is_constant(struct level level, double within)
{
    if (value_compare(level.least->value, level.most->value) == 0)
        return true;
    double least = value_to_double(level.least->value);
    double most = value_to_double(level.most->value);
    return within > 0 && most - least <= within * fmax(fabs(least), fabs(most));
}

static void judge_constant(struct evaluation *evaluation, const struct trend_sample *sample)
{
    enum unit unit = evaluation->assertion->subject->unit;
    size_t spanning = 0; /* groups that hold more than one cell */
    for (struct level level = {0}; next_level(sample, &level);) {
        const struct trend_point *other = level.least;
        while (other < level.most && other->cell == level.least->cell)
            other++;
        spanning += other->cell != level.least->cell;
        if (!is_constant(level, evaluation->assertion->within) &&
            evaluation_fault(evaluation, "%s", sample->groups.texts[level.least->group])) {
            put_pair(&evaluation->detail, level.least->value, " and ", level.most->value, unit);
            put_places(evaluation, level.least, level.most);
        }
    }
    if (evaluation->faults)
        return;
    if (sample->count == sample->groups.count) {
        evaluation_fault(evaluation, "nothing to compare, since no two values fall in one group");
    } else if (sample->groups.count == 1) {
        value_put_scaled(&evaluation->detail, sample->points->value, unit);
        buffer_printf(&evaluation->detail, " in %zu reps of %zu cell%s", sample->count,
                      sample->cell_count, text_plural(sample->cell_count));
    } else {
        buffer_printf(&evaluation->detail, "%zu groups, %zu of them with more than one cell",
                      sample->groups.count, spanning);
    }
}

static void trend_judge(struct evaluation *evaluation)
{
    struct trend_sample sample = {0};
    sample.cell_count = evaluation_visit(evaluation, collect_point, &sample);
    if (sample.count)
        qsort(sample.points, sample.count, sizeof *sample.points, compare_points);
    if (evaluation->assertion->over)
        judge_slope(evaluation, &sample);
    else
        judge_constant(evaluation, &sample);
    free(sample.points);
    string_map_release(&sample.groups);
    buffer_release(&sample.label);
}

const struct assertion_kind assertion_falls = {
    .name = "falls",
    .keys = (const char *const[]){"name", "falls", "over", "by", "cells", "arms", "when", NULL},
    .read = trend_read,
    .judge = trend_judge,
};

const struct assertion_kind assertion_rises = {
    .name = "rises",
    .keys = (const char *const[]){"name", "rises", "over", "by", "cells", "arms", "when", NULL},
    .read = trend_read,
    .judge = trend_judge,
};

const struct assertion_kind assertion_constant = {
    .name = "constant",
    .keys =
        (const char *const[]){"name", "constant", "within", "by", "cells", "arms", "when", NULL},
    .read = trend_read,
    .judge = trend_judge,
};
