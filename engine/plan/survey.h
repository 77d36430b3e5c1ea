/* What the real run will do, learned from a ladder of pilots that stops well short of it.
 *
 * The last pilot decides the accuracy, so the others are few, and it gets most of the allowance. If
 * that reaches the problem's own limits, the counts are exact. */
#ifndef EVENARM_ENGINE_PLAN_SURVEY_H
#define EVENARM_ENGINE_PLAN_SURVEY_H

#include "engine/plan/geometry.h"
#include "engine/plan/outlook.h"

enum {
    SURVEY_PARTITIONS = 4 /* of the ladder's pilots, which all use linear routing */
};

/* About a tenth of a second. */
#define SURVEY_CHEAP_EFFORT 3e6

struct survey;

struct survey_options {
    struct task task;
    const struct geometry *geometry; /* of the run; NULL for that of the pilots */
    double share;                    /* of the run's effort that the pilots may take */
    double least_effort;             /* that they may take anyway; INFINITY for any */
    double most_seconds;
    int64_t most_bytes;
    int max_weight; /* of any pilot, or NO_MAX_WEIGHT */
    /* Asked whenever there is a new estimate; true ends the ladder. May be NULL. */
    bool (*enough)(const struct survey *survey, void *context);
    void *context;
};

struct survey {
    const struct problem *problem;
    struct survey_options options;
    struct pilot pilots[OUTLOOK_MAX_PILOTS]; /* the rungs, harshest first */
    size_t pilot_count;
    bool by_weight;
    bool exact; /* the last pilot had the problem's own limits */
    struct workload outlooks[OUTLOOK_COUNT];
    double spent_effort;
    double spent_seconds;
};

/* `problem` and the geometry must outlive it. Fails, as incomplete, if the options allow too few
 * pilots to say anything. Free with survey_destroy(). */
struct survey *survey_create(const struct problem *problem, const struct survey_options *options,
                             struct error *error);
void survey_destroy(struct survey *survey);

/* The effort that further pilots may take. */
double survey_effort_left(const struct survey *survey);

/* The pilot nearest to the real run. */
const struct pilot *survey_last(const struct survey *survey);

#endif
