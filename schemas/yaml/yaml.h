/* YAML (and so JSON) as a tree whose nodes remember their place, and checked readers for it.
 *
 * A scalar stays text until a reader asks for a type, so `no` is a fine name and "6" a fine count.
 * Aliases and `<<` merges are resolved, and a repeated key is refused. Every failure is bad input,
 * reported with file, line and column. */
#ifndef EVENARM_SCHEMAS_YAML_YAML_H
#define EVENARM_SCHEMAS_YAML_YAML_H

#include "schemas/util/arena.h"
#include "schemas/util/buffer.h"
#include "schemas/util/text.h"

#include <stddef.h>
#include <stdint.h>

enum {
    YAML_MAX_BYTES = 2 << 20,
    YAML_MAX_PUNCTUATION = 200000, /* brackets, braces, commas and colons */
    YAML_MAX_BLANK_LINES = 100,    /* in a row */
    YAML_MAX_DIRECTIVES = 16,
    YAML_MAX_DEPTH = 64,
    YAML_MAX_ALIASES = 10000,
    /* Limits on the document with every alias expanded. */
    YAML_MAX_NODES = 500000,
    YAML_MAX_EXPANDED_BYTES = 16 << 20,
};

enum yaml_kind {
    YAML_SCALAR,
    YAML_LIST,
    YAML_MAP,
};

struct yaml_node {
    enum yaml_kind kind;
    struct place place;
    const char *label; /* for messages: the key of this node, or of its enclosing list */
    const char *text;  /* a scalar's; "" if the value was left out, and for lists and maps */
    bool quoted;       /* a scalar in quotes or in a block */
    size_t count;      /* of a list's items or a map's entries, in the file's order */
    const struct yaml_node *items;
    const struct yaml_node *keys; /* a map's, all scalars, parallel to `items` */
};

/* Parses the output of text_decode() into a tree that lives in `arena`. `name` is the file name for
 * messages. Returns NULL on failure. */
const struct yaml_node *yaml_parse(const char *text, size_t length, const char *name,
                                   struct arena *arena, struct error *error);

/* The value under `key`. NULL if there is none, or if `map` is NULL or not a map. */
const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key);

/* Checks that `node` is a map with no key outside `keys`, which ends with NULL. `what` names it in
 * the message: unknown key "rank" in cell "2x8"; did you mean "ranks"? */
bool yaml_check_keys(const struct yaml_node *node, const char *what, const char *const *keys,
                     struct error *error);

/* yaml_get(), with an error if the key is absent. */
const struct yaml_node *yaml_require(const struct yaml_node *map, const char *key, const char *what,
                                     struct error *error);

/* Readers. Given a NULL node, each succeeds and leaves `*value` alone, so that
 *     yaml_int(yaml_get(map, "reps"), 1, 1000, &reps, error)
 * reads an optional key over its default. Texts point into the tree. */
bool yaml_text(const struct yaml_node *node, const char **value, struct error *error);
bool yaml_boolean(const struct yaml_node *node, bool *value, struct error *error);
bool yaml_int(const struct yaml_node *node, int least, int most, int *value, struct error *error);
bool yaml_real(const struct yaml_node *node, double *value, struct error *error);
/* "2%" or 0.02; not negative. */
bool yaml_fraction(const struct yaml_node *node, double *value, struct error *error);
/* Above zero: what number_parse_seconds() takes, or Slurm's "4:00", "1:30:00" and "2-12". */
bool yaml_seconds(const struct yaml_node *node, double *value, struct error *error);
/* Above zero: what number_parse_bytes() takes. */
bool yaml_bytes(const struct yaml_node *node, int64_t *value, struct error *error);
/* The index of the text among `choices`, which ends with NULL. */
bool yaml_choice(const struct yaml_node *node, const char *const *choices, int *value,
                 struct error *error);

/* For a key that takes one thing or a list of them: a list's items, any other node as a list of
 * one, and no items for NULL or a value that was left out. */
struct yaml_items {
    const struct yaml_node *items;
    size_t count;
};
struct yaml_items yaml_items(const struct yaml_node *node);

/* One text or a list of them. */
bool yaml_texts(const struct yaml_node *node, struct arena *arena, struct text_list *value,
                struct error *error);

/* A map of identifiers to scalars. */
bool yaml_settings(const struct yaml_node *node, struct arena *arena, struct settings *value,
                   struct error *error);

/* Appends `text` as a quoted scalar that reads back the same. */
void yaml_put_text(struct buffer *buffer, const char *text);

#endif
