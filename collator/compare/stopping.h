/* How many reps a campaign needs: a warning before it runs, and the rule behind `reps: auto`. */
#ifndef EVENARM_COLLATOR_COMPARE_STOPPING_H
#define EVENARM_COLLATOR_COMPARE_STOPPING_H

#include "schemas/util/buffer.h"

struct campaign;
struct record;

/* Appends one line, with its "\n", if the campaign's reps (or its cap) are too few for some family
 * of comparisons ever to show a direction. It says how many would do for all. */
void stopping_warn_too_few(const struct campaign *campaign, struct buffer *warnings);

/* Follows one cell under `reps: auto`. */
struct stopping;

/* NULL when memory is short. The campaign must outlive it. */
struct stopping *stopping_create(const struct campaign *campaign);
void stopping_destroy(struct stopping *stopping);

/* Takes a finished launch of a block that counts, rep by rep; on resume, the earlier ones first.
 * `arm` is its index in the campaign. A block is tallied when its last launch arrives. */
void stopping_add(struct stopping *stopping, size_t arm, const struct record *record);

/* True once the verdicts that the run waits for are known. Ask after each whole block; the cap is
 * the caller's. */
bool stopping_reached(const struct stopping *stopping);

#endif
