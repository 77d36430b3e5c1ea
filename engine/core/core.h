/* The engine's operations: one problem, spread over a world of ranks x partitions.
 *
 * Every function that takes a core and an error is collective: all ranks call it with equal
 * arguments, and all get the same result or the same error. After an error other than bad input,
 * or a stop by a callback, the core can only be destroyed. */
#ifndef EVENARM_ENGINE_CORE_CORE_H
#define EVENARM_ENGINE_CORE_CORE_H

#include "engine/problem/problem.h"

#include <jansson.h>
#include <mpi.h>

enum {
    CORE_MAX_WORLD = 65536,
    CORE_MAX_THREADS = 1024,
    CORE_MAX_CHECKPOINTS = 1000,
    CORE_AUTO_CHECKPOINTS = -1, /* none if the whole graph fits, else the fewest that do */
};

enum core_operation {
    CORE_PROPAGATE,
    CORE_BUILD_GRAPH,
    CORE_ENERGY,
    CORE_GRADIENT,
    CORE_OPERATION_COUNT,
};

const char *core_operation_name(enum core_operation operation);

static inline bool core_is_replay(enum core_operation operation)
{
    return operation == CORE_ENERGY || operation == CORE_GRADIENT;
}

struct core_progress {
    const char *operation;
    size_t gates_done;
    size_t gate_count;
    uint64_t terms; /* on this rank */
};

struct core_options {
    uint32_t partitions; /* on each rank; 0 gives core_default_partitions() */
    uint32_t threads;    /* 0 takes OMP_NUM_THREADS, else the CPUs that this rank may use */
    const char *layout;  /* "retained", "dense" or "sparse"; NULL gives the build's default */
    const char *routing; /* "scatter" or "linear"; NULL gives "linear" */
    bool no_prune;       /* keep the steps that cannot reach the value */
    bool check_symmetry; /* exchange the counts before each replayed layer, and compare */
    bool track_dropped;  /* make propagate sum what the limits drop; see core_describe() */
    bool drop_small;     /* remove the terms at or below min_coeff */
    int64_t max_terms;   /* raise min_coeff as needed to keep this many terms or fewer; 0 for any */
    double floor_below;  /* if not 0, replaces the `below` of the graph's angle_floor */
    bool counters;       /* add PAPI's counts to each operation's metrics */
    bool portable;       /* use the kernels that run on any processor */
    const char *kernels; /* "portable", "avx2" or "avx512"; NULL gives the fastest */
    const char *method; /* of propagate: "blocks" or "gates"; NULL or "auto" lets the core choose */
    int64_t memory_limit; /* bytes that one rank may allocate; 0 for no limit */
    int checkpoints;      /* operators that build_graph keeps in place of the graph; 0 for none */
    bool graph_only;      /* build_graph leaves no evolved operator, which lowers its peak */
    /* Called after each gate or window, on the calling thread of each rank. May be NULL. If it
     * returns false, the operation fails with STATUS_INCOMPLETE; it must return the same on every
     * rank. */
    bool (*progress)(const struct core_progress *progress, void *context);
    /* Called now and then during a replay. Otherwise like `progress`. */
    bool (*keep_replaying)(void *context);
    void *context;
};

/* Reads "key=value,key=value"; a switch takes 0 or 1. Splits `text` in place, and `options` then
 * points into it. core_create() checks the names of a layout and a routing. */
bool core_options_parse(struct core_options *options, char *text, struct error *error);

/* Reads a number of checkpoints, or "auto". Returns false for other text. */
bool core_parse_checkpoints(const char *text, int *checkpoints);

struct core;

/* `problem` and the strings in `options` must outlive the core. With MPI_COMM_NULL the core runs in
 * this process alone and makes no MPI call; any other communicator is duplicated, and needs
 * MPI_THREAD_FUNNELED. Free with core_destroy(), which accepts NULL. */
struct core *core_create(const struct problem *problem, const struct core_options *options,
                         MPI_Comm communicator, struct error *error);
void core_destroy(struct core *core);

/* Both propagate the observable from the start, with the problem's current parameters and
 * truncation. The core keeps the evolved operator until either is called again. */
bool core_propagate(struct core *core, double *expectation, struct error *error);
bool core_build_graph(struct core *core, struct error *error);

/* What core_read() is to read. The caller owns the arrays. */
struct core_readings {
    size_t steps;    /* the circuit is this many equal steps; at least 1 */
    double *values;  /* for each step, the value after it */
    uint64_t *terms; /* for each step; may be NULL */
    /* If not NULL, gets each term of the observable, without its coefficient, at
     * [step * observable_count + term]. Each is propagated by itself, so `values` are the weighted
     * sums, `terms` the totals, and no evolved operator is kept. */
    double *each;
    /* Called on every rank as soon as a step, counted from 0, is filled in. May be NULL. */
    void (*after_step)(size_t step, void *context);
    void *context;
};

/* Like core_propagate(), for a time series, or the observable's terms one by one, or both. */
bool core_read(struct core *core, const struct core_readings *readings, struct error *error);

/* Propagates the evolved operator further, through gates that act on the state before those so far.
 * Only the gates and parameters of `circuit` are used. */
bool core_continue(struct core *core, const struct problem *circuit, double *expectation,
                   struct error *error);

/* Reasons to distrust the last value. */
enum core_warning {
    CORE_WARNING_LOST,     /* truncation left almost nothing of the operator */
    CORE_WARNING_RANGE,    /* no state gives the observable this value */
    CORE_WARNING_GRADIENT, /* derivatives at multiples of pi / 2 lack terms that matter */
    CORE_WARNING_COUNT,
};

/* A sentence that lasts until the next operation, or NULL. Not collective. */
const char *core_warning(const struct core *core, enum core_warning warning);

/* Collective, also within `progress`. Whether `flag` is true on any rank. */
bool core_on_any_rank(const struct core *core, bool flag);

/* Both replay the graph of core_build_graph(), or build and replay that of each segment between
 * its checkpoints. `parameters` and `gradient` hold
 * problem.parameter_count values; `energy` may be NULL. */
bool core_energy(struct core *core, const double *parameters, double *energy, struct error *error);
bool core_gradient(struct core *core, const double *parameters, double *energy, double *gradient,
                   struct error *error);

/* Gives rank 0's `visit` each term of the evolved operator, in no set order, with its bits as in
 * struct term. If `visit` returns false it must have filled `error`, and the walk ends. */
typedef bool core_visitor(const uint16_t *bits, uint32_t count, double coeff, void *context,
                          struct error *error);
bool core_visit_terms(struct core *core, core_visitor *visit, void *context, struct error *error);

/* The evolved operator's number of terms, over all ranks. */
bool core_count_terms(struct core *core, uint64_t *count, struct error *error);

/* Adds the settings in force to `config`, and the metrics of the operations so far to `metrics`, as
 * in evenarm.result/1. An operation that ran more than once reports its last run. dropped_norm is
 * the 2-norm of the sine parts and terms that truncation dropped, and dropped_bound their 1-norm,
 * which bounds the error of the value. */
bool core_describe(struct core *core, json_t *config, json_t *metrics, struct error *error);

/* Whether any hardware counter could be read during the last operation. Not collective. */
bool core_has_hardware_counters(const struct core *core);

uint32_t core_default_partitions(uint32_t ranks, uint32_t threads);

#endif
