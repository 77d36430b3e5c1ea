#include "collator/compare/pair.h"

#include <math.h>

static int sign_of(long double value)
{
    return (value > 0) - (value < 0);
}

struct pair pair_of_rep(struct value baseline, struct value arm)
{
    double divisor = value_to_double(baseline);
    return (struct pair){
        .direction = value_compare(arm, baseline),
        .sign = sign_of(divisor),
        .ratio = divisor != 0 ? value_to_double(arm) / divisor : NAN,
    };
}

struct pair pair_of_block(const struct value baseline[2], const struct value arm[2])
{
    struct pair first = pair_of_rep(baseline[0], arm[0]);
    struct pair second = pair_of_rep(baseline[1], arm[1]);
    struct pair block = {.sign = first.sign == second.sign ? first.sign : 0, .ratio = NAN};

    /* Products, not ratios: a/b * b/a need not round to 1, and that would break a tie. */
    long double base[2] = {value_to_double(baseline[0]), value_to_double(baseline[1])};
    long double own[2] = {value_to_double(arm[0]), value_to_double(arm[1])};
    if (block.sign != 0 && first.ratio >= 0 && second.ratio >= 0) {
        block.ratio = (double)sqrtl((own[0] * own[1]) / (base[0] * base[1]));
        block.direction = block.sign * sign_of(own[0] * own[1] - base[0] * base[1]);
    } else {
        block.direction = sign_of((own[0] + own[1]) - (base[0] + base[1]));
    }
    /* Integers beyond 2^53 can differ where their doubles do not. */
    if (first.direction == second.direction)
        block.direction = first.direction;
    return block;
}

bool pair_ratio_fits(struct pair pair, int sign)
{
    return isfinite(pair.ratio) && pair.sign == sign;
}

int ratio_against_margin(double ratio, double margin)
{
    return (ratio > 1 + margin) - (ratio < 1 - margin);
}
