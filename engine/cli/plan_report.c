#include "engine/cli/plan_report.h"

#include "engine/cli/result.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_time(const struct figure *figure)
{
    return text_ends_with(figure->name, "_seconds");
}

static json_t *json_whole(double value)
{
    return value < 0x1p63 ? json_integer(llround(value)) : json_real_or_null(value);
}

static json_t *json_figure(const struct figure *figure, enum bound which_bound)
{
    double value = figure->values[which_bound];
    return is_time(figure) ? json_real_or_null(value) : json_whole(value);
}

static bool result_set(json_t *object, const char *key, json_t *value, struct error *error)
{
    return json_object_set_new(object, key, value) == 0 || error_no_memory(error);
}

static bool append(json_t *array, json_t *value, struct error *error)
{
    return json_array_append_new(array, value) == 0 || error_no_memory(error);
}

static bool add_figures(const struct estimate *estimate, json_t *result, struct error *error)
{
    bool ok = result_set(result, "ranges", json_object(), error) &&
              result_set(result, "exact", json_array(), error);
    for (size_t i = 0; ok && i < estimate->count; i++) {
        const struct figure *figure = &estimate->figures[i];
        ok = result_set(json_object_get(result, "metrics"), figure->name,
                        json_figure(figure, BOUND_LIKELY), error) &&
             (figure->exact
                  ? append(json_object_get(result, "exact"), json_string(figure->name), error)
                  : result_set(json_object_get(result, "ranges"), figure->name,
                               json_pack("[o,o]", json_figure(figure, BOUND_LOW),
                                         json_figure(figure, BOUND_HIGH)),
                               error));
    }
    return ok;
}

static json_t *json_geometry(const struct geometry *geometry)
{
    return json_pack("{s:i, s:i, s:i, s:i, s:s, s:s}", "nodes", (int)geometry->nodes, "ranks",
                     (int)geometry->ranks, "threads", (int)geometry->threads, "partitions",
                     (int)geometry->partitions, "routing", geometry_routing_name(geometry),
                     "layout", geometry->layout->name);
}

static json_t *json_timing(const struct time_parts *timing)
{
    return json_pack("{s:f, s:f, s:f, s:f}", "total", time_model_total(timing), "compute",
                     time_model_compute(timing), "communication", time_model_communication(timing),
                     "startup", timing->startup);
}

static json_t *json_candidate(const struct candidate *candidate)
{
    return json_pack("{s:o, s:o, s:o}", "geometry", json_geometry(&candidate->geometry), "seconds",
                     json_timing(&candidate->timing), "node_bytes",
                     json_whole(candidate->node_bytes));
}

static bool add_choice(const struct search_result *search_result, json_t *plan, struct error *error)
{
    json_t *members = json_pack(
        "{s:[], s:I, s:I, s:I, s:b, s:f, s:o}", "ranking", "candidates",
        (json_int_t)search_result->candidates, "costed", (json_int_t)search_result->costed,
        "too_large", (json_int_t)search_result->too_large, "restricted", search_result->restricted,
        "gap", search_gap(search_result), "optimum", json_candidate(&search_result->optimum));
    bool ok = result_set(plan, "choice", members, error);
    for (size_t i = 0; ok && i < search_result->count; i++)
        ok = append(json_object_get(members, "ranking"), json_candidate(&search_result->best[i]),
                    error);
    return ok;
}

static bool add_pilots(const struct pilot_series *series, json_t *pilots, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < series->pilot_count; i++) {
        const struct pilot *pilot = &series->pilots[i];
        const double *counts = pilot->work.counts;
        json_t *entry =
            json_pack("{s:o, s:o, s:o, s:f}", "terms", json_whole(counts[COUNT_TERMS]),
                      "most_terms", json_whole(counts[COUNT_MOST_ROWS]), "offers",
                      json_whole(counts[COUNT_OFFERS]), "seconds", pilot->spent_seconds);
        result_set_limits(entry, pilot->order.limits);
        ok = append(pilots, entry, error);
    }
    return ok;
}

static double planning_seconds(const struct speeds *speeds)
{
    return speeds->series->spent_seconds + speeds->spent_seconds;
}

