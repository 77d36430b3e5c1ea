/* Reports over made-up measurements, judged by the real collator. It needs no Criterion, so that
 * the fuzzer can use it too. */
#ifndef EVENARM_TESTS_COLLATOR_RENDER_STAGE_H
#define EVENARM_TESTS_COLLATOR_RENDER_STAGE_H

#include "collator/collate.h"
#include "collator/data/builder.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/number.h"

#include <string.h>

enum {
    STAGE_MOST_METRICS = 8
};

/* A model is given the launch's cell, arm and rep, and fills in the rest. */
struct staged {
    struct dataset_launch launch;
    double n; /* the cell's variable of that name, or 1 */
    struct dataset_builder *builder;
    struct dataset_value values[STAGE_MOST_METRICS];
};

typedef void stage_model(struct staged *staged);

/* Bytes are whole and summed over ranks; anything else is real, and the largest over ranks. */
static inline void stage_metric(struct staged *staged, const char *name, double real)
{
    bool is_bytes = unit_of_name(name) == UNIT_BYTES;
    struct dataset_value *value = &staged->values[staged->launch.value_count++];
    *value = (struct dataset_value){
        .metric = (uint32_t)dataset_builder_metric(staged->builder, name, is_bytes ? "sum" : "max"),
        .is_integer = is_bytes,
        .real = real,
    };
    if (is_bytes)
        value->integer = (int64_t)real;
}

static inline void stage_cell(struct dataset_builder *builder, const struct campaign *campaign,
                              size_t cell, stage_model *model)
{
    const struct campaign_cell *own = &campaign->cells[cell];
    const char *n = settings_get(own->vars, "n");
    const char *kind = settings_get(own->vars, "kind");
    struct dataset_setting variables[] = {
        {"n", n ? n : "1"}, {"kind", kind ? kind : ""}, {"ranks", "2"}};
    dataset_builder_cell(builder, own->name, (size_t)campaign->reps, variables,
                         own->shape.ranks > 0 ? 3 : 2);
    for (int rep = 0; rep < campaign->reps; rep++) {
        for (size_t arm = 0; arm < campaign->arm_count; arm++) {
            struct staged staged = {
                .launch = {.cell = cell,
                           .arm = arm,
                           .rep = rep,
                           .position = (int)(rep % 2 ? campaign->arm_count - 1 - arm : arm),
                           .pinned = true,
                           .source = "record.json",
                           .allocation = "one",
                           .identity = campaign->arms[arm].name,
                           .invocation = campaign->arms[arm].name},
                .n = 1,
                .builder = builder,
            };
            staged.launch.values = staged.values;
            number_parse_real(variables[0].text, &staged.n);
            model(&staged);
            dataset_builder_launch(builder, &staged.launch, staged.launch.status == LAUNCH_OK);
        }
    }
}

/* Takes over the campaign. */
static inline struct report *stage_report(struct campaign *campaign, stage_model *model,
                                          struct error *error)
{
    struct dataset_builder *builder = dataset_builder_create("staged", campaign->name, "", true);
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        dataset_builder_arm(builder, arm->name,
                            arm->baseline_count > 0 ? arm->baselines[0] : DATASET_NONE,
                            arm->null_control);
    }
    for (size_t cell = 0; cell < campaign->cell_count; cell++)
        stage_cell(builder, campaign, cell, model);
    struct dataset *data = dataset_builder_finish(builder);
    if (!data) {
        campaign_destroy(campaign);
        return NULL;
    }
    return collate_dataset(data, campaign, error);
}

#endif
