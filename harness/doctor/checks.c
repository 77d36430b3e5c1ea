#include "harness/doctor/doctor.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"

#include <stdlib.h>
#include <string.h>

static void add(struct doctor_checks *results, struct doctor_check check)
{
    if (check.state == STATE_OK || check.state == STATE_UNKNOWN)
        check.advice = NULL;
    ARRAY_PUSH(results->checks, results->count, results->capacity, check);
}

static void add_fact(struct doctor_checks *results, const char *name, const char *finding)
{
    add(results, (struct doctor_check){TOPIC_MACHINE, name, finding ? STATE_OK : STATE_UNKNOWN,
                                       finding ? finding : "unknown", NULL});
}

/* `finding` is NULL for what is missing. */
static void add_ability(struct doctor_checks *results, const char *name, const char *finding,
                        const char *advice)
{
    add(results, (struct doctor_check){TOPIC_MEASURING, name, finding ? STATE_OK : STATE_MISSING,
                                       finding ? finding : "", advice});
}

/* `finding` is NULL for what the machine does not tell. */
static void add_noise(struct doctor_checks *results, const char *name, bool is_noisy,
                      const char *finding, const char *advice)
{
    enum doctor_state state = !finding ? STATE_UNKNOWN : is_noisy ? STATE_NOISY : STATE_OK;
    add(results, (struct doctor_check){TOPIC_NOISE, name, state, finding ? finding : "", advice});
}

/* NULL for an empty list. */
static const char *join(struct doctor_checks *results, struct text_list list)
{
    const char *all = NULL;
    for (size_t i = 0; i < list.count; i++)
        all = all ? arena_printf(&results->arena, "%s, %s", all, list.items[i]) : list.items[i];
    return all;
}

static void describe_machine(struct doctor_checks *results, const struct doctor_probe *facts)
{
    const struct machine *machine = &facts->machine;
    add_fact(results, "host", machine->host);
    add_fact(results, "system", machine->system);
    add_fact(results, "kernel", machine->kernel);
    add_fact(results, "processor", machine->cpu);
    add_fact(results, "topology",
             arena_printf(&results->arena,
                          "packages %d, NUMA nodes %d, cores %d, hardware threads %d",
                          machine->packages, machine->numa_nodes, machine->cores,
                          machine->hardware_threads));
    add_fact(
        results, "memory",
        arena_printf(&results->arena, "%.1f GiB", (double)machine->memory_bytes / (1U << 30U)));
    add_fact(results, "campaigns", facts->campaigns);
    add_fact(results, "schemas", facts->schemas);
}

static const char *counter_advice(const struct doctor_probe *facts)
{
    if (!facts->has_papi)
        return "this evenarm was built without PAPI; install it and build again";
    if (facts->paranoid && strtol(facts->paranoid, NULL, 10) > 2)
        return "the kernel may forbid them; set kernel.perf_event_paranoid to 2 or less";
    return facts->is_virtual ? "this virtual machine offers none; times and memory still work"
                             : "PAPI offers none on this processor; papi_avail says why";
}

static void list_abilities(struct doctor_checks *results, const struct doctor_probe *facts)
{
    add_ability(results, "time and memory", "wall, user and system time, peak memory", NULL);
    add_ability(results, "pinning",
                facts->can_pin ? arena_printf(&results->arena, "to CPUs %s", facts->machine.cpus)
                               : NULL,
                "hwloc has another machine's topology; unset HWLOC_SYNTHETIC and HWLOC_XMLFILE");
    add_ability(results, "hardware counters", join(results, facts->hardware_events),
                counter_advice(facts));
    add_ability(results, "software counters", join(results, facts->software_events),
                "perf_event_open is refused, by kernel.perf_event_paranoid or by a container");
    add_ability(results, "MPI", facts->machine.mpi,
                "cells with ranks need mpirun on PATH, or a site file that names a launcher");
    add_ability(results, "Slurm", facts->slurm, "only evenarm submit needs sbatch on PATH");
    add_ability(results, "git", facts->git, "arms built from refs need git on PATH");
}

static void list_contention(struct doctor_checks *results, const struct doctor_probe *facts)
{
    bool is_busy = facts->foreign_load > 0;
    add_noise(results, "other work", is_busy,
              is_busy ? arena_printf(&results->arena, "takes %.1f of %d CPUs", facts->foreign_load,
                                     facts->allowed_cpus)
                      : "little or none",
              "stop it, or keep clear of its CPUs by starting evenarm under taskset");
    add_noise(results, "virtual machine", facts->is_virtual,
              facts->is_virtual ? "yes" : "no sign of one",
              "other guests share its caches and memory; expect to need more reps");
    bool has_quota = facts->cpu_quota > 0;
    add_noise(results, "CPU quota", has_quota && facts->cpu_quota < facts->allowed_cpus,
              has_quota ? arena_printf(&results->arena, "%.3g CPUs", facts->cpu_quota) : "none",
              "a launch that exceeds it is paused; raise it, or use fewer ranks and threads");
    bool shares_cores = facts->machine.hardware_threads > facts->machine.cores;
    add_noise(results, "SMT", shares_cores, shares_cores ? "on" : "off",
              "work on a core's other hardware thread slows a launch; keep those idle");
}

