#include "tests/collator/check/judged.h"

static struct made_run run;
static struct report *latest;

void judged_leave(void)
{
    report_destroy(latest);
    made_run_release(&run);
    scratch_leave();
}

struct made_run *judged_start(const char *path, const char *campaign)
{
    made_run_release(&run);
    run = made_run_start(path, campaign);
    return &run;
}

const struct report *judged_with(struct collate_options options)
{
    struct error error;
    options.folder = run.path;
    report_destroy(latest);
    latest = collate_folder(&options, &error);
    cr_assert_not_null(latest, "%s", error.message);
    return latest;
}

const struct report *judged(void)
{
    return judged_with((struct collate_options){0});
}

static const char *edit(const char *more)
{
    scratch_write("edited.yaml", test_format("%s%s\n", run.folder->campaign->text, more));
    return "edited.yaml";
}

const struct report *judged_by(const char *more)
{
    return judged_with((struct collate_options){.campaign = edit(more)});
}

const char *judged_refusal(const char *more)
{
    struct error error;
    struct collate_options options = {.folder = run.path, .campaign = edit(more)};
    cr_assert_null(collate_folder(&options, &error), "accepted: %s", more);
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    return test_format("%s", error.message);
}

const char *judged_findings(const struct report *report)
{
    const char *lines = "";
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        lines = test_format("%s%s %s: %s\n", lines, finding_kind_name(finding->kind),
                            finding->topic, finding->message);
    }
    return lines;
}
