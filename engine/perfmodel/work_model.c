/* The work of each operation: a sum of counts, each times a cost from coefficients.def. */
#include "engine/perfmodel/workload.h"

/* The share of a cold cost that applies. The ranks of a node share its last-level cache. */
static double coldness(const struct coefficients *coef, double bytes,
                       const struct geometry *geometry)
{
    return saturation(bytes / geometry->nodes, coef->cold_bytes);
}

static double row_coldness(const struct coefficients *coef, const struct workload *work,
                           const struct geometry *geometry)
{
    double row_bytes =
        term_table_row_bytes(workload_words(work, COUNT_PEAK_SITES)) + coef->index_row_bytes;
    return coldness(coef, work->counts[COUNT_MOST_ROWS] * row_bytes, geometry);
}

static double node_bytes(const struct workload *work, enum core_operation operation)
{
    return work->counts[COUNT_NODES] * (double)graph_node_bytes(operation == CORE_GRADIENT);
}

static double endpoint_work(const struct coefficients *coef, enum core_operation operation)
{
    return operation == CORE_ENERGY ? coef->energy_endpoint : coef->gradient_endpoint;
}

/* The unit for finding a layer's endpoints, which costs the same in each pass over the graph. */
static double pass_work(const struct coefficients *coef, enum core_operation operation)
{
    return (operation == CORE_ENERGY ? 1 : 2) * coef->energy_endpoint;
}

double work_in_cache(const struct coefficients *coef, const struct workload *work)
{
    return work->counts[COUNT_OFFERS] + work->counts[COUNT_ROW_STEPS] * coef->row_work +
           work->counts[COUNT_STEPS] * coef->step_work;
}

double work_in_blocks(const struct coefficients *coef, const struct workload *work)
{
    return work->counts[COUNT_OFFERS] * coef->block_offer +
           work->counts[COUNT_ROW_STEPS] * coef->block_row +
           work->counts[COUNT_STEPS] * coef->block_step;
}

struct work_units work_lower_bound(const struct coefficients *coef, const struct workload *work,
                                   const struct geometry *geometry, enum core_operation operation)
{
    const double *counts = work->counts;
    double indices = counts[COUNT_ENDPOINTS] + counts[COUNT_SCALINGS];
    if (core_is_replay(operation)) {
        double cold = coldness(coef, node_bytes(work, operation), geometry);
        double shared =
            indices * (1 + coef->cold_endpoint * cold) + counts[COUNT_NODES] * coef->node;
        double serial = geometry->ranks * (counts[COUNT_LAYERS] * coef->layer + coef->replay_start);
        return (struct work_units){.shared = endpoint_work(coef, operation) * shared,
                                   .serial = pass_work(coef, operation) * serial};
    }
    double steps = counts[COUNT_STEPS] * coef->step_work;
    double shared = (work_in_cache(coef, work) - steps) *
                    (1 + coef->cold_offer * row_coldness(coef, work, geometry));
    if (operation == CORE_BUILD_GRAPH)
        shared += counts[COUNT_OFFERS] * coef->taped_offer + indices * coef->kept_index;
    return (struct work_units){.shared = shared, .serial = geometry->ranks * steps};
}

static void add_step_traffic(struct work_units *units, const struct coefficients *coef,
                             const struct workload *work, const struct geometry *geometry,
                             enum core_operation operation)
{
    const double *counts = work->counts;
    const struct layout *layout = geometry->layout;
    struct traffic traffic = workload_traffic(work, geometry);
    double world = geometry_world(geometry);
    double cold = row_coldness(coef, work, geometry);
    /* A pair of partitions on one rank bypasses the exchange. A pair on two ranks needs no sort,
     * but its offers leave the cache, which costs about half as much. */
    bool paired = geometry_is_paired(geometry);
    double exchanged = paired ? 1 - 1.0 / geometry->ranks : 1;
    double sorted = counts[COUNT_OFFERS] * (paired ? exchanged / 2 : 1);
    units->shared += sorted * coef->sorted_offer * (1 + coef->cold_offer * cold) +
                     counts[COUNT_STEPS] * world * exchanged * coef->exchange_visit +
                     profile_occupied(&work->offers, world) * coef->cold_visit * cold +
                     traffic.batches * coef->batch;
    if (operation != CORE_BUILD_GRAPH)
        return;
    units->shared += traffic.batches * coef->taped_batch;
    units->serial += counts[COUNT_ROTATIONS] * world * coef->pruned_visit;
    if (layout->records_every_slot)
        units->record_bytes =
            traffic.slots * (double)(layout->record_width + layout->exchange_width);
}

static void add_layer_traffic(struct work_units *units, const struct coefficients *coef,
                              const struct workload *work, const struct geometry *geometry,
                              enum core_operation operation)
{
    struct traffic traffic = workload_traffic(work, geometry);
    double unit = endpoint_work(coef, operation);
    double endpoints = work->counts[COUNT_ENDPOINTS];
    double early = endpoints *
                   saturation(traffic.occupied_slots * coef->early_count, endpoints + 1) *
                   saturation(node_bytes(work, operation) / geometry->ranks, coef->early_bytes);
    units->shared *= 1 + coef->remote_endpoint * (1 - 1.0 / geometry->ranks);
    units->shared += unit * early * coef->early_endpoint;

    double world = geometry_world(geometry);
    double visits = profile_occupied(&work->endpoints, world);
    double crowded = visits * saturation(geometry->partitions, coef->crowded_partitions);
    double serial = traffic.occupied_slots * coef->occupied_slot + crowded * coef->crowded_visit;
    /* A layout that stores the exchange skips the records of a partition without endpoints. */
    if (geometry->layout->records_every_slot)
        serial += (geometry->layout->exchange_width > 0 ? visits * world : traffic.slots) *
                  coef->scanned_slot;
    double layers = work->counts[COUNT_LAYERS] * geometry->ranks;
    if (geometry->threads / geometry_teams(geometry, operation) > 1 && layers > 0)
        serial += layers * saturation(endpoints / layers, THREAD_POOL_WORK_TO_SHARE) *
                  coef->threaded_layer;
    units->serial += pass_work(coef, operation) * serial;
}

struct work_units work_of_operation(const struct coefficients *coef, const struct workload *work,
                                    const struct geometry *geometry, enum core_operation operation)
{
    struct work_units units = work_lower_bound(coef, work, geometry, operation);
    if (core_is_replay(operation))
        add_layer_traffic(&units, coef, work, geometry, operation);
    else
        add_step_traffic(&units, coef, work, geometry, operation);
    return units;
}

double work_of_run(const struct coefficients *coef, const struct workload *work,
                   const struct geometry *geometry, struct task task)
{
    double total = 0;
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!task.operations[i])
            continue;
        if (i == CORE_PROPAGATE && task.in_blocks) {
            total += work_in_blocks(coef, work);
            continue;
        }
        struct work_units units = work_of_operation(coef, work, geometry, i);
        total += units.shared + units.serial + units.record_bytes * coef->record_byte;
    }
    return total;
}

double work_of_pilot(const struct coefficients *coef, const struct workload *work,
                     const struct geometry *geometry, struct task task)
{
    task.operations[CORE_PROPAGATE] = !task.operations[CORE_BUILD_GRAPH];
    return work_of_run(coef, work, geometry, task);
}
