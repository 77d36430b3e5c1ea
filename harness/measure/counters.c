#include "harness/measure/counters.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef EVENARM_HAVE_PAPI
#include <papi.h>
#endif

static const struct software_event {
    const char *event;
    const char *metric;
    uint64_t config;
    bool kernel_only; /* it would read zero for a user who may not count the kernel's part */
} software_events[] = {
    {"perf::TASK-CLOCK", "task_clock_seconds", PERF_COUNT_SW_TASK_CLOCK, false},
    {"perf::PAGE-FAULTS", "page_faults", PERF_COUNT_SW_PAGE_FAULTS, false},
    {"perf::CONTEXT-SWITCHES", "context_switches", PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"perf::CPU-MIGRATIONS", "cpu_migrations", PERF_COUNT_SW_CPU_MIGRATIONS, true},
};
#define SOFTWARE_COUNT ARRAY_COUNT(software_events)

static const struct {
    const char *event;
    const char *metric;
} usual_events[] = {
    {"PAPI_TOT_CYC", "cycles"},
    {"PAPI_TOT_INS", "instructions"},
    {"PAPI_BR_MSP", "branch_misses"},
};

/* PAPI, attached to another process. In a build without PAPI, nothing ever attaches. */
struct papi_counters {
    bool initialised;
    bool attached;
    int set;
};

#ifdef EVENARM_HAVE_PAPI

static void drop_set(struct papi_counters *hardware)
{
    PAPI_cleanup_eventset(hardware->set);
    PAPI_destroy_eventset(&hardware->set);
    hardware->attached = false;
}

