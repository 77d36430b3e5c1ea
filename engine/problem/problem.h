/* A problem in memory: a basis state, a circuit, an observable and the truncation. A problem owns
 * all its arrays. A function that returns false or NULL has filled `error`: a limit was passed, or
 * memory is short. */
#ifndef EVENARM_ENGINE_PROBLEM_PROBLEM_H
#define EVENARM_ENGINE_PROBLEM_PROBLEM_H

#include "schemas/util/error.h"

#include "schemas/util/buffer.h"
#include <stddef.h>
#include <stdint.h>

enum {
    PROBLEM_MAX_SITES = 16384,
    PROBLEM_MAX_GATES = 20000000,
    PROBLEM_MAX_PARAMETERS = 5000000,
    PROBLEM_MAX_BITS = 500000000, /* over all terms */
    PROBLEM_MAX_FILE_BYTES = 256 << 20,
    NO_PARAMETER = -1,
    NO_MAX_WEIGHT = -1,
};

#define NO_MIN_COEFF (-1.0)
#define PROBLEM_SCHEMA "evenarm.problem/1"

enum basis {
    BASIS_PAULI,
    BASIS_MAJORANA,
};

/* A term is a set of bits, two for each site, listed in ascending order in `problem.bits`.
 * Pauli: X on site j is bit 2j, Z is bit 2j + 1, and Y is both. Majorana: factor m is bit m.
 * The identity has none. */
struct term {
    size_t first; /* index into problem.bits */
    uint32_t count;
};

/* Noise of probability p on one site. */
enum channel {
    CHANNEL_NONE,
    CHANNEL_DEPOLARIZING,      /* rho -> (1 - p) rho + p I / 2 */
    CHANNEL_BIT_FLIP,          /* rho -> (1 - p) rho + p X rho X */
    CHANNEL_PHASE_FLIP,        /* rho -> (1 - p) rho + p Z rho Z */
    CHANNEL_AMPLITUDE_DAMPING, /* 1 decays to 0 with probability p */
    CHANNEL_COUNT,
};

/* exp(-i * angle * term / 2), or a channel. A channel's term is Z on its site, its factor is p, and
 * it has no parameter. */
struct circuit_gate {
    struct term term;
    int32_t parameter; /* or NO_PARAMETER */
    bool exact;        /* no limit applies at this gate */
    uint8_t channel;   /* an enum channel */
    double factor;     /* the angle itself, or what the parameter is multiplied by */
};

struct observable_term {
    struct term term;
    double coeff;
};

struct truncation {
    int max_weight;   /* or NO_MAX_WEIGHT */
    double min_coeff; /* or NO_MIN_COEFF */
};

struct problem {
    enum basis basis;
    uint32_t sites;
    bool *occupied; /* for each site */
    uint16_t *bits;
    size_t bit_count;
    struct circuit_gate *gates; /* in the order in which they act on the state */
    size_t gate_count;
    struct observable_term *observable; /* a term may come more than once; the parts add */
    size_t observable_count;
    /* The inputs, which users set, and then one value for each formula: see parameters.h. */
    double *parameters;
    size_t parameter_count;
    struct formula *formulas;
    size_t formula_count;
    char **input_names; /* NULL when the inputs have only positions */
    struct truncation truncation;
    bool
        any_size; /* PROBLEM_MAX_BITS does not apply, since the observable is an evolved operator */
    bool resets; /* the circuit's file resets qubits before their first gate, which needs no gate */
    struct problem_capacity {
        size_t bits, gates, observable, parameters, formulas, input_names;
    } capacity;
};

/* An empty, untruncated problem on the all-zero state. Free with problem_destroy(). */
struct problem *problem_create(enum basis basis, int64_t sites, struct error *error);
struct problem *problem_copy(const struct problem *problem, struct error *error);
void problem_destroy(struct problem *problem);

/* Stores ascending `bits` and makes `term` name them. */
bool problem_add_term(struct problem *problem, const uint16_t *bits, uint32_t count,
                      struct term *term, struct error *error);
bool problem_add_gate(struct problem *problem, struct circuit_gate gate, struct error *error);
bool problem_add_observable(struct problem *problem, struct term term, double coeff,
                            struct error *error);

/* Appends a channel. It needs the Pauli basis, a site of the problem, and `p` from 0 to 1. */
bool problem_add_channel(struct problem *problem, enum channel channel, int64_t site, double p,
                         struct error *error);
bool problem_has_channels(const struct problem *problem);

static inline uint32_t channel_site(const struct problem *problem, const struct circuit_gate *gate)
{
    return problem->bits[gate->term.first] / 2U;
}

/* Names are as in problem files, such as "bit_flip". An unknown one is bad input. */
const char *channel_name(enum channel channel);
bool channel_find(const char *name, enum channel *channel, struct error *error);

/* Refuses a circuit whose gates may not fit the problem's basis or sites. */
bool problem_check_circuit(const struct problem *problem, const struct problem *circuit,
                           struct error *error);

/* Refuses a circuit that `resets`, for a use in which its qubits would not start as 0. `use` ends
 * the sentence "the circuit cannot ...". */
bool problem_check_no_reset(const struct problem *circuit, const char *use, struct error *error);

/* The next two leave the problem as it was if they fail. */

/* Makes the circuit act `times` times, at least once. */
bool problem_repeat(struct problem *problem, size_t times, struct error *error);

/* Appends the gates of `circuit`, which may have fewer sites. Its inputs become new inputs, except
 * those whose name the problem has already. Call problem_set_inputs() afterwards. */
bool problem_append(struct problem *problem, const struct problem *circuit, struct error *error);

/* Makes room for `count` more bits after `bit_count`. */
bool problem_reserve_bits(struct problem *problem, size_t count, struct error *error);

const char *basis_name(enum basis basis);

/* Appends the problem as evenarm.problem/1, one term to a line. The format cannot hold formulas, so
 * the problem must have none. */
void problem_write(const struct problem *problem, struct buffer *text);

/* Terms as text are "I", "X0 Y3 Z12" or "m0 m1 m6 m7". */

/* Reads the factors at `*text`, in the problem's basis, stores them, and moves `*text` past them;
 * on failure it is left at the fault. A term ends with its line. Pauli factors may come in any
 * order, joined by nothing, blanks, '*' or '@', and a site may be written Z3, Z_3, Z(3) or Z[3]. */
bool term_scan(struct problem *problem, const char **text, struct term *term, struct error *error);

/* Like term_scan(), for a text that holds one term and nothing else. */
bool term_parse(struct problem *problem, const char *text, struct term *term, struct error *error);

void term_format(enum basis basis, const uint16_t *bits, uint32_t count, struct buffer *text);

#endif
