/* `evenarm ab`: a campaign written on the command line. */
#include "harness/build/build.h"
#include "harness/cli/ab_options.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
#include "harness/cli/stack.h"
#include "harness/process/process.h"
#include "harness/process/words.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ab_arguments {
    struct ab_request ab;
    const char *refs;
    struct words names;
    struct measure_request request;
    struct arena arena;
};

static void store_name(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    words_add(destination, "%s", value);
}

static void store_metric_setting(const struct option_row *row, const char *value, void *destination)
{
    struct ab_request *request = destination;
    struct ab_setting setting = *(const struct ab_setting *)row->data;
    setting.value = value ? value : "";
    ARRAY_PUSH(request->settings, request->setting_count, request->setting_capacity, setting);
}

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
    {"name", "NAME", "Name the next arm", OPTION_CALL(struct ab_arguments, names, store_name),
     .letter = 'n'},
    {.help = "Suites:"},
    {"suite", NULL, "Compare every case of a Google Benchmark or pytest-benchmark command",
     OPTION_CALL(struct ab_arguments, ab, store_metric_setting),
     .data = &(const struct ab_setting){"metrics", NULL, AB_SUITE}},
    {"show", "METRICS", "Report these metrics or cases with no verdict",
     OPTION_CALL(struct ab_arguments, ab, store_metric_setting),
     .data = &(const struct ab_setting){"show", NULL, AB_ITEMS}},
    {0},
};

#define SHORT_HASH_LENGTH 12

/* Adds the commit on each line that git prints, but for the last `dropped`. */
static bool add_commits(const char *const *argv, size_t dropped, struct words *refs,
                        struct error *error)
{
    SCOPED_FREE char *output = NULL;
    if (!process_check(&(struct process_request){.argv = argv}, STATUS_BAD_INPUT, &output, error))
        return false;
    size_t before = refs->list.count;
    char *rest = NULL;
    for (char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        words_add(refs, "%.*s", SHORT_HASH_LENGTH, line);
    while (dropped-- > 0 && refs->list.count > before)
        refs->list.items[--refs->list.count] = NULL;
    return true;
}

static bool check_ends(const char *first, const char *last, struct error *error)
{
    return builds_check_ref("./", first, error) && builds_check_ref("./", last, error);
}

static bool add_range(const char *text, bool stack, struct words *refs, struct error *error)
{
    const char *dots = strstr(text, "..");
    bool from_fork = dots[2] == '.';
    const char *first =
        dots == text ? "HEAD" : arena_strndup(refs->arena, text, (size_t)(dots - text));
    const char *last = dots[2 + from_fork] ? dots + 2 + from_fork : "HEAD";
    const char *range = arena_printf(refs->arena, "%s..%s", first, last);
    const char *find_fork[] = {"git", "merge-base", "--end-of-options", first, last, NULL};
    const char *list[] = {"git", "rev-list", "--reverse", "--first-parent", "--end-of-options",
                          range, "--",       NULL};
    if (!from_fork)
        words_add(refs, "%s", first);
    if ((from_fork || stack) && !check_ends(first, last, error))
        return false;
    if (from_fork && !add_commits(find_fork, 0, refs, error))
        return error_prefix(error,
                            "no merge base was found; in a shallow clone, fetch more history");
    if (stack && !add_commits(list, 1, refs, error))
        return false;
    words_add(refs, "%s", last);
    return true;
}

/* Expands --refs: "A,B,C", "A..B", or "A...B", which starts at the merge base. As in git, an
 * omitted end is HEAD. With `stack`, a range also gives each commit between its ends, along first
 * parents. */
static bool refs_expand(const char *text, bool stack, struct arena *arena, struct text_list *refs,
                        struct error *error)
{
    struct words found = {.arena = arena};
    char *copy = arena_strdup(arena, text);
    char *rest = NULL;
    for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        if (!strstr(item, ".."))
            words_add(&found, "%s", item);
        else if (!add_range(item, stack, &found, error))
            return error_prefix(error, "--refs %s", text);
    }
    *refs = found.list;
    return refs->count || error_set(error, STATUS_BAD_INPUT, "--refs names no ref");
}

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

/* Keeps the folder if its report could not be written, or if a message names its logs. */
static bool is_worth_keeping(const char *folder, enum status status,
                             const struct run_outcome *outcome, struct arena *arena)
{
    if (status == STATUS_BAD_INPUT && outcome->launches)
        return true;
    bool stopped_early = status != STATUS_OK && !outcome->launches && outcome->end == RUN_FINISHED;
    const char *logs = arena_printf(arena, "%s/logs", folder);
    return (outcome->failed || outcome->given_up || stopped_early) && rmdir(logs) != 0 &&
           errno != ENOENT;
}

static enum status measure_in_temporary(struct ab_arguments *arguments)
{
    struct error error;
    const char *parent = folder_temporary();
    char *folder = arena_printf(&arguments->arena, "%s/evenarm-ab-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        error_format_errno(&error, STATUS_INCOMPLETE, "cannot make a folder in %s; give --out",
                           parent);
        return output_error(&error);
    }
    struct run_outcome outcome;
    arguments->request.run.folder = folder;
    enum status status = measure_and_report(&arguments->request, &outcome);
    if (is_worth_keeping(folder, status, &outcome, &arguments->arena))
        fprintf(stderr, "evenarm: the records and logs are kept in %s\n", folder);
    else
        folder_remove(folder, &error);
    return status;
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
    struct run_outcome outcome;
    arguments.request.run.campaign = campaign;
    arguments.request.resumable = arguments.request.run.folder != NULL;
    enum status status = !campaign ? output_error(&error)
                         : arguments.request.resumable
                             ? measure_and_report(&arguments.request, &outcome)
                             : measure_in_temporary(&arguments);
    campaign_destroy(campaign);
    free(arguments.ab.settings);
    arena_release(&arguments.arena);
    return status;
}
