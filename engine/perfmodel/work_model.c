/* The weights are rounded from a least-squares fit to measured runs, which
 * docs/performance/planning.md describes. A *visit* is one partition at one gate or layer. */
#include "engine/perfmodel/work_model.h"

#include <math.h>

/* Propagation. Weights that are "cold" apply as far as the terms have outgrown the caches. */
#define COLD_WORK 1.2
#define SORTED_OFFER 0.5  /* more, if it has to be sorted by its owner */
#define COUPLED_VISIT 0.2 /* by a partition whose one partner is on its rank */
#define POSTED_VISIT 2.2  /* by any other */
#define BUSY_VISIT 0.4    /* more, if it has rows */
#define COLD_VISIT 170    /* more, if it has offers */
#define BATCH 2.6
#define INDEX_ROW_BYTES 25 /* about what the columns and the table add to a row */

/* Writing the tape and sieving it. */
#define TAPED_OFFER 0.18
#define KEPT_INDEX 0.16
#define COLD_KEPT_INDEX 0.08
#define SIEVED_VISIT 7.5
#define TAPED_VISIT 3.3
#define COLD_TAPED_VISIT 36
#define TAPED_BATCH 1.4
#define RECORD_BYTE 0.02 /* for budgets only; times take the machine's own price */

/* Replay, in endpoints. "Cold" is here about the nodes. */
#define ENERGY_ENDPOINT 0.04
#define GRADIENT_ENDPOINT 0.1
#define COLD_ENDPOINT 7.6
#define EARLY_ENDPOINT 2.4 /* more, among a slot's first, which prefetching comes too late for */
#define EARLY_ENDPOINTS 90
#define LINKED_ENDPOINT 0.5 /* this share more, if it faces another rank */
#define NODE 3.3
#define SLOT 9.5
#define SCANNED_SLOT 2.4
#define LAYER 50
#define SHARED_LAYER 4000 /* more, to hand it out among threads */
#define CROWDED_VISIT 210 /* as far as a rank's partitions push each other out of the caches */
#define REPLAY_START 4000

/* Where half of the cold, early and crowded weights apply. */
#define COLD_BYTES 130e6
#define EARLY_BYTES 0.8e6
#define CROWDED_PARTITIONS 480

/* Rises from 0 towards 1. */
static double saturation(double amount, double half)
{
    return amount / (amount + half);
}

/* A node's ranks share its largest cache. */
static double coldness(double bytes, const struct geometry *geometry)
{
    return saturation(bytes / geometry->nodes, COLD_BYTES);
}

static double terms_coldness(const struct workload *work, const struct geometry *geometry)
{
    return coldness(work->counts[COUNT_MOST_ROWS] *
                        (term_table_row_bytes(work->peak_words) + INDEX_ROW_BYTES),
                    geometry);
}

static double node_bytes(const struct workload *work, enum core_operation operation)
{
    return work->counts[COUNT_NODES] * (operation == CORE_ENERGY ? 1.0 : 2.0) * sizeof(double);
}

static double endpoint_weight(enum core_operation operation)
{
    return operation == CORE_ENERGY ? ENERGY_ENDPOINT : GRADIENT_ENDPOINT;
}

struct work_units work_model_lower_bound(const struct workload *work,
                                         const struct geometry *geometry,
                                         enum core_operation operation)
{
    const double *counts = work->counts;
    double indices = counts[COUNT_ENDPOINTS] + counts[COUNT_SCALINGS];
    if (core_is_replay(operation)) {
        double cold = coldness(node_bytes(work, operation), geometry);
        double weight = endpoint_weight(operation);
        return (struct work_units){
            .shared = weight * (indices * (1 + COLD_ENDPOINT * cold) + counts[COUNT_NODES] * NODE),
            .serial = weight * geometry->ranks * (counts[COUNT_LAYERS] * LAYER + REPLAY_START)};
    }
    double cold = terms_coldness(work, geometry);
    double steps = counts[COUNT_STEPS] * STEP_WORK;
    struct work_units units = {.shared = (workload_work(counts) - steps) * (1 + COLD_WORK * cold),
                               .serial = geometry->ranks * steps};
    if (operation == CORE_BUILD_GRAPH)
        units.shared +=
            counts[COUNT_OFFERS] * TAPED_OFFER + indices * (KEPT_INDEX + COLD_KEPT_INDEX * cold);
    return units;
}

