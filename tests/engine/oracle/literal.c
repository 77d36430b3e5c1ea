#include "tests/engine/oracle/literal.h"

#include "tests/engine/oracle/memory.h"

#include <math.h>
#include <string.h>

struct literal_step {
    const struct problem *problem;
    const struct circuit_gate *gate;
    struct literal_term generator;
    double cosine, sine;                   /* deciding */
    double replayed_cosine, replayed_sine; /* following */
    bool clifford;
    bool sign_only;
    enum literal_fault fault;
    bool drop_small;
};

static int compare_terms(const void *left, const void *right)
{
    const struct literal_term *a = left;
    const struct literal_term *b = right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return memcmp(a->bits, b->bits, a->count * sizeof *a->bits);
}

static struct literal_term term_create(const uint16_t *bits, uint32_t count)
{
    struct literal_term term = {.bits = oracle_alloc(count, sizeof *bits), .count = count};
    memcpy(term.bits, bits, count * sizeof *bits);
    return term;
}

struct literal_term *literal_find(const struct literal *literal, const uint16_t *bits,
                                  uint32_t count)
{
    const struct literal_term key = {.bits = (uint16_t *)bits, .count = count};
    return bsearch(&key, literal->terms, literal->count, sizeof key, compare_terms);
}

/* 0, 1, 2 or 3 for I, X, Z or Y; for Majorana terms, 3 is a full pair. */
static int letter_at(const struct literal_term *term, int site)
{
    int letter = 0;
    for (uint32_t i = 0; i < term->count; i++)
        if (term->bits[i] / 2 == site)
            letter += 1 + term->bits[i] % 2;
    return letter;
}

static bool starts_site(const struct literal_term *term, uint32_t i)
{
    return i == 0 || term->bits[i] / 2 != term->bits[i - 1] / 2;
}

static struct literal_term multiply(const struct literal_term *a, const struct literal_term *b)
{
    struct literal_term product = {.bits = oracle_alloc(a->count + b->count, sizeof *a->bits)};
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        if (j == b->count || (i < a->count && a->bits[i] < b->bits[j])) {
            product.bits[product.count++] = a->bits[i++];
        } else if (i == a->count || b->bits[j] < a->bits[i]) {
            product.bits[product.count++] = b->bits[j++];
        } else {
            i++;
            j++;
        }
    }
    return product;
}

static int majorana_prefactor(uint32_t count)
{
    return (int)(count * (count - 1) / 2 % 4);
}

/* The k of a * b = i^k * product. It is odd exactly when the two anticommute. */
static int product_phase(enum basis basis, const struct literal_term *a,
                         const struct literal_term *b, const struct literal_term *product)
{
    static const int pauli_phase[4][4] = {{0, 0, 0, 0}, {0, 0, 3, 1}, {0, 1, 0, 3}, {0, 3, 1, 0}};
    int phase = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        int site = a->bits[i] / 2;
        if (basis == BASIS_PAULI && starts_site(a, i))
            phase += pauli_phase[letter_at(a, site)][letter_at(b, site)];
        for (uint32_t j = 0; basis == BASIS_MAJORANA && j < b->count; j++)
            phase += 2 * (b->bits[j] < a->bits[i]);
    }
    if (basis == BASIS_MAJORANA)
        phase += majorana_prefactor(a->count) + majorana_prefactor(b->count) + 4 -
                 majorana_prefactor(product->count);
    return phase % 4;
}

/* The term's value in the initial state: 0 unless it is diagonal. */
static int diagonal_value(const struct problem *problem, const struct literal_term *term)
{
    int value = 1;
    int sites = 0;
    for (uint32_t i = 0; i < term->count; i++) {
        int site = term->bits[i] / 2;
        if (!starts_site(term, i))
            continue;
        if (letter_at(term, site) != (problem->basis == BASIS_PAULI ? 2 : 3))
            return 0;
        value *= problem->occupied[site] ? -1 : 1;
        sites++;
    }
    /* Each pair of factors is iZ. */
    if (problem->basis == BASIS_MAJORANA && (majorana_prefactor(term->count) + sites) % 4 == 2)
        value = -value;
    return value;
}

