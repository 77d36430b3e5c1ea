/* The progress line of a run: launches done, time left, and the next launch. */
#include "harness/run/session.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#define TERMINAL_PERIOD_SECONDS 0.1
#define LOG_PERIOD_SECONDS 10.0

static void add_time_left(const struct run_progress *progress, double now, struct buffer *line)
{
    if (progress->done == 0 || progress->done >= progress->total)
        return;
    double each = (now - progress->began) / (double)progress->done;
    long left = (long)(each * (double)(progress->total - progress->done)) + 1;
    buffer_puts(line, progress->open_ended ? ", at most " : ", about ");
    if (left >= 3600)
        buffer_printf(line, "%ld h %02ld min left", left / 3600, left / 60 % 60);
    else if (left >= 60)
        buffer_printf(line, "%ld min %02ld s left", left / 60, left % 60);
    else
        buffer_printf(line, "%ld s left", left);
}

void run_progress_show(struct run_progress *progress, const char *cell, int rep, int reps,
                       const char *arm)
{
    double now = clock_seconds();
    bool first_estimate = progress->done && progress->shown == 0;
    if (progress->line.terminal
            ? now - progress->shown < TERMINAL_PERIOD_SECONDS
            : !first_estimate && (!progress->done || now - progress->shown < LOG_PERIOD_SECONDS))
        return;
    progress->shown = now;
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_printf(&line, "[%zu/%zu", progress->done + 1, progress->total);
    add_time_left(progress, now, &line);
    buffer_printf(&line, "] %s%s%srep %d of %d, arm %s", cell ? "cell " : "", cell ? cell : "",
                  cell ? ", " : "", rep + 1, reps, arm);
    progress_line_show(&progress->line, "%s", buffer_text(&line));
}
