/* Ranks the geometries that a cluster allows by their likely time.
 *
 * The space is small enough to list: nodes x ranks on a node x partitions x routing. Every
 * candidate gets a lower bound, which is cheap. They are then costed in the order of their bounds,
 * until a bound shows that none of the rest can enter the ranking. So the search is exact. */
#ifndef EVENARM_ENGINE_PERFMODEL_SEARCH_H
#define EVENARM_ENGINE_PERFMODEL_SEARCH_H

#include "engine/perfmodel/time_model.h"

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
    /* Restrictions; 0 and NULL leave it open. */
    uint32_t nodes, ranks, threads, partitions;
    const char *routing;
    size_t shown; /* 1 to SEARCH_MAX_SHOWN */
};

struct candidate {
    struct geometry geometry;
    struct time_parts timing;
    double seconds;    /* its lower bound, until it is costed */
    double node_bytes; /* at the high end of the range */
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

/* Fails, as incomplete, if nothing fits. */
bool search_run(const struct speeds *speeds, const struct search_request *request,
                struct search_result *search_result, struct error *error);

/* How much longer the best takes than the optimum, as a share. */
double search_gap(const struct search_result *search_result);

/* The least change to `geometry` with which a rank surely needs no more than `bytes`: the sparse
 * layout, fewer partitions, then twice the ranks and nodes. False if there is none. */
bool search_find_fit(const struct pilot_series *series, double bytes, struct geometry *geometry);

#endif
