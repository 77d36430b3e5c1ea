/* The search over simulated histories. A commit is its number as text, and its cost is known. */
#include "collator/stats/stats.h"
#include "harness/bisect/search.h"
#include "schemas/util/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum {
    COMMITS = 64,
    MOST_BLOCKS = SEARCH_DEFAULT_MAX_REPS / 2,
};

struct world {
    double costs[COMMITS + 1];
    bool broken[COMMITS + 1];
    const char *programs[COMMITS + 1]; /* NULL for a binary of its own */
    double noise;                      /* of the logarithm of one launch */
    uint64_t seed;

    bool built[COMMITS + 1];
    int builds;
    int steps;
    int launches;
};

static long number_of(const char *commit)
{
    return strtol(commit, NULL, 10);
}

/* Normal noise, and one launch in twenty disturbed. */
static double launch(struct world *world, const char *commit)
{
    double normal = sqrt(-2 * log(1 - random_unit(&world->seed)));
    normal *= cos(2 * M_PI * random_unit(&world->seed));
    world->launches++;
    double disturbance = random_unit(&world->seed) < 0.05 ? 10 : 0;
    return world->costs[number_of(commit)] * exp(world->noise * (normal + disturbance));
}

static bool inspect(void *context, const char *commit, const char **program, struct error *error)
{
    (void)error;
    struct world *world = context;
    long number = number_of(commit);
    world->builds += !world->built[number];
    world->built[number] = true;
    *program = world->programs[number] ? world->programs[number] : commit;
    if (world->broken[number])
        *program = NULL;
    return true;
}

/* Stops as `reps: auto` does. */
static bool compare(void *context, struct commit_change *change, struct error *error)
{
    const char *program = NULL;
    inspect(context, change->base, &program, error);
    inspect(context, change->commit, &program, error);
    double ratios[MOST_BLOCKS];
    size_t lower = 0;
    size_t higher = 0;
    for (size_t i = 0; i < MOST_BLOCKS && change->verdict == VERDICT_UNRESOLVED; i++) {
        double product = 1;
        for (int rep = 0; rep < 2; rep++) {
            product *= launch(context, change->commit);
            product /= launch(context, change->base);
        }
        ratios[i] = sqrt(product);
        lower += ratios[i] < 1;
        higher += ratios[i] > 1;
        struct interval interval = sign_interval(SIGN_ANYTIME, ratios, i + 1, COMPARE_ALPHA);
        change->ratio = interval.estimate;
        change->low = interval.low;
        change->high = interval.high;
        if (sign_p(SIGN_ANYTIME, lower, higher) < COMPARE_ALPHA) {
            change->direction = higher > lower ? 1 : -1;
            change->verdict = higher > lower ? VERDICT_HIGHER : VERDICT_LOWER;
        }
        if (interval.low > 0.98 && interval.high < 1.02)
            change->verdict = VERDICT_EQUIVALENT;
    }
    return true;
}

static bool split_at(void *context, const char *const commits[3], struct split_question question,
                     enum split_side *split, struct error *error)
{
    (void)error;
    struct world *world = context;
    struct split_block blocks[MOST_BLOCKS];
    world->steps++;
    *split = SPLIT_UNDECIDED;
    size_t count = 0;
    while (count < MOST_BLOCKS && *split == SPLIT_UNDECIDED) {
        for (size_t end = split_next_count(count, MOST_BLOCKS); count < end; count++)
            for (size_t i = 0; i < 6; i++)
                blocks[count].values[i / 2][i % 2] = launch(world, commits[i / 2]);
        *split = split_decide(blocks, count, question, count == MOST_BLOCKS);
    }
    return true;
}

static bool no_branch(void *context, const char *parent, const char *commit, size_t index,
                      struct text_list *path, struct error *error)
{
    (void)context, (void)parent, (void)commit, (void)index, (void)error;
    *path = (struct text_list){0};
    return true;
}

static struct world flat_world(double noise, uint64_t seed)
{
    struct world world = {.noise = noise, .seed = seed};
    for (int i = 0; i <= COMMITS; i++)
        world.costs[i] = 1;
    return world;
}

static void plant(struct world *world, int commit, double factor)
{
    for (int i = commit; i <= COMMITS; i++)
        world->costs[i] *= factor;
}

struct answer {
    enum search_end end;
    uint64_t candidates; /* see bit() */
};

static uint64_t bit(long commit)
{
    return (uint64_t)1 << (commit - 1);
}

static struct answer search(struct world *world)
{
    struct arena arena = {0};
    struct words path = {.arena = &arena};
    for (int i = 0; i <= COMMITS; i++)
        words_add(&path, "%d", i);
    struct search_source source = {inspect, compare, split_at, no_branch, world};
    struct bisect_result result;
    struct error error;
    if (!search_commits(&source, path.list, &arena, &result, &error))
        cr_assert_fail();
    struct answer answer = {.end = result.end};
    for (size_t i = 0; i < result.candidates.count; i++)
        answer.candidates |= bit(number_of(result.candidates.items[i]));
    arena_release(&arena);
    return answer;
}

