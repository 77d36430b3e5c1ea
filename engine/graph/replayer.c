#include "engine/graph/replayer.h"

#define NEGLIGIBLE 1e-200

static struct ends ends_at(const struct replayer *replayer, struct slot_place side)
{
    const struct partition_state *part = replayer_part(replayer, side.local);
    return (struct ends){part->nodes, part->endpoints + side.first};
}

static void scale_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct shard *shard = graph_shard(replayer->request->graph, local);
    const struct partition_state *part = replayer_part(replayer, local);
    double *slope = (double *)replayer->slopes.data + local;
    size_t first = part->core->first_scaled;
    size_t count = part->core->scaled_count;
    *slope = 0;
    if (count == 0)
        return;
    struct ends ends = {part->nodes, (const uint32_t *)shard->scaled.data + first};
    const uint8_t *exponents = (const uint8_t *)shard->powers.data + first;
    if (replayer->back)
        *slope = -replayer->rotation.sin[0] *
                 scale_back(&replayer->powers, ends, exponents, count, part->saved + first);
    else if (replayer->stride == 2)
        scale_forward(&replayer->powers, ends, exponents, count, 2, part->saved + first);
    else
        scale_forward(&replayer->powers, ends, exponents, count, 1, NULL);
}

static double *transfer_node(const struct replayer *replayer, struct ends ends, size_t at)
{
    return ends.nodes + (ends.list[at] >> TRANSFER_NODE_SHIFT) * replayer->stride;
}

static void transfer_pair_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct local_pair *pair = (const struct local_pair *)replayer->comm.pairs.data + item;
    struct ends one = ends_at(replayer, pair->sides[0]);
    struct ends other = ends_at(replayer, pair->sides[1]);
    uint32_t reversed = replayer->transposed ? NODE_GIVES : 0;
    for (size_t i = 0; i < pair->count; i++) {
        double *first = transfer_node(replayer, one, i);
        double *second = transfer_node(replayer, other, i);
        transfer_end(replayer->rotation.sin[0], one.list[i] ^ reversed, first, second,
                     replayer->back);
        transfer_end(replayer->rotation.sin[0], other.list[i] ^ reversed, second, first,
                     replayer->back);
    }
    ((double *)replayer->slopes.data)[item] = 0;
}

static void transfer_remote_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct remote_slot *remote =
        (const struct remote_slot *)replayer->comm.remotes.data + item;
    struct ends ends = ends_at(replayer, remote->side);
    const double *received = replayer->comm.received.data;
    for (size_t i = 0; i < remote->count; i++)
        transfer_end(replayer->rotation.sin[0], ends.list[i], transfer_node(replayer, ends, i),
                     received + (remote->offset + i) * (replayer->back ? 2 : 1), replayer->back);
    ((double *)replayer->slopes.data)[item] = 0;
}

/* No node is in two slots of a layer, so the tasks never write the same node. */
static void pair_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct local_pair *pair = (const struct local_pair *)replayer->comm.pairs.data + item;
    struct ends one = ends_at(replayer, pair->sides[0]);
    struct ends other = ends_at(replayer, pair->sides[1]);
    if (replayer->back)
        ((double *)replayer->slopes.data)[item] =
            rotate_back(replayer->rotation, one, other, pair->count);
    else if (replayer->stride == 2)
        rotate_forward(replayer->rotation, one, other, pair->count, 2);
    else
        rotate_forward(replayer->rotation, one, other, pair->count, 1);
}

static void pack_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct remote_slot remote =
        ((const struct remote_slot *)replayer->comm.remotes.data)[item];
    struct ends ends = ends_at(replayer, remote.side);
    unsigned shift = replayer->transfers ? TRANSFER_NODE_SHIFT : 1;
    if (replayer->back)
        pack_back(ends, shift, remote.count, (dual *)replayer->comm.sent.data + remote.offset);
    else
        pack_forward(ends, shift, remote.count, replayer->stride,
                     (double *)replayer->comm.sent.data + remote.offset);
}

static void remote_task(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    const struct replayer *replayer = context;
    const struct remote_slot *remote =
        (const struct remote_slot *)replayer->comm.remotes.data + item;
    struct ends ends = ends_at(replayer, remote->side);
    const void *received = replayer->comm.received.data;
    double slope = 0;
    if (replayer->back)
        slope = rotate_half_back(replayer->rotation, ends, (const dual *)received + remote->offset,
                                 remote->count);
    else
        rotate_half_forward(replayer->rotation, ends, (const double *)received + remote->offset,
                            remote->count, replayer->stride);
    ((double *)replayer->slopes.data)[item] = slope;
}

