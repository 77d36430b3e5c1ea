#include "harness/cli/refs.h"

#include "harness/build/build.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"

#include <string.h>

#define SHORT_HASH_LENGTH 12

/* Adds the commit on each line that git prints, but for the last `dropped`. */
static bool add_commits(const char *const *argv, size_t dropped, struct words *refs,
                        struct error *error)
{
    SCOPED_FREE char *output = NULL;
    if (!process_check(&(struct process_request){.argv = argv}, STATUS_BAD_INPUT, &output, error))
        return false;
    size_t before = refs->list.count;
    char *rest = NULL;
    for (char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        words_add(refs, "%.*s", SHORT_HASH_LENGTH, line);
    while (dropped-- > 0 && refs->list.count > before)
        refs->list.items[--refs->list.count] = NULL;
    return true;
}

static bool check_ends(const char *first, const char *last, struct error *error)
{
    return builds_check_ref("./", first, error) && builds_check_ref("./", last, error);
}

static bool add_range(const char *text, bool stack, struct words *refs, struct error *error)
{
    const char *dots = strstr(text, "..");
    bool from_fork = dots[2] == '.';
    const char *first =
        dots == text ? "HEAD" : arena_strndup(refs->arena, text, (size_t)(dots - text));
    const char *last = dots[2 + from_fork] ? dots + 2 + from_fork : "HEAD";
    const char *range = arena_printf(refs->arena, "%s..%s", first, last);
    const char *find_fork[] = {"git", "merge-base", "--end-of-options", first, last, NULL};
    const char *list[] = {"git", "rev-list", "--reverse", "--first-parent", "--end-of-options",
                          range, "--",       NULL};
    if (!from_fork)
        words_add(refs, "%s", first);
    if ((from_fork || stack) && !check_ends(first, last, error))
        return false;
    if (from_fork && !add_commits(find_fork, 0, refs, error))
        return error_prefix(error,
                            "no merge base was found; in a shallow clone, fetch more history");
    if (stack && !add_commits(list, 1, refs, error))
        return false;
    words_add(refs, "%s", last);
    return true;
}

bool refs_expand(const char *text, bool stack, struct arena *arena, struct text_list *refs,
                 struct error *error)
{
    struct words found = {.arena = arena};
    char *copy = arena_strdup(arena, text);
    char *rest = NULL;
    for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        if (!strstr(item, ".."))
            words_add(&found, "%s", item);
        else if (!add_range(item, stack, &found, error))
            return error_prefix(error, "--refs %s", text);
    }
    *refs = found.list;
    return refs->count || error_set(error, STATUS_BAD_INPUT, "--refs names no ref");
}
