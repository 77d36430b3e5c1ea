#include "collator/data/builder.h"

#include "schemas/campaign/scope.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>

struct added_launch {
    const struct dataset_launch *launch;
    bool counted;
};

struct dataset_builder {
    struct dataset *data;
    size_t arm_capacity;
    size_t cell_capacity;
    size_t metric_capacity;
    size_t allocation_capacity;
    struct added_launch *entries;
    size_t entry_count;
    size_t entry_capacity;
};

static void *allocate(struct dataset_builder *builder, size_t count, size_t size)
{
    return arena_alloc(&builder->data->arena, count, size);
}

static const struct dataset_setting *
copy_settings(struct dataset_builder *builder, const struct dataset_setting *settings, size_t count)
{
    struct dataset_setting *copy = count ? allocate(builder, count, sizeof *copy) : NULL;
    for (size_t i = 0; i < count; i++) {
        copy[i].name = dataset_intern(builder->data, settings[i].name);
        copy[i].text = dataset_intern(builder->data, settings[i].text);
    }
    return copy;
}

struct dataset_builder *dataset_builder_create(const char *run, const char *name,
                                               const char *started, bool paired)
{
    struct dataset_builder *builder = xcalloc(1, sizeof *builder);
    struct dataset *data = xcalloc(1, sizeof *data);
    builder->data = data;
    data->run = dataset_intern(builder->data, run);
    data->name = dataset_intern(builder->data, name);
    data->started = dataset_intern(builder->data, started ? started : "");
    data->paired = paired;
    return builder;
}

size_t dataset_builder_arm(struct dataset_builder *builder, const char *name, size_t baseline,
                           bool is_null)
{
    struct dataset *data = builder->data;
    ARRAY_RESERVE(data->arms, builder->arm_capacity, data->arm_count + 1);
    data->arms[data->arm_count] = (struct dataset_arm){
        .name = dataset_intern(builder->data, name), .baseline = baseline, .is_null = is_null};
    return data->arm_count++;
}

size_t dataset_builder_cell(struct dataset_builder *builder, const char *name, size_t planned,
                            const struct dataset_setting *variables, size_t count)
{
    struct dataset *data = builder->data;
    ARRAY_RESERVE(data->cells, builder->cell_capacity, data->cell_count + 1);
    data->cells[data->cell_count] =
        (struct dataset_cell){.name = dataset_intern(builder->data, name),
                              .variables = copy_settings(builder, variables, count),
                              .variable_count = count,
                              .planned = planned};
    return data->cell_count++;
}

size_t dataset_builder_metric(struct dataset_builder *builder, const char *name,
                              const char *reduction)
{
    struct dataset *data = builder->data;
    size_t index = string_map_add(&data->metric_names, name);
    if (index < data->metric_count)
        return index;
    ARRAY_RESERVE(data->metrics, builder->metric_capacity, index + 1);
    data->metrics[index] =
        (struct dataset_metric){.name = data->metric_names.texts[index],
                                .unit = unit_of_name(name),
                                .reduction = dataset_intern(builder->data, reduction)};
    return data->metric_count++;
}

void dataset_builder_allocation(struct dataset_builder *builder, const char *id,
                                const char *document)
{
    struct dataset *data = builder->data;
    ARRAY_PUSH(data->allocations, data->allocation_count, builder->allocation_capacity,
               (struct dataset_allocation){dataset_intern(builder->data, id),
                                           dataset_intern(builder->data, document)});
}

static int compare_metrics(const void *first, const void *second)
{
    const struct dataset_value *left = first;
    const struct dataset_value *right = second;
    return (left->metric > right->metric) - (left->metric < right->metric);
}

static const struct dataset_value *copy_values(struct dataset_builder *builder,
                                               const struct dataset_value *values, size_t count)
{
    struct dataset_value *copy = allocate(builder, count, sizeof *copy);
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        copy[i] = values[i];
        sorted &= i == 0 || values[i - 1].metric < values[i].metric;
    }
    if (!sorted)
        qsort(copy, count, sizeof *copy, compare_metrics);
    return copy;
}