static double run_tasks(struct replayer *replayer, uint64_t work, size_t count,
                        thread_pool_task *task)
{
    thread_pool_each(replayer->pool, work, (uint32_t)count, task, replayer);
    double slope = 0;
    for (size_t i = 0; replayer->back && i < count; i++)
        slope += ((const double *)replayer->slopes.data)[i];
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

static struct layer_load plan_layer(struct replayer *replayer, size_t layer)
{
    const struct graph *graph = replayer->request->graph;
    struct layer_load load = {0};
    comm_plan_begin(&replayer->comm);
    for (uint32_t local = 0; local < replayer->world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        struct partition_state *part = replayer_part(replayer, local);
        part->core = graph_core(graph, local, layer);
        uint32_t count = graph->layout->read(shard, part->core, layer, replayer->world->size,
                                             replayer->slots.data);
        if (count > 0)
            part->endpoints = (const uint32_t *)shard->endpoints.data + part->core->first_endpoint;
        comm_plan_add(&replayer->comm, local, replayer->slots.data, count);
        load.endpoints += endpoints_in(graph, local, layer);
        load.scalings += part->core->scaled_count;
    }
    comm_plan_end(&replayer->comm);
    return load;
}

static void set_factors(struct replayer *replayer, struct step_factors factors)
{
    struct powers *powers = &replayer->powers;
    replayer->rotation = (struct rotation_terms){factors.cos, {factors.sin, -factors.sin}};
    if (powers->values[0] == 1 && powers->values[1] == replayer->rotation.cos)
        return;
    powers->values[0] = 1;
    for (unsigned i = 1; i <= MAX_PENDING_SCALES; i++) {
        /* Flush tiny powers to zero, since subnormal arithmetic is slow. */
        double below = fabs(powers->values[i - 1]) < NEGLIGIBLE ? 0 : powers->values[i - 1];
        powers->values[i] = below * replayer->rotation.cos;
        powers->slopes[i] = below * i;
    }
}

/* The local pairs are rotated while the values of the remote slots are being exchanged. */
static double rotate_pairs(struct replayer *replayer, uint64_t endpoints)
{
    struct comm_plan *comm = &replayer->comm;
    thread_pool_each(replayer->pool, comm->remote_endpoints, (uint32_t)comm->remote_count,
                     pack_task, replayer);
    comm_plan_swap(comm, replayer->back ? sizeof(dual) : sizeof(double));
    double slope = run_tasks(replayer, endpoints - comm->remote_endpoints, comm->pair_count,
                             replayer->transfers ? transfer_pair_task : pair_task);
    exchange_finish(&comm->exchange);
    return slope + run_tasks(replayer, comm->remote_endpoints, comm->remote_count,
                             replayer->transfers ? transfer_remote_task : remote_task);
}

bool replayer_run_layer(struct replayer *replayer, size_t layer, struct error *error)
{
    const struct replay_request *request = replayer->request;
    uint32_t partitions = replayer->world->partitions;
    uint32_t id = graph_core(request->graph, 0, layer)->gate;
    uint32_t index = step_id_gate(id);
    const struct circuit_gate *gate = &request->problem->gates[index];
    replayer->transfers = gate->channel && step_kind_at(request->problem, id) == STEP_TRANSFER;
    /* A transposed rotation turns the other way. */
    double sign = replayer->transposed && !replayer->transfers ? -1 : 1;
    struct step_factors factors =
        step_factors_at(request->problem, id, request->parameters, (struct angle_floor){0});
    factors.sin *= sign;
    set_factors(replayer, factors);
    struct layer_load load = plan_layer(replayer, layer);
    if ((request->check_symmetry || replayer->world->ranks == 1) &&
        !comm_plan_check(&replayer->comm, index, error))
        return false;
    bool scales_first = replayer->back != replayer->transposed;
    double slope = scales_first ? run_tasks(replayer, load.scalings, partitions, scale_task) : 0;
    slope += rotate_pairs(replayer, load.endpoints);
    if (!scales_first)
        slope += run_tasks(replayer, load.scalings, partitions, scale_task);
    if (replayer->back && gate->parameter != NO_PARAMETER)
        replayer->gradient[gate->parameter] += sign * gate->factor * slope;
    return true;
}

bool replayer_reserve(struct replayer *replayer)
{
    const struct graph *graph = replayer->request->graph;
    struct world *world = replayer->world;
    size_t most_slots = 0;
    size_t most_endpoints = 0;
    for (uint32_t local = 0; local < world->partitions; local++) {
        const struct shard *shard = graph_shard(graph, local);
        size_t widest = 0;
        for (size_t layer = 0; layer < shard->layer_count; layer++)
            if (endpoints_in(graph, local, layer) > widest)
                widest = endpoints_in(graph, local, layer);
        most_endpoints += widest;
        most_slots += widest < world->size ? widest : world->size;
    }
    struct mem_account *scratch = &world->tracker.scratch;
    return comm_plan_init(&replayer->comm, world) &&
           comm_plan_reserve(&replayer->comm, most_slots, most_endpoints,
                             replayer->stride * sizeof(double)) &&
           mem_block_zeroed(scratch, &replayer->parts,
                            world->partitions * sizeof(struct partition_state)) &&
           mem_block_resize(scratch, &replayer->slots, world->size * sizeof(struct slot)) &&
           mem_block_resize(scratch, &replayer->slopes,
                            (most_slots + world->partitions) * sizeof(double));
}

void replayer_release(struct replayer *replayer)
{
    mem_blocks_release(&replayer->world->tracker.scratch, &replayer->parts, &replayer->slots,
                       &replayer->slopes);
    if (replayer->comm.world)
        comm_plan_release(&replayer->comm);
}
