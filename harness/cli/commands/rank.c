/* `evenarm rank FOLDER`: what a launcher starts in place of the program, once for each rank. */
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/launch/launcher.h"
#include "harness/launch/rank_files.h"
#include "harness/process/interrupt.h"
#include "schemas/util/alloc.h"
#include "schemas/util/install_paths.h"

#include <stdlib.h>
#include <string.h>

enum {
    EXIT_TIMED_OUT = 124, /* as timeout(1) has it */
    EXIT_SIGNALLED = 128,
};

static struct host_context *open_host_context(struct rank_files *files, struct error *error)
{
    SCOPED_FREE char *folder = install_program_folder(error);
    struct host_context *host = folder ? host_context_create(folder, error) : NULL;
    if (host) {
        host->digests.known = json_incref(files->digests);
        if (files->counters.count)
            host->counters = counters_create(files->counters);
    }
    return host;
}

/* A failed rank must exit with a nonzero code, or the launcher would leave the other ranks waiting.
 */
static int exit_code(const struct record *report)
{
    if (report->status == LAUNCH_TIMEOUT)
        return EXIT_TIMED_OUT;
    if (report->status != LAUNCH_FAILED)
        return 0;
    if (report->signal)
        return EXIT_SIGNALLED + report->signal;
    return report->exit_code ? report->exit_code : STATUS_INCOMPLETE;
}

static bool measure(struct rank_files *files, struct arena *arena, int *code, struct error *error)
{
    SCOPED(environment_release) struct environment environment = {0};
    environment_inherit(&environment);
    environment_apply(&environment, files->variables.items);
    const char *own = getenv("PATH");
    const char *given = environment_get(&environment, "PATH");
    if (files->keeps_path && own && given && strcmp(own, given) != 0)
        environment_set(&environment, "PATH", "%s", arena_printf(arena, "%s:%s", own, given));
    struct rank_task task = {.rank_spec = &files->rank_spec, .environment = &environment};
    const struct launcher *launcher = launcher_find(files->launcher);
    struct host_context *host = NULL;
    if (launcher && launcher->find_place(&environment, &task.place))
        host = open_host_context(files, error);
    else
        error_format(error, STATUS_BAD_INPUT,
                     "the launcher did not give this rank its number as %s does; check the "
                     "launcher's kind in the site file",
                     files->launcher);
    struct record report;
    bool measured = host &&
                    launch_probe_measure(files->probe, host, &task, &report, arena, error) &&
                    rank_files_write_report(files->rank_spec.folder, &report, error);
    if (measured)
        *code = exit_code(&report);
    host_context_destroy(host);
    return measured;
}

enum status command_rank_main(int argc, char **argv)
{
    struct error error;
    if (argc != 2 || argv[1][0] != '/') {
        error_format(&error, STATUS_BAD_INPUT, "\"rank\" is started by evenarm itself");
        return output_error(&error);
    }
    sigset_t previous;
    interrupt_hold(&previous);
    struct arena arena = {0};
    struct rank_files files;
    int code = STATUS_INCOMPLETE;
    bool measured = rank_files_read_spec(argv[1], &arena, &files, &error) &&
                    measure(&files, &arena, &code, &error);
    json_decref(files.digests);
    arena_release(&arena);
    if (!measured && !interrupt_pending())
        return output_error(&error);
    exit(code);
}
