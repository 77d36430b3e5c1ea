/* Works out what to launch: a cell, then the spec of each arm. */
#include "harness/launch/launch.h"

#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void launch_cell_spec(const struct launch_setting *setting, size_t index, struct arena *arena,
                      struct launch_cell *cell)
{
    const struct campaign_cell *declared = &setting->campaign->cells[index];
    const struct shape *shape = &declared->shape;
    int granted = setting->granted_nodes;
    *cell = (struct launch_cell){.cell = *declared, .index = index};
    if (shape->nodes_max > shape->nodes && granted > shape->nodes)
        cell->cell =
            campaign_cell_on(declared, granted < shape->nodes_max ? granted : shape->nodes_max);
    /* Without a scheduler or a site there is only this machine, whatever the cell asks for. */
    if (granted || setting->site)
        cell->nodes = shape->nodes ? cell->cell.shape.nodes : granted;
    cell->work = arena_printf(arena, "%s/.work/%zu", setting->run_folder, index);
}

static bool is_on_path(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    for (const char *found = strstr(path, folder); found; found = strstr(found + 1, folder))
        if ((found == path || found[-1] == ':') && (!found[length] || found[length] == ':'))
            return true;
    return false;
}

/* Moving a system folder to the front would hide the user's modules and virtual environment. */
void launch_lead_path(struct environment *variables, const char *own_folder)
{
    const char *path = environment_get(variables, "PATH");
    if (!path)
        path = getenv("PATH");
    if (!path)
        path = "/usr/bin:/bin";
    bool system = strcmp(own_folder, "/usr/bin") == 0 || strcmp(own_folder, "/usr/local/bin") == 0;
    if (system && is_on_path(own_folder, path))
        environment_set(variables, "PATH", "%s", path);
    else
        environment_set(variables, "PATH", "%s:%s", own_folder, path);
}

static bool set_variables(const struct launch_setting *setting, struct launch_spec *spec,
                          struct arena *arena, struct error *error)
{
    const struct scope *scope = &spec->scope;
    char **declared = scope_environment(scope, arena, error);
    if (!declared)
        return false;
    SCOPED(environment_release) struct environment variables = {0};
    for (size_t i = 0; setting->site && i < setting->site->env.count; i++)
        environment_set(&variables, setting->site->env.items[i].name, "%s",
                        setting->site->env.items[i].value);
    struct text_list modules = setting->arms[scope->arm - setting->campaign->arms].module_changes;
    environment_apply(&variables, modules.items);
    if (spec->shape.threads)
        environment_set(&variables, "OMP_NUM_THREADS", "%d", spec->shape.threads);
    environment_set(&variables, "PWD", "%s", spec->rank_spec.directory);
    environment_apply(&variables, (const char *const *)declared);
    spec->sets_path = environment_get(&variables, "PATH") != NULL;
    launch_lead_path(&variables, setting->own_folder);
    environment_set(&variables, "EVENARM_ARM", "%s", scope->arm->name);
    environment_set(&variables, "EVENARM_CELL", "%s", scope->cell->name);
    environment_set(&variables, "EVENARM_REP", "%d", scope->rep);
    environment_set(&variables, "EVENARM_RESULT", "%s", scope->result);
    spec->variables = (struct words){.arena = arena};
    for (size_t i = 0; i < modules.count; i++)
        if (!strchr(modules.items[i], '=') && !environment_get(&variables, modules.items[i]))
            words_add(&spec->variables, "%s", modules.items[i]);
    words_add_all(&spec->variables, (const char *const *)variables.items);
    return true;
}

static void set_prefix(const struct launch_setting *setting, const struct launch_cell *cell,
                       struct launch_spec *spec, struct arena *arena)
{
    int ranks = spec->shape.ranks;
    struct launcher_job job = {.ranks = ranks,
                               .nodes = cell->nodes < ranks ? cell->nodes : ranks,
                               .overlaps = ranks && getenv("SLURM_OVERLAP"),
                               .as_root = geteuid() == 0};
    struct words prefix = {.arena = arena};
    const struct launch_arm *arm = &setting->arms[spec->scope.arm - setting->campaign->arms];
    spec->launcher = ranks ? arm->launcher : launcher_find("none");
    spec->wrapping = &arm->wrapping;
    spec->nodes = job.nodes;
    spec->work = cell->work;
    launcher_add_words(spec->launcher, spec->wrapping, job, &prefix);
    spec->prefix = prefix.list;
}

/* If one arm needs the loader to log, all arms log, so that all bear the cost. */
static bool traces_loading(const struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->arm_count; i++)
        if (campaign->arms[i].identity.count)
            return true;
    return false;
}

