/* FCIDUMP: a Fortran namelist, and then lines of "value i j k l" with orbitals counted from 1.
 *
 * The orbitals are real, so (ij|kl) stands for eight equal integrals and h(ij) for two. Programs
 * differ in how many of those they list; each set counts once. */
#include "engine/input/fermion_text.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r"

/* Symmetry makes an integral zero, and programs write the rounding error in its place. */
static const double rounding_error = 1e-14;
static const double symmetry_tolerance = 1e-7;

struct integral {
    uint16_t orbitals[4]; /* i >= j, k >= l and ij >= kl; 0 for none */
    double value;
    const char *line;
};

struct fcidump_reader {
    const char *at; /* after a failure, the fault */
    long orbital_count;
    struct integral *integrals;
    size_t count, capacity;
    struct fermion_sum sum;
    struct error *error;
};

static void reader_release(struct fcidump_reader *reader)
{
    free(reader->integrals);
    fermion_sum_release(&reader->sum);
}

static bool refuse(struct fcidump_reader *reader, const char *cause)
{
    return error_set(reader->error, STATUS_BAD_INPUT, "%s", cause);
}

static const char *skip_empty(const char *text)
{
    for (text += strspn(text, BLANKS "\n"); *text == '!' || *text == '#';
         text += strspn(text, BLANKS "\n"))
        text += strcspn(text, "\n");
    return text;
}

