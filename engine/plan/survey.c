#include "engine/plan/survey.h"

#include "engine/propagate/step.h"
#include "schemas/base/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    TELLING_OFFERS = 500, /* a smaller pilot says nothing of the growth */
    TELLING_PILOTS = 3,   /* are needed for an estimate */
    OVERRUN = 4,          /* a pilot this many times as dear as foreseen is given up */
};

/* The pilots that may always be run, as a share of a cheap run. */
#define LEAST_SHARE 0.25

/* What a count that the circuit bounds loses of its slope at each rung, besides. */
#define BOUNDED_FADE 0.15

/* Such a count rises in jumps, as the operator reaches another ring of sites. */
#define BOUNDED_JUMP 1.2

/* Rungs are numbered by the steps that remain to the problem's own limits. */
struct ladder {
    struct survey *survey;
    int rung;
    int lowest_rung;
    int stride;
    int weight_step;
    int top_weight;
};

const struct pilot *survey_last(const struct survey *survey)
{
    return &survey->pilots[survey->pilot_count - 1];
}

static struct truncation limits_at(const struct ladder *ladder, int rung)
{
    struct truncation limits = ladder->survey->problem->truncation;
    if (rung > 0 && ladder->survey->by_weight)
        limits.max_weight = ladder->top_weight - rung * ladder->weight_step;
    else if (rung > 0)
        limits.min_coeff = ldexp(limits.min_coeff, rung);
    return limits;
}

static double position_of(const struct ladder *ladder, struct truncation limits)
{
    if (!ladder->survey->by_weight)
        return -log(limits.min_coeff);
    bool binds = limits.max_weight >= 0 && limits.max_weight < ladder->top_weight;
    return log(binds ? limits.max_weight : ladder->top_weight);
}

static struct ladder ladder_begin(struct survey *survey)
{
    const struct problem *problem = survey->problem;
    struct truncation limits = problem->truncation;
    int most = survey->options.max_weight;
    /* Gates with an even number of Majorana factors, the usual kind, keep a term's parity. */
    struct ladder ladder = {survey, .stride = 1,
                            .weight_step = problem->basis == BASIS_MAJORANA ? 2 : 1};
    ladder.top_weight = (int)problem->sites * ladder.weight_step;
    if (limits.max_weight >= 0 && limits.max_weight < ladder.top_weight)
        ladder.top_weight = limits.max_weight;
    if (most >= 0 && most < ladder.top_weight)
        ladder.lowest_rung = (ladder.top_weight - most - 1) / ladder.weight_step + 1;
    survey->by_weight = ladder.lowest_rung > 0 || limits.min_coeff <= 0;
    double largest = 0;
    for (size_t i = 0; i < problem->observable_count; i++)
        largest = fmax(largest, fabs(problem->observable[i].coeff));
    if (survey->by_weight)
        ladder.rung = ladder.top_weight > 0 ? (ladder.top_weight - 1) / ladder.weight_step : 0;
    else if (largest > 0)
        ladder.rung = (int)fmax(log2(largest) - log2(limits.min_coeff) - 4, 0);
    return ladder;
}

static size_t count_telling(const struct survey *survey)
{
    size_t count = 0;
    for (size_t i = survey->pilot_count;
         i > 0 && survey->pilots[i - 1].work.counts[COUNT_OFFERS] >= TELLING_OFFERS; i--)
        count++;
    return count;
}

static void apply_bounds(const struct problem *problem, double *counts)
{
    double rotations = 0;
    for (size_t i = 0; i < problem->gate_count; i++)
        rotations += step_kind_of(&problem->gates[i]) == STEP_ROTATE;
    counts[COUNT_SITES] = fmin(counts[COUNT_SITES], problem->sites);
    counts[COUNT_STEPS] = fmin(counts[COUNT_STEPS], (double)problem->gate_count);
    counts[COUNT_TURNS] = fmin(counts[COUNT_TURNS], rotations);
    counts[COUNT_LAYERS] = fmin(counts[COUNT_LAYERS], counts[COUNT_TURNS]);
}

