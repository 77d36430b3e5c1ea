/* Reads the ledger files that the processes of one rank left. */
#include "harness/heap/heap.h"

#include "harness/heap/naming.h"
#include "harness/measure/programs.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_NAME "libevenarm-heap.so"
#define MAX_FILE_BYTES \
    (sizeof(struct ledger_file) + LEDGER_MAX_STACKS * sizeof(struct ledger_stack))

/* These start the user's programs or answer their questions, and are not measured themselves. */
static const char *const helpers[] = {"sh",  "dash",  "bash", "zsh",      "ksh",
                                      "env", "orted", "prte", "ldconfig", NULL};

struct rank_reader {
    const struct heap_query *query;
    struct arena *arena;
    struct site_namer namer;
    struct site_table table;
    struct string_map counted; /* the programs that left a file */
    int64_t peak;              /* of the largest process so far */
    int64_t second_peak;
    size_t process_count; /* without the helpers */
    const char *gap;
};

const char *heap_ask(struct environment *environment, struct arena *arena, struct error *error)
{
    SCOPED_FREE char *own_folder = install_program_folder(error);
    if (!own_folder)
        return NULL;
    const char *library = arena_printf(arena, "%s/../lib/evenarm/" LIBRARY_NAME, own_folder);
    if (access(library, R_OK) != 0) {
        error_format_errno(error, STATUS_INCOMPLETE, "the heap ledger needs %s", library);
        return NULL;
    }
    SCOPED_FREE char *parent = realpath(folder_temporary(), NULL);
    char *folder = parent ? arena_printf(arena, "%s/evenarm-heap-XXXXXX", parent) : NULL;
    if (!folder || !mkdtemp(folder)) {
        error_format_errno(error, STATUS_INCOMPLETE,
                           "cannot make the heap ledger's folder in %s; set TMPDIR",
                           folder_temporary());
        return NULL;
    }
    /* The loader splits LD_PRELOAD at these characters. */
    const char *link = arena_printf(arena, "%s/" LIBRARY_NAME, folder);
    if (strpbrk(library, " :") && symlink(library, link) == 0)
        library = link;
    const char *others = environment_get(environment, "LD_PRELOAD");
    environment_set(environment, "LD_PRELOAD", "%s",
                    others ? arena_printf(arena, "%s:%s", library, others) : library);
    environment_set(environment, LEDGER_FOLDER_VARIABLE, "%s", folder);
    /* Python's own pool would hide a table of small objects. */
    if (!environment_get(environment, "PYTHONMALLOC"))
        environment_set(environment, "PYTHONMALLOC", "malloc");
    /* UCX, below many MPI libraries, would overwrite the ledger's mmap() and sbrk() with its own.
     */
    environment_set(environment, "UCX_MEM_EVENTS", "no");
    /* A sanitized program then starts, so that its allocator is given as the cause of the gap. */
    environment_append(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return folder;
}

/* The program could write over the file, and could be killed while it updated the counts. */
static bool is_consistent(const struct ledger_file *file, size_t length)
{
    if (length < sizeof *file || file->stack_count > (length - sizeof *file) / sizeof *file->stacks)
        return false;
    if (file->object_count > LEDGER_MAX_OBJECTS || file->names[LEDGER_NAME_BYTES - 1] ||
        file->allocator[LEDGER_PATH_BYTES - 1])
        return false;
    for (uint32_t i = 0; i < file->object_count; i++)
        if (file->object_names[i] >= LEDGER_NAME_BYTES)
            return false;
    int64_t sum = 0;
    for (uint32_t i = 0; i < file->stack_count; i++) {
        int64_t bytes = ledger_bytes_at_peak(file, &file->stacks[i]);
        if (file->stacks[i].depth > LEDGER_DEPTH || bytes < 0 || bytes > file->stacks[i].most ||
            __builtin_add_overflow(sum, bytes, &sum))
            return false;
    }
    return sum == file->peak;
}

static const char *describe_fault(const struct ledger_file *file, struct arena *arena)
{
    const char *program = basename(file->names);
    switch ((enum ledger_fault)file->fault) {
    case LEDGER_SOUND:
        return NULL;
    case LEDGER_OWN_ALLOCATOR:
        return arena_printf(arena,
                            "%s brings its own allocator, in %s; measure a build that uses the C "
                            "library's malloc",
                            program, basename(file->allocator));
    case LEDGER_TOO_MANY_STACKS:
        return arena_printf(arena, "%s allocates from more than %d call stacks", program,
                            LEDGER_MAX_STACKS);
    case LEDGER_TOO_MANY_BLOCKS:
        return arena_printf(arena, "%s holds more than %d large blocks or %d mappings at once",
                            program, LEDGER_MAX_BLOCKS, LEDGER_MAX_MAPPINGS);
    case LEDGER_TOO_MANY_OBJECTS:
        return arena_printf(arena, "%s allocates from too many libraries", program);
    case LEDGER_NO_SPACE:
        break;
    }
    return "the ledger ran out of memory, or of space in TMPDIR";
}

/* Only the largest process gives `bytes`. The others' sites still get their `most_bytes`. */
static void add_process(struct rank_reader *reader, const struct ledger_file *file)
{
    reader->process_count++;
    bool is_largest = file->peak > reader->peak;
    int64_t lesser = is_largest ? reader->peak : file->peak;
    if (lesser > reader->second_peak)
        reader->second_peak = lesser;
    for (size_t i = 0; is_largest && i < reader->table.keys.count; i++)
        reader->table.sites[i].bytes = 0;
    if (is_largest)
        reader->peak = file->peak;
    for (uint32_t i = 0; i < file->stack_count; i++) {
        const struct ledger_stack *stack = &file->stacks[i];
        struct heap_site named = site_namer_name(&reader->namer, file, stack, reader->arena);
        struct heap_site *site = site_table_find(&reader->table, &named);
        site->bytes += is_largest ? ledger_bytes_at_peak(file, stack) : 0;
        /* The stacks of one site need not have held their most at one moment, so these are not
         * added. */
        int64_t most = stack->most > site->bytes ? stack->most : site->bytes;
        if (most > site->most_bytes)
            site->most_bytes = most;
    }
}

static void read_process(struct rank_reader *reader, const char *name)
{
    SCOPED_FREE char *path = path_join(reader->query->folder, name);
    size_t length = 0;
    struct error ignored;
    SCOPED_FREE struct ledger_file *file =
        (void *)file_read(path, MAX_FILE_BYTES, &length, &ignored);
    if (!file || !is_consistent(file, length)) {
        reader->gap = "a process ended in the middle of an allocation, or damaged its ledger";
        return;
    }
    string_map_add(&reader->counted, file->names);
    if (program_is_one_of(file->names, helpers))
        return;
    reader->gap = describe_fault(file, reader->arena);
    if (!reader->gap)
        add_process(reader, file);
}

static void read_processes(struct rank_reader *reader)
{
    struct dirent **entries = NULL;
    int count = scandir(reader->query->folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, LEDGER_FAILED_NAME) == 0)
            reader->gap = "a process could not make its ledger in TMPDIR";
        if (!reader->gap && strncmp(name, LEDGER_FILE_PREFIX, strlen(LEDGER_FILE_PREFIX)) == 0)
            read_process(reader, name);
        free(entries[i]);
    }
    free(entries);
}