bool fcidump_is_text(const char *text)
{
    text = skip_empty(text);
    return (*text == '&' || *text == '$') &&
           strncasecmp(text + 1 + strspn(text + 1, BLANKS), "FCI", 3) == 0;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static bool read_key(struct fcidump_reader *reader, size_t length, const char *value,
                     uint32_t sites)
{
    const char *key = reader->at;
    bool set = *value && strchr("Tt123456789", value[*value == '.']);
    if (set && (is_word(key, length, "UHF") || is_word(key, length, "IUHF")))
        return refuse(reader, "unrestricted orbitals are not supported; write the integrals of "
                              "RHF or ROHF orbitals");
    if (set && is_word(key, length, "TREL"))
        return refuse(reader, "relativistic integrals are not supported");
    if (!is_word(key, length, "NORB"))
        return true;
    reader->orbital_count = strtol(value, NULL, 10);
    if (reader->orbital_count < 1 || reader->orbital_count > PROBLEM_MAX_SITES / 2)
        return error_set(reader->error, STATUS_BAD_INPUT, "NORB must be from 1 to %d",
                         PROBLEM_MAX_SITES / 2);
    return 2 * reader->orbital_count <= sites ||
           error_set(reader->error, STATUS_BAD_INPUT,
                     "%ld orbitals need %ld sites, one for each spin, but the circuit has %u",
                     reader->orbital_count, 2 * reader->orbital_count, sites);
}

static bool read_header(struct fcidump_reader *reader, uint32_t sites)
{
    const char *start = skip_empty(reader->at);
    for (reader->at = start + 1; *reader->at; reader->at = skip_empty(reader->at)) {
        if (strchr("/&$", *reader->at)) {
            if (reader->orbital_count == 0)
                return refuse(reader, "the header has no NORB");
            reader->at += strncasecmp(reader->at + 1, "END", 3) == 0 ? 4 : 1;
            return true;
        }
        size_t length = strcspn(reader->at, BLANKS "\n=,/&$");
        const char *after = skip_empty(reader->at + length);
        if (*after == '=' && !read_key(reader, length, skip_empty(after + 1), sites))
            return false;
        reader->at += length ? length : 1;
    }
    reader->at = start;
    return refuse(reader, "the header never ends; expected \"&END\" or \"/\"");
}

/* Fortran writes an exponent with D, and one of three digits with no letter. */
static bool read_value(struct fcidump_reader *reader, double *value)
{
    if (*reader->at == '(')
        return refuse(reader, "complex integrals are not supported");
    char word[80] = "";
    size_t length = strcspn(reader->at, BLANKS "\n,");
    size_t used = 0;
    for (size_t i = 0; i < length && used + 2 < sizeof word; i++) {
        char character = reader->at[i];
        if (i > 0 && strchr("+-", character) && word[used - 1] != 'e')
            word[used++] = 'e';
        word[used++] = (char)(strchr("DdE", character) ? 'e' : character);
    }
    if (used + 2 >= sizeof word || !number_parse_real(word, value))
        return refuse(reader, "expected an integral's value, as a finite number");
    reader->at += length;
    return true;
}

static bool read_orbitals(struct fcidump_reader *reader, uint16_t *orbitals)
{
    const char *form = "expected a value and four orbitals on each line";
    for (int i = 0; i < 4; i++) {
        reader->at += strspn(reader->at, BLANKS ",");
        size_t length = strspn(reader->at, "0123456789");
        if (length == 0 || !strchr(BLANKS "\n,", reader->at[length]))
            return refuse(reader, form);
        long orbital = strtol(reader->at, NULL, 10);
        if (orbital > reader->orbital_count)
            return error_set(reader->error, STATUS_BAD_INPUT, "orbital %ld is above NORB=%ld",
                             orbital, reader->orbital_count);
        orbitals[i] = (uint16_t)orbital;
        reader->at += length;
    }
    reader->at += strspn(reader->at, BLANKS ",");
    return strchr("\n!#", *reader->at) || refuse(reader, form);
}

static void swap(uint16_t *left, uint16_t *right)
{
    uint16_t old = *left;
    *left = *right;
    *right = old;
}

static bool read_integral(struct fcidump_reader *reader)
{
    struct integral integral = {.line = reader->at};
    uint16_t *at = integral.orbitals;
    if (!read_value(reader, &integral.value) || !read_orbitals(reader, at))
        return false;
    if (at[0] && !at[1] && !at[2] && !at[3]) /* an orbital's energy, which is not in the sum */
        return true;
    if (!at[0] != !at[1] || !at[2] != !at[3] || (!at[0] && at[2])) {
        reader->at = integral.line;
        return refuse(reader, "orbitals count from 1; only \"i j 0 0\", \"i 0 0 0\" and "
                              "\"0 0 0 0\" may hold a 0");
    }
    for (int i = 0; i < 4; i += 2)
        if (at[i] < at[i + 1])
            swap(&at[i], &at[i + 1]);
    if (at[0] < at[2] || (at[0] == at[2] && at[1] < at[3])) {
        swap(&at[0], &at[2]);
        swap(&at[1], &at[3]);
    }
    if (!ARRAY_RESERVE(reader->integrals, reader->capacity, reader->count + 1))
        return error_no_memory(reader->error);
    reader->integrals[reader->count++] = integral;
    return true;
}

static int compare_integrals(const void *left_item, const void *right_item)
{
    const struct integral *left = left_item;
    const struct integral *right = right_item;
    for (int i = 0; i < 4; i++)
        if (left->orbitals[i] != right->orbitals[i])
            return left->orbitals[i] - right->orbitals[i];
    return (left->line > right->line) - (left->line < right->line);
}

static bool read_integrals(struct fcidump_reader *reader)
{
    for (reader->at = skip_empty(reader->at); *reader->at; reader->at = skip_empty(reader->at))
        if (!read_integral(reader))
            return false;
    if (reader->count > 0)
        qsort(reader->integrals, reader->count, sizeof *reader->integrals, compare_integrals);
    return (reader->count > 0 && reader->integrals[0].orbitals[0] == 0) ||
           refuse(reader, "the core energy is missing, so the file may be cut short; if there is "
                          "none, end the file with \"0.0 0 0 0 0\"");
}

/* Under real, symmetric coefficients, the operator a+(p) a(q) may be replaced by
 * (delta(p, q) + i m(2p) m(2q + 1)) / 2. Adds `value` times a product of `pairs` such operators,
 * each summed over both spins. */
static bool add_pairs(struct fcidump_reader *reader, const uint16_t *orbitals, uint32_t pairs,
                      double value)
{
    enum {
        UP,
        DOWN,
        DELTA,
        CHOICES
    };
    for (uint32_t choices = 0; choices < (pairs == 2 ? CHOICES * CHOICES : CHOICES); choices++) {
        uint16_t factors[4] = {0};
        uint32_t count = 0;
        double complex coeff = value;
        bool vanishes = false;
        for (size_t pair = 0; pair < pairs; pair++) {
            uint32_t choice = pair ? choices / CHOICES : choices % CHOICES;
            uint32_t p = orbitals[2 * pair] - 1U;
            uint32_t q = orbitals[2 * pair + 1] - 1U;
            if (choice == DELTA) {
                vanishes |= p != q;
                continue;
            }
            factors[count++] = (uint16_t)(4 * p + 2 * choice);
            factors[count++] = (uint16_t)(4 * q + 2 * choice + 1);
            coeff *= 0.5 * (double complex)I;
        }
        if (!vanishes &&
            !fermion_sum_add_majoranas(&reader->sum, factors, count, coeff, reader->error))
            return false;
    }
    return true;
}

/* With E(pq) = a+(p) a(q) over both spins, (pq|rs) multiplies (E(pq) E(rs) - delta(q, r) E(ps))
 * / 2.
 */
static bool add_integral(struct fcidump_reader *reader, const struct integral *integral)
{
    const uint16_t *at = integral->orbitals;
    if (!at[0])
        return fermion_sum_add_majoranas(&reader->sum, NULL, 0, integral->value, reader->error);
    if (fabs(integral->value) < rounding_error)
        return true;
    uint32_t pairs = at[2] ? 2 : 1;
    unsigned repeats = (at[0] == at[1] ? 1U : 0) | (at[2] == at[3] ? 2U : 0) |
                       (pairs == 1 || (at[0] == at[2] && at[1] == at[3]) ? 4U : 0);
    for (unsigned swaps = 0; swaps < 8; swaps++) {
        if (swaps & repeats)
            continue;
        uint16_t order[4];
        for (unsigned i = 0; i < 4; i++)
            order[i ^ (swaps & 4 ? 2 : 0)] = at[i ^ (swaps >> i / 2 & 1)];
        if (!add_pairs(reader, order, pairs, integral->value / pairs))
            return false;
        if (pairs == 2 && order[1] == order[2] &&
            !add_pairs(reader, (uint16_t[]){order[0], order[3]}, 1, -integral->value / 2))
            return false;
    }
    return true;
}

static bool add_integrals(struct fcidump_reader *reader, const char *text)
{
    const struct integral *first = NULL;
    for (size_t i = 0; i < reader->count; i++) {
        const struct integral *integral = &reader->integrals[i];
        reader->at = integral->line;
        if (!first || memcmp(first->orbitals, integral->orbitals, sizeof first->orbitals) != 0) {
            first = integral;
            if (!add_integral(reader, integral))
                return false;
        } else if (fabs(first->value - integral->value) > symmetry_tolerance) {
            return error_set(reader->error, STATUS_BAD_INPUT,
                             "line %d gives this integral another value; only real, restricted "
                             "orbitals in chemists' order (ij|kl) are supported",
                             text_place("", text, (size_t)(first->line - text)).line);
        }
    }
    return true;
}

bool fcidump_parse(struct problem *problem, const char *text, const char *name, struct error *error)
{
    SCOPED(reader_release) struct fcidump_reader reader = {.at = text, .error = error};
    return (read_header(&reader, problem->sites) && read_integrals(&reader) &&
            add_integrals(&reader, text) &&
            problem_add_fermion_observable(problem, &reader.sum, error)) ||
           error_locate(error, name, text, (size_t)(reader.at - text));
}
