#include "engine/plan/estimate.h"

#include "engine/plan/effort.h"

#include <math.h>
#include <stdio.h>

/* Spare room that was never touched is not resident. The heap's gaps are, and they come with small
 * partitions, whose blocks are no mappings of their own: half of them at SMALL_PARTITION_BYTES. */
static const double resident_shares[OUTLOOK_COUNT] = {0.85, 0.97, 1.05};
static const double gap_shares[OUTLOOK_COUNT] = {0, 0.2, 0.5};
#define SMALL_PARTITION_BYTES 500e3

static const double process_doubts[OUTLOOK_COUNT] = {0.7, 1, 1.5};

/* Writes the figures of one outlook. Every outlook writes the same ones in the same order. */
struct sheet {
    struct estimate *estimate;
    enum outlook outlook;
    const struct survey *survey;
    const struct geometry *geometry;
    bool rehearsed;
};

static void put_named(const struct sheet *sheet, const char *stem, const char *ending, double value,
                      bool exact)
{
    struct figure *figure = &sheet->estimate->figures[sheet->estimate->count++];
    snprintf(figure->name, sizeof figure->name, "%s%s", stem, ending);
    figure->exact = exact;
    figure->values[sheet->outlook] = value;
}

static void put(const struct sheet *sheet, const char *name, double value, bool exact)
{
    put_named(sheet, name, "", value, exact);
}

static void put_graph(const struct sheet *sheet, const struct footprint *footprint)
{
    const struct layout *layout = sheet->geometry->layout;
    const double *counts = sheet->survey->outlooks[sheet->outlook].counts;
    bool counted = sheet->survey->exact;
    bool records = layout->records_every_slot ? counted : sheet->rehearsed;
    put(sheet, "graph_bytes", footprint->graph_bytes, records);
    put(sheet, "payload_bytes", counts[COUNT_PAYLOAD_BYTES], counted);
    put(sheet, "slot_record_bytes", footprint->slot_record_bytes, records);
    put(sheet, "layer_core_bytes", footprint->layer_core_bytes, counted);
    put(sheet, "exchange_layout_bytes", footprint->exchange_layout_bytes,
        records || layout->exchange_width == 0);
    put(sheet, "slot_record_width_bytes", (double)layout->record_width, true);
    put(sheet, "slot_layout_width_bytes", (double)layout->exchange_width, true);
    put(sheet, "layer_core_width_bytes", (double)layout->core_width, true);
    put(sheet, "slots", footprint->slots, counted);
    put(sheet, "occupied_slots", footprint->occupied_slots, sheet->rehearsed);
    put(sheet, "layer_cores", footprint->layer_cores, counted);
    put(sheet, "endpoints", counts[COUNT_ENDPOINTS], counted);
    put(sheet, "scalings", counts[COUNT_SCALINGS], counted);
    put(sheet, "nodes", counts[COUNT_NODES], counted);
}

static void put_outlook(const struct sheet *sheet, const struct footprint *footprint,
                        const struct timing *timing, double process_bytes)
{
    const struct survey *survey = sheet->survey;
    const bool *wanted = survey->options.task.operations;
    enum outlook outlook = sheet->outlook;
    sheet->estimate->count = 0;
    put(sheet, "world", geometry_world(sheet->geometry), true);
    put(sheet, "terms", survey->outlooks[outlook].counts[COUNT_TERMS], survey->exact);
    put(sheet, "operator_bytes", footprint->operator_bytes, survey->exact);
    for (enum job_operation i = 0; i < JOB_OPERATION_COUNT; i++) {
        if (!wanted[i])
            continue;
        put_named(sheet, job_operation_name(i), "_seconds",
                  timing->compute[i] + timing->communication[i], false);
        put_named(sheet, job_operation_name(i), "_peak_bytes", footprint->peak_bytes[i], false);
    }
    if (wanted[JOB_BUILD_GRAPH])
        put_graph(sheet, footprint);
    put(sheet, "wall_seconds", timing_total(timing), false);
    double small = SMALL_PARTITION_BYTES /
                   (SMALL_PARTITION_BYTES + footprint->most_bytes / sheet->geometry->partitions);
    double resident = resident_shares[outlook] + gap_shares[outlook] * small;
    put(sheet, "peak_rss_bytes",
        process_doubts[outlook] * process_bytes + resident * footprint->most_bytes, false);
}

/* The graph depends on the world alone, so one process can count the slots of any geometry. If that
 * takes too much effort or memory they stay an estimate. */
static double count_occupied_slots(struct speeds *speeds, const struct geometry *geometry)
{
    const struct survey *survey = speeds->survey;
    const struct task task = {.operations[JOB_BUILD_GRAPH] = true,
                              .no_prune = survey->options.task.no_prune,
                              .portable = survey->options.task.portable};
    struct geometry alone = {1, 1, 1, geometry_world(geometry), geometry->routing, &layout_sparse};
    if (!survey->exact || !survey->options.task.operations[JOB_BUILD_GRAPH] ||
        alone.partitions > ESTIMATE_MAX_REHEARSED_WORLD ||
        effort_of_pilot(&survey_last(survey)->work, &alone, task) > survey_effort_left(survey))
        return -1;
    struct pilot_order order = {survey->problem->truncation, alone.partitions,
                                geometry_routing_name(geometry), INFINITY,
                                survey->options.most_bytes};
    struct pilot pilot;
    struct error ignored;
    bool ran = pilot_run(survey->problem, &task, order, &pilot, &ignored);
    speeds->spent_seconds += pilot.spent_seconds;
    return ran ? pilot.occupied_slots : -1;
}

void estimate_make(struct speeds *speeds, const struct geometry *geometry, double process_bytes,
                   struct estimate *estimate)
{
    double occupied = count_occupied_slots(speeds, geometry);
    for (enum outlook outlook = 0; outlook < OUTLOOK_COUNT; outlook++) {
        struct footprint footprint = footprint_of(speeds->survey, outlook, geometry, occupied);
        struct timing timing = timing_of(speeds, outlook, geometry);
        if (outlook == OUTLOOK_LIKELY)
            estimate->timing = timing;
        struct sheet sheet = {estimate, outlook, speeds->survey, geometry, occupied >= 0};
        put_outlook(&sheet, &footprint, &timing, process_bytes);
    }
    for (struct figure *figure = estimate->figures; figure < estimate->figures + estimate->count;
         figure++) {
        double *values = figure->values;
        values[OUTLOOK_LOW] = fmin(values[OUTLOOK_LOW], values[OUTLOOK_LIKELY]);
        values[OUTLOOK_HIGH] = fmax(values[OUTLOOK_HIGH], values[OUTLOOK_LIKELY]);
    }
}
