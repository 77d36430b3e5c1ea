/* What `query` and `history` share: their options, and printing the answer to some SQL. */
#ifndef EVENARM_HARNESS_CLI_QUERY_OUTPUT_H
#define EVENARM_HARNESS_CLI_QUERY_OUTPUT_H

#include "collator/store/query.h"
#include "collator/table/table.h"

#include <argp.h>

struct query_output_options {
    const char *database;
    const char *format;
    const char *json;
    double seconds;
};

/* An argp child with --db, which it requires, --format, --json and --timeout. Its input is a struct
 * query_output_options. */
extern const struct argp query_output_argp;

/* Adds the table's next cell. */
typedef void query_output_cell_writer(struct table *table, const char *column, const json_t *value,
                                      const void *context);

/* Asks the database and prints the rows. Returns the exit status. */
enum status query_output_print(const struct query_output_options *options, struct query query,
                               query_output_cell_writer *write_cell, const void *context);

/* The plain writer, which shows every digit. */
void query_output_write_cell(struct table *table, const char *column, const json_t *value,
                             const void *context);

#endif
