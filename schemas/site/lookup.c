/* From what the user wrote after --site to a file. */
#include "schemas/site/site.h"

#include "schemas/base/array.h"
#include "schemas/base/file.h"
#include "schemas/base/shipped.h"
#include "schemas/base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".yaml"

static char *user_folder(void)
{
    const char *configuration = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (configuration && *configuration)
        return path_join(configuration, "evenarm/sites");
    return home ? path_join(home, ".config/evenarm/sites") : NULL;
}

/* A folder that happens to share a site's name, such as last week's results, is no site. */
static bool is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

static void list_sites(const char *folder, struct buffer *names)
{
    struct dirent **entries = NULL;
    int count = folder ? scandir(folder, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *suffix = strrchr(name, '.');
        if (suffix && !strcmp(suffix, SUFFIX))
            buffer_printf(names, "%s%.*s", names->length ? ", " : "", (int)(suffix - name), name);
        free(entries[i]);
    }
    free(entries);
}

/* For the caller to free. */
static char *find_named(const char *name, struct error *error)
{
    char *folders[] = {user_folder(), shipped_find("campaigns/sites")};
    struct buffer known = {0};
    char *found = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(folders); i++) {
        char *path = folders[i] ? string_format("%s/%s" SUFFIX, folders[i], name) : NULL;
        if (!found && path && is_file(path))
            found = path;
        else
            free(path);
        list_sites(folders[i], &known);
        free(folders[i]);
    }
    if (!found)
        error_format(error, STATUS_BAD_INPUT, "\"%s\" is neither a file nor a known site (%s)",
                     name, known.length ? buffer_text(&known) : "none is installed");
    buffer_release(&known);
    return found;
}

static struct site *load_file(const char *path, struct error *error)
{
    size_t length = 0;
    char *text = text_read(path, YAML_MAX_BYTES, &length, error);
    struct site *site = text ? site_parse(text, length, path, error) : NULL;
    free(text);
    return site;
}

struct site *site_load(const char *name, struct error *error)
{
    if (strchr(name, '/') || is_file(name))
        return load_file(name, error);
    char *path = find_named(name, error);
    struct site *site = path ? load_file(path, error) : NULL;
    free(path);
    return site;
}
