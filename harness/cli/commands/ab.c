/* `evenarm ab`: a campaign written on the command line. */
#include "harness/cli/ab_campaign.h"
#include "harness/cli/command.h"
#include "harness/cli/measure.h"
#include "harness/cli/refs.h"
#include "harness/process/words.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_REFS = 256,
    OPTION_WORKING_TREE,
    OPTION_STACK,
    OPTION_NULL,
    OPTION_BUILD,
    OPTION_TEST,
    OPTION_MAX_REPS,
    OPTION_MAX_TIME,
    OPTION_TIMEOUT,
    OPTION_SETUP,
    OPTION_PREPARE,
    OPTION_CONCLUDE,
    OPTION_CLEANUP,
    OPTION_RANKS,
    OPTION_THREADS,
    OPTION_PIN,
    OPTION_IDENTITY,
    OPTION_MD5,
    OPTION_COUNTERS,
    OPTION_METRIC,
    OPTION_COMPARE,
    OPTION_SAME_WORK,
    OPTION_MARGIN,
    OPTION_MAX_OUTPUT,
};

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "Arms:", 1},
    {"refs", OPTION_REFS, "REFS", 0, "Run the command in a copy of each git ref: A..B or A,B,C", 0},
    {"working-tree", OPTION_WORKING_TREE, NULL, 0, "Add the checkout as it is now, as the last arm",
     0},
    {"stack", OPTION_STACK, NULL, 0,
     "Take every commit of A..B, and compare each with the one before it too", 0},
    {"build", OPTION_BUILD, "COMMAND", 0, "Build each ref with this; builds are cached", 0},
    {"test", OPTION_TEST, "COMMAND", 0, "Measure nothing unless this passes for every arm", 0},
    {"null", OPTION_NULL, NULL, 0, "Allow equal arms, to see the noise floor", 0},
    {"name", 'n', "NAME", 0, "Name the next arm", 0},
    {NULL, 0, NULL, 0, "Reps:", 2},
    {"reps", 'r', "N", 0, "Run N reps; by default, auto: until the verdict is known", 0},
    {"max-reps", OPTION_MAX_REPS, "N", 0, "Under auto, stop at N reps (default: 200)", 0},
    {"max-time", OPTION_MAX_TIME, "TIME", 0, "Under auto, start no reps after this time", 0},
    {"warmup", 'w', "N", 0, "First launch each arm N times, unrecorded", 0},
    {"setup", OPTION_SETUP, "COMMAND", 0, "Run before each arm's first launch", 0},
    {"prepare", OPTION_PREPARE, "COMMAND", 0, "Run before every launch", 0},
    {"conclude", OPTION_CONCLUDE, "COMMAND", 0, "Run after every launch", 0},
    {"cleanup", OPTION_CLEANUP, "COMMAND", 0, "Run after each arm's last launch", 0},
    {NULL, 0, NULL, 0, "Launches:", 3},
    {"threads", OPTION_THREADS, "N", 0, "Give each rank N cores (default: 1)", 0},
    {"ranks", OPTION_RANKS, "N", 0, "Start N ranks with mpirun", 0},
    {"pin", OPTION_PIN, "POLICY", 0,
     "compact (the default), spread, numa, or observe, which pins nothing", 0},
    {"timeout", OPTION_TIMEOUT, "TIME", 0, "Kill a launch after this time, such as 90s", 0},
    {"max-output", OPTION_MAX_OUTPUT, "SIZE", 0, "Kill a launch that prints more than this", 0},
    {"identity", OPTION_IDENTITY, "GLOB", 0, "Hash the loaded libraries that match, too", 0},
    {"md5", OPTION_MD5, NULL, 0, "Record MD5 beside SHA-256", 0},
    {NULL, 0, NULL, 0, "Metrics:", 4},
    {"metric", OPTION_METRIC, "NAME=REGEX", 0, "Read a number from standard output, and compare it",
     0},
    {"counters", OPTION_COUNTERS, "EVENTS", OPTION_ARG_OPTIONAL,
     "Count these PAPI events, or the usual ones", 0},
    {"compare", OPTION_COMPARE, "METRICS", 0,
     "Compare these (default: wall_seconds,peak_rss_bytes)", 0},
    {"same-work", OPTION_SAME_WORK, "METRICS", 0, "Refuse to compare arms that differ in these", 0},
    {"margin", OPTION_MARGIN, "PERCENT", 0, "Call arms equivalent within this (default: 2%)", 0},
    {0},
};

/* The options that are just a key of the campaign, which also checks their values. */
static const struct {
    const char *key;
    int option;
    enum ab_kind kind;
} keys[] = {
    {"reps", 'r', AB_SCALAR},
    {"max_reps", OPTION_MAX_REPS, AB_SCALAR},
    {"max_time", OPTION_MAX_TIME, AB_SCALAR},
    {"warmup", 'w', AB_SCALAR},
    {"timeout", OPTION_TIMEOUT, AB_SCALAR},
    {"max_output", OPTION_MAX_OUTPUT, AB_SCALAR},
    {"ranks", OPTION_RANKS, AB_SCALAR},
    {"threads", OPTION_THREADS, AB_SCALAR},
    {"pin", OPTION_PIN, AB_SCALAR},
    {"md5", OPTION_MD5, AB_SCALAR},
    {"margin", OPTION_MARGIN, AB_SCALAR},
    {"build", OPTION_BUILD, AB_COMMAND},
    {"test", OPTION_TEST, AB_COMMAND},
    {"setup", OPTION_SETUP, AB_COMMAND},
    {"prepare", OPTION_PREPARE, AB_COMMAND},
    {"conclude", OPTION_CONCLUDE, AB_COMMAND},
    {"cleanup", OPTION_CLEANUP, AB_COMMAND},
    {"identity", OPTION_IDENTITY, AB_ITEM},
    {"counters", OPTION_COUNTERS, AB_ITEMS},
    {"compare", OPTION_COMPARE, AB_ITEMS},
    {"same_work", OPTION_SAME_WORK, AB_ITEMS},
    {"metrics", OPTION_METRIC, AB_METRIC},
};

