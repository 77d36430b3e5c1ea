#include "collator/table/ladder.h"

#include "collator/table/fill.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One quantity of one arm in one cell. Samples are sorted by series, then by step. */
struct ladder_sample {
    size_t group;
    size_t quantity;
    size_t arm;
    size_t cell;
    struct ladder_point point;
};

struct ladder_builder {
    const struct dataset *data;
    const struct declared *declared;
    struct table *table;
    struct ladder_sample *samples;
    size_t count;
    size_t capacity;
    struct string_map groups; /* numbered in order of first appearance */
    bool has_gaps;
};

static bool measure(struct ladder_builder *builder, const struct quantity *quantity,
                    const struct ladder_sample *sample, bool as_number,
                    struct expr_summary *summary)
{
    struct error cause;
    bool found = quantity_measure(quantity, builder->declared, builder->data, sample->cell,
                                  sample->arm, summary, &cause);
    if (found && as_number && !value_is_number(summary->median))
        found = error_set(&cause, STATUS_FAILED, "%s is not a number", quantity->expr->text);
    builder->has_gaps |= !found;
    if (!found)
        quantity_note_gap(builder->table, builder->data->cells[sample->cell].name, cause.message);
    return found;
}

static bool find_group(struct ladder_builder *builder, struct ladder_sample *sample)
{
    struct quantities by = builder->declared->by;
    SCOPED(buffer_release) struct buffer name = {0};
    for (size_t i = 0; i < by.count; i++) {
        struct expr_summary summary;
        if (!measure(builder, &by.items[i], sample, false, &summary))
            return false;
        buffer_printf(&name, "%s%s ", i > 0 ? ", " : "", by.items[i].name);
        value_put_exact(&name, summary.median);
    }
    sample->group = string_map_add(&builder->groups, buffer_text(&name));
    return true;
}

static void gather_sample(struct ladder_builder *builder, struct ladder_sample sample)
{
    const struct declared *declared = builder->declared;
    struct expr_summary value;
    struct expr_summary step;
    struct expr_summary memory;
    if (!measure(builder, &declared->quantities.items[sample.quantity], &sample, true, &value) ||
        !measure(builder, &declared->over, &sample, true, &step) || !find_group(builder, &sample))
        return;
    bool has_memory =
        declared->memory.expr && measure(builder, &declared->memory, &sample, true, &memory);
    sample.point = (struct ladder_point){
        .step = step.median,
        .value = value.median,
        .least = value_to_double(value.least),
        .most = value_to_double(value.most),
        .memory = has_memory ? value_to_double(memory.median) : NAN,
        .obtained = builder->data->cells[sample.cell].obtained,
        .planned = builder->data->cells[sample.cell].planned,
    };
    ARRAY_PUSH(builder->samples, builder->count, builder->capacity, sample);
}

static void gather_cell(struct ladder_builder *builder, size_t cell)
{
    const struct declared *declared = builder->declared;
    for (size_t i = 0; i < declared->quantities.count; i++) {
        const struct quantity *quantity = &declared->quantities.items[i];
        struct ladder_sample sample = {.quantity = i, .arm = DATASET_NONE, .cell = cell};
        if (!quantity->needs_arm) {
            gather_sample(builder, sample);
            continue;
        }
        for (sample.arm = 0; sample.arm < builder->data->arm_count; sample.arm++) {
            bool is_first = builder->data->arms[sample.arm].baseline == DATASET_NONE;
            if (declared->arms[sample.arm] && !(quantity->needs_baseline && is_first))
                gather_sample(builder, sample);
        }
    }
}

static int compare_indexes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_series(const struct ladder_sample *left, const struct ladder_sample *right)
{
    int order = compare_indexes(left->group, right->group);
    order = order ? order : compare_indexes(left->quantity, right->quantity);
    return order ? order : compare_indexes(left->arm, right->arm);
}

static int compare_points(const struct ladder_sample *left, const struct ladder_sample *right)
{
    int order = compare_series(left, right);
    return order ? order : value_compare(left->point.step, right->point.step);
}

static int compare_samples(const void *left_sample, const void *right_sample)
{
    const struct ladder_sample *left = left_sample;
    const struct ladder_sample *right = right_sample;
    int order = compare_points(left, right);
    return order ? order : compare_indexes(left->cell, right->cell);
}

/* `scratch` has room for `count` values. */
static struct ladder_point pool(const struct ladder_builder *builder,
                                const struct ladder_sample *samples, size_t count,
                                struct value *scratch)
{
    struct ladder_point point = samples[0].point;
    scratch[0] = point.value;
    for (size_t i = 1; i < count; i++) {
        const struct ladder_point *other = &samples[i].point;
        if (value_compare(other->value, point.value) != 0)
            table_add_note(builder->table,
                           "Cells that share a step differ; each step shows their median.");
        scratch[i] = other->value;
        point.least = fmin(point.least, other->least);
        point.most = fmax(point.most, other->most);
        point.obtained += other->obtained;
        point.planned += other->planned;
    }
    point.value = value_median(scratch, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(samples[i].point.memory))
            scratch[known++] = value_real(samples[i].point.memory);
    point.memory = known > 0 ? value_to_double(value_median(scratch, known)) : NAN;
    return point;
}

