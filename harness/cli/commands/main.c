/* `evenarm`: finds the command and runs it. The locale stays "C", so numbers keep their point. */
#include "harness/cli/commands/command.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The headings of `evenarm --help`, in order. */
enum command_group {
    COMMAND_MEASURE,
    COMMAND_CLUSTER,
    COMMAND_RESULTS,
    COMMAND_INTERNAL, /* started by evenarm itself; not listed */
};

/* In the order of --help. */
static const struct {
    const char *name;
    const char *summary;
    enum command_group group;
    enum status (*run)(int argc, char **argv);
} commands[] = {
    {"ab", "Compare two or more commands, or git refs", COMMAND_MEASURE, command_ab_main},
    {"init", "Write a commented campaign to start from", COMMAND_MEASURE, command_init_main},
    {"plan", "Predict a campaign's time and memory, or replay a miss", COMMAND_MEASURE,
     command_plan_main},
    {"run", "Measure a campaign here, or resume it, and report", COMMAND_MEASURE, command_run_main},
    {"doctor", "Say what this machine can measure, and what makes it noisy", COMMAND_MEASURE,
     command_doctor_main},
    {"scale", "Find the lines whose memory per rank grows with the ranks", COMMAND_MEASURE,
     command_scale_main},
    {"bisect", "Find the commit that changed a metric", COMMAND_MEASURE, command_bisect_main},
    {"cache", "Show, trim or clear the cache of builds", COMMAND_MEASURE, command_cache_main},
    {"submit", "Submit a campaign to Slurm, or what is missing of it", COMMAND_CLUSTER,
     command_submit_main},
    {"status", "Show each cell's state and reps", COMMAND_CLUSTER, command_status_main},
    {"cancel", "Cancel a run's jobs, and no others", COMMAND_CLUSTER, command_cancel_main},
    {"collate", "Check a run's records and print its report", COMMAND_RESULTS,
     command_collate_main},
    {"import", "Compare and store results of hyperfine, Google Benchmark or pytest-benchmark",
     COMMAND_RESULTS, command_import_main},
    {"query", "Run read-only SQL on a database of runs", COMMAND_RESULTS, command_query_main},
    {"history", "List the runs in a database, or follow a metric across them", COMMAND_RESULTS,
     command_history_main},
    {"job", "Do the work of one Slurm job", COMMAND_INTERNAL, command_job_main},
    {"rank", "Measure one rank of a launch", COMMAND_INTERNAL, command_rank_main},
};

static void print_help(FILE *stream)
{
    static const char *const headings[] = {"Measure", "On a Slurm cluster", "Read results"};
    fputs("Usage: evenarm COMMAND [OPTION...]\n"
          "Tells whether a change is really faster or smaller, from paired, pinned reps.\n",
          stream);
    for (size_t group = 0; group < ARRAY_COUNT(headings); group++) {
        fprintf(stream, "\n%s:\n", headings[group]);
        for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
            if (commands[i].group == group)
                fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    }
    fputs("\nExamples:\n"
          "  evenarm ab 'gzip -1 -kf data' 'gzip -6 -kf data'\n"
          "  evenarm ab --refs main..HEAD --build make './solver input.dat'\n"
          "  evenarm run campaign.yaml --out results\n"
          "  evenarm run graph-memory\n"
          "\n'evenarm COMMAND --help' lists a command's options; 'evenarm --version' the version.\n"
          "Exit status: 0 complete and passed, 1 an assertion or gate failed, 2 bad usage or\n"
          "input, 3 incomplete or not comparable.\n",
          stream);
}

static enum status unknown_command(const char *word)
{
    const char *names[ARRAY_COUNT(commands)] = {0};
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        names[i] = commands[i].group == COMMAND_INTERNAL ? NULL : commands[i].name;
    const char *near = text_suggest(word, names, ARRAY_COUNT(names));
    if (near)
        fprintf(stderr, "evenarm: unknown command \"%s\"; did you mean \"%s\"?\n", word, near);
    else
        fprintf(stderr, "evenarm: unknown command \"%s\"; see 'evenarm --help'\n", word);
    return STATUS_BAD_INPUT;
}

/* argv[0] names the command. */
static enum status run_command(int argc, char **argv)
{
    char *word = argv[0];
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++) {
        if (strcmp(word, commands[i].name) != 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "evenarm %s", commands[i].name);
        argv[0] = name;
        enum status status = commands[i].run(argc, argv);
        argv[0] = word;
        return status;
    }
    return unknown_command(word);
}

static enum status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    if (!strcmp(argv[1], "help") && argc > 2) {
        char help[] = "--help";
        return run_command(2, (char *[]){argv[2], help, NULL});
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return STATUS_OK;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        puts("evenarm " EVENARM_VERSION);
        return STATUS_OK;
    }
    return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    file_reserve_standard_streams();
    alloc_exit_on_failure("evenarm");
    json_set_alloc_funcs(xmalloc, free);
    enum status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("evenarm: cannot write to standard output\n", stderr);
        status = status_worst(status, STATUS_INCOMPLETE);
    }
    return (int)status;
}
