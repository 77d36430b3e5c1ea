#include "harness/symbols/symbols.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* From the C++ runtime, whose header is not C. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

/* The code of one symbol, or of one compilation unit. */
struct code_range {
    uint64_t begin;
    uint64_t end;
    const char *name;
    Dwarf_Die unit;
};

/* Sorted by `begin`. elfutils would search symbols linearly, and finds units only through
 * .debug_aranges, which Clang does not write. */
struct code_ranges {
    struct code_range *items;
    size_t count;
    size_t capacity;
};

struct symbols {
    Dwfl *session;
    Elf *file; /* or NULL */
    struct code_ranges functions;
    struct code_ranges units;
    Dwarf_Addr bias; /* between the file's addresses and those of its debugging information */
    struct string_map addresses;       /* those looked up so far */
    const struct source_frame **found; /* numbered as `addresses` */
    size_t found_capacity;
    struct arena arena;
};

/* Of several names for one function, the same one is chosen in every build. */
static int compare_ranges(const void *first, const void *second)
{
    const struct code_range *left = first;
    const struct code_range *right = second;
    if (left->begin != right->begin)
        return left->begin < right->begin ? -1 : 1;
    return left->name ? strcmp(left->name, right->name) : 0;
}

static void sort_ranges(struct code_ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
}

static struct code_range *find_range(const struct code_ranges *ranges, uint64_t address)
{
    size_t low = 0;
    size_t high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

static void list_functions(struct code_ranges *functions, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
            ARRAY_PUSH(functions->items, functions->count, functions->capacity,
                       (struct code_range){address, address + symbol.st_size, .name = name});
    }
    sort_ranges(functions);
}

/* The linker leaves the ranges of discarded functions at address 0. */
static void list_units(struct symbols *symbols, Dwfl_Module *module)
{
    struct code_ranges *units = &symbols->units;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &symbols->bias));) {
        Dwarf_Addr base;
        Dwarf_Addr begin;
        Dwarf_Addr end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &begin, &end)) > 0;)
            if (begin && begin < end)
                ARRAY_PUSH(units->items, units->count, units->capacity,
                           (struct code_range){begin, end, .unit = *unit});
    }
    sort_ranges(units);
}

struct symbols *symbols_create(const char *path)
{
    /* The standard search would also ask a debuginfod server, from every rank. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    struct symbols *symbols = xcalloc(1, sizeof *symbols);
    symbols->session = alloc_check(dwfl_begin(&callbacks));
    Dwfl_Module *module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
    dwfl_report_end(symbols->session, NULL, NULL);
    if (module) {
        Dwarf_Addr ignored;
        symbols->file = dwfl_module_getelf(module, &ignored);
        list_functions(&symbols->functions, module);
        list_units(symbols, module);
    }
    return symbols;
}

void symbols_destroy(struct symbols *symbols)
{
    if (!symbols)
        return;
    dwfl_end(symbols->session);
    free(symbols->functions.items);
    free(symbols->units.items);
    free(symbols->found);
    string_map_release(&symbols->addresses);
    arena_release(&symbols->arena);
    free(symbols);
}

/* Copies "operator" and its sign or word, and returns what follows them. */
static const char *copy_operator(const char *text, struct buffer *name)
{
    size_t length = strlen("operator");
    if (strncmp(text + length, "()", 2) == 0)
        length += 2;
    else
        length += text[length] == ' ' ? strcspn(text + length, "(<")
                                      : strspn(text + length, "<>=!+-*/%&|^~[],");
    buffer_add(name, text, length);
    return text + length;
}

/* Keeps what stands outside brackets. A space there ends the return type, or precedes a qualifier
 * or a note such as "[clone .isra.0]". */
static char *shorten_signature(const char *text)
{
    struct buffer name = {0};
    int depth = 0;
    bool has_parameters = false;
    while (*text) {
        bool starts_word = !name.length || name.data[name.length - 1] == ':';
        if (!depth && starts_word && text_identifier_length(text) == strlen("operator") &&
            strncmp(text, "operator", strlen("operator")) == 0) {
            text = copy_operator(text, &name);
            continue;
        }
        char character = *text++;
        if (!depth && character == '{')
            buffer_puts(&name, "{lambda}");
        has_parameters |= !depth && character == '(' && !starts_word;
        depth += strchr("<([{", character) != NULL;
        if (depth) {
            depth -= strchr(">)]}", character) != NULL;
        } else if (character == ' ' && has_parameters) {
            text += strcspn(text, ":");
        } else if (character == ' ' && *text != '<') {
            buffer_clear(&name);
        } else if (character == ':' && *text == ':') {
            buffer_puts(&name, starts_word ? "" : "::");
            text++;
        } else if (character != ' ') {
            buffer_putc(&name, character);
        }
    }
    char *plain = xstrdup(buffer_text(&name));
    buffer_release(&name);
    return plain;
}

/* Compilers add suffixes such as ".constprop.0" to a function's copies. */
char *symbols_plain_name(const char *symbol)
{
    char *name = xstrndup(symbol, 1 + strcspn(symbol + (*symbol != '\0'), ".@"));
    int status;
    SCOPED_FREE char *signature =
        strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, &status) : NULL;
    if (!signature)
        return name;
    free(name);
    return shorten_signature(signature);
}

