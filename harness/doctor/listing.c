/* A diagnosis as tables and as JSON. */
#include "harness/doctor/checks.h"

#include "schemas/util/json.h"

static const struct {
    const char *name;
    const char *title;
} topics[] = {
    [TOPIC_MACHINE] = {"machine", "This machine"},
    [TOPIC_MEASURING] = {"measuring", "Can measure"},
    [TOPIC_NOISE] = {"noise", "Sources of noise"},
};

static const struct {
    const char *name;
    enum tone tone;
} states[] = {
    [STATE_OK] = {"ok", TONE_GOOD},
    [STATE_MISSING] = {"missing", TONE_WARN},
    [STATE_NOISY] = {"noisy", TONE_WARN},
    [STATE_UNKNOWN] = {"unknown", TONE_MUTED},
};

void doctor_checks_to_table(const struct doctor_checks *results, enum doctor_topic topic,
                            struct table *table)
{
    bool is_judged = topic != TOPIC_MACHINE;
    table_add_column(table, topics[topic].title, ALIGN_LEFT);
    if (is_judged)
        table_add_column(table, "", ALIGN_LEFT);
    table_add_column(table, "", ALIGN_LEFT);
    for (size_t i = 0; i < results->count; i++) {
        const struct doctor_check *check = &results->checks[i];
        if (check->topic != topic)
            continue;
        table_add_text(table, check->name);
        if (is_judged) {
            table_add_text(table, states[check->state].name);
            table_set_tone(table, states[check->state].tone);
        }
        table_add_text(table, check->finding);
        if (check->advice)
            table_add_note(table, "%s: %s", check->name, check->advice);
    }
}

json_t *doctor_checks_to_json(const struct doctor_checks *results)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < results->count; i++) {
        const struct doctor_check *check = &results->checks[i];
        json_t *item = json_pack("{ss ss ss so ss?}", "topic", topics[check->topic].name, "name",
                                 check->name, "state", states[check->state].name, "finding",
                                 json_text_or_null(check->finding), "advice", check->advice);
        if (json_array_append_new(checks, item) != 0) {
            json_decref(checks);
            return NULL;
        }
    }
    return json_pack("{ss ss so}", "schema", DOCTOR_SCHEMA, "version", EVENARM_VERSION, "checks",
                     checks);
}
