/* The test stage. A pass counts for one run only, since tests depend on more than the build. */
#include "harness/build/internal.h"

#include "harness/process/words.h"
#include "schemas/util/file.h"

#include <unistd.h>

/* Holds the cache entry's lock, since two runs of a test suite in one folder disturb each other. */
static bool run_gate(struct builds *builds, size_t arm, const struct stage_command *command,
                     struct error *error)
{
    const struct resolved_source *resolved = &builds->sources[arm];
    FILE *progress = builds->options.progress;
    if (progress) {
        fprintf(progress, "arm %s: testing\n", resolved->arm);
        fflush(progress);
    }
    if (!resolved->folder)
        return stage_run(builds, arm, "test", command, STATUS_FAILED, error);
    SCOPED_FREE char *entry = path_folder(resolved->folder);
    int lock = cache_entry_lock(entry, progress, error);
    if (lock < 0)
        return false;
    bool ok = stage_run(builds, arm, "test", command, STATUS_FAILED, error);
    if (ok && !manifest_check(resolved->folder, error))
        ok = error_set(error, STATUS_BAD_INPUT,
                       "%s; a test may not alter the build, so move that step into \"build\"",
                       error->message);
    close(lock);
    return ok;
}

/* `passed` lists the gates that have just passed; arms with one build and one test share a pass. */
static bool test_arm(struct builds *builds, size_t arm, struct words *passed, struct error *error)
{
    const struct resolved_source *resolved = &builds->sources[arm];
    struct stage_command command;
    if (resolved->commit && !resolved->folder)
        return error_set(error, STATUS_INCOMPLETE, "it has not been built");
    if (!stage_expand(builds, arm, &builds->campaign->arms[arm].test, builds->trees[arm],
                      &builds->arena, &command, error))
        return false;
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_put_shell_word(&text, command.folder);
    buffer_putc(&text, ' ');
    stage_put_command(&text, &command);
    if (!text_list_has(passed->list, text.data) && !run_gate(builds, arm, &command, error))
        return false;
    words_add(passed, "%s", text.data);
    return true;
}

bool builds_test(struct builds *builds, struct error *error)
{
    struct words passed = {.arena = &builds->arena};
    for (size_t i = 0; i < builds->campaign->arm_count; i++) {
        struct resolved_source *resolved = &builds->sources[i];
        if (builds->campaign->arms[i].test.count == 0 || resolved->tested)
            continue;
        resolved->tested = test_arm(builds, i, &passed, error);
        if (!stage_save_outcome(builds, i, resolved->tested, error))
            return error_prefix(error, "arm \"%s\" did not pass its test, so nothing is measured",
                                resolved->arm);
    }
    return true;
}
