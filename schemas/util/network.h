/* What messages cost on a cluster: measured by `evenarm-engine network`, kept in its site file. */
#ifndef EVENARM_SCHEMAS_UTIL_NETWORK_H
#define EVENARM_SCHEMAS_UTIL_NETWORK_H

/* 0 means unknown. */
struct network_path {
    double latency;   /* seconds for a short message, one way */
    double bandwidth; /* bytes a second, each way at once */
};

struct network {
    struct network_path within_node;
    struct network_path between_nodes;
    double startup_seconds; /* until MPI is ready */
};

#endif
