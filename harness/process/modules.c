#include "harness/process/modules.h"

#include "harness/process/environment.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"

#include <string.h>

#define LOAD_TIMEOUT_SECONDS 300

/* Prints the environment before and after, with an empty entry between. `module` is a shell
 * function that a login shell defines, and Debian's /etc/profile also resets PATH. */
static const char script[] =
    "command -v module >/dev/null || { path=$PATH; . /etc/profile >&2; PATH=$path; }\n"
    "env -0; printf '\\0'\n"
    "for name; do module load \"$name\" >&2 || exit; done\n"
    "env -0\n";

/* Reads entries up to an empty one or `end`, and returns what follows. */
static const char *read_variables(const char *next, const char *end, struct environment *variables)
{
    for (; next < end && *next; next += strlen(next) + 1)
        environment_apply(variables, WORDS(next));
    return next < end ? next + 1 : end;
}

static struct text_list list_changes(const struct buffer *printed, struct arena *arena)
{
    SCOPED(environment_release) struct environment before = {0};
    SCOPED(environment_release) struct environment after = {0};
    const char *text = buffer_text(printed);
    const char *end = text + printed->length;
    read_variables(read_variables(text, end, &before), end, &after);
    struct words changes = {.arena = arena};
    for (size_t i = 0; i < after.count; i++)
        if (!text_list_has((struct text_list){(const char **)before.items, before.count},
                           after.items[i]))
            words_add(&changes, "%s", after.items[i]);
    for (size_t i = 0; i < before.count; i++) {
        const char *name = arena_strndup(arena, before.items[i], strcspn(before.items[i], "="));
        if (!environment_get(&after, name))
            words_add(&changes, "%s", name);
    }
    return changes.list;
}

bool modules_load(struct text_list modules, struct arena *arena, struct text_list *changes,
                  struct error *error)
{
    *changes = (struct text_list){0};
    if (!modules.count)
        return true;
    struct words argv = {.arena = arena};
    words_add_all(&argv, WORDS("bash", "-c", script, "bash"));
    words_add_all(&argv, modules.items);
    struct process_request request = {
        .argv = argv.list.items, .unguarded = true, .timeout_seconds = LOAD_TIMEOUT_SECONDS};
    SCOPED(process_result_release) struct process_result result = {0};
    if (!process_run(&request, &result, error))
        return false;
    if (process_succeeded(&result)) {
        *changes = list_changes(&result.out, arena);
        return true;
    }
    SCOPED(buffer_release) struct buffer quote = {0};
    process_quote_text(&quote, buffer_text(&result.err));
    return error_set(error, STATUS_BAD_INPUT, "cannot load its \"modules\": module load %s%s",
                     process_describe(result.end, result.code, result.seconds).text,
                     buffer_text(&quote));
}
