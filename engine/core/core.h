/* The engine's operations: one problem, spread over a world of ranks x partitions.
 *
 * Every function that takes a core and an error is collective: all ranks call it with equal
 * arguments, and all get the same result or the same error. After an error other than bad input,
 * the core can only be destroyed. */
#ifndef EVENARM_ENGINE_CORE_CORE_H
#define EVENARM_ENGINE_CORE_CORE_H

#include "engine/problem/problem.h"

#include <jansson.h>
#include <mpi.h>

enum {
    CORE_MAX_WORLD = 65536,
    CORE_MAX_THREADS = 1024,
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
    uint32_t partitions;  /* on each rank; 0 gives core_default_partitions() */
    uint32_t threads;     /* 0 takes OMP_NUM_THREADS, else the CPUs that this rank may use */
    const char *layout;   /* "retained", "dense" or "sparse"; NULL gives the build's default */
    const char *routing;  /* "scatter" or "linear"; NULL gives "linear" */
    bool no_prune;        /* keep the steps that cannot reach the value */
    bool check_symmetry;  /* exchange the counts before each replayed layer, and compare */
    bool track_dropped;   /* make propagate sum what the limits drop; see core_describe() */
    bool counters;        /* add PAPI's counts to each operation's metrics */
    bool portable;        /* use the kernels that run on any processor */
    int64_t memory_limit; /* bytes that one rank may allocate; 0 for no limit */
    /* Called after each gate, on the calling thread of each rank. May be NULL. If it returns false,
     * the operation fails with STATUS_INCOMPLETE; it must return the same on every rank. */
    bool (*progress)(const struct core_progress *progress, void *context);
    void *context;
};

/* Reads "key=value,key=value"; a switch takes 0 or 1. Splits `text` in place, and `options` then
 * points into it. core_create() checks the names of a layout and a routing. */
bool core_options_parse(struct core_options *options, char *text, struct error *error);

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

/* Both replay the graph of core_build_graph(). `parameters` and `gradient` hold
 * problem.parameter_count values; `energy` may be NULL. */
bool core_energy(struct core *core, const double *parameters, double *energy, struct error *error);
bool core_gradient(struct core *core, const double *parameters, double *energy, double *gradient,
                   struct error *error);

/* Gives rank 0's `visit` each term of the evolved operator, in no set order, with its bits as in
 * struct term. If `visit` returns false it must have filled `error`, and the walk ends. */
typedef bool core_visitor(const uint16_t *bits, uint32_t count, double coeff, void *context,
                          struct error *error);
bool core_visit_terms(struct core *core, core_visitor *visit, void *context, struct error *error);

/* Adds the settings in force to `config`, and the metrics of the operations so far to `metrics`, as
 * in evenarm.result/1. An operation that ran more than once reports its last run. dropped_norm is
 * the 2-norm of the sine parts that truncation dropped, and dropped_bound their 1-norm, which
 * bounds the error of the value. */
bool core_describe(struct core *core, json_t *config, json_t *metrics, struct error *error);

/* Whether any hardware counter could be read during the last operation. Not collective. */
bool core_has_hardware_counters(const struct core *core);

uint32_t core_default_partitions(uint32_t ranks, uint32_t threads);

#endif
