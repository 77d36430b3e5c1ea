/* A manifest maps each path to [size, time, SHA-256]. A file is hashed again only if its time
 * differs. */
#include "harness/build/internal.h"

#include "harness/measure/digest.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

static json_int_t modified_at(const struct stat *status)
{
    return (json_int_t)status->st_mtim.tv_sec % 4000000000 * 1000000000 + status->st_mtim.tv_nsec;
}

static bool hash_file(const char *path, struct digest *digest, struct error *error)
{
    SCOPED(digests_release) struct digests once = {0};
    return digests_get(&once, path, false, digest, error);
}

static bool add_file(json_t *manifest, const char *tree, const char *name, struct error *error)
{
    /* JSON cannot hold a name that is not UTF-8. */
    if (json_object_get(manifest, name) || text_valid_length(name, strlen(name)) != strlen(name))
        return true;
    SCOPED_FREE char *path = path_join(tree, name);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct digest digest;
    if (!hash_file(path, &digest, error))
        return false;
    json_object_set_new(
        manifest, name,
        json_pack("[IIs]", (json_int_t)status.st_size, modified_at(&status), digest.sha256));
    return true;
}

static bool is_code(const FTSENT *entry)
{
    const char *suffix = strstr(entry->fts_name, ".so");
    return entry->fts_info == FTS_F &&
           ((entry->fts_statp->st_mode & S_IXUSR) || (suffix && (!suffix[3] || suffix[3] == '.')));
}

static bool add_code(json_t *manifest, char *tree, struct error *error)
{
    char *roots[] = {tree, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return error_errno(error, STATUS_INCOMPLETE, "%s: cannot read", tree);
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (strcmp(entry->fts_name, ".git") == 0)
            fts_set(walk, entry, FTS_SKIP);
        else if (is_code(entry))
            ok = add_file(manifest, tree, entry->fts_path + strlen(tree) + 1, error);
    }
    fts_close(walk);
    return ok;
}

bool manifest_write(const char *folder, const char *tracked, struct error *error)
{
    SCOPED_FREE char *tree = path_join(folder, BUILD_TREE);
    SCOPED_FREE char *path = path_join(folder, MANIFEST_FILE);
    json_auto_t *manifest = json_object();
    for (; *tracked; tracked += strlen(tracked) + 1)
        if (!add_file(manifest, tree, tracked, error))
            return false;
    return add_code(manifest, tree, error) &&
           json_write_file(path, json_incref(manifest), FILE_DURABLE, error);
}

static bool is_unchanged(const char *path, const json_t *entry)
{
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_size != json_integer_value(json_array_get(entry, 0)))
        return false;
    if (modified_at(&status) == json_integer_value(json_array_get(entry, 1)))
        return true;
    const char *sha256 = json_string_value(json_array_get(entry, 2));
    struct digest digest;
    struct error ignored;
    return sha256 && hash_file(path, &digest, &ignored) && strcmp(digest.sha256, sha256) == 0;
}

bool manifest_check(const char *folder, struct error *error)
{
    SCOPED_FREE char *path = path_join(folder, MANIFEST_FILE);
    json_auto_t *manifest = json_read_file(path, 1024 * MEBIBYTE, error);
    if (!manifest)
        return error_set(error, STATUS_INCOMPLETE, "%s holds no finished build", folder);
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (manifest, name, entry) {
        SCOPED_FREE char *file = string_format("%s/" BUILD_TREE "/%s", folder, name);
        if (!is_unchanged(file, entry))
            return error_set(error, STATUS_INCOMPLETE, "%s has changed since it was built", file);
    }
    return true;
}
