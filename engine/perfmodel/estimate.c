/* Lists the predictions under the names of the metrics that `run` reports. */
#include "engine/perfmodel/model.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_COUNTED_WORLD = 4096 /* up to which a pilot counts the occupied slots */
};

/* Fills in one bound. Every bound lists the same metrics in the same order. */
struct metric_writer {
    struct estimate *estimate;
    enum bound bound;
    const struct pilot_series *series;
    const struct geometry *geometry;
    bool slots_counted;
    bool whole_graph; /* the run is likely to have no checkpoints */
};

static void put_named(const struct metric_writer *writer, const char *stem, const char *ending,
                      double value, bool exact)
{
    struct estimated_metric *metric = &writer->estimate->metrics[writer->estimate->count++];
    snprintf(metric->name, sizeof metric->name, "%s%s", stem, ending);
    metric->exact = exact;
    metric->values[writer->bound] = value;
}

static void put(const struct metric_writer *writer, const char *name, double value, bool exact)
{
    put_named(writer, name, "", value, exact);
}

static void put_graph(const struct metric_writer *writer, const struct memory_use *memory)
{
    const struct layout *layout = writer->geometry->layout;
    const double *counts = writer->series->workloads[writer->bound].counts;
    bool exact = writer->series->exact;
    bool exact_records = layout->records_every_slot ? exact : writer->slots_counted;
    put(writer, "graph_bytes", memory->graph_bytes, exact_records);
    put(writer, "payload_bytes", counts[COUNT_PAYLOAD_BYTES], exact);
    put(writer, "slot_record_bytes", memory->slot_record_bytes, exact_records);
    put(writer, "layer_core_bytes", memory->layer_core_bytes, exact);
    put(writer, "exchange_layout_bytes", memory->exchange_layout_bytes,
        exact_records || layout->exchange_width == 0);
    put(writer, "slot_record_width_bytes", (double)layout->record_width, true);
    put(writer, "slot_layout_width_bytes", (double)layout->exchange_width, true);
    put(writer, "layer_core_width_bytes", (double)layout->core_width, true);
    put(writer, "slots", memory->slots, exact);
    put(writer, "occupied_slots", memory->occupied_slots, writer->slots_counted);
    put(writer, "layer_cores", memory->layer_cores, exact);
    put(writer, "endpoints", counts[COUNT_ENDPOINTS], exact);
    put(writer, "scalings", counts[COUNT_SCALINGS], exact);
    put(writer, "nodes", counts[COUNT_NODES], exact);
}

/* Spare capacity that is never touched is not resident. The heap's gaps are, and they come with
 * small partitions, whose blocks do not get memory mappings of their own. Chunks leave none. */
static double resident_bytes(const struct metric_writer *writer, double allocated)
{
    const struct coefficients *coef = writer->series->coef;
    const double touched[BOUND_COUNT] = {coef->resident_low, coef->resident_share,
                                         coef->resident_high};
    const double gaps[BOUND_COUNT] = {0, coef->heap_gaps, coef->heap_gaps_high};
    double small = 1 - saturation(allocated / writer->geometry->partitions, coef->heap_gap_bytes);
    struct task task = writer->series->options.task;
    if (!task.operations[CORE_BUILD_GRAPH])
        small *= task.in_blocks ? 0 : coef->untaped_gaps;
    return allocated * (touched[writer->bound] + gaps[writer->bound] * small);
}

static void put_all(const struct metric_writer *writer, const struct memory_use *memory,
                    const struct time_parts *time, double process_bytes)
{
    const struct pilot_series *series = writer->series;
    const bool *wanted = series->options.task.operations;
    double time_factor = bound_factor(writer->bound, series->coef->time_range);
    writer->estimate->count = 0;
    put(writer, "world", geometry_world(writer->geometry), true);
    put(writer, "terms", series->workloads[writer->bound].counts[COUNT_TERMS], series->exact);
    put(writer, "operator_bytes", memory->operator_bytes,
        series->exact && !task_ends_packed(series->options.task));
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!wanted[i])
            continue;
        const char *name = core_operation_name(i);
        put_named(writer, name, "_seconds", time_factor * time->operations[i], false);
        put_named(writer, name, "_peak_bytes", memory->peak_bytes[i], false);
    }
    if (wanted[CORE_BUILD_GRAPH] && series->options.task.checkpoints) {
        put(writer, "checkpoints", memory->checkpoints, series->options.task.checkpoints > 0);
        put(writer, "checkpoint_bytes", memory->checkpoint_bytes, false);
    }
    if (wanted[CORE_BUILD_GRAPH] && writer->whole_graph)
        put_graph(writer, memory);
    put(writer, "wall_seconds", time_factor * time->total, false);
    process_bytes *= bound_factor(writer->bound, series->coef->process_range);
    put(writer, "peak_rss_bytes", process_bytes + resident_bytes(writer, memory->most_bytes),
        false);
}

/* The graph depends only on the size of the world, so one process can count the occupied slots of
 * any geometry. Returns -1 if that would take too much work or memory. */
static double count_occupied_slots(struct speeds *speeds, const struct geometry *geometry)
{
    const struct pilot_series *series = speeds->series;
    struct task task = series->options.task;
    uint32_t world = geometry_world(geometry);
    if (!series->exact || !task.operations[CORE_BUILD_GRAPH] || world > MOST_COUNTED_WORLD)
        return -1;
    task.operations[CORE_ENERGY] = task.operations[CORE_GRADIENT] = false;
    struct pilot_spec spec = {series->problem->truncation,
                              {1, 1, 1, world, geometry->routing, &layout_sparse},
                              INFINITY,
                              series->options.most_bytes};
    if (work_of_pilot(series->coef, &pilot_series_last(series)->work, &spec.geometry, task) >
        pilot_series_work_left(series))
        return -1;
    struct pilot pilot;
    struct error ignored;
    bool ran = pilot_run(series->problem, task, spec, &pilot, &ignored);
    speeds->spent_seconds += pilot.spent_seconds;
    return ran ? pilot.occupied_slots : -1;
}

void estimate_make(struct speeds *speeds, const struct geometry *geometry, double process_bytes,
                   struct estimate *estimate)
{
    const struct pilot_series *series = speeds->series;
    double occupied = count_occupied_slots(speeds, geometry);
    bool whole_graph =
        memory_model_predict(series, BOUND_LIKELY, geometry, occupied).checkpoints == 0;
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        struct memory_use memory = memory_model_predict(series, bound, geometry, occupied);
        struct time_parts time = time_model_predict(speeds, &series->workloads[bound], geometry);
        if (bound == BOUND_LIKELY)
            estimate->time = time;
        struct metric_writer writer = {estimate, bound,         series,
                                       geometry, occupied >= 0, whole_graph};
        put_all(&writer, &memory, &time, process_bytes);
    }
    for (size_t i = 0; i < estimate->count; i++) {
        double *values = estimate->metrics[i].values;
        values[BOUND_LOW] = fmin(values[BOUND_LOW], values[BOUND_LIKELY]);
        values[BOUND_HIGH] = fmax(values[BOUND_HIGH], values[BOUND_LIKELY]);
    }
}
