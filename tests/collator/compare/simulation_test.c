/* Whole campaigns on a simulated machine whose truth is known. Run with --verbose for the rates. */
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/collator/compare/bench.h"
#include "tests/support/support.h"

#include <math.h>

#define TIME "compare: [wall_seconds]\n"
#define FAMILY "arms: [{name: a}, {name: b}, {name: c}]\ncells: [{name: x}, {name: y}]\n"

/* Each effect is on the logarithm of a launch's time. */
struct machine {
    const char *name;
    double noise;    /* uniform, and wider than the margin, so that equivalence hides no claim */
    double trend;    /* for each launch */
    double walk;     /* the step of a random walk */
    double tail;     /* the scale of a one-sided tail that has no mean */
    double position; /* for each place in the rep */
};

static const struct machine machines[] = {
    {"drift", .noise = 0.1, .trend = 0.02, .walk = 0.1},
    {"heavy tails", .noise = 0.1, .tail = 0.03},
    {"position", .noise = 0.1, .position = 0.05},
    {"all three", .noise = 0.1, .trend = 0.02, .walk = 0.1, .tail = 0.03, .position = 0.05},
};

struct world {
    struct machine machine;
    double ratio; /* of every later arm to the first */
    uint64_t seed;
    double level;
};

static void launch_in(struct bench_launch *launch, void *context)
{
    struct world *world = context;
    const struct machine *machine = &world->machine;
    world->level += machine->trend + machine->walk * (random_unit(&world->seed) - 0.5);
    double noise = machine->noise * random_unit(&world->seed);
    double tail = 1 + machine->tail / (1 - random_unit(&world->seed));
    launch->value = value_real(exp(world->level + noise + machine->position * launch->position) *
                               tail * (launch->arm > 0 ? world->ratio : 1));
}

/* Shares of campaigns. */
struct rates {
    double directed;   /* some comparison was called lower or higher */
    double equivalent; /* the first was called equivalent */
    double covered;    /* the first's interval holds the true ratio */
    double coverage;   /* what that interval claims */
};

static struct rates simulate(const char *keys, struct machine machine, double ratio, int campaigns)
{
    struct campaign *campaign = bench_campaign(keys);
    struct world world = {machine, ratio, .seed = 2024};
    struct rates rates = {0};
    for (int i = 0; i < campaigns; i++) {
        world.level = 0;
        struct dataset *data = bench_run(campaign, launch_in, &world);
        struct comparison_set *set = comparison_set_create(data, campaign);
        bool directed = false;
        for (size_t j = 0; j < set->count; j++)
            directed |=
                set->items[j].verdict == VERDICT_LOWER || set->items[j].verdict == VERDICT_HIGHER;
        rates.directed += (double)directed / campaigns;
        rates.equivalent += (double)(set->items->verdict == VERDICT_EQUIVALENT) / campaigns;
        rates.covered +=
            (double)(set->items->low <= ratio && ratio <= set->items->high) / campaigns;
        rates.coverage = set->items->coverage;
        comparison_set_destroy(set);
        dataset_destroy(data);
    }
    cr_log_info("%s, ratio %g: directed %.4f, equivalent %.4f, covered %.4f of %.4f", machine.name,
                ratio, rates.directed, rates.equivalent, rates.covered, rates.coverage);
    campaign_destroy(campaign);
    return rates;
}

static void expect_few_false_claims(const char *keys, int campaigns)
{
    for (size_t i = 0; i < ARRAY_COUNT(machines); i++)
        cr_expect_leq(simulate(keys, machines[i], 1, campaigns).directed, 0.05, "%s",
                      machines[i].name);
}

Test(simulation, false_claims_over_reps)
{
    expect_few_false_claims(TIME FAMILY "reps: 12", 2000);
}

Test(simulation, false_claims_over_blocks)
{
    expect_few_false_claims(TIME FAMILY "reps: 24\npairing: block", 2000);
}

Test(simulation, false_claims_under_repeated_looks)
{
    expect_few_false_claims(TIME FAMILY "reps: auto\nmax_reps: 100", 500);
}

/* Shows that the checks above can fail. */
Test(simulation, without_the_correction_a_family_errs_more_often)
{
    cr_expect_gt(simulate(TIME FAMILY "reps: 12\ncorrection: none", machines[1], 1, 1000).directed,
                 0.1);
}

Test(simulation, intervals_cover_as_stated)
{
    static const char *const designs[] = {"reps: 6", "reps: 20", "reps: 24\npairing: block",
                                          "reps: auto\nmax_reps: 60"};
    const int campaigns = 2000;
    for (size_t i = 0; i < ARRAY_COUNT(designs); i++) {
        for (size_t j = 0; j < ARRAY_COUNT(machines); j++) {
            struct rates rates =
                simulate(test_format(TIME "%s", designs[i]), machines[j], 1.03, campaigns);
            double deviation = sqrt(rates.coverage * (1 - rates.coverage) / campaigns);
            cr_expect_geq(rates.coverage, 0.95);
            cr_expect_geq(rates.covered, rates.coverage - 3 * deviation, "%s, %s", designs[i],
                          machines[j].name);
        }
    }
}

Test(simulation, a_change_just_past_the_margin_is_rarely_called_equivalent)
{
    struct machine quiet = {"quiet", .noise = 0.01, .tail = 0.001};
    cr_expect_leq(simulate(TIME "reps: 20", quiet, 1.0201, 2000).equivalent, 0.05);
    cr_expect_leq(simulate(TIME "reps: auto", quiet, 1.0201, 2000).equivalent, 0.05);
    cr_expect_geq(simulate(TIME "reps: auto", quiet, 1, 200).equivalent, 0.99);
}

Test(simulation, blocks_find_a_change_that_position_hides)
{
    struct machine biased = {"strong position", .noise = 0.03, .trend = 0.002, .position = 0.1};
    cr_expect_leq(simulate(TIME "reps: 24", biased, 1.03, 200).directed, 0.05);
    cr_expect_geq(simulate(TIME "reps: 24\npairing: block", biased, 1.03, 200).directed, 0.95);
    cr_expect_geq(simulate(TIME "reps: auto", biased, 1.03, 200).directed, 0.95);
}
