/* Expands a campaign's {variables} for one launch.
 *
 * A name is looked up in the arm, the cell, the campaign, and then among the built-in ones: arm,
 * cell, rep, nodes, ranks, ranks_per_node, threads, here, tree, binary, out, result and scratch. A
 * value is never expanded again and never split into words. {{name}} gives the text {name}; ${name}
 * and all other braces stay as they are.
 *
 * Loading has checked every name, so these functions fail (NULL, bad input) only if a text passes
 * SCOPE_MAX_BYTES or a template needs a field of `struct scope` that is NULL. Results live in
 * `arena`. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_SCOPE_H
#define EVENARM_SCHEMAS_CAMPAIGN_SCOPE_H

#include "schemas/campaign/campaign.h"

enum {
    SCOPE_MAX_BYTES = 4 << 20 /* of one text, command or environment */
};

struct scope {
    const struct campaign *campaign;
    const struct campaign_arm *arm;
    const struct campaign_cell *cell; /* NULL for builds and test gates */
    int rep;
    /* Absolute paths. */
    const char *tree;    /* the arm's build; if NULL, the campaign's folder */
    const char *out;     /* the run folder */
    const char *result;  /* EVENARM_RESULT */
    const char *scratch; /* an empty folder of this launch's own, seen by all its ranks */
};

char *scope_expand(const struct scope *scope, const char *template, struct arena *arena,
                   struct error *error);

/* An argv that ends with NULL, for any command of the campaign. A script becomes
 * {"/bin/sh", "-c", script}, with each value quoted for the place where it stands. */
char **scope_command(const struct scope *scope, const struct command_line *line,
                     struct arena *arena, struct error *error);

/* "NAME=value" for each name in the `env` of the campaign, the cell or the arm, ending with NULL.
 * Of those three the last wins. */
char **scope_environment(const struct scope *scope, struct arena *arena, struct error *error);

/* "NAME=value" for each name in the arm's `build_env`, ending with NULL. */
char **scope_build_environment(const struct scope *scope, struct arena *arena, struct error *error);

/* The launch's working directory, absolute: the arm's `directory`, or the campaign's folder. */
char *scope_directory(const struct scope *scope, struct arena *arena, struct error *error);

/* The value of one variable, or NULL if it has none here. `spare` holds it if it is a number. */
struct scope_spare {
    char text[16];
};
const char *scope_lookup(const struct scope *scope, const char *name, struct scope_spare *spare);

/* Whether any text in the campaign uses the variable {name}. */
bool campaign_mentions(const struct campaign *campaign, const char *name);

/* Appends a template that expands to exactly `text`. */
void template_put_literal(struct buffer *buffer, const char *text);

#endif
