/* `evenarm ab`: a campaign written on the command line. */
#include "harness/cli/ab_options.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "harness/cli/refs.h"
#include "harness/cli/stack.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdlib.h>
#include <string.h>

struct ab_arguments {
    struct ab_request ab;
    const char *refs;
    struct words names;
    struct measure_request request;
    struct arena arena;
};

static const struct option_row options[] = {
    {.help = "Arms:"},
    {"refs", "REFS", "Run the command in a copy of each git ref: A..B or A,B,C",
     OPTION_MEMBER(struct ab_arguments, refs)},
    {"working-tree", NULL, "Add the checkout as it is now, as the last arm",
     OPTION_MEMBER(struct ab_arguments, ab.working_tree)},
    {"stack", NULL,
     "Take every commit of A..B that changes the program, and compare each with the one before it "
     "too",
     OPTION_MEMBER(struct ab_arguments, ab.stack)},
    {"null", NULL, "Allow equal arms, to see the noise floor",
     OPTION_MEMBER(struct ab_arguments, ab.null)},
    {"name", "NAME", "Name the next arm",
     OPTION_CALL(struct ab_arguments, names, ab_option_store_name), .letter = 'n'},
    {0},
};

/* A run that began without the job's memory goes on without it, since version 0.1.0 recorded none.
 */
static bool began_without_job_memory(const char *folder)
{
    struct error ignored;
    size_t length = 0;
    SCOPED_FREE char *path = path_join(folder, "campaign.yaml");
    SCOPED_FREE char *text = file_read(path, YAML_MAX_BYTES, &length, &ignored);
    return text && !strstr(text, "total_peak_rss_bytes");
}

static struct campaign *make_campaign(struct ab_arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    ab->names = arguments->names.list;
    const char *folder = arguments->request.run.folder;
    ab->omits_job_memory = folder && began_without_job_memory(folder);
    const char *refs = !arguments->refs && ab->working_tree ? "HEAD" : arguments->refs;
    if (refs && !refs_expand(refs, ab->stack, &arguments->arena, &ab->refs, error))
        return NULL;
    struct campaign *whole = ab_campaign_here(ab, error);
    if (!whole || !ab->stack || arguments->request.dry_run)
        return whole;
    campaign_destroy(whole);
    if (!stack_merge_equal(ab, &arguments->arena, &arguments->request.warning, error))
        return NULL;
    return ab_campaign_here(ab, error);
}

static const char help[] =
    "Compares commands, or one command at several git refs, in paired and pinned reps. "
    "The first is the baseline. A command is split into words as a shell would split it, "
    "and goes through sh only if it needs to.\v"
    "Examples:\n"
    "  evenarm ab 'gzip -1 -kf data' 'gzip -6 -kf data'\n"
    "  evenarm ab --refs main..HEAD --build make './solver input.dat'\n"
    "  evenarm ab --working-tree --build make --ranks 4 ./solver\n"
    "  evenarm ab --suite ./bench-old ./bench-new\n"
    "  evenarm ab --null './solver input.dat'";

enum status command_ab_main(int argc, char **argv)
{
    struct ab_arguments arguments = {.request = {.run = {.messages = stderr}}};
    arguments.names.arena = &arguments.arena;
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
        {.rows = ab_option_rows, .values = &arguments.ab, .heading = "Programs:"},
        {.rows = measure_option_rows, .values = &arguments.request, .heading = "Records:"},
        {.rows = output_option_rows, .values = &arguments.request.output, .heading = "The report:"},
        {0}};
    arguments.ab.commands = options_parse(
        argc, argv, "'COMMAND' 'COMMAND'...\n--refs A..B [--build 'COMMAND'] 'COMMAND'", help,
        groups);
    struct error error;
    struct campaign *campaign = make_campaign(&arguments, &error);
    arguments.request.run.campaign = campaign;
    enum status status = campaign ? measure_anywhere(&arguments.request) : output_error(&error);
    campaign_destroy(campaign);
    free(arguments.ab.settings);
    arena_release(&arguments.arena);
    return status;
}
