#include "schemas/util/install_paths.h"
#include "schemas/util/alloc.h"

#include "schemas/util/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".yaml"

char *install_program(struct error *error)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        error_format_errno(error, STATUS_INCOMPLETE, "cannot find evenarm's own program");
    return program;
}

char *install_program_folder(struct error *error)
{
    SCOPED_FREE char *program = install_program(error);
    return program ? path_folder(program) : NULL;
}

char *install_find(const char *name)
{
    struct error ignored;
    SCOPED_FREE char *folder = install_program_folder(&ignored);
    if (!folder)
        return NULL;
    SCOPED_FREE char *path = string_format("%s/../share/evenarm/%s", folder, name);
    return realpath(path, NULL);
}

/* A folder that happens to share the name, such as last week's results, does not count. */
static bool is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

bool install_is_name(const char *word)
{
    return !strchr(word, '/') && !is_file(word);
}

static void list_names(const char *folder, struct buffer *names)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *suffix = strrchr(name, '.');
        if (suffix && !strcmp(suffix, SUFFIX))
            buffer_printf(names, "%s%.*s", names->length ? ", " : "", (int)(suffix - name), name);
        free(entries[i]);
    }
    free(entries);
}

char *install_find_named(const char *folder, const char *name, struct buffer *known)
{
    if (!folder)
        return NULL;
    char *path = string_format("%s/%s" SUFFIX, folder, name);
    if (is_file(path))
        return path;
    free(path);
    list_names(folder, known);
    return NULL;
}
