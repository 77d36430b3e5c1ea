/* select.c: picks a value out of text by regular expression, or out of JSON by pointer. */
#ifndef EVENARM_HARNESS_EXTRACT_PATTERN_H
#define EVENARM_HARNESS_EXTRACT_PATTERN_H

#include "schemas/campaign/campaign.h"
#include "schemas/importers/importer.h"

/* Reads the number in group 1 of each match, or in the whole match if the pattern has no group,
 * and keeps what `take` asks for. `^` and `$` match at every line. Sets only the metric's value. */
enum imported_answer select_by_pattern(const char *pattern, enum metric_take take, const char *text,
                                       size_t length, struct metric *metric, struct error *error);

#endif
