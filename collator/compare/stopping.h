/* How many reps a campaign needs: a warning before it runs, and the rule behind `reps: auto`. */
#ifndef EVENARM_COLLATOR_COMPARE_STOPPING_H
#define EVENARM_COLLATOR_COMPARE_STOPPING_H

#include "schemas/util/buffer.h"

struct campaign;
struct record;

/* Appends one line, with its "\n", if the campaign's reps (or its cap) are too few for some family
 * of comparisons ever to show a direction. It says how many would do for all. */
void stopping_warn_too_few(const struct campaign *campaign, struct buffer *warnings);

/* The state of the stopping rule for one cell under `reps: auto`. */
struct stopping;

/* The campaign must outlive the result. Free it with stopping_destroy(). */
struct stopping *stopping_create(const struct campaign *campaign);
void stopping_destroy(struct stopping *stopping);

/* Adds a finished launch of a counted block. Launches must come in order of rep; on resume, add the
 * earlier ones first. `arm` is an index in the campaign. A block is tallied when its last launch
 * arrives. */
void stopping_add(struct stopping *stopping, size_t arm, const struct record *record);

/* Returns true once every comparison that the cell waits for is resolved. Call it after each whole
 * block. The caller enforces the cap on reps. */
bool stopping_reached(const struct stopping *stopping);

#endif
