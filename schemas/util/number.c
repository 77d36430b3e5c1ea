#include "schemas/util/number.h"

#include "schemas/util/array.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"

struct number_unit {
    const char *name;
    double factor;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\n");
}

/* A program that embeds the engine may have set any locale. The C locale is never allocated. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t ours = uselocale(previous);
    if (ours != LC_GLOBAL_LOCALE && ours != previous)
        freelocale(ours);
}

bool number_parse_integer(const char *text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (end == text || errno != 0 || *skip_blanks(end) != '\0')
        return false;
    *value = parsed;
    return true;
}

const char *number_scan_real(const char *text, double *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (strspn(digits + (*digits == '.'), DIGITS) == 0)
        return NULL;
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')) {
        *value = 0;
        return digits + 1;
    }
    char *end = NULL;
    locale_t previous = enter_c_locale();
    double parsed = strtod(text, &end);
    leave_c_locale(previous);
    if (!isfinite(parsed))
        return NULL;
    *value = parsed;
    return end;
}

bool number_parse_real(const char *text, double *value)
{
    const char *end = number_scan_real(skip_blanks(text), value);
    return end && *skip_blanks(end) == '\0';
}

/* Reads a number that is not negative and its unit, and returns what follows, or NULL. */
static const char *scan_quantity(const char *text, const struct number_unit *units,
                                 size_t unit_count, double *value)
{
    text = number_scan_real(skip_blanks(text), value);
    if (!text || *value < 0)
        return NULL;
    text = skip_blanks(text);
    size_t length = strcspn(text, DIGITS ". \t\n");
    for (size_t i = 0; i < unit_count; i++) {
        if (strlen(units[i].name) == length && strncasecmp(text, units[i].name, length) == 0) {
            *value *= units[i].factor;
            return skip_blanks(text + length);
        }
    }
    return NULL;
}

bool number_parse_seconds(const char *text, double *seconds)
{
    static const struct number_unit units[] = {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                               {"sec", 1},   {"m", 60},    {"min", 60},
                                               {"h", 3600},  {"d", 86400}};
    if (number_parse_real(text, seconds))
        return *seconds >= 0;
    *seconds = 0;
    do {
        double part = 0;
        text = scan_quantity(text, units, ARRAY_COUNT(units), &part);
        *seconds += part;
    } while (text && *text);
    return text && isfinite(*seconds);
}

bool number_parse_bytes(const char *text, int64_t *bytes)
{
    static const struct number_unit units[] = {
        {"", 1},       {"B", 1},        {"K", 0x1p10}, {"KiB", 0x1p10}, {"kB", 1e3},
        {"M", 0x1p20}, {"MiB", 0x1p20}, {"MB", 1e6},   {"G", 0x1p30},   {"GiB", 0x1p30},
        {"GB", 1e9},   {"T", 0x1p40},   {"TB", 1e12},  {"TiB", 0x1p40},
    };
    if (number_parse_integer(text, bytes))
        return *bytes >= 0;
    double value = 0;
    text = scan_quantity(text, units, ARRAY_COUNT(units), &value);
    if (!text || *text || value >= 0x1p63)
        return false;
    *bytes = llround(value);
    return true;
}

struct number_text number_format_real(double value)
{
    struct number_text shown;
    locale_t previous = enter_c_locale();
    for (int figures = 15; figures <= 17; figures++) {
        (void)snprintf(shown.text, sizeof shown.text, "%.*g", figures, value);
        if (strtod(shown.text, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    return shown;
}

/* `units` ascend; the largest one that leaves at least 1 is used. */
static struct number_text format_scaled(double value, const struct number_unit *units, size_t count)
{
    size_t chosen = 0;
    while (chosen + 1 < count && fabs(value) >= units[chosen + 1].factor)
        chosen++;
    double scaled = value / units[chosen].factor;
    int decimals = (fabs(scaled) < 99.95) + (fabs(scaled) < 9.995);
    if (chosen == 0 && scaled == round(scaled))
        decimals = 0;
    struct number_text shown;
    locale_t previous = enter_c_locale();
    (void)snprintf(shown.text, sizeof shown.text, fabs(scaled) < 1e15 ? "%.*f %s" : "%.*g %s",
                   decimals, scaled, units[chosen].name);
    leave_c_locale(previous);
    return shown;
}

struct number_text number_format_bytes(double bytes)
{
    static const struct number_unit units[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                               {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50}};
    return format_scaled(bytes, units, ARRAY_COUNT(units));
}

struct number_text number_format_seconds(double seconds)
{
    static const struct number_unit units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3},
                                               {"s", 1},     {"min", 60},  {"h", 3600}};
    if (seconds == 0)
        return (struct number_text){"0 s"};
    return format_scaled(seconds, units, ARRAY_COUNT(units));
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
