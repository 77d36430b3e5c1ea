#include "harness/run/progress.h"

#include "schemas/util/buffer.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_PERIOD_SECONDS 0.1
#define LOG_PERIOD_SECONDS 10.0

struct progress progress_start(FILE *stream, size_t total, bool open_ended)
{
    const char *kind = getenv("TERM");
    return (struct progress){
        .stream = stream,
        .terminal = isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0),
        .open_ended = open_ended,
        .total = total,
        .began = clock_seconds(),
    };
}

static void add_time_left(const struct progress *progress, double now, struct buffer *line)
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

/* A line that wraps could not be rewritten. */
static int fitting_bytes(FILE *stream, const struct buffer *line)
{
    struct winsize size;
    size_t columns =
        ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    return (int)text_valid_length(buffer_text(line),
                                  line->length < columns ? line->length : columns - 1);
}

void progress_show(struct progress *progress, const char *cell, int rep, int reps, const char *arm)
{
    double now = clock_seconds();
    bool first_estimate = progress->done && progress->shown == 0;
    if (progress->terminal
            ? now - progress->shown < TERMINAL_PERIOD_SECONDS
            : !first_estimate && (!progress->done || now - progress->shown < LOG_PERIOD_SECONDS))
        return;
    progress->shown = now;
    struct buffer line = {0};
    buffer_printf(&line, "[%zu/%zu", progress->done + 1, progress->total);
    add_time_left(progress, now, &line);
    buffer_printf(&line, "] %s%s%srep %d of %d, arm %s", cell ? "cell " : "", cell ? cell : "",
                  cell ? ", " : "", rep + 1, reps, arm);
    if (progress->terminal)
        fprintf(progress->stream, "\r%.*s\033[K", fitting_bytes(progress->stream, &line),
                buffer_text(&line));
    else
        fprintf(progress->stream, "%s\n", buffer_text(&line));
    fflush(progress->stream);
    progress->line_open = progress->terminal;
    buffer_release(&line);
}

void progress_clear(struct progress *progress)
{
    if (progress->line_open)
        fputs("\r\033[K", progress->stream);
    progress->line_open = false;
}

void progress_say(struct progress *progress, const char *format, ...)
{
    progress_clear(progress);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(progress->stream, format, arguments);
    va_end(arguments);
    fputc('\n', progress->stream);
    fflush(progress->stream);
}
