/* What commands print and write: errors, reports, tables with their JSON, and the rows of a query.
 * A path of "-" is standard output. */
#ifndef EVENARM_HARNESS_CLI_OUTPUT_H
#define EVENARM_HARNESS_CLI_OUTPUT_H

#include "collator/collate.h"
#include "collator/store/query.h"
#include "collator/table/table.h"
#include "harness/cli/options.h"

/* Prints the message on standard error and returns its status. */
enum status output_error(const struct error *error);

/* Whether `path`, which may be NULL, is "-". */
bool output_is_stdout(const char *path);

/* Prints `table` in `format` (NULL for text), and writes `document` to `json_path` unless that is
 * NULL. JSON on standard output replaces the table. */
bool output_table(const struct table *table, const char *format, const json_t *document,
                  const char *json_path, struct error *error);

/* The `store` of a --format option: refuses an unknown format. */
void output_store_format(const struct option_row *row, const char *value, void *destination);

/* Start from `{0}`: text on standard output. */
struct output_options {
    const char *format;
    const char *table;   /* print only the table of this name */
    const char *json;    /* "-" puts the verdict, alone, on standard output */
    const char *junit;   /* a file */
    const char *html;    /* a file */
    const char *plots;   /* a folder for SVG files */
    const char *summary; /* a file that Markdown is appended to, such as $GITHUB_STEP_SUMMARY */
    bool is_silent;      /* the caller has put something else on standard output */
};

/* The options that fill a struct output_options. */
extern const struct option_row output_option_rows[];

/* Writes the report everywhere that was asked for, and returns the exit status. */
enum status output_report(const struct report *report, const struct output_options *output);

/* collate_folder(), then output_report(); prints any error. */
enum status output_collate(const struct collate_options *collation,
                           const struct output_options *output);

/* query_output.c: what `query` and `history` share. */

struct query_output_options {
    const char *database;
    const char *format;
    const char *json;
    double seconds; /* 0 for the default */
};

/* The options that fill a struct query_output_options. */
extern const struct option_row query_output_option_rows[];

/* Adds the table's next cell. */
typedef void query_output_cell_writer(struct table *table, const char *column, const json_t *value,
                                      const void *context);

/* Opens the database, and sets the query's time limit. Exits if there is no --db. NULL on failure.
 */
struct store *query_output_open(const struct query_output_options *options, struct query *query,
                                struct error *error);

/* Fills an empty table with the rows of an answer. */
void query_output_fill(struct table *table, const json_t *answer,
                       query_output_cell_writer *write_cell, const void *context);

/* Runs the query and prints its rows, or an error. Exits if there is no --db. Returns the exit
 * status. */
enum status query_output_print(const struct query_output_options *options, struct query query,
                               query_output_cell_writer *write_cell, const void *context);

/* The default cell writer, which shows every digit. */
void query_output_write_cell(struct table *table, const char *column, const json_t *value,
                             const void *context);

#endif
