#include "harness/slurm/client.h"

#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    COMMAND_TIMEOUT_SECONDS = 180
};

/* Removed from the environment of Slurm's commands. SQUEUE_*, SINFO_* and SCANCEL_* would filter
 * out our jobs, SBATCH_* would override a script's #SBATCH lines, and SLURM_* describe an enclosing
 * allocation. SBATCH_ACCOUNT, SBATCH_PARTITION and the like stay, so that users can adapt a shipped
 * site. */
static const char *const unwanted[] = {
    "SQUEUE_ACCOUNT",      "SQUEUE_NAMES",          "SQUEUE_PARTITION",    "SQUEUE_QOS",
    "SQUEUE_LICENSES",     "SQUEUE_FORMAT2",        "SQUEUE_PRIORITY",     "SINFO_PARTITION",
    "SCANCEL_ACCOUNT",     "SCANCEL_BATCH",         "SCANCEL_INTERACTIVE", "SCANCEL_NAME",
    "SCANCEL_PARTITION",   "SCANCEL_QOS",           "SCANCEL_STATE",       "SCANCEL_USER",
    "SCANCEL_WCKEY",       "SBATCH_JOB_NAME",       "SBATCH_OUTPUT",       "SBATCH_ERROR",
    "SBATCH_WAIT",         "SBATCH_ARRAY_INX",      "SBATCH_TIMELIMIT",    "SBATCH_EXCLUSIVE",
    "SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU",    "SLURM_MEM_PER_NODE",  "SLURM_MEM_PER_CPU",
    "SLURM_CPUS_PER_TASK", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS",        "SLURM_NPROCS",
    "SLURM_CPU_BIND",      "SLURM_CPU_BIND_LIST",   "SLURM_CPU_BIND_TYPE", NULL,
};

/* Appends the standard output of the command to `output`, which may be NULL. */
static bool run_client(struct process_request request, enum status refusal, struct buffer *output,
                       struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct words changes = {.arena = &arena};
    words_add_all(&changes, unwanted);
    /* Only sbatch heeds SBATCH_CLUSTERS, and the other commands must ask the same cluster. */
    const char *cluster = getenv("SBATCH_CLUSTERS");
    if (cluster && *cluster)
        words_add(&changes, "SLURM_CLUSTERS=%s", cluster);
    request.env = changes.list.items;
    request.timeout_seconds = COMMAND_TIMEOUT_SECONDS;
    SCOPED(process_result_release) struct process_result result = {0};
    if (!process_run(&request, &result, error))
        return error_prefix(error, "this needs a machine with Slurm's commands");
    if (!process_succeeded(&result)) {
        SCOPED(buffer_release) struct buffer why = {0};
        process_quote_text(&why, buffer_text(&result.err));
        return error_set(error, result.end == PROCESS_EXITED ? refusal : STATUS_INCOMPLETE,
                         "%s %s%s", request.argv[0],
                         process_describe(result.end, result.code, result.seconds).text,
                         buffer_text(&why));
    }
    if (output)
        buffer_puts(output, buffer_text(&result.out));
    return true;
}

static bool run_argv(const char *const *argv, struct buffer *output, struct error *error)
{
    return run_client((struct process_request){.argv = argv}, STATUS_INCOMPLETE, output, error);
}

static bool run_listing(const char *const *argv, struct arena *arena, struct job_listing *listing,
                        struct error *error)
{
    SCOPED(buffer_release) struct buffer output = {0};
    if (!run_argv(argv, &output, error))
        return false;
    job_listing_parse(output.data, arena, listing);
    return true;
}

bool slurm_list_queue(struct arena *arena, struct job_listing *listing, struct error *error)
{
    /* By user and not by id, because one forgotten id makes squeue fail as if it were down. */
    char user[32];
    snprintf(user, sizeof user, "--user=%u", (unsigned)getuid());
    const char *argv[] = {"squeue", "--noheader",           "--all", "--array", "--states=all",
                          user,     "--format=%i|%T|%r|%j", NULL};
    return run_listing(argv, arena, listing, error);
}

bool slurm_list_accounted(const char *ids, struct arena *arena, struct job_listing *listing,
                          struct error *error)
{
    const char *argv[] = {"sacct",
                          "--noheader",
                          "--parsable2",
                          "--allocations",
                          "--format=JobIDRaw,State,ExitCode,JobName",
                          "--jobs",
                          ids,
                          NULL};
    return run_listing(argv, arena, listing, error);
}

