/* Event counts of a child process and all its descendants. Hardware events go through PAPI. The
 * kernel's software events are opened directly, since PAPI cannot attach even those to another
 * process on a machine without hardware counters. */
#ifndef EVENARM_HARNESS_MEASURE_COUNTERS_H
#define EVENARM_HARNESS_MEASURE_COUNTERS_H

#include "schemas/util/arena.h"
#include "schemas/util/metric.h"
#include "schemas/util/text.h"

#include <sys/types.h>

struct event_counters;

/* Finds, by trying each, which of these PAPI events can be counted here; an empty list means
 * cycles, instructions and branch misses. If any cannot, the software events are counted too. The
 * names are borrowed. */
struct event_counters *counters_create(struct text_list events);
void counters_destroy(struct event_counters *counters);

/* The events that will be counted, and those asked for that will not. */
struct text_list counters_available(const struct event_counters *counters);
struct text_list counters_missing(const struct event_counters *counters);

/* Starts counting for a child that has not yet called exec. */
void counters_attach(struct event_counters *counters, pid_t child);

/* After the child has ended: adds a metric for each event that was counted, and detaches. */
void counters_collect(struct event_counters *counters, struct metrics *metrics,
                      struct arena *arena);

#endif
