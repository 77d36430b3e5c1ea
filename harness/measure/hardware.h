/* PAPI, attached to another process. In a build without PAPI, nothing ever attaches. */
#ifndef EVENARM_HARNESS_MEASURE_HARDWARE_H
#define EVENARM_HARNESS_MEASURE_HARDWARE_H

#include "schemas/yaml/yaml.h"

#include <sys/types.h>

/* Start from `{0}`. */
struct hardware {
    bool initialised;
    bool attached;
    int set;
};

/* Starts counting all of the events, in the process and its future descendants, or none of them. */
bool hardware_attach(struct hardware *hardware, struct text_list events, pid_t process);

/* Stops. True if `counts`, which may be NULL, now holds a count for each event. */
bool hardware_detach(struct hardware *hardware, long long *counts);

void hardware_release(struct hardware *hardware);

#endif
