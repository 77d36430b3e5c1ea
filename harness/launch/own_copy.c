#include "harness/launch/own_copy.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <dirent.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/statvfs.h>

#define FILE_LIMIT (1024 * MEBIBYTE)

struct listing {
    const char *loader;
    struct words libraries;
};

static int note_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct listing *listing = context;
    /* The program itself and the kernel's vDSO have no path. */
    if (!strchr(object->dlpi_name, '/'))
        return 0;
    words_add(&listing->libraries, "%s", object->dlpi_name);
    if (object->dlpi_addr == getauxval(AT_BASE))
        listing->loader = object->dlpi_name;
    return 0;
}

struct own_files own_copy_list(const char *program, struct arena *arena)
{
    struct listing listing = {.libraries.arena = arena};
    dl_iterate_phdr(note_object, &listing);
    return (struct own_files){program, listing.loader, listing.libraries.list};
}

static bool copy_into(const char *folder, const char *path, struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *bytes = file_read(path, FILE_LIMIT, &length, error);
    SCOPED_FREE char *copy = path_join(folder, basename(path));
    return bytes && file_write(copy, bytes, length, FILE_EXECUTABLE, error);
}

/* The libraries that evenarm preloads, which it looks for in ../lib/evenarm. */
static bool copy_preloads(const char *own_folder, const char *folder, struct error *error)
{
    SCOPED_FREE char *from = path_join(own_folder, "../lib/evenarm");
    SCOPED_FREE char *to = path_join(folder, "../lib/evenarm");
    DIR *listing = opendir(from);
    if (!listing)
        return true;
    bool copied = folder_make(to, error);
    for (const struct dirent *entry = readdir(listing); copied && entry; entry = readdir(listing)) {
        SCOPED_FREE char *path = path_join(from, entry->d_name);
        copied = !text_ends_with(path, ".so") || copy_into(to, path, error);
    }
    closedir(listing);
    return copied;
}

/* The program comes last, so that it is there only if all the files are. */
static bool copy_all(const struct own_files *files, const char *folder, struct error *error)
{
    if (!folder_make(folder, error))
        return false;
    for (size_t i = 0; i < files->libraries.count; i++)
        if (!copy_into(folder, files->libraries.items[i], error))
            return false;
    SCOPED_FREE char *own_folder = path_folder(files->program);
    SCOPED_FREE char *meter = path_join(own_folder, "evenarm-meter");
    return copy_preloads(own_folder, folder, error) && copy_into(folder, meter, error) &&
           copy_into(folder, files->program, error);
}

bool own_copy_can_run(const char *folder)
{
    struct statvfs mount;
    return statvfs(folder, &mount) != 0 || !(mount.f_flag & ST_NOEXEC);
}

bool own_copy_add_words(const struct own_files *files, const char *folder, struct words *argv,
                        struct error *error)
{
    SCOPED_FREE char *program = path_join(folder, basename(files->program));
    if (!file_exists(program) && !copy_all(files, folder, error))
        return false;
    if (files->loader) {
        words_add(argv, "%s/%s", folder, basename(files->loader));
        /* The loader gives these characters a meaning. $ORIGIN is the program's folder. */
        words_add_all(argv, WORDS("--library-path", strpbrk(folder, ":;$") ? "$ORIGIN" : folder));
    }
    words_add(argv, "%s", program);
    return true;
}
