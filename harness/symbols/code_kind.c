#include "harness/symbols/code_kind.h"

#include "schemas/util/text.h"

/* Libraries that work for their caller. */
static const char *const runtime_objects[] = {
    "libc.so*", "libc-2*",   "libpthread*",  "libdl[.-]*",       "ld-*",      "libstdc++*",
    "libc++*",  "libgcc_s*", "libgfortran*", "libifcore*",       "libflang*", "libnvf.*",
    "libgomp*", "libomp.*",  "libiomp5*",    "libevenarm-heap*", "libm[.-]*", NULL};

/* MPI libraries, the process managers and transports below them, and our wrappers above them. */
static const char *const mpi_objects[] = {"libmpi.*",
                                          "libmpi-*",
                                          "libmpi_*",
                                          "libmpich*",
                                          "libmpifort*",
                                          "libmpicxx*",
                                          "libopen-pal*",
                                          "libopen-rte*",
                                          "libmca_*",
                                          "mca_*",
                                          "libpmi*",
                                          "libuc[cmpst].*",
                                          "libuc[cmpst]_*",
                                          "libfabric*",
                                          "libpsm*",
                                          "libibverbs*",
                                          "libhcoll*",
                                          "libevenarm-mpi*",
                                          "memfd:evenarm-world*",
                                          NULL};

static const char *const mpi_functions[] = {"PMPI_*", "MPIR_*", "MPID*", "ompi_*", "opal_*", NULL};

bool code_is_runtime_object(const char *name)
{
    return text_matches_any(runtime_objects, name, 0);
}

bool code_is_mpi_object(const char *name)
{
    return text_matches_any(mpi_objects, name, 0);
}

bool code_is_mpi_function(const char *name)
{
    return text_matches_any(mpi_functions, name, 0);
}
