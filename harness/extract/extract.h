/* A launch's own metrics: from EVENARM_RESULT, and from wherever an unmodified program leaves them.
 * docs/metrics.md gives the sources, and what is refused as stale, partial or wrong. */
#ifndef EVENARM_HARNESS_EXTRACT_EXTRACT_H
#define EVENARM_HARNESS_EXTRACT_EXTRACT_H

#include "schemas/campaign/scope.h"
#include "schemas/record/record.h"

struct extraction;

/* Call this just before the launch, after any `prepare` step: it notes which of the campaign's
 * result files are already there, and changes none. Nothing may exist at `scope->result`. What
 * `scope` points to must outlive the extraction. NULL on failure. */
struct extraction *extraction_create(const struct scope *scope, struct error *error);
void extraction_destroy(struct extraction *extraction);

/* The files that hold the launch's output. One that is missing, or NULL, counts as empty. */
struct extraction_logs {
    const char *out;
    const char *err;
};

/* Call this after a launch that succeeded, once the harness's own metrics are in `record`: those
 * are never replaced. Sets the record's config and adds to its metrics and warnings, in `arena`.
 * False means that the launch is refused, with the cause in `error`. */
bool extraction_collect(struct extraction *extraction, struct extraction_logs logs,
                        struct record *record, struct arena *arena, struct error *error);

#endif
