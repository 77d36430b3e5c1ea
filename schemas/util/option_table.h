/* Describes a command's options in tables, and makes an argp parser of them. Each program calls
 * argp_parse() itself, and so chooses what prints and exits. Parsed texts point into argv. */
#ifndef EVENARM_SCHEMAS_UTIL_OPTION_TABLE_H
#define EVENARM_SCHEMAS_UTIL_OPTION_TABLE_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* A row of an option table, which ends with `{0}`. A row with only `help` is a heading. */
struct option_row {
    const char *name;
    const char *value_name; /* as --help shows it; NULL if the option takes no value */
    const char *help;
    /* Stores `value`, which is NULL if none was given, in `destination`. */
    void (*store)(const struct option_row *row, const char *value, void *destination);
    /* In place of `store`: returning false ends the parse with `error`. */
    bool (*read)(const struct option_row *row, const char *value, void *destination,
                 struct error *error);
    size_t offset;    /* of `destination` in the group's `values` */
    const void *data; /* for `store` or `read` */
    int section;      /* its place in --help; 0 follows the row before */
    char letter;      /* the short option, or 0 */
    bool value_optional;
};

#define OPTION_STORE_OF(value) \
    _Generic(value, const char * : option_store_text, bool : option_store_flag)

/* In a row: stores the option in a `const char *` or `bool` member of the group's `values`. */
#define OPTION_MEMBER(type, member) OPTION_CALL(type, member, OPTION_STORE_OF(((type *)0)->member))

/* In a row: passes the address of a member to a function of one's own. */
#define OPTION_CALL(type, member, function) .offset = offsetof(type, member), .store = (function)
#define OPTION_READ(type, member, function) .offset = offsetof(type, member), .read = (function)

void option_store_text(const struct option_row *row, const char *value, void *destination);
void option_store_flag(const struct option_row *row, const char *value, void *destination);

/* Reads a time above 0 into a double. The row's `data` is a text of examples for the message. */
bool option_read_time(const struct option_row *row, const char *text, void *seconds,
                      struct error *error);

/* A table, and the struct that it fills. Commands share tables. */
struct option_group {
    const struct option_row *rows;
    void *values;
    const char *heading; /* NULL to list the options in the first section of --help */
};

/* The `input` of argp_parse(). */
struct option_parser {
    const struct option_group *groups; /* ends with `{0}` */
    struct error *error;               /* for the rows' `read` */
    struct text_list operands;         /* the arguments that are not options */
};

/* `usage` and `help` are argp's `args_doc` and `doc`. The result lives in `arena`. */
struct argp *option_table_argp(const struct option_group *groups, const char *usage,
                               const char *help, struct arena *arena);

#endif