static bool passes(const struct literal_step *step, double coeff,
                   const struct literal_term *partner)
{
    const struct problem *problem = step->problem;
    struct truncation limits = problem->truncation;
    int weight = 0;
    for (uint32_t i = 0; i < partner->count; i++)
        weight += problem->basis == BASIS_MAJORANA || starts_site(partner, i);
    return step->gate->exact ||
           ((limits.min_coeff < 0 || fabs(step->sine * coeff) > limits.min_coeff) &&
            (limits.max_weight < 0 || weight <= limits.max_weight ||
             diagonal_value(problem, partner) != 0));
}

/* Adds cos * `own` + sign * sin * `other` to `term`. */
static void add_parts(const struct literal_step *step, struct literal_term *term,
                      const struct literal_term *own, const struct literal_term *other, int sign)
{
    double cosine = step->replayed_cosine;
    double sine = step->replayed_sine;
    term->coeff = step->cosine * own->coeff + sign * step->sine * other->coeff;
    term->replayed = cosine * own->replayed + sign * sine * other->replayed;
    for (int p = 0; p < LITERAL_MAX_PARAMETERS; p++) {
        term->slopes[p] = cosine * own->slopes[p] + sign * sine * other->slopes[p];
        if (p == step->gate->parameter)
            term->slopes[p] +=
                step->gate->factor * (sign * cosine * other->replayed - sine * own->replayed);
    }
}

/* Appends to `after` what becomes of `term`, and its partner if that is new. */
static void turn_term(const struct literal_step *step, const struct literal *before,
                      const struct literal_term *term, struct literal *after)
{
    static const struct literal_term nothing = {0};
    struct literal_term partner = multiply(&step->generator, term);
    int phase = product_phase(step->problem->basis, &step->generator, term, &partner);
    struct literal_term kept = *term;
    bool stays = true;
    if (phase % 2 == 1) {
        int sign = phase == 3 ? 1 : -1; /* iGM = sign * N, and so iGN = -sign * M */
        const struct literal_term *found = literal_find(before, partner.bits, partner.count);
        bool rescued = found && passes(step, found->coeff, term);
        bool exchange = !step->sign_only && (passes(step, term->coeff, &partner) || rescued);
        if (step->clifford && step->fault == LITERAL_NO_CLIFFORD_RESCUE && found)
            exchange = rescued;
        add_parts(step, &kept, term, exchange && found ? found : &nothing, -sign);
        stays = !step->clifford || (exchange && found);
        if (!exchange) {
            after->dropped_squares += pow(step->sine * term->coeff, 2);
            after->dropped_sizes += fabs(step->sine * term->coeff);
        } else if (!found) {
            add_parts(step, &partner, &nothing, term, sign);
            after->terms[after->count++] = partner;
            partner.bits = NULL;
        }
    }
    if (stays && phase % 2 == 1 && step->drop_small && !step->clifford && !step->sign_only &&
        !step->gate->exact && fabs(kept.coeff) <= step->problem->truncation.min_coeff) {
        after->dropped_squares += kept.coeff * kept.coeff;
        after->dropped_sizes += fabs(kept.coeff);
    } else if (stays) {
        kept.bits = term_create(term->bits, term->count).bits;
        after->terms[after->count++] = kept;
    }
    free(partner.bits);
}

