#include "harness/doctor/doctor.h"
#include "harness/measure/machine.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/install_paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VERSION_TIMEOUT_SECONDS = 10,
    WATCH_MICROSECONDS = 600000,
};

static const char *ask_version(const char *program, struct arena *arena)
{
    struct process_request request = {.argv = (const char *[]){program, "--version", NULL},
                                      .timeout_seconds = VERSION_TIMEOUT_SECONDS};
    struct error ignored;
    SCOPED_FREE char *text = NULL;
    bool answered = process_check(&request, STATUS_INCOMPLETE, &text, &ignored) && *text;
    return answered ? arena_strndup(arena, text, strcspn(text, "\n")) : NULL;
}

static const char *find_installed(const char *name, struct arena *arena)
{
    SCOPED_FREE char *path = install_find(name);
    return path ? arena_strdup(arena, path) : NULL;
}

static double read_number(const char *path, const char *label, struct arena *arena)
{
    const char *text = machine_file_value(path, label, arena);
    return text ? strtod(text, NULL) : 0;
}

/* Version 2 of control groups has "QUOTA PERIOD" or "max PERIOD"; version 1 has -1 for none. */
static double read_cpu_quota(struct arena *arena)
{
    const char *group = machine_file_value("/proc/self/cgroup", "0::", arena);
    const char *limit = machine_file_value(
        arena_printf(arena, "/sys/fs/cgroup%s/cpu.max", group ? group : ""), "", arena);
    char *rest = NULL;
    double quota = limit ? strtod(limit, &rest)
                         : read_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", arena);
    double period =
        limit ? strtod(rest, NULL) : read_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", arena);
    return quota > 0 && period > 0 ? quota / period : 0;
}

static void probe_counters(struct doctor_probe *probe, struct arena *arena)
{
    struct event_counters *counters = counters_create((struct text_list){0});
    struct words hardware = {.arena = arena};
    struct words software = {.arena = arena};
    struct text_list events = counters_available(counters);
    for (size_t i = 0; i < events.count; i++)
        words_add(strncmp(events.items[i], "PAPI_", 5) == 0 ? &hardware : &software, "%s",
                  events.items[i]);
    counters_destroy(counters);
    probe->hardware_events = hardware.list;
    probe->software_events = software.list;
#ifdef EVENARM_HAVE_PAPI
    probe->has_papi = true;
#endif
}

static void read_noise(struct doctor_probe *probe, const struct host_context *host,
                       struct arena *arena)
{
    const char *flags = machine_file_value("/proc/cpuinfo", "flags", arena);
    probe->is_virtual = flags && strstr(flags, " hypervisor");
    probe->cpu_quota = read_cpu_quota(arena);
    probe->swapped_bytes = 1024 * (read_number("/proc/meminfo", "SwapTotal:", arena) -
                                   read_number("/proc/meminfo", "SwapFree:", arena));
    probe->numa_balancing = read_number("/proc/sys/kernel/numa_balancing", "", arena) > 0;
    struct machine_use before = machine_use_now(host);
    usleep(WATCH_MICROSECONDS);
    probe->foreign_load = machine_foreign_load(before, machine_use_now(host), probe->allowed_cpus);
}

bool doctor_probe_machine(struct doctor_probe *probe, struct arena *arena, struct error *error)
{
    SCOPED_FREE char *folder = install_program_folder(error);
    struct host_context *host = folder ? host_context_create(folder, error) : NULL;
    if (!host)
        return false;
    *probe = (struct doctor_probe){
        .machine = machine_describe(host, arena),
        .allowed_cpus = cpus_count(&host->allowed),
        .can_pin = host->can_pin,
        .paranoid = machine_file_value("/proc/sys/kernel/perf_event_paranoid", "", arena),
        .git = ask_version("git", arena),
        .slurm = ask_version("sbatch", arena),
        .campaigns = find_installed("campaigns", arena),
        .schemas = find_installed("schemas", arena),
    };
    probe->machine.mpi = ask_version("mpirun", arena);
    read_noise(probe, host, arena);
    host_context_destroy(host);
    probe_counters(probe, arena);
    return true;
}
