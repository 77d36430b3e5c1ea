/* observer.c: watches a running program from outside: where its threads may run, whether they
 * outnumber their CPUs, and whether a process resets its peak memory (VmHWM). Tracing would miss
 * nothing, but would slow every fork and signal, and break sanitizers and debuggers. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_OBSERVER_H
#define EVENARM_HARNESS_METER_PROGRAM_OBSERVER_H

#include "harness/meter/protocol.h"
#include "harness/process/tree.h"

struct observed_thread {
    pid_t id;
    size_t group;
    int sample; /* the last one that saw it */
};

struct observed_process {
    pid_t id;
    int folder; /* /proc/PID, held open so that the kernel keeps the watched inode */
    int watch;
    int sample;
};

/* Each thread ever seen counts in exactly one group: that of its last affinity. */
struct observer {
    int notifier; /* polls as readable when a file in a watched folder is written */
    struct tree tree;
    struct pid_list thread_ids;

    struct observed_thread *threads;
    size_t thread_count, thread_capacity;
    struct observed_process *processes;
    size_t process_count, process_capacity;
    struct meter_group *groups;
    size_t group_count, group_capacity;

    int first_watch; /* set by observer_watch_self() */
    int samples;
    int64_t sampled_age; /* of the program, at the last sample */
    int64_t crowded_time;
    int64_t peak_bytes;
    bool reset;
    bool unwatched;
};

/* Observes the descendants of the calling process. */
void observer_init(struct observer *observer);
void observer_release(struct observer *observer);

void observer_begin(struct observer *observer);

/* For a vfork() child, so that its watch is in place before the program's first instruction. */
void observer_watch_self(struct observer *observer);

/* Takes one sample, which counts for all the time since the last. `age` is the time since exec. */
void observer_sample(struct observer *observer, int64_t age);

void observer_take_events(struct observer *observer);

/* Notes one thread's affinity, and adds it to `all`. */
void observer_note_thread(struct observer *observer, pid_t thread, struct cpus *all);

/* Completes a reading that already holds the kernel's peak. Its groups are observer->groups. */
void observer_end(struct observer *observer, struct meter_reading *reading);

#endif
