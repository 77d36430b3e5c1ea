#include "collator/plot/drawing.h"
#include "collator/table/escape.h"

#include <math.h>

/* Inline SVG styles apply to the whole HTML page, so every rule is scoped to the class "ea". The
 * series' colours are distinguishable under the common kinds of colour blindness. */
static const char style[] =
    ".ea{--card:#fff;--ink:#1c2128;--muted:#5d6773;--rule:#e6e9ed;--band:#eef1f5;--good:#137a4b;"
    "--bad:#c2372b;--warn:#946200;--s0:#c85a00;--s1:#8a55c9;--s2:#1f6fd0;--s3:#0c8a68;"
    "--s4:#c2417f;--s5:#8a7400;--s6:#00839b;--s7:#5d6773;color:var(--ink);"
    "font:12px Inter,system-ui,-apple-system,'Segoe UI',sans-serif;font-variant-ligatures:none}"
    "@media(prefers-color-scheme:dark){.ea{--card:#171b22;--ink:#e3e8ee;--muted:#98a3b0;"
    "--rule:#272d36;--band:#222832;--good:#52c98b;--bad:#ff8275;--warn:#e2b13c;--s0:#f59b4d;"
    "--s1:#bd96f5;--s2:#62aaff;--s3:#45c9a1;--s4:#f287b9;--s5:#d6c04a;--s6:#4cc4da;"
    "--s7:#98a3b0}}"
    ".ea text,.ea .dot{fill:currentColor}"
    ".ea .title{font-size:14.5px;font-weight:600}.ea .strong{font-weight:600}"
    ".ea .soft{fill:#5d6773;fill:var(--muted)}.ea .small{font-size:11px}"
    ".ea .end{text-anchor:end}.ea .middle{text-anchor:middle}"
    ".ea .card{fill:#fff;fill:var(--card)}.ea .band{fill:#eef1f5;fill:var(--band)}"
    ".ea .grid{stroke:#e6e9ed;stroke:var(--rule)}"
    ".ea .line,.ea .thin,.ea .ring{fill:none;stroke:currentColor;stroke-linecap:round;"
    "stroke-linejoin:round}"
    ".ea .line{stroke-width:2}.ea .ring{stroke-width:1.5;fill:#fff;fill:var(--card)}"
    ".ea .dashed{stroke-dasharray:3 4}.ea .faint{opacity:.6}";

void svg_begin(struct buffer *svg, double width, double height, const char *title,
               const char *subtitle)
{
    buffer_printf(svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"ea\" role=\"img\" "
                  "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\">\n<title>",
                  width, height, width, height);
    escape_put_markup(svg, title);
    buffer_printf(svg, "</title>\n<style>%s</style>\n", style);
    svg_rectangle(svg, "card", 0, 0, width, height);
    double room = width - 2 * SVG_MARGIN;
    svg_text(svg, "title", SVG_MARGIN, 20, title, (size_t)(room / (1.15 * SVG_COLUMN_WIDTH)));
    svg_text(svg, "soft", SVG_MARGIN, 39, subtitle, (size_t)(room / (0.85 * SVG_COLUMN_WIDTH)));
}

void svg_finish(struct buffer *svg, struct document *document, struct block plot)
{
    buffer_puts(svg, "</svg>\n");
    plot.kind = BLOCK_PLOT;
    plot.code = buffer_text(svg);
    document_add(document, plot);
    buffer_release(svg);
}

void svg_begin_group(struct buffer *svg, const char *color, const char *tip)
{
    buffer_printf(svg, "<g style=\"color:var(--%s)\">", color);
    if (tip) {
        buffer_puts(svg, "<title>");
        escape_put_markup(svg, tip);
        buffer_puts(svg, "</title>");
    }
}

void svg_end_group(struct buffer *svg)
{
    buffer_puts(svg, "</g>\n");
}

const char *svg_tone_color(enum tone tone)
{
    static const char *const colors[] = {[TONE_PLAIN] = "s2",
                                         [TONE_MUTED] = "muted",
                                         [TONE_GOOD] = "good",
                                         [TONE_BAD] = "bad",
                                         [TONE_WARN] = "warn"};
    return colors[tone];
}

const char *svg_series_color(size_t index)
{
    static const char *const colors[SVG_COLORS] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"};
    return colors[index % SVG_COLORS];
}

void svg_line(struct buffer *svg, const char *class, double x1, double y1, double x2, double y2)
{
    buffer_printf(svg, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>", class, x1, y1, x2, y2);
}

void svg_rectangle(struct buffer *svg, const char *class, double x, double y, double width,
                   double height)
{
    buffer_printf(svg, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
                  class, x, y, width, height);
}

void svg_marker(struct buffer *svg, const char *class, size_t index, double x, double y)
{
    static const char *const shapes[] = {
        "m-3.8 0a3.8 3.8 0 1 0 7.6 0a3.8 3.8 0 1 0-7.6 0z",
        "m-3.4-3.4h6.8v6.8h-6.8z",
        "m0-4.8l4.8 4.8l-4.8 4.8l-4.8-4.8z",
        "m0-4.8l4.6 8h-9.2z",
        "m0 4.8l4.6-8h-9.2z",
    };
    buffer_printf(svg, "<path class=\"%s\" d=\"M%.1f %.1f%s\"/>", class, x, y,
                  shapes[index % (sizeof shapes / sizeof *shapes)]);
}

void svg_text(struct buffer *svg, const char *class, double x, double y, const char *text,
              size_t columns)
{
    struct buffer shown = {0};
    escape_put_short(&shown, text, columns);
    buffer_printf(svg, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y + 4);
    escape_put_markup(svg, buffer_text(&shown));
    buffer_puts(svg, "</text>\n");
    buffer_release(&shown);
}

void svg_horizontal_grid(struct buffer *svg, const struct axis *axis, size_t wanted, double left,
                         double right)
{
    struct ticks ticks = axis_ticks(axis, wanted);
    for (size_t i = 0; i < ticks.count; i++) {
        double y = axis_pixel(axis, ticks.values[i]);
        svg_line(svg, "grid", left, y, right, y);
        svg_text(svg, "soft small end", left - 6, y, axis_label(axis, ticks.values[i]).text,
                 SIZE_MAX);
    }
}

void svg_vertical_grid(struct buffer *svg, const struct axis *axis, const struct ticks *ticks,
                       double top, double bottom)
{
    double taken = -INFINITY;
    for (size_t i = 0; i < ticks->count; i++) {
        double x = axis_pixel(axis, ticks->values[i]);
        struct number_text label = axis_label(axis, ticks->values[i]);
        double half = (double)escape_width(label.text) * SVG_COLUMN_WIDTH / 2;
        if (x - half < taken)
            continue;
        taken = x + half + 2;
        svg_line(svg, "grid", x, top, x, bottom);
        svg_text(svg, "soft small middle", x, bottom + 12, label.text, SIZE_MAX);
    }
}
