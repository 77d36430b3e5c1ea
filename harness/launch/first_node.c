#include "harness/launch/first_node.h"

#include "harness/launch/inherited.h"
#include "schemas/util/alloc.h"
#include "schemas/util/install_paths.h"

#include <stdlib.h>
#include <unistd.h>

bool first_node_is_needed(const struct campaign *campaign)
{
    if (!getenv("SLURM_JOB_ID") || !getenv("SLURM_JOB_NODELIST") || getenv("SLURMD_NODENAME"))
        return false;
    for (size_t cell = 0; cell < campaign->cell_count; cell++)
        for (size_t arm = 0; arm < campaign->arm_count; arm++)
            if (!campaign_shape(&campaign->arms[arm], &campaign->cells[cell]).ranks)
                return true;
    return false;
}

void first_node_restart(const char *command, char *const *arguments, struct error *error)
{
    SCOPED_FREE char *program = install_program(error);
    if (!program)
        return;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(environment_release) struct environment environment = {0};
    struct text_list unused = {0};
    environment_inherit(&environment);
    inherited_widen_step(&environment, 0, &unused, &arena);
    /* --preserve-env keeps the job's counts of nodes and tasks for the launchers, and
     * --disable-status passes the first Ctrl-C on. */
    struct words argv = {.arena = &arena};
    words_add_all(&argv, WORDS("srun", "--nodes=1", "--ntasks=1", "--ntasks-per-node=1",
                               "--overlap", "--cpu-bind=none", "--export=ALL", "--preserve-env",
                               "--disable-status", "--input=none", program, command));
    words_add_all(&argv, (const char *const *)arguments);
    execvpe("srun", (char *const *)argv.list.items, environment.items);
    error_format_errno(error, STATUS_BAD_INPUT, "cannot start srun to reach the job's first node");
}
