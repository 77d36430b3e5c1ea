/* Every built-in gate as its textbook matrix, applied to a state vector. */
#ifndef EVENARM_TESTS_ENGINE_QASM_MATRICES_H
#define EVENARM_TESTS_ENGINE_QASM_MATRICES_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

/* A gate's first qubit is the lowest bit of a row or column. */
struct matrix {
    double complex at[4][4];
};

struct textbook_gate {
    const char *name;
    int angles;
    int controls; /* the first qubits */
    int targets;
    const char *base; /* the matrix on the targets */
};

extern const struct textbook_gate textbook_gates[];
extern const size_t textbook_gate_count;

struct application {
    const struct textbook_gate *gate;
    double angles[4];
    int qubits[5];
    bool inverse;
    size_t control_mask; /* further controls: the state's index must have */
    size_t control_bits; /* these bits there */
};

void application_apply(const struct application *application, double complex *state, size_t size);

#endif
