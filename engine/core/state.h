/* The contents of struct core, for this folder, the performance model, and tests that plant
 * faults. */
#ifndef EVENARM_ENGINE_CORE_STATE_H
#define EVENARM_ENGINE_CORE_STATE_H

#include "engine/core/core.h"
#include "engine/core/metrics.h"
#include "engine/graph/checkpoints.h"
#include "engine/propagate/propagate.h"

/* counters.c: PAPI's counts for one operation, summed over the threads of a rank. */

enum {
    COUNTER_COUNT = 6,
    COUNTER_ABSENT = -1,
};

struct counter_event {
    const char *name; /* PAPI's */
    enum core_metric metric;
    bool hardware;
};

extern const struct counter_event counter_events[COUNTER_COUNT];

/* Starts as {0}. */
struct thread_counters {
    struct mem_block threads;
};

/* A counter that this machine or this build lacks is left out; only memory can fail. */
bool counters_start(struct thread_counters *counters, struct world *world);

/* Gives COUNTER_ABSENT for a counter that any thread lacked. */
void counters_stop(struct thread_counters *counters, struct world *world,
                   int64_t counts[COUNTER_COUNT]);

/* The last run of one operation, on this rank. */
struct operation_cost {
    bool measured;
    double seconds;
    int64_t peak_bytes;
    uint64_t exchanges;
    int64_t counts[COUNTER_COUNT];
};

/* What the term tables counted. */
struct term_counts {
    int64_t terms;
    int64_t most_rows;
    int64_t visits;
    int64_t bytes; /* of an operator that build_graph released */
};

enum {
    WARNING_BYTES = 256
};

enum core_method {
    METHOD_AUTO,
    METHOD_BLOCKS,
    METHOD_GATES,
};

struct core {
    const struct problem *problem;
    struct core_options options;
    struct world world;
    struct operator_share share;
    struct graph graph;
    struct checkpoints checkpoints; /* if it has any, there is no graph */
    const struct kernels *kernels;
    enum core_method method;
    bool in_blocks; /* the last propagate was */
    struct thread_counters counters;

    enum core_operation running;
    struct operation_cost costs[CORE_OPERATION_COUNT];
    double expectation;
    double energy;
    struct dropped_sums dropped;
    bool has_dropped; /* the last pass was to report `dropped` */
    double min_coeff; /* at the end of the last pass */
    bool has_operator;
    uint64_t terms_at_failure;            /* on this rank, if the last pass failed */
    const struct term *term_at_failure;   /* of the observable, if that pass was for one term */
    struct observable_size graph_size;    /* of the graph's observable */
    double graph_offset;                  /* is added to the energy of every replay */
    char graph_warning[WARNING_BYTES];    /* its CORE_WARNING_LOST */
    char gradient_warning[WARNING_BYTES]; /* its CORE_WARNING_GRADIENT */
    struct term_counts released; /* on this rank, of the operators that the last pass released */
    char warnings[CORE_WARNING_COUNT][WARNING_BYTES];
};

/* core.c */

/* Collective. Runs an operation on the thread pool, and records its time, peak memory and
 * counters. */
bool core_measure(struct core *core, enum core_operation operation, bool (*run)(void *context),
                  void *context, struct error *error);
/* The options' keep_replaying(), in the form of a propagation's after_gate(). */
bool core_keep_replaying(void *core, size_t done);
bool core_check_angles(const struct problem *problem, const double *parameters,
                       struct error *error);

/* Releases the graph or the checkpoints. */
void core_release_graph(struct core *core);

/* Collective. Replays the graph or the checkpoints. `gradient` may be NULL. */
bool core_replay(struct core *core, const double *parameters, double *energy, double *gradient,
                 struct error *error);

/* pass.c */

/* One passage of the operator through the circuit. */
struct pass {
    struct core *core;
    const struct problem *problem;
    const struct core_readings *readings;
    bool resume;
    struct error *error;

    size_t term;   /* of the observable, if its terms are read one by one */
    double weight; /* that term's coefficient, or else 1 */
    size_t step;   /* the next to be read */
    bool valid;    /* no value so far has failed its check */
};

/* Releases the core's operator. `readings` is NULL for build_graph. */
struct pass pass_begin(struct core *core, const struct core_readings *readings,
                       struct error *error);

/* The propagation that the core's options ask for. */
struct propagation pass_propagation(struct pass *pass);

/* Collective. Propagates, adds what was dropped to the core's sums, and checks what is left. */
bool pass_evolve(struct pass *pass, struct propagation *propagation);

/* Fails unless the last pass left its evolved operator. */
bool core_need_operator(const struct core *core, struct error *error);

/* record.c */

/* The floor with which a graph of this problem is recorded. */
struct angle_floor core_angle_floor(const struct problem *problem, bool has_max_terms);

/* metrics.c: adds the counts of this rank's tables. */
void term_counts_add(struct term_counts *counts, const struct operator_share *share);

/* warnings.c: each sets its warning if that is due, and clears none. */

/* `kept` and `dropped` are sums of squared coefficients. Noise shrinks the operator too, so only if
 * there is none does the loss follow from `kept`, and `dropped` is not used. */
void core_check_loss(struct core *core, double kept, double dropped, bool noisy);

/* Collective. For a graph whose derivatives at raised angles lack the terms of up to this size.
 * Reads the evolved operator, and sets `gradient_warning`. */
void core_check_gradient(struct core *core, double size);

/* Also fails, as bad input, for a value that is not finite. */
bool core_check_value(struct core *core, struct observable_size size, double value,
                      struct error *error);

#endif
