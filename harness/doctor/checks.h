/* What the facts of a machine mean for someone about to measure on it. Touches no file. */
#ifndef EVENARM_HARNESS_DOCTOR_CHECKS_H
#define EVENARM_HARNESS_DOCTOR_CHECKS_H

#include "collator/table/table.h"
#include "harness/doctor/probe.h"

#define DOCTOR_SCHEMA "evenarm.doctor/1"

enum doctor_topic {
    TOPIC_MACHINE,
    TOPIC_MEASURING,
    TOPIC_NOISE,
    TOPIC_COUNT,
};

enum doctor_state {
    STATE_OK,
    STATE_MISSING,
    STATE_NOISY,
    STATE_UNKNOWN,
};

struct doctor_check {
    enum doctor_topic topic;
    const char *name;
    enum doctor_state state;
    const char *finding;
    const char *advice; /* only if missing or noisy; else NULL */
};

/* Start from `{0}`. A failed allocation sticks. */
struct doctor_checks {
    struct doctor_check *checks;
    size_t count;
    size_t capacity;
    bool failed;
    struct arena arena;
};

/* False when memory is short. Either way, call doctor_checks_release(). */
bool doctor_checks_make(struct doctor_checks *results, const struct probe *facts);
void doctor_checks_release(struct doctor_checks *results);

void doctor_checks_to_table(const struct doctor_checks *results, enum doctor_topic topic,
                            struct table *table);

/* NULL when memory is short. */
json_t *doctor_checks_to_json(const struct doctor_checks *results);

#endif
