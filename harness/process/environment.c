#include "harness/process/environment.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The index of the variable that `text` ("NAME" or "NAME=value") names; the count if unset. */
static size_t index_of(const struct environment *environment, const char *text)
{
    size_t length = strcspn(text, "=");
    size_t i = 0;
    while (i < environment->count && (strncmp(environment->items[i], text, length) != 0 ||
                                      environment->items[i][length] != '='))
        i++;
    return i;
}

/* Takes over `entry`. An index that equals the count appends it. */
static void put(struct environment *environment, char *entry, size_t index)
{
    ARRAY_RESERVE(environment->items, environment->capacity, environment->count + 2);
    if (index < environment->count)
        free(environment->items[index]);
    else
        environment->items[++environment->count] = NULL;
    environment->items[index] = entry;
}

static void drop(struct environment *environment, const char *name)
{
    size_t index = index_of(environment, name);
    if (index == environment->count)
        return;
    free(environment->items[index]);
    memmove(&environment->items[index], &environment->items[index + 1],
            (environment->count-- - index) * sizeof *environment->items);
}

void environment_apply(struct environment *environment, const char *const *changes)
{
    for (size_t i = 0; changes && changes[i]; i++) {
        if (strchr(changes[i], '='))
            put(environment, xstrdup(changes[i]), index_of(environment, changes[i]));
        else
            drop(environment, changes[i]);
    }
}

void environment_inherit(struct environment *environment)
{
    /* Appended without a search, since this is done for every launch. */
    for (char **entry = environ; entry && *entry; entry++)
        if (strchr(*entry, '='))
            put(environment, xstrdup(*entry), environment->count);
}

void environment_set(struct environment *environment, const char *name, const char *format, ...)
{
    struct buffer entry = {0};
    buffer_puts(&entry, name);
    buffer_putc(&entry, '=');
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&entry, format, arguments);
    va_end(arguments);
    put(environment, buffer_take(&entry), index_of(environment, name));
}

void environment_append(struct environment *environment, const char *name, const char *item)
{
    const char *old = environment_get(environment, name);
    SCOPED_FREE char *list = old && *old ? string_format("%s:%s", old, item) : xstrdup(item);
    environment_set(environment, name, "%s", list);
}

const char *environment_get(const struct environment *environment, const char *name)
{
    size_t index = index_of(environment, name);
    return index < environment->count ? environment->items[index] + strlen(name) + 1 : NULL;
}

void environment_release(struct environment *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        free(environment->items[i]);
    free(environment->items);
    *environment = (struct environment){0};
}

/* Sets errno when it returns false. */
static bool is_program(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *search_path(const char *search, const char *name, const char *folder,
                         struct error *error)
{
    SCOPED(buffer_release) struct buffer path = {0};
    for (const char *entry = search; entry;) {
        size_t length = strcspn(entry, ":");
        buffer_clear(&path);
        if (entry[0] != '/')
            buffer_printf(&path, "%s/", folder);
        buffer_printf(&path, "%.*s/%s", (int)length, entry, name);
        if (is_program(path.data))
            return buffer_take(&path);
        entry = entry[length] ? entry + length + 1 : NULL;
    }
    SCOPED_FREE char *local = path_join(folder, name);
    if (is_program(local))
        error_format(error, STATUS_BAD_INPUT, "\"%s\" is not on PATH; did you mean \"./%s\"?", name,
                     name);
    else
        error_format(error, STATUS_BAD_INPUT, "\"%s\" is not on PATH", name);
    return NULL;
}

static char *find_in(const char *search, const char *name, const char *folder, struct error *error)
{
    if (!strchr(name, '/'))
        return search_path(search ? search : "/usr/bin:/bin", name, folder, error);
    char *path = path_join(folder, strncmp(name, "./", 2) == 0 && name[2] != '/' ? name + 2 : name);
    if (is_program(path))
        return path;
    error_format_errno(error, STATUS_BAD_INPUT, "cannot run %s", path);
    free(path);
    return NULL;
}

char *environment_find_program(const struct environment *environment, const char *name,
                               const char *folder, struct error *error)
{
    const char *search = environment_get(environment, "PATH");
    if (folder && folder[0] == '/')
        return find_in(search, name, folder, error);
    SCOPED_FREE char *absolute = realpath(folder ? folder : ".", NULL);
    if (!absolute) {
        error_format_errno(error, STATUS_BAD_INPUT, "cannot work in %s", folder ? folder : ".");
        return NULL;
    }
    return find_in(search, name, absolute, error);
}
