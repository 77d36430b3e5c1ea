#include "engine/perfmodel/workload.h"

#include "engine/terms/site_map.h"

#include <math.h>

const struct coefficients coefficients_shipped = {
#define COEFFICIENT(name, value, kind, unit, meaning) .name = (value),
#include "engine/perfmodel/coefficients.def"
#undef COEFFICIENT
};

double bound_factor(enum bound bound, double range)
{
    return pow(range, (double)bound - BOUND_LIKELY);
}

void profile_add(struct profile *profile, double items)
{
    if (items < 1)
        return;
    size_t bin = (size_t)fmin(3 * log2(items), PROFILE_BINS - 1);
    profile->gates[bin]++;
    profile->items[bin] += items;
}

static double total_items(const struct profile *profile)
{
    double total = 0;
    for (size_t bin = 0; bin < PROFILE_BINS; bin++)
        total += profile->items[bin];
    return total;
}

struct profile profile_stretch(const struct profile *profile, double gate_factor, double items)
{
    struct profile stretched = {0};
    double total = total_items(profile);
    for (size_t bin = 0; total > 0 && items > 0 && bin < PROFILE_BINS; bin++) {
        stretched.gates[bin] = profile->gates[bin] * gate_factor;
        stretched.items[bin] = profile->items[bin] * items / total;
    }
    return stretched;
}

double profile_occupied(const struct profile *profile, double cells)
{
    double occupied = 0;
    for (size_t bin = 0; bin < PROFILE_BINS; bin++) {
        double gates = profile->gates[bin];
        if (gates > 0)
            occupied += gates * cells * (1 - pow(1 - 1 / cells, profile->items[bin] / gates));
    }
    return occupied;
}

double profile_fullest_cell(double items, double cells)
{
    double mean = items / cells;
    return fmin(items, mean + sqrt(2 * mean * log(cells)));
}

double profile_imbalance(const struct profile *profile, double cells)
{
    double fullest = 0;
    for (size_t bin = 0; bin < PROFILE_BINS; bin++) {
        double gates = profile->gates[bin];
        if (gates > 0)
            fullest += gates * profile_fullest_cell(profile->items[bin] / gates, cells);
    }
    return fullest > 0 ? fullest * cells / total_items(profile) : 1;
}

double profile_share_below(const struct profile *profile, double items)
{
    double below = 0;
    for (size_t bin = 0; bin < PROFILE_BINS; bin++)
        if (profile->items[bin] < items * profile->gates[bin])
            below += profile->items[bin];
    return below > 0 ? below / total_items(profile) : 0;
}

double workload_words(const struct workload *work, enum count sites)
{
    return (double)site_map_words((uint32_t)work->counts[sites]);
}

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

uint32_t geometry_teams(const struct geometry *geometry, enum core_operation operation)
{
    return core_is_replay(operation) && geometry->ranks == 1 && geometry->threads > 1 ? 2 : 1;
}

bool geometry_is_paired(const struct geometry *geometry)
{
    struct routing routing;
    struct error unused; /* the name is a valid one */
    routing_init(&routing, geometry_routing_name(geometry), geometry_world(geometry), &unused);
    uint32_t offset = 0;
    return routing_offset(&routing, 0, &offset);
}

struct traffic workload_traffic(const struct workload *work, const struct geometry *geometry)
{
    double world = geometry_world(geometry);
    /* With linear routing in a world that is no power of two, a gate spreads a partition's buckets
     * unevenly over a few others. That fills as many slots as two equal shares, in any world. */
    double peers = geometry->routing == ROUTING_SCATTER ? world : 2;
    if (geometry_is_paired(geometry))
        peers = 1;
    struct row_format format = {.words = (size_t)workload_words(work, COUNT_PEAK_SITES)};
    return (struct traffic){
        .peers = peers,
        .batches = profile_occupied(&work->offers, world * peers),
        .slots = work->counts[COUNT_LAYERS] * world * world,
        .occupied_slots = profile_occupied(&work->endpoints, world * peers),
        .offer_bytes = (double)offer_bytes(format) + OFFER_REPLY_BYTES,
    };
}
