/* Finds the earlier run that `reference.` names read, in a database. */
#include "collator/store/store.h"

#include <stdio.h>
#include <sys/stat.h>

/* Even to read it, SQLite creates files beside a database in write-ahead-log mode. The path may
 * come from an untrusted campaign, and evenarm never uses that mode, so the header is checked
 * first. */
static bool has_write_ahead_log(const char *path)
{
    enum {
        READ_VERSION_OFFSET = 19,
        WRITE_AHEAD_LOG = 2
    };
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool found = fseek(file, READ_VERSION_OFFSET, SEEK_SET) == 0 && fgetc(file) == WRITE_AHEAD_LOG;
    fclose(file);
    return found;
}

static struct dataset *load_path(const struct reference_request *request, struct error *error)
{
    struct stat status;
    if (stat(request->path, &status) == 0 && S_ISREG(status.st_mode) &&
        has_write_ahead_log(request->path)) {
        error_format(error, STATUS_BAD_INPUT, "%s: not a database as evenarm writes them",
                     request->path);
        return NULL;
    }
    struct store *store = store_open(request->path, STORE_PEEK, error);
    struct dataset *data =
        store ? store_load_earlier(store, request->name, request->before, error) : NULL;
    store_close(store);
    return data;
}

void store_load_reference(struct reference *reference, const struct reference_request *request)
{
    reference->data = request->path ? load_path(request, &reference->absence)
                                    : store_load_earlier(request->own, request->name,
                                                         request->before, &reference->absence);
}
