/* The `tables` and `plots` of a campaign. docs/reports.md gives the syntax. */
#ifndef EVENARM_COLLATOR_TABLE_DECLARED_H
#define EVENARM_COLLATOR_TABLE_DECLARED_H

#include "collator/expr/expr.h"
#include "schemas/campaign/campaign.h"

enum {
    DECLARED_MAX = 100,           /* tables, and again plots */
    DECLARED_MAX_QUANTITIES = 64, /* in one of them */
};

enum declared_kind {
    DECLARED_LADDER,  /* quantities against a size */
    DECLARED_SCALING, /* a time or a rate against a size, with what follows from it */
    DECLARED_VALUES,  /* a column for each quantity, a row for each cell */
    DECLARED_COMPARE, /* the comparisons of some metrics, in full */
    DECLARED_MATRIX,  /* comparisons, with a column for each metric */
};

/* How a number is formatted. */
enum number_style {
    NUMBER_STYLE_NUMBER,
    NUMBER_STYLE_BYTES,
    NUMBER_STYLE_SECONDS,
    NUMBER_STYLE_RATIO,
    NUMBER_STYLE_PERCENT,
};

struct quantity {
    const char *name; /* the one given, or the expression */
    bool is_named;
    bool needs_arm;      /* so it is taken once for each arm */
    bool needs_baseline; /* so only for arms that have one */
    const struct expr *expr;
    enum number_style style;
    enum better better;
    const char *unit; /* a label, or NULL */
};

struct quantities {
    struct quantity *items;
    size_t count;
};

struct declared {
    enum declared_kind kind;
    const char *name;
    const char *note; /* or NULL */
    bool is_table;
    bool is_plot;
    bool *cells; /* which of the data set's it covers */
    bool *arms;
    struct text_list metrics;     /* of a compare or a matrix */
    struct quantities quantities; /* of the others */
    struct quantity over;         /* from here on: only for a ladder or a scaling */
    struct quantities by;
    struct quantity memory; /* its `expr` is NULL if there is none */
    bool is_weak;
    bool is_linear;
    int at; /* of a ladder: the step to predict for, or 0 */
};

struct declarations {
    struct declared *items; /* the tables, then the plots */
    size_t count;
};

/* The result lives in `arena`. `campaign` may be NULL. False is bad input, with its place. */
bool declarations_read(const struct campaign *campaign, const struct dataset *data,
                       struct arena *arena, struct declarations *declarations, struct error *error);

enum unit number_style_unit(enum number_style style);
enum number_style number_style_of_unit(enum unit unit);

#endif
