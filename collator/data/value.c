#include "collator/data/value.h"

#include "schemas/util/alloc.h"
#include "schemas/util/metric.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Holds any product of two 64-bit integers, and the sum of two such products. */
__extension__ typedef __int128 wide;

enum unit unit_of_name(const char *name)
{
    if (metric_entry_ends_with(name, "_bytes"))
        return UNIT_BYTES;
    return metric_entry_ends_with(name, "_seconds") ? UNIT_SECONDS : UNIT_NONE;
}

struct value value_integer(int64_t integer)
{
    return (struct value){.kind = VALUE_EXACT, .numerator = integer, .denominator = 1};
}

struct value value_real(double real)
{
    return (struct value){.kind = VALUE_REAL, .real = real};
}

struct value value_truth(bool truth)
{
    return (struct value){.kind = VALUE_TRUTH, .truth = truth};
}

struct value value_text(const char *text)
{
    return (struct value){.kind = VALUE_TEXT, .text = text};
}

struct value value_from_text(const char *text)
{
    int64_t integer;
    double real;
    if (number_parse_integer(text, &integer))
        return value_integer(integer);
    return number_parse_real(text, &real) ? value_real(real) : value_text(text);
}

bool value_is_number(struct value value)
{
    return value.kind == VALUE_EXACT || value.kind == VALUE_REAL;
}

bool value_is_integer(struct value value)
{
    return value.kind == VALUE_EXACT && value.denominator == 1;
}

double value_to_double(struct value value)
{
    switch (value.kind) {
    case VALUE_EXACT:
        return (double)value.numerator / (double)value.denominator;
    case VALUE_REAL:
        return value.real;
    case VALUE_TRUTH:
        return value.truth;
    default:
        return NAN;
    }
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* Above 2^53 a double cannot hold the integer, so the real is the one that is converted. */
static int compare_exact_with_real(struct value exact, double real)
{
    if (exact.denominator != 1 || fabs(real) < 0x1p53)
        return ORDER(value_to_double(exact), real);
    if (fabs(real) >= 0x1p64)
        return real > 0 ? -1 : 1;
    return ORDER((wide)exact.numerator, (wide)real);
}

int value_compare(struct value left, struct value right)
{
    if (left.kind == VALUE_EXACT && right.kind == VALUE_REAL)
        return compare_exact_with_real(left, right.real);
    if (left.kind == VALUE_REAL && right.kind == VALUE_EXACT)
        return -compare_exact_with_real(right, left.real);
    if (left.kind != right.kind)
        return ORDER(left.kind, right.kind);
    switch (left.kind) {
    case VALUE_EXACT:
        return ORDER((wide)left.numerator * right.denominator,
                     (wide)right.numerator * left.denominator);
    case VALUE_TEXT:
        return ORDER(strcmp(left.text, right.text), 0);
    default:
        return ORDER(value_to_double(left), value_to_double(right));
    }
}

static bool fraction_reduce(wide numerator, wide denominator, struct value *result)
{
    if (denominator < 0) {
        numerator = -numerator;
        denominator = -denominator;
    }
    if (denominator != 1) {
        wide divisor = denominator;
        for (wide rest = numerator < 0 ? -numerator : numerator; rest != 0;) {
            wide next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        numerator /= divisor;
        denominator /= divisor;
    }
    if (numerator < INT64_MIN || numerator > INT64_MAX || denominator > INT64_MAX)
        return false;
    *result = value_integer((int64_t)numerator);
    result->denominator = (int64_t)denominator;
    return true;
}

static bool calculate_exact(char operation, struct value left, struct value right,
                            struct value *result)
{
    wide first = (wide)left.numerator * right.denominator;
    wide second = (wide)right.numerator * left.denominator;
    wide common = (wide)left.denominator * right.denominator;
    switch (operation) {
    case '+':
        return fraction_reduce(first + second, common, result);
    case '-':
        return fraction_reduce(first - second, common, result);
    case '*':
        return fraction_reduce((wide)left.numerator * right.numerator, common, result);
    default:
        return fraction_reduce(first, second, result);
    }
}

static double calculate_real(char operation, double left, double right)
{
    switch (operation) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return left / right;
    }
}

static bool calculation_fail(const char *cause, char operation, struct value left,
                             struct value right, struct error *error)
{
    SCOPED(buffer_release) struct buffer text = {0};
    value_put_exact(&text, left);
    buffer_printf(&text, " %c ", operation);
    value_put_exact(&text, right);
    return error_set(error, STATUS_FAILED, "%s: %s", cause, buffer_text(&text));
}

bool value_calculate(char operation, struct value left, struct value right, struct value *result,
                     struct error *error)
{
    if (!value_is_number(left) || !value_is_number(right))
        return calculation_fail("arithmetic needs numbers", operation, left, right, error);
    if (operation == '/' && value_to_double(right) == 0)
        return calculation_fail("division by zero", operation, left, right, error);
    if (left.kind == VALUE_EXACT && right.kind == VALUE_EXACT)
        return calculate_exact(operation, left, right, result) ||
               calculation_fail("overflow past 64 bits", operation, left, right, error);
    double real = calculate_real(operation, value_to_double(left), value_to_double(right));
    if (!isfinite(real))
        return calculation_fail("overflow", operation, left, right, error);
    *result = value_real(real);
    return true;
}

static int compare_values(const void *left, const void *right)
{
    return value_compare(*(const struct value *)left, *(const struct value *)right);
}

struct value value_median(struct value *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    struct value low = values[(count - 1) / 2];
    struct value high = values[count / 2];
    if (!value_is_number(low) || !value_is_number(high) || value_compare(low, high) == 0)
        return low;
    struct value middle;
    if (low.kind == VALUE_EXACT && high.kind == VALUE_EXACT &&
        calculate_exact('+', low, high, &middle) &&
        calculate_exact('/', middle, value_integer(2), &middle))
        return middle;
    return value_real(value_to_double(low) / 2 + value_to_double(high) / 2);
}

void value_put_exact(struct buffer *buffer, struct value value)
{
    switch (value.kind) {
    case VALUE_EXACT:
        buffer_printf(buffer, "%" PRId64, value.numerator);
        if (value.denominator != 1)
            buffer_printf(buffer, "/%" PRId64, value.denominator);
        break;
    case VALUE_REAL:
        buffer_puts(buffer, number_format_real(value.real).text);
        break;
    case VALUE_TRUTH:
        buffer_puts(buffer, value.truth ? "true" : "false");
        break;
    case VALUE_TEXT:
        buffer_puts(buffer, value.text);
        break;
    }
}

void value_put_scaled(struct buffer *buffer, struct value value, enum unit unit)
{
    double real = value_to_double(value);
    if (!value_is_number(value) || (unit == UNIT_NONE && value_is_integer(value)))
        value_put_exact(buffer, value);
    else if (unit == UNIT_BYTES)
        buffer_puts(buffer, number_format_bytes(real).text);
    else if (unit == UNIT_SECONDS)
        buffer_puts(buffer, number_format_seconds(real).text);
    else
        buffer_printf(buffer, "%.6g", real);
}
