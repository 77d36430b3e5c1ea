#include "engine/problem/fermion.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* OpenFermion does not print coefficients below 1e-8, so a small term may lack its conjugate. */
static const double hermitian_tolerance = 1e-8;
static const double cancelled_share = 1e-15;

void fermion_sum_release(struct fermion_sum *sum)
{
    string_map_release(&sum->keys);
    free(sum->terms);
    free(sum->bits);
}

static double complex times_i(double complex value, uint32_t times)
{
    for (uint32_t i = 0; i < times % 4; i++)
        value *= (double complex)I;
    return value;
}

/* A term is the ascending product of its factors times this power of i. */
static uint32_t hermitian_power(uint32_t count)
{
    return count * (count - 1) / 2;
}

static bool add_term(struct fermion_sum *sum, const uint16_t *bits, uint32_t count,
                     double complex coeff, struct error *error)
{
    unsigned char key[2 * FERMION_MAX_MAJORANAS + 1];
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        key[length++] = (unsigned char)(1 + bits[i] / 255);
        key[length++] = (unsigned char)(1 + bits[i] % 255);
    }
    key[length] = '\0';
    size_t known = sum->keys.count;
    if (known == FERMION_MAX_TERMS)
        return error_set(error, STATUS_BAD_INPUT,
                         "the operator has more than the limit of %d Majorana terms",
                         FERMION_MAX_TERMS);
    if (!ARRAY_RESERVE(sum->terms, sum->term_capacity, known + 1) ||
        !ARRAY_RESERVE(sum->bits, sum->bit_capacity, sum->bit_count + count + 1))
        return error_no_memory(error);
    size_t index = string_map_add(&sum->keys, (const char *)key);
    if (index == STRING_MAP_NONE)
        return error_no_memory(error);
    struct fermion_term *term = &sum->terms[index];
    if (index == known) {
        *term = (struct fermion_term){.term = {sum->bit_count, count}};
        for (uint32_t i = 0; i < count; i++)
            sum->bits[sum->bit_count++] = bits[i];
    }
    term->coeff += coeff;
    term->magnitudes += fabs(creal(coeff)) + fabs(cimag(coeff));
    term->origin = sum->origin;
    return isfinite(term->magnitudes) ||
           error_set(error, STATUS_BAD_INPUT, "a coefficient is not a finite number");
}

bool fermion_sum_add_majoranas(struct fermion_sum *sum, const uint16_t *factors, uint32_t count,
                               double complex coeff, struct error *error)
{
    uint16_t bits[FERMION_MAX_MAJORANAS] = {0};
    uint32_t kept = 0;
    uint32_t swaps = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = kept;
        while (at > 0 && bits[at - 1] > factors[i])
            at--;
        swaps += kept - at;
        if (at > 0 && bits[at - 1] == factors[i]) {
            memmove(bits + at - 1, bits + at, (kept-- - at) * sizeof *bits);
        } else {
            memmove(bits + at + 1, bits + at, (kept++ - at) * sizeof *bits);
            bits[at] = factors[i];
        }
    }
    return add_term(sum, bits, kept, times_i(coeff, 2 * swaps + 3 * hermitian_power(kept)), error);
}

bool fermion_sum_add_ladders(struct fermion_sum *sum, const struct ladder_product *product,
                             double complex coeff, struct error *error)
{
    uint32_t choices = 1U << product->count;
    for (uint32_t choice = 0; choice < choices; choice++) {
        uint16_t factors[FERMION_MAX_LADDERS] = {0};
        uint32_t power = 0;
        for (uint32_t i = 0; i < product->count; i++) {
            uint32_t second = choice >> i & 1U;
            factors[i] = (uint16_t)(2U * product->factors[i].site + second);
            power += second * (product->factors[i].creates ? 3 : 1);
        }
        if (!fermion_sum_add_majoranas(sum, factors, product->count,
                                       times_i(coeff / (double)choices, power), error))
            return false;
    }
    return true;
}

static bool check_hermitian(struct fermion_sum *sum, struct error *error)
{
    double largest = 0;
    for (size_t i = 0; i < sum->keys.count; i++)
        if (sum->terms[i].term.count > 0)
            largest = fmax(largest, sum->terms[i].magnitudes);
    for (size_t i = 0; i < sum->keys.count; i++)
        if (fabs(cimag(sum->terms[i].coeff)) > hermitian_tolerance * largest) {
            sum->origin = sum->terms[i].origin;
            return error_set(error, STATUS_BAD_INPUT,
                             "the operator is not Hermitian: a term's conjugate is missing, or "
                             "has another coefficient");
        }
    return true;
}

static bool is_zero(const struct fermion_term *term)
{
    return fabs(creal(term->coeff)) <= cancelled_share * term->magnitudes;
}

