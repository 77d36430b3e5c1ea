/* The end of a campaign, from `assert` on: read, and judged against a small data set. The input is
 * also tried as one bare expression. */
#include "collator/collate.h"
#include "collator/data/builder.h"
#include "collator/expr/expr.h"
#include "collator/render/render.h"
#include "schemas/campaign/campaign.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static const char head[] = "schema: evenarm.campaign/1\nname: f\nreps: 6\ncommand: [x, '{arm}']\n"
                           "arms: [{name: a}, {name: b}]\ncells: [{name: c}, {name: d}]\n";

static struct dataset *make_data(void)
{
    const struct dataset_setting setting = {"size", "4"};
    struct dataset_builder *builder = dataset_builder_create("run", "f", "2026-01-01", true);
    (void)dataset_builder_metric(builder, "n", NULL);
    (void)dataset_builder_metric(builder, "big_bytes", NULL);
    (void)dataset_builder_metric(builder, "wall_seconds", NULL);
    for (size_t i = 0; i < 2; i++) {
        (void)dataset_builder_arm(builder, i ? "b" : "a", i ? 0 : DATASET_NONE, false);
        (void)dataset_builder_cell(builder, i ? "d" : "c", 6, &setting, 1);
    }
    for (int i = 0; i < 24; i++) {
        struct dataset_value values[] = {{0, true, .integer = i / 12},
                                         {1, true, .integer = i % 2 ? INT64_MAX : INT64_MIN},
                                         {2, false, .real = 1 + 0.01 * i}};
        struct dataset_launch launch = {.cell = (size_t)i / 12,
                                        .arm = (size_t)i % 2,
                                        .rep = i / 2 % 6,
                                        .identity = "abc",
                                        .values = values,
                                        .value_count = 3,
                                        .config = &setting,
                                        .config_count = 1};
        dataset_builder_launch(builder, &launch, true);
    }
    return dataset_builder_finish(builder);
}

static void try_expression(const char *text, const struct dataset *data)
{
    struct arena arena = {0};
    struct buffer lines = {0};
    struct error error;
    struct expr_summary summary;
    struct expr_scope scope = {.data = data, .rep = data->cells->reps, .arm = 1, .reference = data};
    const struct expr *expr = expr_parse(&arena, text, (struct place){"f", 1, 1}, &error);
    bool truth = true;
    if (expr && expr_test(expr, &scope, &truth, &error) && !truth)
        expr_explain(expr, &scope, true, &lines);
    if (expr && expr_summarize(expr, &scope, &summary, &error) &&
        value_compare(summary.least, summary.most) > 0)
        abort();
    buffer_release(&lines);
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct buffer text = {0};
    buffer_puts(&text, head);
    buffer_add(&text, data, size);
    struct dataset *set = make_data();
    try_expression(text.data + sizeof head - 1, set);
    struct campaign *campaign = campaign_parse(text.data, text.length, "f", "/", &error);
    buffer_release(&text);
    if (!campaign || campaign->arm_count != 2 || campaign->cell_count != 2) {
        campaign_destroy(campaign);
        dataset_destroy(set);
        return 0;
    }
    struct report *report = collate_dataset(set, campaign, &error);
    json_t *verdict = report ? report_verdict(report) : NULL;
    if (report ? !verdict : error.status != STATUS_BAD_INPUT)
        abort();
    json_decref(verdict);
    report_destroy(report);
    return 0;
}
