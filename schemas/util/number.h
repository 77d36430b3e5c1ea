/* Numbers, durations and sizes as users write and read them. The decimal mark is always a point,
 * whatever the locale. A parser takes the whole text, less blanks at its ends, or returns false. */
#ifndef EVENARM_SCHEMAS_UTIL_NUMBER_H
#define EVENARM_SCHEMAS_UTIL_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits with an optional sign, within 64 bits. */
bool number_parse_integer(const char *text, int64_t *value);

/* A finite decimal number such as "-1.5" or "5e-5"; no hexadecimal, NaN or infinity. */
bool number_parse_real(const char *text, double *value);

/* Reads a finite decimal number at the start of `text`. Returns the rest of the text, or NULL. */
const char *number_scan_real(const char *text, double *value);

/* "90", "1.5s", "250ms", "10m", "1h30m" or "2d". A bare number counts seconds. */
bool number_parse_seconds(const char *text, double *seconds);

/* "4096", "512M", "1.5GiB" or "2 GB". K, M, G and T are powers of 1024, as in Slurm, with or
 * without "iB"; kB, MB, GB and TB are powers of 1000. */
bool number_parse_bytes(const char *text, int64_t *bytes);

/* Returned by value, so that it can stand in an argument list: number_format_bytes(n).text */
struct number_text {
    char text[40];
};

/* The shortest text that reads back as the same double. */
struct number_text number_format_real(double value);

/* Scaled for reading, to three or four figures: "2.36 MiB", "512 B", "14.7 s", "830 us". */
struct number_text number_format_bytes(double bytes);
struct number_text number_format_seconds(double seconds);

/* Seconds on the monotonic clock. */
double clock_seconds(void);

#endif
