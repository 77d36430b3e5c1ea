/* Sets of values for a problem's inputs, from a CSV file with one set to a row.
 *
 * A header names the columns; lines above it are titles. Columns that name no input are passed over
 * if every input has one. An input without a column keeps the problem's value. Without a header the
 * columns are the inputs, in order. */
#ifndef EVENARM_ENGINE_INPUT_SWEEP_H
#define EVENARM_ENGINE_INPUT_SWEEP_H

#include "engine/problem/problem.h"

enum {
    SWEEP_MAX_FILE_BYTES = 64 << 20,
    SWEEP_MAX_ROWS = 1000000,
    SWEEP_MAX_VALUES = 10000000,
};

struct sweep {
    double *values; /* row after row, each with a value for every input; free() them */
    size_t row_count;
};

/* `text` is UTF-8, and is split in place. On failure both fill `error` and leave `sweep` empty. */
bool sweep_parse(struct sweep *sweep, const struct problem *problem, char *text, const char *name,
                 struct error *error);
bool sweep_load(struct sweep *sweep, const struct problem *problem, const char *path,
                struct error *error);

#endif
