/* What is known of a run before it starts: its cells, its commands, and whether the programs exist.
 */
#include "harness/run/session.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdlib.h>
#include <string.h>

bool run_options_cells(const struct run_options *options, struct cell_range *range,
                       struct error *error)
{
    const struct campaign *campaign = options->campaign;
    *range = (struct cell_range){0, campaign->cell_count};
    if (!options->cell)
        return true;
    const struct campaign_cell *cell = campaign_find_cell(campaign, options->cell);
    if (!cell)
        return error_at(error, (struct place){.file = campaign->path}, "there is no cell \"%s\"",
                        options->cell);
    range->first = (size_t)(cell - campaign->cells);
    range->end = range->first + 1;
    return true;
}

/* Whether a build, a step or a wrapper may yet provide a program. */
static bool may_appear_later(const struct launch_setting *setting)
{
    const struct campaign *campaign = setting->campaign;
    bool later = campaign_has_builds(campaign) || setting->has_wrappers;
    for (size_t i = 0; i < campaign->arm_count; i++)
        later |= campaign->arms[i].steps.setup.count || campaign->arms[i].steps.prepare.count ||
                 campaign->arms[i].source != SOURCE_NONE;
    return later;
}

static bool check_program(const struct launch_spec *spec, struct error *error)
{
    const struct campaign_arm *arm = spec->scope.arm;
    SCOPED(environment_release) struct environment environment = launch_environment(spec);
    struct error why;
    SCOPED_FREE char *program = environment_find_program(
        &environment, spec->rank_spec.command.items[0], spec->rank_spec.directory, &why);
    if (!program)
        return error_at(error, arm->command.place, "arm \"%s\": %s", arm->name, why.message);
    SCOPED(arena_release) struct arena arena = {0};
    struct text_list inputs;
    if (!inputs_list(spec, &arena, &inputs, &why))
        return error_at(error, arm->place, "arm \"%s\": %s", arm->name, why.message);
    return file_exists(spec->rank_spec.directory) ||
           error_at(error, arm->place, "arm \"%s\": its directory %s does not exist", arm->name,
                    spec->rank_spec.directory);
}

bool run_check_programs(const struct launch_setting *setting, struct error *error)
{
    const struct campaign *campaign = setting->campaign;
    struct launch_setting dry_run = *setting;
    dry_run.run_folder = "/";
    dry_run.allocation = "";
    for (size_t index = 0; !may_appear_later(setting) && index < campaign->cell_count; index++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct launch_cell cell;
        launch_cell_spec(&dry_run, index, &arena, &cell);
        struct launch_spec *specs = launch_spec_rep(&dry_run, &cell, 0, &arena, error);
        if (!specs)
            return false;
        for (size_t arm = 0; arm < campaign->arm_count; arm++)
            if (!check_program(&specs[arm], error))
                return false;
    }
    return true;
}

struct preview {
    struct launch_setting setting;
    struct buffer text;
    struct arena arena; /* emptied after each rep */
    struct error *error;
};

static void add_words(struct buffer *text, const char *const *words)
{
    for (; words && *words; words++) {
        buffer_putc(text, ' ');
        buffer_put_shell_word(text, *words);
    }
}

/* Variables that the harness sets for every launch are hidden, so that differences stand out. */
static bool is_shown(const struct preview *preview, const char *variable)
{
    static const char *const hidden[] = {"EVENARM_PAD", "EVENARM_RESULT=", "PWD=", NULL};
    for (size_t i = 0; hidden[i]; i++)
        if (strncmp(variable, hidden[i], strlen(hidden[i])) == 0)
            return false;
    const char *path = getenv("PATH");
    size_t lead = strlen("PATH=") + strlen(preview->setting.own_folder) + 1;
    return strncmp(variable, "PATH=", strlen("PATH=")) != 0 || !path ||
           (strcmp(variable + strlen("PATH="), path) != 0 &&
            (strlen(variable) < lead || strcmp(variable + lead, path) != 0));
}

static void add_line(struct preview *preview, const struct launch_spec *spec,
                     const char *const *prefix, const char *const *command, const char *remark)
{
    struct buffer *text = &preview->text;
    buffer_puts(text, "(cd ");
    buffer_put_shell_word(text, spec->rank_spec.directory);
    buffer_puts(text, " &&");
    for (size_t i = 0; i < spec->variables.list.count; i++) {
        const char *variable = spec->variables.list.items[i];
        int name_length = (int)strcspn(variable, "=") + 1;
        if (strchr(variable, '=') && is_shown(preview, variable)) {
            buffer_printf(text, " %.*s", name_length, variable);
            buffer_put_shell_word(text, variable + name_length);
        }
    }
    add_words(text, prefix);
    add_words(text, command);
    buffer_printf(text, ")%s%s\n", remark ? " # " : "", remark ? remark : "");
}

