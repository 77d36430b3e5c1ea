#include "tests/engine/qasm/matrices.h"

#include <math.h>
#include <string.h>

const struct textbook_gate textbook_gates[] = {
    {"id", 0, 0, 1, "I"},
    {"u0", 1, 0, 1, "I"},
    {"U", 3, 0, 1, "u"},
    {"u", 3, 0, 1, "u"},
    {"u3", 3, 0, 1, "u"},
    {"u2", 2, 0, 1, "u2"},
    {"p", 1, 0, 1, "p"},
    {"u1", 1, 0, 1, "p"},
    {"phase", 1, 0, 1, "p"},
    {"r", 2, 0, 1, "r"},
    {"x", 0, 0, 1, "X"},
    {"y", 0, 0, 1, "Y"},
    {"z", 0, 0, 1, "Z"},
    {"h", 0, 0, 1, "h"},
    {"s", 0, 0, 1, "s"},
    {"sdg", 0, 0, 1, "sdg"},
    {"t", 0, 0, 1, "t"},
    {"tdg", 0, 0, 1, "tdg"},
    {"sx", 0, 0, 1, "sx"},
    {"sxdg", 0, 0, 1, "sxdg"},
    {"rx", 1, 0, 1, "RXI"},
    {"ry", 1, 0, 1, "RYI"},
    {"rz", 1, 0, 1, "RZI"},
    {"rxx", 1, 0, 2, "RXX"},
    {"ryy", 1, 0, 2, "RYY"},
    {"rzz", 1, 0, 2, "RZZ"},
    {"rzx", 1, 0, 2, "RZX"},
    {"gphase", 1, 0, 0, "gphase"},
    {"cx", 0, 1, 1, "X"},
    {"CX", 0, 1, 1, "X"},
    {"cy", 0, 1, 1, "Y"},
    {"cz", 0, 1, 1, "Z"},
    {"ch", 0, 1, 1, "h"},
    {"cs", 0, 1, 1, "s"},
    {"csdg", 0, 1, 1, "sdg"},
    {"csx", 0, 1, 1, "sx"},
    {"cp", 1, 1, 1, "p"},
    {"cu1", 1, 1, 1, "p"},
    {"cphase", 1, 1, 1, "p"},
    {"crx", 1, 1, 1, "RXI"},
    {"cry", 1, 1, 1, "RYI"},
    {"crz", 1, 1, 1, "RZI"},
    {"cu3", 3, 1, 1, "u"},
    {"cu", 4, 1, 1, "u"},
    {"swap", 0, 0, 2, "swap"},
    {"iswap", 0, 0, 2, "iswap"},
    {"dcx", 0, 0, 2, "dcx"},
    {"ecr", 0, 0, 2, "ecr"},
    {"xx_plus_yy", 2, 0, 2, "plus"},
    {"xx_minus_yy", 2, 0, 2, "minus"},
    {"ccx", 0, 2, 1, "X"},
    {"ccz", 0, 2, 1, "Z"},
    {"cswap", 0, 1, 2, "swap"},
    {"rccx", 0, 1, 2, "z or y"},
    {"c3x", 0, 3, 1, "X"},
    {"c3sqrtx", 0, 3, 1, "sx"},
    {"rc3x", 0, 2, 2, "iz or iy"},
    {"c4x", 0, 4, 1, "X"},
};

const size_t textbook_gate_count = sizeof textbook_gates / sizeof *textbook_gates;

static struct matrix base_matrix(const char *name, const double *angles);

/* cos - i sin * (first on the low bit, second on the high bit) */
static struct matrix rotation_matrix(char first, char second, double angle)
{
    const double unused[4] = {0};
    struct matrix low = base_matrix((char[]){first, '\0'}, unused);
    struct matrix high = base_matrix((char[]){second, '\0'}, unused);
    struct matrix result;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            result.at[row][column] =
                (row == column) * cos(angle / 2) -
                I * sin(angle / 2) * low.at[row % 2][column % 2] * high.at[row / 2][column / 2];
    return result;
}

