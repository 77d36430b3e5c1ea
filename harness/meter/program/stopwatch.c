#include "harness/meter/program/stopwatch.h"

#include <sys/wait.h>

int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void *await_child(void *context)
{
    struct stopwatch *stopwatch = context;
    siginfo_t info;
    if (waitid(P_PID, (id_t)stopwatch->child, &info, WEXITED | WNOWAIT) == 0)
        stopwatch->ended = clock_nanoseconds(CLOCK_MONOTONIC);
    return NULL;
}

void stopwatch_start(struct stopwatch *stopwatch, pid_t child)
{
    if (stopwatch->running || child <= 0)
        return;
    *stopwatch = (struct stopwatch){.child = child, .ended = INT64_MAX};
    stopwatch->running = pthread_create(&stopwatch->thread, NULL, await_child, stopwatch) == 0;
}

int64_t stopwatch_stop(struct stopwatch *stopwatch)
{
    int64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (!stopwatch->running)
        return now;
    pthread_join(stopwatch->thread, NULL);
    stopwatch->running = false;
    return stopwatch->ended < now ? stopwatch->ended : now;
}
