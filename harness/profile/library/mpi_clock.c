#include "harness/profile/mpi_clock.h"

#include "harness/measure/preload/mpi_symbols.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Every argument of an MPI function is an integer or a pointer, in every family, and none of those
 * below takes more than twelve. A wrapper that passes on twelve words therefore needs no mpi.h. */
#define PARAMETERS                                                                      \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, \
        intptr_t h, intptr_t i, intptr_t j, intptr_t k, intptr_t l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l

typedef int mpi_function(PARAMETERS);

static atomic_int open_calls; /* nested ones too */
static _Atomic int64_t mpi_nanoseconds;
static int64_t began;
static int rank = -1;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void enter_call(void)
{
    if (open_calls++ == 0)
        mpi_nanoseconds -= now();
}

static void leave_call(void)
{
    if (--open_calls == 0)
        mpi_nanoseconds += now();
}

static void begin_reading(void)
{
    if (open_calls > 0)
        return;
    rank = query_world("PMPI_Comm_rank");
    mpi_nanoseconds = 0;
    began = now();
}

static void write_reading(void)
{
    const char *path = getenv(MPI_CLOCK_VARIABLE);
    if (open_calls > 0 || rank < 0 || !path)
        return;
    struct mpi_clock_reading reading = {rank, now() - began, mpi_nanoseconds};
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        (void)!write(file, &reading, sizeof reading);
        close(file);
    }
}

/* `after` is evaluated after a call that succeeded. */
#define DEFINE_WRAPPER(name, after)                           \
    __attribute__((visibility("default"))) mpi_function name; \
    int name(PARAMETERS)                                      \
    {                                                         \
        static mpi_function *_Atomic next;                    \
        if (!next)                                            \
            next = (mpi_function *)find_next(#name).any;      \
        if (!next)                                            \
            return NO_LIBRARY;                                \
        enter_call();                                         \
        int status = next(ARGUMENTS);                         \
        leave_call();                                         \
        if (status == 0)                                      \
            (after);                                          \
        return status;                                        \
    }

/* Fortran's bindings call the PMPI names. */
#define WRAP_THEN(name, after) DEFINE_WRAPPER(MPI_##name, after) DEFINE_WRAPPER(PMPI_##name, after)
#define WRAP(name) WRAP_THEN(name, (void)0)

WRAP_THEN(Init, begin_reading())
WRAP_THEN(Init_thread, begin_reading())
WRAP_THEN(Finalize, write_reading())

// clang-format off
WRAP(Send) WRAP(Ssend) WRAP(Bsend) WRAP(Rsend) WRAP(Recv) WRAP(Sendrecv) WRAP(Sendrecv_replace)
WRAP(Isend) WRAP(Issend) WRAP(Ibsend) WRAP(Irsend) WRAP(Irecv) WRAP(Start) WRAP(Startall)
WRAP(Probe) WRAP(Iprobe) WRAP(Mprobe) WRAP(Improbe) WRAP(Mrecv) WRAP(Wait) WRAP(Waitall)
WRAP(Waitany) WRAP(Waitsome) WRAP(Test) WRAP(Testall) WRAP(Testany) WRAP(Testsome) WRAP(Barrier)
WRAP(Bcast) WRAP(Gather) WRAP(Gatherv) WRAP(Scatter) WRAP(Scatterv) WRAP(Allgather) WRAP(Allgatherv)
WRAP(Alltoall) WRAP(Alltoallv) WRAP(Alltoallw) WRAP(Reduce) WRAP(Allreduce) WRAP(Reduce_scatter)
WRAP(Reduce_scatter_block) WRAP(Scan) WRAP(Exscan) WRAP(Ibarrier) WRAP(Ibcast) WRAP(Igather)
WRAP(Igatherv) WRAP(Iscatter) WRAP(Iscatterv) WRAP(Iallgather) WRAP(Iallgatherv) WRAP(Ialltoall)
WRAP(Ialltoallv) WRAP(Ireduce) WRAP(Iallreduce) WRAP(Neighbor_allgather) WRAP(Neighbor_allgatherv)
WRAP(Neighbor_alltoall) WRAP(Neighbor_alltoallv) WRAP(Neighbor_alltoallw) WRAP(Comm_create)
WRAP(Comm_create_group) WRAP(Comm_dup) WRAP(Comm_split) WRAP(Comm_split_type) WRAP(Comm_free)
WRAP(Cart_create) WRAP(Cart_sub) WRAP(Dist_graph_create) WRAP(Dist_graph_create_adjacent)
WRAP(Intercomm_create) WRAP(Intercomm_merge) WRAP(Win_create) WRAP(Win_create_dynamic)
WRAP(Win_allocate) WRAP(Win_allocate_shared) WRAP(Win_free) WRAP(Win_fence) WRAP(Win_start)
WRAP(Win_complete) WRAP(Win_post) WRAP(Win_wait) WRAP(Win_lock) WRAP(Win_unlock) WRAP(Win_lock_all)
WRAP(Win_unlock_all) WRAP(Win_flush) WRAP(Win_flush_all) WRAP(Win_flush_local)
WRAP(Win_flush_local_all) WRAP(Put) WRAP(Get) WRAP(Accumulate) WRAP(Get_accumulate)
WRAP(Fetch_and_op) WRAP(Compare_and_swap) WRAP(File_open) WRAP(File_close) WRAP(File_sync)
WRAP(File_set_view) WRAP(File_read) WRAP(File_write) WRAP(File_read_at) WRAP(File_write_at)
WRAP(File_read_all) WRAP(File_write_all) WRAP(File_read_at_all) WRAP(File_write_at_all)
    // clang-format on
