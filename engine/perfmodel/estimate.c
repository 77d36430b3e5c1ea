#include "engine/perfmodel/estimate.h"

#include "engine/perfmodel/work_model.h"

#include <math.h>
#include <stdio.h>

/* Spare room that was never touched is not resident. The heap's gaps are, and they come with small
 * partitions, whose blocks are no mappings of their own: half of them at SMALL_PARTITION_BYTES. */
static const double resident_shares[BOUND_COUNT] = {0.85, 0.97, 1.05};
static const double gap_shares[BOUND_COUNT] = {0, 0.2, 0.5};
#define SMALL_PARTITION_BYTES 500e3

static const double process_doubts[BOUND_COUNT] = {0.7, 1, 1.5};

/* Writes the figures of one outlook. Every outlook writes the same ones in the same order. */
struct sheet {
    struct estimate *estimate;
    enum bound which_bound;
    const struct pilot_series *series;
    const struct geometry *geometry;
    bool rehearsed;
};

static void put_named(const struct sheet *sheet, const char *stem, const char *ending, double value,
                      bool exact)
{
    struct figure *figure = &sheet->estimate->figures[sheet->estimate->count++];
    snprintf(figure->name, sizeof figure->name, "%s%s", stem, ending);
    figure->exact = exact;
    figure->values[sheet->which_bound] = value;
}

static void put(const struct sheet *sheet, const char *name, double value, bool exact)
{
    put_named(sheet, name, "", value, exact);
}

static void put_graph(const struct sheet *sheet, const struct memory_use *memory_use)
{
    const struct layout *layout = sheet->geometry->layout;
    const double *counts = sheet->series->outlooks[sheet->which_bound].counts;
    bool counted = sheet->series->exact;
    bool records = layout->records_every_slot ? counted : sheet->rehearsed;
    put(sheet, "graph_bytes", memory_use->graph_bytes, records);
    put(sheet, "payload_bytes", counts[COUNT_PAYLOAD_BYTES], counted);
    put(sheet, "slot_record_bytes", memory_use->slot_record_bytes, records);
    put(sheet, "layer_core_bytes", memory_use->layer_core_bytes, counted);
    put(sheet, "exchange_layout_bytes", memory_use->exchange_layout_bytes,
        records || layout->exchange_width == 0);
    put(sheet, "slot_record_width_bytes", (double)layout->record_width, true);
    put(sheet, "slot_layout_width_bytes", (double)layout->exchange_width, true);
    put(sheet, "layer_core_width_bytes", (double)layout->core_width, true);
    put(sheet, "slots", memory_use->slots, counted);
    put(sheet, "occupied_slots", memory_use->occupied_slots, sheet->rehearsed);
    put(sheet, "layer_cores", memory_use->layer_cores, counted);
    put(sheet, "endpoints", counts[COUNT_ENDPOINTS], counted);
    put(sheet, "scalings", counts[COUNT_SCALINGS], counted);
    put(sheet, "nodes", counts[COUNT_NODES], counted);
}

static void put_bound(const struct sheet *sheet, const struct memory_use *memory_use,
                      const struct time_parts *timing, double process_bytes)
{
    const struct pilot_series *series = sheet->series;
    const bool *wanted = series->options.task.operations;
    enum bound which_bound = sheet->which_bound;
    sheet->estimate->count = 0;
    put(sheet, "world", geometry_world(sheet->geometry), true);
    put(sheet, "terms", series->outlooks[which_bound].counts[COUNT_TERMS], series->exact);
    put(sheet, "operator_bytes", memory_use->operator_bytes, series->exact);
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++) {
        if (!wanted[i])
            continue;
        put_named(sheet, core_operation_name(i), "_seconds",
                  timing->compute[i] + timing->communication[i], false);
        put_named(sheet, core_operation_name(i), "_peak_bytes", memory_use->peak_bytes[i], false);
    }
    if (wanted[CORE_BUILD_GRAPH])
        put_graph(sheet, memory_use);
    put(sheet, "wall_seconds", time_model_total(timing), false);
    double small = SMALL_PARTITION_BYTES /
                   (SMALL_PARTITION_BYTES + memory_use->most_bytes / sheet->geometry->partitions);
    double resident = resident_shares[which_bound] + gap_shares[which_bound] * small;
    put(sheet, "peak_rss_bytes",
        process_doubts[which_bound] * process_bytes + resident * memory_use->most_bytes, false);
}

/* The graph depends on the world alone, so one process can count the slots of any geometry. If that
 * takes too much effort or memory they stay an estimate. */
static double count_occupied_slots(struct speeds *speeds, const struct geometry *geometry)
{
    const struct pilot_series *series = speeds->series;
    const struct task task = {.operations[CORE_BUILD_GRAPH] = true,
                              .no_prune = series->options.task.no_prune,
                              .portable = series->options.task.portable};
    struct geometry alone = {1, 1, 1, geometry_world(geometry), geometry->routing, &layout_sparse};
    if (!series->exact || !series->options.task.operations[CORE_BUILD_GRAPH] ||
        alone.partitions > ESTIMATE_MAX_REHEARSED_WORLD ||
        work_of_pilot(&pilot_series_last(series)->work, &alone, task) >
            pilot_series_work_left(series))
        return -1;
    struct pilot_spec order = {series->problem->truncation, alone.partitions,
                               geometry_routing_name(geometry), INFINITY,
                               series->options.most_bytes};
    struct pilot pilot;
    struct error ignored;
    bool ran = pilot_run(series->problem, &task, order, &pilot, &ignored);
    speeds->spent_seconds += pilot.spent_seconds;
    return ran ? pilot.occupied_slots : -1;
}

void estimate_make(struct speeds *speeds, const struct geometry *geometry, double process_bytes,
                   struct estimate *estimate)
{
    double occupied = count_occupied_slots(speeds, geometry);
    for (enum bound which_bound = 0; which_bound < BOUND_COUNT; which_bound++) {
        struct memory_use memory_use =
            memory_model_predict(speeds->series, which_bound, geometry, occupied);
        struct time_parts timing = time_model_predict(speeds, which_bound, geometry);
        if (which_bound == BOUND_LIKELY)
            estimate->timing = timing;
        struct sheet sheet = {estimate, which_bound, speeds->series, geometry, occupied >= 0};
        put_bound(&sheet, &memory_use, &timing, process_bytes);
    }
    for (struct figure *figure = estimate->figures; figure < estimate->figures + estimate->count;
         figure++) {
        double *values = figure->values;
        values[BOUND_LOW] = fmin(values[BOUND_LOW], values[BOUND_LIKELY]);
        values[BOUND_HIGH] = fmax(values[BOUND_HIGH], values[BOUND_LIKELY]);
    }
}
