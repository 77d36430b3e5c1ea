/* Opens, checks and describes the builds of a run. make.c builds them; gate.c tests them. */
#include "harness/build/internal.h"

#include "schemas/run/run_folder.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <unistd.h>

bool campaign_has_builds(const struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->arm_count; i++)
        if (campaign->arms[i].source != SOURCE_NONE)
            return true;
    return false;
}

bool campaign_has_gates(const struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->arm_count; i++)
        if (campaign->arms[i].test.count > 0)
            return true;
    return false;
}

static bool check_binaries(const struct campaign *campaign, struct error *error)
{
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        if (!arm->binary || arm->steps.setup.count > 0 || access(arm->binary, F_OK) == 0)
            continue;
        error_format_errno(error, STATUS_BAD_INPUT, "%s", arm->binary);
        return error_at(error, arm->place, "the binary of arm \"%s\": %s", arm->name,
                        error->message);
    }
    return true;
}

/* After a failed build or gate the user fixes the source and runs again, so the sources are
 * resolved anew. That is safe only while nothing has been measured. */
static bool drop_failed_sources(struct builds *builds, struct error *error)
{
    bool failed = false;
    for (size_t i = 0; builds->sources && i < builds->campaign->arm_count; i++)
        failed |= builds->sources[i].failed;
    if (!failed)
        return true;
    struct run_folder folder = {.path = builds->options.run_folder};
    struct text_list records;
    if (!run_folder_list_records(&folder, &builds->arena, &records, error))
        return false;
    if (records.count == 0)
        builds->sources = NULL;
    return true;
}

static bool find_sources(struct builds *builds, struct error *error)
{
    const struct campaign *campaign = builds->campaign;
    const char *run_folder = builds->options.run_folder;
    if (run_folder && (!sources_read(builds, error) || !drop_failed_sources(builds, error)))
        return false;
    builds->resolved_earlier = builds->sources != NULL;
    if (builds->sources)
        return true;
    builds->sources = sources_resolve(campaign, run_folder, &builds->arena, error);
    if (!builds->sources)
        return false;
    return !run_folder || !campaign_has_builds(campaign) || sources_write(builds, error);
}

/* An arm that is not built yet gets the tree that a build on this machine would use now. */
static bool find_tree(struct builds *builds, size_t arm, struct error *error)
{
    struct arena *arena = &builds->arena;
    const char *folder = builds->sources[arm].folder;
    if (!folder) {
        const char *entry = stage_cache_entry(builds, arm, error);
        if (!entry)
            return false;
        cache_entry_find(entry, arena, &folder);
    }
    builds->trees[arm] = stage_tree(&builds->sources[arm], folder, arena);
    return true;
}

static bool open_builds(struct builds *builds, struct error *error)
{
    const struct campaign *campaign = builds->campaign;
    struct build_options *options = &builds->options;
    const char *run_folder = options->run_folder;
    options->run_folder = run_folder ? arena_strdup(&builds->arena, run_folder) : NULL;
    builds->trees = arena_alloc(&builds->arena, campaign->arm_count, sizeof *builds->trees);
    if (!check_binaries(campaign, error) || !find_sources(builds, error))
        return false;
    if (!campaign_has_builds(campaign))
        return true;
    options->cache = cache_locate(options->cache, &builds->arena, error);
    for (size_t i = 0; options->cache && i < campaign->arm_count; i++)
        if (builds->sources[i].commit && !find_tree(builds, i, error))
            return false;
    return options->cache != NULL;
}

struct builds *builds_open(const struct campaign *campaign, struct build_options options,
                           struct error *error)
{
    struct builds *builds = xmalloc(sizeof *builds);
    *builds = (struct builds){.campaign = campaign, .options = options};
    if (open_builds(builds, error))
        return builds;
    builds_destroy(builds);
    return NULL;
}

void builds_destroy(struct builds *builds)
{
    if (!builds)
        return;
    for (size_t i = 0; i < builds->hold_count; i++)
        close(builds->holds[i]);
    free(builds->holds);
    arena_release(&builds->arena);
    free(builds);
}

struct arm_build builds_arm(const struct builds *builds, size_t arm)
{
    const struct resolved_source *source = &builds->sources[arm];
    return (struct arm_build){source->commit, builds->trees[arm], source->folder};
}

bool builds_check(struct builds *builds, struct error *error)
{
    for (size_t i = 0; i < builds->campaign->arm_count; i++) {
        const struct resolved_source *resolved = &builds->sources[i];
        if (resolved->commit && !resolved->folder)
            return error_set(error, STATUS_INCOMPLETE, "arm \"%s\" has not been built",
                             resolved->arm);
        if (resolved->folder && !manifest_check(resolved->folder, error))
            return error_prefix(error, "arm \"%s\" must be built again", resolved->arm);
        if (builds->campaign->arms[i].test.count > 0 && !resolved->tested)
            return error_set(error, STATUS_INCOMPLETE, "arm \"%s\" has not passed its test",
                             resolved->arm);
    }
    return true;
}

/* A line break in a path would end the comment. */
static void put_comment(struct buffer *text, const char *comment)
{
    buffer_puts(text, "# ");
    for (; *comment; comment++)
        buffer_add(text, *comment == '\n' ? " " : comment, 1);
    buffer_putc(text, '\n');
}

static bool describe_command(const struct builds *builds, size_t arm,
                             const struct command_line *line, struct arena *arena,
                             struct buffer *text, struct error *error)
{
    struct stage_command command;
    if (line->count == 0)
        return true;
    if (!stage_expand(builds, arm, line, builds->trees[arm], arena, &command, error))
        return false;
    buffer_puts(text, "(cd ");
    buffer_put_shell_word(text, command.folder);
    buffer_puts(text, " && ");
    stage_put_command(text, &command);
    buffer_puts(text, ")\n");
    return true;
}

bool builds_describe(const struct builds *builds, struct buffer *text, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < builds->campaign->arm_count; i++) {
        const struct campaign_arm *arm = &builds->campaign->arms[i];
        const struct resolved_source *resolved = &builds->sources[i];
        if (resolved->commit)
            put_comment(text, arena_printf(&arena, "build arm %s, unless it is cached: %s of %s",
                                           arm->name, stage_describe_source(builds, i, &arena),
                                           resolved->repository));
        if (resolved->commit && !describe_command(builds, i, &arm->build, &arena, text, error))
            return false;
        if (arm->test.count > 0)
            put_comment(text, arena_printf(&arena, "test arm %s", arm->name));
        if (!describe_command(builds, i, &arm->test, &arena, text, error))
            return false;
    }
    return true;
}
