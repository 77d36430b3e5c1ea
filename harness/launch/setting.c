/* Works out what all launches of a run share: each arm's launcher, wrappers and modules. */
#include "harness/launch/launch.h"

#include "harness/launch/inherited.h"
#include "harness/process/modules.h"
#include "harness/process/process.h"
#include "schemas/util/alloc.h"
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

/* The site's program and arguments belong to its kind, so they go when an arm names another. */
static struct site_launcher override(struct site_launcher site, const struct site_launcher *arm)
{
    if (arm->kind && !text_equal(arm->kind, site.kind))
        site = (struct site_launcher){
            .kind = arm->kind, .outside = site.outside, .inside = site.inside};
    if (arm->program)
        site.program = arm->program;
    if (arm->arguments.items)
        site.arguments = arm->arguments;
    if (arm->outside.items)
        site.outside = arm->outside;
    if (arm->inside.items)
        site.inside = arm->inside;
    return site;
}

bool launch_setting_init(struct launch_setting *setting, const struct campaign *campaign,
                         const struct site *site, struct arena *arena, struct error *error)
{
    SCOPED_FREE char *program = install_program(error);
    if (!program)
        return false;
    inherited_leave_step();
    *setting = (struct launch_setting){
        .campaign = campaign,
        .site = site,
        .arms = arena_alloc(arena, campaign->arm_count, sizeof *setting->arms),
        .own_program = arena_strdup(arena, program),
        .own_folder = arena_strndup(arena, program, (size_t)(strrchr(program, '/') - program)),
        .granted_nodes = granted_nodes(),
        .uses_scratch = campaign_mentions(campaign, "scratch"),
    };
    setting->own_files = own_copy_list(setting->own_program, arena);
    for (size_t i = 0; i < campaign->arm_count; i++) {
        struct launch_arm *arm = &setting->arms[i];
        arm->wrapping = override(site ? site->launcher : (struct site_launcher){0},
                                 &campaign->arms[i].launcher);
        arm->launcher = launcher_find(arm->wrapping.kind ? arm->wrapping.kind : "openmpi");
        setting->has_wrappers |= arm->wrapping.outside.count || arm->wrapping.inside.count;
    }
    return true;
}

static bool blame_arm(const struct campaign_arm *arm, struct error *error)
{
    struct error why = *error;
    return error_at(error, arm->place, "arm \"%s\": %s", arm->name, why.message);
}

bool launch_setting_load_modules(struct launch_setting *setting, struct arena *arena,
                                 struct error *error)
{
    for (size_t i = 0; i < setting->campaign->arm_count; i++) {
        const struct campaign_arm *arm = &setting->campaign->arms[i];
        if (!modules_load(arm->modules, arena, &setting->arms[i].module_changes, error))
            return blame_arm(arm, error);
    }
    return true;
}

static bool has_ranks(const struct campaign *campaign, const struct campaign_arm *arm)
{
    for (size_t i = 0; i < campaign->cell_count; i++)
        if (campaign_shape(arm, &campaign->cells[i]).ranks)
            return true;
    return false;
}

static bool probe_arm(struct launch_setting *setting, size_t index, struct arena *arena,
                      struct error *error)
{
    struct launch_arm *arm = &setting->arms[index];
    const struct campaign_arm *declared = &setting->campaign->arms[index];
    const char *program = arm->wrapping.program ? arm->wrapping.program : arm->launcher->program;
    struct process_request request = {.argv = WORDS(program, "--version"),
                                      .folder = setting->campaign->folder,
                                      .env = arm->module_changes.items,
                                      .timeout_seconds = VERSION_TIMEOUT_SECONDS};
    SCOPED(process_result_release) struct process_result result = {0};
    bool ran = process_run(&request, &result, error);
    const char *text = buffer_text(&result.out);
    const struct launcher *found = launcher_recognise(text);
    if (ran && process_succeeded(&result) && text[0])
        arm->version = launcher_version(text, arena);
    if (found && !arm->wrapping.kind) {
        arm->launcher = found;
        arm->wrapping.program = program;
    }
    /* A wrapper may be what brings the launcher onto PATH. */
    if (arm->wrapping.outside.count)
        return true;
    if (found && declared->launcher.kind && found->find_place != arm->launcher->find_place)
        return error_at(error, declared->place,
                        "arm \"%s\" has a launcher of kind \"%s\", but %s is of kind \"%s\"; give "
                        "its \"program\", or the arm's \"modules\"",
                        declared->name, arm->launcher->kind, program, found->kind);
    return ran || error_prefix(error, "a cell with ranks needs an MPI launcher");
}

bool launch_setting_probe(struct launch_setting *setting, struct arena *arena, const char **version,
                          struct error *error)
{
    const struct campaign *campaign = setting->campaign;
    const struct launch_arm *common =
        NULL; /* the first arm with no launcher or modules of its own */
    struct words versions = {.arena = arena};
    *version = NULL;
    for (size_t i = 0; i < campaign->arm_count; i++) {
        struct launch_arm *arm = &setting->arms[i];
        if (!has_ranks(campaign, &campaign->arms[i]))
            continue;
        bool is_common = !launch_arm_has_own_start(&campaign->arms[i]);
        if (is_common && common)
            *arm = *common;
        else if (!probe_arm(setting, i, arena, error))
            return false;
        if (is_common)
            common = arm;
        if (arm->version && !text_list_has(versions.list, arm->version)) {
            words_add(&versions, "%s", arm->version);
            *version =
                *version ? arena_printf(arena, "%s; %s", *version, arm->version) : arm->version;
        }
    }
    return true;
}

bool launch_arm_has_own_start(const struct campaign_arm *arm)
{
    const struct site_launcher *own = &arm->launcher;
    return own->kind || own->program || own->arguments.items || own->outside.items ||
           own->inside.items || arm->modules.count;
}

bool launch_setting_uses_srun(const struct launch_setting *setting)
{
    for (size_t i = 0; i < setting->campaign->arm_count; i++)
        if (strcmp(setting->arms[i].launcher->kind, "srun") == 0)
            return true;
    return false;
}
