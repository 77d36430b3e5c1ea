#include "engine/input/fermion_text.h"

#include "engine/input/sum_text.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool scan_index(const char **text, const char *what, uint32_t limit, uint16_t *index,
                       struct error *error)
{
    char *end = NULL;
    unsigned long value = strtoul(*text, &end, 10);
    if (value >= limit)
        return error_set(error, STATUS_BAD_INPUT, "\"%.*s\" is out of range: the %s are 0 to %u",
                         end - *text < 40 ? (int)(end - *text) : 40, *text, what, limit - 1);
    *index = (uint16_t)value;
    *text = end;
    return true;
}

bool ladders_scan(const struct problem *problem, const char **text, struct ladder_product *product,
                  struct error *error)
{
    product->count = 0;
    for (*text += strspn(*text, BLANKS); is_digit(**text); *text += strspn(*text, BLANKS)) {
        if (product->count == FERMION_MAX_LADDERS)
            return error_set(error, STATUS_BAD_INPUT,
                             "a product has more than the limit of %d ladder operators",
                             FERMION_MAX_LADDERS);
        struct ladder_operator *factor = &product->factors[product->count++];
        if (!scan_index(text, "sites", problem->sites, &factor->site, error))
            return false;
        factor->creates = **text == '^';
        *text += factor->creates;
    }
    return true;
}

bool majoranas_scan(const struct problem *problem, const char **text, double complex coeff,
                    struct fermion_sum *sum, struct error *error)
{
    uint16_t factors[FERMION_MAX_MAJORANAS] = {0};
    uint32_t count = 0;
    for (*text += strspn(*text, BLANKS); is_digit(**text); *text += strspn(*text, BLANKS ",")) {
        if (count == FERMION_MAX_MAJORANAS)
            return error_set(error, STATUS_BAD_INPUT,
                             "a product has more than the limit of %d Majorana operators",
                             FERMION_MAX_MAJORANAS);
        if (!scan_index(text, "Majorana factors", 2 * problem->sites, &factors[count++], error))
            return false;
    }
    return fermion_sum_add_majoranas(sum, factors, count, coeff, error);
}

bool ladders_parse(const struct problem *problem, const char *text, struct ladder_product *product,
                   struct error *error)
{
    const char *at = text;
    if (!ladders_scan(problem, &at, product, error))
        return false;
    return *at == '\0' ||
           error_set(error, STATUS_BAD_INPUT,
                     "\"%.40s\" is not a product of ladder operators, such as \"2^ 0\"", text);
}

bool fermion_parse(struct problem *problem, const char *text, double complex coeff,
                   struct fermion_sum *sum, struct error *error)
{
    struct ladder_product product;
    if (strpbrk(text, "[("))
        return sum_text_scan_fermions(problem, &text, coeff, sum, error);
    return ladders_parse(problem, text, &product, error) &&
           fermion_sum_add_ladders(sum, &product, coeff, error);
}
