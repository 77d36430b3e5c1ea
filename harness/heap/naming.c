#include "harness/heap/naming.h"

#include "harness/measure/world.h"
#include "harness/symbols/code_kind.h"
#include "harness/symbols/symbols.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/text.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MAX_CALLERS = 3,
    MOST_ALLOC_MEM_FRAMES = 8, /* from the allocator to the caller of MPI_Alloc_mem */
};

static const char *const library_functions[] = {
    "std::*", "__gnu_cxx::*", "operator new*", "_start", "Eigen::*", "boost::container::*", NULL};

/* Matched without regard to case. */
static const char *const wrapper_functions[] = {
    "*alloc",     "*alloc_",     "*malloc*", "*calloc*",    "reallocate",
    "*realloc_*", "*memalign*",  "*strdup*", "*allocator*", "mem_*",
    "*memory::*", "PyDataMem_*", "_PyMem_*", "PyMem_*",     NULL};

/* These are wrappers only if they return a pointer. */
static const char *const pointer_wrapper_functions[] = {"*alloc*", NULL};

/* In any case, so that the Fortran names match. */
static const char *const alloc_mem_functions[] = {"*mpi_alloc_mem*", NULL};

struct code_object {
    const char *path;
    bool is_runtime; /* its frames are neither named nor kept as callers */
    bool is_mpi;
    struct symbols *symbols; /* NULL until a frame needs them */
};

static size_t object_index(uint64_t frame)
{
    return (size_t)(frame >> LEDGER_OFFSET_BITS);
}

/* The pointer is valid until the next call. NULL for generated code. */
static struct code_object *object_of(struct site_namer *namer, const struct ledger_file *file,
                                     uint64_t frame)
{
    if (object_index(frame) >= file->object_count)
        return NULL;
    size_t known = namer->paths.count;
    size_t index =
        string_map_add(&namer->paths, file->names + file->object_names[object_index(frame)]);
    const char *path = namer->paths.texts[index];
    if (index == known)
        ARRAY_PUSH(namer->objects, known, namer->capacity,
                   (struct code_object){.path = path,
                                        .is_runtime = code_is_runtime_object(basename(path)),
                                        .is_mpi = code_is_mpi_object(basename(path)) ||
                                                  world_reporter_is_library(path)});
    return &namer->objects[index];
}

static bool is_library_code(const struct source_frame *source)
{
    return text_matches_any(library_functions, source->function, 0) ||
           (source->path && strstr(source->path, "/include/c++/"));
}

static bool is_wrapper(const struct source_frame *source)
{
    if (source->returns_void_pointer && source->takes_number)
        return true;
    if (source->returns_pointer &&
        text_matches_any(pointer_wrapper_functions, source->function, FNM_CASEFOLD))
        return true;
    return text_matches_any(wrapper_functions, source->function, FNM_CASEFOLD);
}

/* The walk from a stack's innermost frame outwards. The texts belong to the namer. */
struct stack_walk {
    struct heap_site site;
    bool named; /* until then, `site` is the last wrapper so far */
    bool in_mpi;
    struct buffer callers;
    int caller_count;
};

static void visit(struct stack_walk *walk, const struct code_object *object, uint64_t offset,
                  const struct source_frame *source)
{
    if (is_library_code(source))
        return;
    bool has_line = source->function && source->path && source->line > 0;
    struct heap_site site = {.function = source->function,
                             .file = has_line ? basename(source->path) : NULL,
                             .line = has_line ? source->line : 0,
                             .object = basename(object->path),
                             .offset = source->function ? 0 : (int64_t)offset};
    if (!walk->named) {
        walk->site = site;
        walk->named = !is_wrapper(source) && (source->function || !walk->in_mpi);
    } else if (walk->caller_count < MAX_CALLERS && !walk->in_mpi) {
        if (site.function)
            site.object = NULL;
        SCOPED_FREE char *name = heap_site_name(&site);
        buffer_printf(&walk->callers, "%s%s", walk->caller_count++ ? " < " : "", name);
    }
}

/* The call is the instruction before the return address. */
static uint64_t call_offset(uint64_t frame)
{
    return (frame & ((UINT64_C(1) << LEDGER_OFFSET_BITS) - 1)) - 1;
}

static const struct source_frame *source_of(struct code_object *object, uint64_t frame)
{
    if (!object->symbols)
        object->symbols = symbols_create(object->path);
    return symbols_find(object->symbols, call_offset(frame));
}

/* MPI_Alloc_mem allocates for its caller. Returns the index of that frame, or else 0. */
static uint32_t skip_alloc_mem(struct site_namer *namer, const struct ledger_file *file,
                               const struct ledger_stack *stack)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i + 1 < stack->depth && i < MOST_ALLOC_MEM_FRAMES; i++) {
        struct code_object *object = object_of(namer, file, stack->frames[i]);
        if (object && object->is_mpi &&
            text_matches_any(alloc_mem_functions, source_of(object, stack->frames[i])->function,
                             FNM_CASEFOLD))
            first = i + 1;
    }
    return first;
}

/* A function of the program that MPI calls back allocates for the program. */
static bool is_in_mpi(struct site_namer *namer, const struct ledger_file *file,
                      const struct ledger_stack *stack, uint32_t first)
{
    for (uint32_t i = first; i < stack->depth; i++) {
        struct code_object *object = object_of(namer, file, stack->frames[i]);
        if (object && object->is_mpi)
            return true;
        if (!object || object_index(stack->frames[i]) != 0)
            continue;
        const struct source_frame *source = source_of(object, stack->frames[i]);
        if (code_is_mpi_function(source->function))
            return true;
        if (!is_library_code(source))
            return false;
    }
    return false;
}

static const char *keep(const char *text, struct arena *arena)
{
    return text ? arena_strdup(arena, text) : NULL;
}

/* Sites in MPI are many, and not the user's to change. So they keep no callers, and a frame without
 * a symbol is passed over. */
struct heap_site site_namer_name(struct site_namer *namer, const struct ledger_file *file,
                                 const struct ledger_stack *stack, struct arena *arena)
{
    uint32_t first = skip_alloc_mem(namer, file, stack);
    struct stack_walk walk = {.in_mpi = is_in_mpi(namer, file, stack, first)};
    int wanted_callers = walk.in_mpi ? 0 : MAX_CALLERS;
    for (uint32_t i = first;
         i < stack->depth && (!walk.named || walk.caller_count < wanted_callers); i++) {
        uint64_t frame = stack->frames[i];
        struct code_object *object = object_of(namer, file, frame);
        if (object && object->is_runtime && !walk.site.object)
            walk.site.object = basename(object->path);
        if (!object || object->is_runtime)
            continue;
        for (const struct source_frame *source = source_of(object, frame); source;
             source = source->inlined_in)
            visit(&walk, object, call_offset(frame), source);
    }
    struct heap_site site = walk.site;
    site.function = keep(site.function, arena);
    site.file = keep(site.file, arena);
    site.object = keep(site.object, arena);
    site.callers = keep(walk.callers.data, arena);
    site.in_mpi = walk.in_mpi;
    buffer_release(&walk.callers);
    return site;
}

void site_namer_release(struct site_namer *namer)
{
    for (size_t i = 0; i < namer->paths.count; i++)
        symbols_destroy(namer->objects[i].symbols);
    free(namer->objects);
    string_map_release(&namer->paths);
}
