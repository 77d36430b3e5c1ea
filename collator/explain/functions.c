/* Compares the time of each function between an arm and its baseline. */
#include "collator/explain/explain.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define NOISE_ERRORS 3

static const struct launch_profile *find_profile(const struct dataset_rep *rep, size_t arm)
{
    const struct dataset_launch *launch = rep->counted ? rep->launches[arm] : NULL;
    return launch && profile_has_samples(&launch->profile) ? &launch->profile : NULL;
}

struct profile_pairs profile_pairs_find(const struct dataset *data, size_t cell, size_t arm,
                                        struct arena *arena)
{
    static const struct launch_profile empty = {0};
    const struct dataset_cell *reps = &data->cells[cell];
    size_t baseline = data->arms[arm].baseline;
    struct profile_pairs pairs = {0};
    if (baseline == DATASET_NONE && data->arm_count > 1)
        return pairs;
    for (size_t i = 0; i < reps->rep_count; i++) {
        const struct launch_profile *after = find_profile(&reps->reps[i], arm);
        const struct launch_profile *before =
            baseline == DATASET_NONE ? &empty : find_profile(&reps->reps[i], baseline);
        if (!before || !after)
            continue;
        for (size_t side = 0; !pairs.count && side < 2; side++)
            pairs.sides[side] = arena_alloc(arena, reps->rep_count, sizeof *pairs.sides[side]);
        pairs.sides[0][pairs.count] = before;
        pairs.sides[1][pairs.count++] = after;
    }
    return pairs;
}

/* A stack of one side of one rep. */
struct found_stack {
    const struct profile_stack *stack;
    size_t side;
    size_t rep;
};

static int compare_stacks(const void *first, const void *second)
{
    const struct found_stack *left = first;
    const struct found_stack *right = second;
    return strcmp(left->stack->function, right->stack->function);
}

struct line_time {
    const struct profile_stack *shown; /* the largest stack of the side that is reported */
    double excess_seconds;             /* of that side over the other */
};

/* Lines are matched by their text if every one has a hash, and otherwise by their number. */
static void find_line(const struct found_stack *found, size_t count, struct function_change *change)
{
    bool by_text = true;
    for (size_t i = 0; i < count; i++)
        by_text &= !found[i].stack->file || found[i].stack->line_hash;
    size_t side = change->arm_seconds >= change->baseline_seconds;
    SCOPED(string_map_release) struct string_map keys = {0};
    SCOPED_FREE struct line_time *lines = xcalloc(count, sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        const struct profile_stack *stack = found[i].stack;
        SCOPED_FREE char *key =
            by_text ? string_format("%" PRId64, stack->line_hash)
                    : string_format("%s:%d", stack->file ? stack->file : "", stack->line);
        struct line_time *line = &lines[string_map_add(&keys, key)];
        line->excess_seconds += found[i].side == side ? stack->seconds : -stack->seconds;
        if (found[i].side == side && (!line->shown || stack->seconds > line->shown->seconds))
            line->shown = stack;
    }
    double most = 0;
    for (size_t i = 0; i < keys.count; i++) {
        if (lines[i].shown && lines[i].excess_seconds > most) {
            most = lines[i].excess_seconds;
            change->file = lines[i].shown->file;
            change->line = lines[i].shown->line;
        }
    }
}

/* The variance of the change is the larger of two: that of counting samples, as a Poisson process,
 * and that of the change from rep to rep. */
static struct function_change sum_function(const struct found_stack *found, size_t count,
                                           const struct profile_pairs *pairs)
{
    double reps = (double)pairs->count;
    double sums[2] = {0, 0};
    double counting = 0;
    SCOPED_FREE double *by_rep = xcalloc(pairs->count, sizeof *by_rep);
    struct function_change change = {.function = found->stack->function};
    for (const struct found_stack *at = found; at < found + count; at++) {
        double seconds = at->stack->seconds;
        sums[at->side] += seconds;
        counting += seconds * pairs->sides[at->side][at->rep]->period_seconds / reps;
        by_rep[at->rep] += at->side ? seconds : -seconds;
        if (at->side || !change.object)
            change.object = at->stack->object;
    }
    change.baseline_seconds = sums[0] / reps;
    change.arm_seconds = sums[1] / reps;
    double mean = change.arm_seconds - change.baseline_seconds;
    double between = 0;
    for (size_t i = 0; pairs->count > 1 && i < pairs->count; i++)
        between += (by_rep[i] - mean) * (by_rep[i] - mean) / (reps - 1);
    change.noise_seconds = NOISE_ERRORS * sqrt(fmax(counting, between) / reps);
    change.within_noise = fabs(mean) <= change.noise_seconds;
    find_line(found, count, &change);
    return change;
}

static int compare_changes(const void *first, const void *second)
{
    const struct function_change *left = first;
    const struct function_change *right = second;
    double left_size = fabs(left->arm_seconds - left->baseline_seconds);
    double right_size = fabs(right->arm_seconds - right->baseline_seconds);
    if (left_size != right_size)
        return left_size > right_size ? -1 : 1;
    return strcmp(left->function, right->function);
}

void function_changes_sort(struct function_change *items, size_t count)
{
    if (count)
        qsort(items, count, sizeof *items, compare_changes);
}

struct function_changes function_changes_find(const struct dataset *data, size_t cell, size_t arm,
                                              struct arena *arena)
{
    struct profile_pairs pairs = profile_pairs_find(data, cell, arm, arena);
    SCOPED_FREE struct found_stack *found = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < 2 * pairs.count; i++) {
        const struct launch_profile *profile = pairs.sides[i % 2][i / 2];
        for (size_t j = 0; j < profile->stack_count; j++)
            ARRAY_PUSH(found, count, capacity,
                       (struct found_stack){&profile->stacks[j], i % 2, i / 2});
    }
    struct function_changes changes = {.reps = pairs.count};
    if (!count)
        return changes;
    qsort(found, count, sizeof *found, compare_stacks);
    changes.items = arena_alloc(arena, count, sizeof *changes.items);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_stacks(&found[first], &found[end]) == 0)
            end++;
        struct function_change change = sum_function(found + first, end - first, &pairs);
        change.cell = cell;
        change.arm = arm;
        changes.items[changes.count++] = change;
        changes.baseline_seconds += change.baseline_seconds;
        changes.arm_seconds += change.arm_seconds;
    }
    function_changes_sort(changes.items, changes.count);
    return changes;
}
