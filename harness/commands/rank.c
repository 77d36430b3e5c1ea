/* `evenarm rank FOLDER`: what a launcher starts in place of the program, once for each rank. */
#include "harness/cli/command.h"
#include "harness/launch/exchange.h"
#include "harness/launch/launcher.h"
#include "harness/process/interrupt.h"
#include "schemas/base/shipped.h"

#include <stdlib.h>

enum {
    EXIT_TIMED_OUT = 124, /* as timeout(1) has it */
    EXIT_SIGNALLED = 128,
};

static struct instruments *open_instruments(struct exchange *exchange, struct error *error)
{
    char *folder = shipped_program_folder(error);
    struct instruments *instruments = folder ? instruments_create(folder, error) : NULL;
    free(folder);
    if (instruments) {
        instruments->digests.known = json_incref(exchange->digests);
        if (exchange->counters.count)
            instruments->counters = counters_create(exchange->counters);
    }
    return instruments;
}

/* The launcher must see a failure as one, or it would leave the other ranks waiting. */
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

static bool measure(struct exchange *exchange, struct arena *arena, int *code, struct error *error)
{
    struct environment environment = {0};
    environment_inherit(&environment);
    environment_apply(&environment, exchange->variables.items);
    struct rank_task task = {.order = &exchange->order, .environment = &environment};
    const struct launcher *launcher = launcher_find(exchange->launcher);
    struct instruments *instruments = NULL;
    if (launcher && launcher->find_place(&environment, &task.place))
        instruments = open_instruments(exchange, error);
    else
        error_format(error, STATUS_BAD_INPUT,
                     "the launcher did not give this rank its number as %s does; check the "
                     "launcher's kind in the site file",
                     exchange->launcher);
    struct record report;
    bool measured = instruments && rank_measure(instruments, &task, &report, arena, error) &&
                    exchange_write_report(exchange->order.folder, &report, error);
    if (measured)
        *code = exit_code(&report);
    instruments_destroy(instruments);
    environment_release(&environment);
    return measured;
}

static enum status run(int argc, char **argv)
{
    struct error error;
    if (argc != 2 || argv[1][0] != '/') {
        error_format(&error, STATUS_BAD_INPUT, "\"rank\" is started by evenarm itself");
        return command_fail(&error);
    }
    sigset_t previous;
    interrupt_hold(&previous);
    struct arena arena = {0};
    struct exchange exchange;
    int code = STATUS_INCOMPLETE;
    bool measured = exchange_read_order(argv[1], &arena, &exchange, &error) &&
                    measure(&exchange, &arena, &code, &error);
    json_decref(exchange.digests);
    arena_release(&arena);
    if (!measured && !interrupt_pending())
        return command_fail(&error);
    exit(code);
}

const struct command command_rank = {
    .name = "rank",
    .summary = "Measure one rank of a launch",
    .group = COMMAND_INTERNAL,
    .run = run,
};
