/* Braket's "unitary([[0, 1], [1, 0]]) q[0]", in which the first qubit is an index's highest bit.
 *
 * Rotations of two rows at a time make the matrix's inverse diagonal. Rows are taken in the order
 * of the Gray code, so two neighbours differ in one qubit, and the other qubits are controls. Those
 * rotations, followed by the diagonal's opposite phases, are the gate. */
#include "engine/qasm/parser.h"

#include <complex.h>
#include <math.h>

enum {
    MAX_QUBITS = 5,
    MAX_SIZE = 1 << MAX_QUBITS,
};

static const double unitary_tolerance = 1e-5;
static const double rounding_error = 1e-15;

struct unitary {
    struct qasm_token name;
    double complex inverse[MAX_SIZE][MAX_SIZE];
    uint32_t size;
    uint32_t qubit_count;
    struct operand qubits[MAX_QUBITS]; /* by bit of an index */
};

/* "0.5", "-1.0im" or "0.5 + 0.5im". */
static bool read_entry(struct qasm_parser *parser, double complex *entry)
{
    do {
        double sign = 1;
        for (; token_equals(parser->token, "+") || token_equals(parser->token, "-");
             parser_advance(parser))
            sign *= *parser->token.text == '-' ? -1 : 1;
        if (parser->token.kind != TOKEN_NUMBER)
            return parser_unexpected(parser, "a number in the pragma's matrix");
        double part = sign * parser->token.number;
        parser_advance(parser);
        *entry += parser_take(parser, "im") ? part * (double complex)I : part;
    } while (token_equals(parser->token, "+") || token_equals(parser->token, "-"));
    return true;
}

static bool read_row(struct qasm_parser *parser, struct unitary *gate, uint32_t row)
{
    uint32_t column = 0;
    if (!parser_expect(parser, "["))
        return false;
    do {
        double complex entry = 0;
        if (row == MAX_SIZE || column == MAX_SIZE)
            return parser_refuse(parser, gate->name,
                                 "the pragma's matrix is past the limit of %d qubits", MAX_QUBITS);
        if (!read_entry(parser, &entry))
            return false;
        gate->inverse[column++][row] = conj(entry);
    } while (parser_take(parser, ","));
    if (row > 0 && column != gate->size)
        return parser_refuse(parser, gate->name,
                             "the rows of the pragma's matrix differ in length");
    gate->size = column;
    return parser_expect(parser, "]");
}

static bool read_gate(struct qasm_parser *parser, struct unitary *gate)
{
    uint32_t rows = 0;
    if (!parser_expect(parser, "(") || !parser_expect(parser, "["))
        return false;
    do {
        if (!read_row(parser, gate, rows++))
            return false;
    } while (parser_take(parser, ","));
    struct gate_call call = parser_start_call(parser, gate->name);
    if (!parser_expect(parser, "]") || !parser_expect(parser, ")") ||
        !parser_read_operands(parser, &call, &gate->qubit_count))
        return false;
    uint32_t count = gate->qubit_count;
    if (count == 0 || count > MAX_QUBITS || rows != 1U << count || gate->size != rows ||
        call.width != 1)
        return parser_refuse(
            parser, gate->name,
            "the pragma's matrix is %u by %u, which does not fit the qubits that it names", rows,
            gate->size);
    for (uint32_t bit = 0; bit < count; bit++)
        gate->qubits[bit] = parser->program->operands.items[--parser->program->operands.count];
    return true;
}

static bool is_unitary(const struct unitary *gate)
{
    for (uint32_t i = 0; i < gate->size; i++)
        for (uint32_t j = 0; j <= i; j++) {
            double complex product = i == j ? -1 : 0;
            for (uint32_t k = 0; k < gate->size; k++)
                product += gate->inverse[i][k] * conj(gate->inverse[j][k]);
            if (!(cabs(product) <= unitary_tolerance))
                return false;
        }
    return true;
}

/* Calls a gate on the qubit in the mask `target`, if any, where the others have the bits of `row`.
 */
static bool add_controlled(struct qasm_parser *parser, const struct unitary *gate, const char *name,
                           double angle, uint32_t row, uint32_t target)
{
    struct gate_call call = parser_start_call(parser, gate->name);
    call.definition = program_built_in(parser->program, name);
    call.code_count = 1;
    bool ok = true;
    for (uint32_t bit = 0; ok && bit < gate->qubit_count; bit++)
        if (1U << bit != target) {
            call.open_controls |= (~row >> bit & 1U) << call.controls++;
            ok = LIST_ADD(parser->program->operands, gate->qubits[bit]);
        }
    if (ok && target)
        ok = LIST_ADD(parser->program->operands, gate->qubits[__builtin_ctz(target)]);
    if (!ok)
        return error_no_memory(parser->error);
    return parser_add_number(parser, angle) && parser_add_call(parser, gate->name, &call);
}

/* Makes the entry of the row `cleared` zero, by rotating that row with the row `kept`. */
static bool clear_entry(struct qasm_parser *parser, struct unitary *gate, uint32_t kept,
                        uint32_t cleared, uint32_t column)
{
    if (cabs(gate->inverse[cleared][column]) < rounding_error)
        return true;
    uint32_t target = kept ^ cleared;
    double complex *zero = gate->inverse[kept & ~target];
    double complex *one = gate->inverse[kept | target];
    double z_angle = carg(zero[column]) - carg(one[column]);
    double half = kept & target ? atan2(cabs(zero[column]), cabs(one[column]))
                                : -atan2(cabs(one[column]), cabs(zero[column]));
    double complex phase = cexp(z_angle / 2 * (double complex)I);
    for (uint32_t i = 0; i < gate->size; i++) {
        double complex low = zero[i] * conj(phase);
        double complex high = one[i] * phase;
        zero[i] = cos(half) * low - sin(half) * high;
        one[i] = sin(half) * low + cos(half) * high;
    }
    return add_controlled(parser, gate, "rz", z_angle, kept, target) &&
           add_controlled(parser, gate, "ry", 2 * half, kept, target);
}

static uint32_t gray(uint32_t index)
{
    return index ^ index >> 1;
}

bool parser_read_unitary(struct qasm_parser *parser, struct qasm_token name)
{
    struct unitary gate = {.name = name};
    if (!read_gate(parser, &gate))
        return false;
    if (!is_unitary(&gate))
        return parser_refuse(parser, name, "the pragma's matrix is not unitary");
    for (uint32_t column = 0; column < gate.size; column++)
        for (uint32_t row = gate.size - 1; row > column; row--)
            if (!clear_entry(parser, &gate, gray(row - 1), gray(row), gray(column)))
                return false;
    for (uint32_t row = 0; row < gate.size; row++)
        if (!add_controlled(parser, &gate, "gphase", -carg(gate.inverse[row][row]), row, 0))
            return false;
    return true;
}
