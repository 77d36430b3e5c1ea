#include "collator/data/outline.h"

#include "collator/data/builder.h"
#include "schemas/campaign/scope.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>

/* A variable that an arm sets has no one value in a cell, so it is left out. */
static void list_arm_variables(const struct campaign *campaign, struct string_map *names)
{
    for (size_t arm = 0; arm < campaign->arm_count; arm++)
        for (size_t i = 0; i < campaign->arms[arm].vars.count; i++)
            string_map_add(names, campaign->arms[arm].vars.items[i].name);
}

static void add_cell(struct dataset_builder *builder, const struct campaign *campaign,
                     const struct campaign_cell *cell, const struct string_map *of_arms)
{
    static const char *const built_in[] = {"nodes", "ranks", "ranks_per_node", "threads"};
    struct scope_spare spares[ARRAY_COUNT(built_in)];
    struct dataset_setting *variables =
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
    /* An arm that overrides nothing sees the cell as it is. */
    const struct campaign_arm plain = {.name = ""};
    const struct scope scope = {.campaign = campaign, .arm = &plain, .cell = cell};
    for (size_t i = 0; i < ARRAY_COUNT(built_in); i++) {
        const char *text = scope_lookup(&scope, built_in[i], &spares[i]);
        if (text && !dataset_find_setting(variables, count, built_in[i]))
            variables[count++] = (struct dataset_setting){built_in[i], text};
    }
    (void)dataset_builder_cell(builder, cell->name, (size_t)campaign->reps, variables, count);
    free(variables);
}

struct dataset *dataset_outline(const struct campaign *campaign, const char *run,
                                const char *started, struct error *error)
{
    struct dataset_builder *builder = dataset_builder_create(run, campaign->name, started, true);
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        (void)dataset_builder_arm(builder, arm->name,
                                  arm->baseline_count ? arm->baselines[0] : DATASET_NONE,
                                  arm->null_control);
    }
    struct string_map of_arms = {0};
    list_arm_variables(campaign, &of_arms);
    for (size_t i = 0; i < campaign->cell_count; i++)
        add_cell(builder, campaign, &campaign->cells[i], &of_arms);
    string_map_release(&of_arms);
    (void)error;
    return dataset_builder_finish(builder);
}
