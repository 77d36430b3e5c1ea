#include "harness/bisect/fingerprint.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/sort.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct fingerprint {
    char *build;
    const char *key; /* the end of `build`, which differs between builds */
    int notifier;
    bool missed;
    const char **folders; /* by watch descriptor; NULL where there is none */
    size_t folder_count;
    size_t folder_capacity;
    struct string_map used; /* paths */
    struct arena arena;
};

static void watch_folder(struct fingerprint *fingerprint, const char *path)
{
    int watch = inotify_add_watch(fingerprint->notifier, path, IN_ACCESS | IN_CLOSE_NOWRITE);
    fingerprint->missed |= watch < 0;
    if (watch < 0)
        return;
    while (fingerprint->folder_count <= (size_t)watch)
        ARRAY_PUSH(fingerprint->folders, fingerprint->folder_count, fingerprint->folder_capacity,
                   NULL);
    fingerprint->folders[watch] = path;
}

struct fingerprint *fingerprint_create(const char *build)
{
    struct fingerprint *fingerprint = xcalloc(1, sizeof *fingerprint);
    fingerprint->build = arena_strdup(&fingerprint->arena, build);
    SCOPED_FREE char *entry = path_folder(build);
    SCOPED_FREE char *entries = path_folder(entry);
    fingerprint->key = fingerprint->build + strlen(entries);
    fingerprint->notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    /* The walk reads the folders, so they are watched only after it. */
    SCOPED(string_map_release) struct string_map folders = {0};
    FTS *walk = fts_open((char *[]){fingerprint->build, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    fingerprint->missed = !walk;
    for (FTSENT *found; walk && (found = fts_read(walk));) {
        fingerprint->missed |= found->fts_info == FTS_DNR || found->fts_info == FTS_ERR;
        if (found->fts_info == FTS_D && found->fts_level > 0)
            string_map_add(&folders, found->fts_path);
        /* Following a link gives no event, so every link counts as used. */
        if (found->fts_info == FTS_SL)
            string_map_add(&fingerprint->used, found->fts_path);
    }
    if (walk)
        fts_close(walk);
    for (size_t i = 0; i < folders.count; i++)
        watch_folder(fingerprint, arena_strdup(&fingerprint->arena, folders.texts[i]));
    return fingerprint;
}

void fingerprint_destroy(struct fingerprint *fingerprint)
{
    if (!fingerprint)
        return;
    if (fingerprint->notifier >= 0)
        close(fingerprint->notifier);
    free(fingerprint->folders);
    string_map_release(&fingerprint->used);
    arena_release(&fingerprint->arena);
    free(fingerprint);
}

/* False unless there were events, and none was lost. */
static bool read_events(struct fingerprint *fingerprint)
{
    _Alignas(struct inotify_event) char events[4096];
    bool any = false;
    for (ssize_t got; (got = read(fingerprint->notifier, events, sizeof events)) > 0;) {
        for (ssize_t offset = 0; offset < got;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + offset);
            if (event->mask & IN_Q_OVERFLOW)
                return false;
            const char *folder = fingerprint->folders[event->wd];
            SCOPED_FREE char *path = event->len ? path_join(folder, event->name) : NULL;
            string_map_add(&fingerprint->used, path ? path : folder);
            offset += (ssize_t)(sizeof *event + event->len);
            any = true;
        }
    }
    return any && !fingerprint->missed;
}

/* Every build's path has the same length, so overwriting the key moves nothing else. */
static void hide_key(const char *key, char *bytes, size_t length)
{
    size_t size = strlen(key);
    for (char *at = bytes; (at = memmem(at, length - (size_t)(at - bytes), key, size)); at += size)
        memset(at, '/', size);
}

static bool put_hash(struct buffer *text, const void *bytes, size_t length)
{
    struct digest digest;
    struct error ignored;
    bool hashed = digest_bytes(bytes, length, &digest, &ignored);
    buffer_printf(text, " %s", digest.sha256);
    return hashed;
}

static bool is_for_debuggers(const char *section)
{
    return strncmp(section, ".debug_", strlen(".debug_")) == 0 ||
           text_index(WORDS(".note.gnu.build-id", ".gnu_debuglink", ".symtab", ".strtab"),
                      section) >= 0;
}

/* False unless the file is ELF and ends with its table of sections, with no data appended. */
static bool put_sections(struct buffer *text, Elf *elf, const char *bytes, size_t length)
{
    GElf_Ehdr file;
    size_t names = 0;
    if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names) != 0 ||
        file.e_shoff + (size_t)file.e_shnum * file.e_shentsize != length ||
        file.e_phoff + (size_t)file.e_phnum * file.e_phentsize > length ||
        !put_hash(text, bytes + file.e_phoff, (size_t)file.e_phnum * file.e_phentsize))
        return false;
    buffer_printf(text, " %ju", (uintmax_t)file.e_entry);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            return false;
        if (header.sh_type == SHT_NOBITS || is_for_debuggers(name))
            continue;
        if (header.sh_offset > length || header.sh_size > length - header.sh_offset ||
            !put_hash(text, bytes + header.sh_offset, header.sh_size))
            return false;
    }
    return true;
}

static bool put_file(struct buffer *text, const char *key, const char *path, size_t length)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char *bytes =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    hide_key(key, bytes, length);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, length);
    bool hashed = put_sections(text, elf, bytes, length) || put_hash(text, bytes, length);
    elf_end(elf);
    munmap(bytes, length);
    return hashed;
}

static bool put_listing(struct buffer *text, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        buffer_printf(text, "/%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

static bool put_link(struct buffer *text, const char *key, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length < 0)
        return false;
    hide_key(key, target, (size_t)length);
    return put_hash(text, target, (size_t)length);
}

/* A file that is gone was the launch's own. */
static bool put_path(struct buffer *text, const struct fingerprint *fingerprint, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    buffer_printf(text, "\n%s", path + strlen(fingerprint->build));
    if (S_ISDIR(status.st_mode))
        return put_listing(text, path);
    if (S_ISLNK(status.st_mode))
        return put_link(text, fingerprint->key, path);
    return !S_ISREG(status.st_mode) || status.st_size == 0 ||
           put_file(text, fingerprint->key, path, (size_t)status.st_size);
}

bool fingerprint_take(struct fingerprint *fingerprint, struct digest *digest)
{
    if (!read_events(fingerprint))
        return false;
    size_t count = fingerprint->used.count;
    const char **paths = arena_alloc(&fingerprint->arena, count, sizeof *paths);
    memcpy(paths, fingerprint->used.texts, count * sizeof *paths);
    sort_texts(paths, count);
    SCOPED(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        if (!put_path(&text, fingerprint, paths[i]))
            return false;
    struct error ignored;
    return digest_bytes(buffer_text(&text), text.length, digest, &ignored);
}
