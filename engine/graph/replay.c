/* A replay takes the sources' coefficients through the layers to the sinks.
 *
 * Threads that share a layer's nodes spend most of their time fetching them from each other's
 * caches. So a graph with a middle is replayed from both ends, in two *halves* that share no node:
 * the energy is the product of the coefficients that one half brings from the sources and the
 * derivatives that the other brings from the sinks. For a gradient, each half then goes back the
 * way it came, with the other's numbers. The arithmetic is the same on any number of threads. */
#include "engine/graph/replayer.h"

#include <string.h>

enum {
    LAYERS_PER_CHECK = 16 /* for a stop, which may cost a message among all ranks */
};

enum {
    FROM_SOURCES,
    FROM_SINKS,
    HALVES,
};

struct half {
    struct replayer replayer;
    size_t first_layer;
    size_t layer_count;
    bool failed;
    struct error error;
};

struct replay_state {
    const struct replay_request *request;
    struct world *world;
    uint32_t half_count; /* 1 if the graph has no middle */
    _Atomic bool stopped;
    struct mem_block numbers;  /* all nodes and saved values, and the second half's gradient */
    struct mem_block products; /* at the middle: a double for each local partition */
    struct half halves[HALVES];
    struct thread_pool teams[HALVES];
};

static size_t stride_of(const struct replay_state *replay)
{
    return replay->halves[0].replayer.stride;
}

static double *nodes_of(const struct replay_state *replay, uint32_t half, uint32_t local)
{
    return replayer_part(&replay->halves[half].replayer, local)->nodes;
}

static void describe_halves(struct replay_state *replay, size_t stride)
{
    const struct graph *graph = replay->request->graph;
    replay->half_count = graph->middle > 0 ? HALVES : 1;
    for (uint32_t i = 0; i < replay->half_count; i++) {
        struct half *half = &replay->halves[i];
        half->replayer = (struct replayer){replay->request, replay->world,
                                           replay->half_count == HALVES ? &replay->teams[i]
                                                                        : &replay->world->pool,
                                           stride, .transposed = i == FROM_SINKS};
        half->first_layer = i == FROM_SINKS ? 0 : graph->middle;
        half->layer_count = (i == FROM_SINKS ? graph->middle : graph_shard(graph, 0)->layer_count) -
                            half->first_layer;
    }
}

static bool make_room(struct replay_state *replay, size_t stride)
{
    const struct graph *graph = replay->request->graph;
    struct mem_account *scratch = &replay->world->tracker.scratch;
    describe_halves(replay, stride);
    size_t count = 1; /* so that an empty graph has a block too */
    if (stride == 2 && graph->middle > 0)
        count += replay->request->problem->parameter_count;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        count += stride * ((size_t)shard->node_count + shard->middle_node_count);
        count += stride == 2 ? shard->scaled_count : 0;
    }
    for (uint32_t i = 0; i < replay->half_count; i++)
        if (!replayer_reserve(&replay->halves[i].replayer))
            return false;
    if (!mem_block_zeroed(scratch, &replay->numbers, count * sizeof(double)))
        return false;
    mem_block_use_huge_pages(&replay->numbers);
    return graph->middle == 0 ||
           mem_block_resize(scratch, &replay->products, replay->world->partitions * sizeof(double));
}

static void place_numbers(struct replay_state *replay)
{
    const struct graph *graph = replay->request->graph;
    double *next = replay->numbers.data;
    for (uint32_t i = 0; i < replay->half_count; i++) {
        for (uint32_t local = 0; local < replay->world->partitions; local++) {
            const struct shard *shard = graph_shard(graph, local);
            replayer_part(&replay->halves[i].replayer, local)->nodes = next;
            next += stride_of(replay) *
                    (i == FROM_SINKS ? shard->middle_node_count : shard->node_count);
        }
    }
    for (uint32_t local = 0; replay->request->gradient && local < replay->world->partitions;
         local++) {
        for (uint32_t i = 0; i < replay->half_count; i++)
            replayer_part(&replay->halves[i].replayer, local)->saved = next;
        next += graph_shard(graph, local)->scaled_count;
    }
    replay->halves[FROM_SOURCES].replayer.gradient = replay->request->gradient;
    replay->halves[FROM_SINKS].replayer.gradient = next;
}

static void load_sources(const struct replay_state *replay)
{
    const struct cut_numbers *cut = replay->request->start;
    size_t row = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request->graph, local);
        const struct graph_source *sources = shard->sources.data;
        double *nodes = nodes_of(replay, FROM_SOURCES, local);
        for (size_t i = 0; i < shard->source_count; i++)
            nodes[sources[i].node * stride_of(replay)] =
                cut ? cut->values[row++] : sources[i].coeff;
    }
}

static void load_sinks(const struct replay_state *replay)
{
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request->graph, local);
        const uint32_t *sinks = shard->sinks.data;
        double *nodes = nodes_of(replay, FROM_SINKS, local);
        for (size_t i = 0; i < shard->sink_count; i++)
            nodes[(sinks[i] >> 1U) * stride_of(replay)] = node_signs[sinks[i] & NODE_NEGATIVE];
    }
}

/* Sums the sinks. Their signs are also where the derivatives start. */
static double read_sinks(const struct replay_state *replay)
{
    double energy = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request->graph, local);
        const uint32_t *sinks = shard->sinks.data;
        for (size_t i = 0; i < shard->sink_count; i++) {
            double *node =
                nodes_of(replay, FROM_SOURCES, local) + (sinks[i] >> 1U) * stride_of(replay);
            energy += node_signs[sinks[i] & NODE_NEGATIVE] * node[0];
            if (replay->request->gradient)
                node[1] = node_signs[sinks[i] & NODE_NEGATIVE];
        }
    }
    world_sum_reals(replay->world, &energy, 1);
    return energy;
}

