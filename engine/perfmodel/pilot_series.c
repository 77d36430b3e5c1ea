#include "engine/perfmodel/pilot_series.h"

#include "engine/kernels/step.h"
#include "engine/perfmodel/pilot_levels.h"
#include "engine/perfmodel/work_model.h"
#include "schemas/util/number.h"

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
#define WORK_A_SECOND 3e7

struct ladder {
    struct pilot_series *series;
    struct pilot_levels levels;
    int level;
    int lowest_level; /* that may be tried */
    int stride;
    double most_work; /* of the next pilot */
    double rotations;
    double positions[EXTRAPOLATE_MAX_PILOTS];
};

/* What a pilot is likely to take. */
struct outlay {
    double units;
    double bytes;
    double offers;
    double most_offers; /* at the high end */
};

const struct pilot *pilot_series_last(const struct pilot_series *series)
{
    return &series->pilots[series->pilot_count - 1];
}

double pilot_series_work_left(const struct pilot_series *series)
{
    const struct pilot_series_options *options = &series->options;
    struct geometry geometry =
        options->geometry ? *options->geometry : geometry_of_pilot(pilot_series_last(series));
    double run = work_of_run(&series->outlooks[BOUND_LIKELY], &geometry, options->task);
    /* Pilots have one core. Against a run on many, a share of its core time could be a long wait,
     * and a share of its duration too little to learn from, so they get the mean of the two. */
    run /= sqrt((double)geometry.ranks * geometry.threads);
    return fmax(options->share * run, options->least_work) - series->spent_work;
}

static struct ladder ladder_begin(struct pilot_series *series)
{
    const struct problem *problem = series->problem;
    struct pilot_levels levels = pilot_levels_of(problem, series->options.max_weight);
    struct ladder ladder = {series,
                            levels,
                            levels.first,
                            levels.last,
                            pilot_levels_stride(&levels),
                            .most_work = INFINITY};
    series->by_weight = levels.by_weight;
    for (size_t i = 0; i < problem->gate_count; i++)
        ladder.rotations += step_kind_of(&problem->gates[i]) == STEP_ROTATE;
    return ladder;
}

static size_t count_telling(const struct pilot_series *series)
{
    size_t count = 0;
    for (size_t i = series->pilot_count;
         i > 0 && series->pilots[i - 1].work.counts[COUNT_OFFERS] >= TELLING_OFFERS; i--)
        count++;
    return count;
}

static void foresee(const struct ladder *ladder, int level, struct workload *outlooks)
{
    const struct pilot_series *series = ladder->series;
    size_t count = count_telling(series);
    size_t first = series->pilot_count - count;
    const struct evidence evidence = {
        series->problem, ladder->rotations, series->pilots + first, ladder->positions + first,
        count,           series->by_weight};
    outlooks_foresee(&evidence, pilot_levels_position(&ladder->levels, level), outlooks);
}

static double effort_of_level(const struct pilot_series *series, const struct workload *work)
{
    struct geometry geometry = geometry_of_pilot(series->pilots);
    return work_of_pilot(work, &geometry, series->options.task);
}

static struct outlay outlay_at(const struct ladder *ladder, int level)
{
    const struct pilot *last = pilot_series_last(ladder->series);
    const double *had = last->work.counts;
    struct workload outlooks[BOUND_COUNT];
    foresee(ladder, level, outlooks);
    const double *counts = outlooks[BOUND_LIKELY].counts;
    return (struct outlay){
        .units = effort_of_level(ladder->series, &outlooks[BOUND_LIKELY]),
        .bytes = last->term_table_bytes * counts[COUNT_MOST_ROWS] / fmax(had[COUNT_MOST_ROWS], 1) +
                 last->scratch_bytes * counts[COUNT_OFFERS] / had[COUNT_OFFERS],
        .offers = counts[COUNT_OFFERS],
        .most_offers = outlooks[BOUND_HIGH].counts[COUNT_OFFERS],
    };
}

/* The present rung if no other is. */
static int farthest_within(const struct ladder *ladder, double units, double most_offers)
{
    double bytes = (double)ladder->series->options.most_bytes;
    int within = ladder->level;
    for (int beyond = ladder->lowest_level - 1; within - beyond > 1;) {
        int middle = beyond + (within - beyond) / 2;
        struct outlay outlay = outlay_at(ladder, middle);
        if (outlay.units <= units && outlay.most_offers <= most_offers &&
            (bytes == 0 || outlay.bytes <= bytes))
            within = middle;
        else
            beyond = middle;
    }
    return within;
}

/* The present rung if the ladder ends there. */
static int choose_level(const struct ladder *ladder, double work_left)
{
    const struct workload *last = &pilot_series_last(ladder->series)->work;
    double offers = last->counts[COUNT_OFFERS];
    int top = farthest_within(ladder, work_left, INFINITY);
    if (top == ladder->level ||
        (top > ladder->lowest_level && outlay_at(ladder, top).offers < LEAST_LEAP * offers))
        return ladder->level;
    int leap = (int)fmin(farthest_within(ladder, work_left, MOST_LEAP * offers), ladder->level - 1);
    int next = (int)fmin(farthest_within(ladder, MOST_RISE * effort_of_level(ladder->series, last),
                                         MOST_LEAP * offers),
                         ladder->level - 1);
    bool room_for_two = (1 + LAST_RISE) * outlay_at(ladder, next).units <= work_left;
    return leap == 0 || !room_for_two ? leap : (int)fmax(next, leap);
}

