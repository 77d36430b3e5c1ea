#include "collator/table/table.h"

#include <math.h>
#include <stdio.h>

PRINTF_LIKE(2, 3) static struct number_text figure(double value, const char *format, ...)
{
    struct number_text shown = {"-"};
    va_list arguments;
    va_start(arguments, format);
    if (isfinite(value))
        vsnprintf(shown.text, sizeof shown.text, format, arguments);
    va_end(arguments);
    return shown;
}

struct number_text figure_scaled(double value, enum unit unit)
{
    if (isfinite(value) && unit == UNIT_BYTES)
        return number_format_bytes(value);
    if (isfinite(value) && unit == UNIT_SECONDS)
        return number_format_seconds(value);
    if (fabs(value) >= 9999.5 && fabs(value) < 1e15)
        return figure(value, "%.0f", value);
    return figure(value, "%.4g", value);
}

void figure_put_value(struct buffer *out, struct value value, enum unit unit)
{
    if (!value_is_number(value) || (unit == UNIT_NONE && value_is_integer(value)))
        value_put_exact(out, value);
    else
        buffer_puts(out, figure_scaled(value_to_double(value), unit).text);
}

struct number_text figure_ratio(double ratio)
{
    double size = fabs(ratio);
    if (size >= 1e6 || (size < 0.0995 && size > 0))
        return figure(ratio, "%#.2g", ratio);
    int decimals = (size < 99.95) + (size < 9.995) + (fabs(ratio - 1) < 0.03 && ratio != 1);
    return figure(ratio, "%.*f", decimals, ratio);
}

struct number_text figure_times(double ratio)
{
    return figure(ratio, "%s×", figure_ratio(ratio).text);
}

struct number_text figure_percent(double fraction)
{
    double percent = 100 * fraction;
    if (fabs(percent) >= 1e6 || (fabs(percent) < 0.095 && percent != 0))
        return figure(percent, "%.2g%%", percent);
    return figure(percent, "%.*f%%", fabs(percent) < 99.95, percent);
}

struct number_text figure_p(double p)
{
    if (p < 0.001)
        return figure(p, "<0.001");
    if (p < 0.05)
        p = fmin(p, 0.049);
    return figure(p, "%.*f", p < 0.0995 ? 3 : 2, p);
}
