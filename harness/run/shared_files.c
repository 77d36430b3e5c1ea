#include "harness/run/shared_files.h"

#include "harness/run/watch.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    MOST_SUBFOLDERS = 2000 /* for each working directory; the shallowest come first */
};

struct shared_files {
    int notifier;
    bool missed;
    const char **folders; /* by watch descriptor; NULL where there is none */
    size_t folder_count;
    size_t folder_capacity;
    struct string_map written; /* paths */
    const char **writers;      /* the first arm that wrote each */
    size_t writer_capacity;
    struct string_map suspects; /* paths that two arms wrote before the repeat */
    bool repeating;
    struct arena arena;
};

/* A file that stays open, such as a log of evenarm's own output, gives none of these events. False
 * unless the folder is new to the watch. */
static bool watch_folder(struct shared_files *files, const char *path)
{
    int watch = inotify_add_watch(files->notifier, path,
                                  IN_ONLYDIR | IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO);
    if (watch < 0) {
        files->missed |= errno == ENOSPC || errno == EBADF;
        return false;
    }
    while (files->folder_count <= (size_t)watch)
        ARRAY_PUSH(files->folders, files->folder_count, files->folder_capacity, NULL);
    if (files->folders[watch])
        return false;
    files->folders[watch] = arena_strdup(&files->arena, path);
    return true;
}

/* Hidden folders are left out, since editors and git write in them at any time. */
static void watch_tree(struct shared_files *files, const char *root, const char *run_folder)
{
    struct words queue = {.arena = &files->arena};
    words_add(&queue, "%s", root);
    for (size_t i = 0; i < queue.list.count && i < MOST_SUBFOLDERS; i++) {
        const char *path = queue.list.items[i];
        DIR *folder = watch_folder(files, path) ? opendir(path) : NULL;
        if (!folder)
            continue;
        for (const struct dirent *entry; (entry = readdir(folder));) {
            bool may_be_folder =
                entry->d_type == DT_DIR || entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
            if (may_be_folder && entry->d_name[0] != '.' && strcmp(path, run_folder) != 0)
                words_add(&queue, "%s/%s", path, entry->d_name);
        }
        closedir(folder);
    }
}

/* Watches each folder that a word of the command names, or names a file in. */
static void watch_named(struct shared_files *files, const struct launch_spec *spec)
{
    struct text_list command = spec->rank_spec.command;
    for (size_t i = 1; i < command.count; i++) {
        char *rest = arena_strdup(&files->arena, command.items[i]);
        for (const char *word; (word = strsep(&rest, " \t\n;|&()<>=,\"'"));) {
            if (!strchr(word, '/') || strcmp(word, "/dev/null") == 0)
                continue;
            SCOPED_FREE char *path = path_join(spec->rank_spec.directory, word);
            SCOPED_FREE char *folder = path_folder(path);
            watch_folder(files, path);
            watch_folder(files, folder);
        }
    }
}

struct shared_files *shared_files_create(const struct launch_spec *specs, size_t count)
{
    struct shared_files *files = xcalloc(1, sizeof *files);
    files->notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    for (size_t i = 0; i < count; i++)
        watch_tree(files, specs[i].rank_spec.directory, specs[i].scope.out);
    for (size_t i = 0; i < count; i++)
        watch_named(files, &specs[i]);
    watch_folder(files, folder_temporary());
    return files;
}

void shared_files_destroy(struct shared_files *files)
{
    if (!files)
        return;
    if (files->notifier >= 0)
        close(files->notifier);
    free(files->folders);
    free(files->writers);
    string_map_release(&files->written);
    string_map_release(&files->suspects);
    arena_release(&files->arena);
    free(files);
}

static bool note_event(struct shared_files *files, const struct inotify_event *event,
                       const char *arm, struct error *why)
{
    files->missed |= (event->mask & IN_Q_OVERFLOW) != 0;
    if (!event->len)
        return true;
    const char *folder = files->folders[event->wd];
    /* Open MPI makes and removes this folder in every launch, and its jobs can share it. */
    if ((event->mask & IN_ISDIR) && strncmp(event->name, "ompi.", strlen("ompi.")) == 0)
        return true;
    SCOPED_FREE char *path = path_join(folder, event->name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISCHR(status.st_mode))
        return true;
    size_t known = files->written.count;
    size_t index = string_map_add(&files->written, path);
    if (index == known)
        ARRAY_PUSH(files->writers, known, files->writer_capacity, arm);
    if (files->writers[index] == arm)
        return true;
    if (!files->repeating)
        string_map_add(&files->suspects, path);
    return !files->repeating || string_map_find(&files->suspects, path) == STRING_MAP_NONE ||
           error_set(
               why, STATUS_INCOMPLETE,
               "it opens %s for writing, as arm \"%s\" does, so the two cannot be interleaved; "
               "give each arm a file or a directory of its own, or open it read-only",
               path, files->writers[index]);
}

bool shared_files_note(struct shared_files *files, const char *arm, struct error *why)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t got; (got = read(files->notifier, events, sizeof events)) > 0;) {
        for (ssize_t offset = 0; offset < got;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + offset);
            if (!note_event(files, event, arm, why))
                return false;
            offset += (ssize_t)(sizeof *event + event->len);
        }
    }
    return true;
}

bool shared_files_repeat(struct shared_files *files)
{
    string_map_release(&files->written);
    files->written = (struct string_map){0};
    files->repeating = files->suspects.count > 0;
    return files->repeating;
}

bool shared_files_missed_any(const struct shared_files *files)
{
    return files->missed;
}