Test(bisect_search, finds_every_commit_in_either_direction_with_eight_builds)
{
    for (int culprit = 1; culprit <= COMMITS; culprit++) {
        struct world world = flat_world(0, 1);
        plant(&world, culprit, culprit % 2 ? 1.1 : 0.9);
        struct answer answer = search(&world);
        cr_expect_eq(answer.end, SEARCH_FOUND);
        cr_expect_eq(answer.candidates, bit(culprit));
        cr_expect_eq(world.builds, 8);
    }
}

Test(bisect_search, names_a_wrong_commit_in_under_5_percent_at_any_noise)
{
    enum {
        TRIALS = 128
    };
    const double noises[] = {0.03, 0.06, 0.09, 0.12, 0.3};
    for (size_t i = 0; i < 5; i++) {
        int right = 0;
        int wrong = 0;
        int launches = 0;
        int missed = 0; /* there are candidates, and the culprit is none of them */
        for (int trial = 0; trial < TRIALS; trial++) {
            int culprit = trial % COMMITS + 1;
            struct world world = flat_world(noises[i], random_mix(1000 * i + (uint64_t)trial));
            plant(&world, culprit, 1.1);
            struct answer answer = search(&world);
            right += answer.end == SEARCH_FOUND && answer.candidates == bit(culprit);
            wrong += answer.end == SEARCH_FOUND && answer.candidates != bit(culprit);
            launches += world.launches;
            missed += answer.candidates && !(answer.candidates & bit(culprit));
        }
        cr_log_info("noise %g: %d right, %d wrong, %d missed, %d launches each", noises[i], right,
                    wrong, missed, launches / TRIALS);
        cr_expect_lt(wrong, TRIALS / 20);
        cr_expect_lt(missed, TRIALS / 20);
        if (noises[i] <= 0.12)
            cr_expect_geq(right, TRIALS * 19 / 20);
    }
}

Test(bisect_search, names_no_commit_of_a_flat_or_evenly_rising_history)
{
    int named[2] = {0};
    for (uint64_t trial = 0; trial < 400; trial++) {
        struct world world = flat_world(0.03, random_mix(trial));
        for (int commit = 10; trial % 2 && commit <= 40; commit += 10)
            plant(&world, commit, 1.04);
        named[trial % 2] += search(&world).end == SEARCH_FOUND;
    }
    cr_log_info("named in %d flat and %d rising histories of 200 each", named[0], named[1]);
    cr_expect_lt(named[0], 10);
    cr_expect_lt(named[1], 10);
}

Test(bisect_search, seldom_names_one_of_two_commits_that_share_a_change_in_noise)
{
    int named = 0;
    for (uint64_t trial = 0; trial < 200; trial++) {
        struct world world = flat_world(trial % 2 ? 0.06 : 0.03, random_mix(trial));
        plant(&world, 7, 1.05);
        plant(&world, 50, 1.05);
        named += search(&world).end == SEARCH_FOUND;
    }
    cr_log_info("named in %d of 200", named);
    cr_expect_lt(named, 15);
}

Test(bisect_search, lists_the_commits_that_share_a_change)
{
    struct world world = flat_world(0, 1);
    plant(&world, 7, 1.1);
    plant(&world, 50, 1.06);
    struct answer answer = search(&world);
    cr_expect_eq(answer.end, SEARCH_SPREAD);
    cr_expect_eq(answer.candidates, bit(7) | bit(50));
}

Test(bisect_search, a_commit_with_a_fifth_of_the_change_is_among_the_candidates)
{
    struct world world = flat_world(0, 1);
    const int commits[] = {3, 20, 22, 24, 26};
    uint64_t planted = 0;
    for (size_t i = 0; i < 5; i++) {
        plant(&world, commits[i], 1.05);
        planted |= bit(commits[i]);
    }
    struct answer answer = search(&world);
    cr_expect_eq(answer.end, SEARCH_SPREAD);
    cr_expect_eq(answer.candidates & planted, planted);
}

Test(bisect_search, goes_around_broken_commits_or_lists_them)
{
    for (int culprit = 34; culprit <= 37; culprit += 3) {
        struct world world = flat_world(0, 1);
        for (int i = 30; i <= 35; i++)
            world.broken[i] = true;
        plant(&world, culprit, 1.1);
        struct answer answer = search(&world);
        cr_expect_eq(answer.end, culprit == 37 ? SEARCH_FOUND : SEARCH_SKIPPED);
        cr_expect_eq(answer.candidates, culprit == 37 ? bit(37) : bit(37) - bit(30));
    }
}

Test(bisect_search, equal_binaries_decide_a_step_unless_the_result_contradicts_them)
{
    for (int culprit = 20; culprit <= 45; culprit += 25) {
        struct world world = flat_world(0, 1);
        for (int i = 0; i <= COMMITS; i++)
            world.programs[i] = i < 20 ? "old" : "new";
        plant(&world, culprit, 1.1);
        struct answer answer = search(&world);
        cr_expect_eq(answer.end, SEARCH_FOUND);
        cr_expect_eq(answer.candidates, bit(culprit));
        cr_expect_eq(world.steps, culprit == 20 ? 0 : 6);
    }
}
