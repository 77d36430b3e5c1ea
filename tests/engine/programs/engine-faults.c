/* Plants one kind of fault in a core on real ranks. Rank 0 prints what came of it on standard
 * output, and the others on standard error.
 *
 *   engine-faults pieces|memory|asymmetry PROBLEM */
#include "engine/cli/mpi_life.h"
#include "engine/core/state.h"
#include "engine/input/load.h"

#include <stdlib.h>
#include <string.h>

static struct core *create(const struct problem *problem, struct core_options options)
{
    struct error error;
    options.threads = 1;
    struct core *core = core_create(problem, &options, MPI_COMM_WORLD, &error);
    if (!core)
        abort();
    return core;
}

static bool run_all(struct core *core, double values[3], struct error *error)
{
    double gradient[16];
    bool ran = core->problem->parameter_count <= 16 && core_propagate(core, &values[0], error) &&
               core_build_graph(core, error) &&
               core_gradient(core, core->problem->parameters, &values[1], gradient, error);
    values[2] = ran ? gradient[0] : 0;
    return ran;
}

/* Pieces of 40 bytes stand in for those of 1 GiB. */
static void cut_messages(const struct problem *problem, FILE *out)
{
    for (int cut = 0; cut < 2; cut++) {
        struct core *core =
            create(problem, (struct core_options){2, .routing = "scatter", .check_symmetry = true});
        core->world.piece_bytes = cut ? 40 : core->world.piece_bytes;
        struct error error;
        double values[3];
        if (run_all(core, values, &error))
            fprintf(out, "%a %a %a\n", values[0], values[1], values[2]);
        core_destroy(core);
    }
}

/* The last rank's budget rises until the run fits, so it runs out at ever later places. */
static void starve_method(const struct problem *problem, const char *method, FILE *out)
{
    bool fitted = false;
    for (int64_t limit = 64, tries = 0; !fitted; limit += limit / 12, tries++) {
        struct core *core =
            create(problem, (struct core_options){2, .routing = tries % 2 ? "scatter" : "linear",
                                                  .method = method});
        core->world.tracker.limit = core->world.rank + 1 == core->world.ranks ? limit : 0;
        struct error error;
        double values[3];
        fitted = run_all(core, values, &error);
        if (fitted)
            fprintf(out, "fitted: %.10f\n", values[1]);
        else
            fprintf(out, "%s: status %d: %s\n", core_operation_name(core->running), error.status,
                    error.message);
        core_destroy(core);
    }
}

static void starve_last_rank(const struct problem *problem, FILE *out)
{
    starve_method(problem, "gates", out);
    starve_method(problem, "blocks", out);
}

/* Gives one occupied slot of partition 0 an endpoint too many, in the dense layout's records. */
static void spoil_a_slot(const struct problem *problem, FILE *out)
{
    struct core *core =
        create(problem, (struct core_options){2, .layout = "dense", .routing = "scatter",
                                              .check_symmetry = true});
    struct error error;
    double energy = 0;
    if (!core_build_graph(core, &error))
        abort();
    const struct shard *shard = graph_shard(&core->graph, 0);
    uint64_t(*records)[2] = shard->records.data;
    size_t last = core->world.size - 1;
    for (size_t at = last; core->world.rank == 0 && at < shard->record_count;
         at += core->world.size) {
        if (records[at][1] > records[at][0]) {
            records[at][1]++;
            break;
        }
    }
    fprintf(out, "%s\n",
            core_energy(core, problem->parameters, &energy, &error) ? "unnoticed" : error.message);
    core_destroy(core);
}

int main(int argc, char **argv)
{
    struct error error;
    struct problem *problem = argc == 3 ? problem_load(argv[2], &error) : NULL;
    if (!problem)
        return STATUS_BAD_INPUT;
    int rank = 0;
    mpi_start();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FILE *out = rank == 0 ? stdout : stderr;
    if (strcmp(argv[1], "pieces") == 0)
        cut_messages(problem, out);
    else if (strcmp(argv[1], "memory") == 0)
        starve_last_rank(problem, out);
    else
        spoil_a_slot(problem, out);
    problem_destroy(problem);
    mpi_stop();
    return STATUS_OK;
}
