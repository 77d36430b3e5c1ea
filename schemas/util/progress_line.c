#include "schemas/util/progress_line.h"
#include "schemas/util/alloc.h"

#include "schemas/util/buffer.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct progress_line progress_line_start(FILE *stream)
{
    bool terminal = isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
    return (struct progress_line){.stream = stream, .terminal = terminal};
}

/* The text is cut to the terminal's width, since "\r" cannot overwrite a line that has wrapped. */
static int fitting_bytes(FILE *stream, const struct buffer *text)
{
    struct winsize size;
    size_t columns =
        ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    return (int)text_valid_length(buffer_text(text),
                                  text->length < columns ? text->length : columns - 1);
}

void progress_line_show(struct progress_line *line, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (line->terminal)
        fprintf(line->stream, "\r%.*s\033[K", fitting_bytes(line->stream, &text),
                buffer_text(&text));
    else
        fprintf(line->stream, "%s\n", buffer_text(&text));
    fflush(line->stream);
    line->drawn = line->terminal;
}

void progress_line_clear(struct progress_line *line)
{
    if (line->drawn)
        fputs("\r\033[K", line->stream);
    line->drawn = false;
}

void progress_line_message(struct progress_line *line, const char *format, ...)
{
    progress_line_clear(line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(line->stream, format, arguments);
    va_end(arguments);
    fputc('\n', line->stream);
    fflush(line->stream);
}
