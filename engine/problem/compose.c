/* Makes longer circuits from shorter ones. */
#include "engine/problem/parameters.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool problem_check_no_reset(const struct problem *circuit, const char *use, struct error *error)
{
    return !circuit->resets ||
           error_set(error, STATUS_BAD_INPUT,
                     "the circuit cannot %s, since it resets a qubit, and only a qubit that is "
                     "still 0 may be reset; remove the reset",
                     use);
}

bool problem_repeat(struct problem *problem, size_t times, struct error *error)
{
    if (times > 1 && !problem_check_no_reset(problem, "be repeated", error))
        return false;
    size_t count = problem->gate_count;
    if (count == 0)
        return true;
    if (times > PROBLEM_MAX_GATES / count)
        return error_set(error, STATUS_BAD_INPUT, "%zu steps of %zu gates are more than %d gates",
                         times, count, PROBLEM_MAX_GATES);
    if (!ARRAY_RESERVE(problem->gates, problem->capacity.gates, times * count))
        return error_no_memory(error);
    for (size_t step = 1; step < times; step++)
        memcpy(problem->gates + step * count, problem->gates, count * sizeof *problem->gates);
    problem->gate_count = times * count;
    return true;
}

/* One of the two circuits that are joined. */
struct circuit_part {
    const struct problem *problem;
    int32_t *places; /* for each of its parameters, the index in the joined problem */
};

/* `names` is NULL if neither circuit names its inputs. Otherwise its indices are the inputs'. */
static bool join_inputs(struct problem *joined, struct circuit_part part, struct string_map *names,
                        struct error *error)
{
    const struct problem *problem = part.problem;
    for (size_t i = 0; i < problem_input_count(problem); i++) {
        size_t place = joined->parameter_count;
        struct input_label position;
        (void)snprintf(position.text, sizeof position.text, "p%zu", place);
        const char *name = problem->input_names ? problem->input_names[i] : position.text;
        if (names)
            place = string_map_add(names, name);
        if (place == STRING_MAP_NONE)
            return error_no_memory(error);
        if (place < joined->parameter_count && !problem->input_names)
            return error_set(
                error, STATUS_BAD_INPUT,
                "a parameter without a name would be called %s, as an input is already", name);
        if (place == joined->parameter_count &&
            !problem_add_input(joined, names ? name : NULL, problem->parameters[i], error))
            return false;
        part.places[i] = (int32_t)place;
    }
    return true;
}

static int32_t place_of(struct circuit_part part, int32_t parameter)
{
    return parameter == NO_PARAMETER ? NO_PARAMETER : part.places[parameter];
}

static bool join_gates(struct problem *joined, struct circuit_part part, struct error *error)
{
    const struct problem *problem = part.problem;
    for (size_t i = 0; i < problem->formula_count; i++) {
        struct formula formula = problem->formulas[i];
        formula.left.parameter = place_of(part, formula.left.parameter);
        formula.right.parameter = place_of(part, formula.right.parameter);
        part.places[problem_input_count(problem) + i] = (int32_t)joined->parameter_count;
        if (!problem_add_formula(joined, formula, error))
            return false;
    }
    for (size_t i = 0; i < problem->gate_count; i++) {
        struct circuit_gate gate = problem->gates[i];
        gate.parameter = place_of(part, gate.parameter);
        if (!problem_add_term(joined, problem->bits + gate.term.first, gate.term.count, &gate.term,
                              error) ||
            !problem_add_gate(joined, gate, error))
            return false;
    }
    return true;
}

static bool join(struct problem *joined, struct circuit_part first, struct circuit_part second,
                 struct error *error)
{
    const struct problem *problem = first.problem;
    memcpy(joined->occupied, problem->occupied, problem->sites * sizeof *problem->occupied);
    joined->truncation = problem->truncation;
    joined->any_size = problem->any_size;
    joined->resets = problem->resets;
    struct string_map map = {0};
    struct string_map *names = problem->input_names || second.problem->input_names ? &map : NULL;
    bool ok = join_inputs(joined, first, names, error) &&
              join_inputs(joined, second, names, error) && join_gates(joined, first, error) &&
              join_gates(joined, second, error);
    string_map_release(&map);
    for (size_t i = 0; ok && i < problem->observable_count; i++) {
        struct term term = problem->observable[i].term;
        ok = problem_add_term(joined, problem->bits + term.first, term.count, &term, error) &&
             problem_add_observable(joined, term, problem->observable[i].coeff, error);
    }
    return ok;
}

bool problem_append(struct problem *problem, const struct problem *circuit, struct error *error)
{
    if (!problem_check_circuit(problem, circuit, error) ||
        !problem_check_no_reset(circuit, "follow another", error))
        return false;
    struct problem *joined = problem_create(problem->basis, problem->sites, error);
    int32_t *places =
        calloc(problem->parameter_count + circuit->parameter_count + 1, sizeof *places);
    bool ok = joined && places
                  ? join(joined, (struct circuit_part){problem, places},
                         (struct circuit_part){circuit, places + problem->parameter_count}, error)
                  : error_no_memory(error);
    if (ok && joined) {
        struct problem old = *problem;
        *problem = *joined;
        *joined = old;
    }
    free(places);
    problem_destroy(joined);
    return ok;
}

bool problem_check_circuit(const struct problem *problem, const struct problem *circuit,
                           struct error *error)
{
    if (circuit->basis != problem->basis)
        return error_set(error, STATUS_BAD_INPUT,
                         "the circuit is in the %s basis, and the problem in the %s basis",
                         basis_name(circuit->basis), basis_name(problem->basis));
    return circuit->sites <= problem->sites ||
           error_set(error, STATUS_BAD_INPUT, "the circuit has %u sites, and the problem only %u",
                     circuit->sites, problem->sites);
}
