/* A campaign: what to launch, how often, and what to conclude. docs/campaigns.md has the syntax.
 *
 * Loading checks everything that needs no other file, applies every default and expands the matrix
 * and the sweep, so callers see plain arms and cells. Texts marked "template" still hold their
 * {variables}: see scope.h. A count, time or size of 0 means "not given". Every pointer in a
 * campaign is valid until campaign_destroy(). */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_CAMPAIGN_H
#define EVENARM_SCHEMAS_CAMPAIGN_CAMPAIGN_H

#include "schemas/campaign/launcher_keys.h"
#include "schemas/util/metric.h"
#include "schemas/util/string_map.h"
#include "schemas/yaml/yaml.h"

#define CAMPAIGN_SCHEMA "evenarm.campaign/1"
#define CAMPAIGN_DEFAULT_CELL "default"

enum {
    CAMPAIGN_MAX_ARMS = 256,
    CAMPAIGN_MAX_CELLS = 10000, /* before exclusions */
    CAMPAIGN_MAX_REPS = 1000000,
    CAMPAIGN_MAX_LAUNCHES = 10000000,
    CAMPAIGN_MAX_ENTRIES = 1000,       /* of metrics, exclusions, patches and the like */
    CAMPAIGN_MAX_SETTINGS = 256,       /* in one `vars` or `env` */
    CAMPAIGN_MAX_CELL_STEPS = 2000000, /* values set or compared while expanding cells */
    CAMPAIGN_MAX_NAME_BYTES = 256,
    CAMPAIGN_DEFAULT_REPS = 10,
    CAMPAIGN_DEFAULT_MAX_REPS = 200,
};

enum pin_policy {
    PIN_DEFAULT, /* on an arm: the cell decides. campaign_shape() never returns it. */
    PIN_COMPACT,
    PIN_SPREAD,
    PIN_NUMA,
    PIN_OBSERVE,
};

/* The nodes, ranks, threads and pinning of a launch. */
struct shape {
    int nodes;          /* the minimum, for a range */
    int nodes_max;      /* equal to `nodes` unless a range was given */
    int ranks;          /* the job's total, on `nodes` nodes; 0 starts no MPI launcher */
    int ranks_per_node; /* only if given */
    int threads;        /* in each rank */
    int gpus_per_node;  /* shared among the ranks of a node */
    enum pin_policy pin;
};

/* A command as a user wrote it: a list of words, or one line of text. */
struct command_line {
    const char **words; /* templates, followed by NULL */
    size_t count;       /* 0 if there is no command */
    bool shell;         /* then the one word is a script for /bin/sh */
    struct place place;
    const char *text; /* before it was split; NULL for a list */
};

/* Commands around an arm's launches, none of them measured. Any may be empty. */
struct steps {
    struct command_line setup;    /* before the arm's first launch in a cell and allocation */
    struct command_line prepare;  /* before each launch, warm-up included */
    struct command_line conclude; /* after each */
    struct command_line cleanup;  /* after the last, even if a launch failed */
};

enum arm_source {
    SOURCE_NONE,         /* the command is run as it stands, with `binary` if there is one */
    SOURCE_REF,          /* a git ref, and perhaps patches */
    SOURCE_WORKING_TREE, /* the checkout as it is, uncommitted and untracked files included */
};

/* Keys given at the top of the campaign are already filled in here. */
struct campaign_arm {
    const char *name;
    struct place place;
    struct settings vars;        /* the arm's only; scope.h adds the others */
    struct settings env;         /* the arm's only; templates */
    struct command_line command; /* includes `binary` and `args`; see scope_command() */
    const char *directory;       /* template, or NULL; see scope_directory() */
    struct text_list exit_codes; /* that mean success, in plain decimal; if none, 0 does */
    struct steps steps;
    int ranks; /* these three override the cell's; see campaign_shape() */
    int threads;
    enum pin_policy pin;
    struct site_launcher launcher; /* what it gives replaces the site's */
    struct text_list modules;      /* loaded for its build, test, steps and launches */

    size_t *baselines; /* indices of the arms that it is compared with; the first arm has none */
    size_t baseline_count;
    bool null_control; /* declared to be the same program as baselines[0] */

