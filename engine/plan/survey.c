#include "engine/plan/survey.h"

#include "engine/plan/effort.h"
#include "engine/plan/rungs.h"
#include "engine/propagate/step.h"
#include "schemas/base/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    TELLING_OFFERS = 500, /* a smaller pilot says nothing of the growth */
    TELLING_PILOTS = 3,   /* are needed for an estimate */
    OVERRUN = 4,          /* a pilot that takes this many times what was left is given up */
};

/* A pilot's effort against the one before: at most MOST_RISE, unless that would leave the last one
 * less than LAST_RISE. */
#define MOST_RISE 4.2
#define LAST_RISE 2.5

/* Its offers against the one before: at most MOST_LEAP at the high end, since an estimate from
 * small pilots can be far off. One that makes less than LEAST_LEAP adds little but noise. */
#define MOST_LEAP 24
#define LEAST_LEAP 1.4

/* Assumed until a pilot has been timed. */
#define EFFORT_A_SECOND 3e7

struct ladder {
    struct survey *survey;
    struct rungs rungs;
    int rung;
    int lowest_rung; /* that may be tried */
    int stride;
    double most_effort; /* of the next pilot */
    double rotations;
    double positions[OUTLOOK_MAX_PILOTS];
};

/* What a pilot is likely to take. */
struct outlay {
    double effort;
    double bytes;
    double offers;
    double most_offers; /* at the high end */
};

const struct pilot *survey_last(const struct survey *survey)
{
    return &survey->pilots[survey->pilot_count - 1];
}

double survey_effort_left(const struct survey *survey)
{
    const struct survey_options *options = &survey->options;
    struct geometry geometry =
        options->geometry ? *options->geometry : geometry_of_pilot(survey_last(survey));
    double run = effort_of_run(&survey->outlooks[OUTLOOK_LIKELY], &geometry, options->task);
    /* Pilots have one core. Against a run on many, a share of its core time could be a long wait,
     * and a share of its duration too little to learn from, so they get the mean of the two. */
    run /= sqrt((double)geometry.ranks * geometry.threads);
    return fmax(options->share * run, options->least_effort) - survey->spent_effort;
}

