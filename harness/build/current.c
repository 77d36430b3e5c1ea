/* Compares the sources that a run was measured with to what its refs, patches and working trees
 * are now. */
#include "harness/build/internal.h"

#include "schemas/util/file.h"
#include "schemas/util/string_map.h"

#include <stdlib.h>
#include <string.h>

#define SECTION "diff --git a/"

struct source_check {
    const struct builds *builds;
    struct output_test is_output;
    const char *scratch; /* holds the patches of today's sources */
    struct arena arena;
};

/* The working tree's diff from its commit, or "" if there is none. NULL on failure. */
static const char *read_snapshot(struct source_check *check, const char *folder,
                                 const struct campaign_arm *arm,
                                 const struct resolved_source *source, struct error *error)
{
    if (source->patches.count == arm->patches.count)
        return "";
    SCOPED_FREE char *text =
        file_read(sources_patch_path(folder, source->patches.items[0], &check->arena),
                  MAX_PATCH_BYTES, NULL, error);
    return text ? arena_strdup(&check->arena, text) : NULL;
}

/* A diff has one section for each file. Returns the length of the one that `diff` begins with. */
static size_t section_length(const char *diff)
{
    const char *next = strstr(diff, "\ndiff --git ");
    return next ? (size_t)(next + 1 - diff) : strlen(diff);
}

/* The header is "diff --git a/NAME b/NAME". git quotes unusual names; those are returned as is. */
static const char *section_name(const char *section, struct arena *arena)
{
    size_t length = strcspn(section, "\n");
    if (strncmp(section, SECTION, strlen(SECTION)) != 0)
        return arena_strndup(arena, section, length);
    return arena_strndup(arena, section + strlen(SECTION), (length - strlen(SECTION " b/")) / 2);
}

static void index_sections(const char *diff, struct string_map *sections, struct arena *arena)
{
    for (size_t length = 0; *diff; diff += length) {
        length = section_length(diff);
        string_map_add(sections, arena_strndup(arena, diff, length));
    }
}

/* The name of the first source file whose section is in `diff` and not in `other`; or NULL. */
static const char *first_difference(struct source_check *check, const char *top, const char *diff,
                                    const char *other)
{
    SCOPED(string_map_release) struct string_map ours = {0};
    SCOPED(string_map_release) struct string_map theirs = {0};
    index_sections(diff, &ours, &check->arena);
    index_sections(other, &theirs, &check->arena);
    for (size_t i = 0; i < ours.count; i++) {
        if (string_map_find(&theirs, ours.texts[i]) != STRING_MAP_NONE)
            continue;
        const char *name = section_name(ours.texts[i], &check->arena);
        SCOPED_FREE char *path = path_join(top, name);
        const char *header = arena_printf(&check->arena, SECTION "%s b/%s\n", name, name);
        bool is_new = strstr(ours.texts[i], "\nnew file mode ") && !strstr(other, header);
        if (!check->is_output.test(check->is_output.context, path, is_new))
            return name;
    }
    return NULL;
}

static bool check_working_tree(struct source_check *check, const struct campaign_arm *arm,
                               const struct resolved_source *then,
                               const struct resolved_source *now, struct error *error)
{
    const char *before = read_snapshot(check, check->builds->options.run_folder, arm, then, error);
    const char *after = before ? read_snapshot(check, check->scratch, arm, now, error) : NULL;
    if (!after)
        return false;
    const char *name = first_difference(check, now->repository, after, before);
    if (!name)
        name = first_difference(check, now->repository, before, after);
    return !name || error_set(error, STATUS_INCOMPLETE, "%s has changed in the working tree", name);
}

static bool check_source(struct source_check *check, const struct campaign_arm *arm,
                         const struct resolved_source *then, const struct resolved_source *now,
                         struct error *error)
{
    if (sources_equal(then, now))
        return true;
    if (strcmp(then->commit, now->commit) != 0)
        return error_set(error, STATUS_INCOMPLETE, "%s was commit %.10s and is now %.10s",
                         arm->source == SOURCE_REF ? arm->ref : "the working tree's HEAD",
                         then->commit, now->commit);
    /* The arm's own patches come last, after the working tree's. */
    for (size_t i = 1; i <= arm->patches.count; i++)
        if (strcmp(then->patches.items[then->patches.count - i],
                   now->patches.items[now->patches.count - i]) != 0)
            return error_set(error, STATUS_INCOMPLETE, "the patch %s has changed",
                             arm->patches.items[arm->patches.count - i]);
    return check_working_tree(check, arm, then, now, error);
}

bool builds_check_current(const struct builds *builds, struct output_test is_output,
                          struct error *error)
{
    const struct campaign *campaign = builds->campaign;
    if (!builds->resolved_earlier || !campaign_has_builds(campaign))
        return true;
    struct source_check check = {.builds = builds, .is_output = is_output};
    check.scratch = sources_make_scratch(&check.arena, error);
    const struct resolved_source *now =
        check.scratch ? sources_resolve(campaign, check.scratch, &check.arena, error) : NULL;
    bool current = now != NULL;
    for (size_t i = 0; current && i < campaign->arm_count; i++)
        current = check_source(&check, &campaign->arms[i], &builds->sources[i], &now[i], error) ||
                  error_prefix(error, "arm \"%s\"", campaign->arms[i].name);
    struct error ignored;
    if (check.scratch)
        folder_remove(check.scratch, &ignored);
    arena_release(&check.arena);
    return current;
}
