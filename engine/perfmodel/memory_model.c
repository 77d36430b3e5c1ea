/* The memory of a run. From each size that the last pilot measured, the part that depends on the
 * geometry is subtracted. The rest is scaled by the counts, and the part for the run's geometry is
 * added from the sizes of the engine's structures. */
#include "engine/perfmodel/model.h"

#include "engine/blocks/blocks.h"
#include "engine/graph/comm_plan.h"
#include "engine/graph/prune.h"

#include <math.h>

enum {
    UNMODELLED_BYTES = 64 << 10 /* small blocks that only the high end allows for */
};

/* A workload in a geometry: the last pilot's (`from` below) or the run's (`to`). */
struct placed_workload {
    const struct workload *work;
    const double *counts;
    const struct geometry *geometry;
    struct traffic traffic;
    double world;
    double rows;      /* the most at once, and at least 1 */
    double row_bytes; /* of one, at that time */
};

static struct placed_workload place(const struct workload *work, const struct geometry *geometry)
{
    return (struct placed_workload){
        .work = work,
        .counts = work->counts,
        .geometry = geometry,
        .traffic = workload_traffic(work, geometry),
        .world = geometry_world(geometry),
        .rows = fmax(work->counts[COUNT_MOST_ROWS], 1),
        .row_bytes = term_table_row_bytes(workload_words(work, COUNT_PEAK_SITES)),
    };
}

/* The mean capacity of a block that has grown to hold `bytes`, over `bytes`. */
static double slack(double bytes)
{
    size_t size = (size_t)fmin(fmax(bytes, 64), 1e15);
    return (1 + (double)mem_block_room(size) / (double)size) / 2;
}

/* What is allocated for `bytes` that are spread over one growing block on each partition. */
static double in_blocks(const struct placed_workload *run, double bytes)
{
    return bytes * slack(bytes / run->world);
}

static double growth(const struct placed_workload *from, const struct placed_workload *to,
                     enum count kind)
{
    return to->counts[kind] / fmax(from->counts[kind], 1);
}

/* The buffers for the offers of the largest step, on all ranks. Each thread holds those of two
 * partitions. Unless one rank pairs its partitions, the exchange holds all offers again, and MPI's
 * send and receive buffers hold those that change ranks. */
static double offer_buffer_bytes(const struct placed_workload *run)
{
    const struct geometry *geometry = run->geometry;
    bool paired = geometry_is_paired(geometry);
    double offers = run->counts[COUNT_MOST_OFFERS];
    double width = run->traffic.offer_bytes;
    double held = fmin(2.0 * geometry->threads / geometry->partitions, 1);
    double bytes = held * in_blocks(run, offers * (width + THREAD_SCRATCH_INDEX_BYTES));
    if (geometry->ranks > 1 || !paired)
        bytes += in_blocks(run, offers * (width + PARTITION_SCRATCH_INDEX_BYTES));
    if (geometry->ranks > 1)
        bytes += 2 * offers * width * (paired ? 1 : 1 - 1.0 / geometry->ranks);
    return bytes;
}

/* The part of the tape that depends on the geometry: its entries and their slots. */
static double tape_frame_bytes(const struct placed_workload *run)
{
    const double *counts = run->counts;
    double taped = counts[COUNT_ROTATIONS] / fmax(counts[COUNT_STEPS], 1);
    double entries = profile_occupied(&run->work->rows, run->world);
    double batches = run->traffic.batches;
    /* A batch that has none coming back still takes a slot on both partitions' tapes. */
    double slots = batches * (1 + batches / fmax(counts[COUNT_OFFERS], 1));
    return taped * (entries * TAPE_ENTRY_BYTES + slots * sizeof(struct slot));
}

static double term_table_bytes(const struct pilot_series *series,
                               const struct placed_workload *from, const struct placed_workload *to)
{
    const struct pilot *pilot = pilot_series_last(series);
    double columns = pilot->columns * growth(from, to, COUNT_SITES); /* one bit for each row */
    double indices = pilot->term_table_bytes - in_blocks(from, from->rows * from->row_bytes);
    double index_width = fmax(indices / from->rows, 0) + (columns - pilot->columns) / 8;
    double each_partition = COLUMN_ALIGN_BYTES * columns + series->coef->partition_bytes;
    return in_blocks(to, to->rows * to->row_bytes) + to->rows * index_width +
           fmin(to->world, to->rows) * each_partition;
}

static double tape_bytes(const struct pilot *pilot, const struct placed_workload *from,
                         const struct placed_workload *to)
{
    double held = fmax(pilot->scratch_bytes - offer_buffer_bytes(from), 0);
    double contents = fmax(held / slack(held / from->world) - tape_frame_bytes(from), 0);
    /* The contents are partly endpoints, which grow with the offers, and partly sets of rows. */
    double scale = sqrt(growth(from, to, COUNT_OFFERS) * growth(from, to, COUNT_ROW_STEPS));
    return in_blocks(to, contents * scale + tape_frame_bytes(to));
}

