#include "engine/graph/checkpoints.h"

#include <string.h>

/* Segment i ends at checkpoint i, and the first starts from the observable. */
struct checkpoint {
    size_t gates_before;
    double min_coeff; /* as max_terms has raised it */
    struct operator_share share;
    struct mem_block values; /* as in struct cut_numbers */
    struct mem_block slopes; /* only while a gradient crosses the cut */
};

static struct checkpoint *checkpoint_at(const struct checkpoints *checkpoints, size_t index)
{
    return (struct checkpoint *)checkpoints->list.data + index;
}

/* NULL for the first segment. */
static struct checkpoint *start_of(const struct checkpoints *checkpoints, size_t segment)
{
    return segment > 0 ? checkpoint_at(checkpoints, segment - 1) : NULL;
}

/* NULL for the last segment. */
static struct checkpoint *end_of(const struct checkpoints *checkpoints, size_t segment)
{
    return segment < checkpoints->count ? checkpoint_at(checkpoints, segment) : NULL;
}

int64_t checkpoint_bytes(const struct operator_share *share)
{
    double row_bytes = term_table_row_bytes((double)share->format.words) + sizeof(double);
    return (int64_t)((double)operator_count(share) * row_bytes) +
           (int64_t)(sizeof(struct checkpoint) + share->term_tables.bytes + share->bit_tags.bytes +
                     share->site_map.memory.bytes);
}

/* `min_coeff` gets the one at the segment's start, and then follows the propagation. */
static struct propagation segment_propagation(struct checkpoints *checkpoints, size_t segment,
                                              double *min_coeff)
{
    const struct checkpoint *start = start_of(checkpoints, segment);
    const struct checkpoint *end = end_of(checkpoints, segment);
    struct propagation propagation = checkpoints->request.propagation;
    *min_coeff = segment > 0 ? start->min_coeff : checkpoints->problem.truncation.min_coeff;
    propagation.share = &checkpoints->share;
    propagation.raised_min_coeff = min_coeff;
    propagation.resume = segment > 0;
    propagation.gates_before = segment > 0 ? start->gates_before : 0;
    propagation.gates_after =
        segment < checkpoints->count ? checkpoints->problem.gate_count - end->gates_before : 0;
    return propagation;
}

static bool save(struct checkpoint *checkpoint, const struct operator_share *share)
{
    if (!operator_copy(&checkpoint->share, share) ||
        !mem_block_resize(&share->world->tracker.scratch, &checkpoint->values,
                          operator_count(share) * sizeof(double)))
        return false;
    double *next = checkpoint->values.data;
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        const struct term_table *table = operator_term_table(share, local);
        const struct row_head *heads = table->heads.data;
        for (size_t row = 0; row < table->count; row++)
            *next++ = heads[row].tag & TAG_FLIPPED ? -heads[row].coeff : heads[row].coeff;
    }
    return true;
}

static bool make_room(struct checkpoints *checkpoints, const size_t *cuts, size_t count)
{
    struct mem_account *scratch = &checkpoints->share.world->tracker.scratch;
    size_t bytes = checkpoints->problem.parameter_count * sizeof(double);
    if (!mem_block_resize(scratch, &checkpoints->parameters, bytes) ||
        !mem_block_resize(scratch, &checkpoints->value_parameters, bytes) ||
        !mem_block_zeroed(scratch, &checkpoints->list, count * sizeof(struct checkpoint)))
        return false;
    if (bytes > 0) {
        memcpy(checkpoints->parameters.data, checkpoints->problem.parameters, bytes);
        memcpy(checkpoints->value_parameters.data, checkpoints->problem.parameters, bytes);
    }
    checkpoints->problem.parameters = checkpoints->parameters.data;
    checkpoints->count = count;
    for (size_t i = 0; i < count; i++)
        *checkpoint_at(checkpoints, i) = (struct checkpoint){cuts[i], .share = checkpoints->share};
    return true;
}

bool checkpoints_create(struct checkpoints *checkpoints, struct checkpoint_request request,
                        const size_t *cuts, size_t count, struct error *error)
{
    const struct operator_share *model = request.propagation.share;
    struct world *world = model->world;
    int64_t live = world->tracker.live;
    int64_t live_terms = world->tracker.terms.live;
    *checkpoints = (struct checkpoints){
        .request = request,
        .problem = *model->problem,
        .share = {world, &checkpoints->problem, .routing = model->routing},
        .has_values = request.true_angles,
    };
    bool ok = world_agree(world, make_room(checkpoints, cuts, count), error);
    for (size_t i = 0; ok && i < count; i++) {
        struct checkpoint *end = checkpoint_at(checkpoints, i);
        struct propagation propagation = segment_propagation(checkpoints, i, &end->min_coeff);
        ok = propagate(&propagation, error) &&
             world_agree(world, save(end, &checkpoints->share), error);
    }
    operator_release(&checkpoints->share);
    checkpoints->request.propagation.after_gate = request.keep_replaying;
    checkpoints->request.propagation.context = request.context;
    checkpoints->bytes = world->tracker.live - live;
    checkpoints->operator_bytes = world->tracker.terms.live - live_terms;
    return ok;
}

/* A replay would give wrong numbers, or overrun them, if a segment made other rows this time. */
static bool check_rows(const struct checkpoints *checkpoints, const struct checkpoint *end,
                       struct error *error)
{
    for (uint32_t local = 0; end && local < checkpoints->share.world->partitions; local++) {
        const struct term_table *found = operator_term_table(&checkpoints->share, local);
        const struct term_table *kept = operator_term_table(&end->share, local);
        if (found->rows.bytes != kept->rows.bytes ||
            (kept->count > 0 && memcmp(found->rows.data, kept->rows.data, kept->rows.bytes) != 0))
            return error_set(error, STATUS_INCOMPLETE,
                             "the terms after %zu gates differ from their checkpoint",
                             end->gates_before);
    }
    return true;
}

