/* The two sides of the drift study:
 *   drift work STEPS   does a fixed amount of arithmetic
 *   drift load SEED    takes a share of its CPU that wanders between 0 and 30%, until it is killed
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Short, so that every launch feels the share and not single bursts. */
#define PERIOD_SECONDS 1e-3
#define LARGEST_SHARE 0.3
#define LARGEST_STEP 0.003 /* in each period: about 5 points of share in a second */

static uint64_t next(uint64_t state)
{
    return state * 6364136223846793005U + 1442695040888963407U;
}

static double uniform(uint64_t *state)
{
    *state = next(*state);
    return (double)(*state >> 11U) * 0x1p-53;
}

static double now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(uint64_t steps)
{
    uint64_t state = 1;
    for (uint64_t i = 0; i < steps; i++)
        state = next(state ^ (state >> 29U));
    printf("%d\n", (int)(state % 10));
}

static _Noreturn void load(uint64_t seed)
{
    uint64_t state = next(next(seed));
    double share = LARGEST_SHARE * uniform(&state);
    for (;;) {
        double moved = share + LARGEST_STEP * (2 * uniform(&state) - 1);
        share = moved >= 0 && moved <= LARGEST_SHARE ? moved : share;
        for (double until = now() + share * PERIOD_SECONDS; now() < until;)
            continue;
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * (1 - share) * PERIOD_SECONDS)}, NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "load") == 0)
        load(strtoull(argv[2], NULL, 10));
    if (argc != 3 || strcmp(argv[1], "work") != 0) {
        fputs("usage: drift work STEPS | drift load SEED\n", stderr);
        return 2;
    }
    work(strtoull(argv[2], NULL, 10));
    return 0;
}
