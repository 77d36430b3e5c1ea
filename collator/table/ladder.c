#include "collator/table/ladder.h"

#include "collator/table/quantity.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One quantity of one arm in one cell. Sorted, these fall into series, and those into points. */
struct sample {
    size_t group;
    size_t quantity;
    size_t arm;
    size_t cell;
    struct ladder_point point;
};

struct gathering {
    const struct dataset *data;
    const struct declared *declared;
    struct table *table;
    struct sample *samples;
    size_t count;
    size_t capacity;
    const char **groups; /* in order of first appearance */
    size_t group_count;
    size_t group_capacity;
    bool has_gaps;
};

static bool measure(struct gathering *gathering, const struct quantity *quantity,
                    const struct sample *sample, bool as_number, struct expr_summary *summary)
{
    struct error cause;
    bool found = quantity_measure(quantity, gathering->declared, gathering->data, sample->cell,
                                  sample->arm, summary, &cause);
    if (found && as_number && !value_is_number(summary->median))
        found = error_set(&cause, STATUS_FAILED, "%s is not a number", expr_text(quantity->expr));
    gathering->has_gaps |= !found;
    if (!found)
        quantity_note_gap(gathering->table, gathering->data->cells[sample->cell].name,
                          cause.message);
    return found;
}

static size_t group_index(struct gathering *gathering, const char *name)
{
    for (size_t i = gathering->group_count; i-- > 0;)
        if (strcmp(gathering->groups[i], name) == 0)
            return i;
    ARRAY_PUSH(gathering->groups, gathering->group_count, gathering->group_capacity,
               arena_strdup(&gathering->table->arena, name));
    return gathering->group_count - 1;
}

static bool find_group(struct gathering *gathering, struct sample *sample)
{
    struct quantities by = gathering->declared->by;
    struct buffer name = {0};
    bool found = true;
    for (size_t i = 0; found && i < by.count; i++) {
        struct expr_summary summary;
        found = measure(gathering, &by.items[i], sample, false, &summary);
        buffer_printf(&name, "%s%s ", i > 0 ? ", " : "", by.items[i].name);
        if (found)
            value_put_exact(&name, summary.median);
    }
    if (found)
        sample->group = group_index(gathering, buffer_text(&name));
    buffer_release(&name);
    return found;
}

static void gather_sample(struct gathering *gathering, struct sample sample)
{
    const struct declared *declared = gathering->declared;
    struct expr_summary value;
    struct expr_summary step;
    struct expr_summary memory;
    if (!measure(gathering, &declared->quantities.items[sample.quantity], &sample, true, &value) ||
        !measure(gathering, &declared->over, &sample, true, &step) ||
        !find_group(gathering, &sample))
        return;
    bool has_memory =
        declared->memory.expr && measure(gathering, &declared->memory, &sample, true, &memory);
    sample.point = (struct ladder_point){
        .step = step.median,
        .value = value.median,
        .least = value_to_double(value.least),
        .most = value_to_double(value.most),
        .memory = has_memory ? value_to_double(memory.median) : NAN,
        .obtained = gathering->data->cells[sample.cell].obtained,
        .planned = gathering->data->cells[sample.cell].planned,
    };
    ARRAY_PUSH(gathering->samples, gathering->count, gathering->capacity, sample);
}

static void gather_cell(struct gathering *gathering, size_t cell)
{
    const struct declared *declared = gathering->declared;
    for (size_t i = 0; i < declared->quantities.count; i++) {
        const struct quantity *quantity = &declared->quantities.items[i];
        struct sample sample = {.quantity = i, .arm = DATASET_NONE, .cell = cell};
        if (!quantity->needs_arm) {
            gather_sample(gathering, sample);
            continue;
        }
        for (sample.arm = 0; sample.arm < gathering->data->arm_count; sample.arm++) {
            bool is_first = gathering->data->arms[sample.arm].baseline == DATASET_NONE;
            if (declared->arms[sample.arm] && !(quantity->needs_baseline && is_first))
                gather_sample(gathering, sample);
        }
    }
}