/* One rank's communication plan and buffers for the largest layer of a replay. */
static double comm_plan_bytes(const struct placed_workload *run, enum core_operation operation)
{
    const struct geometry *geometry = run->geometry;
    double width = (double)graph_node_bytes(operation == CORE_GRADIENT);
    double endpoints = profile_fullest_cell(run->counts[COUNT_MOST_ENDPOINTS], run->world);
    double slots = geometry->partitions * fmin(endpoints, run->world);
    double bytes = slots * sizeof(struct local_pair);
    if (geometry->ranks > 1)
        bytes +=
            2 * slots * sizeof(struct remote_slot) + 2 * geometry->partitions * endpoints * width;
    /* These blocks are reserved in one call, so they have the most spare capacity, not the mean. */
    return bytes * (2 * slack(bytes) - 1) + slots * sizeof(double) +
           run->world * (sizeof(struct slot) + sizeof(size_t));
}

/* The doubles that a replay holds. */
static double replay_values(const struct placed_workload *run, enum core_operation operation)
{
    double nodes = run->counts[COUNT_NODES];
    return fmax(operation == CORE_ENERGY ? nodes : 2 * nodes + run->counts[COUNT_SCALINGS], 1);
}

static void add_graph(struct memory_use *use, const struct placed_workload *run)
{
    const struct layout *layout = run->geometry->layout;
    use->layer_cores = run->counts[COUNT_LAYERS] * run->world;
    use->slots = run->traffic.slots;
    double records = layout->records_every_slot ? use->slots : use->occupied_slots;
    use->layer_core_bytes = use->layer_cores * (double)layout->core_width;
    use->slot_record_bytes = records * (double)layout->record_width;
    use->exchange_layout_bytes = records * (double)layout->exchange_width;
    use->graph_bytes = run->counts[COUNT_PAYLOAD_BYTES] + use->layer_core_bytes +
                       use->slot_record_bytes + use->exchange_layout_bytes;
}

static void add_peaks(struct memory_use *use, const struct pilot_series *series,
                      const struct placed_workload *to)
{
    const struct pilot *pilot = pilot_series_last(series);
    const struct placed_workload from = place(&pilot->work, &pilot->spec.geometry);
    const bool *wanted = series->options.task.operations;
    double share = profile_fullest_cell(to->rows, to->geometry->ranks) / to->rows;
    double forward = term_table_bytes(series, &from, to) + offer_buffer_bytes(to);
    double packed = to->rows * packing_for((uint32_t)to->counts[COUNT_PEAK_SITES]).bytes;
    use->most_bytes = use->peak_bytes[CORE_PROPAGATE] =
        blocks_are_faster(series->problem) ? share * packed + 3e5 + fmin(200 * to->rows, 1e6)
                                           : share * forward;
    if (!wanted[CORE_BUILD_GRAPH])
        return;
    /* The tape is longest at the last gate. While the graph grows, each partition's tape shrinks,
     * on average to three quarters of TAPE_SHRINK_BYTES. */
    double tape = tape_bytes(pilot, &from, to);
    double backward = fmin(tape, to->world * 0.75 * TAPE_SHRINK_BYTES) + use->operator_bytes +
                      in_blocks(to, to->rows * PRUNER_ROW_BYTES) +
                      in_blocks(to, to->counts[COUNT_PAYLOAD_BYTES]) +
                      in_blocks(to, use->layer_core_bytes) + in_blocks(to, use->slot_record_bytes) +
                      in_blocks(to, use->exchange_layout_bytes);
    use->most_bytes = use->peak_bytes[CORE_BUILD_GRAPH] = share * fmax(forward + tape, backward);
    double held = share * (use->operator_bytes + use->graph_bytes);
    for (enum core_operation i = CORE_ENERGY; i < CORE_OPERATION_COUNT; i++) {
        if (!wanted[i])
            continue;
        double values = fmax(pilot->peak_bytes[i] - comm_plan_bytes(&from, i), 0) *
                        replay_values(to, i) / replay_values(&from, i);
        use->peak_bytes[i] = share * values + comm_plan_bytes(to, i);
        use->most_bytes = fmax(use->most_bytes, held + use->peak_bytes[i]);
    }
}

struct memory_use memory_model_predict(const struct pilot_series *series, enum bound bound,
                                       const struct geometry *geometry, double occupied_slots)
{
    const struct placed_workload run = place(&series->workloads[bound], geometry);
    /* All partitions grow their blocks at about the same gates, so their spare capacity does not
     * average out, and even exact counts leave a range. */
    double factor = bound_factor(bound, series->coef->memory_range);
    if (occupied_slots < 0)
        occupied_slots = fmin(round(run.traffic.occupied_slots * factor),
                              fmin(run.counts[COUNT_ENDPOINTS], run.traffic.slots));
    double final_row_bytes = term_table_row_bytes(workload_words(run.work, COUNT_SITES));
    struct memory_use use = {
        .occupied_slots = occupied_slots,
        .operator_bytes =
            run.counts[COUNT_TERMS] * final_row_bytes + run.world * sizeof(struct term_table),
    };
    add_graph(&use, &run);
    add_peaks(&use, series, &run);
    double unmodelled = bound == BOUND_HIGH ? UNMODELLED_BYTES : 0;
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        use.peak_bytes[i] = use.peak_bytes[i] * factor + unmodelled;
    use.most_bytes = use.most_bytes * factor + unmodelled;
    return use;
}