/* Starts counting all of the events, in the process and its future descendants, or none of them. */
static bool papi_counters_attach(struct papi_counters *hardware, struct text_list events,
                                 pid_t process)
{
    if (!hardware->initialised && PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return false;
    hardware->initialised = true;
    hardware->set = PAPI_NULL;
    if (PAPI_create_eventset(&hardware->set) != PAPI_OK)
        return false;
    PAPI_option_t inherit = {.inherit = {.eventset = hardware->set, .inherit = PAPI_INHERIT_ALL}};
    /* Each step is checked: after a failed attach, PAPI would go on to count our own process. */
    bool attached = PAPI_assign_eventset_component(hardware->set, 0) == PAPI_OK &&
                    PAPI_set_opt(PAPI_INHERIT, &inherit) == PAPI_OK &&
                    PAPI_attach(hardware->set, (unsigned long)process) == PAPI_OK;
    for (size_t i = 0; attached && i < events.count; i++)
        attached = PAPI_add_named_event(hardware->set, events.items[i]) == PAPI_OK;
    hardware->attached = attached && PAPI_start(hardware->set) == PAPI_OK;
    if (!hardware->attached)
        drop_set(hardware);
    return hardware->attached;
}

/* Stops. True if `counts`, which may be NULL, now holds a count for each event. */
static bool papi_counters_detach(struct papi_counters *hardware, long long *counts)
{
    if (!hardware->attached)
        return false;
    bool stopped = PAPI_stop(hardware->set, counts) == PAPI_OK;
    drop_set(hardware);
    return stopped && counts;
}

static void papi_counters_release(struct papi_counters *hardware)
{
    papi_counters_detach(hardware, NULL);
    if (hardware->initialised)
        PAPI_shutdown();
}

#else

static bool papi_counters_attach(struct papi_counters *hardware, struct text_list events,
                                 pid_t process)
{
    (void)hardware;
    (void)events;
    (void)process;
    return false;
}

static bool papi_counters_detach(struct papi_counters *hardware, long long *counts)
{
    (void)hardware;
    (void)counts;
    return false;
}

static void papi_counters_release(struct papi_counters *hardware)
{
    (void)hardware;
}

#endif

struct event_counters {
    struct text_list available; /* the hardware events first */
    struct text_list missing;
    size_t hardware_count;
    struct papi_counters hardware;
    bool counted[SOFTWARE_COUNT];
    int descriptors[SOFTWARE_COUNT];
    struct arena arena;
};

static int open_software(const struct software_event *event, pid_t process)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = event->config,
                                         .disabled = 1,
                                         .inherit = 1,
                                         .enable_on_exec = 1};
    long opened = syscall(SYS_perf_event_open, &attributes, process, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (opened < 0 && !event->kernel_only) {
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        opened = syscall(SYS_perf_event_open, &attributes, process, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    return (int)opened;
}

static bool is_software(const char *event)
{
    for (size_t i = 0; i < SOFTWARE_COUNT; i++)
        if (strcmp(event, software_events[i].event) == 0)
            return true;
    return false;
}

static void probe_hardware(struct event_counters *counters, const char *event)
{
    struct text_list *available = &counters->available;
    /* Tried together with the events accepted so far, since they compete for registers. */
    available->items[available->count++] = event;
    if (papi_counters_attach(&counters->hardware, *available, getpid())) {
        papi_counters_detach(&counters->hardware, NULL);
        counters->hardware_count++;
    } else {
        available->items[--available->count] = NULL;
        counters->missing.items[counters->missing.count++] = event;
    }
}

static void probe_software(struct event_counters *counters, struct text_list events)
{
    bool all = events.count == 0 || counters->missing.count > 0;
    for (size_t i = 0; i < SOFTWARE_COUNT; i++) {
        const struct software_event *event = &software_events[i];
        counters->descriptors[i] = -1;
        if (!all && !text_list_has(events, event->event))
            continue;
        int descriptor = open_software(event, 0);
        counters->counted[i] = descriptor >= 0;
        struct text_list *list = descriptor >= 0 ? &counters->available : &counters->missing;
        list->items[list->count++] = event->event;
        if (descriptor >= 0)
            close(descriptor);
    }
}

struct event_counters *counters_create(struct text_list events)
{
    struct event_counters *counters = xcalloc(1, sizeof *counters);
    size_t room = events.count + ARRAY_COUNT(usual_events) + SOFTWARE_COUNT + 1;
    counters->available.items = arena_alloc(&counters->arena, room, sizeof(char *));
    counters->missing.items = arena_alloc(&counters->arena, room, sizeof(char *));
    for (size_t i = 0; events.count == 0 && i < ARRAY_COUNT(usual_events); i++)
        probe_hardware(counters, usual_events[i].event);
    for (size_t i = 0; i < events.count; i++)
        if (!is_software(events.items[i]))
            probe_hardware(counters, events.items[i]);
    probe_software(counters, events);
    return counters;
}

void counters_destroy(struct event_counters *counters)
{
    if (!counters)
        return;
    papi_counters_release(&counters->hardware);
    arena_release(&counters->arena);
    free(counters);
}

struct text_list counters_available(const struct event_counters *counters)
{
    return counters->available;
}

struct text_list counters_missing(const struct event_counters *counters)
{
    return counters->missing;
}

void counters_attach(struct event_counters *counters, pid_t child)
{
    for (size_t i = 0; i < SOFTWARE_COUNT; i++)
        if (counters->counted[i])
            counters->descriptors[i] = open_software(&software_events[i], child);
    struct text_list events = {counters->available.items, counters->hardware_count};
    if (events.count)
        papi_counters_attach(&counters->hardware, events, child);
}

/* PAPI_L2_DCM becomes papi_l2_dcm. */
static const char *metric_name(const char *event, struct arena *arena)
{
    for (size_t i = 0; i < ARRAY_COUNT(usual_events); i++)
        if (strcmp(event, usual_events[i].event) == 0)
            return usual_events[i].metric;
    char *name = arena_strdup(arena, event);
    for (char *next = name; *next; next++)
        *next = isalnum((unsigned char)*next) ? (char)tolower((unsigned char)*next) : '_';
    return name;
}

void counters_collect(struct event_counters *counters, struct metrics *metrics, struct arena *arena)
{
    long long *counts = arena_alloc(arena, counters->hardware_count, sizeof *counts);
    bool counted = papi_counters_detach(&counters->hardware, counts);
    for (size_t i = 0; counted && i < counters->hardware_count; i++) {
        const char *name = metric_name(counters->available.items[i], arena);
        metrics_set(metrics, metric_integer(name, counts[i], REDUCTION_SUM), arena);
    }
    for (size_t i = 0; i < SOFTWARE_COUNT; i++) {
        const struct software_event *event = &software_events[i];
        int64_t count = 0;
        if (counters->descriptors[i] < 0)
            continue;
        if (read(counters->descriptors[i], &count, sizeof count) == sizeof count)
            metrics_set(metrics,
                        event->config == PERF_COUNT_SW_TASK_CLOCK
                            ? metric_real(event->metric, (double)count / 1e9, REDUCTION_SUM)
                            : metric_integer(event->metric, count, REDUCTION_SUM),
                        arena);
        close(counters->descriptors[i]);
        counters->descriptors[i] = -1;
    }
}
