#include "collator/history/history.h"
#include "collator/stats/steps.h"
#include "schemas/util/random.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    MOST_RUNS = 100
};

enum noise {
    NOISE_NORMAL,
    NOISE_SPIKES,
    NOISE_TWO_LEVELS,
    NOISE_COARSE,
    NOISE_KINDS,
};

static double draw(enum noise noise, uint64_t *seed)
{
    double normal = sqrt(-2 * log(1 - random_unit(seed)));
    normal *= cos(2 * M_PI * random_unit(seed));
    if (noise == NOISE_COARSE)
        return 100 + round(normal / 2);
    double chance = noise == NOISE_SPIKES ? 0.1 : noise == NOISE_TWO_LEVELS ? 0.5 : 0;
    return 100 + 2 * normal + (random_unit(seed) < chance ? 40 : 0);
}

static int count_steps(const double *values, size_t count, bool *starts)
{
    int steps = 0;
    steps_find(values, count, HISTORY_ALPHA, starts);
    for (size_t i = 0; i < count; i++)
        steps += starts[i];
    return steps;
}

Test(steps, at_most_5_percent_of_flat_series_get_one)
{
    enum {
        SERIES = 400
    };
    const size_t lengths[] = {8, 12, 30, MOST_RUNS};
    uint64_t seed = 19;
    for (int noise = 0; noise < NOISE_KINDS; noise++) {
        for (size_t i = 0; i < 4; i++) {
            int flagged = 0;
            for (int series = 0; series < SERIES; series++) {
                double values[MOST_RUNS];
                bool starts[MOST_RUNS] = {0};
                for (size_t run = 0; run < lengths[i]; run++)
                    values[run] = draw((enum noise)noise, &seed);
                flagged += count_steps(values, lengths[i], starts) > 0;
            }
            cr_log_info("noise %d, %zu runs: %d of %d", noise, lengths[i], flagged, SERIES);
            cr_expect_leq(flagged, SERIES / 20);
        }
    }
}

Test(steps, a_step_of_10_percent_is_found_at_its_run)
{
    uint64_t seed = 7;
    int found = 0;
    for (size_t series = 0; series < 100; series++) {
        double values[30];
        bool starts[30] = {0};
        size_t start = 5 + series % 21;
        for (size_t run = 0; run < 30; run++)
            values[run] = draw(NOISE_NORMAL, &seed) + (run >= start ? 10 : 0);
        found += count_steps(values, 30, starts) == 1 && starts[start];
    }
    cr_log_info("found %d", found);
    cr_expect_geq(found, 90);
}

Test(steps, a_regression_and_its_fix_are_two)
{
    uint64_t seed = 3;
    double values[30];
    bool starts[30] = {0};
    for (size_t run = 0; run < 30; run++)
        values[run] = draw(NOISE_NORMAL, &seed) + (run / 10 == 1 ? 20 : 0);
    cr_expect_eq(count_steps(values, 30, starts), 2);
    cr_expect(starts[10] && starts[20]);
}

Test(steps, eight_runs_can_show_one_and_fewer_cannot)
{
    const double values[] = {1, 1, 1, 1, 2, 2, 2, 2};
    for (size_t count = 0; count <= 8; count++) {
        bool starts[8] = {0};
        cr_expect_eq(count_steps(values, count, starts), count == 8, "%zu runs", count);
    }
}