static int compare_indexes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_series(const struct sample *left, const struct sample *right)
{
    int order = compare_indexes(left->group, right->group);
    order = order ? order : compare_indexes(left->quantity, right->quantity);
    return order ? order : compare_indexes(left->arm, right->arm);
}

static int compare_points(const struct sample *left, const struct sample *right)
{
    int order = compare_series(left, right);
    return order ? order : value_compare(left->point.step, right->point.step);
}

static int compare_samples(const void *left_sample, const void *right_sample)
{
    const struct sample *left = left_sample;
    const struct sample *right = right_sample;
    int order = compare_points(left, right);
    return order ? order : compare_indexes(left->cell, right->cell);
}

/* `scratch` has room for `count` values. */
static struct ladder_point pool(const struct gathering *gathering, const struct sample *samples,
                                size_t count, struct value *scratch)
{
    struct ladder_point point = samples[0].point;
    scratch[0] = point.value;
    for (size_t i = 1; i < count; i++) {
        const struct ladder_point *other = &samples[i].point;
        if (value_compare(other->value, point.value) != 0)
            table_add_note(gathering->table,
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

static const char *series_name(const struct gathering *gathering, const struct sample *sample)
{
    struct quantities all = gathering->declared->quantities;
    const struct quantity *quantity = &all.items[sample->quantity];
    if (sample->arm == DATASET_NONE)
        return quantity->name;
    const char *arm = gathering->data->arms[sample->arm].name;
    size_t by_arm = 0;
    for (size_t i = 0; i < all.count; i++)
        by_arm += all.items[i].needs_arm;
    if (by_arm == 1 && !quantity->is_named)
        return arm;
    if (gathering->data->arm_count == 1)
        return quantity->name;
    return arena_printf(&gathering->table->arena, "%s, %s", arm, quantity->name);
}

static struct ladder arrange(const struct gathering *gathering)
{
    struct arena *arena = &gathering->table->arena;
    const struct sample *samples = gathering->samples;
    struct ladder ladder = {.series = arena_alloc(arena, gathering->count, sizeof *ladder.series)};
    struct ladder_point *points = arena_alloc(arena, gathering->count, sizeof *points);
    struct value *scratch = arena_alloc(arena, gathering->count, sizeof *scratch);
    for (size_t first = 0, end = 0; first < gathering->count; first = end) {
        const struct sample *sample = &samples[first];
        while (end < gathering->count && compare_points(sample, &samples[end]) == 0)
            end++;
        if (first == 0 || compare_series(&samples[first - 1], sample) != 0)
            ladder.series[ladder.count++] = (struct ladder_series){
                .name = series_name(gathering, sample),
                .group = gathering->groups[sample->group],
                .quantity = &gathering->declared->quantities.items[sample->quantity],
                .points = points,
            };
        *points++ = pool(gathering, sample, end - first, scratch);
        ladder.series[ladder.count - 1].count++;
    }
    return ladder;
}

struct ladder ladder_measure(const struct dataset *data, const struct declared *declared,
                             struct table *table)
{
    struct gathering gathering = {.data = data, .declared = declared, .table = table};
    for (size_t cell = 0; cell < data->cell_count; cell++)
        if (declared->cells[cell])
            gather_cell(&gathering, cell);
    struct ladder ladder = {0};
    if (gathering.count > 0) {
        qsort(gathering.samples, gathering.count, sizeof *gathering.samples, compare_samples);
        ladder = arrange(&gathering);
    }
    ladder.has_gaps = gathering.has_gaps;
    free(gathering.samples);
    free(gathering.groups);
    return ladder;
}

size_t ladder_group_end(struct ladder ladder, size_t first)
{
    size_t end = first;
    while (end < ladder.count && ladder.series[end].group == ladder.series[first].group)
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
