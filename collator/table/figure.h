/* Numbers rounded for reading. Whatever is not finite reads "-". */
#ifndef EVENARM_COLLATOR_TABLE_FIGURE_H
#define EVENARM_COLLATOR_TABLE_FIGURE_H

#include "collator/data/value.h"
#include "schemas/util/number.h"

/* "2.36 MiB", "14.7 s", or without a unit "0.2775" and "512". */
struct number_text figure_scaled(double value, enum unit unit);

/* The same, but an integer without a unit keeps every digit. */
void figure_put_value(struct buffer *out, struct value value, enum unit unit);

/* "0.95", "12.3" or "0.043", with a third decimal within 3% of 1, where it decides the reading. */
struct number_text figure_ratio(double ratio);

/* The same with "×" after it. */
struct number_text figure_times(double ratio);

/* "27.8%" for 0.2775. */
struct number_text figure_percent(double fraction);

/* "0.031", "0.22" or "<0.001". A value below 0.05 is never rounded up to it. */
struct number_text figure_p(double p);

#endif
