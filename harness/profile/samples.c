/* Turns perf's samples into named stacks. For each sample, `perf script` prints its period in
 * nanoseconds, a line "<tab>OFFSET (PATH)" for each frame from the innermost, and an empty line. */
#include "harness/profile/profile.h"

#include "harness/profile/sources.h"
#include "harness/symbols/code_kind.h"
#include "harness/symbols/symbols.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/text.h"

#include <string.h>

enum {
    MAX_FRAMES = 256
};

/* The compiler's and the system's headers, whose inlined code counts as its caller's. */
static const char *const system_sources[] = {"*/include/c++/*", "/usr/include/*", "*/lib/gcc/*",
                                             "*/lib/clang/*", NULL};

struct sampled_object {
    const char *path;
    const char *unnamed; /* the name of its code that has no symbol */
    bool is_runtime;
    bool is_mpi;
    struct symbols *symbols;
};

struct sampled_frame {
    struct sampled_object object;
    const struct source_frame *source;
};

struct sample_reader {
    struct string_map paths;
    struct sampled_object *objects; /* numbered as `paths` */
    size_t capacity;
    struct sources sources;
    struct sampled_frame frames[MAX_FRAMES]; /* of the current sample, innermost first */
    size_t depth;
    struct buffer callers;
    struct arena arena;
};

/* Two builds of a program often have different file names, so only a library is named. */
static struct sampled_object find_object(struct sample_reader *reader, const char *path)
{
    size_t known = reader->paths.count;
    size_t index = string_map_add(&reader->paths, path);
    if (index < known)
        return reader->objects[index];
    path = reader->paths.texts[index];
    const char *name = basename(path);
    const char *place = strstr(name, ".so") || *name == '[' ? name : "the program";
    if (text_ends_with(name, ".map") || strcmp(path, "//anon") == 0)
        place = "generated code";
    ARRAY_PUSH(reader->objects, known, reader->capacity,
               (struct sampled_object){
                   path, arena_printf(&reader->arena, PROFILE_UNNAMED "%s)", place),
                   code_is_runtime_object(name), code_is_mpi_object(name), symbols_create(path)});
    return reader->objects[index];
}

/* The kernel's frames are left out, so a function's time includes its system calls and page faults.
 */
static void add_frame(struct sample_reader *reader, char *line)
{
    char *rest;
    uint64_t offset = strtoull(line, &rest, 16);
    if (strncmp(rest, " (", 2) != 0 || !text_ends_with(rest, ")") || offset >> 63U ||
        strcmp(rest, " ([unknown])") == 0 || reader->depth == MAX_FRAMES)
        return;
    rest[strlen(rest) - 1] = '\0';
    struct sampled_object object = find_object(reader, rest + 2);
    const struct source_frame *source = symbols_find_offset(object.symbols, offset);
    for (; source && reader->depth < MAX_FRAMES; source = source->inlined_in)
        if (!source->inlined_in || !text_matches_any(system_sources, source->path, 0))
            reader->frames[reader->depth++] = (struct sampled_frame){object, source};
}

static bool is_mpi(const struct sampled_frame *frame)
{
    return frame->object.is_mpi || code_is_mpi_function(frame->source->function);
}

/* The outermost frame in MPI stands for all below it, and is named by its MPI function. */
static const char *name_frames(const struct sample_reader *reader, size_t index)
{
    const struct sampled_frame *frame = &reader->frames[index];
    if (!is_mpi(frame))
        return frame->source->function ? frame->source->function : frame->object.unnamed;
    for (size_t i = index + 1; i-- > 0;) {
        const char *name = reader->frames[i].source->function;
        if (text_matches_any((const char *[]){"MPI_[A-Z][a-z]*", "PMPI_[A-Z][a-z]*", NULL}, name,
                             0))
            return name + (*name == 'P');
    }
    return "(inside MPI)";
}

static void find_line(struct sample_reader *reader, size_t leaf, struct profile_stack *stack)
{
    for (size_t i = leaf; i < reader->depth; i++) {
        const struct sampled_frame *frame = &reader->frames[i];
        const struct source_frame *source = frame->source;
        if (frame->object.is_runtime || is_mpi(frame) ||
            text_matches_any(system_sources, source->path, 0))
            continue;
        if (source->path && source->line > 0) {
            stack->file = basename(source->path);
            stack->line = source->line;
            stack->line_hash =
                sources_hash_line(&reader->sources, source->path, source->line, frame->object.path);
        }
        return;
    }
}

/* The frames that start a process or a thread are left out. */
static void drop_startup(struct sample_reader *reader)
{
    for (size_t depth = reader->depth; depth > 0; depth--) {
        const struct sampled_frame *frame = &reader->frames[depth - 1];
        if (!frame->object.is_runtime && !text_equal(frame->source->function, "_start")) {
            reader->depth = depth;
            return;
        }
    }
}

static void add_sample(struct sample_reader *reader, double seconds, struct stack_table *table)
{
    struct profile_stack stack = {.function = "(unknown code)", .seconds = seconds};
    drop_startup(reader);
    buffer_clear(&reader->callers);
    for (size_t i = reader->depth; i-- > 0;) {
        stack.function = name_frames(reader, i);
        if (i == 0 || is_mpi(&reader->frames[i])) {
            stack.object =
                is_mpi(&reader->frames[i]) ? PROFILE_MPI : basename(reader->frames[i].object.path);
            find_line(reader, i, &stack);
            break;
        }
        buffer_printf(&reader->callers, "%s;", stack.function);
    }
    stack.callers = reader->callers.length ? reader->callers.data : NULL;
    stack_table_add(table, stack);
    reader->depth = 0;
}

void samples_read(char *text, double period_seconds, const char *directory,
                  struct stack_table *table)
{
    static const char lost_mark[] = "PERF_RECORD_LOST lost ";
    struct sample_reader reader = {.sources = {.directory = directory}};
    double seconds = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (*line == '\t') {
            add_frame(&reader, line);
            continue;
        }
        if (seconds > 0)
            add_sample(&reader, seconds, table);
        const char *lost = strstr(line, lost_mark);
        seconds = lost ? 0 : (double)strtoull(line, NULL, 10) / 1e9;
        if (lost)
            add_sample(&reader,
                       (double)strtoull(lost + strlen(lost_mark), NULL, 10) * period_seconds,
                       table);
    }
    for (size_t i = 0; i < reader.paths.count; i++)
        symbols_destroy(reader.objects[i].symbols);
    free(reader.objects);
    string_map_release(&reader.paths);
    sources_release(&reader.sources);
    buffer_release(&reader.callers);
    arena_release(&reader.arena);
}
