/* What a run does (its workload), how it is spread over a cluster (its geometry), and how much work
 * that is. No clock is read here, so the same question gets the same pilots on every machine.
 * Nothing allocates or fails.
 *
 * A step is a gate that may change the operator. An offer is a term that a step sends to the
 * partition that owns the term's partner. */
#ifndef EVENARM_ENGINE_PERFMODEL_WORKLOAD_H
#define EVENARM_ENGINE_PERFMODEL_WORKLOAD_H

#include "engine/core/core.h"
#include "engine/graph/graph.h"

/* coefficients.def gives each one's value, unit and meaning. A refit fits those of kind TIME or
 * GROWTH, and copies those of kind SET.
 *
 * One unit of work is the cost of one offer in a propagation that fits the caches. A visit is one
 * partition at one step or layer. A cold cost applies in full to data far larger than cold_bytes.
 * extrapolate.c defines slope and fade. */
struct coefficients {
#define COEFFICIENT(name, value, kind, unit, meaning) double name;
#include "engine/perfmodel/coefficients.def"
#undef COEFFICIENT
};

extern const struct coefficients coefficients_shipped;

/* A prediction has a likely value and a range. */
enum bound {
    BOUND_LOW,
    BOUND_LIKELY,
    BOUND_HIGH,
    BOUND_COUNT,
};

/* Returns 1 / range, 1 or range. */
double bound_factor(enum bound bound, double range);

/* Rises from 0 towards 1, and is 1/2 where `amount` equals `half`. */
static inline double saturation(double amount, double half)
{
    return amount / (amount + half);
}

enum {
    PROFILE_BINS = 128
};

/* A histogram of the items (rows, offers or endpoints) in each gate, with three bins to an octave.
 * Terms are hashed to partitions, so it tells how many partitions, slots or messages the items fill
 * in a world of any size. Start from `{0}`. */
struct profile {
    double gates[PROFILE_BINS];
    double items[PROFILE_BINS];
};

/* Adds one gate, unless it has no items. */
void profile_add(struct profile *profile, double items);

/* Returns a profile of the same shape with `gate_factor` times the gates, and `items` in all. */
struct profile profile_stretch(const struct profile *profile, double gate_factor, double items);

/* The expected number of cells that get an item, summed over the gates, if each gate puts its items
 * into `cells` cells at random. */
double profile_occupied(const struct profile *profile, double cells);

/* The items in each gate's fullest cell over those in its mean cell; 1 for an even spread. */
double profile_imbalance(const struct profile *profile, double cells);

/* The share of all items that is in gates with fewer than `items`. */
double profile_share_below(const struct profile *profile, double items);

/* About how many of `items` fall into the fullest of `cells` cells. */
double profile_fullest_cell(double items, double cells);

/* The circuit's size bounds the counts from COUNT_SITES on. */
enum count {
    COUNT_TERMS,       /* at the end */
    COUNT_MOST_ROWS,   /* held at once, deleted ones included */
    COUNT_ROW_STEPS,   /* rows, summed over the steps */
    COUNT_OFFERS,      /* summed over the steps */
    COUNT_MOST_OFFERS, /* in one step */
    COUNT_ENDPOINTS,
    COUNT_MOST_ENDPOINTS, /* in one layer */
    COUNT_SCALINGS,
    COUNT_NODES,
    COUNT_MIDDLE_NODES, /* that a replay on one rank holds twice */
    COUNT_PAYLOAD_BYTES,
    COUNT_SITES,      /* that the operator reaches */
    COUNT_PEAK_SITES, /* that it has reached while it is near its largest */
    COUNT_STEPS,
    COUNT_ROTATIONS, /* steps that are not Clifford gates */
    COUNT_LAYERS,
    COUNT_KINDS,
};

/* It does not depend on the geometry. */
struct workload {
    double counts[COUNT_KINDS];
    struct profile rows;      /* by step */
    struct profile offers;    /* by step */
    struct profile endpoints; /* by layer */
};

/* The 64-bit words of a term, for COUNT_SITES or COUNT_PEAK_SITES. */
double workload_words(const struct workload *work, enum count sites);

/* The operations of a run, and the options that change what they do. */
struct task {
    bool operations[CORE_OPERATION_COUNT];
    bool no_prune;
    bool portable;
    const char *method; /* as in struct core_options, except that NULL means "gates" */
    bool in_blocks; /* whether it propagates in blocks; a pilot series sets this from `method` */
    bool keeps_operator;  /* through build_graph, as the library does */
    int checkpoints;      /* as in struct core_options */
    int64_t memory_limit; /* which CORE_AUTO_CHECKPOINTS fits */
};

/* Whether the run leaves its operator in chunks, whose bytes cannot be predicted exactly. */
static inline bool task_ends_packed(struct task task)
{
    return task.in_blocks && !task.operations[CORE_BUILD_GRAPH];
}

struct geometry {
    uint32_t nodes;
    uint32_t ranks;      /* in all */
    uint32_t threads;    /* of each rank */
    uint32_t partitions; /* of each rank */
    enum routing_kind routing;
    const struct layout *layout;
};

uint32_t geometry_world(const struct geometry *geometry);
uint32_t geometry_ranks_per_node(const struct geometry *geometry);
const char *geometry_routing_name(const struct geometry *geometry);

/* The teams into which a rank's threads are divided. On one rank, two teams replay a graph from its
 * two ends. */
uint32_t geometry_teams(const struct geometry *geometry, enum core_operation operation);

/* Whether at every gate each partition exchanges offers with just one other. */
bool geometry_is_paired(const struct geometry *geometry);

/* The expected exchanges between partitions. Counts are summed over the world and the circuit. */
struct traffic {
    double peers;          /* partitions to which one partition can send at one gate */
    double batches;        /* of offers, from one partition to another */
    double slots;          /* of the graph, empty ones included */
    double occupied_slots; /* of the graph */
    double offer_bytes;    /* of one offer and its reply */
};

struct traffic workload_traffic(const struct workload *work, const struct geometry *geometry);

/* The cost of one operation, summed over the ranks, in the unit of coefficients.def. */
struct work_units {
    double shared;       /* divided among a rank's threads */
    double serial;       /* done by one thread of a team */
    double record_bytes; /* of slot records, which are written to new pages */
};

/* The work of a propagation on a few partitions that fit the caches. */
double work_in_cache(const struct coefficients *coef, const struct workload *work);

/* The work of a propagation in blocks, which partitions and routing do not affect. */
double work_in_blocks(const struct coefficients *coef, const struct workload *work);

/* For propagate, this is the work gate by gate. */
struct work_units work_of_operation(const struct coefficients *coef, const struct workload *work,
                                    const struct geometry *geometry, enum core_operation operation);

/* A lower bound on work_of_operation() that leaves out the traffic, and is quick to compute. */
struct work_units work_lower_bound(const struct coefficients *coef, const struct workload *work,
                                   const struct geometry *geometry, enum core_operation operation);

/* The work of all operations of a run. A pilot that builds a graph runs no propagate. */
double work_of_run(const struct coefficients *coef, const struct workload *work,
                   const struct geometry *geometry, struct task task);
double work_of_pilot(const struct coefficients *coef, const struct workload *work,
                     const struct geometry *geometry, struct task task);

#endif
