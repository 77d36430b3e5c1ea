/* What `query` and `history` share: their options, and printing the answer to some SQL. */
#ifndef EVENARM_HARNESS_CLI_ANSWER_H
#define EVENARM_HARNESS_CLI_ANSWER_H

#include "collator/store/query.h"
#include "collator/table/table.h"

#include <argp.h>

struct answer_options {
    const char *database;
    const char *format;
    const char *json;
    double seconds;
};

/* An argp child with --db, which it requires, --format, --json and --timeout. Its input is a struct
 * answer_options. */
extern const struct argp answer_argp;

/* Adds the table's next cell. */
typedef void answer_cell_writer(struct table *table, const char *column, const json_t *value,
                                const void *context);

/* Asks the database and prints the rows. Returns the exit status. */
enum status answer_print(const struct answer_options *options, struct query query,
                         answer_cell_writer *write_cell, const void *context);

/* The plain writer, which shows every digit. */
void answer_write_cell(struct table *table, const char *column, const json_t *value,
                       const void *context);

#endif
