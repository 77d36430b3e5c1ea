/* The environment that a program is started with, and the search of its PATH. */
#ifndef EVENARM_HARNESS_PROCESS_ENVIRONMENT_H
#define EVENARM_HARNESS_PROCESS_ENVIRONMENT_H

#include "schemas/util/error.h"

#include <stddef.h>

/* Start from `{0}`. It owns its strings. */
struct environment {
    char **items; /* "NAME=value", ending in NULL once anything was set */
    size_t count;
    size_t capacity;
};

/* Applies each of `changes`, which ends in NULL or is NULL: "NAME=value" sets, "NAME" removes. */
void environment_apply(struct environment *environment, const char *const *changes);

/* Fills an empty environment with this process's own variables. */
void environment_inherit(struct environment *environment);

void environment_set(struct environment *environment, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds `item` to the end of a variable's list, whose items are separated by colons. */
void environment_append(struct environment *environment, const char *name, const char *item);

/* NULL if it is not set. */
const char *environment_get(const struct environment *environment, const char *name);

void environment_release(struct environment *environment);

/* The absolute path of the executable that `name` stands for in a process that works in `folder`
 * (NULL for ours) and has this PATH. The caller frees it. NULL is bad input. */
char *environment_find_program(const struct environment *environment, const char *name,
                               const char *folder, struct error *error);

#endif
