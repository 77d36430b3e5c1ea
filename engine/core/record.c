/* The operation build_graph: records a propagation as a graph, or as checkpoints. */
#include "engine/core/state.h"

#include "engine/graph/survey.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

/* The angle floor follows min_coeff, relative to the largest coefficient, within these bounds. */
#define LEAST_MIN_COEFF 1e-30
#define BUDGET_MIN_COEFF 1e-6 /* the least under max_terms, which raises min_coeff later */
#define MOST_MIN_COEFF 0.1

/* With r as min_coeff over the largest coefficient, the floor raises what is below sqrt(r) to
 * cbrt(r). The terms that took the small part at one or two gates then pass, and the rest fail. */
struct angle_floor core_angle_floor(const struct problem *problem, bool has_max_terms)
{
    double largest = 0;
    for (size_t i = 0; i < problem->observable_count; i++)
        if (problem->observable[i].term.count > 0)
            largest = fmax(largest, fabs(problem->observable[i].coeff));
    if (largest == 0 || (problem->truncation.min_coeff < 0 && !has_max_terms))
        return (struct angle_floor){0};
    double ratio = fmax(problem->truncation.min_coeff / largest,
                        has_max_terms ? BUDGET_MIN_COEFF : LEAST_MIN_COEFF);
    ratio = fmin(ratio, MOST_MIN_COEFF);
    return (struct angle_floor){sqrt(ratio), cbrt(ratio)};
}

static bool raises_any(const struct problem *problem, struct angle_floor floor)
{
    for (uint32_t i = 0; floor.below > 0 && i < problem->gate_count; i++)
        if (step_factors_at(problem, i, problem->parameters, floor).raised)
            return true;
    return false;
}

struct recording {
    struct pass pass;
    struct angle_floor floor;
    struct survey survey; /* only if there may be checkpoints */
};

enum recording_kind {
    RECORD_GRAPH = 1,
    RECORD_SURVEY = 2,
};

/* Call just before the operator is released, so that the metrics still describe it. */
static void count_operator(struct core *core)
{
    term_counts_add(&core->released, &core->share);
    core->released.bytes = core->world.tracker.terms.live - core->checkpoints.operator_bytes;
}

/* Collective. Starts from the observable. A survey may give up the graph, and leave it empty. */
static bool record(struct recording *recording, unsigned kinds)
{
    struct pass *pass = &recording->pass;
    struct core *core = pass->core;
    struct world *world = &core->world;
    *pass = pass_begin(core, NULL, pass->error);
    struct propagation propagation = pass_propagation(pass);
    propagation.floor = recording->floor;
    struct mem_block tapes = {0};
    bool room = propagation_add_tapes(&propagation, &tapes);
    if (room && (kinds & RECORD_SURVEY))
        room = survey_begin(&recording->survey, &propagation, core->graph.layout,
                            kinds & RECORD_GRAPH);
    bool ok = world_agree(world, room, pass->error) && pass_evolve(pass, &propagation);
    bool has_tapes = ok && (!(kinds & RECORD_SURVEY) || survey_end(&recording->survey));
    if (ok && core->options.graph_only)
        count_operator(core);
    struct build_request request = {&propagation, core->options.no_prune, core->options.graph_only};
    if (has_tapes)
        ok = graph_build(&core->graph, request, pass->error);
    if (core->options.graph_only)
        operator_release(&core->share);
    propagation_release_tapes(&propagation, &tapes);
    return ok;
}

/* Collective. If the memory limit was the cause of a failure, this releases the graph and lets the
 * core go on. */
static bool recover(struct core *core)
{
    enum mem_refusal refusal = (enum mem_refusal)core->world.tracker.refusal;
    if (world_max(&core->world, refusal) != REFUSED_BY_LIMIT)
        return false;
    graph_release(&core->graph);
    mem_tracker_recover(&core->world.tracker);
    return true;
}

/* Collective. Leaves a graph whose gradient fits the memory limit, or else a finished survey. */
static bool record_if_it_fits(struct recording *recording)
{
    struct core *core = recording->pass.core;
    if (record(recording, RECORD_GRAPH | RECORD_SURVEY) &&
        (!core->graph.shards.data ||
         graph_gradient_fits(&core->graph, core->problem, recording->pass.error)))
        return true;
    return recover(core) && (recording->survey.finished || record(recording, RECORD_SURVEY));
}

