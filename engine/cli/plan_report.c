#include "engine/cli/plan_report.h"

#include "engine/cli/result.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_time(const struct estimated_metric *metric)
{
    return text_ends_with(metric->name, "_seconds");
}

static json_t *json_whole(double value)
{
    return value < 0x1p63 ? json_integer(llround(value)) : json_real_or_null(value);
}

static json_t *json_metric(const struct estimated_metric *metric, enum bound bound)
{
    double value = metric->values[bound];
    return is_time(metric) ? json_real_or_null(value) : json_whole(value);
}

static void add_metrics(const struct estimate *estimate, json_t *result)
{
    json_t *ranges = json_object();
    json_t *exact = json_array();
    for (size_t i = 0; i < estimate->count; i++) {
        const struct estimated_metric *metric = &estimate->metrics[i];
        json_object_set_new(json_object_get(result, "metrics"), metric->name,
                            json_metric(metric, BOUND_LIKELY));
        if (metric->exact)
            json_array_append_new(exact, json_string(metric->name));
        else
            json_object_set_new(ranges, metric->name,
                                json_pack("[o,o]", json_metric(metric, BOUND_LOW),
                                          json_metric(metric, BOUND_HIGH)));
    }
    json_object_set_new(result, "ranges", ranges);
    json_object_set_new(result, "exact", exact);
}

static json_t *json_geometry(const struct geometry *geometry)
{
    return json_pack("{s:i, s:i, s:i, s:i, s:s, s:s}", "nodes", (int)geometry->nodes, "ranks",
                     (int)geometry->ranks, "threads", (int)geometry->threads, "partitions",
                     (int)geometry->partitions, "routing", geometry_routing_name(geometry),
                     "layout", geometry->layout->name);
}

static json_t *json_time(const struct time_parts *time)
{
    return json_pack("{s:f, s:f, s:f, s:f}", "total", time->total, "compute", time->compute,
                     "communication", time->communication, "startup", time->startup);
}

static json_t *json_candidate(const struct candidate *candidate)
{
    return json_pack("{s:o, s:o, s:o}", "geometry", json_geometry(&candidate->geometry), "seconds",
                     json_time(&candidate->time), "node_bytes", json_whole(candidate->node_bytes));
}

static json_t *json_search(const struct search_result *search)
{
    json_t *ranking = json_array();
    for (size_t i = 0; i < search->count; i++)
        json_array_append_new(ranking, json_candidate(&search->best[i]));
    return json_pack("{s:o, s:I, s:I, s:I, s:b, s:f, s:o}", "ranking", ranking, "candidates",
                     (json_int_t)search->candidates, "costed", (json_int_t)search->costed,
                     "too_large", (json_int_t)search->too_large, "restricted", search->restricted,
                     "gap", search_gap(search), "optimum", json_candidate(&search->optimum));
}

static json_t *json_pilots(const struct pilot_series *series)
{
    json_t *pilots = json_array();
    for (size_t i = 0; i < series->pilot_count; i++) {
        const struct pilot *pilot = &series->pilots[i];
        const double *counts = pilot->work.counts;
        json_t *entry =
            json_pack("{s:o, s:o, s:o, s:f}", "terms", json_whole(counts[COUNT_TERMS]),
                      "most_terms", json_whole(counts[COUNT_MOST_ROWS]), "offers",
                      json_whole(counts[COUNT_OFFERS]), "seconds", pilot->spent_seconds);
        result_set_limits(entry, pilot->spec.limits);
        json_array_append_new(pilots, entry);
    }
    return pilots;
}

static double planning_seconds(const struct speeds *speeds)
{
    return speeds->series->spent_seconds + speeds->spent_seconds;
}

static bool assumes_network(const struct plan_report *report)
{
    const struct network *measured = &report->measured;
    const struct geometry *geometry = &report->geometry;
    bool many_ranks = report->search || geometry->ranks > 1;
    return (many_ranks && measured->within_node.bandwidth == 0) ||
           (geometry->nodes > 1 && measured->between_nodes.bandwidth == 0);
}

