/* A parsed circuit: gate definitions and a list of calls, none of them expanded.
 *
 * A definition calls only earlier ones, so there is no cycle, and it knows its own cost. All parts
 * live in flat arrays and name one another by index. */
#ifndef EVENARM_ENGINE_QASM_PROGRAM_H
#define EVENARM_ENGINE_QASM_PROGRAM_H

#include "engine/problem/parameters.h"
#include "schemas/util/arena.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

enum {
    QASM_MAX_DEPTH = 200, /* of gates within gates, and of brackets */
    QASM_MAX_STEPS = 500000000,
    QASM_MAX_CONTROLS = 24, /* k of them make 2^k rotations */
    QASM_MAX_INCLUDES = 64,
    QASM_MAX_WIRES = 1 << 24,
};

#define LIST(type)       \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Appends a value. False when memory is short. */
#define LIST_ADD(list, ...)                                            \
    (ARRAY_RESERVE((list).items, (list).capacity, (list).count + 1) && \
     ((list).items[(list).count++] = (__VA_ARGS__), true))

struct qasm_source {
    const char *name;
    const char *text;
    char *owned; /* the text, if it came from an include */
};

struct position {
    uint32_t source;
    uint32_t offset;
};

/* Angles are computed on a stack. */
struct instruction {
    enum {
        PUSH_NUMBER,
        PUSH_INPUT,
        PUSH_ARGUMENT,
        APPLY_OPERATION,
    } kind;
    uint32_t index; /* of the input or argument, or an enum formula_operation */
    double number;
};

struct operand {
    uint32_t first; /* in a body, one of the gate's qubits; outside, an index into `wires` */
    bool broadcast; /* the call's nth application takes the nth wire from there */
};

/* Doubles, because they are multiplied before they are compared with the limits. */
struct gate_cost {
    double rotations;
    double phases; /* global, until a control turns them into rotations */
    double steps;
};

struct gate_call {
    uint32_t definition;
    uint32_t width;         /* applications, by broadcast */
    uint32_t controls;      /* the first operands */
    uint32_t open_controls; /* a bit for each that acts on 0 */
    uint32_t repeats;
    uint32_t code_count;
    double power; /* multiplies every angle; below 0 it also reverses their order */
    size_t code_first;
    size_t operand_first;
    struct position position;
};

/* Sets of built-in gates. A file sees only those that its version and includes imply. */
enum gate_set {
    GATES_STANDARD,
    GATES_BRAKET,     /* not in OpenQASM 2, where other tools give these names other angles */
    GATES_QUANTINUUM, /* after hqslib1.inc */
    GATES_NOISE,      /* only through pragmas */
    GATE_SET_COUNT,
};

struct definition {
    const char *name;
    const char *letters; /* of a plain rotation, one for each qubit; else NULL */
    uint32_t argument_count;
    uint32_t qubit_count;
    uint32_t depth;
    bool built_in;
    bool opaque;
    bool ignores_arguments;
    enum gate_set set;
    enum channel channel; /* of a plain channel, whose argument is its probability */
    size_t reset_first;   /* in `resets` */
    size_t reset_count;
    size_t call_first; /* in `bodies` */
    size_t call_count;
    struct gate_cost cost;
};

struct program {
    LIST(struct qasm_source) sources;
    LIST(struct definition) definitions;
    LIST(struct gate_call) bodies;
    LIST(struct gate_call) calls;
    LIST(struct instruction) code;
    LIST(struct operand) operands;
    LIST(uint16_t) wires;  /* the qubits of each register, alias and slice */
    LIST(uint32_t) resets; /* the qubits that a gate resets before it uses them */
    LIST(const char *) inputs;
    uint32_t qubit_count;
    bool has_reset; /* outside definitions, or in a gate that is called there */
    struct arena arena;
};

/* Puts file, line and column before the error's message. Returns false. */
static inline bool program_locate(const struct program *program, struct position position,
                                  struct error *error)
{
    const struct qasm_source *source = &program->sources.items[position.source];
    return error_locate(error, source->name, source->text, position.offset);
}

void program_release(struct program *program);

/* Adds the program's inputs, and its calls as Pauli rotations, to an empty problem.
 *
 * Where a call, at any depth, expands to Cliffords alone, all its rotations but the first are
 * marked exact. The engine applies the first one last, so truncation sees terms only after the
 * whole gate. */
bool program_expand(const struct program *program, struct problem *problem, struct error *error);

/* A Pauli rotation that is about to be added to a problem. */

struct rotation {
    struct angle angle;
    uint32_t count;
    uint16_t bits[QASM_MAX_CONTROLS + 4]; /* ascending */
};

/* `letter` is 'X', 'Y' or 'Z', on a qubit that has none yet. */
void rotation_add_factor(struct rotation *rotation, uint16_t qubit, char letter);

/* Adds the rotation, unless it does nothing, or makes a Clifford together with one of the last few
 * gates from `first_gate` on. That reveals a Clifford that was written in halves, as Qiskit's ecr
 * is with rzx(pi/4) and rzx(-pi/4). */
bool rotation_append(const struct rotation *rotation, struct problem *problem, size_t first_gate,
                     struct error *error);

/* If the gates from `first_gate` on are all Cliffords, makes all but the first exact. */
void rotations_mark_exact(struct problem *problem, size_t first_gate);

#endif