static bool fill_spec(const struct launch_setting *setting, const struct launch_cell *cell, int rep,
                      size_t index, struct launch_spec *spec, struct arena *arena,
                      struct error *error)
{
    const struct campaign *campaign = setting->campaign;
    const struct campaign_arm *arm = &campaign->arms[index];
    struct launch_name name = launch_name(cell->index, rep, index, setting->allocation);
    spec->shape = campaign_shape(arm, &cell->cell);
    spec->log = arena_printf(arena, "logs/%s", name.text);
    spec->scope = (struct scope){
        .campaign = campaign,
        .arm = arm,
        .cell = &cell->cell,
        .rep = rep,
        .tree = setting->builds ? builds_arm(setting->builds, index).tree : NULL,
        .out = setting->run_folder,
        .result = arena_printf(arena, "%s/%s.json", cell->work, name.text),
        .scratch = arena_printf(arena, "%s/%s/scratch", cell->work, name.text),
    };
    spec->rank_spec = (struct rank_spec){
        .folder = arena_printf(arena, "%s/%s", cell->work, name.text),
        .exit_codes = arm->exit_codes,
        .pin = spec->shape.pin,
        .threads = spec->shape.threads,
        .gpus = spec->shape.gpus_per_node,
        .checks_world = spec->shape.ranks > 1,
        .timeout_seconds = cell->cell.timeout_seconds,
        .md5 = campaign->md5,
        .dense_pss = campaign->uses_pss,
        .trace = traces_loading(campaign),
        .patterns = arm->identity,
    };
    set_prefix(setting, cell, spec, arena);
    struct text_list *command = &spec->rank_spec.command;
    command->items = (const char **)scope_command(&spec->scope, &arm->command, arena, error);
    while (command->items && command->items[command->count])
        command->count++;
    spec->rank_spec.directory = command->items ? scope_directory(&spec->scope, arena, error) : NULL;
    return spec->rank_spec.directory && set_variables(setting, spec, arena, error);
}

struct environment launch_environment(const struct launch_spec *spec)
{
    struct environment environment = {0};
    environment_inherit(&environment);
    environment_apply(&environment, spec->variables.list.items);
    return environment;
}

/* How much a spec's variables enlarge evenarm's environment; negative if they shrink it. */
struct environment_growth {
    long variables;
    long bytes;
};

static struct environment_growth measure_growth(const struct launch_spec *spec, struct arena *arena)
{
    struct environment_growth growth = {0};
    for (size_t i = 0; i < spec->variables.list.count; i++) {
        const char *entry = spec->variables.list.items[i];
        const char *name = arena_strndup(arena, entry, strcspn(entry, "="));
        const char *old = getenv(name);
        bool sets = strchr(entry, '=') != NULL;
        growth.variables += (long)sets - (old != NULL);
        growth.bytes += sets ? (long)strlen(entry) + 1 : 0;
        growth.bytes -= old ? (long)(strlen(name) + strlen(old)) + 2 : 0;
    }
    return growth;
}

static void pad_environments(struct launch_spec *specs, size_t count, struct arena *arena)
{
    struct environment_growth most = {LONG_MIN, LONG_MIN};
    for (size_t i = 0; i < count; i++) {
        long variables = measure_growth(&specs[i], arena).variables;
        most.variables = variables > most.variables ? variables : most.variables;
    }
    for (size_t i = 0; i < count; i++) {
        for (int filler = 1; measure_growth(&specs[i], arena).variables < most.variables; filler++)
            words_add(&specs[i].variables, "EVENARM_PAD_%d=", filler);
        long bytes = measure_growth(&specs[i], arena).bytes;
        most.bytes = bytes > most.bytes ? bytes : most.bytes;
    }
    for (size_t i = 0; i < count; i++) {
        int lack = (int)(most.bytes - measure_growth(&specs[i], arena).bytes);
        words_add(&specs[i].variables, "EVENARM_PAD=%.*d", lack, 0);
    }
}

struct launch_spec *launch_spec_rep(const struct launch_setting *setting,
                                    const struct launch_cell *cell, int rep, struct arena *arena,
                                    struct error *error)
{
    size_t count = setting->campaign->arm_count;
    struct launch_spec *specs = arena_alloc(arena, count, sizeof *specs);
    for (size_t i = 0; i < count; i++)
        if (!fill_spec(setting, cell, rep, i, &specs[i], arena, error))
            return NULL;
    pad_environments(specs, count, arena);
    return specs;
}
