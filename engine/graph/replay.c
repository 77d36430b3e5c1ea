#include "engine/graph/graph.h"

#include "engine/graph/comm_plan.h"
#include "engine/graph/sweeps.h"

#include <string.h>

#define NEGLIGIBLE 1e-200

enum {
    LAYERS_PER_CHECK = 16 /* for a stop, which may cost a message among all ranks */
};

/* One local partition's state, and its part of the present layer. */
struct partition_state {
    double *nodes;
    double *saved; /* for each scaling of the shard, the value before it */
    const uint32_t *endpoints;
    const struct layer_core *core;
};

struct replay_state {
    struct replay_request request;
    struct world *world;
    size_t stride; /* doubles in a node */
    bool back;
    bool transfers; /* the present layer does, and rotates nothing */
    struct rotation_terms rotation;
    struct powers powers;
    struct comm_plan comm;
    struct mem_block parts;
    struct mem_block numbers; /* all nodes and saved values */
    struct mem_block slots;
    struct mem_block slopes; /* one for each task, so their sum is the same on any threads */
};

static struct partition_state *part_of(const struct replay_state *replay, uint32_t local)
{
    return (struct partition_state *)replay->parts.data + local;
}

static struct ends ends_at(const struct replay_state *replay, struct slot_place side)
{
    const struct partition_state *part = part_of(replay, side.local);
    return (struct ends){part->nodes, part->endpoints + side.first};
}

static void scale_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct shard *shard = graph_shard(replay->request.graph, local);
    const struct partition_state *part = part_of(replay, local);
    double *slope = (double *)replay->slopes.data + local;
    size_t first = part->core->first_scaled;
    size_t count = part->core->scaled_count;
    *slope = 0;
    if (count == 0)
        return;
    struct ends ends = {part->nodes, (const uint32_t *)shard->scaled.data + first};
    const uint8_t *exponents = (const uint8_t *)shard->powers.data + first;
    if (replay->back)
        *slope = -replay->rotation.sin[0] *
                 scale_back(&replay->powers, ends, exponents, count, part->saved + first);
    else if (replay->stride == 2)
        scale_forward(&replay->powers, ends, exponents, count, 2, part->saved + first);
    else
        scale_forward(&replay->powers, ends, exponents, count, 1, NULL);
}

static double *transfer_node(const struct replay_state *replay, struct ends ends, size_t at)
{
    return ends.nodes + (ends.list[at] >> TRANSFER_NODE_SHIFT) * replay->stride;
}

static void transfer_pair_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct local_pair *pair = (const struct local_pair *)replay->comm.pairs.data + item;
    struct ends one = ends_at(replay, pair->sides[0]);
    struct ends other = ends_at(replay, pair->sides[1]);
    for (size_t i = 0; i < pair->count; i++) {
        double *first = transfer_node(replay, one, i);
        double *second = transfer_node(replay, other, i);
        transfer_end(replay->rotation.sin[0], one.list[i], first, second, replay->back);
        transfer_end(replay->rotation.sin[0], other.list[i], second, first, replay->back);
    }
    ((double *)replay->slopes.data)[item] = 0;
}

static void transfer_remote_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct remote_slot *remote = (const struct remote_slot *)replay->comm.remotes.data + item;
    struct ends ends = ends_at(replay, remote->side);
    const double *received = replay->comm.received.data;
    for (size_t i = 0; i < remote->count; i++)
        transfer_end(replay->rotation.sin[0], ends.list[i], transfer_node(replay, ends, i),
                     received + (remote->offset + i) * (replay->back ? 2 : 1), replay->back);
    ((double *)replay->slopes.data)[item] = 0;
}

