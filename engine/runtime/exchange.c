#include "engine/runtime/exchange.h"

bool exchange_reserve(struct exchange *exchange, size_t bytes)
{
    struct world *world = exchange->world;
    size_t pieces = 2 * (size_t)world->ranks + bytes / world->piece_bytes;
    return mem_block_reserve(&world->tracker.scratch, &exchange->requests,
                             pieces * sizeof(MPI_Request));
}

static int piece_at(const struct exchange *exchange, size_t done, size_t bytes)
{
    size_t most = exchange->world->piece_bytes;
    return (int)(bytes - done < most ? bytes - done : most);
}

static MPI_Request *next_request(struct exchange *exchange)
{
    return (MPI_Request *)exchange->requests.data + exchange->count++;
}

/* MPI keeps the order of messages between two ranks, so one tag serves for every piece. */
void exchange_send(struct exchange *exchange, uint32_t rank, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += exchange->world->piece_bytes)
        MPI_Isend((const char *)data + done, piece_at(exchange, done, bytes), MPI_BYTE, (int)rank,
                  0, exchange->world->communicator, next_request(exchange));
}

void exchange_receive(struct exchange *exchange, uint32_t rank, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += exchange->world->piece_bytes)
        MPI_Irecv((char *)data + done, piece_at(exchange, done, bytes), MPI_BYTE, (int)rank, 0,
                  exchange->world->communicator, next_request(exchange));
}

void exchange_finish(struct exchange *exchange)
{
    if (exchange->count > 0)
        world_wait(exchange->requests.data, exchange->count);
    exchange->count = 0;
}

void exchange_sizes(const struct exchange *exchange, const void *sent, void *received, size_t bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ialltoall(sent, (int)bytes, MPI_BYTE, received, (int)bytes, MPI_BYTE,
                  exchange->world->communicator, &request);
    world_wait(&request, 1);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it cannot see the wait in world_wait() */

void exchange_release(struct exchange *exchange)
{
    mem_block_release(&exchange->world->tracker.scratch, &exchange->requests);
}