static struct matrix base_matrix(const char *name, const double *angles)
{
    if (name[0] == 'R')
        return rotation_matrix(name[1], name[2], angles[0]);
    const double c = cos(angles[0] / 2);
    const double s = sin(angles[0] / 2);
    const double h = M_SQRT1_2;
    const double complex e0 = cexp(I * angles[0]);
    const double complex e1 = cexp(I * angles[1]);
    const double complex e2 = cexp(I * angles[2]);
    const double complex e3 = cexp(I * angles[3]);
    const double complex up = (1 + I) / 2;
    const double complex down = (1 - I) / 2;
    const struct {
        const char *name;
        struct matrix matrix;
    } bases[] = {
        {"I", {{{1, 0}, {0, 1}}}},
        {"X", {{{0, 1}, {1, 0}}}},
        {"Y", {{{0, -I}, {I, 0}}}},
        {"Z", {{{1, 0}, {0, -1}}}},
        {"h", {{{h, h}, {h, -h}}}},
        {"s", {{{1, 0}, {0, I}}}},
        {"sdg", {{{1, 0}, {0, -I}}}},
        {"t", {{{1, 0}, {0, h + h * I}}}},
        {"tdg", {{{1, 0}, {0, h - h * I}}}},
        {"sx", {{{up, down}, {down, up}}}},
        {"sxdg", {{{down, up}, {up, down}}}},
        {"gphase", {{{e0}}}},
        {"p", {{{1, 0}, {0, e0}}}},
        {"u", {{{e3 * c, -e3 * e2 * s}, {e3 * e1 * s, e3 * e1 * e2 * c}}}},
        {"u2", {{{h, -e1 * h}, {e0 * h, e0 * e1 * h}}}},
        {"r", {{{c, -I * s / e1}, {-I * s * e1, c}}}},
        {"swap", {{{1}, {0, 0, 1}, {0, 1}, {0, 0, 0, 1}}}},
        {"iswap", {{{1}, {0, 0, I}, {0, I}, {0, 0, 0, 1}}}},
        {"dcx", {{{1}, {0, 0, 0, 1}, {0, 1}, {0, 0, 1}}}},
        {"ecr", {{{0, h, 0, I * h}, {h, 0, -I * h}, {0, I * h, 0, h}, {-I * h, 0, h}}}},
        {"plus", {{{1}, {0, c, -I * s / e1}, {0, -I * s * e1, c}, {0, 0, 0, 1}}}},
        {"minus", {{{c, 0, 0, -I * s / e1}, {0, 1}, {0, 0, 1}, {-I * s * e1, 0, 0, c}}}},
        {"z or y", {{{1}, {0, 0, 0, -I}, {0, 0, -1}, {0, I}}}},
        {"iz or iy", {{{I}, {0, 0, 0, 1}, {0, 0, -I}, {0, -1}}}},
    };
    size_t i = 0;
    while (i + 1 < sizeof bases / sizeof *bases && strcmp(bases[i].name, name) != 0)
        i++;
    return bases[i].matrix;
}

void application_apply(const struct application *application, double complex *state, size_t size)
{
    const struct textbook_gate *gate = application->gate;
    struct matrix matrix = base_matrix(gate->base, application->angles);
    size_t controls = 0;
    for (int i = 0; i < gate->controls; i++)
        controls |= (size_t)1 << application->qubits[i];
    int count = 1 << gate->targets;
    size_t offsets[4] = {0};
    for (int row = 0; row < count; row++)
        for (int i = 0; i < gate->targets; i++)
            offsets[row] |= (size_t)(row >> i & 1) << application->qubits[gate->controls + i];
    size_t mask = controls | application->control_mask | offsets[count - 1];
    for (size_t index = 0; index < size; index++) {
        if ((index & mask) != (controls | application->control_bits))
            continue;
        double complex after[4] = {0};
        for (int row = 0; row < count; row++)
            for (int column = 0; column < count; column++)
                after[row] +=
                    state[index + offsets[column]] *
                    (application->inverse ? conj(matrix.at[column][row]) : matrix.at[row][column]);
        for (int row = 0; row < count; row++)
            state[index + offsets[row]] = after[row];
    }
}
