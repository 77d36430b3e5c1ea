/* The record of a propagation, from which its value can be worked out for any parameters.
 *
 * Each partition holds a shard: numbered nodes, which start at zero or at a source's coefficient,
 * layers that scale and rotate them, and sinks that are summed at the end. Clifford gates are
 * folded into the signs. Layers are in circuit order, so a replay starts from the last; every shard
 * has the same layers, and a gate that does nothing anywhere has none.
 *
 * A layer first rotates its pairs and then scales single nodes. Gates in a row that have the same
 * cosine for all parameters make a *run*; all that a run does to a node between two of its
 * rotations is one scaling, by a power of that cosine.
 *
 * A channel has a layer for each of its steps. One that damps only scales. In one that transfers,
 * one end of each pair adds a share of itself to the other.
 *
 * A finished shard is exactly sized arrays whose lengths depend on the problem and P alone, never
 * on how partitions are spread over ranks. */
#ifndef EVENARM_ENGINE_GRAPH_GRAPH_H
#define EVENARM_ENGINE_GRAPH_GRAPH_H

#include "engine/propagate/propagate.h"

/* Endpoints and sinks are node << 1 | NODE_NEGATIVE. The endpoints of a transfer are
 * node << TRANSFER_NODE_SHIFT | NODE_GIVES | NODE_NEGATIVE. */
enum {
    NODE_NEGATIVE = 1,
    NODE_GIVES = 2,
    TRANSFER_NODE_SHIFT = 2,
};

struct graph_source {
    double coeff;
    uint32_t node;
} __attribute__((packed, aligned(4)));

/* Every layout's layer core starts with this. */
struct layer_core {
    uint64_t first_endpoint;
    uint64_t first_scaled;
    uint32_t scaled_count;
    uint32_t gate; /* a step's id */
};

struct shard {
    uint32_t node_count;
    uint32_t middle_node_count; /* the sinks and the layers below the middle use only these nodes */
    size_t layer_count;
    size_t record_count;
    size_t occupied_count;
    size_t endpoint_count;
    size_t scaled_count;
    size_t source_count;
    size_t sink_count;

    struct mem_block cores;    /* the layout's */
    struct mem_block records;  /* the layout's */
    struct mem_block exchange; /* the layout's, one for each record if it keeps any */
    struct mem_block endpoints;
    struct mem_block scaled; /* uint32_t: nodes that a layer scales by a power of its cosine */
    struct mem_block powers; /* uint8_t: those powers */
    struct mem_block sources;
    struct mem_block sinks;
};

/* One way to store which slots a layer uses. To add one, write `write` and `read`, and list it in
 * graph.c. */
struct layout {
    const char *name;
    size_t core_width;
    size_t record_width;
    size_t exchange_width;
    /* Fills the new `core` beyond its struct layer_core, and appends the layer's records. The
     * caller has made room for them, and counts them afterwards. */
    void (*write)(struct shard *shard, void *core, const struct slot *slots, uint32_t count,
                  uint32_t world_size);
    /* Lists the occupied slots, and returns their number. `slots` has room for the whole world. */
    uint32_t (*read)(const struct shard *shard, const void *core, size_t layer, uint32_t world_size,
                     struct slot *slots);
    bool records_every_slot;
};

extern const struct layout layout_retained;
extern const struct layout layout_dense;
extern const struct layout layout_sparse;

/* NULL for `name` gives the build's default. */
const struct layout *layout_find(const char *name, struct error *error);

/* Starts with `world` and `layout` set, and the rest zero. */
struct graph {
    struct world *world;
    const struct layout *layout;
    struct mem_block shards; /* none until it is built */
    size_t middle;           /* the layers below it are replayed from the sinks; see replay.c */
};

static inline struct shard *graph_shard(const struct graph *graph, uint32_t local)
{
    return (struct shard *)graph->shards.data + local;
}

static inline const struct layer_core *graph_core(const struct graph *graph, uint32_t local,
                                                  size_t layer)
{
    return (const struct layer_core *)((const char *)graph_shard(graph, local)->cores.data +
                                       layer * graph->layout->core_width);
}

bool graph_add_layer(const struct graph *graph, uint32_t local, struct layer_core core,
                     const struct slot *slots, uint32_t count);

/* Sets the middle so that the layers on its two sides are about equal work. For a graph of a whole
 * circuit on one rank. */
void graph_find_middle(struct graph *graph);

/* Frees a shard's spare room. */
bool graph_trim(const struct graph *graph, uint32_t local);

void graph_release(struct graph *graph);

/* The bytes of a node during a replay, which is also what an endpoint sends to another rank. */
static inline size_t graph_node_bytes(bool gradient)
{
    return (gradient ? 2 : 1) * sizeof(double);
}

/* Counted from the structures, without asking the allocator. */
struct graph_counts {
    int64_t payload_bytes;
    int64_t slot_record_bytes;
    int64_t layer_core_bytes;
    int64_t exchange_layout_bytes;
    int64_t slots;
    int64_t occupied_slots;
    int64_t layer_cores;
    int64_t endpoints;
    int64_t scalings;
    int64_t nodes;
    int64_t middle_nodes;
};

/* For this rank. */
struct graph_counts graph_count(const struct graph *graph);

struct build_request {
    const struct propagation *propagation;
    bool keep_all;         /* prune nothing */
    bool release_operator; /* as soon as the sinks are known */
};

/* Collective. Builds an empty `graph` from the tapes of a finished propagation, and empties them.
 * If that was of one segment, then each row at a cut is a source or a sink, in the order of the
 * rows. Its node holds the row's coefficient, negated if the row has TAG_FLIPPED. */
bool graph_build(struct graph *graph, struct build_request request, struct error *error);

/* The numbers at a cut between two segments: one for each row on this rank, partition after
 * partition. */
struct cut_numbers {
    double *values;
    double *slopes; /* of the energy, by those values */
};

struct replay_request {
    const struct graph *graph;
    const struct problem *problem;
    const double *parameters;
    bool check_symmetry;
    double *gradient; /* one for each parameter, or NULL for the value alone */
    /* For a segment; NULL where there is no cut. A replay reads the values at the start. Then it
     * either writes the values at the end, or for a gradient reads the slopes at the end and writes
     * those at the start. Only the last segment has an energy. */
    const struct cut_numbers *start;
    const struct cut_numbers *end;
    /* Called before every few layers, unless NULL. False, which it must then return on every rank,
     * ends the replay with STATUS_INCOMPLETE. */
    bool (*go_on)(void *context, size_t done);
    void *context;
};

/* Collective. Computes the graph's value for the request's parameters, and its gradient if
 * asked. */
bool graph_replay(const struct replay_request *request, double *energy, struct error *error);

/* Collective. Allocates and frees the working memory of a gradient, to learn whether it fits. */
bool graph_gradient_fits(const struct graph *graph, const struct problem *problem,
                         struct error *error);

#endif
