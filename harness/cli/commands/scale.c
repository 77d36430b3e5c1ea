/* `evenarm scale`: the heap ledger over a ladder, and an assertion on its growth. */
#include "collator/growth/growth.h"
#include "harness/cli/ab_options.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "harness/cli/refs.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"

#include <string.h>

#define DEFAULT_RANKS "2,4,8,16"

struct scale_arguments {
    struct ab_request ab;
    const char *refs;
    const char *over;
    const char *at;
    struct words names;
    struct measure_request request;
    struct arena arena;
};

static const struct option_row options[] = {
    {.help = "The ladder:"},
    {"at", "P", "Predict up to this many ranks (default: 4096)",
     OPTION_MEMBER(struct scale_arguments, at)},
    {"over", "NAME=LIST",
     "Step {NAME} in the command instead of the ranks, and divide all ranks' bytes by it",
     OPTION_MEMBER(struct scale_arguments, over)},
    {.help = "Arms:"},
    {"refs", "REFS", "Run the command in a copy of each git ref: A, A..B or A,B,C",
     OPTION_MEMBER(struct scale_arguments, refs)},
    {"working-tree", NULL, "Add the checkout as it is now, as the last arm",
     OPTION_MEMBER(struct scale_arguments, ab.working_tree)},
    {"name", "NAME", "Name the next arm",
     OPTION_CALL(struct scale_arguments, names, ab_option_store_name), .letter = 'n'},
    {0},
};

static bool read_count(const char *option, const char *text, int64_t *count, struct error *error)
{
    if (number_parse_integer(text, count) && *count >= 1 && *count <= LAW_MOST_STEP)
        return true;
    return error_set(error, STATUS_BAD_INPUT, "%s: \"%s\" is not a whole number from 1 to %d",
                     option, text, LAW_MOST_STEP);
}

static bool check_steps(const char *option, const char *list, int64_t at, struct error *error)
{
    SCOPED_FREE char *copy = xstrdup(list);
    size_t count = 0;
    int64_t first = 0;
    int64_t last = 0;
    for (char *rest = copy; rest; count++) {
        int64_t step = 0;
        if (!read_count(option, strsep(&rest, ","), &step, error))
            return false;
        if (step <= last)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: each value must be above the one before it, as in " DEFAULT_RANKS,
                             option);
        first = count ? first : step;
        last = step;
    }
    if (count < LAW_LEAST_RUNGS)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: the ladder is too short to fit a law; give at least %d values, such "
                         "as " DEFAULT_RANKS,
                         option, LAW_LEAST_RUNGS);
    return at > first ||
           error_set(error, STATUS_BAD_INPUT, "--at must be above the first value of %s", option);
}

/* A shell's ${NAME} is not the variable. */
static bool has_variable(const char *text, const char *name)
{
    SCOPED_FREE char *variable = string_format("{%s}", name);
    for (const char *found = text; (found = strstr(found, variable)); found++)
        if (found == text || found[-1] != '$')
            return true;
    return false;
}

static bool mentions(const struct ab_request *ab, const char *command, const char *name)
{
    for (size_t i = 0; i < ab->setting_count; i++) {
        const struct ab_setting *setting = &ab->settings[i];
        if ((setting->kind == AB_ENV || setting->kind == AB_COMMAND) &&
            has_variable(setting->value, name))
            return true;
    }
    return has_variable(command, name);
}

/* A program that never sees the value would seem to scale perfectly, so that is refused. */
static bool read_over(struct scale_arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    size_t length = text_identifier_length(arguments->over);
    if (!length || arguments->over[length] != '=')
        return error_set(error, STATUS_BAD_INPUT,
                         "--over takes NAME=LIST, such as partitions=" DEFAULT_RANKS);
    const char *name = arena_strndup(&arguments->arena, arguments->over, length);
    const struct ab_setting *ranks = ab_find_setting(ab, "ranks");
    if (strcmp(name, "ranks") == 0)
        return error_set(error, STATUS_BAD_INPUT, "to step the ranks, give --ranks, not --over");
    if (ranks && strchr(ranks->value, ','))
        return error_set(error, STATUS_BAD_INPUT, "with --over, --ranks takes one number");
    for (size_t i = 0; i < ab->commands.count; i++)
        if (!mentions(ab, ab->commands.items[i], name))
            return error_set(error, STATUS_BAD_INPUT,
                             "--over steps {%s}, which is neither in '%s' nor in an --env", name,
                             ab->commands.items[i]);
    ab->ladder.variable = name;
    ab->ladder.values = arguments->over + length + 1;
    return check_steps("--over", ab->ladder.values, ab->ladder.at, error);
}

static bool read_ladder(struct scale_arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    ab->ladder = (struct ab_ladder){.variable = "ranks", .at = GROWTH_DEFAULT_AT};
    if (arguments->at && !read_count("--at", arguments->at, &ab->ladder.at, error))
        return false;
    if (arguments->over)
        return read_over(arguments, error);
    if (!ab_find_setting(ab, "ranks"))
        ab_add_setting(ab, "ranks", DEFAULT_RANKS, AB_AXIS);
    return check_steps("--ranks", ab_find_setting(ab, "ranks")->value, ab->ladder.at, error);
}

static struct campaign *make_campaign(struct scale_arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    ab->names = arguments->names.list;
    if (!ab->commands.count) {
        error_format(error, STATUS_BAD_INPUT,
                     "give the command, in quotes: evenarm scale './solver input.dat'");
        return NULL;
    }
    if (!read_ladder(arguments, error))
        return NULL;
    if (arguments->refs &&
        !refs_expand(arguments->refs, false, &arguments->arena, &ab->refs, error))
        return NULL;
    ab_add_setting(ab, "heap", "true", AB_SCALAR);
    if (!ab_find_setting(ab, "reps"))
        ab_add_setting(ab, "reps", "1", AB_SCALAR);
    return ab_campaign_here(ab, error);
}

static const char help[] =
    "Finds the memory that does not scale. It runs an unmodified program on a few numbers of ranks "
    "(default: " DEFAULT_RANKS "), fits a law to each line that allocates, and predicts the bytes "
    "per rank. It exits with 1 if those of the last arm rise. Build with -g to get lines. One rep "
    "is the default, and ranks may outnumber cores.\v"
    "Examples:\n"
    "  evenarm scale --ranks 2,4,8,16 './solver input.dat'\n"
    "  evenarm scale --at 65536 --refs main..HEAD --build make ./solver\n"
    "  evenarm scale --over parts=2,4,8,16 './solver --partitions {parts}'";

enum status command_scale_main(int argc, char **argv)
{
    struct scale_arguments arguments = {.request = {.run = {.messages = stderr}}};
    arguments.names.arena = &arguments.arena;
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
        {.rows = ab_option_rows, .values = &arguments.ab, .heading = "Programs:"},
        {.rows = measure_option_rows, .values = &arguments.request, .heading = "Records:"},
        {.rows = output_option_rows, .values = &arguments.request.output, .heading = "The report:"},
        {0}};
    arguments.ab.commands = options_parse(
        argc, argv, "[--ranks LIST] 'COMMAND'...\n--over NAME=LIST 'COMMAND'...", help, groups);
    struct error error;
    struct campaign *campaign = make_campaign(&arguments, &error);
    arguments.request.run.campaign = campaign;
    enum status status = campaign ? measure_anywhere(&arguments.request) : output_error(&error);
    campaign_destroy(campaign);
    free(arguments.ab.settings);
    arena_release(&arguments.arena);
    return status;
}
