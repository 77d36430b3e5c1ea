#include "harness/doctor/site_probe.h"

#include "harness/build/build.h"
#include "harness/process/process.h"
#include "harness/slurm/client.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STEP_TIMEOUT_SECONDS = 60
};

/* `loaded` is as in LOADEDMODULES: "gcc/12.2:openmpi/4.1.5". A name may leave out the version. */
static bool is_loaded(const char *loaded, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(loaded, name); at && length; at = strstr(at + 1, name))
        if ((at == loaded || at[-1] == ':') && strchr(":/", at[length]))
            return true;
    return false;
}

/* A load that failed has ended the script before this. But a load can also do nothing. */
void site_probe_check_modules(const struct site_probe *probe)
{
    struct text_list modules = probe->site->modules;
    const char *loaded = getenv("LOADEDMODULES");
    for (size_t i = 0; i < modules.count; i++) {
        if (loaded && is_loaded(loaded, modules.items[i]))
            continue;
        doctor_checks_add_site(
            probe->results, "modules", STATE_UNKNOWN,
            arena_printf(probe->arena, "%s is not among those loaded", modules.items[i]),
            "unless that name is an alias, its load did nothing; check \"modules\" and \"setup\"");
        return;
    }
    if (modules.count)
        doctor_checks_add_site(probe->results, "modules", STATE_OK, loaded, NULL);
}

void site_probe_check_node(const struct site_probe *probe)
{
    const struct site *site = probe->site;
    struct slurm_node node;
    struct error error;
    if (!slurm_describe_own_node(&node, &error)) {
        doctor_checks_add_site(probe->results, "node", STATE_UNKNOWN, "Slurm did not describe it",
                               error.message);
        return;
    }
    const char *finding = arena_printf(probe->arena, "a job gets %d cores and up to %s", node.cores,
                                       number_format_bytes((double)node.memory_bytes).text);
    const char *setting =
        arena_printf(probe->arena, "set \"node\" to {cores: %d, memory: %" PRId64 "M}", node.cores,
                     node.memory_bytes / (int64_t)MEBIBYTE);
    enum doctor_state state = STATE_OK;
    const char *why = NULL;
    if (site->node_cores > node.cpus || site->node_memory_bytes > node.memory_bytes) {
        state = STATE_FAILED;
        why = "the site file claims more than Slurm can give";
    } else if (site->node_cores > node.cores) {
        state = STATE_NOISY;
        why = "a cell that fills the node would put two threads on a core";
    } else if (!site->node_cores || !site->node_memory_bytes) {
        state = STATE_MISSING;
        why = "cells are then fitted to the nodes before they are submitted";
    }
    doctor_checks_add_site(probe->results, "node", state, finding,
                           why ? arena_printf(probe->arena, "%s: %s", setting, why) : NULL);
}

/* A path that every node must be able to use. */
struct needed_path {
    const char *name;
    const char *path;
    const char *test;   /* an option of test(1) */
    const char *tested; /* the path itself, or a file in it that only a shared folder would hold */
    const char *advice;
};

/* Runs the test on every node. A node that fails it prints its name, so that the answer
 * needs no shared folder. */
static bool check_path(const struct site_probe *probe, const struct needed_path *needed)
{
    const char *argv[] = {
        "srun",
        "--mpi=none",
        arena_printf(probe->arena, "--ntasks=%d", probe->nodes),
        "--ntasks-per-node=1",
        "--chdir=/",
        "sh",
        "-c",
        "test \"$1\" \"$2\" || printf ' %s' \"$SLURMD_NODENAME\"",
        "sh",
        needed->test,
        needed->tested,
        NULL,
    };
    struct process_request request = {.argv = argv, .timeout_seconds = STEP_TIMEOUT_SECONDS};
    SCOPED_FREE char *failed = NULL;
    struct error error;
    if (!process_check(&request, STATUS_FAILED, &failed, &error)) {
        doctor_checks_add_site(probe->results, needed->name, STATE_UNKNOWN, "not tried",
                               error.message);
        return true;
    }
    const char *finding =
        *failed ? arena_printf(probe->arena, "%s cannot be used on%s", needed->path, failed)
                : arena_printf(probe->arena, "%s, on %d node%s", needed->path, probe->nodes,
                               text_plural((size_t)probe->nodes));
    doctor_checks_add_site(probe->results, needed->name, *failed ? STATE_FAILED : STATE_OK, finding,
                           needed->advice);
    return !*failed;
}

static void check_cache(const struct site_probe *probe)
{
    static const char advice[] = "set EVENARM_CACHE to a folder that the nodes share";
    struct error error;
    const char *cache = cache_locate(NULL, probe->arena, &error);
    const char *mark =
        cache ? arena_printf(probe->arena, "%s%s", cache, strrchr(probe->folder, '/')) : NULL;
    if (!mark || !folder_make(cache, &error) || !file_write(mark, "", 0, FILE_DURABLE, &error)) {
        doctor_checks_add_site(probe->results, "build cache", STATE_FAILED, "cannot be written",
                               arena_printf(probe->arena, "%s; %s", error.message, advice));
        return;
    }
    check_path(probe, &(struct needed_path){"build cache", cache, "-w", mark, advice});
    unlink(mark);
}

bool site_probe_check_folders(const struct site_probe *probe)
{
    struct error error;
    SCOPED_FREE char *program = install_program(&error);
    SCOPED_FREE char *parent = path_folder(probe->folder);
    const char *scratch = probe->site->scratch;
    bool can_launch = check_path(
        probe,
        &(struct needed_path){"run folder", parent, "-w", probe->folder,
                              "work in a folder that the nodes share, or give one with --out"});
    if (program)
        can_launch &=
            check_path(probe, &(struct needed_path){"evenarm", program, "-x", program,
                                                    "install it on a shared file system"});
    check_cache(probe);
    if (scratch)
        check_path(probe, &(struct needed_path){"scratch", scratch, "-w", scratch,
                                                "set \"scratch\" to a folder that every node has, "
                                                "or leave it out"});
    return can_launch;
}
