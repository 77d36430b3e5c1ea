#include "harness/measure/papi.h"

#ifdef EVENARM_HAVE_PAPI

#include <papi.h>

static void drop_set(struct papi_counters *hardware)
{
    PAPI_cleanup_eventset(hardware->set);
    PAPI_destroy_eventset(&hardware->set);
    hardware->attached = false;
}

bool papi_counters_attach(struct papi_counters *hardware, struct text_list events, pid_t process)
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

bool papi_counters_detach(struct papi_counters *hardware, long long *counts)
{
    if (!hardware->attached)
        return false;
    bool stopped = PAPI_stop(hardware->set, counts) == PAPI_OK;
    drop_set(hardware);
    return stopped && counts;
}

void papi_counters_release(struct papi_counters *hardware)
{
    papi_counters_detach(hardware, NULL);
    if (hardware->initialised)
        PAPI_shutdown();
    hardware->initialised = false;
}

#else

bool papi_counters_attach(struct papi_counters *hardware, struct text_list events, pid_t process)
{
    (void)hardware;
    (void)events;
    (void)process;
    return false;
}

bool papi_counters_detach(struct papi_counters *hardware, long long *counts)
{
    (void)hardware;
    (void)counts;
    return false;
}

void papi_counters_release(struct papi_counters *hardware)
{
    (void)hardware;
}

#endif
