/* The operations that pass the operator through the circuit. */
#include "engine/core/state.h"

#include "engine/blocks/blocks.h"

#include <math.h>
#include <string.h>

static size_t pass_count(const struct pass *pass)
{
    return pass->readings && pass->readings->each ? pass->problem->observable_count : 1;
}

static bool tell_progress(void *context, size_t gates_done)
{
    const struct pass *pass = context;
    const struct core *core = pass->core;
    size_t gates = pass->problem->gate_count;
    struct core_progress progress = {core_operation_name(core->running),
                                     pass->term * gates + gates_done, pass_count(pass) * gates,
                                     operator_count(&core->share)};
    return core->options.progress(&progress, core->options.context);
}

static void take_reading(void *context, double value, uint64_t terms)
{
    struct pass *pass = context;
    const struct core_readings *readings = pass->readings;
    size_t step = pass->step++;
    readings->values[step] += pass->weight * value;
    if (readings->terms)
        readings->terms[step] += terms;
    if (readings->each)
        readings->each[step * pass_count(pass) + pass->term] = value;
    pass->valid = pass->valid &&
                  core_check_value(pass->core, pass->core->share.start, value, pass->error) &&
                  (isfinite(readings->values[step]) ||
                   core_check_value(pass->core, pass->core->share.start, INFINITY, pass->error));
    if (pass->valid && readings->after_step && pass->term + 1 == pass_count(pass))
        readings->after_step(step, readings->context);
}

struct propagation pass_propagation(struct pass *pass)
{
    struct core *core = pass->core;
    return (struct propagation){
        .share = &core->share,
        .kernels = core->kernels,
        .after_gate = core->options.progress ? tell_progress : NULL,
        .context = pass,
        .resume = pass->resume,
        .drop_small = core->options.drop_small,
        .max_terms = (uint64_t)core->options.max_terms,
    };
}

/* A packed operator has no partitions, so it can only be continued in blocks. */
static bool goes_in_blocks(const struct pass *pass)
{
    const struct core *core = pass->core;
    if (core->method != METHOD_AUTO)
        return core->method == METHOD_BLOCKS;
    return operator_is_packed(&core->share) || blocks_are_faster(pass->problem);
}

bool pass_evolve(struct pass *pass, struct propagation *propagation)
{
    struct core *core = pass->core;
    struct world *world = &core->world;
    struct truncation limits = pass->problem->truncation;
    bool truncated = limits.max_weight >= 0 || limits.min_coeff >= 0 || core->options.max_terms;
    bool noisy = truncated && (pass->resume || problem_has_channels(pass->problem));
    bool reported = core->options.max_terms || (core->options.track_dropped && pass->readings);
    size_t count = noisy || reported ? world->partitions : 0;
    struct mem_block dropped = {0};
    bool room =
        mem_block_zeroed(&world->tracker.scratch, &dropped, count * sizeof(struct dropped_sums));
    double min_coeff = limits.min_coeff;
    propagation->dropped = dropped.data;
    propagation->raised_min_coeff = &min_coeff;
    bool in_blocks = pass->readings && core->in_blocks;
    bool ok = world_agree(world, room, pass->error) &&
              (in_blocks ? blocks_propagate : propagate)(propagation, pass->error);
    if (ok && truncated) {
        double sums[] = {operator_squares(&core->share), 0, 0};
        for (size_t i = 0; i < count; i++) {
            sums[1] += propagation->dropped[i].squares;
            sums[2] += propagation->dropped[i].magnitudes;
        }
        world_sum_reals(world, sums, 3);
        if (reported) {
            core->dropped.squares += pass->weight * pass->weight * sums[1];
            core->dropped.magnitudes += fabs(pass->weight) * sums[2];
        }
        /* max_terms removes zeros with a subnormal threshold. */
        core->min_coeff =
            fmax(core->min_coeff, fpclassify(min_coeff) == FP_SUBNORMAL ? 0 : min_coeff);
        core_check_loss(core, sums[0], sums[1], noisy);
    }
    if (!ok)
        core->terms_at_failure = operator_count(&core->share);
    core->has_dropped |= ok && reported;
    propagation->dropped = NULL;
    propagation->raised_min_coeff = NULL;
    mem_block_release(&world->tracker.scratch, &dropped);
    return ok;
}

