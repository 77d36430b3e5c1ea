#include "harness/predict/predict.h"

#include "harness/launch/probe.h"
#include "schemas/site/slurm_request.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <math.h>

/* A request is the high end of the range times REQUEST_MARGIN, plus overheads for evenarm. */
#define REQUEST_MARGIN 1.25
#define SECONDS_A_LAUNCH 2.0
#define SECONDS_A_JOB 180.0
#define BYTES_A_JOB (256.0 * MEBIBYTE)
#define MOST_BYTES 0x1p60

static struct predicted_range range_of(const struct prediction *prediction, const char *name,
                                       double factor)
{
    const struct predicted_metric *metric = prediction_find(prediction, name);
    if (!metric)
        return (struct predicted_range){NAN, NAN, NAN};
    return (struct predicted_range){factor * metric->low, factor * metric->value,
                                    factor * metric->high};
}

/* Unlike fmax(), keeps a NaN. */
static double larger(double one, double other)
{
    return isnan(one) || one > other ? one : other;
}

static struct predicted_range range_max(struct predicted_range one, struct predicted_range other)
{
    return (struct predicted_range){larger(one.low, other.low), larger(one.likely, other.likely),
                                    larger(one.high, other.high)};
}

static double lesser_limit(double one, double other)
{
    return one > 0 && (other <= 0 || one < other) ? one : fmax(other, 0);
}

static bool find_limits(const struct campaign *campaign, const struct campaign_cell *cell,
                        const struct predict_target *target, struct cell_resources *resources,
                        struct error *error)
{
    const struct site *site = target->site;
    if (!target->queued) {
        int asked = cell->shape.nodes ? cell->shape.nodes_max : target->nodes;
        resources->nodes = asked < target->nodes ? asked : target->nodes;
        resources->most_node_bytes = target->node_bytes;
        return true;
    }
    struct slurm_request request;
    if (!slurm_request_for_cell(site, campaign, cell, &request, error))
        return false;
    resources->nodes = request.nodes ? request.nodes : 1;
    resources->most_seconds = cell->time_seconds > 0 ? (double)request.seconds
                                                     : (double)site->stages[STAGE_CELL].max_seconds;
    bool own_memory = cell->memory_bytes || cell->memory_per_cpu_bytes;
    resources->requested_node_bytes = (double)request.memory_bytes;
    resources->most_node_bytes = lesser_limit(own_memory ? (double)request.memory_bytes : 0,
                                              (double)site->node_memory_bytes);
    /* Without the size of a node, the site's memory for each of its cores is the best guess. */
    if (resources->most_node_bytes == 0)
        resources->most_node_bytes =
            (double)site->stages[STAGE_CELL].memory_per_cpu_bytes * site->node_cores;
    return true;
}

bool resources_of_cell(const struct campaign *campaign, const struct campaign_cell *cell,
                       const struct prediction *arms, const struct predict_target *target,
                       struct cell_resources *resources, struct error *error)
{
    double rounds = (double)campaign->reps + campaign->warmup;
    *resources =
        (struct cell_resources){.launches = (int64_t)rounds * (int64_t)campaign->arm_count};
    if (!find_limits(campaign, cell, target, resources, error))
        return false;
    struct predicted_range *rep = &resources->rep;
    for (size_t i = 0; i < campaign->arm_count; i++) {
        struct shape shape = campaign_shape(&campaign->arms[i], cell);
        double neighbours = ceil(fmax(shape.ranks, 1) / resources->nodes);
        if (shape.ranks_per_node && target->queued)
            neighbours = fmin(shape.ranks_per_node, shape.ranks);
        struct predicted_range wall = range_of(&arms[i], "wall_seconds", 1);
        *rep = (struct predicted_range){rep->low + wall.low, rep->likely + wall.likely,
                                        rep->high + wall.high};
        resources->launch = range_max(resources->launch, wall);
        resources->node_bytes =
            range_max(resources->node_bytes, range_of(&arms[i], "peak_rss_bytes", neighbours));
    }
    /* An extra launch is taken to last as long as the timed one. */
    double launches = 1 + (double)launch_probes_wanted(campaign);
    *rep =
        (struct predicted_range){launches * rep->low, launches * rep->likely, launches * rep->high};
    resources->seconds =
        (struct predicted_range){rounds * rep->low, rounds * rep->likely, rounds * rep->high};
    return true;
}

struct resource_need {
    const char *what;
    const char *limit_name;
    struct predicted_range range;
    double limit;
    struct number_text (*format)(double);
};

static enum fit fit_of(const struct resource_need *need)
{
    if (isnan(need->range.likely))
        return FIT_UNKNOWN;
    if (need->limit <= 0 || need->range.high <= need->limit)
        return FIT_SURE;
    return need->range.low > need->limit ? FIT_NEVER : FIT_DOUBTFUL;
}

enum fit resources_fit(const struct cell_resources *resources, const struct campaign_cell *cell,
                       struct buffer *why)
{
    /* A job that runs out of time can be resumed between reps, so only one rep has to fit. */
    const struct resource_need needs[] = {
        {"a node needs", "it can have", resources->node_bytes, resources->most_node_bytes,
         number_format_bytes},
        {"a launch takes", "its timeout is", resources->launch, cell->timeout_seconds,
         number_format_seconds},
        {"a rep takes", "a job can have", resources->rep, resources->most_seconds,
         number_format_seconds},
    };
    const struct resource_need *worst = needs;
    for (const struct resource_need *need = needs; need < needs + ARRAY_COUNT(needs); need++)
        if (fit_of(need) > fit_of(worst))
            worst = need;
    if (fit_of(worst) <= FIT_SURE)
        return fit_of(worst);
    buffer_printf(why, "%s %s", worst->what, worst->format(worst->range.likely).text);
    if (worst->range.low < worst->range.high)
        buffer_printf(why, " (%s to %s)", worst->format(worst->range.low).text,
                      worst->format(worst->range.high).text);
    buffer_printf(why, " and %s %s", worst->limit_name, worst->format(worst->limit).text);
    return fit_of(worst);
}

void resources_fill_request(const struct cell_resources *resources, const struct site *site,
                            struct campaign_cell *cell)
{
    const struct site_stage *stage = &site->stages[STAGE_CELL];
    double seconds = REQUEST_MARGIN * resources->seconds.high +
                     SECONDS_A_LAUNCH * (double)resources->launches + SECONDS_A_JOB +
                     site->time_margin_seconds;
    if (cell->time_seconds == 0 && !isnan(seconds))
        cell->time_seconds = lesser_limit(seconds, (double)stage->max_seconds);
    double bytes = REQUEST_MARGIN * resources->node_bytes.high + BYTES_A_JOB;
    if (cell->memory_bytes || cell->memory_per_cpu_bytes || isnan(bytes) ||
        stage->memory_bytes == SITE_ALL_MEMORY)
        return;
    bytes = lesser_limit(ceil(fmin(bytes, MOST_BYTES) / MEBIBYTE) * MEBIBYTE,
                         resources->most_node_bytes);
    /* The nodes are the job's alone, so asking for less than the site's usual gains nothing. */
    if (bytes > resources->requested_node_bytes)
        cell->memory_bytes = (int64_t)bytes;
}
