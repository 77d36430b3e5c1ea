/* What follows "#pragma braket". An accepted channel must have a probability and a site. */
#include "engine/input/load.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct buffer text = {0};
    buffer_printf(&text, "qubit[3] q;\n#pragma braket %.*s", (int)size,
                  size ? (const char *)data : "");
    struct problem *problem = problem_parse(text.data, text.length, "fuzz", &error);
    for (size_t i = 0; problem && i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        if (!isfinite(gate->factor))
            abort();
        if (gate->channel != CHANNEL_NONE &&
            (gate->factor < 0 || gate->factor > 1 || channel_site(problem, gate) >= problem->sites))
            abort();
    }
    problem_destroy(problem);
    buffer_release(&text);
    return 0;
}
