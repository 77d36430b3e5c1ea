/* The world reporter: a library that is preloaded into each rank. After MPI_Init it appends the
 * size of MPI_COMM_WORLD to a file, and it takes no part in any other call. */
#include "harness/measure/world.h"

#include "harness/measure/preload/mpi_symbols.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int report(int status)
{
    const char *path = getenv(WORLD_REPORTER_VARIABLE);
    int size = status == 0 && path ? query_world("PMPI_Comm_size") : 0;
    int file = size > 0 ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0) {
        (void)!write(file, &size, sizeof size);
        close(file);
    }
    return status;
}

/* Fortran's bindings and profiling tools call the PMPI names. */
#define DEFINE_INITS(init_name, init_thread_name)                                             \
    __attribute__((visibility("default"))) int init_name(int *argc, char ***argv);            \
    __attribute__((visibility("default"))) int init_thread_name(int *argc, char ***argv,      \
                                                                int required, int *provided); \
    int init_name(int *argc, char ***argv)                                                    \
    {                                                                                         \
        union symbol next = find_next(#init_name);                                            \
        return next.address ? report(next.init(argc, argv)) : NO_LIBRARY;                     \
    }                                                                                         \
    int init_thread_name(int *argc, char ***argv, int required, int *provided)                \
    {                                                                                         \
        union symbol next = find_next(#init_thread_name);                                     \
        return next.address ? report(next.init_thread(argc, argv, required, provided))        \
                            : NO_LIBRARY;                                                     \
    }

DEFINE_INITS(MPI_Init, MPI_Init_thread)
DEFINE_INITS(PMPI_Init, PMPI_Init_thread)
