/* The value of a metric or an expression: an exact fraction, a real, a truth value or text. */
#ifndef EVENARM_COLLATOR_DATA_VALUE_H
#define EVENARM_COLLATOR_DATA_VALUE_H

#include "schemas/util/buffer.h"
#include "schemas/util/error.h"

#include <stdint.h>

enum value_kind {
    VALUE_EXACT,
    VALUE_REAL, /* always finite */
    VALUE_TRUTH,
    VALUE_TEXT,
};

/* An exact value is in lowest terms with a positive denominator, so an integer's is 1. */
struct value {
    enum value_kind kind;
    union {
        struct {
            int64_t numerator;
            int64_t denominator;
        };
        double real;
        bool truth;
        const char *text; /* borrowed */
    };
};

enum unit {
    UNIT_NONE,
    UNIT_BYTES,
    UNIT_SECONDS,
};

/* From the end of a metric's name: "_bytes" or "_seconds". */
enum unit unit_of_name(const char *name);

struct value value_integer(int64_t integer);
struct value value_real(double real);
struct value value_truth(bool truth);
struct value value_text(const char *text);

/* A number if all of `text` reads as one, exact where that fits; otherwise the text itself. */
struct value value_from_text(const char *text);

bool value_is_number(struct value value);
bool value_is_integer(struct value value);

/* A truth value gives 0 or 1, and text NaN. */
double value_to_double(struct value value);

/* A total order, as -1, 0 or 1: numbers, then truth values, then text. Exact among fractions, and
 * between an integer and a real. */
int value_compare(struct value left, struct value right);

/* `operation` is one of + - * /. Two exact values give an exact one. False (failed) on overflow,
 * division by zero, or an operand that is no number. */
bool value_calculate(char operation, struct value left, struct value right, struct value *result,
                     struct error *error);

/* Sorts `values` and gives their median, which is exact if it can be. Of values that are not
 * numbers it gives the lower middle one. `count` is at least 1. */
struct value value_median(struct value *values, size_t count);

/* Appends every digit: "2474639", "7/2", "0.1", "true", or the text. */
void value_put_exact(struct buffer *buffer, struct value value);

/* Appends the value scaled for reading: "2.36 MiB". */
void value_put_scaled(struct buffer *buffer, struct value value, enum unit unit);

#endif
