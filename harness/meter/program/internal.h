/* What the files of evenarm-meter share. The meter must outlive a failed allocation, to kill the
 * program, so it checks each one. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_INTERNAL_H
#define EVENARM_HARNESS_METER_PROGRAM_INTERNAL_H

#include "harness/meter/protocol.h"
#include "harness/process/tree.h"

/* sink.c: copies one output of a program from a pipe to a log. The log is made at the first byte,
 * so a quiet launch costs no file. It keeps the head and, since errors come last, a short tail. */

#define SINK_TAIL_BYTES 4096

struct sink {
    int reading; /* the pipe's ends; -1 when closed */
    int writing;
    const char *path;
    int log;
    int log_errno;
    int64_t head_bytes;
    int64_t printed;
    char tail[SINK_TAIL_BYTES]; /* the last of what followed the head */
    size_t tail_length;
};

/* An empty path gives a sink without a pipe. Call sink_close() even if this fails. */
bool sink_open(struct sink *sink, const char *path, int64_t head_bytes);

/* Does one non-blocking read from the pipe. False if it read nothing. */
bool sink_pump(struct sink *sink);

/* Drains the pipe, appends the tail and closes the log. */
void sink_close(struct sink *sink);

/* observer.c: watches a running program from outside: where its threads may run, whether they
 * outnumber their CPUs, and whether a process resets its peak memory (VmHWM). Tracing would miss
 * nothing, but would slow every fork and signal, and break sanitizers and debuggers. */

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

/* An observer without an inotify instance uses dnotify, which has no limit. That tells that a
 * process wrote to a file in its /proc folder, but not to which. */
void observer_begin(struct observer *observer, bool spares_inotify);

/* For a vfork() child, so that its watch is in place before the program's first instruction. */
void observer_watch_self(struct observer *observer);

/* Without inotify the child cannot watch itself, so call this as soon as it has started. */
void observer_watch_child(struct observer *observer, pid_t child);

/* Takes one sample, which counts for all the time since the last. `age` is the time since exec.
 * `stopped_runnable` counts the threads that were runnable when a turn's end stopped them. */
void observer_sample(struct observer *observer, int64_t age, int stopped_runnable);

void observer_take_events(struct observer *observer);

/* Notes one thread's affinity, and adds it to `all`. */
void observer_note_thread(struct observer *observer, pid_t thread, struct cpus *all);

/* Completes a reading that already holds the kernel's peak. Its groups are observer->groups. */
void observer_end(struct observer *observer, struct meter_reading *reading);

/* supervise.c: starts one program, times it, and kills every process that it leaves. */

/* The meter's state between programs. The process must be a subreaper, with `signals` blocked. */
struct supervisor {
    int socket;
    int signals;         /* a signalfd for SIGCHLD and the interrupts */
    struct cpus allowed; /* the meter's affinity when it started */
    struct observer observer;
};

struct measured_program {
    struct meter_spec spec;
    char **strings; /* indexed by enum meter_string */
    char **argv;
    char **env;
};

/* Returns once the program and everything that it started are gone. */
void supervise(struct supervisor *supervisor, const struct measured_program *program,
               struct meter_reading *reading);

#endif
