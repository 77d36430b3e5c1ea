/* Which metrics the names and globs of `compare`, `show`, `exact` and `gate` choose, and what a
 * campaign says about a metric.
 *
 * A selector is one entry of such a list. The cases of a suite are known only once it has run, so a
 * loaded campaign holds its selectors in place of names until campaign_expand_selectors(). */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_METRIC_CHOICE_H
#define EVENARM_SCHEMAS_CAMPAIGN_METRIC_CHOICE_H

#include "schemas/campaign/campaign.h"

/* In a glob, * stands for any text and ? for one character. Brackets stand for themselves, since
 * pytest puts them in names. */
bool selector_is_glob(const char *selector);
bool selector_glob_matches(const char *glob, const char *text);

/* Whether it matches the metric's name or, for a case, ENTRY, CASE or what follows a "::" in CASE.
 */
bool selector_matches(const char *selector, const char *metric);

/* Whether one of `selectors` names this one metric, with no glob. */
bool selectors_require(struct text_list selectors, const char *metric);

/* Sets `compare`, `show` and `exact` to the `measured` metrics that their selectors choose. A
 * selector that chooses nothing stays in its list, so that it is reported as a missing metric. The
 * lists live in `arena` and borrow the names. It can be called again with other metrics. */
void campaign_expand_selectors(struct campaign *campaign, struct text_list measured,
                               struct arena *arena);

/* The compared metrics that `selectors` choose, with each selector that chooses nothing. */
struct text_list campaign_choose_compared(const struct campaign *campaign,
                                          struct text_list selectors, struct arena *arena);

/* False if the selector chooses no compared metric, whatever is measured. */
bool campaign_may_compare(const struct campaign *campaign, const char *selector);

/* The entry of `metrics` that a metric comes from, or NULL. `campaign` may be NULL. */
const struct campaign_metric *campaign_find_metric(const struct campaign *campaign,
                                                   const char *metric);

/* The entry's `better`, or else what the metric's name implies. `campaign` may be NULL. */
enum better campaign_better(const struct campaign *campaign, const char *metric);

#endif