    enum arm_source source;
    const char *repository;   /* a folder in a git checkout, as written; "." by default */
    const char *ref;          /* for SOURCE_REF */
    struct text_list patches; /* paths as written */
    struct command_line build;
    struct settings build_env; /* for `build` and `test`; templates */
    struct command_line test;  /* the test gate, run after the build */
    const char *binary;        /* a prebuilt program's absolute path, or NULL */

    struct text_list identity; /* globs over the loaded files, besides the program itself */
    struct text_list inputs;   /* files, folders or globs to hash with each launch; templates */
    const char *sha256;        /* the pinned hash in lower case, or NULL */
};

struct campaign_cell {
    const char *name;
    struct place place;
    struct settings vars; /* the cell's only */
    struct settings env;  /* the cell's only; templates */
    struct shape shape;
    double timeout_seconds; /* for one launch */
    /* What to ask of the scheduler for the cell's whole allocation. */
    double time_seconds;
    int64_t memory_bytes; /* on each node */
    int64_t memory_per_cpu_bytes;
    struct text_list sbatch; /* raw options, one #SBATCH line each, the campaign's first */
};

/* A cell that `exclude` removed. */
struct campaign_exclusion {
    const char *cell;
    const char *reason;
};

enum metric_source {
    METRIC_FROM_RESULT,  /* the program writes it to EVENARM_RESULT; the entry only describes it */
    METRIC_FROM_POINTER, /* `file` and `pointer` */
    METRIC_FROM_PYTEST_BENCHMARK, /* `file`, `benchmark` and `field` */
    METRIC_FROM_GOOGLE_BENCHMARK, /* `file`, `benchmark` and `field` */
    METRIC_FROM_STDOUT,           /* `pattern` */
    METRIC_FROM_STDERR,           /* `pattern` */
    METRIC_FROM_TEXT_FILE,        /* `file` and `pattern` */
    METRIC_FROM_SUITE, /* either tool's JSON, in `file` or else printed; `benchmark` and `field` */
};

/* Which value to keep when a pattern matches more than once. */
enum metric_take {
    TAKE_ONLY, /* the default: a second match is an error */
    TAKE_FIRST,
    TAKE_LAST,
    TAKE_MIN,
    TAKE_MAX,
    TAKE_SUM,
    TAKE_MEAN,
};

struct campaign_metric {
    const char *name;
    struct place place;
    enum metric_source source;
    const char *file;       /* template; relative to the launch's working directory */
    const char *pointer;    /* template; RFC 6901 */
    const char *benchmark;  /* template */
    const char *field;      /* NULL for the format's usual one */
    const char *pattern;    /* POSIX extended; group 1, or all of it, is read */
    const char *column;     /* or NULL; then `pattern` finds the header of a table */
    bool has_cases;         /* it gives a metric for each benchmark or row */
    bool is_benchmark_time; /* in seconds, whatever its name */
    enum better better;
    const char *unit; /* a label, or NULL */
    enum metric_take take;
    double scale; /* 1 unless given */
    bool optional;
    enum reduction over_ranks;
};

/* A value that a result file must hold, to show that this launch wrote it. */
struct campaign_expectation {
    struct place place;
    const char *file;    /* template; NULL for EVENARM_RESULT */
    const char *pointer; /* template */
    const char *equals;  /* template */
};

/* Arms agree if |a - b| <= absolute + relative * max(|a|, |b|). Both are 0 by default. */
struct campaign_same_work {
    const char *metric;
    struct place place;
    double relative;
    double absolute;
};

enum correction {
    CORRECTION_HOLM,
    CORRECTION_NONE,
};

enum pairing_unit {
    PAIRING_REP,
    PAIRING_BLOCK, /* reps 2k and 2k + 1 */
};

struct campaign {
    const char *path;   /* as given, for messages */
    const char *folder; /* absolute; what the campaign's paths are relative to */
    const char *text;   /* the whole file, decoded */
    size_t text_length;
    const char *name;
    const char *description; /* or NULL */

    struct settings vars;
    struct settings env; /* templates */
    struct campaign_arm *arms;
    size_t arm_count; /* at least 1 */
    struct campaign_cell *cells;
    size_t cell_count; /* at least 1 */
    struct campaign_exclusion *exclusions;
    size_t exclusion_count;

