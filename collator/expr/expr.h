/* The expressions of assertions and tables. docs/assertions.md gives the grammar and the names.
 * There are no loops, so evaluation takes time in proportion to the text. */
#ifndef EVENARM_COLLATOR_EXPR_EXPR_H
#define EVENARM_COLLATOR_EXPR_EXPR_H

#include "collator/data/dataset.h"

#define EXPR_MAX_LENGTH 4096
#define EXPR_MAX_DEPTH 64
#define EXPR_MAX_MEDIANS 16 /* of `median(...)` and `reference.` together */

struct expr {
    const char *text;  /* on one line */
    const char *label; /* the text, or of a single name its last part: "world" for sparse.world */
    enum unit unit;    /* by dimensional analysis: bytes / count is bytes, bytes / bytes has none */
    bool needs_reference; /* it reads `reference.ARM.METRIC` */
    struct place place;
    const struct node *root;
};

/* The expression lives in `arena`. NULL (bad input, at `place`) if it is malformed. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct place place,
                              struct error *error);

/* Checks what is known before anything is measured: that each arm it names is one of `data`, which
 * may hold no launches. False (bad input) otherwise. */
bool expr_check_names(const struct expr *expr, const struct dataset *data, struct error *error);

/* Whether it reads the scope's arm: a bare `metric`, `arm.metric` or `baseline.metric`. */
bool expr_needs_arm(const struct expr *expr, const struct dataset *data);

/* Whether it reads `baseline.metric`. For an arm without a baseline, that is its own metric. */
bool expr_needs_baseline(const struct expr *expr, const struct dataset *data);

/* The name of the `index`th metric that it reads, repeats included, or NULL past the last. */
const char *expr_metric(const struct expr *expr, size_t index);

struct campaign;

/* Which way its value improves: higher for `steps / loop_seconds`. */
enum better expr_better(const struct expr *expr, const struct campaign *campaign);

/* Keeps the medians of one expression, cell and arm from rep to rep. Start from `{0}`. */
struct expr_memo {
    bool known[EXPR_MAX_MEDIANS];
    struct value values[EXPR_MAX_MEDIANS];
};

/* The cell, rep and arm in which names are looked up. */
struct expr_scope {
    const struct dataset *data;
    size_t cell;
    const struct dataset_rep *rep;   /* of that cell; NULL leaves only `cell.NAME` */
    size_t arm;                      /* for names without one, or DATASET_NONE */
    const struct dataset *reference; /* for `reference.ARM.METRIC`, or NULL */
    struct expr_memo *memo;          /* or NULL */
};

/* False (failed) for a missing metric, overflow, division by zero or a clash of kinds. The message
 * gives the cause but not the cell or rep. Text in `value` lives as long as its source. */
bool expr_evaluate(const struct expr *expr, const struct expr_scope *scope, struct value *value,
                   struct error *error);

/* Like expr_evaluate(), and also fails if the value is not true or false. */
bool expr_test(const struct expr *expr, const struct expr_scope *scope, bool *truth,
               struct error *error);

/* The range and median of an expression over the counted reps of a cell. */
struct expr_summary {
    size_t count;
    struct value least;
    struct value median;
    struct value most;
};

/* Ignores `scope->rep`. Fails if any rep does, or if there is none. */
bool expr_summarize(const struct expr *expr, const struct expr_scope *scope,
                    struct expr_summary *summary, struct error *error);

/* Appends why a condition is false in `scope`: both sides of the comparison at fault and, if asked,
 * a line for each name in it. There is no "\n" at the end. */
void expr_explain(const struct expr *expr, const struct expr_scope *scope, bool with_names,
                  struct buffer *lines);

#endif
