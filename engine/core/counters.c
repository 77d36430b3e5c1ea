#include "engine/core/state.h"

const struct counter_event counter_events[COUNTER_COUNT] = {
    {"PAPI_TOT_CYC", CORE_METRIC_CYCLES, .hardware = true},
    {"PAPI_TOT_INS", CORE_METRIC_INSTRUCTIONS, .hardware = true},
    {"PAPI_BR_MSP", CORE_METRIC_BRANCH_MISSES, .hardware = true},
    {"perf::CACHE-MISSES", CORE_METRIC_CACHE_MISSES, .hardware = true},
    {"perf::TASK-CLOCK", CORE_METRIC_TASK_CLOCK_SECONDS, .hardware = false},
    {"perf::PAGE-FAULTS", CORE_METRIC_PAGE_FAULTS, .hardware = false},
};

#ifdef EVENARM_HAVE_PAPI

#include <omp.h>
#include <papi.h>
#include <pthread.h>

/* PAPI counts the thread that starts a set, so each thread has its own. */
struct thread_set {
    int set;
    bool added[COUNTER_COUNT];
    int64_t counts[COUNTER_COUNT];
};

static unsigned long thread_name(void)
{
    return (unsigned long)pthread_self();
}

static bool papi_ready(void)
{
    if (PAPI_is_initialized() == PAPI_NOT_INITED &&
        PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return false;
    return PAPI_thread_init(thread_name) == PAPI_OK;
}

/* PAPI tells whether a machine has an event only when the event is added. */
static void start_thread(struct thread_set *own)
{
    own->set = PAPI_NULL;
    if (PAPI_create_eventset(&own->set) != PAPI_OK)
        return;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        own->added[i] = PAPI_add_named_event(own->set, counter_events[i].name) == PAPI_OK;
    PAPI_start(own->set);
}

static void stop_thread(struct thread_set *own)
{
    long long values[COUNTER_COUNT] = {0};
    bool stopped = PAPI_stop(own->set, values) == PAPI_OK;
    for (size_t i = 0, next = 0; i < COUNTER_COUNT; i++)
        own->counts[i] = stopped && own->added[i] ? values[next++] : COUNTER_ABSENT;
    PAPI_cleanup_eventset(own->set);
    PAPI_destroy_eventset(&own->set);
}

bool counters_start(struct thread_counters *counters, struct world *world)
{
    if (!papi_ready())
        return true;
    if (!mem_block_zeroed(&world->tracker.scratch, &counters->threads,
                          world->pool.threads * sizeof(struct thread_set)))
        return false;
    struct thread_set *threads = counters->threads.data;
#pragma omp parallel num_threads(world->pool.threads)
#pragma omp critical(evenarm_papi)
    start_thread(&threads[omp_get_thread_num()]);
    return true;
}

void counters_stop(struct thread_counters *counters, struct world *world,
                   int64_t counts[COUNTER_COUNT])
{
    struct thread_set *threads = counters->threads.data;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        counts[i] = threads ? 0 : COUNTER_ABSENT;
    if (!threads)
        return;
#pragma omp parallel num_threads(world->pool.threads)
#pragma omp critical(evenarm_papi)
    stop_thread(&threads[omp_get_thread_num()]);
    for (uint32_t thread = 0; thread < world->pool.threads; thread++)
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            counts[i] = counts[i] < 0 || threads[thread].counts[i] < 0
                            ? COUNTER_ABSENT
                            : counts[i] + threads[thread].counts[i];
    mem_block_release(&world->tracker.scratch, &counters->threads);
}

#else

bool counters_start(struct thread_counters *counters, struct world *world)
{
    (void)counters;
    (void)world;
    return true;
}

void counters_stop(struct thread_counters *counters, struct world *world,
                   int64_t counts[COUNTER_COUNT])
{
    (void)counters;
    (void)world;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        counts[i] = COUNTER_ABSENT;
}

#endif
