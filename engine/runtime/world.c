#include "engine/runtime/world.h"

#include "schemas/util/number.h"

#include <string.h>

enum {
    PIECE_BYTES = 1 << 30,
};

void world_init(struct world *world, MPI_Comm communicator, int64_t memory_limit)
{
    int rank = 0;
    int ranks = 1;
    *world = (struct world){.communicator = MPI_COMM_NULL, .piece_bytes = PIECE_BYTES};
    if (communicator != MPI_COMM_NULL) {
        MPI_Comm_rank(communicator, &rank);
        MPI_Comm_size(communicator, &ranks);
    }
    if (ranks > 1) {
        MPI_Comm_dup(communicator, &world->communicator);
        /* Nothing can be agreed once MPI itself fails, so return codes would be of no use. */
        MPI_Comm_set_errhandler(world->communicator, MPI_ERRORS_ARE_FATAL);
    }
    world->rank = (uint32_t)rank;
    world->ranks = (uint32_t)ranks;
    world_divide(world, 1, 1);
    mem_tracker_init(&world->tracker, memory_limit);
}

void world_divide(struct world *world, uint32_t partitions, uint32_t threads)
{
    world->partitions = partitions;
    world->first = world->rank * partitions;
    world->size = world->ranks * partitions;
    world->pool.threads = threads;
}

void world_release(struct world *world)
{
    if (world->communicator != MPI_COMM_NULL)
        MPI_Comm_free(&world->communicator);
}

void world_wait(MPI_Request *requests, int count)
{
    /* Measured in seconds. It never yields, since MPI can be set to yield in its own polls. */
    static const struct backoff backoff = {
        .yield_after = 300e-6, .sleep_after = 300e-6, .sleep_nanoseconds = 20000};
    double start = clock_seconds();
    for (int done = 0; MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE), !done;)
        backoff_wait(&backoff, clock_seconds() - start);
}

static void reduce(const struct world *world, void *values, size_t count, MPI_Datatype type,
                   MPI_Op operation)
{
    if (world->ranks == 1 || count == 0)
        return;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, type, operation, world->communicator,
                   &request);
    world_wait(&request, 1);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Testall() as a wait */

static void explain_refusal(const struct world *world, struct error *error)
{
    const struct mem_tracker *tracker = &world->tracker;
    const char *advice = "use more ranks, a lower max_weight or a higher min_coeff";
    if (tracker->refusal == REFUSED_INDEX)
        error_format(error, STATUS_INCOMPLETE,
                     "rank %u: a partition has outgrown its 2^30 terms; use more partitions",
                     world->rank);
    else if (tracker->refusal == REFUSED_COSET)
        error_format(error, STATUS_INCOMPLETE,
                     "rank %u: a bucket has outgrown its 2^30 terms; use the method \"gates\"",
                     world->rank);
    else if (tracker->refusal == REFUSED_BY_LIMIT)
        error_format(error, STATUS_INCOMPLETE,
                     "out of memory on rank %u: it needs at least %s and its budget is %s; %s",
                     world->rank, number_format_bytes((double)tracker->wanted).text,
                     number_format_bytes((double)tracker->limit).text, advice);
    else
        error_format(error, STATUS_INCOMPLETE,
                     "out of memory on rank %u: the system refused to let it grow to %s; %s",
                     world->rank, number_format_bytes((double)tracker->wanted).text, advice);
}

bool world_agree(struct world *world, bool ok, struct error *error)
{
    if (mem_tracker_failed(&world->tracker)) {
        explain_refusal(world, error);
        ok = false;
    }
    int lowest = (int)(ok ? world->ranks : world->rank);
    reduce(world, &lowest, 1, MPI_INT, MPI_MIN);
    if (lowest == (int)world->ranks)
        return ok;
    if (world->ranks > 1)
        MPI_Bcast(error, sizeof *error, MPI_BYTE, lowest, world->communicator);
    return false;
}

void world_sum_integers(const struct world *world, int64_t *values, size_t count)
{
    reduce(world, values, count, MPI_INT64_T, MPI_SUM);
}

void world_sum_reals(const struct world *world, double *values, size_t count)
{
    reduce(world, values, count, MPI_DOUBLE, MPI_SUM);
}

void world_max_integers(const struct world *world, int64_t *values, size_t count)
{
    reduce(world, values, count, MPI_INT64_T, MPI_MAX);
}

double world_max(const struct world *world, double value)
{
    reduce(world, &value, 1, MPI_DOUBLE, MPI_MAX);
    return value;
}

static const char *const routing_names[] = {
    [ROUTING_SCATTER] = "scatter", [ROUTING_LINEAR] = "linear"};

bool routing_init(struct routing *routing, const char *name, uint32_t size, struct error *error)
{
    *routing = (struct routing){.kind = ROUTING_LINEAR, .size = size, .bucket_bits = 6};
    while ((1U << routing->bucket_bits) < 64 * size)
        routing->bucket_bits++;
    if (name && strcmp(name, routing_names[ROUTING_SCATTER]) == 0)
        routing->kind = ROUTING_SCATTER;
    else if (name && strcmp(name, routing_names[ROUTING_LINEAR]) != 0)
        return error_set(error, STATUS_BAD_INPUT, "unknown routing \"%s\"; use scatter or linear",
                         name);
    return true;
}

const char *routing_name(const struct routing *routing)
{
    return routing_names[routing->kind];
}

bool routing_offset(const struct routing *routing, uint32_t gate_tag, uint32_t *offset)
{
    bool power_of_two = (routing->size & (routing->size - 1)) == 0;
    *offset = routing_owner(routing, gate_tag);
    return routing->size == 1 || (routing->kind == ROUTING_LINEAR && power_of_two);
}
