#include "tests/engine/oracle/density_matrix.h"

#include <complex.h>
#include <math.h>

enum {
    SIZE = 1 << DENSITY_MAX_SITES
};

struct site_matrix {
    double complex at[2][2];
};

struct full_matrix {
    double complex at[SIZE][SIZE];
};

/* I, X, Z and Y, by the bits that they set. */
static const struct site_matrix paulis[] = {
    {{{1, 0}, {0, 1}}}, {{{0, 1}, {1, 0}}}, {{{1, 0}, {0, -1}}}, {{{0, -I}, {I, 0}}}};

/* Multiplies from the left. */
static void apply_on_site(struct full_matrix *matrix, const struct site_matrix *factor, size_t site)
{
    size_t bit = (size_t)1 << site;
    for (size_t row = 0; row < SIZE; row++) {
        for (size_t column = 0; !(row & bit) && column < SIZE; column++) {
            double complex zero = matrix->at[row][column];
            double complex one = matrix->at[row | bit][column];
            matrix->at[row][column] = factor->at[0][0] * zero + factor->at[0][1] * one;
            matrix->at[row | bit][column] = factor->at[1][0] * zero + factor->at[1][1] * one;
        }
    }
}

static void apply_term(struct full_matrix *matrix, const struct problem *problem, struct term term)
{
    unsigned letters[DENSITY_MAX_SITES] = {0};
    for (uint32_t i = 0; i < term.count; i++)
        letters[problem->bits[term.first + i] / 2] += 1U + problem->bits[term.first + i] % 2U;
    for (size_t site = 0; site < DENSITY_MAX_SITES; site++)
        if (letters[site])
            apply_on_site(matrix, &paulis[letters[site]], site);
}

static void take_adjoint(struct full_matrix *matrix)
{
    const struct full_matrix before = *matrix;
    for (size_t row = 0; row < SIZE; row++)
        for (size_t column = 0; column < SIZE; column++)
            matrix->at[row][column] = conj(before.at[column][row]);
}

static void mix(struct full_matrix *sum, double own, const struct full_matrix *other,
                double complex weight)
{
    for (size_t row = 0; row < SIZE; row++)
        for (size_t column = 0; column < SIZE; column++)
            sum->at[row][column] = own * sum->at[row][column] + weight * other->at[row][column];
}

static void rotate(struct full_matrix *rho, const struct problem *problem, struct term term,
                   double angle)
{
    for (int side = 0; side < 2; side++) {
        struct full_matrix turned = *rho;
        apply_term(&turned, problem, term);
        mix(rho, cos(angle / 2), &turned, -I * sin(angle / 2));
        take_adjoint(rho);
    }
}

/* Adds weight * K rho K^dagger. */
static void add_kraus(struct full_matrix *sum, const struct full_matrix *rho,
                      const struct site_matrix *kraus, size_t site, double weight)
{
    struct full_matrix part = *rho;
    apply_on_site(&part, kraus, site);
    take_adjoint(&part);
    apply_on_site(&part, kraus, site);
    mix(sum, 1, &part, weight);
}

static void apply_channel(struct full_matrix *rho, enum channel channel, size_t site, double p)
{
    const double weights[][4] = {
        [CHANNEL_DEPOLARIZING] = {1 - 3 * p / 4, p / 4, p / 4, p / 4},
        [CHANNEL_BIT_FLIP] = {1 - p, p, 0, 0},
        [CHANNEL_PHASE_FLIP] = {1 - p, 0, p, 0},
    };
    struct full_matrix sum = {0};
    if (channel == CHANNEL_AMPLITUDE_DAMPING) {
        add_kraus(&sum, rho, &(struct site_matrix){{{1, 0}, {0, sqrt(1 - p)}}}, site, 1);
        add_kraus(&sum, rho, &(struct site_matrix){{{0, sqrt(p)}, {0, 0}}}, site, 1);
    } else {
        for (size_t letter = 0; letter < 4; letter++)
            add_kraus(&sum, rho, &paulis[letter], site, weights[channel][letter]);
    }
    *rho = sum;
}

double density_matrix_value(const struct problem *problem, const double *parameters)
{
    struct full_matrix rho = {0};
    size_t start = 0;
    for (uint32_t site = 0; site < problem->sites; site++)
        start |= (size_t)problem->occupied[site] << site;
    rho.at[start][start] = 1;
    for (size_t i = 0; i < problem->gate_count; i++) {
        const struct circuit_gate *gate = &problem->gates[i];
        if (gate->channel != CHANNEL_NONE)
            apply_channel(&rho, gate->channel, channel_site(problem, gate), gate->factor);
        else
            rotate(&rho, problem, gate->term,
                   gate->factor *
                       (gate->parameter == NO_PARAMETER ? 1 : parameters[gate->parameter]));
    }
    double value = 0;
    for (size_t i = 0; i < problem->observable_count; i++) {
        struct full_matrix product = rho;
        apply_term(&product, problem, problem->observable[i].term);
        for (size_t row = 0; row < SIZE; row++)
            value += problem->observable[i].coeff * creal(product.at[row][row]);
    }
    return value;
}