struct arguments {
    struct ab_request ab;
    size_t setting_capacity;
    const char *refs;
    struct words commands;
    struct words names;
    struct measure_request request;
    struct arena arena;
};

static error_t parse_setting(int option, const char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct ab_request *ab = &arguments->ab;
    for (size_t i = 0; i < ARRAY_COUNT(keys); i++) {
        if (keys[i].option != option)
            continue;
        if (keys[i].kind == AB_METRIC && !strchr(text, '='))
            argp_error(state, "--metric takes NAME=REGEX, such as 'steps=took ([0-9]+) steps'");
        if (!ARRAY_RESERVE(ab->settings, arguments->setting_capacity, ab->setting_count + 1))
            return ENOMEM;
        ab->settings[ab->setting_count++] =
            (struct ab_setting){keys[i].key, text ? text : "true", text ? keys[i].kind : AB_SCALAR};
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->request;
        return 0;
    case ARGP_KEY_ARG:
        words_add(&arguments->commands, "%s", text);
        return 0;
    case 'n':
        words_add(&arguments->names, "%s", text);
        return 0;
    case OPTION_REFS:
        arguments->refs = text;
        return 0;
    case OPTION_WORKING_TREE:
        arguments->ab.working_tree = true;
        return 0;
    case OPTION_STACK:
        arguments->ab.stack = true;
        return 0;
    case OPTION_NULL:
        arguments->ab.null = true;
        return 0;
    default:
        return parse_setting(key, text, state);
    }
}

static struct campaign *make_campaign(struct arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    ab->commands = arguments->commands.list;
    ab->names = arguments->names.list;
    const char *refs = !arguments->refs && ab->working_tree ? "HEAD" : arguments->refs;
    if (refs && !refs_expand(refs, ab->stack, &arguments->arena, &ab->refs, error))
        return NULL;
    char *here = realpath(".", NULL);
    if (!here)
        error_format_errno(error, STATUS_BAD_INPUT, "cannot find the working directory");
    struct campaign *campaign = here ? ab_campaign(ab, here, error) : NULL;
    free(here);
    return campaign;
}

/* For measurements whose report could not be written, and for logs that a message points to. */
static bool is_worth_keeping(const char *folder, enum status status,
                             const struct run_outcome *outcome, struct arena *arena)
{
    if (status == STATUS_BAD_INPUT && outcome->launches)
        return true;
    bool stopped_early = status != STATUS_OK && !outcome->launches && outcome->end == RUN_FINISHED;
    const char *logs = arena_printf(arena, "%s/logs", folder);
    return (outcome->failed || outcome->given_up || stopped_early) && logs && rmdir(logs) != 0 &&
           errno != ENOENT;
}

static enum status measure_in_temporary(struct arguments *arguments)
{
    struct error error;
    const char *parent = folder_temporary();
    char *folder = arena_printf(&arguments->arena, "%s/evenarm-ab-XXXXXX", parent);
    if (!folder || !mkdtemp(folder)) {
        error_format_errno(&error, STATUS_INCOMPLETE, "cannot make a folder in %s; give --out",
                           parent);
        return command_fail(&error);
    }
    struct run_outcome outcome;
    arguments->request.run.folder = folder;
    enum status status = measure_and_report(&arguments->request, &outcome);
    if (is_worth_keeping(folder, status, &outcome, &arguments->arena))
        fprintf(stderr, "evenarm: the records and logs are kept in %s\n", folder);
    else
        folder_remove(folder, &error);
    return status;
}

static enum status run(int argc, char **argv)
{
    const struct argp_child children[] = {{&measure_argp, 0, "Records:", 5}, {0}};
    const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "'COMMAND' 'COMMAND'...\n--refs A..B [--build 'COMMAND'] 'COMMAND'",
        .doc =
            "Compares commands, or one command at several git refs, in paired and pinned reps. "
            "The first is the baseline. A command is split into words as a shell would split it, "
            "and goes through sh only if it needs to.\v"
            "Examples:\n"
            "  evenarm ab 'gzip -1 -kf data' 'gzip -6 -kf data'\n"
            "  evenarm ab --refs main..HEAD --build make './solver input.dat'\n"
            "  evenarm ab --working-tree --build make --ranks 4 ./solver\n"
            "  evenarm ab --null './solver input.dat'",
        .children = children,
    };
    struct arguments arguments = {.request = {.run = {.messages = stderr}}};
    arguments.commands.arena = arguments.names.arena = &arguments.arena;
    struct error error;
    bool parsed = (argp_parse(&argp, argc, argv, 0, NULL, &arguments) == 0 &&
                   !arguments.commands.failed && !arguments.names.failed) ||
                  error_no_memory(&error);
    struct campaign *campaign = parsed ? make_campaign(&arguments, &error) : NULL;
    struct run_outcome outcome;
    arguments.request.run.campaign = campaign;
    arguments.request.resumable = arguments.request.run.folder != NULL;
    enum status status = !campaign ? command_fail(&error)
                         : arguments.request.resumable
                             ? measure_and_report(&arguments.request, &outcome)
                             : measure_in_temporary(&arguments);
    campaign_destroy(campaign);
    free(arguments.ab.settings);
    arena_release(&arguments.arena);
    return status;
}

const struct command command_ab = {
    .name = "ab",
    .summary = "Compare two or more commands, or git refs",
    .group = COMMAND_MEASURE,
    .run = run,
};
