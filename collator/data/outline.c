#include "collator/data/outline.h"

#include "collator/data/builder.h"
#include "schemas/base/array.h"
#include "schemas/campaign/scope.h"

#include <stdlib.h>

static size_t add_missing(struct dataset_setting *variables, size_t count, const char *name,
                          const char *text)
{
    if (text && !dataset_find_setting(variables, count, name))
        variables[count++] = (struct dataset_setting){name, text};
    return count;
}

static bool add_cell(struct dataset_builder *builder, const struct campaign *campaign,
                     const struct campaign_cell *cell)
{
    static const char *const built_in[] = {"nodes", "ranks", "ranks_per_node", "threads"};
    struct scope_spare spares[ARRAY_COUNT(built_in)];
    struct dataset_setting *variables =
        calloc(cell->vars.count + campaign->vars.count + ARRAY_COUNT(built_in), sizeof *variables);
    if (!variables)
        return false;
    size_t count = 0;
    const struct settings layers[] = {cell->vars, campaign->vars};
    for (size_t layer = 0; layer < ARRAY_COUNT(layers); layer++)
        for (size_t i = 0; i < layers[layer].count; i++)
            count = add_missing(variables, count, layers[layer].items[i].name,
                                layers[layer].items[i].value);
    /* An arm that overrides nothing sees the cell as it is. */
    const struct campaign_arm plain = {.name = ""};
    const struct scope scope = {.campaign = campaign, .arm = &plain, .cell = cell};
    for (size_t i = 0; i < ARRAY_COUNT(built_in); i++)
        count = add_missing(variables, count, built_in[i],
                            scope_lookup(&scope, built_in[i], &spares[i]));
    (void)dataset_builder_cell(builder, cell->name, (size_t)campaign->reps, variables, count);
    free(variables);
    return true;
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
    for (size_t i = 0; builder && i < campaign->cell_count; i++) {
        if (!add_cell(builder, campaign, &campaign->cells[i])) {
            dataset_builder_destroy(builder);
            builder = NULL;
        }
    }
    return dataset_builder_finish(builder, error);
}
