#include "schemas/record/allocation.h"

#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"

static const struct json_member allocation_members[] = {
    MEMBER(allocation, id, TEXT, REQUIRED),
    MEMBER(allocation, run, TEXT, REQUIRED),
    MEMBER(allocation, started, TEXT, OPTIONAL),
    MEMBER(allocation, finished, TEXT, OPTIONAL),
    MEMBER(allocation, version, TEXT, OPTIONAL),
    MEMBER(allocation, site, TEXT, OPTIONAL),
    MEMBER(allocation, job, TEXT, OPTIONAL),
    MEMBER(allocation, node_list, TEXT, OPTIONAL),
    MEMBER(allocation, counters, TEXTS, OPTIONAL),
    MEMBER(allocation, warnings, TEXTS, OPTIONAL),
    {0},
};

static const struct json_member machine_members[] = {
    MEMBER(machine, host, TEXT, OPTIONAL),
    MEMBER(machine, system, TEXT, OPTIONAL),
    MEMBER(machine, kernel, TEXT, OPTIONAL),
    MEMBER(machine, architecture, TEXT, OPTIONAL),
    MEMBER(machine, cpu, TEXT, OPTIONAL),
    MEMBER(machine, governor, TEXT, OPTIONAL),
    MEMBER(machine, boost, TEXT, OPTIONAL),
    MEMBER(machine, topology, TEXT, OPTIONAL),
    MEMBER(machine, cpus, TEXT, OPTIONAL),
    MEMBER(machine, packages, INT, OPTIONAL),
    MEMBER(machine, numa_nodes, INT, OPTIONAL),
    MEMBER(machine, cores, INT, OPTIONAL),
    MEMBER(machine, hardware_threads, INT, OPTIONAL),
    MEMBER(machine, memory_bytes, INT64, OPTIONAL),
    MEMBER(machine, mpi, TEXT, OPTIONAL),
    MEMBER(machine, modules, TEXTS, OPTIONAL),
    MEMBER(machine, load, REAL, ALWAYS),
    {0},
};

json_t *allocation_to_json(const struct allocation *allocation)
{
    json_t *document = json_struct_to_json(ALLOCATION_SCHEMA, allocation_members, allocation);
    json_t *machine = json_struct_to_json(NULL, machine_members, &allocation->machine);
    json_object_set_new(document, "machine", machine);
    return document;
}

bool allocation_from_json(const json_t *document, const char *name, struct arena *arena,
                          struct allocation *allocation, struct error *error)
{
    *allocation = (struct allocation){0};
    return json_check_schema(document, ALLOCATION_SCHEMA, name, error) &&
           json_struct_from_json(allocation_members, document, name, arena, allocation, error) &&
           json_struct_from_json(machine_members, json_object_get(document, "machine"), name, arena,
                                 &allocation->machine, error);
}

bool allocation_read(const char *path, struct arena *arena, struct allocation *allocation,
                     struct error *error)
{
    json_auto_t *document = json_read_file(path, 4 * MEBIBYTE, error);
    return document && allocation_from_json(document, path, arena, allocation, error);
}
