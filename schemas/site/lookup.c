/* From what the user wrote after --site to a file. */
#include "schemas/site/site.h"

#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/text.h"

#include <stdlib.h>

static char *user_folder(void)
{
    const char *configuration = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (configuration && *configuration)
        return path_join(configuration, "evenarm/sites");
    return home ? path_join(home, ".config/evenarm/sites") : NULL;
}

/* For the caller to free. */
static char *find_named(const char *name, struct error *error)
{
    char *folders[] = {user_folder(), install_find("campaigns/sites")};
    struct buffer known = {0};
    char *found = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(folders); i++) {
        if (!found)
            found = install_find_named(folders[i], name, &known);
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
    if (!install_is_name(name))
        return load_file(name, error);
    char *path = find_named(name, error);
    struct site *site = path ? load_file(path, error) : NULL;
    free(path);
    return site;
}
