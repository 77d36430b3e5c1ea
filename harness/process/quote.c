/* Quotes the last lines that a failed program printed. */
#include "harness/process/process.h"

#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUOTED_LINES = 8,
    QUOTED_BYTES = 800,
    SEARCHED_BYTES = 64 * 1024,
};

void process_quote_text(struct buffer *message, const char *text)
{
    const char *end = text + strlen(text);
    while (end > text && (end[-1] == '\n' || end[-1] == '\r' || end[-1] == ' '))
        end--;
    const char *first = end;
    for (int lines = 0; first > text && end - first < QUOTED_BYTES; first--)
        if (first[-1] == '\n' && ++lines == QUOTED_LINES)
            break;
    size_t from = message->length;
    for (const char *next = first; next < end; next++) {
        if (next == first || next[-1] == '\n')
            buffer_puts(message, "\n    ");
        /* Blanks control characters, so that output cannot send escape codes to the terminal. */
        if (*next != '\n')
            buffer_add(message, (unsigned char)*next < ' ' ? " " : next, 1);
    }
    if (message->data)
        text_make_valid(message->data + from);
}

/* The end of a file, for the caller to free. NULs, with which Open MPI 5 ends a notice, are
 * dropped. */
static char *read_tail(const char *path)
{
    char *tail = xcalloc(SEARCHED_BYTES + 1, 1);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tail;
    off_t size = lseek(descriptor, 0, SEEK_END);
    ssize_t got =
        pread(descriptor, tail, SEARCHED_BYTES, size > SEARCHED_BYTES ? size - SEARCHED_BYTES : 0);
    close(descriptor);
    size_t length = 0;
    for (ssize_t i = 0; i < got; i++)
        if (tail[i])
            tail[length++] = tail[i];
    tail[length] = '\0';
    return tail;
}

/* Open MPI puts each notice between two such lines. */
#define NOTICE_RULE "--------------------------------------------------------------------------"

/* Single lines that launchers print about a rank that failed. */
static const char *const launcher_lines[] = {
    "",
    "srun: *",
    "slurmstepd*: error: \\*\\*\\* STEP *",
    "\\[*] * more process* sent help message *",
    "\\[*] Set MCA parameter *",
    "\\[mpiexec@*",
    "\\[proxy:*",
    "*application called MPI_Abort*",
    NULL,
};

/* The length of `text` without the launcher's messages at its end. */
static size_t own_length(const char *text)
{
    SCOPED_FREE char *lines = xstrdup(text);
    size_t length = strlen(lines);
    bool in_notice = false;
    while (length > 0) {
        char *newline = strrchr(lines, '\n');
        const char *line = newline ? newline + 1 : lines;
        if (strcmp(line, NOTICE_RULE) == 0)
            in_notice = !in_notice;
        else if (!in_notice && !text_matches_any(launcher_lines, line, 0))
            break;
        if (!in_notice)
            length = newline ? (size_t)(newline - lines) : 0;
        if (!newline)
            break;
        *newline = '\0';
    }
    return length;
}

/* A launcher's messages are quoted only if there is nothing else. */
void process_quote_file(struct buffer *message, const char *path)
{
    SCOPED_FREE char *tail = read_tail(path);
    size_t length = own_length(tail);
    if (length)
        tail[length] = '\0';
    process_quote_text(message, tail);
}

static bool ends_in_error(const char *path)
{
    SCOPED_FREE char *tail = read_tail(path);
    SCOPED(buffer_release) struct buffer quote = {0};
    tail[own_length(tail)] = '\0';
    process_quote_text(&quote, tail);
    return strstr(buffer_text(&quote), "ERROR") || strcasestr(buffer_text(&quote), "error:");
}

bool process_explains_on_stdout(const char *out, const char *err)
{
    SCOPED_FREE char *tail = read_tail(err);
    /* Under srun or Open MPI, these say only that the program chose to fail. */
    bool only_notices =
        own_length(tail) == 0 && (strcasestr(tail, "MPI_Abort") || strcasestr(tail, "exit code"));
    return only_notices || (ends_in_error(out) && !ends_in_error(err));
}
