/* The memory of a run. From each size that the last pilot measured, the part that depends on the
 * geometry is subtracted. The rest is scaled by the counts, and the part for the run's geometry is
 * added from the sizes of the engine's structures. */
#include "engine/perfmodel/model.h"

#include "engine/graph/comm_plan.h"
#include "engine/perfmodel/block_model.h"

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

/* The mean capacity of a block that grows by mem_block_reserve_closely(), over its contents. */
#define CLOSE_SLACK (1 + 0.5 / MEM_CLOSE_SHARE)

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
    double contents = fmax(held / CLOSE_SLACK - tape_frame_bytes(from), 0);
    /* The endpoints grow with the offers. With Clifford gates, there are sets of rows too. */
    double scale = growth(from, to, COUNT_OFFERS);
    if (from->counts[COUNT_ROTATIONS] < from->counts[COUNT_STEPS])
        scale = sqrt(scale * growth(from, to, COUNT_ROW_STEPS));
    return CLOSE_SLACK * (contents * scale + tape_frame_bytes(to));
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
    bytes = bytes * (2 * slack(bytes) - 1) + slots * sizeof(double) +
            run->world * (sizeof(struct slot) + sizeof(size_t));
    return geometry->ranks == 1 ? 2 * bytes : bytes; /* one rank replays two halves */
}

/* The doubles that a replay holds. */
static double replay_values(const struct placed_workload *run, enum core_operation operation)
{
    double nodes = run->counts[COUNT_NODES];
    if (run->geometry->ranks == 1)
        nodes += run->counts[COUNT_MIDDLE_NODES];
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

/* What a run with checkpoints holds on the fullest rank, besides the operator that it keeps. */
struct segment_sizes {
    double share;      /* of that rank in the sums over all ranks that follow */
    double checkpoint; /* one */
    double forward;    /* the term tables and offer buffers */
    double tape;       /* of all segments */
    double graph;      /* of all segments, with the values that a gradient saves */
    double spare;      /* that the tapes can keep while a graph is built */
    double nodes;      /* the sources, sinks, nodes and slopes of one segment */
};

static struct segment_sizes size_segments(const struct memory_use *use,
                                          const struct placed_workload *run)
{
    /* The cuts are densest where the operator is largest. */
    const struct profile *rows = &run->work->rows;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < PROFILE_BINS; i++) {
        sum += rows->items[i];
        squares += rows->items[i] * rows->items[i] / fmax(rows->gates[i], 1);
    }
    /* Every row at a cut is a sink, so little is pruned. An offer gives at least one endpoint. */
    double unpruned = fmax(run->counts[COUNT_OFFERS] * run->counts[COUNT_ROTATIONS] /
                               fmax(run->counts[COUNT_STEPS] * run->counts[COUNT_ENDPOINTS], 1),
                           1);
    double saved = run->counts[COUNT_SCALINGS] * sizeof(double);
    size_t node = sizeof(struct graph_source) + sizeof(uint32_t) + 2 * graph_node_bytes(true);
    return (struct segment_sizes){
        .checkpoint = fmin(squares / fmax(sum, 1), run->rows) * (run->row_bytes + sizeof(double)) +
                      run->world * sizeof(struct term_table),
        .graph = unpruned * (use->graph_bytes + saved),
        .spare = run->world * 0.75 * TAPE_SHRINK_BYTES,
        .nodes = run->rows * (double)node,
    };
}

static double segment_peak(struct segment_sizes sizes, double checkpoints)
{
    double segments = checkpoints + 1;
    double tape = sizes.tape / segments;
    double backward = sizes.nodes + sizes.graph / segments + fmin(tape, sizes.spare);
    return sizes.share * fmax(sizes.forward + tape, backward);
}

/* The fewest checkpoints that fit `limit`, or else the number that needs the least. */
static double choose_checkpoints(struct segment_sizes sizes, double limit)
{
    double least = INFINITY;
    for (int count = 1; count <= CORE_MAX_CHECKPOINTS; count++) {
        double need = count * sizes.share * sizes.checkpoint + segment_peak(sizes, count);
        if (need <= limit)
            return count;
        if (need > least)
            return count - 1;
        least = need;
    }
    return CORE_MAX_CHECKPOINTS;
}

