/* What the facts of a machine mean for someone about to measure on it. Touches no file. */
#ifndef EVENARM_HARNESS_DOCTOR_DIAGNOSIS_H
#define EVENARM_HARNESS_DOCTOR_DIAGNOSIS_H

#include "collator/table/table.h"
#include "harness/doctor/examination.h"

#define DOCTOR_SCHEMA "evenarm.doctor/1"

enum diagnosis_topic {
    TOPIC_MACHINE,
    TOPIC_MEASURING,
    TOPIC_NOISE,
    TOPIC_COUNT,
};

enum diagnosis_state {
    STATE_OK,
    STATE_MISSING,
    STATE_NOISY,
    STATE_UNKNOWN,
};

struct diagnosis_check {
    enum diagnosis_topic topic;
    const char *name;
    enum diagnosis_state state;
    const char *finding;
    const char *advice; /* only if missing or noisy; else NULL */
};

/* Start from `{0}`. A failed allocation sticks. */
struct diagnosis {
    struct diagnosis_check *checks;
    size_t count;
    size_t capacity;
    bool failed;
    struct arena arena;
};

/* False when memory is short. Either way, call diagnosis_release(). */
bool diagnosis_make(struct diagnosis *diagnosis, const struct examination *facts);
void diagnosis_release(struct diagnosis *diagnosis);

void diagnosis_to_table(const struct diagnosis *diagnosis, enum diagnosis_topic topic,
                        struct table *table);

/* NULL when memory is short. */
json_t *diagnosis_to_json(const struct diagnosis *diagnosis);

#endif
