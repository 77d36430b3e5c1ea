#include "harness/cli/stack.h"

#include "harness/bisect/commits.h"
#include "harness/cli/commit_runs.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool may_merge(const struct ab_request *request)
{
    for (size_t i = 0; i < request->setting_count; i++)
        if (strcmp(request->settings[i].key, "allow_equal_arms") == 0)
            return false;
    return request->stack && request->refs.count > 2 && request->commands.count == 1 &&
           !request->names.count && !request->null;
}

static bool inspect_refs(struct commit_runs *runs, struct words *programs, struct error *error)
{
    struct text_list refs = runs->request->refs;
    for (size_t i = 0; i < refs.count; i++) {
        const char *commit = commit_resolve(refs.items[i], runs->arena, error);
        const char *program = NULL;
        if (!commit)
            return false;
        fprintf(stderr, "building %s (%zu of %zu)\n", refs.items[i], i + 1, refs.count);
        if (!commit_runs_inspect(runs, commit, NULL, &program, error))
            return false;
        words_add(programs, "%s", program);
    }
    return true;
}

/* Returns the warning, or NULL if every ref is kept. */
static const char *keep_changes(struct ab_request *request, struct text_list programs,
                                struct arena *arena)
{
    struct text_list refs = request->refs;
    struct words kept = {.arena = arena};
    SCOPED(buffer_release) struct buffer merged = {0};
    bool differ = false;
    for (size_t i = 0; i < refs.count; i++) {
        /* A lone arm would be compared with nothing. */
        bool is_needed = i + 1 == refs.count && kept.list.count == 1 && !request->working_tree;
        if (i > 0 && !is_needed && strcmp(programs.items[i], programs.items[i - 1]) == 0) {
            buffer_printf(&merged, "%s%s", merged.length ? ", " : "", refs.items[i]);
            continue;
        }
        differ |= strcmp(programs.items[i], programs.items[0]) != 0;
        words_add(&kept, "%s", refs.items[i]);
    }
    request->refs = kept.list;
    /* Two arms may share their binaries and differ in data, or one may revert a change. */
    if (differ)
        ab_add_setting(request, "allow_equal_arms", "true", AB_SCALAR);
    if (merged.length == 0)
        return NULL;
    return arena_printf(arena,
                        "commits that run the same code on the same data as the one before have no "
                        "arm: %s. To measure them too, give --allow-equal",
                        buffer_text(&merged));
}

bool stack_merge_equal(struct ab_request *request, struct arena *arena, const char **warning,
                       struct error *error)
{
    if (!may_merge(request))
        return true;
    const char *parent = folder_temporary();
    char *folder = arena_printf(arena, "%s/evenarm-stack-XXXXXX", parent);
    if (!mkdtemp(folder))
        return error_errno(error, STATUS_INCOMPLETE, "cannot make a folder in %s", parent);
    struct commit_runs runs = {.request = request, .folder = folder, .arena = arena};
    struct words programs = {.arena = arena};
    /* The run itself meets the same failure, and reports it with its logs. */
    if (inspect_refs(&runs, &programs, error))
        *warning = keep_changes(request, programs.list, arena);
    struct error ignored;
    folder_remove(folder, &ignored);
    return !runs.interrupted;
}
