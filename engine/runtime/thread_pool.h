/* The threads of one rank.
 *
 * An operation is one OpenMP region, in which the calling thread publishes rounds of tasks and all
 * threads claim them. A round ends when its tasks are done, without a barrier: over thousands of
 * short rounds, waiting for a thread that the kernel has descheduled would cost a hundred times the
 * work. */
#ifndef EVENARM_ENGINE_RUNTIME_THREAD_POOL_H
#define EVENARM_ENGINE_RUNTIME_THREAD_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    THREAD_POOL_WORK_TO_SHARE = 1024
};

/* How a polling loop waits: it spins at first, then yields the CPU, then sleeps between polls. The
 * two thresholds are in the unit in which the caller measures its wait. */
struct backoff {
    double yield_after;
    double sleep_after;
    long sleep_nanoseconds;
};

/* Call after each poll that found nothing. */
void backoff_wait(const struct backoff *backoff, double waited);

typedef void thread_pool_task(void *context, uint32_t item, uint32_t thread);

/* Starts as {0}, with `threads` set. */
struct thread_pool {
    uint32_t threads;
    char before[64];        /* idle threads poll what follows, so it has a cache line to itself */
    _Atomic uint64_t items; /* the round's count << 32 | the first that nobody has taken */
    _Atomic bool working;
    thread_pool_task *task;
    void *context;
    char between[64];
    _Atomic uint32_t done;
    char after[64];
};

/* Calls `lead` on this thread while the other threads wait for tasks, and returns its result. */
bool thread_pool_run(struct thread_pool *pool, bool (*lead)(void *context), void *context);

/* Calls `task` for each item in [0, count), and for item 0 on this thread. Other threads take part
 * if this is within thread_pool_run() and `work`, in terms touched, is at least
 * THREAD_POOL_WORK_TO_SHARE, which pays for sharing it. */
void thread_pool_each(struct thread_pool *pool, uint64_t work, uint32_t count,
                      thread_pool_task *task, void *context);

/* As thread_pool_each() for two items. Each may share its own tasks through its pool in `teams`,
 * which has half of the threads. */
void thread_pool_split(struct thread_pool *pool, uint64_t work, struct thread_pool teams[2],
                       thread_pool_task *task, void *context);

#endif
