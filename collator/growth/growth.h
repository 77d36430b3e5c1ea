/* How the allocation sites of one arm, or one metric, grow over a ladder of cells, and what their
 * sum will be at a larger step. docs/growth.md gives the rules. */
#ifndef EVENARM_COLLATOR_GROWTH_GROWTH_H
#define EVENARM_COLLATOR_GROWTH_GROWTH_H

#include "collator/expr/expr.h"
#include "collator/stats/law.h"

#define GROWTH_DEFAULT_AT 4096

struct growth_request {
    enum growth_subject {
        GROWTH_OF_SITES,       /* each site's most bytes in any rank */
        GROWTH_OF_TOTAL_SITES, /* each site's most bytes in all ranks, divided by the step */
        GROWTH_OF_METRIC,
    } subject;
    const struct expr *metric; /* for GROWTH_OF_METRIC */
    const struct expr *over;   /* gives each cell's step */
    const bool *cells;         /* by index; NULL for all */
    const struct dataset *reference;
    double at;
    double within; /* a rise by no more than this fraction is ignored */
};

/* A site, or the metric. */
struct growth_part {
    const struct heap_site *site; /* in the data set; NULL for the metric */
    double *values;               /* by rung */
    double at_peak;               /* of the top rung's value, what is live at the heap's peak */
    double hidden_slope;          /* law_hidden_slope(), for a part without a law */
    struct law law;
    enum part_trend {
        TREND_RISES,
        TREND_LEVEL,
        TREND_FALLS,
    } trend;     /* by its law, or else by its last rungs */
    double size; /* predicted for `at` or, without a law, measured at the top rung */
};

/* The sum of some parts at one step. A part without a law is in `value` at its last measured value,
 * and in `low` and `high` as if its last step went on. */
struct growth_point {
    double step;
    double value;
    double low;
    double high;
};

struct growth_sum {
    double *measured;            /* by rung */
    struct growth_point *points; /* at each rung below `at`, then in small steps up to `at` */
    size_t point_count;
    size_t lawless_count; /* parts that have no law, and hold something at the top rung */
    double lawless_value; /* what they hold there */
    enum growth_outlook {
        OUTLOOK_NO_RISE,
        OUTLOOK_MAY_RISE, /* it depends on parts without a law, or on when parts are live */
        OUTLOOK_RISES,
    } outlook;
    double turn;           /* the step after which it rises or may rise; otherwise NaN */
    double earliest_turn;  /* below `turn` if parts without a law could bring it forward */
    bool rises_when_apart; /* only because the parts that do not rise are not live together */
};

struct growth {
    size_t arm;      /* or DATASET_NONE, for a metric that names its arms */
    const char *gap; /* why nothing is fitted; then only `arm` and the three below are set */
    const char *over;
    double at;
    enum unit unit;
    double *steps; /* ascending */
    size_t *cells; /* by rung */
    size_t rung_count;
    double *unexplained;       /* by rung, for sites: heap_unexplained_bytes, or NaN */
    bool unexplained_rises;    /* as a term in P would */
    struct growth_part *parts; /* the program's before MPI's; then by trend, the largest first */
    size_t part_count;
    struct growth_sum own; /* of the program's sites, or of the metric */
    struct growth_sum mpi;
};

/* Everything lives in `arena`, or in `data`. */
struct growth growth_measure(const struct dataset *data, size_t arm,
                             const struct growth_request *request, struct arena *arena);

static inline bool growth_part_in_mpi(const struct growth_part *part)
{
    return part->site && part->site->in_mpi;
}

/* Of "a::b::c (c.cpp:4)", the end "b::c (c.cpp:4)", where there is little room. */
const char *growth_short_name(const char *name);

/* The point at `at`. */
static inline struct growth_point growth_sum_end(const struct growth_sum *sum)
{
    return sum->points[sum->point_count - 1];
}

/* sum.c: adds up the parts that are in MPI, or the others. */
struct growth_sum growth_add_parts(const struct growth *growth, bool in_mpi, double within,
                                   struct arena *arena);

/* One part at `step`. */
struct growth_point growth_part_at(const struct growth *growth, const struct growth_part *part,
                                   double step);

#endif
