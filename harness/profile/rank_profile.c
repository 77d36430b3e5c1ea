/* Runs one rank under `perf record` and the MPI clock, and reads what they wrote. */
#include "harness/profile/profile.h"

#include "harness/process/process.h"
#include "harness/process/words.h"
#include "harness/profile/mpi_clock.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* No whole millisecond, so that samples do not keep in step with a program's timers. */
#define SHORTEST_PERIOD_SECONDS 997e-6

/* Each sample copies 8 KiB of stack, so a longer launch is sampled less often. */
#define MOST_SAMPLES 5000

#define PERF_TIMEOUT_SECONDS 300

struct profiled_rank {
    const struct rank_task *task;
    const char *folder;  /* a temporary one */
    const char *samples; /* perf's file in it */
    double period_seconds;
    struct arena *arena;
};

/* The library gets a link in the folder, since the loader splits LD_PRELOAD at spaces and colons,
 * which its own path may hold. */
static bool preload_clock(const struct profiled_rank *rank, struct error *error)
{
    SCOPED_FREE char *own_folder = install_program_folder(error);
    if (!own_folder)
        return false;
    SCOPED_FREE char *library = path_join(own_folder, "../lib/evenarm/" MPI_CLOCK_LIBRARY);
    SCOPED_FREE char *link = path_join(rank->folder, MPI_CLOCK_LIBRARY);
    if (access(library, R_OK) != 0 || symlink(library, link) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "a profile needs %s", library);
    struct environment *environment = rank->task->environment;
    environment_append(environment, "LD_PRELOAD", link);
    /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
    environment_append(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    environment_set(environment, MPI_CLOCK_VARIABLE, "%s/clock", rank->folder);
    return true;
}

static void read_clock(const struct profiled_rank *rank, struct launch_profile *profile)
{
    struct error absent;
    size_t length = 0;
    SCOPED_FREE char *path = path_join(rank->folder, "clock");
    SCOPED_FREE char *bytes = file_read(path, MEBIBYTE, &length, &absent);
    struct mpi_clock_reading reading;
    profile->rank_count = bytes ? length / sizeof reading : 0;
    profile->ranks = arena_alloc(rank->arena, profile->rank_count, sizeof *profile->ranks);
    for (size_t i = 0; bytes && i < profile->rank_count; i++) {
        memcpy(&reading, bytes + i * sizeof reading, sizeof reading);
        double whole = fmax(0, (double)reading.nanoseconds / 1e9);
        double in_mpi = fmin(whole, fmax(0, (double)reading.mpi_nanoseconds / 1e9));
        profile->ranks[i] = (struct profile_rank){(int)reading.rank, whole - in_mpi, in_mpi};
    }
}

/* cpu-clock is the kernel's timer, which needs no hardware counter. Stacks are unwound from DWARF,
 * since most programs and libraries are built without frame pointers. Asking for the kernel's
 * frames too may need privileges. perf puts the folder of its
 * argv[0] on the program's PATH, so it gets a bare name. */
static struct text_list record_words(const struct profiled_rank *rank)
{
    struct words words = {.arena = rank->arena};
    words_add_all(&words, WORDS("perf", "record", "--event=cpu-clock", "--call-graph=dwarf,8192",
                                "--user-callchains", "--no-buildid", "--no-buildid-cache",
                                "--no-bpf-event", "--quiet"));
    words_add(&words, "--count=%.0f", rank->period_seconds * 1e9);
    words_add_all(&words, WORDS("--output", rank->samples, "--"));
    return words.list;
}

/* perf states a cause in a line or two, and then gives pages of advice. The command is not quoted,
 * since its temporary path would make the warning of each launch differ. */
static void describe_failure(const struct process_result *result, struct error *error)
{
    static const char heading[] = "Error:\n";
    const char *text = buffer_text(&result->err);
    const char *cause = strstr(text, heading);
    cause = cause ? cause + strlen(heading) : text;
    error_format(error, STATUS_INCOMPLETE, "perf %s: %.*s",
                 process_describe(result->end, result->code, PERF_TIMEOUT_SECONDS).text,
                 (int)strcspn(cause, "\n"), cause);
}

/* Runs perf by itself. Returns its output for the caller to free, or NULL. */
static char *run_perf(const char *path, struct words argv, struct error *error)
{
    argv.list.items[0] = path;
    const struct process_request request = {.argv = argv.list.items,
                                            .env =
                                                WORDS("DEBUGINFOD_URLS", "PERF_CONFIG=/dev/null"),
                                            .timeout_seconds = PERF_TIMEOUT_SECONDS};
    SCOPED(process_result_release) struct process_result result = {0};
    if (!process_run(&request, &result, error))
        return NULL;
    if (process_succeeded(&result))
        return buffer_take(&result.out);
    describe_failure(&result, error);
    return NULL;
}

/* Returns why perf cannot record here, or NULL if it can. */
static const char *try_perf(const struct profiled_rank *rank, const char *path)
{
    if (!path)
        return "perf is not on the PATH; install it (linux-perf on Debian, linux-tools-generic on "
               "Ubuntu, perf on Fedora and RHEL)";
    struct words argv = {.arena = rank->arena};
    for (const char *const *word = record_words(rank).items; *word; word++)
        if (strcmp(*word, "--quiet") != 0)
            words_add(&argv, "%s", *word);
    words_add_all(&argv, WORDS("/bin/sh", "-c", ":"));
    struct error why;
    SCOPED_FREE char *output = run_perf(path, argv, &why);
    unlink(rank->samples);
    if (output)
        return NULL;
    return arena_printf(rank->arena,
                        "perf cannot record here. It needs `sysctl kernel.perf_event_paranoid=2` "
                        "or lower, in a container `--cap-add PERFMON`, and with many ranks a "
                        "higher `ulimit -l`. Here, %s",
                        why.message);
}

static void read_samples(const struct profiled_rank *rank, const char *path,
                         struct launch_profile *profile)
{
    struct words argv = {.arena = rank->arena};
    words_add_all(&argv, WORDS("perf", "script", SAMPLES_SCRIPT_OPTIONS, "--input", rank->samples));
    struct error why;
    SCOPED_FREE char *text = run_perf(path, argv, &why);
    struct stack_table table = {.arena = rank->arena};
    if (text)
        samples_read(text, rank->period_seconds, rank->task->rank_spec->directory, &table);
    else
        profile->gap = arena_printf(rank->arena, "its samples cannot be read: %s", why.message);
    stack_table_finish(&table, profile);
}

static bool measure(const struct profiled_rank *rank, struct host_context *host,
                    struct record *report, struct error *error)
{
    struct rank_task task = *rank->task;
    struct error absent;
    SCOPED_FREE char *perf = environment_find_program(task.environment, "perf", NULL, &absent);
    struct launch_profile profile = {
        .attempted = true, .gap = try_perf(rank, perf), .period_seconds = rank->period_seconds};
    if (!profile.gap)
        task.profiler = (struct rank_profiler){perf, record_words(rank)};
    if (!preload_clock(rank, error) || !rank_measure(host, &task, report, rank->arena, error))
        return false;
    if (report->status != LAUNCH_OK)
        return true;
    if (!profile.gap)
        read_samples(rank, perf, &profile);
    read_clock(rank, &profile);
    report->profile = profile;
    return true;
}

bool profile_measure(struct host_context *host, const struct rank_task *task, struct record *report,
                     struct arena *arena, struct error *error)
{
    SCOPED_FREE char *parent = realpath(folder_temporary(), NULL);
    char *folder = parent ? arena_printf(arena, "%s/evenarm-profile-XXXXXX", parent) : NULL;
    if (!folder || !mkdtemp(folder))
        return error_errno(error, STATUS_INCOMPLETE,
                           "cannot make the profile's folder in %s; set TMPDIR",
                           folder_temporary());
    double period = fmax(SHORTEST_PERIOD_SECONDS, task->rank_spec->cpu_seconds / MOST_SAMPLES);
    const struct profiled_rank rank = {task, folder, arena_printf(arena, "%s/perf.data", folder),
                                       period, arena};
    bool measured = measure(&rank, host, report, error);
    struct error ignored;
    folder_remove(folder, &ignored);
    return measured;
}
