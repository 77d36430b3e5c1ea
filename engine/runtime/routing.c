#include "engine/runtime/routing.h"

#include <string.h>

static const char *const names[] = {[ROUTING_SCATTER] = "scatter", [ROUTING_LINEAR] = "linear"};

bool routing_init(struct routing *routing, const char *name, uint32_t size, struct error *error)
{
    *routing = (struct routing){.kind = ROUTING_LINEAR, .size = size, .bucket_bits = 6};
    while ((1U << routing->bucket_bits) < 64 * size)
        routing->bucket_bits++;
    if (name && strcmp(name, names[ROUTING_SCATTER]) == 0)
        routing->kind = ROUTING_SCATTER;
    else if (name && strcmp(name, names[ROUTING_LINEAR]) != 0)
        return error_set(error, STATUS_BAD_INPUT, "unknown routing \"%s\"; use scatter or linear",
                         name);
    return true;
}

const char *routing_name(const struct routing *routing)
{
    return names[routing->kind];
}

bool routing_offset(const struct routing *routing, uint32_t gate_tag, uint32_t *offset)
{
    bool power_of_two = (routing->size & (routing->size - 1)) == 0;
    *offset = routing_owner(routing, gate_tag);
    return routing->size == 1 || (routing->kind == ROUTING_LINEAR && power_of_two);
}
