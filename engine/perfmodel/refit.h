/* Fits the coefficients of coefficients.def to measured runs. */
#ifndef EVENARM_ENGINE_PERFMODEL_REFIT_H
#define EVENARM_ENGINE_PERFMODEL_REFIT_H

#include "engine/perfmodel/model.h"
#include "schemas/util/buffer.h"

enum refit_kind {
    REFIT_TIME,   /* fitted to each operation's time, given the run's true counts */
    REFIT_GROWTH, /* fitted to the run's counts */
    REFIT_SET,    /* not fitted */
};

/* A run of all four operations and of a propagation in blocks, and the pilots that predict it. */
struct refit_sample {
    struct problem *problem;
    struct pilot_series *series;
    struct speeds speeds;
    struct pilot run;
};

/* Draws problem and geometry number `index` of a fixed sequence, and runs it for about `seconds`.
 * Fails, with STATUS_INCOMPLETE and nothing to release, if it gets too large or does not grow. */
bool refit_sample_measure(struct refit_sample *sample, size_t index, double seconds,
                          uint32_t most_threads, struct error *error);
void refit_sample_release(struct refit_sample *sample);

/* The factors by which predictions are too high or too low. */
struct refit_error {
    double typical; /* from the root mean square of the logarithms */
    double worst;
};

struct refit_error refit_error_of(struct refit_sample *samples, size_t count, enum refit_kind kind,
                                  const struct coefficients *coef);

/* Returns the shipped coefficients, with those of `kind` fitted to the samples. */
struct coefficients refit_solve(struct refit_sample *samples, size_t count, enum refit_kind kind);

/* Appends the text of coefficients.def with these values. */
void refit_put_table(struct buffer *text, const struct coefficients *coef);

#endif
