/* evenarm.predictions/1: what was expected of each arm in each cell, written into the run folder
 * before the first launch and never changed. */
#ifndef EVENARM_SCHEMAS_RECORD_PREDICTION_H
#define EVENARM_SCHEMAS_RECORD_PREDICTION_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

#include <jansson.h>

#define PREDICTIONS_SCHEMA "evenarm.predictions/1"
#define PREDICTIONS_FILE "predictions.json"
#define PREDICTIONS_INPUTS "prediction-inputs"

struct predicted_metric {
    const char *name;
    double value;
    double low; /* these two equal `value` unless `ranged` */
    double high;
    bool ranged;
    bool exact;
};

/* A file that the predictor consists of, or that one of its arguments names. */
struct predictor_file {
    const char *path;
    const char *sha256;
    int argument; /* for an input: its place in the command */
};

struct prediction {
    const char *cell;
    const char *arm;
    const char *earlier_run; /* the run it was derived from; NULL if from the predictor */
    struct text_list command;
    struct text_list environment; /* "NAME=value", for what the campaign and the site set */
    const char *directory;
    const char *fingerprint; /* over the contents of `estimator` */
    struct predictor_file *estimator;
    size_t estimator_count;
    struct predictor_file *inputs;
    size_t input_count;
    double planning_seconds;
    struct predicted_metric *metrics;
    size_t metric_count;
};

/* Start from `{0}`, and free by releasing `arena`. */
struct predictions {
    struct prediction *items;
    size_t count;
    struct arena arena;
};

/* Reads PREDICTIONS_FILE in `folder`. A missing file gives no predictions; a damaged one is bad
 * input. */
bool predictions_read(const char *folder, struct predictions *predictions, struct error *error);
bool predictions_from_json(const json_t *document, const char *name,
                           struct predictions *predictions, struct error *error);

/* Returns a new JSON object. */
json_t *predictions_to_json(const struct predictions *predictions);

/* Takes the metrics from a predictor's answer: an evenarm.result/1 that may also have "ranges",
 * a [low, high] for some metrics, and "exact", a list of others. */
bool prediction_take_answer(struct prediction *prediction, const json_t *answer, const char *name,
                            struct arena *arena, struct error *error);

/* NULL if there is none. */
const struct predicted_metric *prediction_find(const struct prediction *prediction,
                                               const char *metric);

/* Whether a measurement agrees with the prediction: equal if it is exact, and inside its range if
 * it has one. Otherwise a time may be off by a factor of 2, and anything else by 25%. */
bool predicted_metric_holds(const struct predicted_metric *metric, double measured);

#endif
