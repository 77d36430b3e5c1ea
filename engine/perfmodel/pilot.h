/* A pilot is a real run of the core, in this process and on one thread, under harsher limits than
 * the problem's. Every size and speed that the planner uses comes from one. */
#ifndef EVENARM_ENGINE_PERFMODEL_PILOT_H
#define EVENARM_ENGINE_PERFMODEL_PILOT_H

#include "engine/core/core.h"
#include "engine/perfmodel/profile.h"

/* What a run does, whatever its geometry. Those from COUNT_SITES on are bounded by the circuit. */
enum count {
    COUNT_TERMS,       /* at the end */
    COUNT_MOST_ROWS,   /* held at once, dead ones included */
    COUNT_ROW_STEPS,   /* rows, summed over the steps */
    COUNT_OFFERS,      /* summed over the steps */
    COUNT_MOST_OFFERS, /* in one step */
    COUNT_ENDPOINTS,
    COUNT_MOST_ENDPOINTS, /* in one layer */
    COUNT_SCALINGS,
    COUNT_NODES,
    COUNT_PAYLOAD_BYTES,
    COUNT_SITES,      /* that the operator reaches */
    COUNT_PEAK_SITES, /* while it is near its largest */
    COUNT_STEPS,      /* gates that may touch it */
    COUNT_TURNS,      /* those of them that are rotations */
    COUNT_LAYERS,
    COUNT_KINDS,
};

struct workload {
    double counts[COUNT_KINDS];
    double
        peak_words; /* of a term near the peak, and at the end; not whole where that is in doubt */
    double last_words;
    struct profile rows;      /* by step */
    struct profile offers;    /* by step */
    struct profile endpoints; /* by layer */
};

enum {
    STEP_WORK = 12
};

/* What a propagation costs, in offers, on a few partitions that fit the caches. */
double workload_work(const double *counts);

/* The operations of a run, and the options that change what they do. */
struct task {
    bool operations[CORE_OPERATION_COUNT];
    bool no_prune;
    bool portable;
};

struct pilot_spec {
    struct truncation limits;
    uint32_t partitions;
    const char *routing;
    double most_work; /* past either of these the pilot is given up */
    int64_t most_bytes;
};

struct pilot {
    struct pilot_spec order;
    struct workload work;
    double term_table_bytes; /* the terms with their indices, at most */
    double scratch_bytes;    /* all else at the last gate, the tape included */
    double columns;          /* of a partition's store */
    double operator_bytes;
    double occupied_slots;
    double refusals; /* the share of all products that max_weight refused */
    double crowding; /* the share of the last terms that are within two steps of max_weight */
    double peak_bytes[CORE_OPERATION_COUNT]; /* of the replays */
    double seconds[CORE_OPERATION_COUNT];    /* of processor time, which load does not stretch */
    double spent_seconds;
};

/* A pilot that is given up is an error of STATUS_INCOMPLETE. Its effort and `spent_seconds` are
 * still set. */
bool pilot_run(const struct problem *problem, const struct task *task, struct pilot_spec order,
               struct pilot *pilot, struct error *error);

/* The processor time of the calling thread. */
double thread_seconds(void);

#endif
