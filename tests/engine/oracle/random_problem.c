#include "tests/engine/oracle/random_problem.h"

#include "engine/problem/parameters.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/engine/oracle/memory.h"

#include <math.h>

struct maker {
    uint64_t state;
    struct random_shape format;
    uint32_t *sites; /* the active ones, ascending */
    struct problem *problem;
    struct error error;
};

static void require(bool ok)
{
    if (!ok)
        abort();
}

static uint32_t below(struct maker *maker, uint32_t bound)
{
    return (uint32_t)random_below(&maker->state, bound);
}

static double between(struct maker *maker, double least, double most)
{
    return least + (most - least) * random_unit(&maker->state);
}

static void pick_sites(struct maker *maker)
{
    uint32_t sites = maker->format.sites;
    const uint32_t borders[] = {0, 31, 32, 63, 64, 127, 128, 255, 256, sites - 2, sites - 1};
    bool *taken = oracle_alloc(sites, sizeof *taken);
    taken[sites - 1] = true;
    for (uint32_t count = 1; count < maker->format.active;) {
        uint32_t site =
            below(maker, 4) ? borders[below(maker, ARRAY_COUNT(borders))] : below(maker, sites);
        if (site < sites && !taken[site]) {
            taken[site] = true;
            count++;
        }
    }
    for (uint32_t site = 0, count = 0; site < sites; site++)
        if (taken[site])
            maker->sites[count++] = site;
    free(taken);
}

static struct term make_term(struct maker *maker, bool diagonal)
{
    uint32_t active = maker->format.active;
    bool pauli = maker->problem->basis == BASIS_PAULI;
    uint32_t *letters = oracle_alloc(active, sizeof *letters);
    uint32_t factors = 1 + below(maker, maker->format.most_factors);
    if (!pauli && !diagonal && below(maker, 8))
        factors += factors % 2; /* mostly even, as in physics */
    for (uint32_t i = 0; i < factors; i++) {
        uint32_t *letter = &letters[below(maker, active)];
        if (diagonal)
            *letter = pauli ? 2 : 3;
        else
            *letter = pauli ? 1 + below(maker, 3) : *letter ^ (1 + below(maker, 2));
    }
    uint16_t *bits = oracle_alloc(2 * (size_t)active, sizeof *bits);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * active; i++)
        if (letters[i / 2] >> (i % 2) & 1U)
            bits[count++] = (uint16_t)(2 * maker->sites[i / 2] + i % 2);
    struct term term;
    require(problem_add_term(maker->problem, bits, count, &term, &maker->error));
    free(bits);
    free(letters);
    return term;
}

static void add_gate(struct maker *maker, uint32_t cliffords_in_8, bool some_exact)
{
    const struct problem *problem = maker->problem;
    struct circuit_gate gate = {.term = make_term(maker, false), .parameter = NO_PARAMETER};
    if (problem->gate_count > 0 && below(maker, 4) == 0)
        gate.term = problem->gates[below(maker, (uint32_t)problem->gate_count)].term;
    gate.exact = some_exact && below(maker, 4) == 0;
    if (below(maker, 8) < cliffords_in_8) {
        const int quarter_turns[] = {1, -1, 1, -1, 3, -3, 5, 2, -2, 0, 4};
        gate.factor = M_PI_2 * quarter_turns[below(maker, ARRAY_COUNT(quarter_turns))];
    } else if (below(maker, 4) == 0) {
        gate.factor = between(maker, -3, 3);
    } else {
        gate.parameter = (int32_t)below(maker, RANDOM_PARAMETERS);
        gate.factor = below(maker, 2) ? 1 : between(maker, -2, 2);
    }
    require(problem_add_gate(maker->problem, gate, &maker->error));
}

static void add_limits(struct maker *maker)
{
    struct truncation *limits = &maker->problem->truncation;
    uint32_t which = 1 + below(maker, 3);
    uint32_t weight = maker->format.active > 8 ? maker->format.most_factors : 0;
    if (which & 1U)
        limits->max_weight =
            (int)(weight + 2 + below(maker, maker->problem->basis == BASIS_PAULI ? 2 : 4));
    if (which & 2U)
        limits->min_coeff = pow(10, between(maker, -3, -1));
}

struct problem *random_problem_create(uint64_t seed, struct random_shape format)
{
    struct maker maker = {.state = random_mix(seed), .format = format};
    maker.sites = oracle_alloc(format.active, sizeof *maker.sites);
    struct problem *problem = maker.problem =
        problem_create(below(&maker, 2) ? BASIS_PAULI : BASIS_MAJORANA, format.sites, &maker.error);
    require(problem);
    pick_sites(&maker);
    for (uint32_t site = 0; site < format.sites; site++)
        problem->occupied[site] = below(&maker, 2);
    for (int i = 0; i < RANDOM_PARAMETERS; i++) {
        double value = below(&maker, 6) ? between(&maker, -1.5, 1.5) : M_PI_2 * below(&maker, 3);
        require(problem_add_input(problem, NULL, value, &maker.error));
    }
    for (uint32_t i = 2 + below(&maker, 6); i > 0; i--)
        require(problem_add_observable(problem, make_term(&maker, below(&maker, 2)),
                                       between(&maker, -1, 1), &maker.error));
    uint32_t cliffords_in_8 = 2 * below(&maker, 4);
    bool some_exact = below(&maker, 4) == 0;
    for (uint32_t i = 0; i < format.gates; i++)
        add_gate(&maker, cliffords_in_8, some_exact);
    if (format.truncated)
        add_limits(&maker);
    free(maker.sites);
    return problem;
}

struct random_shape random_shape_pick(uint64_t seed)
{
    static const uint32_t widths[] = {31, 32, 33, 63, 64, 65, 127, 129, 257, 1024};
    uint64_t state = ~seed;
    struct random_shape format = {
        .active = 2 + (uint32_t)random_below(&state, 4),
        .most_factors = 2 + (uint32_t)random_below(&state, 3),
        .gates = 4 + (uint32_t)random_below(&state, 36),
        .truncated = random_below(&state, 4) != 0,
    };
    format.sites = format.active;
    if (seed % 3 == 0)
        format.sites = widths[seed / 3 % ARRAY_COUNT(widths)];
    if (seed % 21 == 0) { /* long terms, and so few gates that their number stays small */
        format.active = format.sites < 200 ? format.sites : 200;
        format.most_factors = format.active;
        format.gates = 8;
    }
    return format;
}
