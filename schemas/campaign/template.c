#include "schemas/campaign/internal.h"

#include "schemas/campaign/scope.h"

#include <string.h>

/* The length of the "{name}" at the start of `text`; 0 if there is none. */
static size_t variable_length(const char *text)
{
    size_t name = *text == '{' ? text_identifier_length(text + 1) : 0;
    return name > 0 && text[name + 1] == '}' ? name + 2 : 0;
}

static size_t escape_length(const char *text)
{
    size_t inner = *text == '{' ? variable_length(text + 1) : 0;
    return inner > 0 && text[inner + 1] == '}' ? inner + 2 : 0;
}

/* The length of the literal text at the start of `text`. A shell's ${name} is literal. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] && !variable_length(text + length) && !escape_length(text + length))
        length += text[length] == '$' ? 1 + variable_length(text + length + 1) : 1;
    return length;
}

bool template_next(const char **rest, struct template_piece *piece)
{
    const char *text = *rest;
    size_t variable = variable_length(text);
    size_t length = variable ? variable : escape_length(text);
    if (length > 0) {
        *piece = (struct template_piece){variable > 0, text + 1, length - 2};
    } else {
        length = plain_length(text);
        *piece = (struct template_piece){false, text, length};
    }
    *rest += length;
    return length > 0;
}

bool template_mentions(const char *template, const char *name)
{
    for (struct template_piece piece; template_next(&template, &piece);)
        if (piece.is_variable && piece.length == strlen(name) &&
            memcmp(piece.text, name, piece.length) == 0)
            return true;
    return false;
}

void template_put_literal(struct buffer *buffer, const char *text)
{
    while (*text) {
        size_t variable = variable_length(text);
        size_t length = variable ? variable : 1;
        if (*text == '$')
            length += variable_length(text + 1);
        buffer_puts(buffer, variable ? "{" : "");
        buffer_add(buffer, text, length);
        buffer_puts(buffer, variable ? "}" : "");
        text += length;
    }
}
