/* One run's measurements in memory: what comparisons, assertions and tables read.
 *
 * Cells hold reps and a rep holds one launch of each arm. Names are interned and a metric's value
 * takes 16 bytes, so that 100,000 launches of 30 metrics need about 60 MiB. Everything lives until
 * dataset_destroy(). Data sets come from store_load(), or from builder.h. */
#ifndef EVENARM_COLLATOR_DATA_DATASET_H
#define EVENARM_COLLATOR_DATA_DATASET_H

#include "collator/data/value.h"
#include "schemas/record/record.h"
#include "schemas/util/arena.h"
#include "schemas/util/metric.h"
#include "schemas/util/string_map.h"

#define DATASET_NONE SIZE_MAX /* no such arm, cell or metric */

struct dataset_value {
    uint32_t metric;
    bool is_integer;
    union {
        int64_t integer;
        double real;
    };
};

/* A cell's variable, or an entry of a result's "config". */
struct dataset_setting {
    const char *name;
    const char *text;
};

struct dataset_launch {
    int64_t row; /* in the store, or 0 */
    size_t cell;
    size_t arm;
    int rep;
    int position;              /* within its rep, from 0 */
    enum launch_status status; /* after a timeout, its wall_seconds is a lower bound */
    bool pinned;
    bool overlap;        /* two ranks shared a CPU */
    bool oversubscribed; /* more threads than CPUs */
    bool peak_reset;     /* a rank reset the kernel's peak, so peak_rss_bytes is a lower bound */
    int ranks;           /* observed */
    int hosts;
    const char *source;     /* the record's file name */
    const char *allocation; /* "" for imported samples */
    const char *cause;      /* why it is not LAUNCH_OK, or NULL */
    const char *log;        /* if not LAUNCH_OK, its log's path in the run folder, or NULL */
    const char *identity;   /* or NULL */
    const char *commit;     /* or NULL */
    const char *invocation; /* equal for equal arguments and environment, or NULL */
    const struct dataset_value *values; /* ascending by metric */
    size_t value_count;
    const struct dataset_setting *config;
    size_t config_count;
    struct heap_ledger heap;
    struct launch_profile profile;
};

struct dataset_rep {
    int number;
    /* True if every arm finished in one allocation, so that the launches are paired. Otherwise
     * `launches` holds one allocation's attempt at the rep, including its timeouts and failures,
     * with NULL for an arm that left no record. */
    bool counted;
    const struct dataset_launch **launches; /* by arm */
};

/* Where one rank ran. */
struct dataset_rank {
    int rank;
    const char *host;
    const char *cpus;       /* a list such as "0-3,8" */
    int64_t peak_rss_bytes; /* or -1 */
};

/* One of the files that are hashed into an arm's identity. */
struct dataset_file {
    const char *path;
    const char *sha256;
    const char *md5; /* or NULL */
};

/* One arm in one cell. */
struct dataset_series {
    size_t obtained;                  /* launches that count */
    const char *refusal;              /* why it must not be compared with its baseline, or NULL */
    const struct dataset_rank *ranks; /* of its first launch that counts */
    size_t rank_count;
    const struct dataset_file *files; /* of its first launch that counts */
    size_t file_count;
    const struct prediction *prediction; /* owned by the report, or NULL */
};

struct dataset_cell {
    const char *name;
    const struct dataset_setting *variables; /* with ranks, nodes and threads, where given */
    size_t variable_count;
    size_t planned;  /* reps */
    size_t obtained; /* counted reps */
    /* Ascending by number; a rep without any record is absent. Unpaired data has every rep counted:
     * rep i holds each arm's sample i, or NULL where an arm has fewer. */
    struct dataset_rep *reps;
    size_t rep_count;
    struct dataset_series *series; /* by arm */
};

struct dataset_arm {
    const char *name;
    size_t baseline;      /* DATASET_NONE for the first arm */
    bool is_null;         /* the declared null control */
    const char *identity; /* identity, commit and files: of its first counted launch, or NULL */
    const char *commit;
    const struct dataset_file *files;
    size_t file_count;
};

struct dataset_metric {
    const char *name;
    enum unit unit;
    const char *reduction; /* over ranks, as the record names it; NULL if it does not say */
};

struct dataset_allocation {
    const char *id;
    const char *document; /* its evenarm.allocation/1, as JSON text */
};

struct dataset {
    const char *run;        /* its id */
    const char *name;       /* of the campaign */
    const char *started;    /* ISO 8601, or "" */
    bool paired;            /* false for imported samples */
    bool stored_incomplete; /* the verdict that the database held for it says so */
    bool stored_edited;     /* its values are not those that this verdict was given on */
    struct dataset_arm *arms;
    size_t arm_count;
    struct dataset_cell *cells;
    size_t cell_count;
    struct dataset_metric *metrics;
    size_t metric_count;
    struct dataset_allocation *allocations;
    size_t allocation_count;
    struct string_map metric_names; /* numbered as `metrics` */
    struct string_map texts;        /* the strings that launches share */
    struct arena arena;
};

/* The earlier run that `reference.` names read. If `data` is NULL, `absence` says why. */
struct reference {
    struct dataset *data;
    struct error absence;
};

void dataset_destroy(struct dataset *data);

/* Returns the data set's one copy of `text`, or NULL for NULL. */
const char *dataset_intern(struct dataset *data, const char *text);

/* A hash of the values in counted reps, each with its cell, arm, rep and metric. */
struct dataset_checksum {
    char text[17];
};
struct dataset_checksum dataset_checksum(const struct dataset *data);

/* An index, or DATASET_NONE. */
size_t dataset_find_arm(const struct dataset *data, const char *name);
size_t dataset_find_cell(const struct dataset *data, const char *name);
size_t dataset_find_metric(const struct dataset *data, const char *name);

/* The text of the setting called `name`, or NULL. */
const char *dataset_find_setting(const struct dataset_setting *settings, size_t count,
                                 const char *name);

/* The arm's launch in the first counted rep that has one, or NULL. */
const struct dataset_launch *dataset_first_launch(const struct dataset_cell *cell, size_t arm);

/* Writes the arm's values of a metric in the counted reps to `values`, which has room for
 * `rep_count` of them. Returns how many it wrote. */
size_t dataset_series_values(const struct dataset_cell *cell, size_t arm, size_t metric,
                             struct value *values);
size_t dataset_series_reals(const struct dataset_cell *cell, size_t arm, size_t metric,
                            double *values);

/* False if `launch` is NULL, `metric` is DATASET_NONE, or the launch lacks that metric. */
bool dataset_launch_value(const struct dataset_launch *launch, size_t metric, struct value *value);

/* Fills `metrics`, which has room for the launch's `value_count`, as a record would hold them. */
void dataset_launch_metrics(const struct dataset *data, const struct dataset_launch *launch,
                            struct metric *metrics);

#endif