static size_t list_points(const struct ladder *ladder, enum count kind, struct growth_point *points)
{
    size_t count = count_telling(ladder->survey);
    const struct pilot *pilots = ladder->survey->pilots + ladder->survey->pilot_count - count;
    for (size_t i = 0; i < count; i++)
        points[i] = (struct growth_point){position_of(ladder, pilots[i].order.limits),
                                          pilots[i].work.counts[kind]};
    return count;
}

/* Fills one workload for each outlook with what the pilot of `rung` would count. */
static void foresee(const struct ladder *ladder, int rung, struct workload *outlooks)
{
    const struct survey *survey = ladder->survey;
    const struct workload *last = &survey_last(survey)->work;
    struct growth_point points[SURVEY_MAX_PILOTS] = {{0}};
    /* Being a sum over all gates, the offers are the smoothest count, so all take their bend. */
    size_t count = list_points(ladder, COUNT_OFFERS, points);
    double fade = growth_fade(points, count);
    double step = points[count - 1].position - points[count - 2].position;
    for (enum count kind = 0; kind < COUNT_KINDS; kind++) {
        double counts[OUTLOOK_COUNT];
        list_points(ladder, kind, points);
        growth_extend(points, count, position_of(ladder, limits_at(ladder, rung)),
                      kind < COUNT_SITES ? fade : fade + BOUNDED_FADE / step, counts);
        counts[OUTLOOK_HIGH] *= kind < COUNT_SITES ? 1 : BOUNDED_JUMP;
        for (size_t i = 0; i < OUTLOOK_COUNT; i++)
            outlooks[i].counts[kind] = round(counts[i]);
    }
    for (struct workload *work = outlooks; work < outlooks + OUTLOOK_COUNT; work++) {
        double *counts = work->counts;
        apply_bounds(survey->problem, counts);
        /* There are only 4^sites terms, and with the rows all else stops growing. */
        double room = pow(4, counts[COUNT_SITES]) / fmax(counts[COUNT_MOST_ROWS], 1);
        for (enum count kind = 0; room < 1 && kind < COUNT_SITES; kind++)
            counts[kind] = fmax(round(counts[kind] * room), last->counts[kind]);
        double steps = counts[COUNT_STEPS] / last->counts[COUNT_STEPS];
        double layers = counts[COUNT_LAYERS] / fmax(last->counts[COUNT_LAYERS], 1);
        work->rows = profile_stretch(&last->rows, steps, counts[COUNT_ROW_STEPS]);
        work->offers = profile_stretch(&last->offers, steps, counts[COUNT_OFFERS]);
        work->endpoints = profile_stretch(&last->endpoints, layers, counts[COUNT_ENDPOINTS]);
    }
}

static double effort_at(const struct ladder *ladder, int rung)
{
    struct workload outlooks[OUTLOOK_COUNT];
    foresee(ladder, rung, outlooks);
    return workload_effort(outlooks[OUTLOOK_LIKELY].counts);
}

/* Until there is an estimate the ladder climbs whatever it costs, and faster while it is flat. */
static void climb_blindly(struct ladder *ladder)
{
    const struct survey *survey = ladder->survey;
    const struct pilot *last = survey_last(survey);
    bool flat = survey->pilot_count > 1 &&
                last->work.counts[COUNT_OFFERS] == last[-1].work.counts[COUNT_OFFERS] &&
                (!survey->by_weight || last->order.limits.max_weight > 4 * ladder->weight_step);
    ladder->stride = flat ? 2 * ladder->stride : 1;
    ladder->rung -= ladder->stride;
    if (ladder->rung < ladder->lowest_rung)
        ladder->rung = ladder->lowest_rung;
}