static struct ladder ladder_begin(struct survey *survey)
{
    const struct problem *problem = survey->problem;
    struct rungs rungs = rungs_of(problem, survey->options.max_weight);
    struct ladder ladder = {
        survey, rungs, rungs.first, rungs.last, rungs_stride(&rungs), .most_effort = INFINITY};
    survey->by_weight = rungs.by_weight;
    for (size_t i = 0; i < problem->gate_count; i++)
        ladder.rotations += step_kind_of(&problem->gates[i]) == STEP_ROTATE;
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

static void foresee(const struct ladder *ladder, int rung, struct workload *outlooks)
{
    const struct survey *survey = ladder->survey;
    size_t count = count_telling(survey);
    size_t first = survey->pilot_count - count;
    const struct evidence evidence = {
        survey->problem, ladder->rotations, survey->pilots + first, ladder->positions + first,
        count,           survey->by_weight};
    outlooks_foresee(&evidence, rungs_position(&ladder->rungs, rung), outlooks);
}

static double effort_of_rung(const struct survey *survey, const struct workload *work)
{
    struct geometry geometry = geometry_of_pilot(survey->pilots);
    return effort_of_pilot(work, &geometry, survey->options.task);
}

static struct outlay outlay_at(const struct ladder *ladder, int rung)
{
    const struct pilot *last = survey_last(ladder->survey);
    const double *had = last->work.counts;
    struct workload outlooks[OUTLOOK_COUNT];
    foresee(ladder, rung, outlooks);
    const double *counts = outlooks[OUTLOOK_LIKELY].counts;
    return (struct outlay){
        .effort = effort_of_rung(ladder->survey, &outlooks[OUTLOOK_LIKELY]),
        .bytes = last->store_bytes * counts[COUNT_MOST_ROWS] / fmax(had[COUNT_MOST_ROWS], 1) +
                 last->scratch_bytes * counts[COUNT_OFFERS] / had[COUNT_OFFERS],
        .offers = counts[COUNT_OFFERS],
        .most_offers = outlooks[OUTLOOK_HIGH].counts[COUNT_OFFERS],
    };
}

/* The present rung if no other is. */
static int farthest_within(const struct ladder *ladder, double effort, double most_offers)
{
    double bytes = (double)ladder->survey->options.most_bytes;
    int within = ladder->rung;
    for (int beyond = ladder->lowest_rung - 1; within - beyond > 1;) {
        int middle = beyond + (within - beyond) / 2;
        struct outlay outlay = outlay_at(ladder, middle);
        if (outlay.effort <= effort && outlay.most_offers <= most_offers &&
            (bytes == 0 || outlay.bytes <= bytes))
            within = middle;
        else
            beyond = middle;
    }
    return within;
}

/* The present rung if the ladder ends there. */
static int choose_rung(const struct ladder *ladder, double effort_left)
{
    const struct workload *last = &survey_last(ladder->survey)->work;
    double offers = last->counts[COUNT_OFFERS];
    int top = farthest_within(ladder, effort_left, INFINITY);
    if (top == ladder->rung ||
        (top > ladder->lowest_rung && outlay_at(ladder, top).offers < LEAST_LEAP * offers))
        return ladder->rung;
    int leap =
        (int)fmin(farthest_within(ladder, effort_left, MOST_LEAP * offers), ladder->rung - 1);
    int next = (int)fmin(farthest_within(ladder, MOST_RISE * effort_of_rung(ladder->survey, last),
                                         MOST_LEAP * offers),
                         ladder->rung - 1);
    bool room_for_two = (1 + LAST_RISE) * outlay_at(ladder, next).effort <= effort_left;
    return leap == 0 || !room_for_two ? leap : (int)fmax(next, leap);
}

/* Until there is an estimate the ladder climbs whatever it costs, and faster while it is flat. */
static void climb_blindly(struct ladder *ladder)
{
    const struct survey *survey = ladder->survey;
    const struct pilot *last = survey_last(survey);
    bool flat =
        survey->pilot_count > 1 &&
        last->work.counts[COUNT_OFFERS] == last[-1].work.counts[COUNT_OFFERS] &&
        (!survey->by_weight || last->order.limits.max_weight > 4 * ladder->rungs.weight_step);
    ladder->stride = flat ? 2 * ladder->stride : rungs_stride(&ladder->rungs);
    ladder->rung -= ladder->stride;
    if (ladder->rung < ladder->lowest_rung)
        ladder->rung = ladder->lowest_rung;
}

/* What `measure` would make of a pilot that takes all the time that is left. */
static double in_time_left(const struct survey *survey, double measure)
{
    double seconds = survey->options.most_seconds - survey->spent_seconds;
    return measure * seconds / fmax(survey_last(survey)->spent_seconds, 1e-6);
}

/* Chooses the next rung, or returns false to end the ladder. */
static bool climb(struct ladder *ladder)
{
    struct survey *survey = ladder->survey;
    const struct survey_options *options = &survey->options;
    if (ladder->rung == ladder->lowest_rung || survey->pilot_count == OUTLOOK_MAX_PILOTS)
        return false;
    if (count_telling(survey) < TELLING_PILOTS) {
        climb_blindly(ladder);
        return true;
    }
    if (options->enough && options->enough(survey, options->context))
        return false;
    int reached = ladder->rung;
    double left = survey_effort_left(survey);
    double in_time = in_time_left(survey, effort_of_rung(survey, &survey_last(survey)->work));
    ladder->rung = choose_rung(ladder, fmin(left, in_time));
    ladder->most_effort = OVERRUN * left;
    return ladder->rung < reached;
}

/* A pilot that was given up has disproved the estimate, so one is tried half way there. */
static bool step_back(struct ladder *ladder, int reached)
{
    ladder->lowest_rung = ladder->rung + 1;
    ladder->rung = reached - (reached - ladder->rung) / 2;
    return ladder->rung < reached;
}

static double effort_to_give_up_at(const struct ladder *ladder)
{
    const struct survey *survey = ladder->survey;
    if (survey->pilot_count == 0)
        return survey->options.most_seconds * EFFORT_A_SECOND;
    double last = fmax(workload_effort(survey_last(survey)->work.counts), TELLING_OFFERS);
    return fmin(ladder->most_effort, in_time_left(survey, last));
}

static bool run_rung(struct ladder *ladder, struct error *error)
{
    struct survey *survey = ladder->survey;
    struct pilot *pilot = &survey->pilots[survey->pilot_count];
    struct pilot_order order = {rungs_limits(&ladder->rungs, ladder->rung), SURVEY_PARTITIONS,
                                "linear", effort_to_give_up_at(ladder), survey->options.most_bytes};
    bool ok = pilot_run(survey->problem, &survey->options.task, order, pilot, error);
    survey->spent_effort += effort_of_rung(survey, &pilot->work);
    survey->spent_seconds += pilot->spent_seconds;
    if (!ok)
        return false;
    ladder->positions[survey->pilot_count++] = rungs_position(&ladder->rungs, ladder->rung);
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
    int reached = ladder.rung;
    for (bool more = ladder.rung >= ladder.lowest_rung;
         more && survey->spent_seconds < options->most_seconds;) {
        if (run_rung(&ladder, error)) {
            reached = ladder.rung;
            more = climb(&ladder);
        } else if (error->status == STATUS_INCOMPLETE) {
            more = step_back(&ladder, reached);
        } else {
            return false;
        }
    }
    return survey->exact || count_telling(survey) >= TELLING_PILOTS ||
           error_set(error, STATUS_INCOMPLETE,
                     "too few pilots fit in %s and %s%s to show how the run grows",
                     number_format_seconds(options->most_seconds).text,
                     number_format_bytes((double)options->most_bytes).text,
                     ladder.rungs.last > 0 ? ", and under their weight limit," : "");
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
