#include "harness/measure/identity.h"

#include "harness/measure/world.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/sort.h"
#include "schemas/util/string_map.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct log_reader {
    const struct loaded_query *query;
    struct arena *arena;
    struct string_map seen; /* the names of the files so far */
    struct words libraries;
    struct words programs;
    const char *requested; /* what follows "file=" in the last line, if that was a request */
    struct words unmapped; /* requests of the starting process that no mapping followed */
    struct words suspects; /* the names of those that came from a program that then started */
};

const char *loaded_folder(const char *launch_folder, int rank, struct arena *arena)
{
    return arena_printf(arena, "%s/loaded-%06d", launch_folder, rank);
}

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

static void add_file(struct log_reader *reader, const char *name, bool is_program)
{
    const struct loaded_query *query = reader->query;
    SCOPED_FREE char *key = string_format("%d%s", is_program, name);
    size_t known = reader->seen.count;
    if (string_map_add(&reader->seen, key) < known || world_reporter_is_library(name))
        return;
    struct error ignored;
    SCOPED_FREE char *path =
        is_program ? environment_find_program(query->environment, name, query->directory, &ignored)
                   : path_join(query->directory, name);
    if (path)
        words_add(is_program ? &reader->programs : &reader->libraries, "%s", path);
}

/* The loader logs "file=NAME [0];  needed by PROGRAM [0]" for a preload or a linked library, and
 * "generating link map" once it has opened it. A program whose own library is missing does not
 * start, so what a started program asked for in vain is a preload. */
static void follow_requests(struct log_reader *reader, const char *line)
{
    static const char label[] = ":\tfile=";
    const char *text = strstr(line, label);
    if (reader->requested && (text || strstr(line, ":\tcalling init: "))) {
        if (!strstr(line, "];  generating link map"))
            words_add(&reader->unmapped, "%s", reader->requested);
        reader->requested = NULL;
    }
    if (text && strstr(text, "];  needed by "))
        reader->requested = arena_strdup(reader->arena, text + strlen(label));
}

static void note_start(struct log_reader *reader, const char *program)
{
    if (!reader->unmapped.list.count)
        return;
    SCOPED_FREE char *end = string_format(" [0];  needed by %s [0]\n", program);
    for (size_t i = 0; i < reader->unmapped.list.count; i++) {
        const char *request = reader->unmapped.list.items[i];
        if (text_ends_with(request, end))
            words_add(&reader->suspects, "%.*s", (int)(strlen(request) - strlen(end)), request);
    }
    reader->unmapped = (struct words){.arena = reader->arena};
}

static bool read_log(struct log_reader *reader, const char *name, struct error *error)
{
    SCOPED_FREE char *path = path_join(reader->query->folder, name);
    FILE *log = fopen(path, "re");
    if (!log)
        return error_errno(error, STATUS_INCOMPLETE, "cannot read the loader's log %s", name);
    SCOPED_FREE char *line = NULL;
    size_t capacity = 0;
    reader->requested = NULL;
    reader->unmapped = (struct words){.arena = reader->arena};
    while (getline(&line, &capacity, log) > 0) {
        follow_requests(reader, line);
        bool is_program = false;
        const char *file = loaded_parse_line(line, &is_program);
        if (file)
            add_file(reader, file, is_program);
        if (file && is_program)
            note_start(reader, file);
    }
    fclose(log);
    return true;
}

/* The loader maps nothing either for a library that it already has under another name. */
static bool is_other_name(const struct log_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->libraries.list.count; i++) {
        const char *library = reader->libraries.list.items[i];
        SCOPED_FREE char *folder = path_folder(library);
        SCOPED_FREE char *path =
            path_join(strchr(name, '/') ? reader->query->directory : folder, name);
        SCOPED_FREE char *real = realpath(path, NULL);
        SCOPED_FREE char *real_library = realpath(library, NULL);
        /* Under the same path, one process found it and another, in another folder, did not. */
        if (real && strcmp(path, library) != 0 && text_equal(real, real_library))
            return true;
    }
    return false;
}

static struct text_list sorted(struct words words)
{
    if (words.list.count)
        sort_texts(words.list.items, words.list.count);
    return words.list;
}

bool loaded_list(const struct loaded_query *query, struct arena *arena, struct loaded_files *files,
                 struct error *error)
{
    DIR *folder = opendir(query->folder);
    if (!folder)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot read", query->folder);
    SCOPED(arena_release) struct arena requests = {0};
    struct log_reader reader = {.query = query,
                                .arena = &requests,
                                .libraries.arena = arena,
                                .programs.arena = arena,
                                .suspects.arena = arena};
    bool read = true;
    for (const struct dirent *entry = readdir(folder); read && entry; entry = readdir(folder))
        read = entry->d_name[0] == '.' || read_log(&reader, entry->d_name, error);
    closedir(folder);
    string_map_release(&reader.seen);
    *files = (struct loaded_files){sorted(reader.libraries), sorted(reader.programs), NULL};
    for (size_t i = 0; !files->ignored_preload && i < reader.suspects.list.count; i++)
        if (!world_reporter_is_library(reader.suspects.list.items[i]) &&
            !is_other_name(&reader, reader.suspects.list.items[i]))
            files->ignored_preload = reader.suspects.list.items[i];
    return read;
}

/* A file is matched under the name it was asked for and under its real one. */
static bool add_matches(const char *pattern, struct text_list files, struct words *paths)
{
    bool matched = false;
    for (size_t i = 0; i < files.count; i++) {
        SCOPED_FREE char *real = realpath(files.items[i], NULL);
        const char *kept = real ? real : files.items[i];
        if (!loaded_matches(pattern, files.items[i]) && !loaded_matches(pattern, kept))
            continue;
        matched = true;
        if (!text_list_has(paths->list, kept))
            words_add(paths, "%s", kept);
    }
    return matched;
}

bool loaded_find(const struct loaded_query *query, struct arena *arena, struct text_list *paths,
                 struct error *error)
{
    struct loaded_files files;
    if (!loaded_list(query, arena, &files, error))
        return false;
    struct words found = {.arena = arena};
    for (size_t i = 0; i < query->patterns.count; i++) {
        const char *pattern = query->patterns.items[i];
        bool is_library = add_matches(pattern, files.libraries, &found);
        if (!add_matches(pattern, files.programs, &found) && !is_library)
            return error_set(
                error, STATUS_INCOMPLETE,
                "it loaded no file that matches the identity pattern \"%s\"%s", pattern,
                files.libraries.count ? ""
                                      : "; only programs linked dynamically with glibc can tell");
    }
    *paths = sorted(found);
    return true;
}
