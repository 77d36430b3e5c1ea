/* Puts a run's missed predictions to the predictor again, to study a miss or to check a mend. */
#ifndef EVENARM_HARNESS_PREDICT_REPLAY_H
#define EVENARM_HARNESS_PREDICT_REPLAY_H

#include "collator/table/table.h"

#include <jansson.h>

#define REPLAY_SCHEMA "evenarm.replay/1"

struct replay_options {
    const char *folder;
    bool all; /* those that held too */
    bool allow_drift;
};

struct replay {
    struct table table;
    json_t *document; /* an evenarm.replay/1 */
    size_t misses;    /* that remain */
};

/* Writes nothing into the run. Call replay_release() whether or not it fails. */
bool replay_run(const struct replay_options *options, struct replay *replay, struct error *error);
void replay_release(struct replay *replay);

#endif
