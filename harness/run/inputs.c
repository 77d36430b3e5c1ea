#include "harness/run/watch.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/sort.h"

#include <fts.h>
#include <glob.h>
#include <string.h>

enum {
    MOST_INPUTS = 10000,
    MOST_NAMED_WORDS = 256,
};

#define MOST_UNLISTED_BYTES ((off_t)(256 * MEBIBYTE))

const char *path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0 || path[length] != '/')
        return NULL;
    path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path + strspn(path, "/");
}

const char *inputs_record_name(const struct campaign *campaign, const char *path)
{
    const char *name = path_below(campaign->folder, path);
    return name ? name : path;
}

/* Hidden files in a folder are left out: editors and git keep their own state in them. */
static void add_tree(char *root, struct words *paths)
{
    FTS *walk = alloc_check(fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL));
    for (FTSENT *entry; paths->list.count <= MOST_INPUTS && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_DNR)
            words_add(paths, "%s", entry->fts_path);
    }
    fts_close(walk);
}

static void add_matches(const char *directory, const char *entry, struct words *paths)
{
    SCOPED_FREE char *path = path_join(directory, entry);
    if (file_exists(path)) {
        add_tree(path, paths);
        return;
    }
    SCOPED(buffer_release) struct buffer literal = {0};
    for (; *directory; directory++)
        buffer_printf(&literal, "%s%c", strchr("*?[\\", *directory) ? "\\" : "", *directory);
    SCOPED_FREE char *pattern = path_join(buffer_text(&literal), entry);
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_tree(found.gl_pathv[i], paths);
    globfree(&found);
}

bool inputs_list(const struct launch_spec *spec, struct arena *arena, struct text_list *list,
                 struct error *error)
{
    struct words found = {.arena = arena};
    struct text_list inputs = spec->scope.arm->inputs;
    for (size_t i = 0; i < inputs.count; i++) {
        const char *entry = scope_expand(&spec->scope, inputs.items[i], arena, error);
        if (!entry)
            return false;
        size_t before = found.list.count;
        add_matches(spec->rank_spec.directory, entry, &found);
        if (found.list.count > MOST_INPUTS)
            return error_set(error, STATUS_BAD_INPUT, "\"inputs\" names more than %d files",
                             MOST_INPUTS);
        if (found.list.count == before)
            return error_set(error, STATUS_BAD_INPUT, "its input \"%s\" matches no file in %s",
                             entry, spec->rank_spec.directory);
    }
    if (found.list.count)
        sort_texts(found.list.items, found.list.count);
    *list = found.list;
    return true;
}

bool inputs_hash(const struct launch_spec *spec, struct digests *digests, struct arena *arena,
                 struct record_files *files, struct error *error)
{
    struct text_list paths;
    if (!inputs_list(spec, arena, &paths, error))
        return false;
    *files = (struct record_files){arena_alloc(arena, paths.count, sizeof *files->items), 0};
    for (size_t i = 0; i < paths.count; i++) {
        struct digest digest;
        /* An input may be a program or a library too, and only a file's first hash drops it from
         * the page cache. */
        if (!digests_get_code(digests, paths.items[i], false, &digest, error))
            return false;
        files->items[files->count++] = (struct record_file){
            .path = inputs_record_name(spec->scope.campaign, paths.items[i]),
            .sha256 = arena_strdup(arena, digest.sha256),
        };
    }
    return true;
}

bool inputs_check(const struct campaign *campaign, const struct record *record,
                  struct digests *digests, struct error *why)
{
    for (size_t i = 0; i < record->inputs.count; i++) {
        const struct record_file *file = &record->inputs.items[i];
        SCOPED_FREE char *path = path_join(campaign->folder, file->path);
        struct digest digest;
        if (!digests_get(digests, path, false, &digest, why) ||
            strcmp(digest.sha256, file->sha256) != 0)
            return error_set(why, STATUS_INCOMPLETE, "its input %s changed during the launch",
                             file->path);
    }
    return true;
}

