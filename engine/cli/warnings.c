#include "engine/cli/run.h"

#include "engine/kernels/step.h"
#include "schemas/util/number.h"

#include <string.h>

/* How far from a multiple of pi / 2 an angle of five digits or more can be. */
#define TYPED_ROUNDING 5e-5

void warnings_take(struct run_state *run)
{
    for (enum core_warning kind = 0; kind < CORE_WARNING_COUNT; kind++) {
        const char *text = core_warning(run->core, kind);
        if (!text || run->warned[kind] || run->ranks->rank != 0)
            continue;
        run->warned[kind] = true;
        progress_line_clear(&run->progress.line);
        fprintf(stderr, "warning: %s\n", text);
        if (!json_object_get(run->result, "warnings"))
            json_object_set_new(run->result, "warnings", json_array());
        json_array_append_new(json_object_get(run->result, "warnings"), json_string(text));
    }
}

void warnings_note_angles(const struct run_state *run)
{
    const struct problem *problem = run->problem;
    for (size_t i = 0; run->notes && i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        double multiple = round(gate->factor / M_PI_2) * M_PI_2;
        if (gate->parameter != NO_PARAMETER || multiple == 0 ||
            fabs(gate->factor - multiple) > TYPED_ROUNDING || step_kind_of(gate) != STEP_ROTATE)
            continue;
        fprintf(stderr,
                "note: the angle %s is nearly a multiple of pi/2; as %s it would make a Clifford "
                "gate, which adds no terms\n",
                number_format_real(gate->factor).text, number_format_real(multiple).text);
        return;
    }
}

void warnings_note_routing(const struct run_state *run)
{
    const char *routing = run->request.core.routing;
    const json_t *config = json_object_get(run->result, "config");
    const char *method = json_string_value(json_object_get(config, "method"));
    if (run->notes && routing && strcmp(routing, "linear") != 0 && method &&
        strcmp(method, "blocks") == 0)
        fprintf(stderr,
                "note: propagate ran in blocks, where --routing %s has no effect; to measure the "
                "routing, add --method gates\n",
                routing);
}
