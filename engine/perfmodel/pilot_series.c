/* Chooses and runs the pilots. The limits that a pilot may have are numbered as levels: level 0 is
 * the problem's own, and each level above it is one weight step or half an octave of min_coeff
 * harsher. At angles of pi/4 coefficients are powers of sqrt(2), so finer levels would be equal. */
#include "engine/perfmodel/pilot_series.h"

#include "engine/blocks/blocks.h"
#include "schemas/util/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    USABLE_OFFERS = 500, /* a pilot with fewer does not show the growth */
    USABLE_PILOTS = 3,   /* are needed to extrapolate */
    OVERRUN = 4,         /* a pilot is stopped at this many times the work that was left */
};

/* A pilot does at most MOST_RISE times the work of the one before, unless the final pilot could
 * then not do LAST_RISE times as much again. */
#define MOST_RISE 4.2
#define LAST_RISE 2.5

/* A pilot makes at most MOST_LEAP times the offers of the one before, even at the high end, since
 * small pilots predict badly. One with less than LEAST_LEAP times as many is not worth running. */
#define MOST_LEAP 24
#define LEAST_LEAP 1.4

/* The work that a last pilot in blocks may always do, over that of the ladder before it. */
#define BLOCK_SHARE 0.1

static const struct geometry pilot_geometry = {1, 1, 1, 4, ROUTING_LINEAR, &layout_sparse};

struct pilot_ladder {
    struct pilot_series *series;
    int top_weight;   /* the problem's max_weight, or the most that a term can have */
    int level;        /* of the pilot that runs next, or has just run */
    int lowest_level; /* that may be tried */
    int stride;       /* levels between pilots, until there is a prediction */
    double most_work; /* of the next pilot */
};

struct pilot_cost {
    double work;
    double bytes;
    double offers;
    double most_offers; /* at the high end */
};

double pilot_series_work_left(const struct pilot_series *series)
{
    const struct pilot_series_options *options = &series->options;
    const struct geometry *geometry = options->geometry ? options->geometry : &pilot_geometry;
    double run =
        work_of_run(series->coef, &series->workloads[BOUND_LIKELY], geometry, options->task);
    /* Pilots use one core. For a run on many, a share of its core time would be a long wait, and a
     * share of its wall time too little to learn from, so they get the geometric mean. */
    run /= sqrt((double)geometry->ranks * geometry->threads);
    return fmax(options->share * run, options->least_work) - series->spent_work;
}

/* The first level has weight 1 or 2, or a min_coeff near a sixteenth of the largest coefficient. */
static struct pilot_ladder ladder_begin(struct pilot_series *series)
{
    const struct problem *problem = series->problem;
    struct truncation own = problem->truncation;
    int step = pilot_weight_step(problem);
    int top = (int)problem->sites * step;
    if (own.max_weight >= 0 && own.max_weight < top)
        top = own.max_weight;
    struct pilot_ladder ladder = {series, top, .most_work = INFINITY};
    int allowed = series->options.max_weight;
    if (allowed >= 0 && allowed < top)
        ladder.lowest_level = (top - allowed - 1) / step + 1;
    series->by_weight = ladder.lowest_level > 0 || own.min_coeff <= 0;
    double largest = 0;
    for (size_t i = 0; i < problem->observable_count; i++)
        largest = fmax(largest, fabs(problem->observable[i].coeff));
    if (series->by_weight)
        ladder.level = top > 0 ? (top - 1) / step : 0;
    else if (largest > 0)
        ladder.level = 2 * (int)fmax(log2(largest) - log2(own.min_coeff) - 4, 0);
    return ladder;
}

static struct truncation limits_at(const struct pilot_ladder *ladder, int level)
{
    const struct problem *problem = ladder->series->problem;
    struct truncation limits = problem->truncation;
    if (ladder->series->by_weight)
        limits.max_weight = ladder->top_weight - level * pilot_weight_step(problem);
    else
        limits.min_coeff = ldexp(limits.min_coeff, level / 2) * (level % 2 ? M_SQRT2 : 1);
    return limits;
}

static double pilot_work(const struct pilot_series *series, const struct workload *work)
{
    return work_of_pilot(series->coef, work, &pilot_geometry, series->options.task);
}