static void add_named(const struct launch_spec *spec, const char *word, size_t length,
                      struct words *paths)
{
    if (length == 0 || word[0] == '-' || paths->list.count == MOST_NAMED_WORDS)
        return;
    SCOPED_FREE char *path =
        path_join(spec->rank_spec.directory, arena_strndup(paths->arena, word, length));
    bool transient = path_below(spec->scope.out, path) || path_below("/proc", path) ||
                     path_below("/sys", path) || path_below("/dev/fd", path) ||
                     strncmp(path, "/dev/std", strlen("/dev/std")) == 0;
    if (!transient && !text_list_has(paths->list, path))
        words_add(paths, "%s", path);
}

/* Adds each path that `text` may hold as a shell line or as an option such as --deck=FILE. The
 * target of a ">" is left out. */
static void add_parts(const struct launch_spec *spec, const char *text, struct words *paths)
{
    static const char separators[] = " \t\n;|&()<>=,";
    while (*text) {
        size_t gap = strspn(text, separators);
        bool is_target = memchr(text, '>', gap) != NULL;
        text += gap;
        bool quoted = *text == '"' || *text == '\'';
        size_t length =
            quoted ? strcspn(text + 1, (char[]){*text, '\0'}) : strcspn(text, separators);
        if (!is_target)
            add_named(spec, text + quoted, length, paths);
        text += quoted + length;
        text += quoted && *text;
    }
}

struct named_files inputs_find_named(const struct launch_spec *spec, struct arena *arena)
{
    struct text_list command = spec->rank_spec.command;
    struct words paths = {.arena = arena};
    for (size_t i = 1; i < command.count; i++) {
        add_named(spec, command.items[i], strlen(command.items[i]), &paths);
        add_parts(spec, command.items[i], &paths);
    }
    struct named_files named = {paths.list,
                                arena_alloc(arena, paths.list.count, sizeof *named.before)};
    for (size_t i = 0; i < named.paths.count; i++)
        if (stat(named.paths.items[i], &named.before[i]) != 0)
            named.before[i] = (struct stat){0};
    return named;
}

bool file_was_written(const struct stat *before, const struct stat *after)
{
    return before->st_ino != after->st_ino || before->st_size != after->st_size ||
           before->st_ctim.tv_sec != after->st_ctim.tv_sec ||
           before->st_ctim.tv_nsec != after->st_ctim.tv_nsec;
}

static bool is_hashed(const struct record *record, const char *name, const char *sha256)
{
    for (size_t i = 0; i < record->file_count; i++)
        if (strcmp(record->files[i].sha256, sha256) == 0)
            return true;
    for (size_t i = 0; i < record->inputs.count; i++)
        if (strcmp(record->inputs.items[i].path, name) == 0)
            return true;
    return false;
}

void inputs_hash_named(const struct campaign *campaign, struct named_files named,
                       struct string_map *outputs, struct digests *digests, struct arena *arena,
                       struct record *record)
{
    struct record_files *files = &record->unlisted_inputs;
    files->items = arena_alloc(arena, named.paths.count, sizeof *files->items);
    for (size_t i = 0; i < named.paths.count; i++) {
        const char *path = named.paths.items[i];
        struct stat after;
        if (stat(path, &after) != 0 || !S_ISREG(after.st_mode))
            continue;
        if (file_was_written(&named.before[i], &after))
            string_map_add(outputs, path);
        if (after.st_size > MOST_UNLISTED_BYTES ||
            string_map_find(outputs, path) != STRING_MAP_NONE)
            continue;
        const char *name = inputs_record_name(campaign, path);
        struct digest digest;
        struct error ignored;
        if (digests_get_code(digests, path, false, &digest, &ignored) &&
            !is_hashed(record, name, digest.sha256))
            files->items[files->count++] =
                (struct record_file){.path = name, .sha256 = arena_strdup(arena, digest.sha256)};
    }
}
