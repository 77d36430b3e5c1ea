#include "harness/doctor/diagnosis.h"

#include "schemas/base/array.h"
#include "schemas/base/buffer.h"

#include <stdlib.h>
#include <string.h>

static void add(struct diagnosis *diagnosis, struct diagnosis_check check)
{
    if (check.state == STATE_OK || check.state == STATE_UNKNOWN)
        check.advice = NULL;
    if (check.finding &&
        ARRAY_RESERVE(diagnosis->checks, diagnosis->capacity, diagnosis->count + 1))
        diagnosis->checks[diagnosis->count++] = check;
    else
        diagnosis->failed = true;
}

static void add_fact(struct diagnosis *diagnosis, const char *name, const char *finding)
{
    add(diagnosis, (struct diagnosis_check){TOPIC_MACHINE, name, finding ? STATE_OK : STATE_UNKNOWN,
                                            finding ? finding : "unknown", NULL});
}

/* `finding` is NULL for what is missing. */
static void add_ability(struct diagnosis *diagnosis, const char *name, const char *finding,
                        const char *advice)
{
    add(diagnosis,
        (struct diagnosis_check){TOPIC_MEASURING, name, finding ? STATE_OK : STATE_MISSING,
                                 finding ? finding : "", advice});
}

/* `finding` is NULL for what the machine does not tell. */
static void add_noise(struct diagnosis *diagnosis, const char *name, bool is_noisy,
                      const char *finding, const char *advice)
{
    enum diagnosis_state state = !finding ? STATE_UNKNOWN : is_noisy ? STATE_NOISY : STATE_OK;
    add(diagnosis,
        (struct diagnosis_check){TOPIC_NOISE, name, state, finding ? finding : "", advice});
}

PRINTF_LIKE(2, 3) static const char *phrase(struct diagnosis *diagnosis, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = arena_strdup(&diagnosis->arena, buffer_text(&text));
    diagnosis->failed |= text.failed || !kept;
    buffer_release(&text);
    return kept ? kept : "";
}

/* NULL for an empty list. */
static const char *join(struct diagnosis *diagnosis, struct text_list list)
{
    const char *all = NULL;
    for (size_t i = 0; i < list.count; i++)
        all = all ? phrase(diagnosis, "%s, %s", all, list.items[i]) : list.items[i];
    return all;
}

static void describe_machine(struct diagnosis *diagnosis, const struct examination *facts)
{
    const struct machine *machine = &facts->machine;
    add_fact(diagnosis, "host", machine->host);
    add_fact(diagnosis, "system", machine->system);
    add_fact(diagnosis, "kernel", machine->kernel);
    add_fact(diagnosis, "processor", machine->cpu);
    add_fact(diagnosis, "topology",
             phrase(diagnosis, "packages %d, NUMA nodes %d, cores %d, hardware threads %d",
                    machine->packages, machine->numa_nodes, machine->cores,
                    machine->hardware_threads));
    add_fact(diagnosis, "memory",
             phrase(diagnosis, "%.1f GiB", (double)machine->memory_bytes / (1U << 30U)));
    add_fact(diagnosis, "campaigns", facts->campaigns);
    add_fact(diagnosis, "schemas", facts->schemas);
}

static const char *counter_advice(const struct examination *facts)
{
    if (!facts->has_papi)
        return "this evenarm was built without PAPI; install it and build again";
    if (facts->paranoid && strtol(facts->paranoid, NULL, 10) > 2)
        return "the kernel may forbid them; set kernel.perf_event_paranoid to 2 or less";
    return facts->is_virtual ? "this virtual machine offers none; times and memory still work"
                             : "PAPI offers none on this processor; papi_avail says why";
}

static void list_abilities(struct diagnosis *diagnosis, const struct examination *facts)
{
    add_ability(diagnosis, "time and memory", "wall, user and system time, peak memory", NULL);
    add_ability(diagnosis, "pinning",
                facts->can_pin ? phrase(diagnosis, "to CPUs %s", facts->machine.cpus) : NULL,
                "hwloc has another machine's topology; unset HWLOC_SYNTHETIC and HWLOC_XMLFILE");
    add_ability(diagnosis, "hardware counters", join(diagnosis, facts->hardware_events),
                counter_advice(facts));
    add_ability(diagnosis, "software counters", join(diagnosis, facts->software_events),
                "perf_event_open is refused, by kernel.perf_event_paranoid or by a container");
    add_ability(diagnosis, "MPI", facts->machine.mpi,
                "cells with ranks need mpirun on PATH, or a site file that names a launcher");
    add_ability(diagnosis, "Slurm", facts->slurm, "only evenarm submit needs sbatch on PATH");
    add_ability(diagnosis, "git", facts->git, "arms built from refs need git on PATH");
}

static void list_rivals(struct diagnosis *diagnosis, const struct examination *facts)
{
    bool is_busy = facts->foreign_load > 0;
    add_noise(diagnosis, "other work", is_busy,
              is_busy ? phrase(diagnosis, "takes %.1f of %d CPUs", facts->foreign_load,
                               facts->allowed_cpus)
                      : "little or none",
              "stop it, or keep clear of its CPUs by starting evenarm under taskset");
    add_noise(diagnosis, "virtual machine", facts->is_virtual,
              facts->is_virtual ? "yes" : "no sign of one",
              "other guests share its caches and memory; expect to need more reps");
    add_noise(diagnosis, "CPU quota",
              facts->cpu_quota > 0 && facts->cpu_quota<facts->allowed_cpus, facts->cpu_quota> 0
                  ? phrase(diagnosis, "%.3g CPUs", facts->cpu_quota)
                  : "none",
              "a launch that exceeds it is paused; raise it, or use fewer ranks and threads");
    bool shares_cores = facts->machine.hardware_threads > facts->machine.cores;
    add_noise(diagnosis, "SMT", shares_cores, shares_cores ? "on" : "off",
              "work on a core's other hardware thread slows a launch; keep those idle");
}

static void list_settings(struct diagnosis *diagnosis, const struct examination *facts)
{
    const struct machine *machine = &facts->machine;
    add_noise(diagnosis, "governor",
              machine->governor && strcmp(machine->governor, "performance") != 0, machine->governor,
              "the clock follows the load; try cpupower frequency-set -g performance");
    add_noise(diagnosis, "boost", machine->boost && strcmp(machine->boost, "on") == 0,
              machine->boost, "the clock follows the temperature; turn boost off, or use warmup");
    bool moves_pages = facts->numa_balancing && machine->numa_nodes > 1;
    add_noise(diagnosis, "NUMA balancing", moves_pages, moves_pages ? "on" : "not at work",
              "the kernel moves pages during a launch; set kernel.numa_balancing to 0");
    bool swaps = facts->swapped_bytes > 0;
    add_noise(diagnosis, "swap", swaps,
              swaps ? phrase(diagnosis, "%.1f MiB in use", facts->swapped_bytes / (1U << 20U))
                    : "not in use",
              "a launch that is swapped out runs slower and shows a lower peak; free some memory");
}

bool diagnosis_make(struct diagnosis *diagnosis, const struct examination *facts)
{
    describe_machine(diagnosis, facts);
    list_abilities(diagnosis, facts);
    list_rivals(diagnosis, facts);
    list_settings(diagnosis, facts);
    return !diagnosis->failed;
}

void diagnosis_release(struct diagnosis *diagnosis)
{
    free(diagnosis->checks);
    arena_release(&diagnosis->arena);
    *diagnosis = (struct diagnosis){0};
}
