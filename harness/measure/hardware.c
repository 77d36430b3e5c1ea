#include "harness/measure/hardware.h"

#ifdef EVENARM_HAVE_PAPI

#include <papi.h>

static void drop_set(struct hardware *hardware)
{
    PAPI_cleanup_eventset(hardware->set);
    PAPI_destroy_eventset(&hardware->set);
    hardware->attached = false;
}

bool hardware_attach(struct hardware *hardware, struct text_list events, pid_t process)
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

bool hardware_detach(struct hardware *hardware, long long *counts)
{
    if (!hardware->attached)
        return false;
    bool stopped = PAPI_stop(hardware->set, counts) == PAPI_OK;
    drop_set(hardware);
    return stopped && counts;
}

void hardware_release(struct hardware *hardware)
{
    hardware_detach(hardware, NULL);
    if (hardware->initialised)
        PAPI_shutdown();
    hardware->initialised = false;
}

#else

bool hardware_attach(struct hardware *hardware, struct text_list events, pid_t process)
{
    (void)hardware;
    (void)events;
    (void)process;
    return false;
}

bool hardware_detach(struct hardware *hardware, long long *counts)
{
    (void)hardware;
    (void)counts;
    return false;
}

void hardware_release(struct hardware *hardware)
{
    (void)hardware;
}

#endif