static struct literal_step step_create(const struct problem *problem,
                                       const struct circuit_gate *gate,
                                       const double *replay_parameters, struct literal_rule rule)
{
    bool fixed = gate->parameter == NO_PARAMETER;
    double angle = gate->factor * (fixed ? 1 : problem->parameters[gate->parameter]);
    double replayed = gate->factor * (fixed ? 1 : replay_parameters[gate->parameter]);
    struct literal_step step = {
        .problem = problem,
        .gate = gate,
        .generator = {.bits = problem->bits + gate->term.first, .count = gate->term.count},
        .cosine = cos(angle),
        .sine = sin(angle),
        .replayed_cosine = cos(replayed),
        .replayed_sine = sin(replayed),
        .clifford = fixed && fabs(cos(angle)) < 1e-12,
        .sign_only = fixed && fabs(sin(angle)) < 1e-12,
        .fault = rule.fault,
        .drop_small = rule.drop_small,
    };
    if (!fixed && fmin(fabs(step.cosine), fabs(step.sine)) < rule.floor.below) {
        struct step_factors raised = step_factors_at(problem, (uint32_t)(gate - problem->gates),
                                                     problem->parameters, rule.floor);
        step.cosine = raised.cos;
        step.sine = raised.sin;
    }
    if (step.clifford || step.sign_only) {
        step.cosine = step.replayed_cosine = round(step.cosine);
        step.sine = step.replayed_sine = round(step.sine);
    }
    return step;
}

static struct literal start_from_observable(const struct problem *problem)
{
    struct literal literal = {.terms =
                                  oracle_alloc(problem->observable_count, sizeof *literal.terms)};
    for (size_t i = 0; i < problem->observable_count; i++) {
        struct term term = problem->observable[i].term;
        struct literal_term added = term_create(problem->bits + term.first, term.count);
        size_t at = 0;
        while (at < literal.count && compare_terms(&literal.terms[at], &added) != 0)
            at++;
        if (at == literal.count)
            literal.terms[literal.count++] = added;
        else
            free(added.bits);
        literal.terms[at].coeff += problem->observable[i].coeff;
        literal.terms[at].replayed = literal.terms[at].coeff;
    }
    qsort(literal.terms, literal.count, sizeof *literal.terms, compare_terms);
    return literal;
}

static void drop_small_terms(struct literal *literal, double min_coeff)
{
    size_t kept = 0;
    for (size_t i = 0; i < literal->count; i++) {
        struct literal_term term = literal->terms[i];
        if (fabs(term.coeff) > min_coeff) {
            literal->terms[kept++] = term;
            continue;
        }
        literal->dropped_squares += term.coeff * term.coeff;
        literal->dropped_sizes += fabs(term.coeff);
        free(term.bits);
    }
    literal->count = kept;
}

struct literal literal_run(const struct problem *problem, const double *replay_parameters,
                           enum literal_fault fault)
{
    return literal_run_by(problem, replay_parameters, (struct literal_rule){.fault = fault});
}

struct literal literal_run_by(const struct problem *problem, const double *replay_parameters,
                              struct literal_rule rule)
{
    if (problem->parameter_count > LITERAL_MAX_PARAMETERS)
        abort();
    struct literal literal = start_from_observable(problem);
    if (rule.drop_small)
        drop_small_terms(&literal, problem->truncation.min_coeff);
    for (size_t g = problem->gate_count; g-- > 0;) {
        struct literal_step step =
            step_create(problem, &problem->gates[g], replay_parameters, rule);
        struct literal after = literal;
        after.terms = oracle_alloc(2 * literal.count, sizeof *after.terms);
        after.count = 0;
        for (size_t i = 0; i < literal.count; i++)
            turn_term(&step, &literal, &literal.terms[i], &after);
        qsort(after.terms, after.count, sizeof *after.terms, compare_terms);
        literal_release(&literal);
        literal = after;
    }
    if (rule.drop_small)
        drop_small_terms(&literal, problem->truncation.min_coeff);
    for (size_t i = 0; i < literal.count; i++) {
        const struct literal_term *term = &literal.terms[i];
        int value = diagonal_value(problem, term);
        literal.expectation += value * term->coeff;
        literal.energy += value * term->replayed;
        for (int p = 0; p < LITERAL_MAX_PARAMETERS; p++)
            literal.gradient[p] += value * term->slopes[p];
    }
    return literal;
}

void literal_release(struct literal *literal)
{
    for (size_t i = 0; i < literal->count; i++)
        free(literal->terms[i].bits);
    free(literal->terms);
    *literal = (struct literal){0};
}
