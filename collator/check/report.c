/* Runs every check in order, and derives the exit status from what they found. */
#include "collator/check/check.h"
#include "collator/compare/compare.h"
#include "schemas/campaign/campaign.h"

static void conclude(struct report *report)
{
    bool failed = false;
    report->complete = true;
    for (size_t i = 0; i < report->finding_count; i++)
        report->complete &= report->findings[i].kind == FINDING_WARNING;
    for (size_t i = 0; i < report->assertion_count; i++) {
        report->complete &= report->assertions[i].outcome != ASSERTION_UNMET;
        failed |= report->assertions[i].outcome == ASSERTION_FAILS;
    }
    report->status = !report->complete ? STATUS_INCOMPLETE : failed ? STATUS_FAILED : STATUS_OK;
}

/* Then no time is reported, and ranks are expected to share CPUs. */
static bool is_only_about_growth(const struct campaign *campaign)
{
    if (!campaign || campaign->compare.count || campaign->show.count || campaign->tables ||
        campaign->plots)
        return false;
    struct yaml_items assertions = yaml_items(campaign->assertions);
    for (size_t i = 0; i < assertions.count; i++) {
        const struct yaml_node *subject = yaml_get(&assertions.items[i], "growth");
        if (!subject ||
            !(text_equal(subject->text, "sites") || text_equal(subject->text, "total_sites")))
            return false;
    }
    return assertions.count > 0;
}

void check_report(struct report *report, const struct assertion_list *list,
                  const struct reference *reference)
{
    check_comparability(report);
    check_completeness(report);
    if (!is_only_about_growth(report->campaign))
        check_placement(report);
    report->comparisons = comparison_set_create(report->data, report->campaign);
    check_comparisons(report);
    check_selectors(report);
    if (list) {
        check_growth(report, list);
        check_assertions(report, list, reference);
    }
    conclude(report);
}
