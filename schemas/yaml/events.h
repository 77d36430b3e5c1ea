/* libfyaml's stream of events, with places, and with its faults told in our words. */
#ifndef EVENARM_SCHEMAS_YAML_EVENTS_H
#define EVENARM_SCHEMAS_YAML_EVENTS_H

#include "schemas/util/arena.h"

#include <libfyaml.h>

/* Start with `source` and `place` set, and the rest zero. */
struct yaml_events {
    const char *source;
    struct place place;    /* of the last event that had one */
    struct fy_event *next; /* the one to be used now; NULL before yaml_events_advance() */
    struct fy_parser *parser;
    struct fy_diag *diag;
};

bool yaml_events_check_limits(const char *text, const char *name, struct error *error);

/* False when memory is short. Either way, call yaml_events_release(). */
void yaml_events_start(struct yaml_events *events, size_t length);
void yaml_events_release(struct yaml_events *events);

/* False (bad input) if the text is not YAML. */
bool yaml_events_advance(struct yaml_events *events, struct error *error);

/* Fills `error` with why the text cannot be read past this point, and is false. */
bool yaml_events_refuse(const struct yaml_events *events, struct error *error);

/* The token's text, in `arena`; "" for NULL. NULL if it is not UTF-8, or memory is short. */
const char *yaml_events_copy_token(const struct yaml_events *events, struct fy_token *token,
                                   struct arena *arena, struct error *error);

#endif
