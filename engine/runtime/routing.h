/* Which partition owns a term.
 *
 * A term's tag is a 32-bit hash that is linear over GF(2): tag(GM) = tag(G) ^ tag(M). Its lowest
 * bit is no part of the hash (see struct row_head), and the owner depends on the others alone. */
#ifndef EVENARM_ENGINE_RUNTIME_ROUTING_H
#define EVENARM_ENGINE_RUNTIME_ROUTING_H

#include "schemas/util/error.h"
#include "schemas/util/random.h"

enum routing_kind {
    ROUTING_SCATTER,
    ROUTING_LINEAR,
};

struct routing {
    enum routing_kind kind;
    uint32_t size;        /* P */
    uint32_t bucket_bits; /* linear: the tag's top bits, with 2^bits >= 64 P */
};

bool routing_init(struct routing *routing, const char *name, uint32_t size, struct error *error);
const char *routing_name(const struct routing *routing);

static inline uint32_t routing_owner(const struct routing *routing, uint32_t tag)
{
    if (routing->kind == ROUTING_SCATTER)
        return (uint32_t)(random_mix(tag >> 1U) >> 32U) % routing->size;
    uint64_t bucket = tag >> (32 - routing->bucket_bits);
    return (uint32_t)(bucket * routing->size >> routing->bucket_bits);
}

/* True if a gate with this tag makes each partition p exchange terms with p ^ *offset only. */
bool routing_offset(const struct routing *routing, uint32_t gate_tag, uint32_t *offset);

#endif
