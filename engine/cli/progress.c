#include "engine/cli/progress.h"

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

static void show(struct progress *progress, const char *text)
{
    double now = clock_seconds();
    progress->due = now + progress->interval;
    progress_line_show(&progress->line, "%s, %s", text,
                       number_format_seconds(now - progress->start).text);
}

static void show_row(struct progress *progress)
{
    char text[128];
    snprintf(text, sizeof text, "sweep: row %zu of %zu", progress->row, progress->row_count);
    show(progress, text);
}

void progress_of_core(const struct core_progress *state, void *context)
{
    struct progress *progress = context;
    if (!is_due(progress))
        return;
    if (progress->row) {
        show_row(progress);
        return;
    }
    /* Terms are distributed by hash, so this rank's count estimates the total without MPI calls. */
    char text[128];
    snprintf(text, sizeof text, "%s: gate %zu of %zu, %s%.0f terms", state->operation,
             state->gates_done, state->gate_count, progress->ranks > 1 ? "about " : "",
             (double)state->terms * progress->ranks);
    show(progress, text);
}

void progress_set_row(struct progress *progress, size_t row, size_t row_count)
{
    progress->row = row;
    progress->row_count = row_count;
    if (is_due(progress))
        show_row(progress);
}

void progress_clear(struct progress *progress)
{
    progress_line_clear(&progress->line);
}