static bool add_step(struct preview *preview, const struct launch_spec *spec,
                     const struct command_line *step, const char *name)
{
    if (step->count == 0)
        return true;
    char **command = scope_command(&spec->scope, step, &preview->arena, preview->error);
    if (command)
        add_line(preview, spec, NULL, (const char *const *)command, name);
    return command != NULL;
}

static bool add_launch(struct preview *preview, const struct launch_spec *spec, const char *remark)
{
    const struct steps *steps = &spec->scope.arm->steps;
    if (!add_step(preview, spec, &steps->prepare, "prepare"))
        return false;
    add_line(preview, spec, spec->prefix.items, spec->rank_spec.command.items, remark);
    return add_step(preview, spec, &steps->conclude, "conclude");
}

static bool add_rep(struct preview *preview, const struct launch_cell *cell, int rep)
{
    const struct campaign *campaign = preview->setting.campaign;
    size_t arms = campaign->arm_count;
    struct launch_spec *specs =
        launch_spec_rep(&preview->setting, cell, rep, &preview->arena, preview->error);
    bool added = specs != NULL;
    for (size_t i = 0; added && rep == 0 && i < arms; i++)
        added = add_step(preview, &specs[i], &campaign->arms[i].steps.setup, "setup");
    for (size_t i = 0; added && rep == 0 && i < (size_t)campaign->warmup * arms; i++)
        added = add_launch(preview, &specs[i % arms], "warm-up");
    for (size_t i = 0; added && i < arms; i++)
        added = add_launch(preview, &specs[arm_order_at(arms, rep, i)], NULL);
    if (added && rep == campaign->reps - 1)
        specs = launch_spec_rep(&preview->setting, cell, 0, &preview->arena, preview->error);
    for (size_t i = arms; added && rep == campaign->reps - 1 && i-- > 0;)
        added = specs && add_step(preview, &specs[i], &campaign->arms[i].steps.cleanup, "cleanup");
    arena_release(&preview->arena);
    return added;
}

static bool print_cells(struct preview *preview, struct cell_range cells, FILE *stream,
                        struct arena *arena)
{
    const struct campaign *campaign = preview->setting.campaign;
    for (size_t index = cells.first; index < cells.end; index++) {
        struct launch_cell cell;
        launch_cell_spec(&preview->setting, index, arena, &cell);
        buffer_printf(&preview->text, "# cell %s: %s%d reps\n", campaign->cells[index].name,
                      campaign->auto_reps ? "at most " : "", campaign->reps);
        for (int rep = 0; rep < campaign->reps; rep++) {
            if (!add_rep(preview, &cell, rep))
                return false;
            fputs(buffer_text(&preview->text), stream);
            buffer_clear(&preview->text);
        }
    }
    return true;
}

bool run_print_commands(const struct run_options *options, FILE *stream, struct error *error)
{
    const struct campaign *campaign = options->campaign;
    struct preview preview = {.error = error};
    SCOPED(arena_release) struct arena arena = {0};
    struct cell_range cells;
    struct builds *builds = NULL;
    if (run_options_cells(options, &cells, error) &&
        launch_setting_init(&preview.setting, campaign, options->site, &arena, error) &&
        launch_setting_load_modules(&preview.setting, &arena, error))
        builds = builds_open(campaign, (struct build_options){0}, error);
    SCOPED_FREE char *here = realpath(".", NULL);
    SCOPED_FREE char *folder = path_join(here ? here : "", options->folder);
    /* Commands can be shown on a machine that has no launcher. */
    const char *version = NULL;
    struct error ignored;
    if (builds && !options->site)
        launch_setting_probe(&preview.setting, &arena, &version, &ignored);
    preview.setting.builds = builds;
    preview.setting.run_folder = folder;
    preview.setting.allocation = "ALLOCATION";
    for (size_t i = 0; !options->cell && i < campaign->exclusion_count; i++)
        buffer_printf(&preview.text, "# cell %s is excluded: %.*s\n", campaign->exclusions[i].cell,
                      (int)strcspn(campaign->exclusions[i].reason, "\n"),
                      campaign->exclusions[i].reason);
    bool printed = builds && (options->prebuilt || builds_describe(builds, &preview.text, error)) &&
                   print_cells(&preview, cells, stream, &arena);
    builds_destroy(builds);
    buffer_release(&preview.text);
    return printed;
}
