#include "harness/meter/program/pss.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TICK_BITS = 22,  /* a tick is 2^22 ns, about 4 ms */
    SUM_COUNT = 509, /* prime, so that the ticks of every period use all entries */
    SUM_BITS = 40,   /* an entry holds KiB in these low bits, and its tick's number above them */
    FILE_BYTES = SUM_COUNT * sizeof(uint64_t),
};

static _Atomic uint64_t *map_sums(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return NULL;
    void *sums = ftruncate(file, FILE_BYTES) == 0
                     ? mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    close(file);
    return sums == MAP_FAILED ? NULL : sums;
}

void pss_begin(struct pss_sampler *sampler, const char *path, int duty)
{
    *sampler = (struct pss_sampler){.sums = *path ? map_sums(path) : NULL, .due = INT64_MAX};
    sampler->duty = *path && !sampler->sums ? 0 : duty;
}

void pss_end(struct pss_sampler *sampler)
{
    if (sampler->sums)
        munmap((void *)sampler->sums, FILE_BYTES);
}

void pss_schedule(struct pss_sampler *sampler, int64_t now, int64_t period)
{
    int64_t step = INT64_C(1) << TICK_BITS;
    while (step < period)
        step *= 2;
    sampler->due = sampler->duty ? (now / step + 1) * step : INT64_MAX;
}

/* Returns the tick's sum so far. */
static uint64_t add_to_tick(_Atomic uint64_t *sums, uint64_t tick, uint64_t kibibytes)
{
    const uint64_t sum_mask = (UINT64_C(1) << SUM_BITS) - 1;
    _Atomic uint64_t *entry = &sums[tick % SUM_COUNT];
    uint64_t label = tick << SUM_BITS;
    uint64_t before = atomic_load(entry);
    uint64_t after = 0;
    do
        after = ((before & ~sum_mask) == label ? before : label) + kibibytes;
    while (!atomic_compare_exchange_weak(entry, &before, after));
    return after & sum_mask;
}

void pss_sample(struct pss_sampler *sampler, const struct pid_list *processes)
{
    int64_t sum = 0;
    for (size_t i = 0; i < processes->count; i++) {
        char text[512];
        if (!tree_read_file(processes->items[i], "smaps_rollup", text, sizeof text))
            continue;
        sum += tree_find_kibibytes(text, "\nPss:");
        int64_t resident = tree_find_kibibytes(text, "\nRss:") * 1024;
        if (resident > sampler->resident_bytes)
            sampler->resident_bytes = resident;
    }
    if (sampler->sums)
        sum =
            (int64_t)add_to_tick(sampler->sums, (uint64_t)sampler->due >> TICK_BITS, (uint64_t)sum);
    if (sum * 1024 > sampler->peak_bytes)
        sampler->peak_bytes = sum * 1024;
}
