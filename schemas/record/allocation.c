#include "schemas/record/allocation.h"

#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"

#include <string.h>

const char *const warning_kind_names[] = {"other", "busy", "drift", "cell", NULL};

static const char *const stop_reason_names[] = {"unknown",   "reps",     "decided",    "max_reps",
                                                "max_time",  "failures", "equal_arms", "deadline",
                                                "interrupt", NULL};

static const struct json_member stop_members[] = {
    MEMBER(cell_stop, cell, TEXT, REQUIRED),
    MEMBER(cell_stop, reps, INT, REQUIRED),
    MEMBER(cell_stop, launches, INT, REQUIRED),
    MEMBER(cell_stop, max_seconds, REAL, OPTIONAL),
    {0},
};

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
    MEMBER(allocation, warning_kinds, TEXTS, OPTIONAL),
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
    json_t *stops = json_struct_to_array(stop_members, allocation->stops, allocation->stop_count,
                                         sizeof *allocation->stops);
    for (size_t i = 0; i < allocation->stop_count; i++)
        json_object_set_new(json_array_get(stops, i), "reason",
                            json_string(stop_reason_names[allocation->stops[i].reason]));
    json_object_set_new(document, "stops", stops);
    return document;
}

static bool read_stops(const json_t *stops, const char *name, struct arena *arena,
                       struct allocation *allocation, struct error *error)
{
    allocation->stops = json_struct_from_array(stop_members, stops, sizeof *allocation->stops, name,
                                               arena, &allocation->stop_count, error);
    if (!allocation->stops)
        return false;
    for (size_t i = 0; i < allocation->stop_count; i++) {
        const json_t *word = json_object_get(json_array_get(stops, i), "reason");
        int reason = text_index(stop_reason_names, json_string_value(word));
        allocation->stops[i].reason = reason < 0 ? STOP_UNKNOWN : (enum stop_reason)reason;
    }
    return true;
}

enum warning_kind allocation_warning_kind(const struct allocation *allocation, size_t index)
{
    if (index < allocation->warning_kinds.count) {
        int kind = text_index(warning_kind_names, allocation->warning_kinds.items[index]);
        return kind < 0 ? WARNING_OTHER : (enum warning_kind)kind;
    }
    /* evenarm 0.1.0 recorded the text alone. */
    static const char busy[] = "the machine was busy";
    return strncmp(allocation->warnings.items[index], busy, strlen(busy)) == 0 ? WARNING_BUSY
                                                                               : WARNING_OTHER;
}

bool allocation_from_json(const json_t *document, const char *name, struct arena *arena,
                          struct allocation *allocation, struct error *error)
{
    *allocation = (struct allocation){0};
    return json_check_schema(document, ALLOCATION_SCHEMA, name, error) &&
           json_struct_from_json(allocation_members, document, name, arena, allocation, error) &&
           json_struct_from_json(machine_members, json_object_get(document, "machine"), name, arena,
                                 &allocation->machine, error) &&
           read_stops(json_object_get(document, "stops"), name, arena, allocation, error);
}

bool allocation_read(const char *path, struct arena *arena, struct allocation *allocation,
                     struct error *error)
{
    json_auto_t *document = json_read_file(path, 4 * MEBIBYTE, error);
    return document && allocation_from_json(document, path, arena, allocation, error);
}
