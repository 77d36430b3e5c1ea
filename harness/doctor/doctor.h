/* `evenarm doctor`. probe.c gathers facts about this machine, changing nothing and contacting no
 * scheduler. checks.c turns the facts into findings and advice, without I/O. site_probe.h tries a
 * cluster. */
#ifndef EVENARM_HARNESS_DOCTOR_DOCTOR_H
#define EVENARM_HARNESS_DOCTOR_DOCTOR_H

#include "collator/table/table.h"
#include "schemas/record/allocation.h"

#define DOCTOR_SCHEMA "evenarm.doctor/1"

/* A text that is not known is NULL. */
struct doctor_probe {
    struct machine machine; /* `mpi` is the version line of the mpirun on PATH */
    int allowed_cpus;
    bool can_pin;
    bool has_papi;
    struct text_list hardware_events; /* those of the usual set that can be counted */
    struct text_list software_events;
    const char *paranoid; /* kernel.perf_event_paranoid */
    const char *git;      /* version lines */
    const char *slurm;
    const char *campaigns; /* the folders of the shipped files */
    const char *schemas;

    bool is_virtual;
    double foreign_load; /* CPUs that other processes keep busy; 0 if negligible */
    double cpu_quota;    /* the control group's, in CPUs; 0 for none */
    double swapped_bytes;
    bool numa_balancing;
};

/* Takes about a second, to watch the load. The texts live in `arena`. */
bool doctor_probe_machine(struct doctor_probe *probe, struct arena *arena, struct error *error);

enum doctor_topic {
    TOPIC_MACHINE,
    TOPIC_MEASURING,
    TOPIC_NOISE,
    TOPIC_SITE,
    TOPIC_COUNT,
};

enum doctor_state {
    STATE_OK,
    STATE_MISSING,
    STATE_NOISY,
    STATE_UNKNOWN,
    STATE_FAILED, /* only of a site */
};

struct doctor_check {
    enum doctor_topic topic;
    const char *name;
    enum doctor_state state;
    const char *finding;
    const char *advice; /* may be NULL, and always is for STATE_OK */
};

/* Start from `{0}`.  */
struct doctor_checks {
    struct doctor_check *checks;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Fills `results`, which may point into `facts`. Free with doctor_checks_release(). */
void doctor_checks_make(struct doctor_checks *results, const struct doctor_probe *facts);
void doctor_checks_release(struct doctor_checks *results);

/* Adds a check of TOPIC_SITE, with copies of the texts. */
void doctor_checks_add_site(struct doctor_checks *results, const char *name,
                            enum doctor_state state, const char *finding, const char *advice);

/* Adds the checks of an evenarm.doctor/1 document. `name` is its file, for messages. */
bool doctor_checks_add_json(struct doctor_checks *results, const json_t *document, const char *name,
                            struct error *error);

bool doctor_checks_failed(const struct doctor_checks *results);

/* Leaves `table` empty if no check has this topic. */
void doctor_checks_to_table(const struct doctor_checks *results, enum doctor_topic topic,
                            struct table *table);

/* A new evenarm.doctor/1 document. */
json_t *doctor_checks_to_json(const struct doctor_checks *results);

#endif
