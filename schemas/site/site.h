/* A site file, "evenarm.site/1": all that differs between one cluster and the next, so that a
 * campaign need not. docs/clusters.md describes the keys. */
#ifndef EVENARM_SCHEMAS_SITE_SITE_H
#define EVENARM_SCHEMAS_SITE_SITE_H

#include "schemas/campaign/launcher_keys.h"
#include "schemas/util/network.h"
#include "schemas/yaml/yaml.h"

#define SITE_SCHEMA "evenarm.site/1"

/* The jobs of a campaign, in the order in which they wait for each other. */
enum stage {
    STAGE_BUILD,
    STAGE_GATES,
    STAGE_CELL,
    STAGE_REPORT,
    STAGE_COUNT,
};

/* What the jobs of one stage ask for, with the site's defaults filled in. NULL and 0 mean "not
 * given". */
struct site_stage {
    const char *account;
    const char *partition;
    const char *qos;
    int64_t seconds;
    int64_t max_seconds;
    int max_nodes;
    int cores;                    /* not for cells, which have a shape of their own */
    int64_t memory_bytes;         /* per node; SITE_ALL_MEMORY for all that it has */
    int64_t memory_per_cpu_bytes; /* at most one of the two is set */
    struct text_list sbatch;      /* raw options, one #SBATCH line each, the site's first */
};

#define SITE_ALL_MEMORY (-1)

struct site {
    const char *name;
    const char *path;
    const char *text; /* the file, decoded */

    int node_cores;            /* 0 if not given */
    int node_gpus;             /* 0 if not given */
    int64_t node_memory_bytes; /* 0 if not given */
    struct network network;
    struct site_stage stages[STAGE_COUNT];
    int max_queued_jobs;        /* of the user's, pending or running; 0 for no cap */
    double time_margin_seconds; /* kept free at the end of a cell's job; 0 for the default */
    const char *scratch;        /* a folder on each node's own disk; NULL for $TMPDIR or /tmp */

    struct text_list setup; /* lines of shell, run before the modules are loaded */
    struct text_list modules;
    struct settings env;
    struct site_launcher launcher;

    struct arena arena;
};

/* "build", "gates", "cell", "report", then NULL. */
extern const char *const stage_names[];

/* `name` is the path of a site file or, if it has no "/" and no such file exists, the name of one
 * in $XDG_CONFIG_HOME/evenarm/sites or among those that ship with evenarm. Returns NULL and fills
 * `error` with file, line and cause. Free with site_destroy(). */
struct site *site_load(const char *name, struct error *error);

/* site_load() for decoded text in memory. `path` is the file name for messages. */
struct site *site_parse(const char *text, size_t length, const char *path, struct error *error);

void site_destroy(struct site *site);

#endif
