#include "harness/measure/gpus.h"

#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#include <string.h>

static const struct vendor {
    unsigned pci_id;
    const char *variable;
} vendors[] = {
    {0x10DE, "CUDA_VISIBLE_DEVICES"},
    {0x1002, "ROCR_VISIBLE_DEVICES"},
    {0x8086, "ZE_AFFINITY_MASK"},
};

/* AMD's runtimes apply all of these, one after another, and Slurm sets several to one list. */
static const char *const list_variables[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                             "HIP_VISIBLE_DEVICES",  "GPU_DEVICE_ORDINAL",
                                             "ZE_AFFINITY_MASK",     NULL};

enum {
    PCI_DISPLAY = 0x03,
    PCI_ACCELERATOR = 0x12,
    DEVICE_LIMIT = 256,
};

/* The GPUs of one vendor, in the order of their PCI addresses. */
struct devices {
    const char *variable;
    hwloc_obj_t items[DEVICE_LIMIT];
    int count;
};

struct gpu {
    const char *name;   /* as the vendor's variable lists it */
    hwloc_obj_t device; /* NULL if its place is unknown */
};

static const char *find_list_variable(const struct environment *environment)
{
    for (size_t i = 0; list_variables[i]; i++)
        if (environment_get(environment, list_variables[i]))
            return list_variables[i];
    return NULL;
}

const char *gpus_visible(const struct environment *environment)
{
    const char *variable = find_list_variable(environment);
    return variable ? environment_get(environment, variable) : NULL;
}

static uint64_t pci_address(const struct hwloc_obj *device)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
    return (uint64_t)pci->domain << 24U | (uint64_t)pci->bus << 16U | (uint64_t)pci->dev << 8U |
           pci->func;
}

/* Takes the first vendor that has any, so that an Intel processor's own graphics come last. */
static void find_devices(hwloc_topology_t topology, struct devices *devices)
{
    for (size_t i = 0; i < ARRAY_COUNT(vendors) && !devices->count; i++) {
        for (hwloc_obj_t device = hwloc_get_next_pcidev(topology, NULL); device;
             device = device->next_cousin) {
            unsigned kind = (unsigned)device->attr->pcidev.class_id >> 8U;
            if (device->attr->pcidev.vendor_id != vendors[i].pci_id ||
                devices->count == DEVICE_LIMIT)
                continue;
            if (kind != PCI_DISPLAY && kind != PCI_ACCELERATOR)
                continue;
            int at = devices->count++;
            for (; at > 0 && pci_address(devices->items[at - 1]) > pci_address(device); at--)
                devices->items[at] = devices->items[at - 1];
            devices->items[at] = device;
            devices->variable = vendors[i].variable;
        }
    }
}

static struct text_list split(const char *list, struct arena *arena)
{
    struct words items = {.arena = arena};
    while (list && *list) {
        int length = (int)strcspn(list, ",");
        words_add(&items, "%.*s", length, list);
        list += length + (list[length] != '\0');
    }
    return items.list;
}

/* Where Slurm hides other jobs' GPUs, it numbers the job's from 0, and lists their numbers on the
 * host in a variable of its own. */
static struct text_list host_numbers(struct text_list names, const struct environment *environment,
                                     struct arena *arena)
{
    const char *list = environment_get(environment, "SLURM_STEP_GPUS");
    struct text_list numbers =
        split(list ? list : environment_get(environment, "SLURM_JOB_GPUS"), arena);
    bool renumbered = numbers.count == names.count;
    for (size_t i = 0; renumbered && i < names.count; i++)
        renumbered = strcmp(names.items[i], arena_printf(arena, "%zu", i)) == 0;
    return renumbered ? numbers : names;
}

static int list_gpus(const struct devices *devices, const struct environment *environment,
                     struct arena *arena, struct gpu **gpus)
{
    const char *list = devices->variable ? environment_get(environment, devices->variable) : NULL;
    if (!list)
        list = gpus_visible(environment);
    struct words names = {.list = split(list, arena), .arena = arena};
    for (int i = 0; !list && i < devices->count; i++)
        words_add(&names, "%d", i);
    struct text_list numbers = host_numbers(names.list, environment, arena);
    *gpus = arena_alloc(arena, names.list.count, sizeof **gpus);
    for (size_t i = 0; i < names.list.count; i++) {
        int64_t number = 0;
        /* The runtimes end the list here. */
        if (names.list.items[i][0] == '-' || strcmp(names.list.items[i], "NoDevFiles") == 0)
            return (int)i;
        (*gpus)[i].name = names.list.items[i];
        if (number_parse_integer(numbers.items[i], &number) && number >= 0 &&
            number < devices->count)
            (*gpus)[i].device = devices->items[number];
    }
    return (int)names.list.count;
}

enum distance {
    SAME_DOMAIN,
    SAME_PACKAGE,
    FAR,
};

static bool holds_any(const struct hwloc_obj *object, const struct cpus *cpus)
{
    for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0;
         cpu = hwloc_bitmap_next(object->cpuset, cpu))
        if (cpus_has(cpus, (unsigned)cpu))
            return true;
    return false;
}

static enum distance distance_of(hwloc_topology_t topology, struct gpu gpu, const struct cpus *cpus)
{
    if (!gpu.device)
        return FAR;
    hwloc_obj_t domain = hwloc_get_non_io_ancestor_obj(topology, gpu.device);
    if (holds_any(domain, cpus))
        return SAME_DOMAIN;
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, domain);
    return package && holds_any(package, cpus) ? SAME_PACKAGE : FAR;
}

/* Ranks and GPUs are each repeated evenly to the length of the longer list, and the two lists are
 * matched one to one, nearest first. Every rank computes the same matching. */
static void put_own(hwloc_topology_t topology, struct gpu_request request, const struct gpu *gpus,
                    struct buffer *list, struct arena *arena)
{
    int64_t pairs = request.gpus > request.local_count ? request.gpus : request.local_count;
    bool *served = arena_alloc(arena, (size_t)pairs, sizeof *served);
    bool *taken = arena_alloc(arena, (size_t)pairs, sizeof *taken);
    for (enum distance reach = SAME_DOMAIN; reach <= FAR; reach++) {
        for (int64_t i = 0; i < pairs; i++) {
            int64_t rank = i * request.local_count / pairs;
            for (int64_t j = 0; j < pairs && !served[i]; j++) {
                struct gpu gpu = gpus[j * request.gpus / pairs];
                if (taken[j] || distance_of(topology, gpu, &request.cpus[rank]) > reach)
                    continue;
                served[i] = taken[j] = true;
                if (rank == request.local_rank)
                    buffer_printf(list, "%s%s", list->length ? "," : "", gpu.name);
            }
        }
    }
}

int gpus_choose(hwloc_topology_t topology, struct gpu_request request,
                struct environment *environment, struct arena *arena)
{
    struct devices devices = {.variable = NULL};
    struct gpu *gpus = NULL;
    find_devices(topology, &devices);
    int count = list_gpus(&devices, environment, arena, &gpus);
    if (count == 0)
        return 0;
    if (count < request.gpus)
        request.gpus = count;
    SCOPED(buffer_release) struct buffer list = {0};
    put_own(topology, request, gpus, &list, arena);
    const char *variable = devices.variable ? devices.variable : find_list_variable(environment);
    environment_apply(environment, list_variables);
    environment_set(environment, variable, "%s", buffer_text(&list));
    /* By default CUDA numbers the fastest GPU first. */
    if (!environment_get(environment, "CUDA_DEVICE_ORDER"))
        environment_set(environment, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    return request.gpus;
}
