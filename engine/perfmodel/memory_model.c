#include "engine/perfmodel/memory_model.h"

#include "engine/graph/comm_plan.h"
#include "engine/graph/prune.h"

#include <math.h>

/* Widths that no single structure gives. Each is a small part of a peak. */
enum {
    PARTITION_BYTES = 1024,
    TAPE_REST_BYTES = TAPE_SHRINK_BYTES / 4 * 3, /* a short tape is not worth shrinking */
};

/* All partitions grow their blocks at about the same gates, so the spare room does not average out
 * over them. */
static const double peak_doubts[BOUND_COUNT] = {0.8, 1, 1.25};
static const double slot_doubts[BOUND_COUNT] = {0.8, 1, 1.25};

/* A workload in a geometry. */
struct setting {
    const double *counts;
    struct geometry geometry;
    struct traffic traffic;
    double world;
};

static struct setting setting_of(const struct workload *work, struct geometry geometry)
{
    return (struct setting){work->counts, geometry, traffic_of(work, &geometry),
                            geometry_world(&geometry)};
}

/* What a block that has grown to `bytes` holds on average, over what it needs. */
static double slack(double bytes)
{
    size_t size = (size_t)fmin(fmax(bytes, 64), 1e15);
    return (1 + (double)mem_block_room(size) / (double)size) / 2;
}

/* `bytes` in one growing block on each partition. */
static double in_blocks(const struct setting *setting, double bytes)
{
    return bytes * slack(bytes / setting->world);
}

static double growth(const struct setting *from, const struct setting *to, enum count kind)
{
    return to->counts[kind] / fmax(from->counts[kind], 1);
}

/* The offers of the widest gate, over the job. A rank that works alone on couples of partitions
 * holds only those of the couples in hand. */
static double partition_scratch_bytes(const struct setting *setting)
{
    const struct geometry *geometry = &setting->geometry;
    double offers = setting->counts[COUNT_MOST_OFFERS];
    double letter = setting->traffic.offer_bytes + OFFER_REPLY_BYTES;
    double in_hand = fmin(2.0 * geometry->threads / geometry->partitions, 1);
    double bytes = in_hand * in_blocks(setting, offers * (letter + THREAD_SCRATCH_INDEX_BYTES));
    if (geometry->ranks == 1 && geometry_is_paired(geometry))
        return bytes;
    bytes += in_blocks(setting, offers * (letter + PARTITION_SCRATCH_INDEX_BYTES));
    bytes += 2 * fmin(offers, setting->world * setting->traffic.partners) * sizeof(struct batch);
    if (geometry->ranks > 1)
        bytes +=
            2 * offers * letter * (geometry_is_paired(geometry) ? 1 : 1 - 1.0 / geometry->ranks);
    return bytes;
}

static double tape_frame_bytes(const struct setting *setting)
{
    const double *counts = setting->counts;
    double turns = counts[COUNT_TURNS] / fmax(counts[COUNT_STEPS], 1);
    double batches = setting->traffic.batches;
    /* A slot that only one side wrote to is still on both tapes. */
    double slots = batches * (1 + batches / fmax(counts[COUNT_OFFERS], 1));
    return turns * (setting->traffic.busy_steps * TAPE_ENTRY_BYTES + slots * sizeof(struct slot));
}

static double term_table_bytes(const struct pilot *pilot, const struct setting *from,
                               const struct setting *to)
{
    double had = fmax(from->counts[COUNT_MOST_ROWS], 1);
    double rows = to->counts[COUNT_MOST_ROWS];
    double columns = pilot->columns * growth(from, to, COUNT_SITES);
    double ends = COLUMN_ALIGN_BYTES * pilot->columns * fmin(from->world, had);
    double indices =
        pilot->term_table_bytes - ends - in_blocks(from, had * from->traffic.row_bytes);
    double index_width = fmax(indices / had, 0) + (columns - pilot->columns) / 8;
    /* A partition has a column only for the bits that its rows have had. */
    double own_columns = fmin(columns, 4 * sqrt(rows / to->world) + 16);
    return in_blocks(to, rows * to->traffic.row_bytes) + rows * index_width +
           fmin(to->world, rows) * (COLUMN_ALIGN_BYTES * own_columns + PARTITION_BYTES);
}

static double tape_bytes(const struct pilot *pilot, const struct setting *from,
                         const struct setting *to)
{
    double held = fmax(pilot->scratch_bytes - partition_scratch_bytes(from), 0);
    double contents = fmax(held / slack(held / from->world) - tape_frame_bytes(from), 0);
    /* They are partly endpoints, one or two for each offer, and partly sets of rows. */
    double scale = sqrt(growth(from, to, COUNT_OFFERS) * growth(from, to, COUNT_ROW_STEPS));
    return in_blocks(to, contents * scale + tape_frame_bytes(to));
}

