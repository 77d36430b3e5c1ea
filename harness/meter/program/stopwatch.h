/* A stopwatch notes when a child ends, even while the meter is writing a log or reading /proc. It
 * needs a thread, which is started only once the meter has such work to do. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_STOPWATCH_H
#define EVENARM_HARNESS_METER_PROGRAM_STOPWATCH_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

int64_t clock_nanoseconds(clockid_t clock);

/* Start from `{0}`. */
struct stopwatch {
    pid_t child;
    pthread_t thread;
    bool running;
    int64_t ended;
};

/* Does nothing if it is running already, or if no thread can be created. */
void stopwatch_start(struct stopwatch *stopwatch, pid_t child);

/* When the child ended, on CLOCK_MONOTONIC. Call it as soon as that is known, before the child is
 * reaped. */
int64_t stopwatch_stop(struct stopwatch *stopwatch);

#endif
