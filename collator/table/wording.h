/* Words and tones that tables, plots and sentences share, so that they never disagree. */
#ifndef EVENARM_COLLATOR_TABLE_WORDING_H
#define EVENARM_COLLATOR_TABLE_WORDING_H

#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/table/table.h"
#include "schemas/util/number.h"

struct toned_label {
    const char *text;
    enum tone tone;
};

/* An assertion that holds on an incomplete run is labelled HOLDS, not PASS. */
struct toned_label wording_assertion(const struct report *report, enum assertion_outcome outcome);
struct toned_label wording_finding(enum finding_kind kind);

/* Good or bad by the metric's `better`, and neutral without one. */
enum tone wording_tone(const struct comparison *comparison);

/* "better" or "worse", or NULL where that is unknown or goes without saying, as for less time. */
const char *wording_outcome(const struct comparison *comparison);

/* Adds a cell such as "14.7 s" or "221 steps/s". */
void wording_add_value(struct table *table, struct value value, struct metric_style style);

/* "0.95×", a bound such as "≥ 4.10×", or "-". */
struct number_text wording_ratio(const struct comparison *comparison);

/* "*" if the raw p is significant, or "". */
const char *wording_star(const struct comparison *comparison);

/* The number of pairs whose direction agrees with the verdict or, without one, with the ratio. */
size_t wording_agreeing(const struct comparison *comparison);

/* Whether tables need a cell column: false if the campaign declares no cells. */
bool wording_names_cells(const struct dataset *data);

/* Whether any launch had several ranks. */
bool wording_has_ranks(const struct dataset *data);

/* Whether any arm was built from a known commit. */
bool wording_names_commits(const struct dataset *data);

#endif