    int reps;           /* under `auto_reps`, the cap. Even under PAIRING_BLOCK. */
    bool auto_reps;     /* implies PAIRING_BLOCK */
    double max_seconds; /* `max_time`: under `auto_reps`, a cell starts no block after this */
    int warmup;         /* unrecorded launches of each arm, in each cell and allocation */
    int64_t max_output_bytes;
    double build_timeout_seconds; /* for each `build` and each `test`; 0 for none */
    bool allow_equal_arms;        /* arms that turn out equal are compared, with a warning */

    bool md5;
    bool per_rank;             /* record each rank's figures as metrics */
    bool uses_pss;             /* it names node_peak_pss_bytes */
    bool explain;              /* take profiles, in extra launches */
    bool heap;                 /* take the heap ledger, in extra launches */
    bool count_events;         /* `counters` is true, or names some */
    struct text_list counters; /* PAPI event names; none means the usual set */

    struct campaign_metric *metrics;
    size_t metric_count;
    struct text_list expected_metrics;
    struct campaign_expectation *expectations;
    size_t expectation_count;
    struct campaign_same_work *same_work;
    size_t same_work_count;

    /* `compare`, `show` and `exact` hold selectors until they are expanded: see metric_choice.h. */
    struct campaign_selectors {
        struct text_list compare;
        struct text_list show;
        struct text_list exact;
    } selectors;
    bool has_cases;       /* some entry of `metrics` has */
    bool needs_expansion; /* it has cases or globs */
    struct text_list show;
    struct text_list compare;
    bool compare_given; /* false if `compare` is the default */
    struct text_list exact;
    enum correction correction;
    enum pairing_unit pairing;
    double margin; /* a fraction */

    struct command_line predictor;      /* may be empty */
    struct text_list predictor_sources; /* files hashed into its fingerprint, as written */

    /* Sections that the collator reads for itself; NULL if absent. */
    const struct yaml_node *assertions; /* `assert` */
    const struct yaml_node *preconditions;
    const struct yaml_node *references; /* `reference` */
    const struct yaml_node *waivers;
    const struct yaml_node *tables;
    const struct yaml_node *plots;

    const struct yaml_node *root;
    const struct campaign_cell **cells_by_name; /* in strcmp() order */
    struct arena arena;                         /* holds all of the above */
};

/* `path` may also be the name of a shipped campaign, such as "graph-memory". Returns NULL and fills
 * `error` with file, line and cause. Free with campaign_destroy(). */
struct campaign *campaign_load(const char *path, struct error *error);

/* campaign_load() for bytes in memory; it touches no file and compiles no pattern. `name` is the
 * file name for messages, and `folder` is the base of relative paths. */
struct campaign *campaign_parse(const char *bytes, size_t size, const char *name,
                                const char *folder, struct error *error);

void campaign_destroy(struct campaign *campaign);

/* NULL if there is none of that name. Subtract `campaign->arms` or `->cells` for the index. */
const struct campaign_arm *campaign_find_arm(const struct campaign *campaign, const char *name);
const struct campaign_cell *campaign_find_cell(const struct campaign *campaign, const char *name);

/* The cell's shape with the arm's overrides. */
struct shape campaign_shape(const struct campaign_arm *arm, const struct campaign_cell *cell);

/* For a cell with a range of nodes, returns a copy fixed at the `nodes` that were granted. If ranks
 * were given per node, the total is recomputed. */
struct campaign_cell campaign_cell_on(const struct campaign_cell *cell, int nodes);

/* Whether an arm's `exit_codes` make `code` a success. */
bool campaign_accepts_exit_code(struct text_list exit_codes, int code);

/* Adds a warning for each text that would probably not do what its author meant. */
void campaign_find_warnings(const struct campaign *campaign, struct string_map *warnings);

const char *pin_policy_name(enum pin_policy policy);

/* Checks that `edited` makes the same launches as `frozen`, so that existing records stay valid.
 * They may differ only in analysis (assertions, tables, margin...) and limits (timeout, time,
 * memory). Otherwise reports bad input at the first difference. */
bool campaign_check_same_launches(const struct campaign *frozen, const struct campaign *edited,
                                  struct error *error);

#endif
