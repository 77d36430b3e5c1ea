#include "harness/measure/loaded.h"

#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct findings {
    const struct loaded_query *query;
    struct arena *arena;
    bool *matched; /* for each pattern */
    const char **paths;
    size_t count;
    size_t capacity;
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
    if (!strchr(pattern, '/')) {
        const char *slash = strrchr(path, '/');
        return fnmatch(pattern, slash ? slash + 1 : path, 0) == 0;
    }
    if (pattern[0] == '/')
        return fnmatch(pattern, path, 0) == 0;
    if (strncmp(pattern, "./", 2) == 0)
        pattern += 2;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(pattern, slash + 1, 0) == 0)
            return true;
    return false;
}

static bool keep_path(struct findings *findings, const char *path)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->paths[i], path) == 0)
            return true;
    const char *copy = arena_strdup(findings->arena, path);
    if (!copy || !ARRAY_RESERVE(findings->paths, findings->capacity, findings->count + 1))
        return false;
    findings->paths[findings->count++] = copy;
    return true;
}

/* A library is matched under the name it was asked for and under its real one. */
static bool consider(struct findings *findings, const char *name, bool is_program)
{
    const struct loaded_query *query = findings->query;
    struct error ignored;
    char *path =
        is_program ? environment_find_program(query->environment, name, query->directory, &ignored)
                   : path_join(query->directory, name);
    if (!path)
        return is_program;
    char *real = realpath(path, NULL);
    bool wanted = false;
    for (size_t i = 0; i < query->patterns.count; i++) {
        const char *pattern = query->patterns.items[i];
        if (loaded_matches(pattern, path) || (real && loaded_matches(pattern, real)))
            wanted = findings->matched[i] = true;
    }
    bool kept = !wanted || keep_path(findings, real ? real : path);
    free(real);
    free(path);
    return kept;
}

static bool read_log(struct findings *findings, const char *name, struct error *error)
{
    const char *path = arena_printf(findings->arena, "%s/%s", findings->query->folder, name);
    FILE *log = path ? fopen(path, "re") : NULL;
    if (!log)
        return error_errno(error, STATUS_INCOMPLETE, "cannot read the loader's log %s", name);
    char *line = NULL;
    size_t capacity = 0;
    bool read = true;
    while (read && getline(&line, &capacity, log) > 0) {
        bool is_program = false;
        const char *file = loaded_parse_line(line, &is_program);
        read = !file || consider(findings, file, is_program) || error_no_memory(error);
    }
    free(line);
    fclose(log);
    return read;
}

static bool read_logs(struct findings *findings, struct error *error)
{
    const struct loaded_query *query = findings->query;
    DIR *folder = opendir(query->folder);
    if (!folder)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot read", query->folder);
    bool read = true;
    size_t logs = 0;
    for (const struct dirent *entry = readdir(folder); read && entry; entry = readdir(folder)) {
        if (entry->d_name[0] != '.') {
            read = read_log(findings, entry->d_name, error);
            logs++;
        }
    }
    closedir(folder);
    for (size_t i = 0; read && i < query->patterns.count; i++)
        if (!findings->matched[i])
            return error_set(error, STATUS_INCOMPLETE,
                             "it loaded no file that matches the identity pattern \"%s\"%s",
                             query->patterns.items[i],
                             logs ? "" : "; only programs linked dynamically with glibc can tell");
    return read;
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

bool loaded_find(const struct loaded_query *query, struct arena *arena, struct text_list *paths,
                 struct error *error)
{
    struct findings findings = {.query = query,
                                .arena = arena,
                                .matched = arena_alloc(arena, query->patterns.count, sizeof(bool))};
    bool found = findings.matched ? read_logs(&findings, error) : error_no_memory(error);
    *paths = (struct text_list){arena_alloc(arena, findings.count + 1, sizeof(char *)), 0};
    found = found && (paths->items || error_no_memory(error));
    if (found && findings.count) {
        paths->count = findings.count;
        memcpy(paths->items, findings.paths, paths->count * sizeof *paths->items);
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    }
    free(findings.paths);
    return found;
}
