#include "engine/graph/graph.h"

#include "engine/graph/comm_plan.h"
#include "engine/graph/prune.h"

#include <string.h>

/* Flushing every pending scale of 128 or more at each 127th gate keeps them all below 256. */
enum {
    MANY_PENDING_SCALES = 128
};

#define NO_STEP UINT32_MAX

struct build {
    struct graph *graph;
    struct operator_share *share;
    uint32_t first_gate; /* the graph is of gates [first_gate, end_gate) */
    uint32_t end_gate;
    struct world *world;
    struct comm_plan comm;
    struct mem_block pruners;
    uint32_t gate; /* a step's id */
    enum step_kind kind;
    uint8_t flush_at;
    uint64_t work;
};

static struct pruner *pruner_of(const struct build *build, uint32_t local)
{
    return (struct pruner *)build->pruners.data + local;
}

static void start_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct build *build = context;
    pruner_start(pruner_of(build, local), build->share, operator_term_table(build->share, local));
}

static void open_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct build *build = context;
    if (!mem_tracker_failed(&build->world->tracker))
        pruner_open(pruner_of(build, local), build->gate, build->kind);
}

static void close_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct build *build = context;
    pruner_close(pruner_of(build, local), build->gate, build->flush_at);
}

static void finish_task(void *context, uint32_t local, uint32_t thread)
{
    (void)thread;
    const struct build *build = context;
    if (pruner_finish(pruner_of(build, local)))
        graph_trim(build->graph, local);
}

static void each_partition(struct build *build, thread_pool_task *task)
{
    thread_pool_each(&build->world->pool, build->work, build->world->partitions, task, build);
}

static bool plan_layer(struct build *build)
{
    if (mem_tracker_failed(&build->world->tracker))
        return false;
    size_t slots = 0;
    size_t endpoints = 0;
    for (uint32_t local = 0; local < build->world->partitions; local++) {
        const struct pruner *pruner = pruner_of(build, local);
        slots += pruner->has_entry ? pruner->entry.slot_count : 0;
        endpoints += pruner->has_entry ? pruner->entry.endpoint_count : 0;
    }
    build->work = endpoints;
    if (!comm_plan_reserve(&build->comm, slots, endpoints, 1))
        return false;
    comm_plan_begin(&build->comm);
    for (uint32_t local = 0; local < build->world->partitions; local++) {
        const struct pruner *pruner = pruner_of(build, local);
        comm_plan_add(&build->comm, local, pruner->entry.slots,
                      pruner->has_entry ? pruner->entry.slot_count : 0);
    }
    comm_plan_end(&build->comm);
    return true;
}

static uint8_t *ours_at(const struct build *build, struct slot_place side)
{
    return (uint8_t *)pruner_of(build, side.local)->ours.data + side.first;
}

static uint8_t *theirs_at(const struct build *build, struct slot_place side)
{
    return (uint8_t *)pruner_of(build, side.local)->theirs.data + side.first;
}

/* Gives each endpoint the pruning state of the other end of its pair. */
static void swap_states(struct build *build)
{
    struct comm_plan *comm = &build->comm;
    const struct remote_slot *remotes = comm->remotes.data;
    const struct local_pair *pairs = comm->pairs.data;
    for (size_t i = 0; i < comm->remote_count; i++)
        memcpy((uint8_t *)comm->sent.data + remotes[i].offset, ours_at(build, remotes[i].side),
               remotes[i].count);
    comm_plan_swap(comm, 1);
    for (size_t i = 0; i < comm->pair_count; i++)
        for (size_t side = 0; side < 2; side++)
            memcpy(theirs_at(build, pairs[i].sides[side]), ours_at(build, pairs[i].sides[1 - side]),
                   pairs[i].count);
    exchange_finish(&comm->exchange);
    for (size_t i = 0; i < comm->remote_count; i++)
        memcpy(theirs_at(build, remotes[i].side),
               (uint8_t *)comm->received.data + remotes[i].offset, remotes[i].count);
}

