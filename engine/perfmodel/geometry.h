/* One way to lay a run over a cluster, and the traffic that it makes of a workload. Pure. */
#ifndef EVENARM_ENGINE_PERFMODEL_GEOMETRY_H
#define EVENARM_ENGINE_PERFMODEL_GEOMETRY_H

#include "engine/graph/graph.h"
#include "engine/perfmodel/pilot.h"

struct geometry {
    uint32_t nodes;
    uint32_t ranks;      /* in all */
    uint32_t threads;    /* of each rank */
    uint32_t partitions; /* of each rank */
    enum routing_kind routing;
    const struct layout *layout;
};

uint32_t geometry_world(const struct geometry *geometry);
uint32_t geometry_ranks_per_node(const struct geometry *geometry);
const char *geometry_routing_name(const struct geometry *geometry);

/* Whether every gate gives each partition just one partner. */
bool geometry_is_paired(const struct geometry *geometry);

/* The geometry in which a pilot ran. */
struct geometry geometry_of_pilot(const struct pilot *pilot);

/* Expected values, summed over the world and the circuit. */
struct traffic {
    double partners;   /* that a partition can have at one gate */
    double busy_steps; /* of a partition that holds any row */
    double batches;    /* of offers, from one partition to another */
    double occupied_slots;
    double offer_bytes; /* of one */
    double row_bytes;   /* of one, with its head, at the peak */
};

struct traffic traffic_of(const struct workload *work, const struct geometry *geometry);

#endif