static const char *keep_name(struct symbols *symbols, const char *symbol)
{
    SCOPED_FREE char *name = symbol ? symbols_plain_name(symbol) : NULL;
    return name ? arena_strdup(&symbols->arena, name) : NULL;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Replaces an entry by its type, without typedefs and qualifiers. Returns its tag; 0 for void. */
static int follow_type(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), entry))
        return 0;
    return dwarf_peel_type(entry, entry) == 0 ? dwarf_tag(entry) : 0;
}

/* `symbol` is the one at the address, if the function was not inlined there. C++ gives a local
 * function its qualified name only in that symbol. */
static void describe_function(struct symbols *symbols, Dwarf_Die *function, const char *symbol,
                              struct source_frame *frame)
{
    const char *name = text_attribute(function, DW_AT_linkage_name);
    if (!name)
        name = symbol;
    if (!name || strncmp(name, "_Z", 2) != 0)
        name = text_attribute(function, DW_AT_name);
    frame->function = keep_name(symbols, name ? name : symbol);
    Dwarf_Die type = *function;
    frame->returns_pointer = follow_type(&type) == DW_TAG_pointer_type;
    frame->returns_void_pointer = frame->returns_pointer && follow_type(&type) == 0;
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
        type = child;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            frame->takes_number |= follow_type(&type) == DW_TAG_base_type;
    }
}

static struct source_frame *add_caller(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Die *inlined,
                                       struct source_frame *frame)
{
    struct source_frame *caller = arena_alloc(&symbols->arena, 1, sizeof *caller);
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
        caller->path = dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL);
    caller->line = (int)number_attribute(inlined, DW_AT_call_line);
    frame->inlined_in = caller;
    return caller;
}

enum {
    MAX_NESTING = 128
};

/* Finds the entries that hold an address, outermost first, and returns how many. Unlike
 * dwarf_getscopes(), it looks into entries that do not hold it themselves, because they may contain
 * functions that do: namespaces, Fortran's modules and procedures, and the classes of lambdas. */
static size_t find_scopes(Dwarf_Die *parent, Dwarf_Addr address, int nesting, Dwarf_Die *scopes)
{
    Dwarf_Die child;
    if (nesting == MAX_NESTING)
        return 0;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && dwarf_haspc(&child, address) > 0) {
            scopes[0] = child;
            return 1 + find_scopes(&child, address, nesting + 1, scopes + 1);
        }
        size_t count = tag == DW_TAG_inlined_subroutine
                           ? 0
                           : find_scopes(&child, address, nesting + 1, scopes);
        if (count)
            return count;
    }
    return 0;
}

static const struct source_frame *look_up(struct symbols *symbols, uint64_t address)
{
    struct source_frame *innermost = arena_alloc(&symbols->arena, 1, sizeof *innermost);
    const struct code_range *function = find_range(&symbols->functions, address);
    const char *symbol = function ? function->name : NULL;
    innermost->function = keep_name(symbols, symbol);
    address -= symbols->bias;
    struct code_range *range = find_range(&symbols->units, address);
    if (!range)
        return innermost;
    Dwarf_Line *line = dwarf_getsrc_die(&range->unit, address);
    if (line && dwarf_lineno(line, &innermost->line) == 0)
        innermost->path = dwarf_linesrc(line, NULL, NULL);
    Dwarf_Die scopes[MAX_NESTING];
    struct source_frame *frame = innermost;
    for (size_t i = find_scopes(&range->unit, address, 0, scopes); i-- > 0;) {
        describe_function(symbols, &scopes[i], i ? NULL : symbol, frame);
        if (i)
            frame = add_caller(symbols, &range->unit, &scopes[i], frame);
    }
    return innermost;
}

const struct source_frame *symbols_find(struct symbols *symbols, uint64_t address)
{
    char key[17];
    snprintf(key, sizeof key, "%" PRIx64, address);
    size_t known = symbols->addresses.count;
    size_t index = string_map_add(&symbols->addresses, key);
    if (index == known)
        ARRAY_PUSH(symbols->found, known, symbols->found_capacity, look_up(symbols, address));
    return symbols->found[index];
}

const struct source_frame *symbols_find_offset(struct symbols *symbols, uint64_t offset)
{
    GElf_Phdr segment;
    for (int i = 0; symbols->file && gelf_getphdr(symbols->file, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return symbols_find(symbols, offset - segment.p_offset + segment.p_vaddr);
    return symbols_find(symbols, offset);
}
