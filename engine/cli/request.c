#include "engine/cli/request.h"

#include "engine/input/load.h"
#include "engine/input/state_text.h"
#include "engine/input/values.h"
#include "engine/problem/parameters.h"
#include "schemas/util/file.h"

#include <math.h>
#include <string.h>

static bool read_operations(const struct option_row *row, const char *list, void *wanted,
                            struct error *error)
{
    (void)row;
    const char *names[CORE_OPERATION_COUNT];
    for (enum core_operation i = 0; i < CORE_OPERATION_COUNT; i++)
        names[i] = core_operation_name(i);
    do {
        char word[32];
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, list);
        size_t chosen = 0;
        if (!option_choice("--ops", word, names, CORE_OPERATION_COUNT, &chosen, error))
            return false;
        ((bool *)wanted)[chosen] = true;
        list += length + strspn(list + length, ", ");
    } while (*list);
    return true;
}

/* A uint32_t from 1 to the int at the row's `data`. */
static bool read_count(const struct option_row *row, const char *text, void *count,
                       struct error *error)
{
    int64_t value = 0;
    if (!option_whole(row->name, text, 1, *(const int *)row->data, &value, error))
        return false;
    *(uint32_t *)count = (uint32_t)value;
    return true;
}

static bool read_checkpoints(const struct option_row *row, const char *text, void *checkpoints,
                             struct error *error)
{
    return core_parse_checkpoints(text, checkpoints) ||
           error_set(error, STATUS_BAD_INPUT,
                     "--%s takes auto or a whole number from 0 to %d, not \"%s\"", row->name,
                     CORE_MAX_CHECKPOINTS, text);
}

/* For an option whose second use would silently throw the first away. */
static bool read_once(const struct option_row *row, const char *text, void *destination,
                      struct error *error)
{
    const char **field = destination;
    if (*field)
        return error_set(error, STATUS_BAD_INPUT, "expected one --%s, but \"%s\" follows \"%s\"",
                         row->name, text, *field);
    *field = text;
    return true;
}

static const struct option_row options[] = {
    {.help = "The problem:", .section = 1},
    {"observable", "SUM", "Measure this sum, such as '0.5 Z0 Z1 - X2'",
     OPTION_READ(struct request, observable, read_once)},
    {"observable-file", "FILE", "Measure the sum in this file",
     OPTION_READ(struct request, observable_path, read_once)},
    {"parameters", "LIST", "Values in order (0.1,pi/4) or by name (theta=0.1)",
     OPTION_READ(struct request, parameters, read_once)},
    {"state", "SITES", "The sites that start as 1: 0,2,8-11, even, odd, all or none",
     OPTION_READ(struct request, state, read_once)},
    {"append", "FILE", "Add the gates and parameters of this circuit at the end",
     OPTION_READ(struct request, append_path, read_once)},
    {"repeat", "K", "Take the circuit as one step of K, and give the value after each",
     OPTION_WHOLE(struct request, repeat, 1, REQUEST_MAX_REPEAT)},
    {"max-weight", "W", "Make no term of more than W factors; or none",
     OPTION_MEMBER(struct request, max_weight)},
    {"min-coeff", "C", "Make no term of size C or less; or none",
     OPTION_MEMBER(struct request, min_coeff)},
    {"ops", "LIST", "Any of propagate (the default), build_graph, energy, gradient",
     OPTION_READ(struct request, operations, read_operations)},
    {"json", "FILE", "Write an evenarm.result/1; - is standard output",
     OPTION_MEMBER(struct request, json_path)},
    {.help = "How it is computed:", .section = 3},
    {"partitions", "N", "Partitions on each rank (default: to suit the threads)",
     OPTION_READ(struct request, core.partitions, read_count),
     .data = &(const int){CORE_MAX_WORLD}},
    {"threads", "N", "Threads on each rank (default: OMP_NUM_THREADS, or its CPUs)",
     OPTION_READ(struct request, core.threads, read_count), .data = &(const int){CORE_MAX_THREADS}},
    {"layout", "NAME", "The graph's layout: retained, dense or sparse",
     OPTION_MEMBER(struct request, core.layout)},
    {"routing", "NAME", "Who owns a term: scatter or linear (the default)",
     OPTION_MEMBER(struct request, core.routing)},
    {"no-prune", NULL, "Keep steps that cannot reach the value",
     OPTION_MEMBER(struct request, core.no_prune)},
    {"check-symmetry", NULL, "Compare the counts of every replayed exchange",
     OPTION_MEMBER(struct request, core.check_symmetry)},
    {"counters", NULL, "Add PAPI's counts to each operation's metrics",
     OPTION_MEMBER(struct request, core.counters)},
    {"method", "NAME", "How to propagate: auto (the default), blocks or gates",
     OPTION_MEMBER(struct request, core.method)},
    {"kernels", "NAME", "Vector code: portable, avx2 or avx512 (default: the fastest)",
     OPTION_MEMBER(struct request, core.kernels)},
    {"portable", NULL, "The same as --kernels portable",
     OPTION_MEMBER(struct request, core.portable)},
    {"memory-limit", "SIZE", "Stop if a rank needs more, such as 4GiB",
     OPTION_READ(struct request, core.memory_limit, option_read_size)},
    {"checkpoints", "N", "Keep N operators in place of the graph; auto fits the memory limit",
     OPTION_READ(struct request, core.checkpoints, read_checkpoints)},
    {0},
};

bool request_parse(const struct ranks *ranks, int argc, char **argv, const char *help,
                   struct option_group own, struct request *request, struct error *error)
{
    const struct option_group groups[] = {own, {options, request, NULL}, {0}};
    struct text_list operands;
    if (!command_parse(ranks, argc, argv, "PROBLEM", help, groups, &operands, error))
        return false;
    if (operands.count == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "name a problem or an OpenQASM file; see '%s --help'", argv[0]);
    if (operands.count > 1)
        return error_set(error, STATUS_BAD_INPUT, "expected one problem, but \"%s\" follows \"%s\"",
                         operands.items[1], operands.items[0]);
    request->path = operands.items[0];
    return true;
}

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
    struct task task = {.no_prune = request->core.no_prune,
                        .portable = request->core.portable,
                        .checkpoints = request->core.checkpoints,
                        .memory_limit = request->core.memory_limit};
    task.method = request->core.max_terms ? "gates"
                  : request->core.method  ? request->core.method
                                          : "auto";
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

static bool append_circuit(const char *path, struct problem *problem, struct error *error)
{
    struct problem *circuit = problem_load(path, error);
    bool ok =
        circuit && (problem_append(problem, circuit, error) || error_prefix(error, "%s", path));
    problem_destroy(circuit);
    return ok;
}

static bool apply_circuit(const struct request *request, struct problem *problem,
                          struct error *error)
{
    if (request->state && !state_text_assign(problem, request->state, error))
        return error_prefix(error, "--state");
    if (request->append_path && !append_circuit(request->append_path, problem, error))
        return false;
    return !request->repeat || problem_repeat(problem, (size_t)request->repeat, error) ||
           error_prefix(error, "--repeat");
}

struct problem *request_load(const struct request *request, struct error *error)
{
    const char *path = strcmp(request->path, "-") == 0 ? "/dev/stdin" : request->path;
    struct problem *problem = problem_load(path, error);
    if (problem && apply_observable(request, problem, error) &&
        apply_circuit(request, problem, error) &&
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