static bool add_layer(struct build *build, struct error *error)
{
    struct world *world = build->world;
    each_partition(build, open_task);
    if (!world_agree(world, plan_layer(build), error))
        return false;
    swap_states(build);
    each_partition(build, close_task);

    int64_t kept = 0;
    for (uint32_t local = 0; local < world->partitions; local++)
        kept += pruner_of(build, local)->kept_count + pruner_of(build, local)->core.scaled_count;
    world_sum_integers(world, &kept, 1);
    for (uint32_t local = 0; kept > 0 && local < world->partitions; local++) {
        const struct pruner *pruner = pruner_of(build, local);
        graph_add_layer(build->graph, local, pruner->core, pruner->kept.data, pruner->kept_count);
    }
    return true;
}

static bool start(struct build *build, struct build_request request)
{
    const struct propagation *propagation = request.propagation;
    struct world *world = build->world;
    struct mem_account *scratch = &world->tracker.scratch;
    if (!comm_plan_init(&build->comm, world) ||
        !mem_block_zeroed(scratch, &build->graph->shards,
                          world->partitions * sizeof(struct shard)) ||
        !mem_block_zeroed(scratch, &build->pruners, world->partitions * sizeof(struct pruner)))
        return false;
    for (uint32_t local = 0; local < world->partitions; local++)
        *pruner_of(build, local) = (struct pruner){&world->tracker,
                                                   &propagation->tapes[local],
                                                   graph_shard(build->graph, local),
                                                   propagation->kernels,
                                                   .keep_all = request.keep_all,
                                                   .open_start = propagation->gates_before > 0,
                                                   .open_end = propagation->gates_after > 0};
    build->work = operator_count(build->share);
    each_partition(build, start_task);
    if (request.release_operator)
        operator_release(build->share);
    return true;
}

/* The first layer of the gates from `gate` on. Layers are in circuit order, so that is the last
 * step of its gate. */
static uint32_t first_layer_from(const struct build *build, uint32_t gate)
{
    const struct problem *problem = build->share->problem;
    for (; gate < build->end_gate; gate++)
        if (gate_layer_count(&problem->gates[gate]) > 0)
            return step_id(gate, gate_layer_count(&problem->gates[gate]) - 1);
    return NO_STEP;
}

static uint32_t layer_after(const struct build *build, uint32_t id)
{
    return id == step_id_gate(id) ? first_layer_from(build, id + 1) : id - step_id(0, 1);
}

static bool add_layers(struct build *build, struct error *error)
{
    const struct problem *problem = build->share->problem;
    uint32_t next = first_layer_from(build, build->first_gate);
    for (uint32_t count = 1; next != NO_STEP; count++) {
        build->gate = next;
        build->kind = step_kind_at(problem, next);
        next = layer_after(build, next);
        build->flush_at = count % (MANY_PENDING_SCALES - 1) == 0 ? MANY_PENDING_SCALES : 0;
        if (next == NO_STEP || !step_same_cosine(problem, build->gate, next))
            build->flush_at = 1;
        if (!add_layer(build, error))
            return false;
    }
    return world_agree(build->world, true, error);
}

bool graph_build(struct graph *graph, struct build_request request, struct error *error)
{
    struct world *world = graph->world;
    const struct propagation *propagation = request.propagation;
    size_t end_gate = propagation->share->problem->gate_count - propagation->gates_before;
    struct build build = {graph, propagation->share, (uint32_t)propagation->gates_after,
                          (uint32_t)end_gate, .world = world};
    bool ok = world_agree(world, start(&build, request), error) && add_layers(&build, error);
    if (ok)
        each_partition(&build, finish_task);
    for (uint32_t local = 0; local < build.pruners.bytes / sizeof(struct pruner); local++)
        pruner_release(pruner_of(&build, local));
    mem_block_release(&world->tracker.scratch, &build.pruners);
    comm_plan_release(&build.comm);
    ok = ok && world_agree(world, true, error);
    /* Two halves would both send messages, which only one thread may do. A segment's values must
     * reach its end. */
    if (ok && world->ranks == 1 && propagation->gates_before + propagation->gates_after == 0)
        graph_find_middle(graph);
    return ok;
}