/* Chooses the next rung and what it may take, or returns false to end the ladder. */
static bool climb(struct ladder *ladder, double *most_effort)
{
    struct survey *survey = ladder->survey;
    const struct survey_options *options = &survey->options;
    const struct pilot *last = survey_last(survey);
    if (ladder->rung == ladder->lowest_rung || survey->pilot_count == SURVEY_MAX_PILOTS)
        return false;
    double left = (options->most_seconds - survey->spent_seconds) *
                  fmax(workload_effort(last->work.counts), TELLING_OFFERS) /
                  fmax(last->spent_seconds, 1e-6);
    *most_effort = left;
    if (count_telling(survey) < TELLING_PILOTS) {
        climb_blindly(ladder);
        return left > 0;
    }
    if (options->enough && options->enough(survey, options->context))
        return false;
    double run = workload_effort(survey->outlooks[OUTLOOK_LIKELY].counts);
    /* Each rung of a flat ladder costs as much as the run, so the run is made as early as can be.
     */
    bool whole = ladder->lowest_rung == 0 && run <= options->cheap_effort &&
                 run <= 4 * workload_effort(last->work.counts);
    ladder->rung = whole ? 0 : ladder->rung - 1;
    double next = effort_at(ladder, ladder->rung);
    const bool *wanted = options->task.operations;
    double passes = wanted[JOB_PROPAGATE] + wanted[JOB_BUILD_GRAPH];
    double allowed = fmax(options->share * passes * run, LEAST_SHARE * options->cheap_effort);
    *most_effort = fmin(left, OVERRUN * fmax(next, allowed));
    return next <= left && (run <= options->cheap_effort || survey->spent_effort + next <= allowed);
}

static bool run_rung(struct ladder *ladder, double most_effort, struct error *error)
{
    struct survey *survey = ladder->survey;
    struct pilot *pilot = &survey->pilots[survey->pilot_count];
    struct pilot_order order = {limits_at(ladder, ladder->rung), SURVEY_PARTITIONS, "linear",
                                most_effort, survey->options.most_bytes};
    bool ok = pilot_run(survey->problem, &survey->options.task, order, pilot, error);
    survey->spent_effort += workload_effort(pilot->work.counts);
    survey->spent_seconds += pilot->spent_seconds;
    if (!ok)
        return false;
    survey->pilot_count++;
    survey->exact = ladder->rung == 0;
    for (size_t i = 0; survey->exact && i < OUTLOOK_COUNT; i++)
        survey->outlooks[i] = pilot->work;
    if (!survey->exact && count_telling(survey) >= TELLING_PILOTS)
        foresee(ladder, 0, survey->outlooks);
    return true;
}

static bool run_ladder(struct survey *survey, struct error *error)
{
    const struct survey_options *options = &survey->options;
    struct ladder ladder = ladder_begin(survey);
    /* No speed is known before the first pilot; a cheap run stands for half a second. */
    double most_effort = 2 * options->most_seconds * SURVEY_CHEAP_EFFORT;
    bool ran = true;
    for (bool more = ladder.rung >= ladder.lowest_rung; more;)
        more = (ran = run_rung(&ladder, most_effort, error)) && climb(&ladder, &most_effort);
    if (!ran && error->status != STATUS_INCOMPLETE)
        return false;
    return survey->exact || count_telling(survey) >= TELLING_PILOTS ||
           error_set(error, STATUS_INCOMPLETE,
                     "too few pilots fit in %s and %s%s to show how the run grows",
                     number_format_seconds(options->most_seconds).text,
                     number_format_bytes((double)options->most_bytes).text,
                     ladder.lowest_rung > 0 ? ", and under their weight limit," : "");
}

struct survey *survey_create(const struct problem *problem, const struct survey_options *options,
                             struct error *error)
{
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey) {
        (void)error_no_memory(error);
        return NULL;
    }
    survey->problem = problem;
    survey->options = *options;
    if (run_ladder(survey, error))
        return survey;
    survey_destroy(survey);
    return NULL;
}

void survey_destroy(struct survey *survey)
{
    free(survey);
}
