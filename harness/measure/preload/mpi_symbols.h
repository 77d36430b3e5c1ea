/* Lets a preloaded library call the program's MPI, whichever family that is of.
 *
 * Such a library must load in any program of any container image. So it links no library, and names
 * the loader's functions weakly: before glibc 2.34, only programs that link libdl have them. */
#ifndef EVENARM_HARNESS_MEASURE_PRELOAD_MPI_SYMBOLS_H
#define EVENARM_HARNESS_MEASURE_PRELOAD_MPI_SYMBOLS_H

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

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
    void (*any)(void);
    int (*init)(int *, char ***);
    int (*init_thread)(int *, char ***, int, int *);
    int (*open_mpi_query)(void *, int *);
    int (*mpich_query)(int, int *);
};

/* The next definition of `name`, also in a library that Python or the like has opened privately. */
static inline union symbol find_next(const char *name)
{
    static const char own_address;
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

/* What PMPI_Comm_size or PMPI_Comm_rank says of MPI_COMM_WORLD; -1 for a library of neither family,
 * such as a serial stub. */
static inline int query_world(const char *function)
{
    static const char open_mpi_world[] = "ompi_mpi_comm_world";
    union symbol query = find_next(function);
    if (!dlsym || !query.address)
        return -1;
    /* A program may hold its own copy of this object, and then the library uses that copy. */
    void *world = dlsym(RTLD_DEFAULT, open_mpi_world);
    if (!world)
        world = find_next(open_mpi_world).address;
    int answer = -1;
    if (world)
        query.open_mpi_query(world, &answer);
    else if (find_next("MPIR_Dup_fn").address)
        query.mpich_query(MPICH_COMM_WORLD, &answer);
    return answer;
}

#endif