static bool assumes_network(const struct plan_report *report)
{
    const struct network *measured = &report->measured;
    const struct geometry *geometry = &report->geometry;
    bool many_ranks = report->search_result || geometry->ranks > 1;
    return (many_ranks && measured->within_node.bandwidth == 0) ||
           (geometry->nodes > 1 && measured->between_nodes.bandwidth == 0);
}

bool plan_report_add(const struct plan_report *report, json_t *result, struct error *error)
{
    const struct pilot_series *series = report->speeds->series;
    json_t *config = json_object_get(result, "config");
    json_t *plan =
        json_pack("{s:f, s:o, s:b, s:[]}", "planning_seconds", planning_seconds(report->speeds),
                  "seconds", json_timing(&report->estimate.timing), "network_assumed",
                  assumes_network(report), "pilots");
    return result_set(result, "plan", plan, error) &&
           (json_object_update_new(config, json_geometry(&report->geometry)) == 0 ||
            error_no_memory(error)) &&
           result_set(config, "prune", json_boolean(!series->options.task.no_prune), error) &&
           add_figures(&report->estimate, result, error) &&
           add_pilots(series, json_object_get(plan, "pilots"), error) &&
           (!report->search_result || add_choice(report->search_result, plan, error));
}

static struct number_text format_figure(const struct figure *figure, enum bound which_bound)
{
    double value = figure->values[which_bound];
    if (is_time(figure))
        return number_format_seconds(value);
    if (strstr(figure->name, "_bytes"))
        return number_format_bytes(value);
    struct number_text text;
    snprintf(text.text, sizeof text.text, figure->exact || value < 1e4 ? "%.0f" : "%.3g", value);
    return text;
}

static void print_geometry(const struct geometry *geometry)
{
    printf("nodes %u, ranks %u, threads %u, partitions %u, routing %s", geometry->nodes,
           geometry->ranks, geometry->threads, geometry->partitions,
           geometry_routing_name(geometry));
}

static void print_choice(const struct search_result *search_result)
{
    printf("nodes  ranks  threads  partitions  routing  %9s  %9s  %13s  %9s  %11s\n", "total",
           "compute", "communication", "start-up", "node memory");
    for (size_t i = 0; i < search_result->count; i++) {
        const struct candidate *candidate = &search_result->best[i];
        const struct geometry *geometry = &candidate->geometry;
        printf("%5u  %5u  %7u  %10u  %-7s  %9s  %9s  %13s  %9s  %11s\n", geometry->nodes,
               geometry->ranks, geometry->threads, geometry->partitions,
               geometry_routing_name(geometry), number_format_seconds(candidate->seconds).text,
               number_format_seconds(time_model_compute(&candidate->timing)).text,
               number_format_seconds(time_model_communication(&candidate->timing)).text,
               number_format_seconds(candidate->timing.startup).text,
               number_format_bytes(candidate->node_bytes).text);
    }
    printf("Of %zu geometries, %zu were costed, %zu may not fit, and %zu could not be faster.\n",
           search_result->candidates, search_result->costed, search_result->too_large,
           search_result->candidates - search_result->costed - search_result->too_large);
    if (search_result->restricted) {
        printf("The restrictions cost %.1f%%; without them the best is ",
               100 * search_gap(search_result));
        print_geometry(&search_result->optimum.geometry);
        puts(".");
    }
    putchar('\n');
}

static void print_pilots(const struct speeds *speeds)
{
    const struct pilot_series *series = speeds->series;
    struct truncation limits = pilot_series_last(series)->order.limits;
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
    if (report->search_result)
        print_choice(report->search_result);
    fputs("For ", stdout);
    print_geometry(&report->geometry);
    printf(", layout %s:\n", report->geometry.layout->name);
    for (size_t i = 0; i < estimate->count; i++) {
        const struct figure *figure = &estimate->figures[i];
        printf("%-26s %12s   ", figure->name, format_figure(figure, BOUND_LIKELY).text);
        if (figure->exact)
            puts("exact");
        else
            printf("%s to %s\n", format_figure(figure, BOUND_LOW).text,
                   format_figure(figure, BOUND_HIGH).text);
    }
    print_pilots(report->speeds);
    if (assumes_network(report))
        puts("Latency and bandwidth are assumed; 'evenarm-engine network' measures them for "
             "--site.");
}
