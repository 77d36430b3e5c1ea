/* One cell while it is put together from a list entry, or from a value of each axis. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_CELL_DRAFT_H
#define EVENARM_SCHEMAS_CAMPAIGN_CELL_DRAFT_H

#include "schemas/campaign/internal.h"

struct cell_draft {
    struct campaign_cell cell; /* its `vars` and `env` point into the two arrays below */
    struct setting vars[CAMPAIGN_MAX_SETTINGS];
    struct setting env[CAMPAIGN_MAX_SETTINGS];
    struct buffer label; /* "nodes=2,weight=12": the name, if it is given no other */
    size_t steps;        /* over all the cells so far, against CAMPAIGN_MAX_CELL_STEPS */
};

/* Start from `{0}`, begin each cell with this, and release `label` at the end. */
void cell_draft_begin(struct cell_draft *draft, struct place place);

/* Lays a map of a cell's keys over the draft, all but its "name". */
bool cell_draft_apply(struct cell_draft *draft, const struct yaml_node *map, struct error *error);

/* Sets one axis: a key of CELL_DEFAULT_KEYS, or else a variable. A value that is a map holds a
 * cell's keys, and its "name" becomes the variable's value. */
bool cell_draft_set_axis(struct cell_draft *draft, const struct yaml_node *axis,
                         const struct yaml_node *value, struct error *error);

/* Reads the keys of CELL_DEFAULT_KEYS alone, from the top of the campaign. */
bool cell_read_defaults(const struct yaml_node *root, struct campaign_cell *cell,
                        struct error *error);

/* Fills in what the draft has not set, and works out its ranks. */
void cell_draft_complete(struct cell_draft *draft, const struct campaign_cell *defaults);

bool cell_draft_count_steps(struct cell_draft *draft, size_t steps, struct error *error);

/* Whether a completed and named cell can be launched. */
bool cell_check(const struct campaign_cell *cell, struct error *error);

/* A map from keys to their values, as under `matrix` or `where`. */
bool cell_check_axes(const struct yaml_node *axes, struct error *error);

/* Equal as texts or as numbers, like 1e3 and 1000. NULL equals nothing. */
bool cell_same_value(const char *first, const char *second);

#endif