bool slurm_partition_time(const char *partition, int64_t *seconds, struct error *error)
{
    const char *argv[] = {"sinfo",          "--noheader",
                          "--format=%l %P", partition ? "--partition" : "--all",
                          partition,        NULL};
    SCOPED(buffer_release) struct buffer output = {0};
    if (!run_argv(argv, &output, error))
        return false;
    int64_t longest = 0;
    for (char *rest = output.data; rest;) {
        char *name = strsep(&rest, "\n");
        const char *limit = strsep(&name, " ");
        int64_t value = 0;
        if (name && (partition || strchr(name, '*')) && slurm_time_parse(limit, &value) &&
            value > longest)
            longest = value;
    }
    *seconds = longest ? longest : SLURM_UNLIMITED;
    return true;
}

bool slurm_test_request(const char *directives, struct error *error)
{
    int script = memfd_create("script", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", script);
    const char *argv[] = {"sbatch", "--test-only", NULL};
    struct process_request request = {.argv = argv, .input = path};
    bool accepted =
        script < 0 || dprintf(script, "#!/bin/sh\n%strue\n", directives) < 0
            ? error_errno(error, STATUS_INCOMPLETE, "cannot hold a job script in memory")
            : run_client(request, STATUS_BAD_INPUT, NULL, error);
    if (script >= 0)
        close(script);
    return accepted;
}

/* A site's own wrapper may print a banner before "ID" or "ID;CLUSTER". */
static bool find_id(char *output, int64_t *id)
{
    bool found = false;
    while (output) {
        char *line = strsep(&output, "\n");
        int64_t value = 0;
        if (number_parse_integer(strsep(&line, ";"), &value) && value > 0) {
            *id = value;
            found = true;
        }
    }
    return found;
}

bool slurm_submit(const char *script, const char *folder, const char *dependency, int64_t *id,
                  struct error *error)
{
    const char *alone[] = {"sbatch", "--parsable", script, NULL};
    const char *chained[] = {
        "sbatch", "--parsable", "--kill-on-invalid-dep=yes", "--dependency", dependency,
        script,   NULL};
    struct process_request request = {.argv = *dependency ? chained : alone, .folder = folder};
    SCOPED(buffer_release) struct buffer output = {0};
    if (!run_client(request, STATUS_INCOMPLETE, &output, error))
        return false;
    return find_id(output.data, id) ||
           error_set(error, STATUS_INCOMPLETE, "sbatch printed no job id");
}

bool slurm_cancel(const int64_t *ids, size_t count, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char **argv = arena_alloc(&arena, count + 3, sizeof *argv);
    argv[0] = "scancel";
    argv[1] = "--quiet"; /* about a job that has just ended by itself */
    for (size_t i = 0; i < count; i++)
        argv[i + 2] = arena_printf(&arena, "%" PRId64, ids[i]);
    return run_argv(argv, NULL, error);
}

bool slurm_time_left(int64_t *seconds, struct error *error)
{
    const char *id = getenv("SLURM_JOB_ID");
    if (!id)
        return error_set(error, STATUS_BAD_INPUT, "SLURM_JOB_ID is not set");
    const char *argv[] = {"squeue",      "--noheader", "--all", "--states=all",
                          "--format=%L", "--jobs",     id,      NULL};
    SCOPED(buffer_release) struct buffer output = {0};
    if (!run_argv(argv, &output, error))
        return false;
    output.data[strcspn(output.data, "\n")] = '\0';
    return slurm_time_parse(output.data, seconds) ||
           error_set(error, STATUS_INCOMPLETE, "squeue gave \"%s\" as the time left", output.data);
}

bool slurm_describe_own_node(struct slurm_node *node, struct error *error)
{
    const char *name = getenv("SLURMD_NODENAME");
    const char *granted = getenv("SLURM_CPUS_ON_NODE");
    int64_t usable = 0;
    if (!name || !granted || !number_parse_integer(granted, &usable))
        return error_set(error, STATUS_BAD_INPUT, "this is not a node of a Slurm job");
    const char *argv[] = {"sinfo",   "--noheader", "--all",  "--format=%c %X %Y %m",
                          "--nodes", name,         "--Node", NULL};
    SCOPED(buffer_release) struct buffer output = {0};
    if (!run_argv(argv, &output, error))
        return false;
    enum {
        CPUS,
        SOCKETS,
        CORES_PER_SOCKET,
        MEBIBYTES
    };
    int64_t counts[MEBIBYTES + 1] = {0};
    char *rest = output.data;
    for (size_t i = 0; i < ARRAY_COUNT(counts); i++)
        if (!rest || !number_parse_integer(strsep(&rest, " \n"), &counts[i]) || counts[i] < 1)
            return error_set(error, STATUS_INCOMPLETE, "sinfo did not give the size of %s", name);
    /* A job is not granted the CPUs that are reserved for the system. */
    *node = (struct slurm_node){
        .cpus = (int)usable,
        .cores = (int)(usable * counts[SOCKETS] * counts[CORES_PER_SOCKET] / counts[CPUS]),
        .memory_bytes = counts[MEBIBYTES] * (int64_t)MEBIBYTE,
    };
    return true;
}
