#include "schemas/util/metric.h"

#include <string.h>

const char *const reduction_names[] = {"unknown", "sum", "max", "min", "mean", "one", NULL};

size_t metric_entry_length(const char *name)
{
    return strcspn(name, "/");
}

const char *metric_case(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : NULL;
}

bool metric_entry_ends_with(const char *name, const char *end)
{
    size_t length = metric_entry_length(name);
    return length >= strlen(end) && strncmp(name + length - strlen(end), end, strlen(end)) == 0;
}

bool metric_same_entry(const char *first, const char *second)
{
    size_t length = metric_entry_length(first);
    return length == metric_entry_length(second) && strncmp(first, second, length) == 0;
}

enum better metric_better(const char *name)
{
    if (metric_entry_ends_with(name, "_seconds") || metric_entry_ends_with(name, "_bytes"))
        return BETTER_LOWER;
    return metric_entry_ends_with(name, "_per_second") ? BETTER_HIGHER : BETTER_UNKNOWN;
}

struct metric metric_integer(const char *name, int64_t value, enum reduction reduction)
{
    return (struct metric){name, true, reduction, value, (double)value};
}

struct metric metric_real(const char *name, double value, enum reduction reduction)
{
    return (struct metric){.name = name, .reduction = reduction, .real = value};
}

const struct metric *metrics_find(const struct metrics *metrics, const char *name)
{
    for (size_t i = 0; i < metrics->count; i++)
        if (strcmp(metrics->items[i].name, name) == 0)
            return &metrics->items[i];
    return NULL;
}

static void make_room(struct metrics *metrics, struct arena *arena)
{
    if (metrics->count < metrics->capacity)
        return;
    metrics->capacity = 2 * metrics->count + 16;
    struct metric *items = arena_alloc(arena, metrics->capacity, sizeof *items);
    for (size_t i = 0; i < metrics->count; i++)
        items[i] = metrics->items[i];
    metrics->items = items;
}

void metrics_set(struct metrics *metrics, struct metric metric, struct arena *arena)
{
    const struct metric *old = metrics_find(metrics, metric.name);
    if (old) {
        metric.name = old->name;
        metrics->items[old - metrics->items] = metric;
        return;
    }
    make_room(metrics, arena);
    metric.name = arena_strdup(arena, metric.name);
    metrics->items[metrics->count++] = metric;
}