static void list_settings(struct doctor_checks *results, const struct doctor_probe *facts)
{
    const struct machine *machine = &facts->machine;
    add_noise(results, "governor",
              machine->governor && strcmp(machine->governor, "performance") != 0, machine->governor,
              "the clock follows the load; try cpupower frequency-set -g performance");
    add_noise(results, "boost", machine->boost && strcmp(machine->boost, "on") == 0, machine->boost,
              "the clock follows the temperature; turn boost off, or use warmup");
    bool moves_pages = facts->numa_balancing && machine->numa_nodes > 1;
    add_noise(results, "NUMA balancing", moves_pages, moves_pages ? "on" : "not at work",
              "the kernel moves pages during a launch; set kernel.numa_balancing to 0");
    bool swaps = facts->swapped_bytes > 0;
    add_noise(
        results, "swap", swaps,
        swaps ? arena_printf(&results->arena, "%.1f MiB in use", facts->swapped_bytes / (1U << 20U))
              : "not in use",
        "a launch that is swapped out runs slower and shows a lower peak; free some memory");
}

void doctor_checks_make(struct doctor_checks *results, const struct doctor_probe *facts)
{
    describe_machine(results, facts);
    list_abilities(results, facts);
    list_contention(results, facts);
    list_settings(results, facts);
}

void doctor_checks_release(struct doctor_checks *results)
{
    free(results->checks);
    arena_release(&results->arena);
}

static const struct {
    const char *name;
    const char *title;
} topics[] = {
    [TOPIC_MACHINE] = {"machine", "This machine"},
    [TOPIC_MEASURING] = {"measuring", "Can measure"},
    [TOPIC_NOISE] = {"noise", "Sources of noise"},
    [TOPIC_SITE] = {"site", "Site file"},
};

static const struct {
    const char *name;
    enum tone tone;
} states[] = {
    [STATE_OK] = {"ok", TONE_GOOD},        [STATE_MISSING] = {"missing", TONE_WARN},
    [STATE_NOISY] = {"noisy", TONE_WARN},  [STATE_UNKNOWN] = {"unknown", TONE_MUTED},
    [STATE_FAILED] = {"failed", TONE_BAD},
};

static void add_copy(struct doctor_checks *results, struct doctor_check check)
{
    struct arena *arena = &results->arena;
    check.name = arena_strdup(arena, check.name);
    check.finding = arena_strdup(arena, check.finding);
    check.advice =
        check.advice && check.state != STATE_OK ? arena_strdup(arena, check.advice) : NULL;
    ARRAY_PUSH(results->checks, results->count, results->capacity, check);
}

void doctor_checks_add_site(struct doctor_checks *results, const char *name,
                            enum doctor_state state, const char *finding, const char *advice)
{
    add_copy(results, (struct doctor_check){TOPIC_SITE, name, state, finding, advice});
}

static bool read_check(json_t *item, struct doctor_check *check)
{
    const char *topic = NULL;
    const char *state = NULL;
    *check = (struct doctor_check){.advice = json_string_value(json_object_get(item, "advice"))};
    if (json_unpack(item, "{ss ss ss ss}", "topic", &topic, "name", &check->name, "state", &state,
                    "finding", &check->finding) != 0)
        return false;
    while (check->topic < ARRAY_COUNT(topics) && strcmp(topics[check->topic].name, topic) != 0)
        check->topic++;
    while (check->state < ARRAY_COUNT(states) && strcmp(states[check->state].name, state) != 0)
        check->state++;
    return check->topic < ARRAY_COUNT(topics) && check->state < ARRAY_COUNT(states);
}

bool doctor_checks_add_json(struct doctor_checks *results, const json_t *document, const char *name,
                            struct error *error)
{
    if (!json_check_schema(document, DOCTOR_SCHEMA, name, error))
        return false;
    const json_t *checks = json_object_get(document, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        struct doctor_check check;
        if (!read_check(json_array_get(checks, i), &check))
            return error_set(error, STATUS_INCOMPLETE, "%s: check %zu is damaged", name, i + 1);
        add_copy(results, check);
    }
    return true;
}

bool doctor_checks_failed(const struct doctor_checks *results)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->checks[i].state == STATE_FAILED)
            return true;
    return false;
}

static bool has_topic(const struct doctor_checks *results, enum doctor_topic topic)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->checks[i].topic == topic)
            return true;
    return false;
}

void doctor_checks_to_table(const struct doctor_checks *results, enum doctor_topic topic,
                            struct table *table)
{
    bool is_judged = topic != TOPIC_MACHINE;
    if (!has_topic(results, topic))
        return;
    bool is_of_node = topic == TOPIC_MACHINE && has_topic(results, TOPIC_SITE);
    table_add_column(table, is_of_node ? "First node" : topics[topic].title, ALIGN_LEFT);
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
        json_t *item = json_pack("{ss ss ss so so}", "topic", topics[check->topic].name, "name",
                                 check->name, "state", states[check->state].name, "finding",
                                 json_text_or_null(check->finding), "advice",
                                 json_text_or_null(check->advice));
        json_array_append_new(checks, item);
    }
    return json_pack("{ss ss so}", "schema", DOCTOR_SCHEMA, "version", EVENARM_VERSION, "checks",
                     checks);
}
