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

/* What holds on the part of a run that there is, is no pass. */
struct toned_label wording_assertion(const struct report *report, enum assertion_outcome outcome);
struct toned_label wording_finding(enum finding_kind kind);

/* Less time or memory is good and more is bad. Of other metrics we cannot know. */
enum tone wording_tone(const struct comparison *comparison);

/* "0.95×", a bound such as "≥ 4.10×", or "-". */
struct number_text wording_ratio(const struct comparison *comparison);

/* "*" if the raw p is significant, or "". */
const char *wording_star(const struct comparison *comparison);

/* The pairs that went the way of the ratio, so that a loss reads like a win. */
size_t wording_agreeing(const struct comparison *comparison);

/* False for the one cell of a campaign that declares none. */
bool wording_names_cells(const struct dataset *data);

#endif
