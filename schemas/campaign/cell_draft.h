/* A cell under construction, from an entry of `cells` or from one value of each axis. A function
 * with an `error` returns false on bad input. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_CELL_DRAFT_H
#define EVENARM_SCHEMAS_CAMPAIGN_CELL_DRAFT_H

#include "schemas/campaign/internal.h"

struct cell_draft {
    struct campaign_cell cell; /* its `vars` and `env` point into the two arrays below */
    struct setting vars[CAMPAIGN_MAX_SETTINGS];
    struct setting env[CAMPAIGN_MAX_SETTINGS];
    struct buffer label;          /* "nodes=2,weight=12": the name, if it is given no other */
    struct arena *arena;          /* the campaign's */
    const struct yaml_node *root; /* of the campaign */
    size_t steps; /* work over all cells so far; limited by CAMPAIGN_MAX_CELL_STEPS */
};

/* Resets the draft for a new cell. Set `arena` and `root` before the first, and release `label`
 * after the last. */
void cell_draft_begin(struct cell_draft *draft, struct place place);

/* Applies a map of cell keys to the draft, except "name". */
bool cell_draft_apply(struct cell_draft *draft, const struct yaml_node *map, struct error *error);

/* Whether an axis of this name sets a key of CELL_DEFAULT_KEYS, rather than a variable. */
bool cell_axis_is_key(const struct yaml_node *root, const char *axis);

/* Sets one axis. A variable's value that is a map holds a cell's keys, and its "name" becomes the
 * value. */
bool cell_draft_set_axis(struct cell_draft *draft, const struct yaml_node *axis,
                         const struct yaml_node *value, struct error *error);

/* Reads the keys of CELL_DEFAULT_KEYS alone, from the top of the campaign. */
bool cell_read_defaults(const struct yaml_node *root, struct arena *arena,
                        struct campaign_cell *cell, struct error *error);

/* Fills unset fields from `defaults`, and derives nodes and ranks from ranks_per_node. */
void cell_draft_complete(struct cell_draft *draft, const struct campaign_cell *defaults);

/* Adds to `steps`, and fails if the total passes the limit. */
bool cell_draft_count_steps(struct cell_draft *draft, size_t steps, struct error *error);

/* Whether a completed and named cell can be launched. */
bool cell_check(const struct campaign_cell *cell, struct error *error);

/* Checks that `axes` maps keys to one or more values, as under `matrix` or `where`. */
bool cell_check_axes(const struct yaml_node *axes, struct error *error);

/* Equal as texts or as numbers, like 1e3 and 1000. NULL equals nothing. */
bool cell_same_value(const char *first, const char *second);

#endif