static struct pilot_cost cost_at(const struct pilot_ladder *ladder, int level)
{
    const struct pilot *last = pilot_series_last(ladder->series);
    const double *had = last->work.counts;
    struct workload workloads[BOUND_COUNT];
    pilot_series_extrapolate(ladder->series, limits_at(ladder, level), workloads);
    const double *counts = workloads[BOUND_LIKELY].counts;
    return (struct pilot_cost){
        .work = pilot_work(ladder->series, &workloads[BOUND_LIKELY]),
        .bytes = last->term_table_bytes * counts[COUNT_MOST_ROWS] / fmax(had[COUNT_MOST_ROWS], 1) +
                 last->scratch_bytes * counts[COUNT_OFFERS] / had[COUNT_OFFERS],
        .offers = counts[COUNT_OFFERS],
        .most_offers = workloads[BOUND_HIGH].counts[COUNT_OFFERS],
    };
}

/* Bisects for the lowest level within these limits. Returns the present level if there is none. */
static int lowest_within(const struct pilot_ladder *ladder, double work, double most_offers)
{
    double bytes = (double)ladder->series->options.most_bytes;
    int within = ladder->level;
    for (int beyond = ladder->lowest_level - 1; within - beyond > 1;) {
        int middle = beyond + (within - beyond) / 2;
        struct pilot_cost cost = cost_at(ladder, middle);
        if (cost.work <= work && cost.most_offers <= most_offers &&
            (bytes == 0 || cost.bytes <= bytes))
            within = middle;
        else
            beyond = middle;
    }
    return within;
}

/* Returns the level of the next pilot, or the present level to end the ladder. */
static int choose_level(const struct pilot_ladder *ladder, double work_left)
{
    const struct workload *last = &pilot_series_last(ladder->series)->work;
    double offers = last->counts[COUNT_OFFERS];
    int affordable = lowest_within(ladder, work_left, INFINITY);
    if (affordable == ladder->level)
        return ladder->level;
    if (affordable > ladder->lowest_level &&
        cost_at(ladder, affordable).offers < LEAST_LEAP * offers)
        return ladder->level;
    double rise = MOST_RISE * pilot_work(ladder->series, last);
    int leap = (int)fmin(lowest_within(ladder, work_left, MOST_LEAP * offers), ladder->level - 1);
    int next = (int)fmin(lowest_within(ladder, rise, MOST_LEAP * offers), ladder->level - 1);
    bool room_for_two = (1 + LAST_RISE) * cost_at(ladder, next).work <= work_left;
    return leap == 0 || !room_for_two ? leap : (int)fmax(next, leap);
}

/* Without a prediction, takes one weight step or one octave, and doubles that stride while the
 * pilots do not grow. Low weights are never skipped, because growth starts suddenly there. */
static void advance_by_stride(struct pilot_ladder *ladder)
{
    const struct pilot_series *series = ladder->series;
    const struct pilot *last = pilot_series_last(series);
    bool flat = series->pilot_count > 1 &&
                last->work.counts[COUNT_OFFERS] == last[-1].work.counts[COUNT_OFFERS];
    bool low_weight =
        series->by_weight && last->spec.limits.max_weight <= 4 * pilot_weight_step(series->problem);
    int usual = series->by_weight ? 1 : 2;
    ladder->stride = flat && !low_weight && ladder->stride ? 2 * ladder->stride : usual;
    ladder->level = (int)fmax(ladder->level - ladder->stride, ladder->lowest_level);
}

/* The work that fits in the time left, if the last pilot's time was spent on `last_work`. */
static double work_in_time_left(const struct pilot_series *series, double last_work)
{
    double seconds = series->options.most_seconds - series->spent_seconds;
    return last_work * seconds / fmax(pilot_series_last(series)->spent_seconds, 1e-6);
}

/* Sets the level of the next pilot, or returns false to end the ladder. */
static bool advance(struct pilot_ladder *ladder)
{
    struct pilot_series *series = ladder->series;
    const struct pilot_series_options *options = &series->options;
    if (ladder->level == ladder->lowest_level || series->pilot_count == PILOT_SERIES_MAX_PILOTS)
        return false;
    if (series->usable_count < USABLE_PILOTS) {
        advance_by_stride(ladder);
        return true;
    }
    if (options->enough && options->enough(series, options->context))
        return false;
    int reached = ladder->level;
    double left = pilot_series_work_left(series);
    double in_time =
        work_in_time_left(series, pilot_work(series, &pilot_series_last(series)->work));
    ladder->level = choose_level(ladder, fmin(left, in_time));
    ladder->most_work = OVERRUN * left;
    return ladder->level < reached;
}

/* After a pilot was stopped, tries the level halfway to it from the last one that finished. */
static bool step_back(struct pilot_ladder *ladder, int reached)
{
    ladder->lowest_level = ladder->level + 1;
    ladder->level = reached - (reached - ladder->level) / 2;
    return ladder->level < reached;
}

