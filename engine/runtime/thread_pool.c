#include "engine/runtime/thread_pool.h"

#include <omp.h>
#include <sched.h>
#include <time.h>

enum {
    /* A waiting thread spins, then lets others run, then sleeps. */
    SPINS = 1000,
    YIELDS = 4000,
    NAP_NANOSECONDS = 100000,
};

static void wait_a_little(uint32_t *waited)
{
    if (*waited >= SPINS + YIELDS) {
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        return;
    }
    if (++*waited > SPINS)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Takes ever smaller shares of what is left. The task is read only after a share has been won, when
 * the round cannot end before this thread reports back. */
static bool take_share(struct thread_pool *pool, uint32_t thread)
{
    uint64_t items = atomic_load(&pool->items);
    uint32_t share = 0;
    do {
        uint32_t left = (uint32_t)(items >> 32U) - (uint32_t)items;
        if (left == 0)
            return false;
        share = (left - 1) / (2 * pool->threads) + 1;
    } while (!atomic_compare_exchange_weak(&pool->items, &items, items + share));
    for (uint32_t i = 0; i < share; i++)
        pool->task(pool->context, (uint32_t)items + i, thread);
    pool->done += share;
    return true;
}

static void run_worker(struct thread_pool *pool, uint32_t thread)
{
    for (uint32_t waited = 0; pool->working;) {
        if (take_share(pool, thread))
            waited = 0;
        else
            wait_a_little(&waited);
    }
}

bool thread_pool_run(struct thread_pool *pool, bool (*lead)(void *context), void *context)
{
    if (pool->threads == 1)
        return lead(context);
    bool result = false;
    pool->working = true;
#pragma omp parallel num_threads(pool->threads)
    {
        if (omp_get_thread_num() == 0) {
            result = lead(context);
            pool->working = false;
        }
        run_worker(pool, (uint32_t)omp_get_thread_num());
    }
    return result;
}

void thread_pool_each(struct thread_pool *pool, uint64_t work, uint32_t count,
                      thread_pool_task *task, void *context)
{
    if (count < 2 || work < THREAD_POOL_WORK_TO_SHARE || !pool->working) {
        for (uint32_t item = 0; item < count; item++)
            task(context, item, 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->done = 0;
    pool->items = (uint64_t)count << 32U;
    while (take_share(pool, 0))
        continue;
    for (uint32_t waited = 0; pool->done < count;)
        wait_a_little(&waited);
}
