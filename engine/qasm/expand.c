#include "engine/qasm/program.h"

#include <math.h>
#include <stdlib.h>

/* Where a call's own angles and qubits start on the stacks. */
struct frame {
    size_t angles;
    size_t qubits;
};

struct control {
    uint16_t qubit;
    bool open;
};

struct expander {
    const struct program *program;
    struct problem *problem;
    struct error *error;
    size_t first_gate; /* of the outermost call */
    LIST(struct angle) angles;
    LIST(uint16_t) qubits;
    LIST(struct control) controls;
};

static bool expand_call(struct expander *expansion, const struct gate_call *call,
                        const struct frame *outer, uint32_t application, double power);

/* The controls' projector is the mean of all products of their Zs, with a minus sign for each that
 * acts on 1. So k controls make 2^k commuting rotations. */
static bool add_rotations(struct expander *expansion, const char *letters, struct frame frame,
                          double power)
{
    size_t controls = expansion->controls.count;
    struct angle angle = expansion->angles.items[frame.angles];
    angle.factor = ldexp(angle.factor * power * (*letters ? 1 : -2), -(int)controls);
    if (!isfinite(angle.factor))
        return error_set(expansion->error, STATUS_BAD_INPUT, "an angle is not a finite number");
    for (uint32_t subset = 1U << controls; subset-- > 0;) {
        struct rotation rotation = {.angle = angle};
        for (size_t i = 0; letters[i]; i++)
            rotation_add_factor(&rotation, expansion->qubits.items[frame.qubits + i], letters[i]);
        for (size_t i = 0; i < controls; i++) {
            if (!(subset >> i & 1U))
                continue;
            rotation_add_factor(&rotation, expansion->controls.items[i].qubit, 'Z');
            rotation.angle.factor *= expansion->controls.items[i].open ? 1 : -1;
        }
        if (!rotation_append(&rotation, expansion->problem, expansion->first_gate,
                             expansion->error))
            return false;
    }
    return true;
}

static bool add_channel(struct expander *expansion, enum channel channel, struct frame frame)
{
    /* The pragma's own probabilities were checked, so only rounding can leave the range. */
    double p = fmin(expansion->angles.items[frame.angles].factor, 1);
    return p <= 0 ||
           problem_add_channel(expansion->problem, channel, expansion->qubits.items[frame.qubits],
                               p, expansion->error);
}

/* The rotations around a channel only change its axes, and are undone, so no limit applies. */
static void mark_noise_exact(struct problem *problem, size_t first_gate)
{
    for (size_t i = first_gate; i < problem->gate_count; i++)
        problem->gates[i].exact = problem->gates[i].channel == CHANNEL_NONE;
}

static bool expand_gate(struct expander *expansion, const struct definition *gate,
                        struct frame frame, double power)
{
    if (gate->channel != CHANNEL_NONE)
        return add_channel(expansion, gate->channel, frame);
    size_t first = expansion->problem->gate_count;
    bool ok = !gate->letters || add_rotations(expansion, gate->letters, frame, power);
    for (size_t i = 0; ok && i < gate->call_count; i++) {
        size_t index = gate->call_first + (power < 0 ? gate->call_count - 1 - i : i);
        ok = expand_call(expansion, &expansion->program->bodies.items[index], &frame, 0, power);
    }
    if (gate->set == GATES_NOISE)
        mark_noise_exact(expansion->problem, first);
    else
        rotations_mark_exact(expansion->problem, first);
    return ok;
}

static bool apply_operation(struct expander *expansion, enum formula_operation operation,
                            struct angle *result)
{
    struct formula formula = {.operation = operation, .right = angle_fixed(0)};
    if (operation < FORMULA_NEGATE)
        formula.right = expansion->angles.items[--expansion->angles.count];
    formula.left = expansion->angles.items[--expansion->angles.count];
    return problem_make_angle(expansion->problem, formula, result, expansion->error);
}

static bool push_angles(struct expander *expansion, const struct gate_call *call,
                        struct frame outer)
{
    for (uint32_t i = 0; i < call->code_count; i++) {
        struct instruction instruction = expansion->program->code.items[call->code_first + i];
        struct angle angle = angle_fixed(instruction.number);
        if (instruction.kind == PUSH_INPUT)
            angle = (struct angle){(int32_t)instruction.index, 1};
        else if (instruction.kind == PUSH_ARGUMENT)
            angle = expansion->angles.items[outer.angles + instruction.index];
        else if (instruction.kind == APPLY_OPERATION &&
                 !apply_operation(expansion, instruction.index, &angle))
            return false;
        if (!LIST_ADD(expansion->angles, angle))
            return error_no_memory(expansion->error);
    }
    return true;
}

/* `outer` is NULL for a call outside any gate. */
static bool push_qubits(struct expander *expansion, const struct gate_call *call,
                        const struct frame *outer, uint32_t application)
{
    const struct program *program = expansion->program;
    uint32_t count = call->controls + program->definitions.items[call->definition].qubit_count;
    for (uint32_t i = 0; i < count; i++) {
        struct operand operand = program->operands.items[call->operand_first + i];
        uint16_t qubit =
            outer ? expansion->qubits.items[outer->qubits + operand.first]
                  : program->wires.items[operand.first + (operand.broadcast ? application : 0)];
        bool added = i < call->controls
                         ? LIST_ADD(expansion->controls,
                                    (struct control){qubit, call->open_controls >> i & 1U})
                         : LIST_ADD(expansion->qubits, qubit);
        if (!added)
            return error_no_memory(expansion->error);
    }
    return true;
}

static bool expand_call(struct expander *expansion, const struct gate_call *call,
                        const struct frame *outer, uint32_t application, double power)
{
    const struct definition *gate = &expansion->program->definitions.items[call->definition];
    const struct frame frame = {expansion->angles.count, expansion->qubits.count};
    size_t controls = expansion->controls.count;
    /* What is left has a rotation for each subset of its controls, so the limit on rotations has
     * kept those within QASM_MAX_CONTROLS. */
    if (gate->cost.rotations == 0 && (gate->cost.phases == 0 || controls + call->controls == 0))
        return true;
    bool ok = push_angles(expansion, call, outer ? *outer : frame) &&
              push_qubits(expansion, call, outer, application);
    for (uint32_t i = 0; ok && i < call->repeats; i++)
        ok = expand_gate(expansion, gate, frame, power * call->power);
    expansion->angles.count = frame.angles;
    expansion->qubits.count = frame.qubits;
    expansion->controls.count = controls;
    return ok;
}

bool program_expand(const struct program *program, struct problem *problem, struct error *error)
{
    struct expander expansion = {.program = program, .problem = problem, .error = error};
    bool ok = (ARRAY_RESERVE(expansion.angles.items, expansion.angles.capacity, 1) &&
               ARRAY_RESERVE(expansion.qubits.items, expansion.qubits.capacity, 1)) ||
              error_no_memory(error);
    for (size_t i = 0; ok && i < program->inputs.count; i++)
        ok = problem_add_input(problem, program->inputs.items[i], NAN, error);
    for (size_t i = 0; ok && i < program->calls.count; i++) {
        const struct gate_call *call = &program->calls.items[i];
        for (uint32_t application = 0; ok && application < call->width; application++) {
            expansion.first_gate = problem->gate_count;
            ok = expand_call(&expansion, call, NULL, application, 1) ||
                 program_locate(program, call->position, error);
        }
    }
    free(expansion.angles.items);
    free(expansion.qubits.items);
    free(expansion.controls.items);
    return ok;
}
