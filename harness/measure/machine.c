#include "harness/measure/machine.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

const char *machine_file_value(const char *path, const char *label, struct arena *arena)
{
    struct error ignored;
    SCOPED_FREE char *text = file_read(path, MEBIBYTE, NULL, &ignored);
    const char *line = text;
    while (line && strncmp(line, label, strlen(label)) != 0)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    if (line)
        line += strlen(label) + (line[strlen(label)] == '"');
    return line && *line ? arena_strndup(arena, line, strcspn(line, "\"\n")) : NULL;
}

/* The distinct frequency governors of the allowed CPUs, separated by commas. */
static const char *read_governors(const struct cpus *allowed, struct arena *arena)
{
    const char *all = NULL;
    for (unsigned cpu = 0; cpu < CPUS_LIMIT; cpu++) {
        if (!cpus_has(allowed, cpu))
            continue;
        const char *name = machine_file_value(
            arena_printf(arena, "/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", cpu), "",
            arena);
        if (name && !(all && strstr(all, name)))
            all = all ? arena_printf(arena, "%s, %s", all, name) : name;
    }
    return all;
}

static const char *read_boost(struct arena *arena)
{
    const char *boost = machine_file_value("/sys/devices/system/cpu/cpufreq/boost", "", arena);
    if (boost)
        return boost[0] == '1' ? "on" : "off";
    const char *no_turbo =
        machine_file_value("/sys/devices/system/cpu/intel_pstate/no_turbo", "", arena);
    if (no_turbo)
        return no_turbo[0] == '1' ? "off" : "on";
    return NULL;
}

static struct text_list read_modules(struct arena *arena)
{
    const char *loaded = getenv("LOADEDMODULES");
    char *text = arena_strdup(arena, loaded ? loaded : "");
    struct words modules = {.arena = arena};
    char *rest = NULL;
    for (char *name = strtok_r(text, ":", &rest); name; name = strtok_r(NULL, ":", &rest))
        words_add(&modules, "%s", name);
    return modules.list;
}

static void describe_topology(hwloc_topology_t topology, struct machine *machine,
                              struct arena *arena)
{
    char text[1024];
    if (hwloc_topology_export_synthetic(topology, text, sizeof text,
                                        HWLOC_TOPOLOGY_EXPORT_SYNTHETIC_FLAG_NO_ATTRS) > 0)
        machine->topology = arena_strdup(arena, text);
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = hwloc_obj_get_info_by_name(package ? package : root, "CPUModel");
    machine->cpu = model ? arena_strdup(arena, model) : NULL;
    machine->packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE);
    machine->numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    machine->cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    machine->hardware_threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    machine->memory_bytes = (int64_t)root->total_memory;
}

struct machine machine_describe(const struct host_context *host, struct arena *arena)
{
    struct machine machine = {
        .host = arena_strdup(arena, host->name),
        .system = machine_file_value("/etc/os-release", "PRETTY_NAME=", arena),
        .governor = read_governors(&host->allowed, arena),
        .boost = read_boost(arena),
        .cpus = arena_strdup(arena, cpus_format(&host->allowed).text),
        .modules = read_modules(arena),
    };
    struct utsname names;
    if (uname(&names) == 0) {
        machine.kernel = arena_strdup(arena, names.release);
        machine.architecture = arena_strdup(arena, names.machine);
    }
    if (getloadavg(&machine.load, 1) != 1)
        machine.load = 0;
    describe_topology(host->topology, &machine, arena);
    return machine;
}

static void compare_text(const char *what, const char *before, const char *after,
                         struct buffer *changes)
{
    if (before && after && strcmp(before, after) != 0)
        buffer_printf(changes, "%s%s \"%s\" -> \"%s\"", changes->length ? ", " : "", what, before,
                      after);
}

void machine_compare(const struct machine *before, const struct machine *after, bool same_host,
                     struct buffer *changes)
{
    if (same_host) {
        compare_text("host", before->host, after->host, changes);
        compare_text("allowed CPUs", before->cpus, after->cpus, changes);
        compare_text("topology", before->topology, after->topology, changes);
    }
    compare_text("processor", before->cpu, after->cpu, changes);
    compare_text("system", before->system, after->system, changes);
    compare_text("kernel", before->kernel, after->kernel, changes);
    compare_text("governor", before->governor, after->governor, changes);
    compare_text("boost", before->boost, after->boost, changes);
    compare_text("MPI", before->mpi, after->mpi, changes);
    struct buffer modules[2] = {{0}};
    const struct text_list lists[] = {before->modules, after->modules};
    for (size_t side = 0; side < ARRAY_COUNT(lists); side++)
        for (size_t i = 0; i < lists[side].count; i++)
            buffer_printf(&modules[side], "%s%s", i ? " " : "", lists[side].items[i]);
    compare_text("modules", buffer_text(&modules[0]), buffer_text(&modules[1]), changes);
    buffer_release(&modules[0]);
    buffer_release(&modules[1]);
}

/* A line of /proc/stat is "cpuN user nice system idle iowait irq softirq steal ...", in ticks. */
static double busy_seconds(const struct cpus *allowed)
{
    static const bool is_busy[] = {true, true, true, false, false, true, true, true};
    FILE *stream = fopen("/proc/stat", "re");
    double ticks = 0;
    char line[512];
    while (stream && fgets(line, sizeof line, stream) && strncmp(line, "cpu", 3) == 0) {
        char *next = line + 3;
        if (!isdigit((unsigned char)*next) ||
            !cpus_has(allowed, (unsigned)strtoul(next, &next, 10)))
            continue;
        for (size_t i = 0; i < ARRAY_COUNT(is_busy); i++)
            ticks += is_busy[i] * (double)strtoull(next, &next, 10);
    }
    if (stream)
        fclose(stream);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double used_seconds(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct machine_use machine_use_now(const struct host_context *host)
{
    return (struct machine_use){
        .clock = clock_seconds(),
        .busy = busy_seconds(&host->allowed),
        .ours = used_seconds(RUSAGE_SELF) + used_seconds(RUSAGE_CHILDREN) +
                meter_cpu_seconds(host->meter),
    };
}

double machine_foreign_load(struct machine_use before, struct machine_use after, int cpu_count)
{
    double seconds = after.clock - before.clock;
    if (seconds < 0.5)
        return 0;
    double load = ((after.busy - before.busy) - (after.ours - before.ours)) / seconds;
    return load > 0.4 && load > 0.05 * cpu_count ? load : 0;
}
