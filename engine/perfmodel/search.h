/* Ranks the geometries that a cluster allows by their likely time.
 *
 * All candidates are listed: nodes x ranks on a node x partitions x routing. Each gets a cheap
 * lower bound. They are then costed in the order of their bounds, until a bound shows that none of
 * the rest can enter the ranking. The result is that of costing them all. */
#ifndef EVENARM_ENGINE_PERFMODEL_SEARCH_H
#define EVENARM_ENGINE_PERFMODEL_SEARCH_H

#include "engine/perfmodel/model.h"

enum {
    SEARCH_MAX_NODES = 4096,
    SEARCH_MAX_SHOWN = 100,
};

struct search_request {
    uint32_t max_nodes;
    uint32_t node_cores;
    double node_bytes;    /* 0 for no limit */
    double rank_bytes;    /* that a rank may allocate; 0 for no limit */
    double process_bytes; /* of a rank, besides what it allocates */
    const struct layout *layout;
    /* Restrictions; 0 and NULL restrict nothing. */
    uint32_t nodes, ranks, threads, partitions;
    const char *routing;
    size_t shown; /* 1 to SEARCH_MAX_SHOWN */
};

struct candidate {
    struct geometry geometry;
    struct time_parts time; /* until it is costed, only a lower bound on the total */
    double node_bytes;      /* at the high end of the range */
};

struct search_result {
    struct candidate best[SEARCH_MAX_SHOWN]; /* fastest first */
    size_t count;
    size_t candidates;
    size_t costed;
    size_t too_large;
    bool restricted;
    struct candidate optimum; /* without the restrictions */
};

/* Fails with STATUS_INCOMPLETE if no geometry fits in memory, and as bad input if the restrictions
 * allow none. */
bool search_run(const struct speeds *speeds, const struct search_request *request,
                struct search_result *result, struct error *error);

/* The extra time that the restrictions cost, as a share of the optimum. */
double search_gap(const struct search_result *result);

/* Changes `geometry` as little as possible so that the high end of a rank's memory is within
 * `bytes`: tries the sparse layout, fewer partitions, then twice the ranks and nodes. Returns false
 * if nothing fits. */
bool search_find_fit(const struct pilot_series *series, double bytes, struct geometry *geometry);

#endif
