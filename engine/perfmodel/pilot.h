/* A pilot is a real run of the core in this process, usually with harsher truncation than the
 * problem's. It supplies the counts, sizes and speeds from which the planner extrapolates.
 *
 * The library runs pilots too, so they check their allocations. */
#ifndef EVENARM_ENGINE_PERFMODEL_PILOT_H
#define EVENARM_ENGINE_PERFMODEL_PILOT_H

#include "engine/perfmodel/workload.h"

struct pilot_spec {
    struct truncation limits;
    struct geometry geometry; /* of one rank */
    double most_work;         /* the pilot is stopped when its work_in_cache() exceeds this */
    int64_t most_bytes;       /* or when it allocates more than this; 0 for no limit */
};

/* What a pilot measures if it propagates in blocks. */
struct block_pilot {
    bool finished;
    double seconds;
    double windows;
    double most_terms;
    double moved_terms;   /* summed over the windows */
    double largest_terms; /* in the largest bucket, summed over the windows */
    double scratch_bytes; /* the peak of all memory but the chunks */
};

struct pilot {
    struct pilot_spec spec;
    struct workload work;
    struct block_pilot blocks;
    double term_table_bytes; /* the peak of the rows and their indices */
    double scratch_bytes;    /* all other memory at the last gate, the tape included */
    /* Those two at the gate where their sum is largest. Tables shrink while a tape grows. */
    double fullest_table_bytes;
    double fullest_scratch_bytes;
    double columns; /* of one partition's term table */
    double occupied_slots;
    double refusals; /* the share of all new terms that max_weight refused */
    double crowding; /* the share of the final terms within two weight steps of max_weight */
    double peak_bytes[CORE_OPERATION_COUNT]; /* of the replays only */
    /* Processor time on one thread, so that other load matters little; else wall time. If a graph
     * is built, no propagate is run, and its entry is the time that build_graph spent on gates. */
    double seconds[CORE_OPERATION_COUNT];
    double spent_seconds; /* on everything */
};

/* A pilot that is stopped fails with STATUS_INCOMPLETE. Its `work` so far and its `spent_seconds`
 * are set even then. It goes gate by gate unless the task ends packed. */
bool pilot_run(const struct problem *problem, struct task task, struct pilot_spec spec,
               struct pilot *pilot, struct error *error);

/* Adds `blocks` to a pilot that has built a graph, by a propagation with the same limits. */
bool pilot_run_in_blocks(const struct problem *problem, struct task task, struct pilot *pilot,
                         struct error *error);

/* The processor time of the calling thread. */
double pilot_thread_seconds(void);

/* Gates with an even number of Majorana factors, the usual kind, keep the parity of a weight. */
static inline int pilot_weight_step(const struct problem *problem)
{
    return problem->basis == BASIS_MAJORANA ? 2 : 1;
}

#endif