/* Collective. */
static bool build_segment(struct checkpoints *checkpoints, size_t segment, struct graph *graph,
                          struct error *error)
{
    const struct checkpoint *start = start_of(checkpoints, segment);
    double min_coeff = 0;
    struct propagation propagation = segment_propagation(checkpoints, segment, &min_coeff);
    struct mem_block tapes = {0};
    bool room = propagation_add_tapes(&propagation, &tapes) &&
                (!start || operator_copy(&checkpoints->share, &start->share));
    struct build_request request = {&propagation, checkpoints->request.keep_all, true};
    bool ok = world_agree(graph->world, room, error) && propagate(&propagation, error) &&
              world_agree(graph->world,
                          check_rows(checkpoints, end_of(checkpoints, segment), error), error) &&
              graph_build(graph, request, error);
    propagation_release_tapes(&propagation, &tapes);
    operator_release(&checkpoints->share);
    return ok;
}

static struct cut_numbers numbers_of(const struct checkpoint *checkpoint)
{
    return checkpoint ? (struct cut_numbers){checkpoint->values.data, checkpoint->slopes.data}
                      : (struct cut_numbers){0};
}

/* Collective. `request` has the parameters and the gradient. */
static bool replay_segment(struct checkpoints *checkpoints, size_t segment,
                           struct replay_request request, double *energy, struct error *error)
{
    struct graph graph = {checkpoints->share.world, .layout = checkpoints->request.layout};
    const struct cut_numbers start = numbers_of(start_of(checkpoints, segment));
    const struct cut_numbers end = numbers_of(end_of(checkpoints, segment));
    request.graph = &graph;
    request.problem = &checkpoints->problem;
    request.check_symmetry = checkpoints->request.check_symmetry;
    request.go_on = checkpoints->request.keep_replaying;
    request.context = checkpoints->request.context;
    request.start = start_of(checkpoints, segment) ? &start : NULL;
    request.end = end_of(checkpoints, segment) ? &end : NULL;
    bool ok =
        build_segment(checkpoints, segment, &graph, error) && graph_replay(&request, energy, error);
    graph_release(&graph);
    return ok;
}

/* Collective. */
static bool update_values(struct checkpoints *checkpoints, const double *parameters,
                          struct error *error)
{
    double *held = checkpoints->value_parameters.data;
    for (size_t i = 0; i < checkpoints->problem.parameter_count; i++) {
        checkpoints->has_values &= held[i] == parameters[i];
        held[i] = parameters[i];
    }
    if (checkpoints->has_values)
        return true;
    const struct replay_request request = {.parameters = parameters};
    for (size_t segment = 0; segment < checkpoints->count; segment++)
        if (!replay_segment(checkpoints, segment, request, NULL, error))
            return false;
    checkpoints->has_values = true;
    return true;
}

/* Collective. `part` has room for one segment's gradient. */
static bool sum_gradients(struct checkpoints *checkpoints, const double *parameters, double *energy,
                          double *gradient, double *part, struct error *error)
{
    struct world *world = checkpoints->share.world;
    const struct replay_request request = {.parameters = parameters, .gradient = part};
    memset(gradient, 0, checkpoints->problem.parameter_count * sizeof *gradient);
    for (size_t segment = checkpoints->count + 1; segment-- > 0;) {
        struct checkpoint *start = start_of(checkpoints, segment);
        struct checkpoint *end = end_of(checkpoints, segment);
        bool room = !start ||
                    mem_block_resize(&world->tracker.scratch, &start->slopes, start->values.bytes);
        if (!world_agree(world, room, error) ||
            !replay_segment(checkpoints, segment, request, energy, error))
            return false;
        if (end)
            mem_block_release(&world->tracker.scratch, &end->slopes);
        for (size_t i = 0; i < checkpoints->problem.parameter_count; i++)
            gradient[i] += part[i];
    }
    return true;
}

bool checkpoints_replay(struct checkpoints *checkpoints, const double *parameters, double *energy,
                        double *gradient, struct error *error)
{
    if (!update_values(checkpoints, parameters, error))
        return false;
    if (!gradient)
        return replay_segment(checkpoints, checkpoints->count,
                              (struct replay_request){.parameters = parameters}, energy, error);
    struct world *world = checkpoints->share.world;
    struct mem_block part = {0};
    /* One more than needed, since a NULL gradient would ask for the value alone. */
    bool room = mem_block_resize(&world->tracker.scratch, &part,
                                 (checkpoints->problem.parameter_count + 1) * sizeof(double));
    bool ok = world_agree(world, room, error) &&
              sum_gradients(checkpoints, parameters, energy, gradient, part.data, error);
    mem_block_release(&world->tracker.scratch, &part);
    return ok;
}

void checkpoints_release(struct checkpoints *checkpoints)
{
    if (!checkpoints->share.world)
        return;
    struct mem_account *scratch = &checkpoints->share.world->tracker.scratch;
    for (size_t i = 0; i < checkpoints->count; i++) {
        struct checkpoint *checkpoint = checkpoint_at(checkpoints, i);
        operator_release(&checkpoint->share);
        mem_blocks_release(scratch, &checkpoint->values, &checkpoint->slopes);
    }
    mem_blocks_release(scratch, &checkpoints->list, &checkpoints->parameters,
                       &checkpoints->value_parameters);
    *checkpoints = (struct checkpoints){0};
}
