#include "engine/runtime/thread_pool.h"

#include <omp.h>
#include <sched.h>
#include <time.h>

/* Measured in polls. */
static const struct backoff idle_backoff = {
    .yield_after = 1000, .sleep_after = 5000, .sleep_nanoseconds = 100000};

void backoff_wait(const struct backoff *backoff, double waited)
{
    if (waited > backoff->sleep_after) {
        nanosleep(&(struct timespec){.tv_nsec = backoff->sleep_nanoseconds}, NULL);
        return;
    }
    if (waited > backoff->yield_after)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Claims and runs a share of the remaining items; shares shrink as the round goes on. `task` is
 * read only after a successful claim, because the round then cannot end before this thread adds to
 * `done`. */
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
    for (double polls = 0; pool->working;) {
        if (take_share(pool, thread))
            polls = 0;
        else
            backoff_wait(&idle_backoff, ++polls);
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
    pool->done = 1;
    pool->items = (uint64_t)count << 32U | 1U;
    task(context, 0, 0);
    while (take_share(pool, 0))
        continue;
    for (double polls = 0; pool->done < count;)
        backoff_wait(&idle_backoff, ++polls);
}

struct team_work {
    struct thread_pool *teams;
    thread_pool_task *task;
    void *context;
};

/* Items are claimed in order, so a team has its leader before any worker. */
static void join_team(void *context, uint32_t item, uint32_t thread)
{
    const struct team_work *work = context;
    struct thread_pool *team = &work->teams[item % 2];
    if (item >= 2) {
        run_worker(team, thread);
        return;
    }
    work->task(work->context, item, thread);
    team->working = false;
}

void thread_pool_split(struct thread_pool *pool, uint64_t work, struct thread_pool teams[2],
                       thread_pool_task *task, void *context)
{
    uint32_t count = pool->threads > 2 ? pool->threads : 2;
    for (uint32_t i = 0; i < 2; i++) {
        teams[i].threads = (count + 1 - i) / 2;
        teams[i].working = teams[i].threads > 1;
    }
    thread_pool_each(pool, work, count, join_team, &(struct team_work){teams, task, context});
}
