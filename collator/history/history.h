/* One metric over the runs of a database: its steps, and the changes of machine. */
#ifndef EVENARM_COLLATOR_HISTORY_HISTORY_H
#define EVENARM_COLLATOR_HISTORY_HISTORY_H

#include "collator/data/comparison.h"
#include "collator/store/query.h"
#include "collator/table/document.h"

/* The most that a flat, noisy series may be given a step. */
#define HISTORY_ALPHA 0.045

/* One run of one series. An unknown text is "". */
struct history_point {
    const char *run;
    const char *started;
    const char *commit;
    const char *hardware; /* runs on different hardware are never compared */
    const char *software;
    const char *host; /* "" if the hosts of this series are seldom the same twice */
    double median;
    double level; /* the median of the runs between two steps, on this hardware */

    /* If the run is the first after a step that no change of machine explains. */
    const struct history_point *before_step;
    double ratio;                    /* of the levels; NaN if there is none */
    enum comparison_outcome outcome; /* by the `better` of this run's campaign */
    const char *bisect;              /* the command that finds the commit, or NULL */
    const char *advice;              /* why there is no command, or what it lacks; or NULL */

    const char *machine_change; /* what differs from the run before, or NULL */
};

struct history_series {
    const char *campaign;
    const char *cell;
    const char *arm;
    struct history_point *points; /* oldest first */
    size_t count;
};

/* Start from `{0}`. */
struct history {
    const char *metric;
    struct history_series *series;
    size_t count;
    struct arena arena;
};

/* `filter` names a metric. Each query may take `seconds`. Call history_release() even on failure.
 */
bool history_read(struct history *history, struct store *store,
                  const char *const filter[HISTORY_KEYS], double seconds, struct error *error);
void history_release(struct history *history);

/* Sets the levels, steps and changes of machine of a series, and clears hosts that tell nothing. */
void history_mark(struct history_series *series, struct arena *arena);

/* Sets the `bisect` and `advice` of a step. `campaign` is that of its run, and may be NULL. */
void history_advise(struct history *history, const struct history_series *series,
                    struct history_point *step, const struct campaign *campaign);

/* Adds "steps" and "machine_changes" to a JSON object. */
void history_add_json(const struct history *history, json_t *document);

/* Adds an entry for each step and each series that changed machine, or says that there is none. */
void history_add_entries(const struct history *history, struct document *document);

/* Adds a plot for each series of several runs; those with steps come first. */
void history_add_plots(const struct history *history, struct document *document);

#endif
