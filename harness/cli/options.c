#include "harness/cli/options.h"

#include "schemas/util/alloc.h"
#include "schemas/util/arena.h"

#include <argp.h>
#include <stdarg.h>
#include <stdlib.h>

#define FIRST_LONG_KEY 256 /* argp takes a printable key for a short option */

#define FIRST_SECTION 100 /* above the numbers that argp gives to the headings inside a table */

static char *command_name;

/* Each group is a child of an argp parser that takes only the operands. */
struct option_parser {
    const struct option_group *groups;
    struct text_list operands;
};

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

/* A heading has the key 0. */
static int key_of(const struct option_row *rows, int index)
{
    if (!rows[index].name)
        return 0;
    return rows[index].letter ? rows[index].letter : FIRST_LONG_KEY + index;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    const struct option_group *group = state->input;
    if (key == ARGP_KEY_ARG) /* 0, like the key of a heading */
        return ARGP_ERR_UNKNOWN;
    for (int i = 0; group->rows[i].help; i++) {
        const struct option_row *row = &group->rows[i];
        if (key == key_of(group->rows, i)) {
            row->store(row, value, (char *)group->values + row->offset);
            return 0;
        }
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
            state->child_inputs[i] = (void *)&parser->groups[i];
        return 0;
    case ARGP_KEY_ARGS:
        parser->operands.items = (const char **)&state->argv[state->next];
        parser->operands.count = (size_t)(state->argc - state->next);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct argp *argp_of(const struct option_row *rows, struct arena *arena)
{
    int count = 0;
    while (rows[count].help)
        count++;
    struct argp_option *options = arena_alloc(arena, (size_t)count + 1, sizeof *options);
    for (int i = 0; i < count; i++)
        options[i] = (struct argp_option){
            .name = rows[i].name,
            .key = key_of(rows, i),
            .arg = rows[i].value_name,
            .flags = rows[i].value_optional ? OPTION_ARG_OPTIONAL : 0,
            .doc = rows[i].help,
        };
    struct argp *argp = arena_alloc(arena, 1, sizeof *argp);
    *argp = (struct argp){.options = options, .parser = parse_option};
    return argp;
}

struct text_list options_parse(int argc, char **argv, const char *usage, const char *help,
                               const struct option_group *groups)
{
    SCOPED(arena_release) struct arena arena = {0};
    int count = 0;
    while (groups[count].rows)
        count++;
    struct argp_child *children = arena_alloc(&arena, (size_t)count + 1, sizeof *children);
    for (int i = 0; i < count; i++)
        children[i] = (struct argp_child){
            .argp = argp_of(groups[i].rows, &arena),
            .header = groups[i].heading,
            .group = groups[i].heading ? FIRST_SECTION + i : 0,
        };
    struct option_parser parser = {.groups = groups};

    const struct argp argp = {
        .parser = parse_operands, .children = children, .args_doc = usage, .doc = help};
    command_name = argv[0];
    argp_err_exit_status = STATUS_BAD_INPUT;
    if (argp_parse(&argp, argc, argv, 0, NULL, &parser) != 0)
        options_fail("cannot parse the options");
    return parser.operands;
}

void options_fail(const char *format, ...)
{
    fprintf(stderr, "%s: ", command_name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    argp_help(&(struct argp){0}, stderr, ARGP_HELP_SEE, command_name);
    exit(STATUS_BAD_INPUT);
}

const char *options_single_operand(struct text_list operands, const char *noun)
{
    if (operands.count > 1)
        options_fail("give one %s; \"%s\" is a second", noun, operands.items[1]);
    return operands.count ? operands.items[0] : NULL;
}

const char *options_run_folder(struct text_list operands)
{
    if (operands.count == 0)
        options_fail("give the run folder");
    return options_single_operand(operands, "run folder");
}
