#include "schemas/util/option_table.h"

#include "schemas/util/number.h"

#include <argp.h>

#define FIRST_LONG_KEY 256 /* argp takes a printable key for a short option */

#define FIRST_SECTION 100 /* above the numbers that argp gives to the headings inside a table */

void option_store_text(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    *(const char **)destination = value;
}

void option_store_flag(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    (void)value;
    *(bool *)destination = true;
}

bool option_read_time(const struct option_row *row, const char *text, void *seconds,
                      struct error *error)
{
    return (number_parse_seconds(text, seconds) && *(double *)seconds > 0) ||
           error_set(error, STATUS_BAD_INPUT, "--%s takes a time such as %s, not \"%s\"", row->name,
                     (const char *)row->data, text);
}

/* A heading has the key 0. */
static int key_of(const struct option_row *row, int index)
{
    if (!row->name)
        return 0;
    return row->letter ? row->letter : FIRST_LONG_KEY + index;
}

/* Each group is a child of the parser of the operands, and its `input` is the whole parser's. A key
 * counts the rows of all groups, so it names one row. */
static error_t parse_option(int key, char *value, struct argp_state *state)
{
    const struct option_parser *parser = state->input;
    int index = 0;
    for (const struct option_group *group = parser->groups; group->rows; group++)
        for (const struct option_row *row = group->rows; row->help; row++, index++) {
            if (!row->name || key != key_of(row, index))
                continue;
            void *destination = (char *)group->values + row->offset;
            if (row->read)
                return row->read(row, value, destination, parser->error) ? 0 : EINVAL;
            row->store(row, value, destination);
            return 0;
        }
    return ARGP_ERR_UNKNOWN;
}

static error_t parse_operands(int key, char *value, struct argp_state *state)
{
    (void)value;
    struct option_parser *parser = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        for (size_t i = 0; parser->groups[i].rows; i++)
            state->child_inputs[i] = parser;
        return 0;
    case ARGP_KEY_ARGS:
        parser->operands.items = (const char **)&state->argv[state->next];
        parser->operands.count = (size_t)(state->argc - state->next);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* `index` counts the rows of the groups so far. */
static struct argp *argp_of(const struct option_row *rows, int *index, struct arena *arena)
{
    int count = 0;
    while (rows[count].help)
        count++;
    struct argp_option *options = arena_alloc(arena, (size_t)count + 1, sizeof *options);
    for (int i = 0; i < count; i++)
        options[i] = (struct argp_option){
            .name = rows[i].name,
            .key = key_of(&rows[i], (*index)++),
            .arg = rows[i].value_name,
            .flags = rows[i].value_optional ? OPTION_ARG_OPTIONAL : 0,
            .doc = rows[i].help,
            .group = rows[i].section,
        };
    struct argp *argp = arena_alloc(arena, 1, sizeof *argp);
    *argp = (struct argp){.options = options, .parser = parse_option};
    return argp;
}

struct argp *option_table_argp(const struct option_group *groups, const char *usage,
                               const char *help, struct arena *arena)
{
    int count = 0;
    while (groups[count].rows)
        count++;
    struct argp_child *children = arena_alloc(arena, (size_t)count + 1, sizeof *children);
    int index = 0;
    for (int i = 0; i < count; i++)
        children[i] = (struct argp_child){
            .argp = argp_of(groups[i].rows, &index, arena),
            .header = groups[i].heading,
            .group = groups[i].heading ? FIRST_SECTION + i : 0,
        };
    struct argp *argp = arena_alloc(arena, 1, sizeof *argp);
    *argp = (struct argp){
        .parser = parse_operands, .children = children, .args_doc = usage, .doc = help};
    return argp;
}
