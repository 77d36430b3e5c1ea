/* A wrapper of libfyaml's event parser for parse.c. It tracks line and column, and turns libfyaml's
 * diagnostics into a `struct error`. */
#ifndef EVENARM_SCHEMAS_YAML_EVENTS_H
#define EVENARM_SCHEMAS_YAML_EVENTS_H

#include "schemas/util/arena.h"

#include <libfyaml.h>

/* Start with `source` and `place` set, and the rest zero. */
struct yaml_events {
    const char *source;
    struct place place;    /* of the last event that had one */
    struct fy_event *next; /* the current event; NULL before yaml_events_advance() */
    struct fy_parser *parser;
    struct fy_diag *diag;
};

/* Returns false (bad input) if `text` would make libfyaml slow or large. Call before parsing. */
bool yaml_events_check_limits(const char *text, const char *name, struct error *error);

/* Creates the parser over `length` bytes of `source`. Pair it with yaml_events_release(). */
void yaml_events_start(struct yaml_events *events, size_t length);
void yaml_events_release(struct yaml_events *events);

/* Moves to the next event. Returns false (bad input) if the text is not YAML. */
bool yaml_events_advance(struct yaml_events *events, struct error *error);

/* Fills `error` with the syntax error at the current place. Returns false. */
bool yaml_events_refuse(const struct yaml_events *events, struct error *error);

/* Copies the token's text into `arena`; "" for a NULL token. NULL (bad input) if it is not
 * UTF-8. */
const char *yaml_events_copy_token(const struct yaml_events *events, struct fy_token *token,
                                   struct arena *arena, struct error *error);

#endif
