/* evenarm.record/1: everything known of one launch. Written once and never changed.
 * A text that is not known is NULL and is left out of the file. */
#ifndef EVENARM_SCHEMAS_RECORD_RECORD_H
#define EVENARM_SCHEMAS_RECORD_RECORD_H

#include "schemas/record/heap.h"
#include "schemas/record/profile.h"
#include "schemas/util/arena.h"
#include "schemas/util/metric.h"
#include "schemas/util/text.h"

#include <jansson.h>
#include <time.h>

#define RECORD_SCHEMA "evenarm.record/1"

enum {
    RECORD_MAX_BYTES = 64 << 20
};

enum launch_status {
    LAUNCH_OK,
    LAUNCH_FAILED,  /* it did not start, exited with an error, or was killed */
    LAUNCH_TIMEOUT, /* then `timeout_seconds` is a lower bound on its time */
    LAUNCH_REFUSED, /* it ran, but its result or its identity cannot be used */
};

/* "ok", "failed", "timeout", "refused", then NULL. */
extern const char *const launch_status_names[];

/* A file that the launch really loaded. */
struct record_file {
    const char *path;
    const char *sha256;
    const char *md5;
    /* For a file in `loaded`: the variable that is searched for its name, and the SHA-256 of the
     * file that this search found, if any. The loader may have preferred another. */
    const char *search_path;
    const char *found_sha256;
};

/* A path below the campaign's folder is relative to it, so that the folder can be moved. */
struct record_files {
    struct record_file *items;
    size_t count;
};

/* CPU sets are lists of the kernel's numbers, such as "0-3,8". */
struct record_rank {
    int rank;
    const char *host;
    const char *requested;      /* what evenarm bound it to; NULL if only observed */
    const char *affinity;       /* observed, over all its threads */
    struct text_list threads;   /* the distinct sets observed among its threads */
    const char *allowed;        /* what its launcher gave it, before evenarm bound it */
    const char *gpus;           /* those that it could see, as CUDA_VISIBLE_DEVICES lists them */
    int world_size;             /* of its MPI_COMM_WORLD; 0 if none was seen */
    int64_t memory_limit_bytes; /* of its node, by cgroup or Slurm; 0 for none */
    const char *identity;       /* only if it differs from the record's */
    int exit_code;
    int signal; /* 0 unless one ended it */
    double wall_seconds;
    double user_seconds;
    double system_seconds;
    int64_t peak_rss_bytes;
    bool peak_reset; /* the program reset the kernel's peak, so the figure is a lower bound */
    int64_t heap_peak_bytes; /* from the heap ledger; 0 without one */
};

struct record {
    const char *run;        /* required, like the next three */
    const char *allocation; /* its id */
    const char *cell;
    const char *arm;
    int rep;             /* from 0 */
    int position;        /* among the rep's launches, from 0 */
    const char *started; /* see timestamp_now() */

    enum launch_status status;
    const char *cause; /* one sentence for the user, unless the status is ok */
    int exit_code;
    int signal;
    double timeout_seconds; /* the limit it ran under; 0 for none */
    double turn_seconds;    /* the length of its turns; 0 unless it was interleaved */
    int turns;              /* how many it had */
    const char *log;        /* its output, relative to the run folder */

    struct text_list command;  /* the program's argv, without launcher and wrappers */
    struct text_list launcher; /* the words before it */
    struct text_list settings; /* "NAME=value" of the variables that tune MPI and OpenMP */
    const char *invocation; /* a hash of arguments and declared environment, to tell arms apart */
    const char *commit;     /* of an arm that was built from git */
    const char *identity;   /* SHA-256 in hexadecimal */
    struct record_file *files; /* hashed into `identity`, the program first */
    size_t file_count;

    const char *loaded_hash;    /* of the libraries and further programs that the arm loads */
    struct record_files loaded; /* those files; only in an allocation's first reps of a cell */
    struct record_files inputs; /* those that the campaign lists */
    struct record_files unlisted_inputs; /* other files that the command names and does not write */

    int nodes; /* as launched; 0 if the cell gave none */
    int ranks;
    int threads;
    const char *pin; /* the policy's name */
    bool pinned;     /* as observed */
    bool overlap;    /* two ranks shared a CPU */
    bool oversubscribed;
    struct record_rank *per_rank;
    size_t per_rank_count;

    const char *config; /* the program's own: a JSON object as compact text */
    struct metrics metrics;
    struct heap_ledger heap;
    struct launch_profile profile;
    struct text_list warnings;
};

/* evenarm's CPU time, in a record whose `cpu_seconds` is the program's own. */
#define RECORD_MEASURED_CPU "measured_cpu_seconds"

#define RANK_METRIC_COUNT 4

/* A rank's times and its peak. The record's metric of each name is the largest of its ranks'. */
struct rank_metrics {
    struct metric items[RANK_METRIC_COUNT];
};
struct rank_metrics record_rank_metrics(const struct record_rank *rank);

/* Returns a new JSON object. Bytes that are not UTF-8 become '?'. */
json_t *record_to_json(const struct record *record);

/* The record lives in `arena`. A damaged one is bad input, named with the member at fault. */
bool record_from_json(const json_t *document, const char *name, struct arena *arena,
                      struct record *record, struct error *error);
bool record_read(const char *path, struct arena *arena, struct record *record, struct error *error);

/* UTC to the microsecond, "2026-03-01T09:30:00.250000Z". These sort as text. */
struct timestamp {
    char text[32];
};
struct timestamp timestamp_now(void);
struct timestamp timestamp_of(struct timespec time);

#endif
