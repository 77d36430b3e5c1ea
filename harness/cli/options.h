/* Parses a command's options from tables, over argp. --help prints and exits with 0; a usage error
 * prints and exits with 2. Parsed texts point into argv. */
#ifndef EVENARM_HARNESS_CLI_OPTIONS_H
#define EVENARM_HARNESS_CLI_OPTIONS_H

#include "schemas/util/text.h"

/* A row of an option table, which ends with `{0}`. A row with only `help` is a heading. */
struct option_row {
    const char *name;
    const char *value_name; /* as --help shows it; NULL if the option takes no value */
    const char *help;
    /* Checks `value`, which is NULL if none was given, and stores it in `destination`. */
    void (*store)(const struct option_row *row, const char *value, void *destination);
    size_t offset;    /* of `destination` in the group's `values` */
    const void *data; /* for `store` */
    char letter;      /* the short option, or 0 */
    bool value_optional;
};

#define OPTION_STORE_OF(value) \
    _Generic(value, const char * : option_store_text, bool : option_store_flag)

/* In a row: stores the option in a `const char *` or `bool` member of the group's `values`. */
#define OPTION_MEMBER(type, member) OPTION_CALL(type, member, OPTION_STORE_OF(((type *)0)->member))

/* In a row: passes the address of a member to a function of one's own. */
#define OPTION_CALL(type, member, function) .offset = offsetof(type, member), .store = (function)

void option_store_text(const struct option_row *row, const char *value, void *destination);
void option_store_flag(const struct option_row *row, const char *value, void *destination);

/* A table, and the struct that it fills. Commands share tables. */
struct option_group {
    const struct option_row *rows;
    void *values;
    const char *heading; /* NULL to list the options in the first section of --help */
};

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
