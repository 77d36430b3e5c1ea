#include "engine/cli/command.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#include <argp.h>
#include <inttypes.h>
#include <string.h>

struct parse {
    struct option_parser parser;
    bool help;
};

static error_t parse_help(int key, char *text, struct argp_state *state)
{
    struct parse *parse = state->input;
    (void)text;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &parse->parser;
        state->err_stream = NULL; /* its advice names --usage, which is not offered */
        return 0;
    }
    if (key != 'h')
        return ARGP_ERR_UNKNOWN;
    parse->help = true;
    return ECANCELED;
}

bool command_parse(const struct ranks *ranks, int argc, char **argv, const char *usage,
                   const char *help, const struct option_group *groups, struct text_list *operands,
                   struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    static const struct argp_option options[] = {{"help", 'h', 0, 0, "Show this help", -1}, {0}};
    const struct argp_child children[] = {{.argp = option_table_argp(groups, usage, help, &arena)},
                                          {0}};
    const struct argp whole = {.options = options, .parser = parse_help, .children = children};
    struct parse parse = {.parser = {.groups = groups, .error = error}};
    error_format(error, STATUS_BAD_INPUT, "see '%s --help'", argv[0]);
    unsigned flags = ranks->rank == 0 ? ARGP_NO_EXIT | ARGP_NO_HELP : ARGP_SILENT;
    if (argp_parse(&whole, argc, argv, flags, NULL, &parse) == 0) {
        if (operands)
            *operands = parse.parser.operands;
        return operands || parse.parser.operands.count == 0;
    }
    if (parse.help) {
        if (ranks->rank == 0)
            argp_help(&whole, stdout, ARGP_HELP_STD_HELP, argv[0]);
        *error = (struct error){STATUS_OK, ""};
    }
    return false;
}

bool option_whole(const char *option, const char *text, int64_t least, int64_t most, int64_t *value,
                  struct error *error)
{
    return (number_parse_integer(text, value) && *value >= least && *value <= most) ||
           error_set(error, STATUS_BAD_INPUT,
                     "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                     option, least, most, text);
}

bool option_read_whole(const struct option_row *row, const char *text, void *value,
                       struct error *error)
{
    const int64_t *range = row->data;
    return option_whole(row->name, text, range[0], range[1], value, error);
}

bool option_read_size(const struct option_row *row, const char *text, void *bytes,
                      struct error *error)
{
    return (number_parse_bytes(text, bytes) && *(int64_t *)bytes > 0) ||
           error_set(error, STATUS_BAD_INPUT, "--%s takes a size such as 512M or 4GiB, not \"%s\"",
                     row->name, text);
}

bool option_choice(const char *option, const char *text, const char *const *choices, size_t count,
                   size_t *chosen, struct error *error)
{
    for (*chosen = 0; *chosen < count; ++*chosen)
        if (strcmp(text, choices[*chosen]) == 0)
            return true;
    SCOPED(buffer_release) struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", choices[i]);
    return error_set(error, STATUS_BAD_INPUT, "%s takes %s, not \"%s\"", option, buffer_text(&list),
                     text);
}

bool option_max_weight(const char *text, int *max_weight, struct error *error)
{
    int64_t value = NO_MAX_WEIGHT;
    if (strcmp(text, "none") != 0 &&
        (!number_parse_integer(text, &value) || value < 0 || value > INT32_MAX))
        return error_set(error, STATUS_BAD_INPUT,
                         "--max-weight takes a whole number from 0 up, or none, not \"%s\"", text);
    *max_weight = (int)value;
    return true;
}

bool option_min_coeff(const char *text, double *min_coeff, struct error *error)
{
    *min_coeff = NO_MIN_COEFF;
    return strcmp(text, "none") == 0 || (number_parse_real(text, min_coeff) && *min_coeff >= 0) ||
           error_set(error, STATUS_BAD_INPUT,
                     "--min-coeff takes a number from 0 up, such as 5e-5, or none, not \"%s\"",
                     text);
}
