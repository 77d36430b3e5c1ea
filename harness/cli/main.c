/* `evenarm`: finds the command and runs it. The locale stays "C", so numbers keep their point. */
#include "harness/cli/command.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <argp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order of --help. */
static const struct command *const commands[] = {
    &command_ab,     &command_init,    &command_plan,   &command_run,     &command_doctor,
    &command_submit, &command_status,  &command_cancel, &command_collate, &command_import,
    &command_query,  &command_history, &command_job,    &command_rank,
};

enum status command_fail(const struct error *error)
{
    fprintf(stderr, "evenarm: %s\n", error->message);
    return error->status;
}

static void print_help(FILE *stream)
{
    static const char *const headings[] = {"Measure", "On a Slurm cluster", "Read results"};
    fputs("Usage: evenarm COMMAND [OPTION...]\n"
          "Tells whether a change is really faster or smaller, from paired, pinned reps.\n",
          stream);
    for (size_t group = 0; group < ARRAY_COUNT(headings); group++) {
        fprintf(stream, "\n%s:\n", headings[group]);
        for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
            if (commands[i]->group == group)
                fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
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
        names[i] = commands[i]->group == COMMAND_INTERNAL ? NULL : commands[i]->name;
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
        if (strcmp(word, commands[i]->name) != 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "evenarm %s", commands[i]->name);
        argv[0] = name;
        enum status status = commands[i]->run(argc, argv);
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
    alloc_exit_on_failure("evenarm");
    json_set_alloc_funcs(xmalloc, free);
    argp_err_exit_status = STATUS_BAD_INPUT;
    enum status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("evenarm: cannot write to standard output\n", stderr);
        status = status_worst(status, STATUS_INCOMPLETE);
    }
    return (int)status;
}
