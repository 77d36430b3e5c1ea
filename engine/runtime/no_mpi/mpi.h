/* Takes the place of MPI's header in a build without MPI. There, the only communicator is
 * MPI_COMM_NULL, with which the engine makes no MPI call, so these names need only compile. */
#ifndef EVENARM_ENGINE_RUNTIME_NO_MPI_MPI_H
#define EVENARM_ENGINE_RUNTIME_NO_MPI_MPI_H

#include <stdlib.h>

/* As in evenarm-engine.h. */
typedef struct evenarm_no_communicator *MPI_Comm;
#define MPI_COMM_NULL ((MPI_Comm)0)

#define MPI_COMM_WORLD MPI_COMM_NULL

typedef int MPI_Datatype;
typedef int MPI_Op;
typedef int MPI_Request;

enum {
    MPI_THREAD_SINGLE,
    MPI_THREAD_FUNNELED,
    MPI_BYTE,
    MPI_COMM_TYPE_SHARED,
    MPI_DOUBLE,
    MPI_ERRORS_ARE_FATAL,
    MPI_INFO_NULL,
    MPI_INT,
    MPI_INT64_T,
    MPI_IN_PLACE,
    MPI_MAX,
    MPI_MIN,
    MPI_REQUEST_NULL,
    MPI_STATUSES_IGNORE,
    MPI_STATUS_IGNORE,
    MPI_SUM,
};

#define MPI_Initialized(started) (*(started) = 0)
#define MPI_Finalized(ended) (*(ended) = 0)

static inline void mpi_unreachable(int first, ...)
{
    (void)first;
    abort();
}

#define MPI_Finalize() mpi_unreachable(0)
#define MPI_Allreduce(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Barrier(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Bcast(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_dup(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_free(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_rank(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_set_errhandler(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_size(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Comm_split_type(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Iallreduce(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Ialltoall(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Init_thread(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Irecv(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Isend(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Query_thread(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Sendrecv(...) mpi_unreachable(0, __VA_ARGS__)
#define MPI_Testall(...) mpi_unreachable(0, __VA_ARGS__)

#endif
