#include "engine/cli/request.h"

#include "engine/input/load.h"
#include "engine/input/values.h"
#include "engine/problem/parameters.h"
#include "schemas/util/file.h"

#include <math.h>
#include <string.h>

enum {
    KEY_OBSERVABLE = 0x100,
    KEY_OBSERVABLE_FILE,
    KEY_PARAMETERS,
    KEY_MAX_WEIGHT,
    KEY_MIN_COEFF,
    KEY_OPS,
    KEY_COUNTERS,
    KEY_PORTABLE,
    KEY_JSON,
    KEY_SETTING, /* plus an enum core_setting */
};

static const struct argp_option options[] = {
    {0, 0, 0, 0, "The problem:", 1},
    {"observable", KEY_OBSERVABLE, "SUM", 0, "Measure this sum, such as '0.5 Z0 Z1 - X2'", 0},
    {"observable-file", KEY_OBSERVABLE_FILE, "FILE", 0, "Measure the sum in this file", 0},
    {"parameters", KEY_PARAMETERS, "LIST", 0, "Values in order (0.1,pi/4) or by name (theta=0.1)",
     0},
    {"max-weight", KEY_MAX_WEIGHT, "W", 0, "Make no term of more than W factors; or none", 0},
    {"min-coeff", KEY_MIN_COEFF, "C", 0, "Make no term of size C or less; or none", 0},
    {"ops", KEY_OPS, "LIST", 0, "Any of propagate (the default), build_graph, energy, gradient", 0},
    {"json", KEY_JSON, "FILE", 0, "Write an evenarm.result/1; - is standard output", 0},
    {0, 0, 0, 0, "How it is computed:", 3},
    {"partitions", KEY_SETTING + CORE_SET_PARTITIONS, "N", 0,
     "Partitions on each rank (default: to suit the threads)", 0},
    {"threads", KEY_SETTING + CORE_SET_THREADS, "N", 0,
     "Threads on each rank (default: OMP_NUM_THREADS, or its CPUs)", 0},
    {"layout", KEY_SETTING + CORE_SET_LAYOUT, "NAME", 0,
     "The graph's layout: retained, dense or sparse", 0},
    {"routing", KEY_SETTING + CORE_SET_ROUTING, "NAME", 0,
     "Who owns a term: scatter or linear (the default)", 0},
    {"no-prune", KEY_SETTING + CORE_SET_PRUNE, 0, 0, "Keep steps that cannot reach the value", 0},
    {"check-symmetry", KEY_SETTING + CORE_SET_CHECK_SYMMETRY, 0, 0,
     "Compare the counts of every replayed exchange", 0},
    {"counters", KEY_COUNTERS, 0, 0, "Add PAPI's counts to each operation's metrics", 0},
    {"portable", KEY_PORTABLE, 0, 0, "Use the kernels that run on any processor", 0},
    {"memory-limit", KEY_SETTING + CORE_SET_MEMORY_LIMIT, "SIZE", 0,
     "Stop if a rank needs more, such as 4GiB", 0},
    {0},
};

static bool read_operations(struct request *request, const char *list)
{
    const char *names[CORE_OPERATION_COUNT];
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++)
        names[i] = core_operation_name(i);
    do {
        char word[32];
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, list);
        size_t chosen = 0;
        if (!option_choice("--ops", word, names, CORE_OPERATION_COUNT, &chosen, request->error))
            return false;
        request->operations[chosen] = true;
        list += length + strspn(list + length, ", ");
    } while (*list);
    return true;
}

/* `text` is NULL for a switch. Unlike the library, the command line refuses a memory limit of 0. */
static bool read_setting(struct request *request, enum core_setting setting, const char *text)
{
    if (!text)
        text = setting == CORE_SET_PRUNE ? "0" : "1";
    bool valid = core_options_set(&request->core, setting, text);
    if (setting == CORE_SET_MEMORY_LIMIT && (!valid || request->core.memory_limit <= 0))
        return error_set(request->error, STATUS_BAD_INPUT,
                         "--memory-limit takes a size such as 512M or 4GiB, not \"%s\"", text);
    if (valid)
        return true;
    bool threads = setting == CORE_SET_THREADS;
    return error_set(
        request->error, STATUS_BAD_INPUT, "%s takes a whole number from 1 to %d, not \"%s\"",
        threads ? "--threads" : "--partitions", threads ? CORE_MAX_THREADS : CORE_MAX_WORLD, text);
}

