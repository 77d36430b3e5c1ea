#include "harness/bisect/commits.h"

#include "harness/build/build.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/string_map.h"

#include <string.h>

static struct text_list split_at(char *text, const char *separators, struct arena *arena)
{
    struct words parts = {.arena = arena};
    char *rest = NULL;
    for (char *part = strtok_r(text, separators, &rest); part;
         part = strtok_r(NULL, separators, &rest))
        words_add(&parts, "%s", part);
    return parts.list;
}

/* Runs git, which must print at least one line. */
static bool read_lines(const char *const *argv, struct arena *arena, struct text_list *lines,
                       struct error *error)
{
    SCOPED_FREE char *output = NULL;
    if (!process_check(&(struct process_request){.argv = argv}, STATUS_BAD_INPUT, &output, error))
        return false;
    *lines = split_at(output, "\n", arena);
    return lines->count || error_set(error, STATUS_BAD_INPUT, "git %s printed nothing", argv[1]);
}

/* NULL on failure. */
static const char *read_line(const char *const *argv, struct arena *arena, struct error *error)
{
    struct text_list lines;
    return read_lines(argv, arena, &lines, error) ? lines.items[0] : NULL;
}

const char *commit_resolve(const char *ref, struct arena *arena, struct error *error)
{
    if (!builds_check_ref("./", ref, error))
        return NULL;
    return read_line(WORDS("git", "rev-parse", "--verify", arena_printf(arena, "%s^{commit}", ref)),
                     arena, error);
}

/* Goes back from `tip`, each time to the first parent that descends from `base`. */
static bool find_path(const char *base, const char *tip, struct arena *arena,
                      struct text_list *path, struct error *error)
{
    const char *range = arena_printf(arena, "%s..%s", base, tip);
    struct text_list lines;
    if (!read_lines(WORDS("git", "rev-list", "--ancestry-path", "--parents", range, "--"), arena,
                    &lines, error))
        return false;
    /* Each line is a commit and its parents. The map numbers commits as their lines. */
    SCOPED(string_map_release) struct string_map known = {0};
    struct text_list *families = arena_alloc(arena, lines.count, sizeof *families);
    for (size_t i = 0; i < lines.count; i++) {
        families[i] = split_at(arena_strdup(arena, lines.items[i]), " ", arena);
        string_map_add(&known, families[i].items[0]);
    }
    size_t base_index = string_map_add(&known, base);
    const char **commits = arena_alloc(arena, lines.count + 2, sizeof *commits);
    size_t first = lines.count + 1;
    for (size_t at = string_map_find(&known, tip); at < base_index;) {
        struct text_list family = families[at];
        commits[--first] = family.items[0];
        at = STRING_MAP_NONE;
        for (size_t i = 1; at == STRING_MAP_NONE && i < family.count; i++)
            at = string_map_find(&known, family.items[i]);
    }
    commits[--first] = base;
    *path = (struct text_list){commits + first, lines.count + 1 - first};
    return true;
}

bool commits_of_range(const char *range, struct arena *arena, struct text_list *path, bool *forked,
                      struct error *error)
{
    const char *dots = strstr(range, "..");
    if (!dots)
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%s\" is no range; give GOOD..BAD, such as v1.2..HEAD", range);
    const char *first =
        dots == range ? "HEAD" : arena_strndup(arena, range, (size_t)(dots - range));
    const char *last = dots + 2 + (dots[2] == '.');
    last = *last ? last : "HEAD";
    const char *good = commit_resolve(first, arena, error);
    const char *bad = good ? commit_resolve(last, arena, error) : NULL;
    if (!bad)
        return false;
    const char *base = read_line(WORDS("git", "merge-base", good, bad), arena, error);
    if (!base)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s and %s have no merge base; in a shallow clone, fetch more history",
                         first, last);
    if (strcmp(base, bad) == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no commit that %s lacks; give the older commit first", last,
                         first);
    *forked = strcmp(base, good) != 0;
    return find_path(base, bad, arena, path, error);
}

bool commits_of_branch(const char *parent, const char *commit, size_t index, struct arena *arena,
                       struct text_list *path, struct error *error)
{
    struct text_list tips;
    if (!read_lines(WORDS("git", "rev-parse", arena_printf(arena, "%s^@", commit)), arena, &tips,
                    error))
        return false;
    *path = (struct text_list){0};
    for (size_t i = 0; i < tips.count; i++) {
        struct error unrelated;
        const char *base =
            read_line(WORDS("git", "merge-base", parent, tips.items[i]), arena, &unrelated);
        if (base && strcmp(base, tips.items[i]) != 0 && index-- == 0)
            return find_path(base, tips.items[i], arena, path, error);
    }
    return true;
}

bool commit_describe(const char *commit, struct arena *arena,
                     struct commit_description *description, struct error *error)
{
    struct text_list lines;
    if (!read_lines(WORDS("git", "rev-list", "--max-count=1", "--encoding=UTF-8",
                          "--format=%aN <%aE>%n%s", commit, "--"),
                    arena, &lines, error))
        return false;
    /* The first line repeats the hash, and a subject may be empty. */
    *description = (struct commit_description){lines.count > 1 ? lines.items[1] : "",
                                               lines.count > 2 ? lines.items[2] : ""};
    return true;
}
