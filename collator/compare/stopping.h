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

/* Waits for the verdicts alone; check_create_stopping() adds the gates. The campaign must outlive
 * the result. Free it with stopping_destroy(). */
struct stopping *stopping_create(const struct campaign *campaign);
void stopping_destroy(struct stopping *stopping);

/* Makes a cell's rule for a campaign whose selectors are expanded. NULL on failure. */
typedef struct stopping *stopping_maker(const struct campaign *campaign, size_t cell,
                                        struct error *error);

/* For a campaign that needs expansion: a rule that calls `make` once the cell's first rep has shown
 * which metrics there are. If that fails, the rule is never reached. */
struct stopping *stopping_defer(const struct campaign *campaign, size_t cell, stopping_maker *make);

/* What a gate asks of one metric: a limit, or else a set of verdicts. */
struct stopping_gate {
    const char *metric; /* one of the campaign's `compare` */
    double alpha;       /* a p below this shows that the gate is broken */
    int direction;      /* the limit is change * direction <= bound; 0 without a limit */
    double bound;
    unsigned verdicts; /* a bit for each enum verdict that passes */
};

/* Each of these makes the rule wait for more, and must come before the first launch is added. */

/* Waits until the gate is decided for `arm` against each of its baselines. */
void stopping_await_gate(struct stopping *stopping, size_t arm, struct stopping_gate gate);

/* Waits a while longer when an arm was far higher in a few reps, to see if that goes on. */
void stopping_await_tails(struct stopping *stopping);

/* Adds a finished launch of a counted block. Launches must come in order of rep; on resume, add the
 * earlier ones first. `arm` is an index in the campaign. A block is tallied when its last launch
 * arrives. */
void stopping_add(struct stopping *stopping, size_t arm, const struct record *record);

/* Returns true once every comparison that the cell waits for is resolved. Call it after each whole
 * block. The caller enforces the cap on reps. */
bool stopping_reached(const struct stopping *stopping);

#endif
