/* One made run, collated. Use scratch_enter and judged_leave as a suite's `.init` and `.fini`. */
#ifndef EVENARM_TESTS_COLLATOR_CHECK_JUDGED_H
#define EVENARM_TESTS_COLLATOR_CHECK_JUDGED_H

#include "collator/collate.h"
#include "tests/support/made_run.h"

void judged_leave(void);

/* Starts a run in the folder `path`, in place of the one before. */
struct made_run *judged_start(const char *path, const char *campaign);

/* Collates that run. The report lives until the next. `options.folder` is filled in. */
const struct report *judged_with(struct collate_options options);
const struct report *judged(void);

/* Collates it by its campaign with `more` appended. */
const struct report *judged_by(const char *more);

/* The message that refuses its campaign with `more` appended. */
const char *judged_refusal(const char *more);

/* Every finding, as lines of "kind topic: message". */
const char *judged_findings(const struct report *report);

#endif
