#include "schemas/util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Cuts at a character boundary, so that a long message is still valid UTF-8. */
PRINTF_LIKE(2, 0)
static void append_list(struct error *error, const char *format, va_list arguments)
{
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    int wanted = vsnprintf(error->message + used, room, format, arguments);
    if (wanted < 0 || (size_t)wanted < room)
        return;
    size_t end = sizeof error->message - sizeof "...";
    while (end > 0 && ((unsigned char)error->message[end] & 0xC0U) == 0x80U)
        end--;
    memcpy(error->message + end, "...", sizeof "...");
}

PRINTF_LIKE(2, 3) static void append(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(error, format, arguments);
    va_end(arguments);
}

/* Messages are built in a temporary, because an argument may be the old message itself. */
void error_format(struct error *error, enum status status, const char *format, ...)
{
    struct error built = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    append_list(&built, format, arguments);
    va_end(arguments);
    *error = built;
}

void error_format_at(struct error *error, struct place place, const char *format, ...)
{
    struct error built = {.status = STATUS_BAD_INPUT};
    if (place.file) {
        append(&built, "%s:", place.file);
        if (place.line > 0)
            append(&built, "%d:", place.line);
        if (place.line > 0 && place.column > 0)
            append(&built, "%d:", place.column);
        append(&built, " ");
    }
    va_list arguments;
    va_start(arguments, format);
    append_list(&built, format, arguments);
    va_end(arguments);
    *error = built;
}

void error_format_errno(struct error *error, enum status status, const char *format, ...)
{
    int number = errno;
    struct error built = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    append_list(&built, format, arguments);
    va_end(arguments);
    char text[128];
    append(&built, ": %s", strerror_r(number, text, sizeof text));
    *error = built;
    errno = number;
}

void error_format_prefix(struct error *error, const char *format, ...)
{
    struct error built = {.status = error->status};
    va_list arguments;
    va_start(arguments, format);
    append_list(&built, format, arguments);
    va_end(arguments);
    append(&built, ": %s", error->message);
    *error = built;
}

enum status status_worst(enum status first, enum status second)
{
    return first > second ? first : second;
}