/* Replaces the peaks of a whole graph, if the task will have checkpoints. */
static void add_checkpoints(struct memory_use *use, const struct pilot_series *series,
                            struct segment_sizes sizes)
{
    const struct task *task = &series->options.task;
    double limit = (double)task->memory_limit;
    double count = fmax(task->checkpoints, 0);
    if (task->checkpoints == CORE_AUTO_CHECKPOINTS && limit > 0 && use->most_bytes > limit)
        count = choose_checkpoints(sizes, limit);
    use->checkpoints = fmin(count, fmax((double)series->problem->gate_count - 1, 0));
    if (use->checkpoints == 0)
        return;
    use->checkpoint_bytes = use->checkpoints * sizes.checkpoint;
    double held =
        sizes.share * (use->checkpoint_bytes + task->keeps_operator * use->operator_bytes);
    use->peak_bytes[CORE_BUILD_GRAPH] = held + sizes.share * sizes.forward;
    use->peak_bytes[CORE_ENERGY] = use->peak_bytes[CORE_GRADIENT] =
        segment_peak(sizes, use->checkpoints);
    use->most_bytes = held + use->peak_bytes[CORE_GRADIENT];
}

static void add_peaks(struct memory_use *use, const struct pilot_series *series, enum bound bound,
                      const struct placed_workload *to)
{
    const struct pilot *pilot = pilot_series_last(series);
    const struct placed_workload from = place(&pilot->work, &pilot->spec.geometry);
    const bool *wanted = series->options.task.operations;
    double share = profile_fullest_cell(to->rows, to->geometry->ranks) / to->rows;
    double tables = term_table_bytes(series, &from, to);
    double forward = tables + offer_buffer_bytes(to);
    use->most_bytes = use->peak_bytes[CORE_PROPAGATE] =
        series->options.task.in_blocks ? block_model_peak_bytes(series, bound, to->geometry)
                                       : share * forward;
    if (!wanted[CORE_BUILD_GRAPH])
        return;
    /* The tape is longest at the last gate. While the graph grows, each partition's tape shrinks,
     * on average to three quarters of TAPE_SHRINK_BYTES. */
    double tape = tape_bytes(pilot, &from, to);
    double kept = series->options.task.keeps_operator ? use->operator_bytes : 0;
    double backward = fmin(tape, to->world * 0.75 * TAPE_SHRINK_BYTES) + kept +
                      CLOSE_SLACK * to->counts[COUNT_PAYLOAD_BYTES] +
                      in_blocks(to, use->layer_core_bytes) + in_blocks(to, use->slot_record_bytes) +
                      in_blocks(to, use->exchange_layout_bytes);
    double recording = offer_buffer_bytes(to) +
                       tables * pilot->fullest_table_bytes / fmax(pilot->term_table_bytes, 1) +
                       tape * fmin(pilot->fullest_scratch_bytes / fmax(pilot->scratch_bytes, 1), 1);
    use->peak_bytes[CORE_BUILD_GRAPH] = share * fmax(fmax(forward, recording), backward);
    use->most_bytes =
        fmax(use->most_bytes * wanted[CORE_PROPAGATE], use->peak_bytes[CORE_BUILD_GRAPH]);
    double held = share * (kept + use->graph_bytes);
    for (enum core_operation i = CORE_ENERGY; i < CORE_OPERATION_COUNT; i++) {
        if (!wanted[i])
            continue;
        double values = fmax(pilot->peak_bytes[i] - comm_plan_bytes(&from, i), 0) *
                        replay_values(to, i) / replay_values(&from, i);
        use->peak_bytes[i] = share * values + comm_plan_bytes(to, i);
        use->most_bytes = fmax(use->most_bytes, held + use->peak_bytes[i]);
    }
    struct segment_sizes sizes = size_segments(use, to);
    sizes.share = share;
    sizes.forward = forward;
    sizes.tape = tape;
    add_checkpoints(use, series, sizes);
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
    if (task_ends_packed(series->options.task))
        use.operator_bytes = block_model_term_bytes(series, run.work);
    add_graph(&use, &run);
    add_peaks(&use, series, bound, &run);
    double unmodelled = bound == BOUND_HIGH ? UNMODELLED_BYTES : 0;
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        use.peak_bytes[i] = use.peak_bytes[i] * factor + unmodelled;
    use.most_bytes = use.most_bytes * factor + unmodelled;
    return use;
}
