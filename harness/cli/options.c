#include "harness/cli/options.h"

#include "schemas/util/alloc.h"

#include <argp.h>
#include <stdarg.h>
#include <stdlib.h>

static char *command_name;

struct text_list options_parse(int argc, char **argv, const char *usage, const char *help,
                               const struct option_group *groups)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct error error = {STATUS_BAD_INPUT, "cannot parse the options"};
    struct option_parser parser = {.groups = groups, .error = &error};
    command_name = argv[0];
    argp_err_exit_status = STATUS_BAD_INPUT;
    if (argp_parse(option_table_argp(groups, usage, help, &arena), argc, argv, 0, NULL, &parser) !=
        0)
        options_fail("%s", error.message);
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
