#include "harness/build/internal.h"

#include "harness/process/modules.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/campaign/scope.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool stage_expand(const struct builds *builds, size_t arm, const struct command_line *line,
                  const char *tree, struct arena *arena, struct stage_command *command,
                  struct error *error)
{
    const struct campaign *campaign = builds->campaign;
    struct scope scope = {.campaign = campaign, .arm = &campaign->arms[arm], .tree = tree};
    command->folder = tree ? tree : campaign->folder;
    command->modules = scope.arm->modules;
    command->argv = scope_command(&scope, line, arena, error);
    command->env = command->argv ? scope_build_environment(&scope, arena, error) : NULL;
    return command->env != NULL;
}

void stage_put_command(struct buffer *text, const struct stage_command *command)
{
    for (size_t i = 0; i < command->modules.count; i++) {
        buffer_puts(text, "module load ");
        buffer_put_shell_word(text, command->modules.items[i]);
        buffer_puts(text, " && ");
    }
    for (char **entry = command->env; *entry; entry++) {
        size_t name = strcspn(*entry, "=") + 1;
        buffer_add(text, *entry, name);
        buffer_put_shell_word(text, *entry + name);
        buffer_putc(text, ' ');
    }
    for (char **word = command->argv; *word; word++) {
        buffer_put_shell_word(text, *word);
        buffer_puts(text, word[1] ? " " : "");
    }
}

/* As in a launch, evenarm's own folder leads PATH. */
static const char *search_path(struct text_list changes, struct arena *arena)
{
    struct error ignored;
    SCOPED_FREE char *folder = install_program_folder(&ignored);
    const char *inherited = getenv("PATH");
    for (size_t i = 0; i < changes.count; i++)
        if (strncmp(changes.items[i], "PATH=", strlen("PATH=")) == 0)
            inherited = changes.items[i] + strlen("PATH=");
    return arena_printf(arena, "PATH=%s%s%s", folder ? folder : "", folder ? ":" : "",
                        inherited ? inherited : "/usr/bin:/bin");
}

bool stage_run(struct builds *builds, size_t arm, const char *stage,
               const struct stage_command *command, enum status status, struct error *error)
{
    struct arena *arena = &builds->arena;
    struct words env = {.arena = arena};
    if (!modules_load(command->modules, arena, &env.list, error))
        return false;
    words_add_all(&env, WORDS(GIT_FORGET_REPOSITORY, search_path(env.list, arena)));
    words_add_all(&env, (const char *const *)command->env);
    const char *logs = arena_printf(arena, "%s/logs", builds->options.run_folder);
    const char *log = arena_printf(arena, "%s/%s-a%02zu.log", logs, stage, arm);
    unlink(log);
    struct process_request request = {.argv = (const char *const *)command->argv,
                                      .folder = command->folder,
                                      .env = env.list.items,
                                      .log = log,
                                      .timeout_seconds = builds->campaign->build_timeout_seconds};
    return folder_make(logs, error) && process_check(&request, status, NULL, error);
}

const char *stage_cache_entry(struct builds *builds, size_t arm, struct error *error)
{
    struct arena *arena = &builds->arena;
    const struct resolved_source *resolved = &builds->sources[arm];
    struct stage_command command;
    /* The tree's path follows from the key, so it cannot be part of it. */
    if (!stage_expand(builds, arm, &builds->campaign->arms[arm].build, "/tree", arena, &command,
                      error))
        return NULL;
    SCOPED(buffer_release) struct buffer recipe = {0};
    buffer_printf(&recipe, BUILDS_SCHEMA "\ncommit %s\nprefix %zu %s\n", resolved->commit,
                  strlen(resolved->prefix), resolved->prefix);
    for (size_t i = 0; i < resolved->patches.count; i++)
        buffer_printf(&recipe, "patch %s\n", resolved->patches.items[i]);
    stage_put_command(&recipe, &command);
    buffer_putc(&recipe, '\n');
    return cache_entry_path(builds->options.cache, &recipe, arena, error);
}

const char *stage_tree(const struct resolved_source *resolved, const char *folder,
                       struct arena *arena)
{
    int length = (int)strlen(resolved->prefix);
    return arena_printf(arena, "%s/" BUILD_TREE "%s%.*s", folder, length ? "/" : "",
                        length ? length - 1 : 0, resolved->prefix);
}

const char *stage_describe_source(const struct builds *builds, size_t arm, struct arena *arena)
{
    const struct campaign_arm *own = &builds->campaign->arms[arm];
    const char *commit = builds->sources[arm].commit;
    size_t count = own->patches.count;
    const char *patches =
        count ? arena_printf(arena, " with %zu patch%s", count, count == 1 ? "" : "es") : "";
    if (own->source == SOURCE_REF)
        return arena_printf(arena, "%s (%.10s)%s", own->ref, commit, patches);
    return arena_printf(arena, "the working tree on %.10s%s", commit, patches);
}

bool stage_save_outcome(struct builds *builds, size_t arm, bool passed, struct error *error)
{
    struct error second;
    builds->sources[arm].failed = !passed;
    return sources_write(builds, passed ? error : &second) && passed;
}
