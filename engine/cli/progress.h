/* Shows on standard error how far a long run has come: one line that is redrawn on a terminal, and
 * a line now and then in a log. A short run shows nothing. */
#ifndef EVENARM_ENGINE_CLI_PROGRESS_H
#define EVENARM_ENGINE_CLI_PROGRESS_H

#include "engine/core/core.h"
#include "schemas/util/progress_line.h"

struct progress {
    struct progress_line line; /* clear it before printing anything else */
    bool shown;                /* false: print nothing */
    int ranks;
    double start;
    double interval;
    double due;
    size_t row; /* of a sweep, from 1 */
    size_t row_count;
};

/* An `interval` below 0 is the default for the kind of stream. */
struct progress progress_start(bool shown, double interval, int ranks);

/* For core_options.progress, with the struct progress as its context. Never stops the run. */
bool progress_of_core(const struct core_progress *state, void *progress);

/* Makes the line show the row of a sweep instead of the gate. */
void progress_set_row(struct progress *progress, size_t row, size_t row_count);

#endif
