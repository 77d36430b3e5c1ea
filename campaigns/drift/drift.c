/* The two sides of the drift study:
 *   drift work STEPS [KIB]    does a fixed amount of arithmetic, or of dependent loads from KIB of
 * data drift steps MILLIS [KIB]  prints the STEPS that take this much CPU time here drift load SEED
 * takes a share of its CPU that wanders between 0 and 30%, until killed
 */
#include <inttypes.h>
#include <stdbool.h>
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

struct line {
    _Alignas(64) uint64_t next;
};

/* Links the lines into one random cycle (Sattolo's shuffle), which no prefetcher can follow. */
static struct line *make_cycle(uint64_t kibibytes)
{
    uint64_t count = kibibytes * 1024 / sizeof(struct line);
    struct line *lines = aligned_alloc(sizeof *lines, count * sizeof *lines);
    if (!lines) {
        perror("drift");
        exit(3);
    }
    uint64_t state = 1;
    lines[0].next = 0;
    for (uint64_t i = 1; i < count; i++) {
        uint64_t other = (uint64_t)(uniform(&state) * (double)i);
        lines[i].next = lines[other].next;
        lines[other].next = i;
    }
    return lines;
}

/* Without `lines`, the work is arithmetic. */
static uint64_t work(uint64_t steps, const struct line *lines)
{
    uint64_t state = 1;
    for (uint64_t i = 0; lines && i < steps; i++)
        state = lines[state].next;
    for (uint64_t i = 0; !lines && i < steps; i++)
        state = next(state ^ (state >> 29U));
    return state;
}

static uint64_t steps_in(uint64_t milliseconds, const struct line *lines)
{
    for (uint64_t steps = 100000;; steps *= 2) {
        clock_t began = clock();
        volatile uint64_t kept = work(steps, lines);
        (void)kept;
        double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
        if (seconds > 0.1)
            return (uint64_t)((double)steps * 1e-3 * (double)milliseconds / seconds);
    }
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
    bool works = argc >= 3 && strcmp(argv[1], "work") == 0;
    if (argc < 3 || argc > 4 || (!works && strcmp(argv[1], "steps") != 0)) {
        fputs("usage: drift work STEPS [KIB] | drift steps MILLIS [KIB] | drift load SEED\n",
              stderr);
        return 2;
    }
    uint64_t amount = strtoull(argv[2], NULL, 10);
    uint64_t kibibytes = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
    struct line *lines = kibibytes ? make_cycle(kibibytes) : NULL;
    printf("%" PRIu64 "\n", works ? work(amount, lines) % 10 : steps_in(amount, lines));
    free(lines);
    return 0;
}
