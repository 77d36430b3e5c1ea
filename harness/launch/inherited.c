#include "harness/launch/inherited.h"

#include "schemas/util/alloc.h"
#include "schemas/util/sort.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Settings of the user's, such as PMIX_MCA_*, are not among these. */
static const char *const rank_names[] = {
    "PMIX_RANK",
    "PMIX_ID",
    "PMIX_NAMESPACE",
    "PMIX_SERVER_*",
    "PMIX_DSTORE_*",
    "PMIX_GDS_MODULE",
    "PMIX_HOSTNAME",
    "PMI_RANK",
    "PMI_ID",
    "PMI_SIZE",
    "PMI_FD",
    "PMI_PORT",
    "PMI_JOBID",
    "MPI_LOCALRANKID",
    "MPI_LOCALNRANKS",
    "OMPI_COMM_WORLD_*",
    "PALS_RANKID",
    "PALS_LOCAL_*",
    "SLURM_STEP_ID",
    "SLURM_STEPID",
    "SLURM_STEP_NUM_TASKS",
    NULL,
};

void inherited_leave_step(void)
{
    if (getenv("SLURM_STEP_ID"))
        setenv("SLURM_OVERLAP", "1", 1);
    SCOPED(arena_release) struct arena arena = {0};
    struct words names = {.arena = &arena};
    for (char **entry = environ; *entry; entry++)
        words_add(&names, "%.*s", (int)strcspn(*entry, "="), *entry);
    for (size_t i = 0; i < names.list.count; i++)
        if (text_matches_any(rank_names, names.list.items[i], 0))
            unsetenv(names.list.items[i]);
}

void inherited_widen_step(struct environment *srun, int threads, struct text_list *rank_variables,
                          struct arena *arena)
{
    environment_apply(srun, WORDS("SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK",
                                  "SRUN_CPUS_PER_TASK", "SLURM_EXACT"));
    struct words variables = {.arena = arena};
    words_add(&variables, "SLURM_CPUS_PER_TASK=%d", threads > 0 ? threads : 1);
    words_add_all(&variables, rank_variables->items);
    *rank_variables = variables.list;
}

static bool is_setting(const char *entry)
{
    static const char *const prefixes[] = {"OMPI_MCA_",  "PRTE_MCA_", "I_MPI_", "MPICH_",
                                           "MPIR_CVAR_", "UCX_",      "OMP_",   "GOMP_",
                                           "KMP_",       NULL};
    /* Most variables fail this first test, which keeps a launch cheap. */
    if (!strchr("OPIMUGK", entry[0]))
        return false;
    for (size_t i = 0; prefixes[i]; i++)
        if (strncmp(entry, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Matched against "NAME=value". Open MPI's env_list holds any other variables, and its
 * precondition_transports is a job's key. */
static const char *const secret_entries[] = {
    "*KEY*=*",        "*TOKEN*=*",  "*SECRET*=*",   "*PASSW*=*",
    "*PASSPHRASE*=*", "*PASS=*",    "*PWD=*",       "*CRED*=*",
    "*AUTH*=*",       "*COOKIE*=*", "*_env_list=*", "*_precondition_transports=*",
    "*://*@*",        NULL,
};

struct text_list inherited_settings(const struct environment *environment, struct arena *arena)
{
    struct words settings = {.arena = arena};
    for (size_t i = 0; i < environment->count; i++) {
        const char *entry = environment->items[i];
        if (!is_setting(entry))
            continue;
        if (text_matches_any(secret_entries, entry, FNM_CASEFOLD))
            words_add(&settings, "%.*s=(hidden)", (int)strcspn(entry, "="), entry);
        else
            words_add(&settings, "%s", entry);
    }
    if (settings.list.count)
        sort_texts(settings.list.items, settings.list.count);
    return settings.list;
}
