/* What evenarm and evenarm-meter say to each other over a socket. Both come from one build and run
 * on one host, so structures travel as they lie in memory.
 *
 *   meter    METER_GREETING
 *   evenarm  a meter_spec, then its strings
 *   meter    a pid_t: the held child's, or 0 if there is none    (only with `hold`)
 *   evenarm  one byte, to let it go                              (only for a held child)
 *   meter    a meter_reading, then its meter_groups
 *
 * The last four repeat. When evenarm closes the socket, the meter kills the program and exits.
 */
#ifndef EVENARM_HARNESS_METER_PROTOCOL_H
#define EVENARM_HARNESS_METER_PROTOCOL_H

#include "harness/meter/cpus.h"
#include "harness/meter/turn_protocol.h"

#include <stddef.h>
#include <stdint.h>

#define METER_GREETING "evenarm-meter " EVENARM_VERSION " protocol 1"

/* The NUL-ended strings that follow a meter_spec. The arguments and variables come next. */
enum meter_string {
    METER_PROGRAM,
    METER_FOLDER,
    METER_OUT_LOG, /* with both empty, the program gets the meter's own input and outputs */
    METER_ERR_LOG,
    METER_PSS_FILE, /* where a host's ranks add up their PSS; empty for a rank that is alone */
    METER_STRING_COUNT,
};

struct meter_spec {
    double timeout_seconds; /* 0 for none */
    double grace_seconds;   /* for a launcher, from SIGTERM to SIGKILL; 0 kills at once */
    int64_t log_bytes;      /* how much of each output's head is kept */
    int64_t output_bytes;   /* a program that prints more is stopped */
    struct cpus cpus;       /* the CPUs to pin it to; empty for no pinning */
    bool observe;           /* watch its threads and its memory while it runs */
    bool dense_pss;         /* sample PSS often, even if that slows the program */
    bool spares_inotify;    /* observe it without an inotify instance */
    bool hold;              /* wait before exec, so that counters can be attached */
    /* Where the program gets its turns; empty unless it is interleaved. Its wall time and its
     * timeout then count only those turns. */
    char turn_socket[TURN_SOCKET_NAME_BYTES];
    size_t argument_count;
    size_t variable_count;
    size_t string_bytes;
};

enum meter_end {
    METER_EXITED,      /* `code` is the exit code */
    METER_SIGNALLED,   /* the signal */
    METER_NOT_STARTED, /* an errno */
    METER_TIMED_OUT,
    METER_FLOODED, /* past `output_bytes` */
    METER_STOPPED, /* evenarm hung up, or the meter got an interrupt */
};

/* The threads that were last seen with one affinity. */
struct meter_group {
    struct cpus cpus;
    int threads;
};

#define METER_GROUP_LIMIT 1024

struct meter_reading {
    enum meter_end end;
    int code;
    int64_t wall_nanoseconds;
    int64_t user_microseconds;
    int64_t system_microseconds;
    int64_t peak_bytes; /* of the largest process */
    int64_t pss_bytes;  /* the largest sum over the host's ranks that it saw; 0 if never sampled */
    int64_t sampled_bytes; /* the largest resident size of one process in those samples */
    bool peak_reset;       /* VmHWM was reset, so the peak is only a lower bound */
    bool peak_unwatched;   /* a reset could have gone unseen */
    bool crowded;          /* most of the time, more threads wanted to run than had CPUs */
    bool left_running;     /* it ended well before some process that it had started */
    bool survivors;        /* some process outlived SIGKILL */
    int64_t printed[2];    /* bytes of standard output and error */
    int log_errno;         /* why a log could not be written */
    size_t group_count;
};

/* Both are false, with errno set, if the other side is gone. */
bool meter_send(int socket, const void *bytes, size_t length);
bool meter_receive(int socket, void *bytes, size_t length);

#endif
