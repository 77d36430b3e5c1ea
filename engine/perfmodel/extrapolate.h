/* The whole workload of a run that was not made, from those of pilots below it. Pure. */
#ifndef EVENARM_ENGINE_PERFMODEL_EXTRAPOLATE_H
#define EVENARM_ENGINE_PERFMODEL_EXTRAPOLATE_H

#include "engine/perfmodel/growth.h"
#include "engine/perfmodel/pilot.h"

enum {
    EXTRAPOLATE_MAX_PILOTS = 48
};

/* At least three pilots, harshest first. */
struct evidence {
    const struct problem *problem;
    double rotations; /* among its gates */
    const struct pilot *pilots;
    const double *positions; /* of each, as in a struct growth_point */
    size_t count;
    bool by_weight;
};

/* Fills one workload for each outlook with what a run at `position` would count. */
void outlooks_foresee(const struct evidence *evidence, double position, struct workload *outlooks);

#endif