/* No node is in two slots of a layer, so the tasks never write the same node. */
static void pair_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct local_pair *pair = (const struct local_pair *)replay->comm.pairs.data + item;
    struct ends one = ends_at(replay, pair->sides[0]);
    struct ends other = ends_at(replay, pair->sides[1]);
    if (replay->back)
        ((double *)replay->slopes.data)[item] =
            rotate_back(replay->rotation, one, other, pair->count);
    else if (replay->stride == 2)
        rotate_forward(replay->rotation, one, other, pair->count, 2);
    else
        rotate_forward(replay->rotation, one, other, pair->count, 1);
}

static void pack_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct remote_slot remote = ((const struct remote_slot *)replay->comm.remotes.data)[item];
    struct ends ends = ends_at(replay, remote.side);
    size_t stride = replay->stride;
    unsigned shift = replay->transfers ? TRANSFER_NODE_SHIFT : 1;
    if (replay->back)
        for (size_t i = 0; i < remote.count; i++)
            ((dual *)replay->comm.sent.data)[remote.offset + i] =
                ((const dual *)ends.nodes)[ends.list[i] >> shift];
    else
        for (size_t i = 0; i < remote.count; i++)
            ((double *)replay->comm.sent.data)[remote.offset + i] =
                ends.nodes[(ends.list[i] >> shift) * stride];
}

static void remote_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replay_state *replay = context;
    const struct remote_slot *remote = (const struct remote_slot *)replay->comm.remotes.data + item;
    struct ends ends = ends_at(replay, remote->side);
    const void *received = replay->comm.received.data;
    double slope = 0;
    if (replay->back)
        slope = rotate_half_back(replay->rotation, ends, (const dual *)received + remote->offset,
                                 remote->count);
    else
        rotate_half_forward(replay->rotation, ends, (const double *)received + remote->offset,
                            remote->count, replay->stride);
    ((double *)replay->slopes.data)[item] = slope;
}

static double run_tasks(struct replay_state *replay, uint64_t work, size_t count,
                        thread_pool_task *task)
{
    thread_pool_each(&replay->world->pool, work, (uint32_t)count, task, replay);
    double slope = 0;
    for (size_t i = 0; replay->back && i < count; i++)
        slope += ((const double *)replay->slopes.data)[i];
    return slope;
}

static size_t endpoints_in(const struct graph *graph, uint32_t local, size_t layer)
{
    const struct shard *shard = graph_shard(graph, local);
    size_t end = layer + 1 < shard->layer_count
                     ? graph_core(graph, local, layer + 1)->first_endpoint
                     : shard->endpoint_count;
    return end - graph_core(graph, local, layer)->first_endpoint;
}

/* How much a layer does on this rank. */
struct layer_load {
    uint64_t endpoints;
    uint64_t scalings;
};

static struct layer_load plan_layer(struct replay_state *replay, size_t layer)
{
    const struct graph *graph = replay->request.graph;
    struct layer_load load = {0};
    comm_plan_begin(&replay->comm);
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        struct partition_state *part = part_of(replay, local);
        part->core = graph_core(graph, local, layer);
        uint32_t count =
            graph->layout->read(shard, part->core, layer, replay->world->size, replay->slots.data);
        if (count > 0)
            part->endpoints = (const uint32_t *)shard->endpoints.data + part->core->first_endpoint;
        comm_plan_add(&replay->comm, local, replay->slots.data, count);
        load.endpoints += endpoints_in(graph, local, layer);
        load.scalings += part->core->scaled_count;
    }
    comm_plan_end(&replay->comm);
    return load;
}

static void set_factors(struct replay_state *replay, struct step_factors factors)
{
    struct powers *powers = &replay->powers;
    replay->rotation = (struct rotation_terms){factors.cos, {factors.sin, -factors.sin}};
    if (powers->values[0] == 1 && powers->values[1] == replay->rotation.cos)
        return;
    powers->values[0] = 1;
    for (unsigned i = 1; i <= MAX_PENDING_SCALES; i++) {
        /* Flush tiny powers to zero, since subnormal arithmetic is slow. */
        double below = fabs(powers->values[i - 1]) < NEGLIGIBLE ? 0 : powers->values[i - 1];
        powers->values[i] = below * replay->rotation.cos;
        powers->slopes[i] = below * i;
    }
}

