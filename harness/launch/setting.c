#include "harness/launch/launch.h"

#include "harness/process/process.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_TIMEOUT_SECONDS 20

static int granted_nodes(void)
{
    const char *text = getenv("SLURM_JOB_NUM_NODES");
    int64_t nodes = 0;
    bool granted = text && number_parse_integer(text, &nodes) && nodes > 0 && nodes <= INT_MAX;
    return granted ? (int)nodes : 0;
}

bool launch_setting_init(struct launch_setting *setting, const struct campaign *campaign,
                         const struct site *site, struct arena *arena, struct error *error)
{
    char *program = install_program(error);
    if (!program)
        return false;
    *setting = (struct launch_setting){
        .campaign = campaign,
        .site = site,
        .launcher = launcher_find(site ? site->launcher.kind : "openmpi"),
        .own_program = arena_strdup(arena, program),
        .own_folder = arena_strndup(arena, program, (size_t)(strrchr(program, '/') - program)),
        .granted_nodes = granted_nodes(),
        .uses_scratch = campaign_mentions(campaign, "scratch"),
    };
    free(program);
    if (site)
        setting->wrapping = site->launcher;
    return true;
}

bool launch_setting_probe(struct launch_setting *setting, struct arena *arena, const char **version,
                          struct error *error)
{
    const char *program =
        setting->wrapping.program ? setting->wrapping.program : setting->launcher->program;
    struct process_request request = {.argv = (const char *[]){program, "--version", NULL},
                                      .folder = setting->campaign->folder,
                                      .timeout_seconds = VERSION_TIMEOUT_SECONDS};
    struct process_result result;
    bool ran = process_run(&request, &result, error);
    const char *text = buffer_text(&result.out);
    const struct launcher *found = launcher_recognise(text);
    *version = NULL;
    if (ran && process_succeeded(&result) && text[0])
        *version = arena_strndup(arena, text, strcspn(text, "\n"));
    if (found && !setting->site) {
        setting->launcher = found;
        setting->wrapping.program = program;
    }
    process_result_release(&result);
    /* A wrapper may be what brings the launcher onto PATH. */
    return ran || setting->wrapping.outside.count ||
           error_prefix(error, "a cell with ranks needs an MPI launcher");
}