static double slots_of(const struct workload *work, const struct geometry *geometry)
{
    double world = geometry_world(geometry);
    return geometry->layout->records_every_slot ? work->counts[COUNT_LAYERS] * world * world : 0;
}

static void add_gates(struct work_units *units, const struct workload *work,
                      const struct geometry *geometry, bool taped)
{
    const double *counts = work->counts;
    struct traffic traffic = traffic_of(work, geometry);
    double world = geometry_world(geometry);
    double cold = terms_coldness(work, geometry);
    double offering = profile_occupied(&work->offers, world);
    bool paired = geometry_is_paired(geometry);
    double posted = paired ? 1 - 1.0 / geometry->ranks : 1;
    /* A gate whose partners are on other ranks sorts nothing, but it cannot keep a couple in the
     * cache either. */
    double sorted = paired ? posted / 2 : 1;
    units->shared +=
        counts[COUNT_OFFERS] * sorted * SORTED_OFFER * (1 + COLD_WORK * cold) +
        counts[COUNT_STEPS] * world * (posted * POSTED_VISIT + (1 - posted) * COUPLED_VISIT) +
        traffic.busy_steps * BUSY_VISIT + offering * COLD_VISIT * cold + traffic.batches * BATCH;
    if (!taped)
        return;
    const struct layout *layout = geometry->layout;
    units->shared +=
        offering * (TAPED_VISIT + COLD_TAPED_VISIT * cold) + traffic.batches * TAPED_BATCH;
    units->serial += counts[COUNT_TURNS] * world * SIEVED_VISIT;
    units->record_bytes =
        slots_of(work, geometry) * (double)(layout->record_width + layout->exchange_width);
}

static double shared_layers(const struct workload *work, const struct geometry *geometry)
{
    double layers = work->counts[COUNT_LAYERS] * geometry->ranks;
    double endpoints = work->counts[COUNT_ENDPOINTS] / fmax(layers, 1);
    return geometry->threads > 1 ? layers * saturation(endpoints, THREAD_POOL_WORK_TO_SHARE) : 0;
}

static void add_layers(struct work_units *units, const struct workload *work,
                       const struct geometry *geometry, enum core_operation operation)
{
    double world = geometry_world(geometry);
    double occupied = traffic_of(work, geometry).occupied_slots;
    double busy = profile_occupied(&work->endpoints, world);
    double crowded = saturation(geometry->partitions, CROWDED_PARTITIONS);
    double endpoints = work->counts[COUNT_ENDPOINTS];
    double early = endpoints * saturation(occupied * EARLY_ENDPOINTS, endpoints + 1);
    /* A layout that keeps the exchange knows when a partition has nothing in a layer. */
    double scanned = slots_of(work, geometry);
    if (scanned > 0 && geometry->layout->exchange_width > 0)
        scanned = busy * world;
    double weight = endpoint_weight(operation);
    units->shared *= 1 + LINKED_ENDPOINT * (1 - 1.0 / geometry->ranks);
    units->shared += weight * early * EARLY_ENDPOINT *
                     saturation(node_bytes(work, operation) / geometry->ranks, EARLY_BYTES);
    units->serial += weight * (shared_layers(work, geometry) * SHARED_LAYER + occupied * SLOT +
                               busy * CROWDED_VISIT * crowded + scanned * SCANNED_SLOT);
}

struct work_units work_model_predict(const struct workload *work, const struct geometry *geometry,
                                     enum core_operation operation)
{
    struct work_units units = work_model_lower_bound(work, geometry, operation);
    if (core_is_replay(operation))
        add_layers(&units, work, geometry, operation);
    else
        add_gates(&units, work, geometry, operation == CORE_BUILD_GRAPH);
    return units;
}

double work_of_run(const struct workload *work, const struct geometry *geometry, struct task task)
{
    double total = 0;
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        struct work_units units =
            task.operations[i] ? work_model_predict(work, geometry, i) : (struct work_units){0};
        total += units.shared + units.serial + units.record_bytes * RECORD_BYTE;
    }
    return total;
}

double work_of_pilot(const struct workload *work, const struct geometry *geometry, struct task task)
{
    task.operations[CORE_PROPAGATE] = !task.operations[CORE_BUILD_GRAPH];
    return work_of_run(work, geometry, task);
}