static bool read_sum(struct pass *pass)
{
    struct core *core = pass->core;
    struct propagation propagation = pass_propagation(pass);
    if (pass->readings->steps > 1)
        propagation.step_gates = pass->problem->gate_count / pass->readings->steps;
    propagation.after_step = take_reading;
    pass->step = 0;
    if (!pass_evolve(pass, &propagation))
        return false;
    double sums[] = {operator_value(&core->share), (double)operator_count(&core->share)};
    world_sum_reals(&core->world, sums, 2);
    /* Only a circuit without gates has more than one step left. */
    while (pass->step < pass->readings->steps)
        take_reading(pass, sums[0], (uint64_t)sums[1]);
    return pass->valid;
}

static bool read_each(struct pass *pass)
{
    struct core *core = pass->core;
    struct observable_term one = {.coeff = 1};
    struct problem single = *pass->problem;
    single.observable = &one;
    single.observable_count = 1;
    core->share.problem = &single;
    bool ok = true;
    for (; ok && pass->term < pass_count(pass); pass->term++) {
        one.term = pass->problem->observable[pass->term].term;
        pass->weight = pass->problem->observable[pass->term].coeff;
        ok = read_sum(pass);
        if (!ok)
            core->term_at_failure = &pass->problem->observable[pass->term].term;
        term_counts_add(&core->released, &core->share);
        operator_release(&core->share);
    }
    core->share.problem = pass->problem;
    return ok;
}

static bool run_propagate(void *context)
{
    struct pass *pass = context;
    const struct core_readings *readings = pass->readings;
    pass->core->in_blocks = goes_in_blocks(pass);
    memset(readings->values, 0, readings->steps * sizeof *readings->values);
    if (readings->terms)
        memset(readings->terms, 0, readings->steps * sizeof *readings->terms);
    if (!(readings->each ? read_each(pass) : read_sum(pass)))
        return false;
    pass->core->expectation = readings->values[readings->steps - 1];
    pass->core->has_operator = !readings->each;
    return true;
}

struct pass pass_begin(struct core *core, const struct core_readings *readings, struct error *error)
{
    operator_release(&core->share);
    core->has_operator = false;
    core->term_at_failure = NULL;
    core->released = (struct term_counts){0};
    core->min_coeff = core->problem->truncation.min_coeff;
    /* Unless it has a budget, build_graph leaves the sums of the last propagate. */
    if (readings || core->options.max_terms) {
        core->dropped = (struct dropped_sums){0};
        core->has_dropped = false;
    }
    memset(core->warnings, 0, sizeof core->warnings);
    return (struct pass){core, core->problem, readings, .error = error, .weight = 1, .valid = true};
}

bool core_read(struct core *core, const struct core_readings *readings, struct error *error)
{
    if (!core_check_angles(core->problem, core->problem->parameters, error))
        return false;
    struct pass pass = pass_begin(core, readings, error);
    return core_measure(core, CORE_PROPAGATE, run_propagate, &pass, error);
}

bool core_propagate(struct core *core, double *expectation, struct error *error)
{
    double value = 0;
    if (!core_read(core, &(struct core_readings){.steps = 1, .values = &value}, error))
        return false;
    *expectation = value;
    return true;
}

bool core_need_operator(const struct core *core, struct error *error)
{
    return core->has_operator ||
           error_set(error, STATUS_BAD_INPUT,
                     "there is no evolved operator yet; run propagate or build_graph first");
}

bool core_continue(struct core *core, const struct problem *circuit, double *expectation,
                   struct error *error)
{
    struct problem problem = *core->problem;
    if (!problem_check_circuit(&problem, circuit, error) ||
        !problem_check_no_reset(&problem, "follow another", error) ||
        !core_check_angles(circuit, circuit->parameters, error) || !core_need_operator(core, error))
        return false;
    /* A reset in `circuit` would change nothing now, but would once it is continued in turn. */
    if (!problem_check_no_reset(circuit, "continue an operator", error))
        return false;
    problem.bits = circuit->bits;
    problem.gates = circuit->gates;
    problem.gate_count = circuit->gate_count;
    problem.parameters = circuit->parameters;
    problem.truncation.min_coeff = core->min_coeff;
    double value = 0;
    const struct core_readings readings = {.steps = 1, .values = &value};
    struct pass pass = {core, &problem, &readings, true, error, .weight = 1, .valid = true};
    core->warnings[CORE_WARNING_RANGE][0] = core->warnings[CORE_WARNING_GRADIENT][0] = '\0';
    core->has_operator = false;
    core->share.problem = core->share.site_map.problem = &problem;
    bool ok = core_measure(core, CORE_PROPAGATE, run_propagate, &pass, error);
    core->share.problem = core->share.site_map.problem = core->problem;
    if (ok)
        *expectation = value;
    return ok;
}
