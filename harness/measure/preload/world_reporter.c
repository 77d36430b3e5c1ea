/* The world reporter: a library that is preloaded into each rank. After MPI_Init it appends the
 * size of MPI_COMM_WORLD to a file, and it takes no part in any other call.
 *
 * It must load in any program of any container image. So it links no library, and names the
 * loader's functions weakly: before glibc 2.34, only programs that link libdl have them. */
#include "harness/measure/world.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#pragma weak dladdr1
#pragma weak dlopen
#pragma weak dlsym

enum {
    MPICH_COMM_WORLD = 0x44000000, /* also in Intel MPI, MVAPICH and Cray MPICH */
    NO_LIBRARY = 1,                /* any value but MPI_SUCCESS */
};

/* dlsym() gives a data pointer, which ISO C cannot cast to a function pointer. */
union symbol {
    void *address;
    int (*init)(int *, char ***);
    int (*init_thread)(int *, char ***, int, int *);
    int (*open_mpi_size)(void *, int *);
    int (*mpich_size)(int, int *);
};

static const char own_address;

/* The next definition of `name`, also in a library that Python or the like has opened privately. */
static union symbol find_next(const char *name)
{
    if (!dlsym)
        return (union symbol){NULL};
    union symbol symbol = {dlsym(RTLD_NEXT, name)};
    Dl_info ignored;
    struct link_map *object = NULL;
    if (symbol.address || !dladdr1 ||
        !dladdr1(&own_address, &ignored, (void **)&object, RTLD_DL_LINKMAP))
        return symbol;
    for (object = object->l_next; object && !symbol.address; object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        symbol.address = handle ? dlsym(handle, name) : NULL;
    }
    return symbol;
}

/* 0 for a library of neither family, such as a serial stub. */
static int world_size(void)
{
    static const char open_mpi_world[] = "ompi_mpi_comm_world";
    union symbol size_of = find_next("PMPI_Comm_size");
    if (!dlsym || !size_of.address)
        return 0;
    /* A program may hold its own copy of this object, and then the library uses that copy. */
    void *world = dlsym(RTLD_DEFAULT, open_mpi_world);
    if (!world)
        world = find_next(open_mpi_world).address;
    int size = 0;
    if (world)
        size_of.open_mpi_size(world, &size);
    else if (find_next("MPIR_Dup_fn").address)
        size_of.mpich_size(MPICH_COMM_WORLD, &size);
    return size;
}

static int report(int status)
{
    const char *path = getenv(WORLD_REPORTER_VARIABLE);
    int size = status == 0 && path ? world_size() : 0;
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
