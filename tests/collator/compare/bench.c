#include "tests/collator/compare/bench.h"

#include "collator/check/check.h"
#include "collator/compare/compare.h"
#include "collator/compare/stopping.h"
#include "collator/data/builder.h"
#include "schemas/record/record.h"
#include "tests/support/support.h"

#define MOST_METRICS 8

struct campaign *bench_campaign(const char *keys)
{
    const char *text =
        test_format("schema: evenarm.campaign/1\nname: paper\ncommand: [run, \"{arm}\"]\n%s%s\n",
                    strstr(keys, "arms:") ? "" : "arms: [{name: a}, {name: b}]\n", keys);
    struct error error;
    struct campaign *campaign = campaign_parse(text, strlen(text), "paper.yaml", "/", &error);
    cr_assert_not_null(campaign, "%s", error.message);
    return campaign;
}

static void add_launch(const struct campaign *campaign, const struct bench_launch *launch,
                       struct dataset_builder *builder, struct stopping *stopping)
{
    struct dataset_value values[MOST_METRICS];
    struct metric metrics[MOST_METRICS];
    size_t count = 0;
    for (; !launch->lacks_metrics && family_metric(campaign, count); count++) {
        const char *name = family_metric(campaign, count);
        uint32_t index = (uint32_t)dataset_builder_metric(builder, name, NULL);
        values[count] = (struct dataset_value){.metric = index, .real = launch->value.real};
        metrics[count] = metric_real(name, value_to_double(launch->value), REDUCTION_ONE);
        if (value_is_integer(launch->value)) {
            values[count].is_integer = true;
            values[count].integer = launch->value.numerator;
            metrics[count] = metric_integer(name, launch->value.numerator, REDUCTION_ONE);
        }
    }
    struct dataset_launch added = {.cell = launch->cell,
                                   .arm = launch->arm,
                                   .rep = launch->rep,
                                   .position = launch->position,
                                   .status = launch->timed_out ? LAUNCH_TIMEOUT : LAUNCH_OK,
                                   .values = values,
                                   .value_count = count};
    dataset_builder_launch(builder, &added, !launch->timed_out);
    struct record record = {.rep = launch->rep, .metrics = {metrics, count, MOST_METRICS}};
    if (stopping)
        stopping_add(stopping, launch->arm, &record);
}

struct dataset *bench_run(const struct campaign *campaign, bench_model *model, void *context)
{
    struct dataset_builder *builder = dataset_builder_create("run", "paper", "", true);
    size_t arms = campaign->arm_count;
    for (size_t i = 0; i < arms; i++)
        dataset_builder_arm(builder, campaign->arms[i].name,
                            i ? campaign->arms[i].baselines[0] : DATASET_NONE,
                            campaign->arms[i].null_control);
    for (size_t cell = 0; cell < campaign->cell_count; cell++) {
        dataset_builder_cell(builder, campaign->cells[cell].name, (size_t)campaign->reps, NULL, 0);
        struct error error;
        struct stopping *stopping =
            campaign->auto_reps ? check_create_stopping(campaign, cell, &error) : NULL;
        if (campaign->auto_reps && !stopping)
            cr_assert_fail("%s", error.message);
        for (int rep = 0; rep < campaign->reps; rep++) {
            if (campaign->auto_reps && rep % 2 == 0 && stopping_reached(stopping))
                break;
            for (size_t position = 0; position < arms; position++) {
                size_t turn =
                    (rep % 2 ? arms - 1 - position : position) + (arms > 2 ? (size_t)rep / 2 : 0);
                struct bench_launch launch = {cell, turn % arms, rep, (int)position, {0}, 0, 0};
                model(&launch, context);
                add_launch(campaign, &launch, builder, stopping);
            }
        }
        stopping_destroy(stopping);
    }
    return dataset_builder_finish(builder);
}
