/* Builds the programs in samples/, and takes their heap ledgers with the real evenarm. */
#ifndef EVENARM_TESTS_E2E_HEAP_LEDGERS_H
#define EVENARM_TESTS_E2E_HEAP_LEDGERS_H

#include "tests/e2e/run/launches.h"

/* Copies samples/SOURCE.in to SOURCE, and compiles it to `program`. */
void ledgers_build(const char *compiler, const char *source);

/* Runs one rep of one arm with `settings`, such as "command: [./program]". Checks that the sites
 * sum to the metrics, or that a gap leaves neither. The record lasts until the next call. */
const struct record *ledgers_take(const char *settings);

/* The site on the line of `source` that ends in the comment `mark`. */
const struct heap_site *ledgers_marked(const struct record *record, const char *source,
                                       const char *mark);

/* The sum of `bytes` over a function's sites. */
int64_t ledgers_bytes(const struct record *record, const char *function);

#endif
