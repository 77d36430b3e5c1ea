#include "engine/perfmodel/profile.h"

#include <math.h>
#include <stddef.h>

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

struct profile profile_stretch(const struct profile *profile, double more_gates, double items)
{
    struct profile stretched = {0};
    double total = total_items(profile);
    for (size_t bin = 0; total > 0 && items > 0 && bin < PROFILE_BINS; bin++) {
        stretched.gates[bin] = profile->gates[bin] * more_gates;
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

double fullest_cell(double items, double cells)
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
            fullest += gates * fullest_cell(profile->items[bin] / gates, cells);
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