/* Each site has its own factors, X and then Y, followed by a Z for each factor on a later site. */
static bool store_jordan_wigner(struct problem *problem, const uint16_t *factors, uint32_t count,
                                struct term *term, double *coeff, struct error *error)
{
    /* By own factors (none, X, Y, XY) and the parity of the Zs: the bits, and a power of i. */
    static const struct {
        uint8_t bits, power;
    } products[4][2] = {{{0, 0}, {2, 0}}, {{1, 0}, {3, 3}}, {{3, 0}, {1, 1}}, {{2, 1}, {0, 1}}};
    if (!problem_reserve_bits(problem, count ? factors[count - 1] + 2U : 0, error))
        return false;
    *term = (struct term){problem->bit_count, 0};
    uint32_t power = hermitian_power(count);
    for (uint32_t site = 0, next = 0; next < count; site++) {
        if ((count - next) % 2 == 0)
            site = factors[next] / 2U;
        uint32_t own = 0;
        while (next < count && factors[next] / 2U == site)
            own |= 1U << factors[next++] % 2;
        uint32_t parity = (count - next) % 2;
        power += products[own][parity].power;
        for (uint32_t bit = 0; bit < 2; bit++)
            if (products[own][parity].bits >> bit & 1)
                problem->bits[term->first + term->count++] = (uint16_t)(2 * site + bit);
    }
    problem->bit_count += term->count;
    *coeff *= power % 4 == 0 ? 1 : -1;
    return true;
}

static bool store(struct problem *problem, const struct fermion_sum *sum, size_t index,
                  struct observable_term *part, struct error *error)
{
    struct term term = sum->terms[index].term;
    const uint16_t *factors = sum->bits + term.first;
    part->coeff = creal(sum->terms[index].coeff);
    if (problem->basis == BASIS_MAJORANA)
        return problem_add_term(problem, factors, term.count, &part->term, error);
    return store_jordan_wigner(problem, factors, term.count, &part->term, &part->coeff, error);
}

bool problem_add_fermion_observable(struct problem *problem, struct fermion_sum *sum,
                                    struct error *error)
{
    size_t before = problem->observable_count;
    bool ok = check_hermitian(sum, error);
    for (size_t i = 0; ok && i < sum->keys.count; i++) {
        struct observable_term part;
        if (!is_zero(&sum->terms[i]))
            ok = store(problem, sum, i, &part, error) &&
                 problem_add_observable(problem, part.term, part.coeff, error);
    }
    if (ok && sum->keys.count > 0 && problem->observable_count == before)
        ok = problem_add_observable(problem, (struct term){0}, 0, error);
    if (!ok)
        problem->observable_count = before;
    return ok;
}

static bool commute(const struct fermion_sum *sum, struct term left, struct term right)
{
    uint32_t swaps = left.count * right.count;
    for (uint32_t i = 0, j = 0; i < left.count && j < right.count;) {
        int difference = sum->bits[left.first + i] - sum->bits[right.first + j];
        swaps += difference == 0;
        i += difference <= 0;
        j += difference >= 0;
    }
    return swaps % 2 == 0;
}

static bool check_commuting(const struct fermion_sum *sum, struct error *error)
{
    if (sum->keys.count > FERMION_MAX_GATE_TERMS)
        return error_set(error, STATUS_BAD_INPUT,
                         "a gate has more than the limit of %d Majorana terms",
                         FERMION_MAX_GATE_TERMS);
    for (size_t i = 0; i < sum->keys.count; i++)
        for (size_t j = 0; j < i && !is_zero(&sum->terms[i]); j++)
            if (!is_zero(&sum->terms[j]) && !commute(sum, sum->terms[i].term, sum->terms[j].term))
                return error_set(error, STATUS_BAD_INPUT,
                                 "the gate's terms do not commute; split it into gates, in the "
                                 "order of a Trotter step");
    return true;
}

static bool add_rotations(struct problem *problem, const struct fermion_sum *sum,
                          struct circuit_gate gate, struct error *error)
{
    size_t before = problem->gate_count;
    bool ok = true;
    for (size_t i = 0; ok && i < sum->keys.count; i++) {
        struct observable_term part = {0};
        if (is_zero(&sum->terms[i]) || sum->terms[i].term.count == 0)
            continue;
        ok = store(problem, sum, i, &part, error);
        struct circuit_gate rotation = gate;
        rotation.term = part.term;
        rotation.factor *= part.coeff;
        if (ok && !isfinite(rotation.factor))
            ok = error_set(error, STATUS_BAD_INPUT, "an angle is not a finite number");
        ok = ok && problem_add_gate(problem, rotation, error);
    }
    if (!ok)
        problem->gate_count = before;
    return ok;
}

bool problem_add_fermion_gate(struct problem *problem, struct fermion_sum *sum,
                              struct circuit_gate gate, struct error *error)
{
    return check_hermitian(sum, error) && check_commuting(sum, error) &&
           add_rotations(problem, sum, gate, error);
}

/* The generator 2i (T - T^dagger) is the Hermitian part of 4i T. Its terms always commute. */
bool problem_add_excitation(struct problem *problem, const struct ladder_product *product,
                            struct circuit_gate gate, struct error *error)
{
    SCOPED(fermion_sum_release) struct fermion_sum sum = {0};
    size_t before = problem->gate_count;
    if (!fermion_sum_add_ladders(&sum, product, times_i(4, 1), error) ||
        !add_rotations(problem, &sum, gate, error))
        return false;
    return problem->gate_count > before ||
           error_set(error, STATUS_BAD_INPUT,
                     "the excitation is zero or its own conjugate, so its gate does nothing; "
                     "\"2^ 0\" moves a particle from site 0 to site 2");
}
