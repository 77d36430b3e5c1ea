/* One entry of `assert` or `preconditions`, and the interface that each kind of assertion
 * implements. Private to this folder. */
#ifndef EVENARM_COLLATOR_CHECK_ASSERTION_H
#define EVENARM_COLLATOR_CHECK_ASSERTION_H

#include "collator/data/report.h"
#include "collator/expr/expr.h"
#include "schemas/campaign/campaign.h"

#define ASSERTION_MAX_GROUPINGS 8 /* expressions under `by` */

struct waiver {
    const char *reason;
    const char *until; /* the last day on which a run may start, or NULL */
    const bool *cells; /* by index; NULL for all */
};

/* A limit on the change, (arm - baseline) / |baseline|, or a set of verdicts. */
struct assertion_gate {
    struct text_list selectors; /* as written */
    struct text_list
        metrics; /* the compared ones that they choose, and selectors that choose none */
    const struct gate_limit *limit; /* or NULL */
    double fraction;
    unsigned verdicts; /* a bit for each enum verdict that passes */
    bool doubt_passes;
};

struct assertion {
    const char *name;
    const char *statement;
    struct place place;
    const struct assertion_kind *kind;
    bool is_precondition;
    const bool *cells; /* by index; NULL for all */
    const bool *arms;  /* by index, each evaluated separately; NULL if it names its arms */
    const struct waiver *waiver;
    bool needs_reference;

    const struct expr *subject;
    const struct expr *when; /* NULL if absent, as is `over` */
    const struct expr *over;
    const struct expr *by[ASSERTION_MAX_GROUPINGS];
    size_t by_count;
    double within;
    struct assertion_gate gate;
    const struct growth_request *growth; /* without its cells and reference */
    const struct expr *limit;            /* `at_most`, or NULL */
};

/* State for parsing assertions. What is parsed is allocated in `arena`. */
struct assertion_reader {
    const struct campaign *campaign;
    const struct dataset *outline;
    struct arena *arena;
    bool needs_arm; /* the needs_ flags accumulate over one assertion's expressions */
    bool needs_baseline;
    bool needs_reference;
    struct error *error;
};

/* Parses an expression and checks its names. A NULL node leaves `*expr` alone. */
bool assertion_read_expr(struct assertion_reader *reader, const struct yaml_node *node,
                         const struct expr **expr);

/* The correction over the comparisons of all gates. */
struct gate_correction {
    size_t family;
    double alpha; /* a raw p below this shows that a gate is broken */
};

/* State of one evaluation of an assertion. */
struct evaluation {
    const struct assertion *assertion;
    const struct report *report;
    const struct dataset *reference; /* or NULL */
    const bool *cells;               /* the cells to evaluate, by index; NULL for all */
    struct gate_correction correction;
    size_t faults;
    bool in_doubt;        /* as in struct assertion_result */
    struct buffer detail; /* describes the faults or, without any, what was checked */
};

/* Counts a fault. For the first few faults it also appends the message to `detail` and returns
 * true; the caller may then append more. */
bool evaluation_fault(struct evaluation *evaluation, const char *format, ...) PRINTF_LIKE(2, 3);

/* Called for each counted rep that `cells`, `arms` and `when` select. `memos` has one entry for the
 * subject, one for `over` and one for each of `by`. To skip the remaining reps of this cell and
 * arm, count a fault and return false. */
typedef bool evaluation_visitor(struct evaluation *evaluation, struct expr_scope *scope,
                                struct expr_memo *memos, void *context);

/* Returns how many cells had a rep to visit. A cell without a counted rep is a fault. */
size_t evaluation_visit(struct evaluation *evaluation, evaluation_visitor *visit, void *context);

/* Calls evaluation_fault() with `message` after a prefix such as "cell 2x8, rep 3: ". */
bool evaluation_fault_at(struct evaluation *evaluation, const struct expr_scope *scope,
                         const char *message);

/* To add a kind, define one of these and list it in assertion_list.c. */
struct assertion_kind {
    const char *name;        /* the key that introduces it */
    const char *const *keys; /* the keys that it allows, ending with NULL */
    /* Sets `statement` and the members specific to this kind. Returns false on bad input. */
    bool (*read)(struct assertion_reader *reader, const struct yaml_node *node,
                 struct assertion *assertion);
    /* Counts the faults or, if there are none, writes what was checked to `detail`. */
    void (*judge)(struct evaluation *evaluation);
};

extern const struct assertion_kind assertion_holds;
extern const struct assertion_kind assertion_falls;
extern const struct assertion_kind assertion_rises;
extern const struct assertion_kind assertion_constant;
extern const struct assertion_kind assertion_gate;
extern const struct assertion_kind assertion_growth;

#endif
