#include "collator/plot/drawing.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdio.h>

#define LARGEST 1e150 /* so that no difference or product overflows */

struct scale {
    double factor;
    const char *suffix;
};

static struct scale scale_of(enum number_style style, double value)
{
    static const struct scale bytes[] = {
        {1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}};
    static const struct scale seconds[] = {{1e-9, " ns"}, {1e-6, " us"}, {1e-3, " ms"}, {1, " s"}};
    if (style == NUMBER_STYLE_RATIO || style == NUMBER_STYLE_PERCENT)
        return style == NUMBER_STYLE_RATIO ? (struct scale){1, "×"} : (struct scale){0.01, "%"};
    if (style == NUMBER_STYLE_NUMBER || value == 0)
        return (struct scale){1, ""};
    const struct scale *scales = style == NUMBER_STYLE_BYTES ? bytes : seconds;
    size_t index = style == NUMBER_STYLE_BYTES ? ARRAY_COUNT(bytes) - 1 : ARRAY_COUNT(seconds) - 1;
    while (index > 0 && fabs(value) < scales[index].factor * (1 - 1e-9))
        index--;
    return scales[index];
}

static struct scale common_scale(const struct axis *axis)
{
    return scale_of(axis->style, fmax(fabs(axis->least), fabs(axis->most)));
}

void axis_include(struct axis *axis, double value)
{
    if (!isfinite(value))
        return;
    value = fmax(-LARGEST, fmin(value, LARGEST));
    axis->least = axis->has_values ? fmin(axis->least, value) : value;
    axis->most = axis->has_values ? fmax(axis->most, value) : value;
    axis->has_values = true;
}

static double stretch(const struct axis *axis, double value)
{
    return axis->is_log ? log(value) : value;
}

void axis_settle(struct axis *axis, double margin)
{
    axis->is_log &= axis->least > 1 / LARGEST;
    double size = axis->is_log ? 1 : fmax(fabs(axis->most), fabs(axis->least));
    double spare = margin * (stretch(axis, axis->most) - stretch(axis, axis->least));
    if (spare <= 1e-5 * size || size < 1 / LARGEST)
        spare = size < 1 / LARGEST ? 1 : 0.02 * size;
    if (axis->is_log) {
        axis->least /= exp(spare);
        axis->most *= exp(spare);
    } else {
        axis->least -= axis->least == 0 && axis->most > 0 ? 0 : spare;
        axis->most += spare;
    }
}

double axis_pixel(const struct axis *axis, double value)
{
    double start = stretch(axis, axis->least);
    double share = (stretch(axis, value) - start) / (stretch(axis, axis->most) - start);
    return axis->from + (axis->to - axis->from) * fmin(fmax(share, 0), 1);
}

/* False if there are more than `wanted`. */
static bool add_tick(struct ticks *ticks, const struct axis *axis, double value, size_t wanted)
{
    if (value < axis->least || value > axis->most)
        return true;
    if (ticks->count == wanted)
        return false;
    ticks->values[ticks->count++] = value;
    return true;
}

static struct ticks even_ticks(const struct axis *axis, size_t wanted)
{
    static const double rounds[] = {1, 2, 5, 10, 20, 50};
    double unit = common_scale(axis).factor;
    double power = unit * pow(10, floor(log10((axis->most - axis->least) / unit / (double)wanted)));
    struct ticks ticks = {0};
    bool fits = false;
    for (size_t i = 0; !fits && i < ARRAY_COUNT(rounds); i++) {
        double step = rounds[i] * power;
        double first = ceil(axis->least / step);
        ticks.count = 0;
        fits = true;
        for (size_t k = 0; fits && k <= wanted; k++)
            fits = add_tick(&ticks, axis, (first + (double)k) * step, wanted);
    }
    return ticks;
}

/* 1, 2 and 5 in each decade, if that is not too many. */
static bool decade_ticks(const struct axis *axis, size_t wanted, struct ticks *ticks)
{
    for (int power = (int)floor(log10(axis->least)); power <= (int)log10(axis->most) + 1; power++)
        if (!add_tick(ticks, axis, pow(10, power), wanted) ||
            !add_tick(ticks, axis, 2 * pow(10, power), wanted) ||
            !add_tick(ticks, axis, 5 * pow(10, power), wanted))
            return false;
    return true;
}

static struct ticks power_ticks(const struct axis *axis, double base, size_t wanted)
{
    double first = log(axis->least) / log(base);
    double stride = ceil((log(axis->most) / log(base) - first + 1e-9) / (double)wanted);
    struct ticks ticks = {0};
    for (size_t k = 0; k < wanted; k++)
        add_tick(&ticks, axis, pow(base, (ceil(first / stride) + (double)k) * stride), wanted);
    return ticks;
}

static bool has_even_ticks(const struct axis *axis)
{
    return !axis->is_log || axis->most < 8 * axis->least;
}

struct ticks axis_ticks(const struct axis *axis, size_t wanted)
{
    if (has_even_ticks(axis))
        return even_ticks(axis, wanted);
    if (axis->style == NUMBER_STYLE_BYTES)
        return power_ticks(axis, 2, wanted);
    struct ticks ticks = {0};
    if (decade_ticks(axis, wanted, &ticks))
        return ticks;
    return power_ticks(axis, axis->most < 300 * axis->least && axis->least > 0.1 ? 2 : 10, wanted);
}

struct number_text axis_label(const struct axis *axis, double value)
{
    struct scale scale = has_even_ticks(axis) ? common_scale(axis) : scale_of(axis->style, value);
    struct number_text label;
    snprintf(label.text, sizeof label.text, "%.6g%s", value / scale.factor + 0.0, scale.suffix);
    return label;
}