/* Takes the place of read_sinks() at a cut. */
static void cross_end(const struct replay_state *replay)
{
    const struct cut_numbers *cut = replay->request->end;
    size_t row = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request->graph, local);
        const uint32_t *sinks = shard->sinks.data;
        for (size_t i = 0; i < shard->sink_count; i++, row++) {
            double *node =
                nodes_of(replay, FROM_SOURCES, local) + (sinks[i] >> 1U) * stride_of(replay);
            if (replay->request->gradient)
                node[1] = cut->slopes[row];
            else
                cut->values[row] = node[0];
        }
    }
}

static void write_start_slopes(const struct replay_state *replay)
{
    size_t row = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request->graph, local);
        const struct graph_source *sources = shard->sources.data;
        for (size_t i = 0; i < shard->source_count; i++)
            replay->request->start->slopes[row++] =
                nodes_of(replay, FROM_SOURCES, local)[sources[i].node * stride_of(replay) + 1];
    }
}

static void meet_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    double *one = nodes_of(replay, FROM_SOURCES, local);
    double *other = nodes_of(replay, FROM_SINKS, local);
    size_t stride = stride_of(replay);
    size_t end = stride * graph_shard(replay->request->graph, local)->middle_node_count;
    double product = 0;
    for (size_t i = 0; i < end; i += stride) {
        product += one[i] * other[i];
        if (stride == 2) {
            one[i + 1] = other[i];
            other[i + 1] = one[i];
        }
    }
    ((double *)replay->products.data)[local] = product;
}

/* Takes the place of read_sinks() at the middle. */
static double meet(struct replay_state *replay)
{
    struct world *world = replay->world;
    thread_pool_each(&world->pool, replay->numbers.bytes / sizeof(double), world->partitions,
                     meet_task, replay);
    double energy = 0;
    for (uint32_t local = 0; local < world->partitions; local++)
        energy += ((const double *)replay->products.data)[local];
    return energy;
}

/* Only the calling thread, which is thread 0, may ask whether to go on. It takes the first half. */
static void half_task(void *context, uint32_t item, uint32_t thread)
{
    struct replay_state *replay = context;
    const struct replay_request *request = replay->request;
    struct half *half = &replay->halves[item];
    bool ascends = half->replayer.back != half->replayer.transposed;
    for (size_t i = 0; i < half->layer_count && !replay->stopped; i++) {
        size_t layer = half->first_layer + (ascends ? i : half->layer_count - 1 - i);
        if (thread == 0 && i % LAYERS_PER_CHECK == 0 && request->go_on &&
            !request->go_on(request->context, i))
            half->failed = !error_set(&half->error, STATUS_INCOMPLETE, "the replay was stopped");
        else
            half->failed = !replayer_run_layer(&half->replayer, layer, &half->error);
        if (half->failed)
            replay->stopped = true;
    }
}

static bool run_halves(struct replay_state *replay, bool back, struct error *error)
{
    for (uint32_t i = 0; i < replay->half_count; i++)
        replay->halves[i].replayer.back = back;
    if (replay->half_count == HALVES)
        thread_pool_split(&replay->world->pool, replay->numbers.bytes / sizeof(double),
                          replay->teams, half_task, replay);
    else
        half_task(replay, FROM_SOURCES, 0);
    for (uint32_t i = 0; i < replay->half_count; i++) {
        if (replay->halves[i].failed) {
            *error = replay->halves[i].error;
            return false;
        }
    }
    return true;
}

static bool run_layers(struct replay_state *replay, double *energy, struct error *error)
{
    const struct replay_request *request = replay->request;
    size_t parameters = request->problem->parameter_count;
    bool two_halves = replay->half_count == HALVES;
    place_numbers(replay);
    load_sources(replay);
    if (two_halves)
        load_sinks(replay);
    if (!run_halves(replay, false, error))
        return false;
    if (request->end)
        cross_end(replay);
    else
        *energy = two_halves ? meet(replay) : read_sinks(replay);
    if (!request->gradient)
        return true;
    memset(request->gradient, 0, parameters * sizeof(double));
    if (!run_halves(replay, true, error))
        return false;
    for (size_t i = 0; two_halves && i < parameters; i++)
        request->gradient[i] += replay->halves[FROM_SINKS].replayer.gradient[i];
    if (request->start)
        write_start_slopes(replay);
    world_sum_reals(replay->world, request->gradient, parameters);
    return true;
}

static void release(struct replay_state *replay)
{
    mem_blocks_release(&replay->world->tracker.scratch, &replay->numbers, &replay->products);
    for (uint32_t i = 0; i < replay->half_count; i++)
        replayer_release(&replay->halves[i].replayer);
}

bool graph_replay(const struct replay_request *request, double *energy, struct error *error)
{
    struct replay_state replay = {request, .world = request->graph->world};
    bool ok = world_agree(replay.world, make_room(&replay, request->gradient ? 2 : 1), error) &&
              run_layers(&replay, energy, error);
    release(&replay);
    return ok;
}

bool graph_gradient_fits(const struct graph *graph, const struct problem *problem,
                         struct error *error)
{
    const struct replay_request request = {graph, .problem = problem};
    struct replay_state replay = {&request, .world = graph->world};
    bool ok = world_agree(graph->world, make_room(&replay, 2), error);
    release(&replay);
    return ok;
}
