/* Named measurements, and lists of them. A value that was not measured is absent, never zero. For
 * the programs only (see alloc.h). */
#ifndef EVENARM_SCHEMAS_UTIL_METRIC_H
#define EVENARM_SCHEMAS_UTIL_METRIC_H

#include "schemas/util/arena.h"

#include <stdint.h>

/* How the values of the ranks were reduced to one. */
enum reduction {
    REDUCTION_UNKNOWN, /* the program did not say */
    REDUCTION_SUM,
    REDUCTION_MAX, /* the slowest or the worst rank */
    REDUCTION_MIN,
    REDUCTION_MEAN,
    REDUCTION_ONE, /* one rank's value, or the same on all */
};

/* "unknown", "sum", "max", "min", "mean", "one", then NULL. */
extern const char *const reduction_names[];

/* Which way a metric improves. */
enum better {
    BETTER_UNKNOWN,
    BETTER_LOWER,
    BETTER_HIGHER,
};

/* A metric's name is an identifier, or "ENTRY/CASE" for one case of a suite, where ENTRY is the
 * identifier of its entry in the campaign's `metrics`. */

/* The CASE within `name`, or NULL. */
const char *metric_case(const char *name);

/* The length of ENTRY, or of all of a name without a case. */
size_t metric_entry_length(const char *name);
bool metric_entry_ends_with(const char *name, const char *end);
bool metric_same_entry(const char *first, const char *second);

/* From the name alone: "_seconds" and "_bytes" are better lower, and "_per_second" higher. */
enum better metric_better(const char *name);

struct metric {
    const char *name;
    bool is_integer;
    enum reduction reduction;
    int64_t integer; /* exact, if `is_integer` */
    double real;     /* always set, and finite */
};

struct metric metric_integer(const char *name, int64_t value, enum reduction reduction);
struct metric metric_real(const char *name, double value, enum reduction reduction);

/* Start from `{0}`. */
struct metrics {
    struct metric *items;
    size_t count;
    size_t capacity;
};

/* Adds the metric, with a copy of its name, or replaces the one of that name. The list lives in
 * `arena`. */
void metrics_set(struct metrics *metrics, struct metric metric, struct arena *arena);

/* NULL if there is none of that name. */
const struct metric *metrics_find(const struct metrics *metrics, const char *name);

#endif
