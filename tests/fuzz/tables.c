/* Whatever tables and plots a campaign declares either are refused or render in every format. */
#include "collator/render/render.h"
#include "tests/collator/render/stage.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static void model(struct staged *staged)
{
    stage_metric(staged, "wall_seconds", staged->n * (double)(staged->launch.arm + 1));
    stage_metric(staged, "peak_rss_bytes", 1024 * staged->launch.rep);
}

static void render_all(const struct report *report)
{
    static const char *const formats[] = {"text", "markdown", "csv", "latex", "html", NULL};
    struct buffer out = {0};
    struct error error;
    for (const char *const *format = formats; *format; format++)
        if (!render_report(report, &(struct render_options){.format = *format}, &out, &error))
            abort();
    if (!render_junit(report, &out, &error))
        abort();
    buffer_release(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct campaign *campaign = campaign_parse((const char *)data, size, "fuzz.yaml", "/", &error);
    if (!campaign)
        return 0;
    if (campaign->arm_count * campaign->cell_count * (size_t)campaign->reps > 500) {
        campaign_destroy(campaign);
        return 0;
    }
    struct report *report = stage_report(campaign, model, &error);
    if (report && render_check_campaign(report->campaign, report->data, &error))
        render_all(report);
    report_destroy(report);
    return 0;
}
