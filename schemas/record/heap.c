#include "schemas/record/heap.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/json_struct.h"

#include <inttypes.h>

static const struct json_member ledger_members[] = {
    MEMBER(heap_ledger, gap, TEXT, OPTIONAL),
    {0},
};

static const struct json_member site_members[] = {
    MEMBER(heap_site, function, TEXT, OPTIONAL),
    MEMBER(heap_site, file, TEXT, OPTIONAL),
    MEMBER(heap_site, line, INT, OPTIONAL),
    MEMBER(heap_site, object, TEXT, OPTIONAL),
    MEMBER(heap_site, offset, INT64, OPTIONAL),
    MEMBER(heap_site, callers, TEXT, OPTIONAL),
    MEMBER(heap_site, in_mpi, BOOL, OPTIONAL),
    MEMBER(heap_site, bytes, INT64, REQUIRED),
    MEMBER(heap_site, total_bytes, INT64, REQUIRED),
    MEMBER(heap_site, most_bytes, INT64, REQUIRED),
    MEMBER(heap_site, total_most_bytes, INT64, REQUIRED),
    {0},
};

const struct heap_site *heap_ledger_largest_own(const struct heap_ledger *ledger)
{
    for (size_t i = 0; i < ledger->site_count; i++)
        if (!ledger->sites[i].in_mpi && (ledger->sites[i].function || ledger->sites[i].offset))
            return &ledger->sites[i];
    return NULL;
}

char *heap_site_name(const struct heap_site *site)
{
    if (!site->function && !site->object)
        return xstrdup("unknown code");
    if (!site->function && !site->offset)
        return xstrdup(site->object);
    if (!site->function)
        return string_format("%s+0x%" PRIx64, site->object, (uint64_t)site->offset);
    if (site->file)
        return string_format("%s (%s:%d)", site->function, site->file, site->line);
    if (site->object)
        return string_format("%s (%s)", site->function, site->object);
    return xstrdup(site->function);
}

/* Two builds of a program often have different file names, so a symbol stands without its object.
 */
char *heap_site_key(const struct heap_site *site)
{
    struct heap_site keyed = *site;
    if (keyed.function)
        keyed.object = NULL;
    SCOPED_FREE char *name = heap_site_name(&keyed);
    return string_format("%d %s < %s", site->in_mpi, name, site->callers ? site->callers : "");
}

void heap_ledger_to_json(const struct heap_ledger *ledger, json_t *record)
{
    if (!ledger->attempted)
        return;
    json_t *object = json_struct_to_json(NULL, ledger_members, ledger);
    json_object_set_new(object, "sites",
                        json_struct_to_array(site_members, ledger->sites, ledger->site_count,
                                             sizeof *ledger->sites));
    json_object_set_new(record, "heap", object);
}

bool heap_ledger_from_json(const json_t *record, const char *name, struct arena *arena,
                           struct heap_ledger *ledger, struct error *error)
{
    const json_t *object = json_object_get(record, "heap");
    *ledger = (struct heap_ledger){.attempted = object != NULL};
    if (!object)
        return true;
    if (!json_struct_from_json(ledger_members, object, name, arena, ledger, error))
        return false;
    ledger->sites =
        json_struct_from_array(site_members, json_object_get(object, "sites"),
                               sizeof *ledger->sites, name, arena, &ledger->site_count, error);
    if (!ledger->sites)
        return false;
    for (size_t i = 0; i < ledger->site_count; i++) {
        const struct heap_site *site = &ledger->sites[i];
        if (site->bytes < 0 || site->total_bytes < 0 || site->most_bytes < 0 ||
            site->total_most_bytes < 0)
            return error_at(error, (struct place){.file = name},
                            "the bytes of an allocation site cannot be negative");
    }
    return true;
}
