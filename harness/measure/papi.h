/* PAPI, attached to another process. In a build without PAPI, nothing ever attaches. */
#ifndef EVENARM_HARNESS_MEASURE_PAPI_H
#define EVENARM_HARNESS_MEASURE_PAPI_H

#include "schemas/util/text.h"

#include <sys/types.h>

/* Start from `{0}`. */
struct papi_counters {
    bool initialised;
    bool attached;
    int set;
};

/* Starts counting all of the events, in the process and its future descendants, or none of them. */
bool papi_counters_attach(struct papi_counters *hardware, struct text_list events, pid_t process);

/* Stops. True if `counts`, which may be NULL, now holds a count for each event. */
bool papi_counters_detach(struct papi_counters *hardware, long long *counts);

void papi_counters_release(struct papi_counters *hardware);

#endif