/* Until there is an estimate the ladder climbs whatever it costs, and faster while it is flat. */
static void climb_blindly(struct ladder *ladder)
{
    const struct pilot_series *series = ladder->series;
    const struct pilot *last = pilot_series_last(series);
    bool flat =
        series->pilot_count > 1 &&
        last->work.counts[COUNT_OFFERS] == last[-1].work.counts[COUNT_OFFERS] &&
        (!series->by_weight || last->order.limits.max_weight > 4 * ladder->levels.weight_step);
    ladder->stride = flat ? 2 * ladder->stride : pilot_levels_stride(&ladder->levels);
    ladder->level -= ladder->stride;
    if (ladder->level < ladder->lowest_level)
        ladder->level = ladder->lowest_level;
}

/* What `measure` would make of a pilot that takes all the time that is left. */
static double in_time_left(const struct pilot_series *series, double measure)
{
    double seconds = series->options.most_seconds - series->spent_seconds;
    return measure * seconds / fmax(pilot_series_last(series)->spent_seconds, 1e-6);
}

/* Chooses the next rung, or returns false to end the ladder. */
static bool climb(struct ladder *ladder)
{
    struct pilot_series *series = ladder->series;
    const struct pilot_series_options *options = &series->options;
    if (ladder->level == ladder->lowest_level || series->pilot_count == EXTRAPOLATE_MAX_PILOTS)
        return false;
    if (count_telling(series) < TELLING_PILOTS) {
        climb_blindly(ladder);
        return true;
    }
    if (options->enough && options->enough(series, options->context))
        return false;
    int reached = ladder->level;
    double left = pilot_series_work_left(series);
    double in_time =
        in_time_left(series, effort_of_level(series, &pilot_series_last(series)->work));
    ladder->level = choose_level(ladder, fmin(left, in_time));
    ladder->most_work = OVERRUN * left;
    return ladder->level < reached;
}

/* A pilot that was given up has disproved the estimate, so one is tried half way there. */
static bool step_back(struct ladder *ladder, int reached)
{
    ladder->lowest_level = ladder->level + 1;
    ladder->level = reached - (reached - ladder->level) / 2;
    return ladder->level < reached;
}

static double work_to_give_up_at(const struct ladder *ladder)
{
    const struct pilot_series *series = ladder->series;
    if (series->pilot_count == 0)
        return series->options.most_seconds * WORK_A_SECOND;
    double last = fmax(workload_work(pilot_series_last(series)->work.counts), TELLING_OFFERS);
    return fmin(ladder->most_work, in_time_left(series, last));
}

static bool run_level(struct ladder *ladder, struct error *error)
{
    struct pilot_series *series = ladder->series;
    struct pilot *pilot = &series->pilots[series->pilot_count];
    struct pilot_spec order = {pilot_levels_limits(&ladder->levels, ladder->level),
                               PILOT_SERIES_PARTITIONS, "linear", work_to_give_up_at(ladder),
                               series->options.most_bytes};
    bool ok = pilot_run(series->problem, &series->options.task, order, pilot, error);
    series->spent_work += effort_of_level(series, &pilot->work);
    series->spent_seconds += pilot->spent_seconds;
    if (!ok)
        return false;
    ladder->positions[series->pilot_count++] =
        pilot_levels_position(&ladder->levels, ladder->level);
    series->exact = ladder->level == 0;
    for (size_t i = 0; series->exact && i < BOUND_COUNT; i++)
        series->outlooks[i] = pilot->work;
    if (!series->exact && count_telling(series) >= TELLING_PILOTS)
        foresee(ladder, 0, series->outlooks);
    return true;
}

static bool run_ladder(struct pilot_series *series, struct error *error)
{
    const struct pilot_series_options *options = &series->options;
    struct ladder ladder = ladder_begin(series);
    int reached = ladder.level;
    for (bool more = ladder.level >= ladder.lowest_level;
         more && series->spent_seconds < options->most_seconds;) {
        if (run_level(&ladder, error)) {
            reached = ladder.level;
            more = climb(&ladder);
        } else if (error->status == STATUS_INCOMPLETE) {
            more = step_back(&ladder, reached);
        } else {
            return false;
        }
    }
    return series->exact || count_telling(series) >= TELLING_PILOTS ||
           error_set(error, STATUS_INCOMPLETE,
                     "too few pilots fit in %s and %s%s to show how the run grows",
                     number_format_seconds(options->most_seconds).text,
                     number_format_bytes((double)options->most_bytes).text,
                     ladder.levels.last > 0 ? ", and under their weight limit," : "");
}

struct pilot_series *pilot_series_create(const struct problem *problem,
                                         const struct pilot_series_options *options,
                                         struct error *error)
{
    struct pilot_series *series = calloc(1, sizeof *series);
    if (!series) {
        (void)error_no_memory(error);
        return NULL;
    }
    series->problem = problem;
    series->options = *options;
    if (run_ladder(series, error))
        return series;
    pilot_series_destroy(series);
    return NULL;
}

void pilot_series_destroy(struct pilot_series *series)
{
    free(series);
}
