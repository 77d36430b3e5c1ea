/* Parses a command's options from tables, over argp. --help prints and exits with 0; a usage error
 * prints and exits with 2. Parsed texts point into argv. */
#ifndef EVENARM_HARNESS_CLI_OPTIONS_H
#define EVENARM_HARNESS_CLI_OPTIONS_H

#include "schemas/util/option_table.h"

/* Returns the operands: the arguments that are not options. `groups` ends with `{0}`. `usage` and
 * `help` are argp's `args_doc` and `doc`. argv[0] names the command in messages. */
struct text_list options_parse(int argc, char **argv, const char *usage, const char *help,
                               const struct option_group *groups);

/* Reports a usage error of the command last given to options_parse(), and exits. */
_Noreturn void options_fail(const char *format, ...) PRINTF_LIKE(1, 2);

/* The only operand, or NULL if there is none. A second is a usage error that mentions `noun`. */
const char *options_single_operand(struct text_list operands, const char *noun);

/* The only operand, for a command that needs exactly one run folder. */
const char *options_run_folder(struct text_list operands);

#endif