/* What one rank takes to wire the widest layer, if it sends `width` bytes an endpoint. */
static double comm_plan_bytes(const struct setting *setting, double width)
{
    const struct geometry *geometry = &setting->geometry;
    double endpoints = fullest_cell(setting->counts[COUNT_MOST_ENDPOINTS], setting->world);
    double slots = geometry->partitions * fmin(endpoints, setting->world);
    double wires = slots * sizeof(struct local_pair);
    if (geometry->ranks > 1)
        wires +=
            2 * slots * sizeof(struct remote_slot) + 2 * geometry->partitions * endpoints * width;
    /* These are reserved at once, and so get all of their spare room. */
    return wires * (2 * slack(wires) - 1) + slots * sizeof(double) +
           setting->world * (sizeof(struct slot) + sizeof(size_t));
}

static double replay_numbers(const struct setting *setting, enum core_operation operation)
{
    const double *counts = setting->counts;
    return fmax(operation == CORE_ENERGY ? counts[COUNT_NODES]
                                         : 2 * counts[COUNT_NODES] + counts[COUNT_SCALINGS],
                1);
}

static void add_graph(struct memory_use *memory_use, const struct setting *setting)
{
    const struct layout *layout = setting->geometry.layout;
    memory_use->layer_cores = setting->counts[COUNT_LAYERS] * setting->world;
    memory_use->slots = memory_use->layer_cores * setting->world;
    double records = layout->records_every_slot ? memory_use->slots : memory_use->occupied_slots;
    memory_use->layer_core_bytes = memory_use->layer_cores * (double)layout->core_width;
    memory_use->slot_record_bytes = records * (double)layout->record_width;
    memory_use->exchange_layout_bytes = records * (double)layout->exchange_width;
    memory_use->graph_bytes = setting->counts[COUNT_PAYLOAD_BYTES] + memory_use->layer_core_bytes +
                              memory_use->slot_record_bytes + memory_use->exchange_layout_bytes;
}

static void add_peaks(struct memory_use *memory_use, const struct pilot_series *series,
                      const struct setting *to)
{
    const struct pilot *pilot = pilot_series_last(series);
    const struct setting from = setting_of(&pilot->work, geometry_of_pilot(pilot));
    const bool *wanted = series->options.task.operations;
    double rows = fmax(to->counts[COUNT_MOST_ROWS], 1);
    double share = fullest_cell(rows, to->geometry.ranks) / rows;
    double *peaks = memory_use->peak_bytes;
    double forward = term_table_bytes(pilot, &from, to) + partition_scratch_bytes(to);
    peaks[CORE_PROPAGATE] = share * forward;
    memory_use->most_bytes = peaks[CORE_PROPAGATE];
    if (!wanted[CORE_BUILD_GRAPH])
        return;
    /* The tape is longest at the last gate; then it shrinks while the graph grows. */
    double tape = tape_bytes(pilot, &from, to);
    double backward =
        fmin(tape, to->world * TAPE_REST_BYTES) + memory_use->operator_bytes +
        in_blocks(to, rows * PRUNER_ROW_BYTES) + in_blocks(to, to->counts[COUNT_PAYLOAD_BYTES]) +
        in_blocks(to, memory_use->layer_core_bytes) + in_blocks(to, memory_use->slot_record_bytes) +
        in_blocks(to, memory_use->exchange_layout_bytes);
    peaks[CORE_BUILD_GRAPH] = share * fmax(forward + tape, backward);
    memory_use->most_bytes = peaks[CORE_BUILD_GRAPH];
    double held = share * (memory_use->operator_bytes + memory_use->graph_bytes);
    for (enum core_operation operation = CORE_ENERGY; operation < CORE_OPERATION_COUNT;
         operation++) {
        if (!wanted[operation])
            continue;
        double width = (double)graph_node_bytes(operation == CORE_GRADIENT);
        double numbers = fmax(pilot->peak_bytes[operation] - comm_plan_bytes(&from, width), 0) *
                         replay_numbers(to, operation) / replay_numbers(&from, operation);
        peaks[operation] = share * numbers + comm_plan_bytes(to, width);
        memory_use->most_bytes = fmax(memory_use->most_bytes, held + peaks[operation]);
    }
}

struct memory_use memory_model_predict(const struct pilot_series *series, enum bound which_bound,
                                       const struct geometry *geometry, double occupied_slots)
{
    const struct setting setting = setting_of(&series->outlooks[which_bound], *geometry);
    const double *counts = setting.counts;
    double most_slots =
        fmin(counts[COUNT_ENDPOINTS], counts[COUNT_LAYERS] * setting.world * setting.world);
    struct memory_use memory_use = {
        .occupied_slots =
            occupied_slots >= 0
                ? occupied_slots
                : fmin(round(setting.traffic.occupied_slots * slot_doubts[which_bound]),
                       most_slots),
        .operator_bytes =
            counts[COUNT_TERMS] * term_table_row_bytes(series->outlooks[which_bound].last_words) +
            setting.world * sizeof(struct term_table),
    };
    add_graph(&memory_use, &setting);
    add_peaks(&memory_use, series, &setting);
    /* A few small blocks are not modelled at all. */
    double unmodelled = which_bound == BOUND_HIGH ? 64 << 10 : 0;
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        memory_use.peak_bytes[i] = memory_use.peak_bytes[i] * peak_doubts[which_bound] + unmodelled;
    memory_use.most_bytes = memory_use.most_bytes * peak_doubts[which_bound] + unmodelled;
    return memory_use;
}
