/* A window moves every term, whereas a single gate reads only the large terms that anticommute with
 * it. So blocks lose where rows are wide, where windows are short and most terms small, and on tiny
 * problems. */
#include "engine/blocks/blocks.h"

enum {
    LEAST_VISITS = 1 << 18, /* possible terms times gates; fewer do not repay the set-up */
    MOST_OBSERVED_SITES = 256,
    SAMPLED_PAIRS = 1024,
};

/* Of neighbouring gates. */
#define MOST_ANTICOMMUTING_SHARE 0.15

static uint32_t count_observed_sites(const struct problem *problem)
{
    uint64_t seen[PROBLEM_MAX_SITES / 64] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < problem->observable_count; i++) {
        struct term term = problem->observable[i].term;
        for (uint32_t at = 0; at < term.count; at++) {
            uint32_t site = problem->bits[term.first + at] / 2U;
            count += !bit_test(seen, site);
            bit_set(seen, site);
        }
    }
    return count;
}

static bool anticommute(const struct problem *problem, struct term first, struct term second)
{
    const uint16_t *others = problem->bits + second.first;
    bool odd = is_odd_majorana(problem, first) && is_odd_majorana(problem, second);
    uint32_t start = 0; /* of the other term's bits on this site and later ones */
    for (uint32_t i = 0; i < first.count; i++) {
        uint32_t bit = bit_against(problem->basis, problem->bits[first.first + i]);
        while (start < second.count && others[start] / 2U < bit / 2)
            start++;
        for (uint32_t at = start; at < second.count && others[at] <= bit; at++)
            odd ^= others[at] == bit;
    }
    return odd;
}

static double anticommuting_share(const struct problem *problem)
{
    size_t pairs = problem->gate_count - 1;
    size_t sampled = pairs < SAMPLED_PAIRS ? pairs : SAMPLED_PAIRS;
    uint64_t seed = 0;
    double count = 0;
    for (size_t i = 0; i < sampled; i++) {
        const struct circuit_gate *gate =
            &problem->gates[sampled == pairs ? i : random_below(&seed, pairs)];
        count += anticommute(problem, gate[0].term, gate[1].term);
    }
    return count / (double)sampled;
}

bool blocks_are_faster(const struct problem *problem)
{
    if (ldexp((double)problem->gate_count, 2 * (int)problem->sites) < LEAST_VISITS)
        return false;
    if (problem->sites > MOST_OBSERVED_SITES && count_observed_sites(problem) > MOST_OBSERVED_SITES)
        return false;
    return problem->truncation.min_coeff <= 0 || problem->gate_count < 2 ||
           anticommuting_share(problem) <= MOST_ANTICOMMUTING_SHARE;
}
