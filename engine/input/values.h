/* Values for a problem's inputs, as users type them. */
#ifndef EVENARM_ENGINE_INPUT_VALUES_H
#define EVENARM_ENGINE_INPUT_VALUES_H

#include "engine/problem/problem.h"
#include "schemas/util/string_map.h"

/* Sets inputs from "0.1, pi/4", which gives all of them in order, or from "theta=0.1, phi=pi/4",
 * which gives some, or from Python's list or dictionary. Call problem_set_inputs() afterwards to
 * update the formulas. `name` stands for the text in messages. */
bool values_assign(struct problem *problem, const char *text, const char *name,
                   struct error *error);

/* A number, or an expression of OpenQASM over numbers, such as "3*pi/8". */
bool value_parse(const char *text, double *value, struct error *error);

/* Finds inputs by name in constant time. */
struct input_index {
    struct string_map names;       /* a name's index is its input's */
    struct string_map loose_names; /* in lower case, and with "_x_0_" for "x[0]" */
    size_t *loose_inputs;          /* for each loose name; STRING_MAP_NONE if it fits several */
};

/* Fails only for memory. Call input_index_release() afterwards, also on failure. */
bool input_index_init(struct input_index *index, const struct problem *problem,
                      struct error *error);
void input_index_release(struct input_index *index);

/* Qiskit writes the parameter "x[0]" as "_x_0_", so either name finds it. Case counts only where
 * two inputs differ by nothing else. */
bool input_index_find(const struct input_index *index, const char *name, size_t *input);

/* Fills `error` to say that no input is called `name` and to list the inputs. Returns false. */
bool input_refuse_name(const struct problem *problem, const char *name, struct error *error);

/* A sweep is a CSV file with one set of values to a row. A header names the columns; lines above it
 * are titles. Columns that name no input are passed over if every input has one. An input without a
 * column keeps the problem's value. Without a header the columns are the inputs, in order. */
enum {
    SWEEP_MAX_FILE_BYTES = 64 << 20,
    SWEEP_MAX_ROWS = 1000000,
    SWEEP_MAX_VALUES = 10000000,
};

struct sweep {
    double *values; /* row after row, each with a value for every input; free() them */
    size_t row_count;
    bool first_row_counts; /* it is 0, 1, 2 ..., and so may be the header that pandas writes */
};

/* `text` is UTF-8, and is split in place. On failure both fill `error` and leave `sweep` empty. */
bool sweep_parse(struct sweep *sweep, const struct problem *problem, char *text, const char *name,
                 struct error *error);
bool sweep_load(struct sweep *sweep, const struct problem *problem, const char *path,
                struct error *error);

#endif