static void check_counted(struct rank_reader *reader, const char *name)
{
    const struct heap_query *query = reader->query;
    struct error ignored;
    SCOPED_FREE char *found =
        environment_find_program(query->environment, name, query->directory, &ignored);
    SCOPED_FREE char *path = found ? realpath(found, NULL) : NULL;
    if (!path || !program_is_compiled(path) || program_is_one_of(path, helpers) ||
        string_map_find(&reader->counted, path) != STRING_MAP_NONE)
        return;
    reader->gap = arena_printf(reader->arena,
                               program_is_static(path)
                                   ? "%s is linked statically, so no library can be preloaded; "
                                     "link it dynamically"
                                   : "%s did not load the ledger's library; it must get evenarm's "
                                     "LD_PRELOAD and " LEDGER_FOLDER_VARIABLE,
                               basename(path));
}

static void check_executed(struct rank_reader *reader)
{
    SCOPED_FREE char *path = path_join(reader->query->folder, LEDGER_EXECUTED_NAME);
    size_t length = 0;
    struct error ignored;
    SCOPED_FREE char *names = file_read(path, 256 * MEBIBYTE, &length, &ignored);
    check_counted(reader, reader->query->program);
    for (size_t at = 0; names && at < length && !reader->gap; at += strlen(names + at) + 1)
        check_counted(reader, names + at);
}

static void add_warnings(const struct rank_reader *reader, struct record *report)
{
    struct words warnings = {.list = report->warnings, .arena = reader->arena};
    if (reader->second_peak > reader->peak / 10 && reader->second_peak > (int64_t)MEBIBYTE)
        words_add(&warnings, HEAP_WARNING "found several large processes in one rank; the rank's "
                                          "heap peak is that of the largest");
    const struct heap_site *site = heap_ledger_largest_own(&report->heap);
    if (site && site->object && !site->file)
        words_add(&warnings,
                  HEAP_WARNING "found no %s in %s; build it with -g, and do not strip it",
                  site->function ? "line numbers" : "symbols", site->object);
    report->warnings = warnings.list;
}

void heap_collect(const struct heap_query *query, struct record *report, struct arena *arena)
{
    struct rank_reader reader = {.query = query, .arena = arena};
    read_processes(&reader);
    if (!reader.gap)
        check_executed(&reader);
    if (!reader.gap && !reader.process_count)
        reader.gap = "no program other than a shell loaded the ledger's library";
    for (size_t i = 0; i < reader.table.keys.count; i++) {
        struct heap_site *site = &reader.table.sites[i];
        site->total_bytes = site->bytes;
        site->total_most_bytes = site->most_bytes;
    }
    report->heap = site_table_finish(&reader.table, arena);
    if (reader.gap)
        report->heap = (struct heap_ledger){.attempted = true, .gap = reader.gap};
    else
        report->per_rank->heap_peak_bytes = reader.peak;
    add_warnings(&reader, report);
    site_namer_release(&reader.namer);
    string_map_release(&reader.counted);
}