static const char *series_name(const struct ladder_builder *builder,
                               const struct ladder_sample *sample)
{
    struct quantities all = builder->declared->quantities;
    const struct quantity *quantity = &all.items[sample->quantity];
    if (sample->arm == DATASET_NONE)
        return quantity->name;
    const char *arm = builder->data->arms[sample->arm].name;
    size_t by_arm = 0;
    for (size_t i = 0; i < all.count; i++)
        by_arm += all.items[i].needs_arm;
    if (by_arm == 1 && !quantity->is_named)
        return arm;
    if (builder->data->arm_count == 1)
        return quantity->name;
    return arena_printf(&builder->table->arena, "%s, %s", arm, quantity->name);
}

static struct ladder arrange(const struct ladder_builder *builder)
{
    struct arena *arena = &builder->table->arena;
    const struct ladder_sample *samples = builder->samples;
    struct ladder ladder = {.series = arena_alloc(arena, builder->count, sizeof *ladder.series)};
    struct ladder_point *points = arena_alloc(arena, builder->count, sizeof *points);
    struct value *scratch = arena_alloc(arena, builder->count, sizeof *scratch);
    for (size_t first = 0, end = 0; first < builder->count; first = end) {
        const struct ladder_sample *sample = &samples[first];
        while (end < builder->count && compare_points(sample, &samples[end]) == 0)
            end++;
        if (first == 0 || compare_series(&samples[first - 1], sample) != 0)
            ladder.series[ladder.count++] = (struct ladder_series){
                .name = series_name(builder, sample),
                .group = arena_strdup(arena, builder->groups.texts[sample->group]),
                .quantity = &builder->declared->quantities.items[sample->quantity],
                .points = points,
            };
        *points++ = pool(builder, sample, end - first, scratch);
        ladder.series[ladder.count - 1].count++;
    }
    return ladder;
}

struct ladder ladder_measure(const struct dataset *data, const struct declared *declared,
                             struct table *table)
{
    struct ladder_builder builder = {.data = data, .declared = declared, .table = table};
    for (size_t cell = 0; cell < data->cell_count; cell++)
        if (declared->cells[cell])
            gather_cell(&builder, cell);
    struct ladder ladder = {0};
    if (builder.count > 0) {
        qsort(builder.samples, builder.count, sizeof *builder.samples, compare_samples);
        ladder = arrange(&builder);
    }
    ladder.has_gaps = builder.has_gaps;
    free(builder.samples);
    string_map_release(&builder.groups);
    return ladder;
}

struct law ladder_fit(const struct ladder_series *series)
{
    SCOPED_FREE double *steps = xcalloc(series->count, sizeof *steps);
    SCOPED_FREE double *values = xcalloc(series->count, sizeof *values);
    for (size_t i = 0; i < series->count; i++) {
        steps[i] = value_to_double(series->points[i].step);
        values[i] = value_to_double(series->points[i].value);
        if (!(steps[i] >= 1) || isnan(values[i]))
            return (struct law){0};
    }
    return law_fit((struct law_rungs){steps, values, series->count,
                                      series->quantity->style == NUMBER_STYLE_BYTES});
}

size_t ladder_group_end(struct ladder ladder, size_t first)
{
    size_t end = first;
    while (end < ladder.count && strcmp(ladder.series[end].group, ladder.series[first].group) == 0)
        end++;
    return end;
}

void ladder_note_reductions(const struct dataset *data, const struct declared *declared,
                            struct table *table)
{
    struct reductions reductions = reductions_begin(data, table);
    for (size_t i = 0; i < declared->quantities.count; i++)
        reductions_add_quantity(&reductions, &declared->quantities.items[i]);
    reductions_add_quantity(&reductions, &declared->memory);
    reductions_note(&reductions, table);
}

static double positive_ratio(double above, double below)
{
    return above > 0 && below > 0 ? above / below : NAN;
}

struct scaling_step scaling_at(const struct ladder_series *series, size_t index, bool is_weak)
{
    const struct ladder_point *first = &series->points[0];
    const struct ladder_point *point = &series->points[index];
    double size = positive_ratio(value_to_double(point->step), value_to_double(first->step));
    double gain = positive_ratio(value_to_double(first->value), value_to_double(point->value));
    if (series->quantity->better == BETTER_HIGHER)
        gain = 1 / gain;
    double speedup = is_weak ? size * gain : gain;
    return (struct scaling_step){
        .size = size,
        .speedup = speedup,
        .efficiency = speedup / size,
        .karp_flatt = size > 1 ? (1 / speedup - 1 / size) / (1 - 1 / size) : NAN,
    };
}

/* Both laws are lines through the origin whose slope is the serial fraction. */
double scaling_serial_fraction(const struct ladder_series *series, bool is_weak)
{
    double products = 0;
    double squares = 0;
    for (size_t i = 1; i < series->count; i++) {
        struct scaling_step step = scaling_at(series, i, is_weak);
        double x = is_weak ? step.size - 1 : 1 - 1 / step.size;
        double y = is_weak ? step.size - step.speedup : 1 / step.speedup - 1 / step.size;
        products += x * y;
        squares += x * x;
    }
    return squares > 0 ? products / squares : NAN;
}

double scaling_predict(double serial_fraction, double size, bool is_weak)
{
    if (is_weak)
        return size - serial_fraction * (size - 1);
    return 1 / (serial_fraction + (1 - serial_fraction) / size);
}

double scaling_per_doubling(struct value from_step, double from, struct value to_step, double to)
{
    double doublings = log2(positive_ratio(value_to_double(to_step), value_to_double(from_step)));
    return doublings > 0 ? pow(positive_ratio(to, from), 1 / doublings) : NAN;
}