static struct heap_ledger copy_ledger(struct dataset_builder *builder, struct heap_ledger ledger)
{
    struct heap_ledger copy = ledger;
    copy.gap = dataset_intern(builder->data, ledger.gap);
    copy.sites =
        ledger.site_count ? allocate(builder, ledger.site_count, sizeof *copy.sites) : NULL;
    for (size_t i = 0; i < ledger.site_count; i++) {
        struct heap_site site = ledger.sites[i];
        site.function = dataset_intern(builder->data, site.function);
        site.file = dataset_intern(builder->data, site.file);
        site.object = dataset_intern(builder->data, site.object);
        site.callers = dataset_intern(builder->data, site.callers);
        copy.sites[i] = site;
    }
    return copy;
}

static struct launch_profile copy_profile(struct dataset_builder *builder,
                                          struct launch_profile profile)
{
    if (!profile.attempted)
        return profile;
    struct launch_profile copy = profile;
    copy.gap = dataset_intern(builder->data, profile.gap);
    copy.stacks = allocate(builder, profile.stack_count, sizeof *copy.stacks);
    for (size_t i = 0; i < profile.stack_count; i++) {
        struct profile_stack stack = profile.stacks[i];
        stack.function = dataset_intern(builder->data, stack.function);
        stack.object = dataset_intern(builder->data, stack.object);
        stack.callers = dataset_intern(builder->data, stack.callers);
        stack.file = dataset_intern(builder->data, stack.file);
        copy.stacks[i] = stack;
    }
    copy.ranks = allocate(builder, profile.rank_count, sizeof *copy.ranks);
    for (size_t i = 0; i < profile.rank_count; i++)
        copy.ranks[i] = profile.ranks[i];
    return copy;
}

void dataset_builder_launch(struct dataset_builder *builder, const struct dataset_launch *launch,
                            bool counted)
{
    struct dataset_launch *copy = allocate(builder, 1, sizeof *copy);
    *copy = *launch;
    copy->source = dataset_intern(builder->data, launch->source ? launch->source : "");
    copy->allocation = dataset_intern(builder->data, launch->allocation ? launch->allocation : "");
    copy->cause = dataset_intern(builder->data, launch->cause);
    copy->log = launch->status == LAUNCH_OK ? NULL : dataset_intern(builder->data, launch->log);
    copy->identity = dataset_intern(builder->data, launch->identity);
    copy->commit = dataset_intern(builder->data, launch->commit);
    copy->invocation = dataset_intern(builder->data, launch->invocation);
    copy->values = copy_values(builder, launch->values, launch->value_count);
    copy->config = copy_settings(builder, launch->config, launch->config_count);
    copy->heap = copy_ledger(builder, launch->heap);
    copy->profile = copy_profile(builder, launch->profile);
    ARRAY_PUSH(builder->entries, builder->entry_count, builder->entry_capacity,
               (struct added_launch){copy, counted});
}

static int compare_entries(const void *first, const void *second)
{
    const struct dataset_launch *left = ((const struct added_launch *)first)->launch;
    const struct dataset_launch *right = ((const struct added_launch *)second)->launch;
    if (left->cell != right->cell)
        return left->cell < right->cell ? -1 : 1;
    return (left->rep > right->rep) - (left->rep < right->rep);
}

static void tally_rep(struct dataset *data, struct dataset_cell *cell, struct dataset_rep *rep)
{
    for (size_t arm = 0; data->paired && arm < data->arm_count; arm++)
        rep->counted &= rep->launches[arm] != NULL;
    if (!rep->counted)
        return;
    cell->obtained++;
    for (size_t arm = 0; arm < data->arm_count; arm++) {
        const struct dataset_launch *launch = rep->launches[arm];
        if (!launch)
            continue;
        cell->series[arm].obtained++;
        if (!data->arms[arm].identity)
            data->arms[arm].identity = launch->identity;
        if (!data->arms[arm].commit)
            data->arms[arm].commit = launch->commit;
    }
}

