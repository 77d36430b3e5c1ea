/* Tells the code of runtimes and of MPI from a program's own, by its name. NULL is neither. */
#ifndef EVENARM_HARNESS_SYMBOLS_CODE_KIND_H
#define EVENARM_HARNESS_SYMBOLS_CODE_KIND_H

#include <stdbool.h>

/* Each of these two takes the name of a file without its folder. */
bool code_is_runtime_object(const char *name);
bool code_is_mpi_object(const char *name);

/* For a program that is linked with MPI's static libraries, and so has their symbols itself. */
bool code_is_mpi_function(const char *name);

#endif
