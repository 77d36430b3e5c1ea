#include "collator/render/format.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    NARROWEST = 40,
    WIDEST = 100, /* longer lines of prose are hard to read */
};

static const struct format *const formats[] = {&format_text, &format_markdown, &format_csv,
                                               &format_latex, &format_html};

struct terminal terminal_of(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return (struct terminal){0};
    const char *no_color = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    struct terminal terminal = {
        .color = !(no_color && *no_color) && !(kind && strcmp(kind, "dumb") == 0),
        .width = WIDEST,
    };
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST &&
        size.ws_col < WIDEST)
        terminal.width = size.ws_col;
    return terminal;
}

const struct format *format_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        if (!name || strcmp(name, formats[i]->name) == 0)
            return formats[i];
    error_format(error, STATUS_BAD_INPUT, "unknown format \"%s\"; choose " FORMAT_NAMES, name);
    return NULL;
}

bool table_print(const struct table *table, const char *format, FILE *stream, struct error *error)
{
    const struct format *found = format_find(format, error);
    if (!found)
        return false;
    SCOPED(buffer_release) struct buffer out = {0};
    found->put_table(&out, table, terminal_of(stream));
    if (fputs(buffer_text(&out), stream) != EOF && fflush(stream) != EOF)
        return true;
    error_format_errno(error, STATUS_INCOMPLETE, "cannot write the table");
    clearerr(stream);
    return false;
}