/* The local pairs are rotated while the values of the remote slots are being exchanged. */
static double rotate_pairs(struct replay_state *replay, uint64_t endpoints)
{
    struct comm_plan *comm = &replay->comm;
    thread_pool_each(&replay->world->pool, comm->remote_endpoints, (uint32_t)comm->remote_count,
                     pack_task, replay);
    comm_plan_swap(comm, replay->back ? sizeof(dual) : sizeof(double));
    double slope = run_tasks(replay, endpoints - comm->remote_endpoints, comm->pair_count,
                             replay->transfers ? transfer_pair_task : pair_task);
    exchange_finish(&comm->exchange);
    return slope + run_tasks(replay, comm->remote_endpoints, comm->remote_count,
                             replay->transfers ? transfer_remote_task : remote_task);
}

static bool run_layer(struct replay_state *replay, size_t layer, struct error *error)
{
    const struct replay_request *request = &replay->request;
    if (layer % LAYERS_PER_CHECK == 0 && request->go_on && !request->go_on(request->context, layer))
        return error_set(error, STATUS_INCOMPLETE, "the replay was stopped");
    uint32_t partitions = replay->world->partitions;
    uint32_t id = graph_core(request->graph, 0, layer)->gate;
    uint32_t index = step_id_gate(id);
    const struct circuit_gate *gate = &request->problem->gates[index];
    set_factors(replay, step_factors_at(request->problem, id, request->parameters,
                                        (struct angle_floor){0}));
    replay->transfers = gate->channel && step_kind_at(request->problem, id) == STEP_TRANSFER;
    struct layer_load load = plan_layer(replay, layer);
    if ((request->check_symmetry || replay->world->ranks == 1) &&
        !comm_plan_check(&replay->comm, index, error))
        return false;
    if (!replay->back) {
        rotate_pairs(replay, load.endpoints);
        run_tasks(replay, load.scalings, partitions, scale_task);
        return true;
    }
    double slope = run_tasks(replay, load.scalings, partitions, scale_task);
    slope += rotate_pairs(replay, load.endpoints);
    if (gate->parameter != NO_PARAMETER)
        request->gradient[gate->parameter] += gate->factor * slope;
    return true;
}

/* Sizes everything for the widest layer, so that nothing can fail once messages are under way. */
static bool make_room(struct replay_state *replay)
{
    const struct graph *graph = replay->request.graph;
    struct world *world = replay->world;
    size_t most_slots = 0;
    size_t most_endpoints = 0;
    size_t numbers = 1;
    for (uint32_t local = 0; local < world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        size_t widest = 0;
        for (size_t layer = 0; layer < shard->layer_count; layer++)
            if (endpoints_in(graph, local, layer) > widest)
                widest = endpoints_in(graph, local, layer);
        most_endpoints += widest;
        most_slots += widest < world->size ? widest : world->size;
        numbers += replay->stride * shard->node_count;
        numbers += replay->stride == 2 ? shard->scaled_count : 0;
    }
    struct mem_account *scratch = &world->tracker.scratch;
    return comm_plan_init(&replay->comm, world) &&
           comm_plan_reserve(&replay->comm, most_slots, most_endpoints,
                             replay->stride * sizeof(double)) &&
           mem_block_zeroed(scratch, &replay->parts,
                            world->partitions * sizeof(struct partition_state)) &&
           mem_block_zeroed(scratch, &replay->numbers, numbers * sizeof(double)) &&
           mem_block_resize(scratch, &replay->slots, world->size * sizeof(struct slot)) &&
           mem_block_resize(scratch, &replay->slopes,
                            (most_slots + world->partitions) * sizeof(double));
}

