/* Readers carry byte offsets, and count lines only once something is wrong. */
#ifndef EVENARM_ENGINE_INPUT_PLACE_H
#define EVENARM_ENGINE_INPUT_PLACE_H

#include "schemas/util/error.h"
#include "schemas/util/text.h"

/* Puts "name:line:column: " before the message, and is false. */
static inline bool error_locate(struct error *error, const char *name, const char *text,
                                size_t offset)
{
    struct place place = text_place(name, text, offset);
    text_make_valid(error->message); /* a quoted word may have been cut inside a character */
    return error_prefix(error, "%s:%d:%d", place.file, place.line, place.column);
}

#endif