void plan_report_add(const struct plan_report *report, json_t *result)
{
    const struct pilot_series *series = report->speeds->series;
    json_t *config = json_object_get(result, "config");
    json_object_update_new(config, json_geometry(&report->geometry));
    json_object_set_new(config, "prune", json_boolean(!series->options.task.no_prune));
    json_t *plan =
        json_pack("{s:f, s:o, s:b, s:o}", "planning_seconds", planning_seconds(report->speeds),
                  "seconds", json_time(&report->estimate.time), "network_assumed",
                  assumes_network(report), "pilots", json_pilots(series));
    if (report->search)
        json_object_set_new(plan, "choice", json_search(report->search));
    json_object_set_new(result, "plan", plan);
    add_metrics(&report->estimate, result);
}

static struct number_text format_metric(const struct estimated_metric *metric, enum bound bound)
{
    double value = metric->values[bound];
    if (is_time(metric))
        return number_format_seconds(value);
    if (strstr(metric->name, "_bytes"))
        return number_format_bytes(value);
    struct number_text text;
    snprintf(text.text, sizeof text.text, metric->exact || value < 1e4 ? "%.0f" : "%.3g", value);
    return text;
}

static void print_geometry(const struct geometry *geometry)
{
    printf("nodes %u, ranks %u, threads %u, partitions %u, routing %s", geometry->nodes,
           geometry->ranks, geometry->threads, geometry->partitions,
           geometry_routing_name(geometry));
}

static void print_search(const struct search_result *search)
{
    printf("nodes  ranks  threads  partitions  routing  %9s  %9s  %13s  %9s  %11s\n", "total",
           "compute", "communication", "start-up", "node memory");
    for (size_t i = 0; i < search->count; i++) {
        const struct candidate *candidate = &search->best[i];
        const struct geometry *geometry = &candidate->geometry;
        printf("%5u  %5u  %7u  %10u  %-7s  %9s  %9s  %13s  %9s  %11s\n", geometry->nodes,
               geometry->ranks, geometry->threads, geometry->partitions,
               geometry_routing_name(geometry), number_format_seconds(candidate->time.total).text,
               number_format_seconds(candidate->time.compute).text,
               number_format_seconds(candidate->time.communication).text,
               number_format_seconds(candidate->time.startup).text,
               number_format_bytes(candidate->node_bytes).text);
    }
    printf("Of %zu geometries, %zu were costed, %zu may not fit, and %zu could not be faster.\n",
           search->candidates, search->costed, search->too_large,
           search->candidates - search->costed - search->too_large);
    if (search->restricted) {
        printf("The restrictions cost %.1f%%; without them the best is ", 100 * search_gap(search));
        print_geometry(&search->optimum.geometry);
        puts(".");
    }
    putchar('\n');
}

static void print_pilots(const struct speeds *speeds)
{
    const struct pilot_series *series = speeds->series;
    struct truncation limits = pilot_series_last(series)->spec.limits;
    printf("From %zu pilot%s in %s; the last had ", series->pilot_count,
           text_plural(series->pilot_count), number_format_seconds(planning_seconds(speeds)).text);
    if (series->exact)
        puts("the problem's own limits.");
    else if (series->by_weight)
        printf("max_weight %d.\n", limits.max_weight);
    else
        printf("min_coeff %g.\n", limits.min_coeff);
}

void plan_report_print(const struct plan_report *report)
{
    const struct estimate *estimate = &report->estimate;
    if (report->search)
        print_search(report->search);
    fputs("For ", stdout);
    print_geometry(&report->geometry);
    printf(", layout %s:\n", report->geometry.layout->name);
    for (size_t i = 0; i < estimate->count; i++) {
        const struct estimated_metric *metric = &estimate->metrics[i];
        printf("%-26s %12s   ", metric->name, format_metric(metric, BOUND_LIKELY).text);
        if (metric->exact)
            puts("exact");
        else
            printf("%s to %s\n", format_metric(metric, BOUND_LOW).text,
                   format_metric(metric, BOUND_HIGH).text);
    }
    print_pilots(report->speeds);
    if (assumes_network(report))
        puts("Latency and bandwidth are assumed; 'evenarm-engine network' measures them for "
             "--site.");
}
