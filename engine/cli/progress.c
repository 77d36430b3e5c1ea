#include "engine/cli/run.h"

#include "schemas/util/number.h"

struct progress progress_start(bool shown, double interval, int ranks)
{
    struct progress progress = {.shown = shown, .ranks = ranks, .start = clock_seconds()};
    progress.line = progress_line_start(stderr);
    progress.interval = interval >= 0 ? interval : progress.line.terminal ? 0.5 : 5;
    progress.due = progress.start + progress.interval;
    return progress;
}

static bool is_due(const struct progress *progress)
{
    return progress->shown && clock_seconds() >= progress->due;
}

/* Shows the row during a sweep, and otherwise the gate of `state`. */
static void show(struct progress *progress, const struct core_progress *state)
{
    double now = clock_seconds();
    progress->due = now + progress->interval;
    struct number_text elapsed = number_format_seconds(now - progress->start);
    if (progress->row) {
        progress_line_show(&progress->line, "sweep: row %zu of %zu, %s", progress->row,
                           progress->row_count, elapsed.text);
        return;
    }
    /* Terms are distributed by hash, so this rank's count estimates the total without MPI calls. */
    progress_line_show(&progress->line, "%s: gate %zu of %zu, %s%.0f terms, %s", state->operation,
                       state->gates_done, state->gate_count, progress->ranks > 1 ? "about " : "",
                       (double)state->terms * progress->ranks, elapsed.text);
}

bool progress_of_core(const struct core_progress *state, void *progress)
{
    if (is_due(progress))
        show(progress, state);
    return true;
}

void progress_set_row(struct progress *progress, size_t row, size_t row_count)
{
    progress->row = row;
    progress->row_count = row_count;
    if (is_due(progress))
        show(progress, &(struct core_progress){.operation = "sweep"});
}
