/* The verdict's `memory_sites` and `memory_growth`. */
#include "collator/growth/growth.h"
#include "collator/render/render.h"
#include "schemas/util/json.h"

#include <math.h>

/* A whole number is written as an integer. */
static json_t *json_figure(double value)
{
    if (fabs(value) < 0x1p62 && value == trunc(value))
        return json_integer((json_int_t)value);
    return json_real_or_null(value);
}

static json_t *json_figures(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_figure(values[i]));
    return array;
}

static void add_prediction(json_t *object, struct law_prediction predicted)
{
    const double range[] = {round(predicted.low), round(predicted.high)};
    json_object_set_new(object, "predicted_bytes_per_rank", json_figure(round(predicted.value)));
    json_object_set_new(object, "predicted_range",
                        isnan(predicted.value) ? json_null() : json_figures(range, 2));
}

static json_t *site_json(const char *arm, const struct growth *growth,
                         const struct growth_part *part)
{
    const struct heap_site *site = part->site;
    json_t *object = json_object();
    json_object_set_new(object, "arm", json_text_or_null(arm));
    json_object_set_new(object, "function", json_text_or_null(site->function));
    json_object_set_new(object, "file", json_text_or_null(site->file));
    json_object_set_new(object, "line", site->line ? json_integer(site->line) : json_null());
    json_object_set_new(object, "object", json_text_or_null(site->object));
    json_object_set_new(object, "offset", site->offset ? json_integer(site->offset) : json_null());
    json_object_set_new(object, "callers", json_text_or_null(site->callers));
    json_object_set_new(object, "in_mpi", json_boolean(site->in_mpi));
    json_object_set_new(object, "bytes_per_rank", json_figures(part->values, growth->rung_count));
    json_object_set_new(object, "growth", json_text_or_null(law_growth(&part->law)));
    add_prediction(object, law_predict(&part->law, growth->at));
    return object;
}

static json_t *sum_json(const char *arm, const struct growth *growth, bool in_mpi)
{
    const struct growth_sum *sum = in_mpi ? &growth->mpi : &growth->own;
    struct growth_point end = growth_sum_end(sum);
    json_t *object = json_object();
    json_object_set_new(object, "arm", json_text_or_null(arm));
    json_object_set_new(object, "in_mpi", json_boolean(in_mpi));
    json_object_set_new(object, "over", json_text_or_null(growth->over));
    json_object_set_new(object, "steps", json_figures(growth->steps, growth->rung_count));
    json_object_set_new(object, "at", json_figure(growth->at));
    json_object_set_new(object, "bytes_per_rank", json_figures(sum->measured, growth->rung_count));
    add_prediction(object, (struct law_prediction){end.value, end.low, end.high});
    json_object_set_new(object, "rises",
                        sum->outlook == OUTLOOK_MAY_RISE
                            ? json_null()
                            : json_boolean(sum->outlook == OUTLOOK_RISES));
    json_object_set_new(object, "turn", json_figure(sum->turn));
    json_object_set_new(object, "earliest_turn", json_figure(sum->earliest_turn));
    json_object_set_new(object, "sites_without_law", json_figure((double)sum->lawless_count));
    return object;
}

void verdict_add_growth(json_t *verdict, const struct report *report)
{
    json_t *sites = json_array();
    json_t *sums = json_array();
    for (size_t i = 0; i < report->growth_count; i++) {
        const struct growth *growth = &report->growths[i];
        const char *arm = report->data->arms[growth->arm].name;
        json_array_append_new(sums, sum_json(arm, growth, false));
        json_array_append_new(sums, sum_json(arm, growth, true));
        for (size_t k = 0; k < growth->part_count; k++)
            json_array_append_new(sites, site_json(arm, growth, &growth->parts[k]));
    }
    json_object_set_new(verdict, "memory_growth", sums);
    json_object_set_new(verdict, "memory_sites", sites);
}
