/* `evenarm-engine`: finds the command, starts MPI if it is wanted, and reports a failure once. */
#include "engine/cli/command.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *summary;
    bool collective; /* under a launcher, MPI is started for it */
    bool (*run)(const struct ranks *ranks, int argc, char **argv, struct error *error);
} commands[] = {
    {"run", "Compute a value, its gradient, a sweep or a ladder", true, command_run},
    {"generate", "Print a model's problem", false, command_generate},
    {"plan", "Predict a run's memory and time, or choose a geometry", true, command_plan},
    {"network", "Measure latency and bandwidth, for a site file", true, command_network},
    {"refit", "Fit the planner's coefficients to this machine", false, command_refit},
};

static void print_help(FILE *stream)
{
    fputs("Usage: evenarm-engine COMMAND [OPTION...]\n"
          "Computes expectation values of quantum circuits by Pauli or Majorana propagation,\n"
          "alone or under mpirun and srun.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  evenarm-engine run circuit.qasm --observable 'Z0 Z1'\n"
          "  evenarm-engine generate kicked-ising --steps 5 > ising.json\n"
          "  mpirun -n 4 evenarm-engine run ising.json --ops gradient --json -\n"
          "\n'evenarm-engine COMMAND --help' lists a command's options; --version the version.\n"
          "Exit status: 0 done, 2 bad usage or input, 3 memory or disk is short.\n",
          stream);
}

/* argv[0] names the command. */
static bool run_command(struct ranks *ranks, int argc, char **argv, struct error *error)
{
    char *word = argv[0];
    const char *names[ARRAY_COUNT(commands) + 1] = {0};
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        names[i] = commands[i].name;
    int found = text_index(names, word);
    if ((found < 0 || commands[found].collective) && !ranks_start(ranks, error))
        return false;
    if (found >= 0) {
        SCOPED_FREE char *name = string_format("evenarm-engine %s", word);
        argv[0] = name;
        bool ok = commands[found].run(ranks, argc, argv, error);
        argv[0] = word;
        return ok;
    }
    const char *near = text_suggest(word, names, ARRAY_COUNT(commands));
    if (near)
        return error_set(error, STATUS_BAD_INPUT, "unknown command \"%s\"; did you mean \"%s\"?",
                         word, near);
    return error_set(error, STATUS_BAD_INPUT, "unknown command \"%s\"; see 'evenarm-engine --help'",
                     word);
}

static bool dispatch(struct ranks *ranks, int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        print_help(stderr);
        *error = (struct error){STATUS_BAD_INPUT, ""};
        return false;
    }
    char help[] = "--help";
    if (!strcmp(argv[1], "help") && argc > 2)
        return dispatch(ranks, 3, (char *[]){argv[0], argv[2], help, NULL}, error);
    const char *word = argv[1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_help(stdout);
        return true;
    }
    if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
        puts("evenarm-engine " EVENARM_VERSION);
        return true;
    }
    return run_command(ranks, argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
    file_reserve_standard_streams();
    alloc_exit_on_failure("evenarm-engine");
    json_set_alloc_funcs(xmalloc, free);
    struct ranks ranks = RANKS_ALONE;
    struct error error = {0};
    bool ok = dispatch(&ranks, argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_set(&error, STATUS_INCOMPLETE, "cannot write to standard output");
    if (!ok && ranks.rank == 0 && error.message[0])
        fprintf(stderr, "evenarm-engine: %s\n", error.message);
    ranks_stop(&ranks);
    return ok ? STATUS_OK : (int)error.status;
}
