/* How every command that ends in a report writes it: `ab`, `run`, `collate`, `import`. */
#ifndef EVENARM_HARNESS_CLI_OUTPUT_H
#define EVENARM_HARNESS_CLI_OUTPUT_H

#include "collator/collate.h"

#include <argp.h>

/* Start from `{0}`: text on standard output. */
struct output_options {
    const char *format;
    const char *table;   /* print only the table of this name */
    const char *json;    /* "-" puts the verdict, alone, on standard output */
    const char *junit;   /* a file */
    const char *html;    /* a file */
    const char *plots;   /* a folder for SVG files */
    const char *summary; /* a file that Markdown is appended to, such as $GITHUB_STEP_SUMMARY */
};

/* An argp child with --format, --table, --json, --junit, --html, --plots and --summary. Its input
 * is a struct output_options: set state->child_inputs[i] on ARGP_KEY_INIT. */
extern const struct argp output_argp;

/* Writes the report everywhere that was asked for, and returns the exit status. */
enum status output_report(const struct report *report, const struct output_options *output);

/* collate_folder(), then output_report(); prints any error. */
enum status output_collate(const struct collate_options *collation,
                           const struct output_options *output);

#endif