/* Collective. The fewest checkpoints that fit the memory limit. */
static bool choose_count(const struct recording *recording, size_t *count)
{
    const struct core *core = recording->pass.core;
    const struct survey *survey = &recording->survey;
    const struct mem_tracker *tracker = &core->world.tracker;
    double held = world_max(&core->world, (double)tracker->live);
    double least = INFINITY;
    size_t best = 0;
    for (*count = 1; *count <= survey_most_cuts(survey, CORE_MAX_CHECKPOINTS); ++*count) {
        double need = held + survey_need(survey, *count);
        if (need <= (double)tracker->limit)
            return true;
        best = need < least ? *count : best;
        least = fmin(least, need);
    }
    if (best == 0)
        return error_set(recording->pass.error, STATUS_INCOMPLETE,
                         "the gradient would not fit a budget of %s, and one gate has no place for "
                         "a checkpoint",
                         number_format_bytes((double)tracker->limit).text);
    /* Rounded up, and in a form that the limit's option takes. */
    bool large = least > 16 << 20;
    return error_set(recording->pass.error, STATUS_INCOMPLETE,
                     "neither the whole graph nor any number of checkpoints fits a budget of %s; "
                     "with checkpoints, the least that would do is "
                     "%.0f%s for each rank, with %zu of them",
                     number_format_bytes((double)tracker->limit).text,
                     ceil(least / (large ? 1 << 20 : 1 << 10)), large ? "MiB" : "KiB", best);
}

/* Collective. Call after a survey. */
static bool keep_checkpoints(struct recording *recording)
{
    struct pass *pass = &recording->pass;
    struct core *core = pass->core;
    size_t count = 0;
    if (core->options.checkpoints != CORE_AUTO_CHECKPOINTS)
        count = survey_most_cuts(&recording->survey, (size_t)core->options.checkpoints);
    else if (!choose_count(recording, &count))
        return false;
    size_t cuts[CORE_MAX_CHECKPOINTS];
    survey_place_cuts(&recording->survey, count, cuts);
    survey_release(&recording->survey);
    struct checkpoint_request request = {
        .propagation = pass_propagation(pass),
        .layout = core->graph.layout,
        .keep_all = core->options.no_prune,
        .check_symmetry = core->options.check_symmetry,
        .keep_replaying = core_keep_replaying,
        .context = core,
        .true_angles = !raises_any(core->problem, recording->floor),
    };
    request.propagation.floor = recording->floor;
    return checkpoints_create(&core->checkpoints, request, cuts, count, pass->error);
}

/* Collective. */
static bool record_graph_or_checkpoints(struct recording *recording)
{
    const struct core *core = recording->pass.core;
    if (core->options.checkpoints > 0 && core->problem->gate_count > 1)
        return record(recording, RECORD_SURVEY) && keep_checkpoints(recording);
    if (core->options.checkpoints != CORE_AUTO_CHECKPOINTS || core->options.memory_limit == 0)
        return record(recording, RECORD_GRAPH);
    return record_if_it_fits(recording) && (core->graph.shards.data || keep_checkpoints(recording));
}

/* Collective. After a graph was recorded with raised angles, propagates at the true ones. That
 * leaves the true operator, and the constant that makes the graph's energy equal its value. */
static bool anchor_graph(struct pass *pass, struct angle_floor floor)
{
    struct core *core = pass->core;
    double recorded_min_coeff = core->min_coeff;
    *pass = pass_begin(core, NULL, pass->error);
    struct propagation propagation = pass_propagation(pass);
    double energy = 0;
    if (!core_replay(core, core->problem->parameters, &energy, NULL, pass->error) ||
        !pass_evolve(pass, &propagation))
        return false;
    double value = operator_value(&core->share);
    world_sum_reals(&core->world, &value, 1);
    core->graph_offset = value - energy;
    core_check_gradient(core, recorded_min_coeff / floor.to);
    if (core->options.graph_only) {
        count_operator(core);
        operator_release(&core->share);
    }
    return true;
}

static bool run_build_graph(void *context)
{
    struct recording *recording = context;
    struct core *core = recording->pass.core;
    recording->floor = core_angle_floor(core->problem, core->options.max_terms > 0);
    if (core->options.floor_below > 0)
        recording->floor.below = core->options.floor_below;
    core->graph_offset = 0;
    core->gradient_warning[0] = '\0';
    bool ok = record_graph_or_checkpoints(recording);
    survey_release(&recording->survey);
    if (!ok || (raises_any(core->problem, recording->floor) &&
                !anchor_graph(&recording->pass, recording->floor)))
        return false;
    core->has_operator = !core->options.graph_only;
    core->graph_size = core->share.start;
    memcpy(core->graph_warning, core->warnings[CORE_WARNING_LOST], sizeof core->graph_warning);
    return true;
}

bool core_build_graph(struct core *core, struct error *error)
{
    if (!core_check_angles(core->problem, core->problem->parameters, error))
        return false;
    struct recording recording = {.pass = pass_begin(core, NULL, error)};
    core_release_graph(core);
    return core_measure(core, CORE_BUILD_GRAPH, run_build_graph, &recording, error);
}
