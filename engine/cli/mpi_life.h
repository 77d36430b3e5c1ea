/* Starts and stops MPI so that LeakSanitizer reports our leaks and not MPI's. What MPI_Init
 * allocates is exempt, and the check runs before MPI_Finalize unloads the plugins that hold the
 * rest. */
#ifndef EVENARM_ENGINE_CLI_MPI_LIFE_H
#define EVENARM_ENGINE_CLI_MPI_LIFE_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAK_CHECKER(call) __lsan_##call()

/* PMIx also leaks on a thread of its own. */
__attribute__((weak, visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libpmix\n";
}

__attribute__((weak, visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#else
#define LEAK_CHECKER(call) ((void)0)
#endif

/* False if MPI started without MPI_THREAD_FUNNELED. If it cannot start, it ends the process. */
static inline bool mpi_start(void)
{
    int provided = MPI_THREAD_SINGLE;
    LEAK_CHECKER(disable);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    LEAK_CHECKER(enable);
    return provided >= MPI_THREAD_FUNNELED;
}

static inline void mpi_stop(void)
{
    LEAK_CHECKER(do_leak_check);
    MPI_Finalize();
}

#endif
