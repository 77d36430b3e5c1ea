#include "engine/cli/ranks.h"

#include "engine/cli/mpi_life.h"
#include "engine/problem/parameters.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <stdlib.h>

static int64_t environment_number(const char *name)
{
    const char *text = getenv(name);
    int64_t value = 0;
    return text && number_parse_integer(text, &value) ? value : 0;
}

/* How many ranks the launcher started. Under mpirun, Slurm's count is that of mpirun's daemons. */
static int64_t launched_ranks(void)
{
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return environment_number("OMPI_COMM_WORLD_SIZE");
    return environment_number(getenv("PMI_SIZE") ? "PMI_SIZE" : "SLURM_STEP_NUM_TASKS");
}

bool ranks_start(struct ranks *ranks, struct error *error)
{
    /* Without a launcher MPI_Init starts a daemon, which takes longer than many whole runs. */
    bool launched = getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (getenv("EVENARM_MPI")) {
        launched = environment_number("EVENARM_MPI") != 0;
    } else if (!launched && environment_number("SLURM_STEP_NUM_TASKS") > 1) {
        ranks->rank = (int)environment_number("SLURM_PROCID");
        return error_set(error, STATUS_BAD_INPUT,
                         "srun started several tasks without MPI, and each would do all the work; "
                         "add --mpi=pmix, or set EVENARM_MPI=0 if they are separate runs");
    }
    if (!launched)
        return true;
#ifdef EVENARM_NO_MPI
    return error_set(error, STATUS_BAD_INPUT,
                     "this evenarm-engine was built without MPI, so each rank would do all the "
                     "work; build it with MPI, or set EVENARM_MPI=0 if they are separate runs");
#endif
    double start = clock_seconds();
    bool funneled = mpi_start();
    ranks->startup_seconds = clock_seconds() - start;
    ranks->communicator = MPI_COMM_WORLD;
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks->count);
    if (ranks->count == 1 && launched_ranks() > 1)
        return error_set(
            error, STATUS_BAD_INPUT,
            "the launcher started %lld ranks, but each is alone in its MPI world and would do all "
            "the work; "
            "use the mpirun of the MPI that evenarm-engine was built with, or srun --mpi=pmix",
            (long long)launched_ranks());
    return funneled || error_set(error, STATUS_INCOMPLETE, "this MPI lacks MPI_THREAD_FUNNELED");
}

void ranks_stop(struct ranks *ranks)
{
    if (ranks->communicator == MPI_COMM_NULL)
        return;
    /* A launcher kills all ranks once one exits with an error, so wait for the message. */
    MPI_Barrier(ranks->communicator);
    mpi_stop();
}

bool ranks_agree(const struct ranks *ranks, bool ok, struct error *error)
{
    if (ranks->count == 1)
        return ok;
    int failed = ok ? ranks->count : ranks->rank;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, ranks->communicator);
    if (failed < ranks->count)
        MPI_Bcast(error, sizeof *error, MPI_BYTE, failed, ranks->communicator);
    return ok && failed == ranks->count;
}

void ranks_share(const struct ranks *ranks, void *bytes, size_t size)
{
    const size_t piece = (size_t)1 << 30U; /* MPI counts in int */
    for (size_t done = 0; ranks->count > 1 && done < size; done += piece)
        MPI_Bcast((char *)bytes + done, (int)(size - done < piece ? size - done : piece), MPI_BYTE,
                  0, ranks->communicator);
}

/* A copy of `sizes` with new, unfilled arrays. The pointers in `sizes` are another process's. */
static struct problem *allocate_like(const struct problem *sizes)
{
    struct problem *problem = xmalloc(sizeof *problem);
    *problem = *sizes;
    problem->occupied = xcalloc(sizes->sites, sizeof *problem->occupied);
    problem->bits = xcalloc(sizes->bit_count, sizeof *problem->bits);
    problem->gates = xcalloc(sizes->gate_count, sizeof *problem->gates);
    problem->observable = xcalloc(sizes->observable_count, sizeof *problem->observable);
    problem->parameters = xcalloc(sizes->parameter_count, sizeof *problem->parameters);
    problem->formulas = xcalloc(sizes->formula_count, sizeof *problem->formulas);
    problem->input_names = NULL;
    problem->capacity = (struct problem_capacity){sizes->bit_count,        sizes->gate_count,
                                                  sizes->observable_count, sizes->parameter_count,
                                                  sizes->formula_count,    0};
    return problem;
}

void ranks_share_problem(const struct ranks *ranks, struct problem **shared)
{
    struct problem sizes = {0};
    if (ranks->rank == 0)
        sizes = **shared;
    ranks_share(ranks, &sizes, sizeof sizes);
    if (ranks->rank != 0)
        *shared = allocate_like(&sizes);
    struct problem *problem = *shared;
    ranks_share(ranks, problem->occupied, problem->sites * sizeof *problem->occupied);
    ranks_share(ranks, problem->bits, problem->bit_count * sizeof *problem->bits);
    ranks_share(ranks, problem->gates, problem->gate_count * sizeof *problem->gates);
    ranks_share(ranks, problem->observable,
                problem->observable_count * sizeof *problem->observable);
    ranks_share(ranks, problem->parameters, problem->parameter_count * sizeof *problem->parameters);
    ranks_share(ranks, problem->formulas, problem->formula_count * sizeof *problem->formulas);
}
