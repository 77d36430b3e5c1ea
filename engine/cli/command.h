/* The commands of `evenarm-engine`, which main.c lists, and the parsing that they share. */
#ifndef EVENARM_ENGINE_CLI_COMMAND_H
#define EVENARM_ENGINE_CLI_COMMAND_H

#include "engine/cli/ranks.h"
#include "schemas/util/option_table.h"

/* argv[0] is "evenarm-engine NAME". On failure all ranks return the same status, and the first
 * rank's message, unless it is empty, is printed. */
bool command_run(const struct ranks *ranks, int argc, char **argv, struct error *error);
bool command_generate(const struct ranks *ranks, int argc, char **argv, struct error *error);
bool command_plan(const struct ranks *ranks, int argc, char **argv, struct error *error);
bool command_network(const struct ranks *ranks, int argc, char **argv, struct error *error);
bool command_refit(const struct ranks *ranks, int argc, char **argv, struct error *error);

/* Parses without exiting, and prints only on the first rank. `usage` and `help` are argp's
 * `args_doc` and `doc`. If `operands` is NULL, the command takes none. Also returns false after
 * --help, with STATUS_OK. */
bool command_parse(const struct ranks *ranks, int argc, char **argv, const char *usage,
                   const char *help, const struct option_group *groups, struct text_list *operands,
                   struct error *error);

/* In a row: stores a whole number from `least` to `most` in an int64_t member. */
#define OPTION_WHOLE(type, member, least, most)                             \
    OPTION_READ(type, member, option_read_whole), .data = (const int64_t[]) \
    {                                                                       \
        least, most                                                         \
    }

bool option_read_whole(const struct option_row *row, const char *text, void *value,
                       struct error *error);

/* For OPTION_READ: a size above 0, into an int64_t. */
bool option_read_size(const struct option_row *row, const char *text, void *bytes,
                      struct error *error);

/* Parse an option's value. On failure the message names `option`, to which option_whole() adds
 * "--". */
bool option_whole(const char *option, const char *text, int64_t least, int64_t most, int64_t *value,
                  struct error *error);
bool option_choice(const char *option, const char *text, const char *const *choices, size_t count,
                   size_t *chosen, struct error *error);

/* Parse a truncation limit, which may be "none". */
bool option_max_weight(const char *text, int *max_weight, struct error *error);
bool option_min_coeff(const char *text, double *min_coeff, struct error *error);

#endif
