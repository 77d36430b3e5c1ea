/* evenarm.result/1: what a program may write to EVENARM_RESULT. */
#ifndef EVENARM_SCHEMAS_RECORD_RESULT_H
#define EVENARM_SCHEMAS_RECORD_RESULT_H

#include "schemas/util/metric.h"

#include <jansson.h>

#define RESULT_SCHEMA "evenarm.result/1"

enum {
    RESULT_MAX_BYTES = 64 << 20,
    RESULT_MAX_METRICS = 10000,
    RESULT_MAX_CONFIG_BYTES = 1 << 20,
};

struct result {
    const char *config;     /* a JSON object as compact text, or NULL */
    struct metrics metrics; /* reductions come from the optional "reductions" object */
};

/* A quoted number is a number, true and false are 1 and 0, and null is no metric. Anything else
 * under "metrics", or a name that is no identifier, is bad input. Members that the format does not
 * know are ignored. The result lives in `arena`; `name` is the file name for messages. */
bool result_from_json(const json_t *document, const char *name, struct arena *arena,
                      struct result *result, struct error *error);

/* Read and write only "config", "metrics" and "reductions", which a record has too. */
bool result_members_from_json(const json_t *document, const char *name, struct arena *arena,
                              struct result *result, struct error *error);
void result_members_to_json(const struct result *result, json_t *document);

/* Converts one JSON value as result_from_json() does. False for null and for a non-number. */
bool metric_from_json(const char *name, const json_t *value, struct metric *metric);

#endif