/* For an option whose second use would silently throw the first away. */
static error_t set_once(const char **field, const char *text, const char *what, struct error *error)
{
    if (*field) {
        error_format(error, STATUS_BAD_INPUT, "expected one %s, but \"%s\" follows \"%s\"", what,
                     text, *field);
        return EINVAL;
    }
    *field = text;
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case ARGP_KEY_ARG:
        return set_once(&request->path, text, "problem", request->error);
    case ARGP_KEY_NO_ARGS:
        error_format(request->error, STATUS_BAD_INPUT,
                     "name a problem or an OpenQASM file; see '%s --help'", state->argv[0]);
        return EINVAL;
    case KEY_OBSERVABLE:
        return set_once(&request->observable, text, "--observable", request->error);
    case KEY_OBSERVABLE_FILE:
        return set_once(&request->observable_path, text, "--observable-file", request->error);
    case KEY_PARAMETERS:
        return set_once(&request->parameters, text, "--parameters", request->error);
    case KEY_MAX_WEIGHT:
        request->max_weight = text;
        return 0;
    case KEY_MIN_COEFF:
        request->min_coeff = text;
        return 0;
    case KEY_JSON:
        request->json_path = text;
        return 0;
    case KEY_OPS:
        return read_operations(request, text) ? 0 : EINVAL;
    case KEY_COUNTERS:
        request->core.counters = true;
        return 0;
    case KEY_PORTABLE:
        request->core.portable = true;
        return 0;
    default:
        if (key < KEY_SETTING || key >= KEY_SETTING + CORE_SETTING_COUNT)
            return ARGP_ERR_UNKNOWN;
        return read_setting(request, (enum core_setting)(key - KEY_SETTING), text) ? 0 : EINVAL;
    }
}

const struct argp request_argp = {.options = options, .parser = parse_option};

void request_complete(struct request *request)
{
    bool *wanted = request->operations;
    if (wanted[CORE_ENERGY] || wanted[CORE_GRADIENT])
        wanted[CORE_BUILD_GRAPH] = true;
    if (!wanted[CORE_BUILD_GRAPH])
        wanted[CORE_PROPAGATE] = true;
}

struct task request_task(const struct request *request)
{
    struct task task = {.no_prune = request->core.no_prune, .portable = request->core.portable};
    memcpy(task.operations, request->operations, sizeof task.operations);
    return task;
}

static bool apply_observable(const struct request *request, struct problem *problem,
                             struct error *error)
{
    if (request->observable || request->observable_path)
        problem->observable_count = 0;
    if (request->observable &&
        !observable_parse(problem, request->observable, "--observable", error))
        return file_exists(request->observable)
                   ? error_set(error, STATUS_BAD_INPUT,
                               "\"%s\" is a file; name it with --observable-file",
                               request->observable)
                   : false;
    if (request->observable_path && !observable_load(problem, request->observable_path, error))
        return false;
    return problem->observable_count > 0 ||
           error_at(error, (struct place){.file = request->path},
                    "nothing to measure; add --observable '%s' or --observable-file FILE",
                    problem->basis == BASIS_PAULI ? "Z0" : "m0 m1");
}

struct problem *request_load(const struct request *request, struct error *error)
{
    const char *path = strcmp(request->path, "-") == 0 ? "/dev/stdin" : request->path;
    struct problem *problem = problem_load(path, error);
    if (problem && apply_observable(request, problem, error) &&
        (!request->parameters ||
         values_assign(problem, request->parameters, "--parameters", error)) &&
        (!request->max_weight ||
         option_max_weight(request->max_weight, &problem->truncation.max_weight, error)) &&
        (!request->min_coeff ||
         option_min_coeff(request->min_coeff, &problem->truncation.min_coeff, error)))
        return problem;
    problem_destroy(problem);
    return NULL;
}

bool request_bind(const struct request *request, struct problem *problem, struct error *error)
{
    for (size_t i = 0; i < problem_input_count(problem); i++) {
        struct input_label spare;
        const char *name = problem_input_name(problem, i, &spare);
        if (isnan(problem->parameters[i]))
            return error_at(
                error, (struct place){.file = request->path},
                "the input \"%s\" has no value; add --parameters %s=VALUE or --sweep CSV", name,
                name);
    }
    return problem_set_inputs(problem, NULL, error) || error_prefix(error, "%s", request->path);
}