static void load_sources(const struct replay_state *replay)
{
    double *next = replay->numbers.data;
    const struct cut_numbers *cut = replay->request.start;
    size_t row = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request.graph, local);
        const struct graph_source *sources = shard->sources.data;
        part_of(replay, local)->nodes = next;
        for (size_t i = 0; i < shard->source_count; i++)
            next[sources[i].node * replay->stride] = cut ? cut->values[row++] : sources[i].coeff;
        next += shard->node_count * replay->stride;
    }
    for (uint32_t local = 0; replay->request.gradient && local < replay->world->partitions;
         local++) {
        part_of(replay, local)->saved = next;
        next += graph_shard(replay->request.graph, local)->scaled_count;
    }
}

/* Sums the sinks. Their signs are also where the derivatives start. */
static double read_sinks(const struct replay_state *replay)
{
    double energy = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request.graph, local);
        const uint32_t *sinks = shard->sinks.data;
        for (size_t i = 0; i < shard->sink_count; i++) {
            double *node = part_of(replay, local)->nodes + (sinks[i] >> 1U) * replay->stride;
            energy += node_signs[sinks[i] & NODE_NEGATIVE] * node[0];
            if (replay->request.gradient)
                node[1] = node_signs[sinks[i] & NODE_NEGATIVE];
        }
    }
    world_sum_reals(replay->world, &energy, 1);
    return energy;
}

/* Takes the place of read_sinks() at a cut. */
static void cross_end(const struct replay_state *replay)
{
    const struct cut_numbers *cut = replay->request.end;
    size_t row = 0;
    for (uint32_t local = 0; local < replay->world->partitions; local++) {
        const struct shard *shard = graph_shard(replay->request.graph, local);
        const uint32_t *sinks = shard->sinks.data;
        for (size_t i = 0; i < shard->sink_count; i++, row++) {
            double *node = part_of(replay, local)->nodes + (sinks[i] >> 1U) * replay->stride;
            if (replay->request.gradient)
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
        const struct shard *shard = graph_shard(replay->request.graph, local);
        const struct graph_source *sources = shard->sources.data;
        for (size_t i = 0; i < shard->source_count; i++)
            replay->request.start->slopes[row++] =
                part_of(replay, local)->nodes[sources[i].node * replay->stride + 1];
    }
}

static bool run_layers(struct replay_state *replay, double *energy, struct error *error)
{
    const struct replay_request *request = &replay->request;
    size_t layer_count = graph_shard(request->graph, 0)->layer_count;
    load_sources(replay);
    for (size_t layer = layer_count; layer-- > 0;)
        if (!run_layer(replay, layer, error))
            return false;
    if (request->end)
        cross_end(replay);
    else
        *energy = read_sinks(replay);
    if (!request->gradient)
        return true;
    replay->back = true;
    memset(request->gradient, 0, request->problem->parameter_count * sizeof(double));
    for (size_t layer = 0; layer < layer_count; layer++)
        if (!run_layer(replay, layer, error))
            return false;
    if (request->start)
        write_start_slopes(replay);
    world_sum_reals(replay->world, request->gradient, request->problem->parameter_count);
    return true;
}

static void release(struct replay_state *replay)
{
    mem_blocks_release(&replay->world->tracker.scratch, &replay->parts, &replay->numbers,
                       &replay->slots, &replay->slopes);
    comm_plan_release(&replay->comm);
}

bool graph_replay(const struct replay_request *request, double *energy, struct error *error)
{
    struct world *world = request->graph->world;
    struct replay_state replay = {*request, world, .stride = request->gradient ? 2 : 1};
    bool ok = world_agree(world, make_room(&replay), error) && run_layers(&replay, energy, error);
    release(&replay);
    return ok;
}

bool graph_gradient_fits(const struct graph *graph, struct error *error)
{
    struct replay_state replay = {{.graph = graph}, graph->world, .stride = 2};
    bool ok = world_agree(graph->world, make_room(&replay), error);
    release(&replay);
    return ok;
}
