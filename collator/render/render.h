/* Renders a report as text, Markdown, CSV, LaTeX, HTML, JUnit, JSON or SVG. The functions return
 * false for an unknown format or table, an invalid declaration (bad input), or a file that cannot
 * be written. */
#ifndef EVENARM_COLLATOR_RENDER_RENDER_H
#define EVENARM_COLLATOR_RENDER_RENDER_H

#include "collator/data/report.h"
#include "collator/render/format.h"

/* Checks the campaign's `tables` and `plots` against `data`, which may hold no launches. */
bool render_check_campaign(const struct campaign *campaign, const struct dataset *data,
                           struct error *error);

/* Start from `{0}`: the whole report as plain text. */
struct render_options {
    const char *format;       /* one of FORMAT_NAMES */
    const char *table;        /* only the table of this name */
    struct terminal terminal; /* from terminal_of() */
};

/* These append to `out`. */
bool render_report(const struct report *report, const struct render_options *options,
                   struct buffer *out, struct error *error);
bool render_junit(const struct report *report, struct buffer *out, struct error *error);

/* Markdown for $GITHUB_STEP_SUMMARY, within GitHub's limit on its size. */
bool render_summary(const struct report *report, struct buffer *out, struct error *error);

/* Writes each plot as an SVG file in `folder`, which is made if it is missing. */
bool render_plots(const struct report *report, const char *folder, struct error *error);

/* render_plots() for the plots of any document, whose names become those of their files. */
bool render_document_plots(struct document *document, const char *folder, struct error *error);

/* Returns the report as an evenarm.verdict/1 document. Release it with json_decref(). */
json_t *report_verdict(const struct report *report);

/* verdict_growth.c: the part of report_verdict() on the growth of allocation sites. */
void verdict_add_growth(json_t *verdict, const struct report *report);

#endif