static double work_to_stop_at(const struct pilot_ladder *ladder)
{
    const struct pilot_series *series = ladder->series;
    if (series->pilot_count == 0)
        return series->options.most_seconds * series->coef->work_per_second;
    double last = work_in_cache(series->coef, &pilot_series_last(series)->work);
    return fmin(ladder->most_work, work_in_time_left(series, fmax(last, USABLE_OFFERS)));
}

static bool lacks_blocks(const struct pilot_series *series, const struct pilot *pilot)
{
    return series->options.task.in_blocks && !pilot->blocks.finished;
}

static bool add_blocks(struct pilot_series *series, struct pilot *pilot, struct error *error)
{
    double before = pilot->spent_seconds;
    bool ok = pilot_run_in_blocks(series->problem, series->options.task, pilot, error);
    series->spent_work += work_in_blocks(series->coef, &pilot->work);
    series->spent_seconds += pilot->spent_seconds - before;
    return ok;
}

/* If the pilots build graphs, those give the counts, and a propagation in blocks only gives its own
 * speed and sizes. So one is run for the first prediction, and one here with what the ladder
 * has left over. If this one fails, the first still serves. */
static void end_in_blocks(struct pilot_series *series)
{
    double left = fmax(pilot_series_work_left(series), BLOCK_SHARE * series->spent_work);
    struct pilot *pilot = &series->pilots[series->pilot_count - 1];
    left = fmin(left, work_in_time_left(series, pilot_work(series, &pilot->work)));
    while (lacks_blocks(series, pilot) && work_in_blocks(series->coef, &pilot->work) > left)
        pilot--;
    struct error ignored;
    if (lacks_blocks(series, pilot))
        (void)add_blocks(series, pilot, &ignored);
}

static bool run_level(struct pilot_ladder *ladder, struct error *error)
{
    struct pilot_series *series = ladder->series;
    struct pilot *pilot = &series->pilots[series->pilot_count];
    bool exact = ladder->level == 0;
    struct pilot_spec spec = {exact ? series->problem->truncation
                                    : limits_at(ladder, ladder->level),
                              pilot_geometry, work_to_stop_at(ladder), series->options.most_bytes};
    bool ok = pilot_run(series->problem, series->options.task, spec, pilot, error);
    series->spent_work += pilot_work(series, &pilot->work);
    series->spent_seconds += pilot->spent_seconds;
    size_t usable =
        pilot->work.counts[COUNT_OFFERS] >= USABLE_OFFERS ? series->usable_count + 1 : 0;
    bool first_prediction = usable == USABLE_PILOTS || (exact && usable < USABLE_PILOTS);
    if (ok && first_prediction && lacks_blocks(series, pilot))
        ok = add_blocks(series, pilot, error);
    if (!ok)
        return false;
    series->pilot_count++;
    series->usable_count = usable;
    series->exact = exact;
    for (size_t i = 0; exact && i < BOUND_COUNT; i++)
        series->workloads[i] = pilot->work;
    if (!exact && series->usable_count >= USABLE_PILOTS)
        pilot_series_extrapolate(series, limits_at(ladder, 0), series->workloads);
    return true;
}

static bool run_ladder(struct pilot_series *series, struct error *error)
{
    const struct pilot_series_options *options = &series->options;
    struct pilot_ladder ladder = ladder_begin(series);
    bool weight_limited = ladder.lowest_level > 0;
    int reached = ladder.level;
    bool more = ladder.level >= ladder.lowest_level;
    while (more && series->spent_seconds < options->most_seconds) {
        if (run_level(&ladder, error)) {
            reached = ladder.level;
            more = advance(&ladder);
        } else if (error->status == STATUS_INCOMPLETE) {
            more = step_back(&ladder, reached);
        } else {
            return false;
        }
    }
    if (series->exact || series->usable_count >= USABLE_PILOTS)
        return true;
    return error_set(error, STATUS_INCOMPLETE,
                     "too few pilots fit in %s and %s%s to show how the run grows",
                     number_format_seconds(options->most_seconds).text,
                     number_format_bytes((double)options->most_bytes).text,
                     weight_limited ? ", and under their weight limit," : "");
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
    series->coef = &coefficients_shipped;
    series->options = *options;
    struct task *task = &series->options.task;
    task->in_blocks = task->operations[CORE_PROPAGATE] && task->method &&
                      (strcmp(task->method, "blocks") == 0 ||
                       (strcmp(task->method, "auto") == 0 && blocks_are_faster(problem)));
    for (size_t i = 0; i < problem->gate_count; i++)
        series->rotations += gate_layer_count(&problem->gates[i]);
    if (!run_ladder(series, error)) {
        free(series);
        return NULL;
    }
    end_in_blocks(series);
    return series;
}
