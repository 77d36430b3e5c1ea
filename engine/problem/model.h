/* Trotter circuits that can be generated at any size. A model is a file and a line in `models`. */
#ifndef EVENARM_ENGINE_PROBLEM_MODEL_H
#define EVENARM_ENGINE_PROBLEM_MODEL_H

#include "engine/problem/problem.h"

struct bond {
    uint32_t low;
    uint32_t high;
};

struct lattice {
    uint32_t sites;
    uint32_t columns;   /* of a chain or grid; else 0 */
    struct bond middle; /* a bond near the centre */
    struct bond *bonds; /* free() them */
    size_t bond_count;
};

/* "heavy-hex" is IBM's 127-qubit Eagle, "60" a chain, and "8x8" a grid numbered row by row. The
 * ends are open. */
bool lattice_parse(struct lattice *lattice, const char *text, struct error *error);

enum {
    MODEL_COUNT = 3,
    MODEL_MAX_SETTINGS = 3,
};

struct model_setting {
    const char *name; /* NULL after the last */
    double value;     /* the default */
};

struct model {
    const char *name;
    enum basis basis;
    uint32_t modes; /* sites of the problem for each of the lattice */
    const char *lattice;
    uint32_t steps;
    struct truncation truncation;
    struct model_setting settings[MODEL_MAX_SETTINGS];
    /* Adds the state, the parameters, the observable and one step's gates. */
    bool (*fill)(struct problem *problem, const struct lattice *lattice, const double *settings,
                 struct error *error);
};

extern const struct model model_kicked_ising;
extern const struct model model_tilted_ising;
extern const struct model model_hubbard;
extern const struct model *const models[MODEL_COUNT];

/* `settings` has a value for each of the model's. Free with problem_destroy(). */
struct problem *model_generate(const struct model *model, const char *lattice, uint32_t steps,
                               const double *settings, struct error *error);

/* For a model's `fill`. Both take the term as a printf() format, such as "Z%u Z%u". */
bool model_add_gate(struct problem *problem, int32_t parameter, double factor, struct error *error,
                    const char *format, ...) PRINTF_LIKE(5, 6);
bool model_add_observable(struct problem *problem, double coeff, struct error *error,
                          const char *format, ...) PRINTF_LIKE(4, 5);

#endif