/* `entries` are the cell's own, ascending by rep. */
static void fill_cell(struct dataset_builder *builder, struct dataset_cell *cell,
                      const struct added_launch *entries, size_t count)
{
    struct dataset *data = builder->data;
    size_t rep_count = 0;
    for (size_t i = 0; i < count; i++)
        rep_count += i == 0 || entries[i].launch->rep != entries[i - 1].launch->rep;
    cell->series = allocate(builder, data->arm_count, sizeof *cell->series);
    cell->reps = allocate(builder, rep_count, sizeof *cell->reps);
    for (size_t i = 0; i < count;) {
        struct dataset_rep *rep = &cell->reps[cell->rep_count++];
        *rep = (struct dataset_rep){.number = entries[i].launch->rep, .counted = true};
        rep->launches = allocate(builder, data->arm_count, sizeof *rep->launches);
        for (; i < count && entries[i].launch->rep == rep->number; i++) {
            rep->launches[entries[i].launch->arm] = entries[i].launch;
            rep->counted &= entries[i].counted;
        }
        tally_rep(data, cell, rep);
    }
}

struct dataset *dataset_builder_finish(struct dataset_builder *builder)
{
    struct dataset *data = builder->data;
    if (builder->entry_count)
        qsort(builder->entries, builder->entry_count, sizeof *builder->entries, compare_entries);
    for (size_t cell = 0, first = 0, end = 0; cell < data->cell_count; cell++, first = end) {
        while (end < builder->entry_count && builder->entries[end].launch->cell == cell)
            end++;
        fill_cell(builder, &data->cells[cell], end > first ? builder->entries + first : NULL,
                  end - first);
    }
    free(builder->entries);
    free(builder);
    return data;
}

static void add_cell(struct dataset_builder *builder, const struct campaign *campaign,
                     const struct campaign_cell *cell, const struct string_map *of_arms)
{
    static const char *const built_in[] = {"nodes", "ranks", "ranks_per_node", "threads"};
    struct scope_spare spares[ARRAY_COUNT(built_in)];
    SCOPED_FREE struct dataset_setting *variables =
        xcalloc(cell->vars.count + campaign->vars.count + ARRAY_COUNT(built_in), sizeof *variables);
    size_t count = 0;
    const struct settings layers[] = {cell->vars, campaign->vars};
    for (size_t layer = 0; layer < ARRAY_COUNT(layers); layer++) {
        size_t overriding = count;
        for (size_t i = 0; i < layers[layer].count; i++) {
            const struct setting *variable = &layers[layer].items[i];
            if (string_map_find(of_arms, variable->name) == STRING_MAP_NONE &&
                !dataset_find_setting(variables, overriding, variable->name))
                variables[count++] = (struct dataset_setting){variable->name, variable->value};
        }
    }
    /* Looks the built-in variables up through an arm without overrides, to get the cell's
     * values. */
    const struct campaign_arm plain = {.name = ""};
    const struct scope scope = {.campaign = campaign, .arm = &plain, .cell = cell};
    for (size_t i = 0; i < ARRAY_COUNT(built_in); i++) {
        const char *text = scope_lookup(&scope, built_in[i], &spares[i]);
        if (text && !dataset_find_setting(variables, count, built_in[i]))
            variables[count++] = (struct dataset_setting){built_in[i], text};
    }
    dataset_builder_cell(builder, cell->name, (size_t)campaign->reps, variables, count);
}

struct dataset *dataset_outline(const struct campaign *campaign, const char *run,
                                const char *started)
{
    struct dataset_builder *builder = dataset_builder_create(run, campaign->name, started, true);
    /* A variable that an arm sets has no one value in a cell, so it is left out. */
    SCOPED(string_map_release) struct string_map of_arms = {0};
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        dataset_builder_arm(builder, arm->name,
                            arm->baseline_count ? arm->baselines[0] : DATASET_NONE,
                            arm->null_control);
        for (size_t j = 0; j < arm->vars.count; j++)
            string_map_add(&of_arms, arm->vars.items[j].name);
    }
    for (size_t i = 0; i < campaign->cell_count; i++)
        add_cell(builder, campaign, &campaign->cells[i], &of_arms);
    return dataset_builder_finish(builder);
}
