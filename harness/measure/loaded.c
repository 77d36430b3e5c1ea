#include "harness/measure/identity.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/sort.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct loaded_search {
    const struct loaded_query *query;
    bool *matched; /* for each pattern */
    struct words paths;
};

bool loaded_ask(struct environment *environment, const char *folder, struct error *error)
{
    environment_set(environment, "LD_DEBUG", "files");
    environment_set(environment, "LD_DEBUG_OUTPUT", "%s/process", folder);
    return folder_make(folder, error);
}

const char *loaded_parse_line(char *line, bool *is_program)
{
    static const char library[] = ":\tcalling init: ";
    static const char program[] = ":\ttransferring control: ";
    line[strcspn(line, "\n")] = '\0';
    const char *text = line + strspn(line, " 0123456789");
    *is_program = strncmp(text, program, strlen(program)) == 0;
    if (!*is_program && strncmp(text, library, strlen(library)) != 0)
        return NULL;
    text += strlen(*is_program ? program : library);
    return *text ? text : NULL;
}

bool loaded_matches(const char *pattern, const char *path)
{
    if (!strchr(pattern, '/'))
        return fnmatch(pattern, basename(path), 0) == 0;
    if (pattern[0] == '/')
        return fnmatch(pattern, path, 0) == 0;
    if (strncmp(pattern, "./", 2) == 0)
        pattern += 2;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(pattern, slash + 1, 0) == 0)
            return true;
    return false;
}

/* A library is matched under the name it was asked for and under its real one. */
static void consider(struct loaded_search *search, const char *name, bool is_program)
{
    const struct loaded_query *query = search->query;
    struct error ignored;
    SCOPED_FREE char *path =
        is_program ? environment_find_program(query->environment, name, query->directory, &ignored)
                   : path_join(query->directory, name);
    if (!path)
        return;
    SCOPED_FREE char *real = realpath(path, NULL);
    bool wanted = false;
    for (size_t i = 0; i < query->patterns.count; i++) {
        const char *pattern = query->patterns.items[i];
        if (loaded_matches(pattern, path) || (real && loaded_matches(pattern, real)))
            wanted = search->matched[i] = true;
    }
    const char *kept = real ? real : path;
    if (wanted && !text_list_has(search->paths.list, kept))
        words_add(&search->paths, "%s", kept);
}

static bool read_log(struct loaded_search *search, const char *name, struct error *error)
{
    SCOPED_FREE char *path = path_join(search->query->folder, name);
    FILE *log = fopen(path, "re");
    if (!log)
        return error_errno(error, STATUS_INCOMPLETE, "cannot read the loader's log %s", name);
    SCOPED_FREE char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, log) > 0) {
        bool is_program = false;
        const char *file = loaded_parse_line(line, &is_program);
        if (file)
            consider(search, file, is_program);
    }
    fclose(log);
    return true;
}

static bool read_logs(struct loaded_search *search, struct error *error)
{
    const struct loaded_query *query = search->query;
    DIR *folder = opendir(query->folder);
    if (!folder)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot read", query->folder);
    bool read = true;
    size_t logs = 0;
    for (const struct dirent *entry = readdir(folder); read && entry; entry = readdir(folder)) {
        if (entry->d_name[0] != '.') {
            read = read_log(search, entry->d_name, error);
            logs++;
        }
    }
    closedir(folder);
    for (size_t i = 0; read && i < query->patterns.count; i++)
        if (!search->matched[i])
            return error_set(error, STATUS_INCOMPLETE,
                             "it loaded no file that matches the identity pattern \"%s\"%s",
                             query->patterns.items[i],
                             logs ? "" : "; only programs linked dynamically with glibc can tell");
    return read;
}

bool loaded_find(const struct loaded_query *query, struct arena *arena, struct text_list *paths,
                 struct error *error)
{
    struct loaded_search search = {.query = query,
                                   .paths = {.arena = arena},
                                   .matched =
                                       arena_alloc(arena, query->patterns.count, sizeof(bool))};
    if (!read_logs(&search, error))
        return false;
    *paths = search.paths.list;
    if (paths->count)
        sort_texts(paths->items, paths->count);
    return true;
}
