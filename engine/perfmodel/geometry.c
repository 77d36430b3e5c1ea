#include "engine/perfmodel/geometry.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLED_GATES = 16
};

uint32_t geometry_world(const struct geometry *geometry)
{
    return geometry->ranks * geometry->partitions;
}

uint32_t geometry_ranks_per_node(const struct geometry *geometry)
{
    return (geometry->ranks + geometry->nodes - 1) / geometry->nodes;
}

const char *geometry_routing_name(const struct geometry *geometry)
{
    return routing_name(&(struct routing){.kind = geometry->routing});
}

static struct routing routing_of(const char *name, uint32_t world)
{
    struct routing routing;
    struct error unused; /* the names are the core's own */
    routing_init(&routing, name, world, &unused);
    return routing;
}

bool geometry_is_paired(const struct geometry *geometry)
{
    struct routing routing = routing_of(geometry_routing_name(geometry), geometry_world(geometry));
    uint32_t offset = 0;
    return routing_offset(&routing, 0, &offset);
}

struct geometry geometry_of_pilot(const struct pilot *pilot)
{
    uint32_t partitions = pilot->order.partitions;
    return (struct geometry){
        1, 1, 1, partitions, routing_of(pilot->order.routing, partitions).kind, &layout_sparse};
}

/* Takes the buckets of some partitions through random gates, and counts where they arrive. A
 * partner that gets a sliver counts for little: this is the number of equal shares that collide as
 * often. */
static double count_linear_partners(uint32_t world)
{
    struct routing routing = routing_of("linear", world);
    uint32_t shift = 32 - routing.bucket_bits;
    uint32_t length = (1U << routing.bucket_bits) / world; /* under 128 */
    uint64_t seed = world;
    double partners = 0;
    for (size_t gate = 0; gate < SAMPLED_GATES; gate++) {
        uint32_t tag = (uint32_t)random_next(&seed);
        uint64_t first = (random_next(&seed) % world << routing.bucket_bits) / world;
        double collisions = 0;
        for (uint32_t i = 0; i < length; i++)
            for (uint32_t j = 0; j < length; j++)
                collisions += routing_owner(&routing, (uint32_t)(first + i) << shift ^ tag) ==
                              routing_owner(&routing, (uint32_t)(first + j) << shift ^ tag);
        partners += length * length / collisions / SAMPLED_GATES;
    }
    return partners;
}

struct traffic traffic_of(const struct workload *work, const struct geometry *geometry)
{
    uint32_t world = geometry_world(geometry);
    double partners = geometry_is_paired(geometry)           ? 1
                      : geometry->routing == ROUTING_SCATTER ? world
                                                             : count_linear_partners(world);
    return (struct traffic){
        .partners = partners,
        .busy_steps = profile_occupied(&work->rows, world),
        .batches = profile_occupied(&work->offers, world * partners),
        .occupied_slots = profile_occupied(&work->endpoints, world * partners),
        .offer_bytes = work->peak_words * sizeof(uint64_t) + sizeof(struct offer),
        .row_bytes = term_table_row_bytes(work->peak_words),
    };
}
