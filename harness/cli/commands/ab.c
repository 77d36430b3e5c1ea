/* `evenarm ab`: a campaign written on the command line. */
#include "harness/build/build.h"
#include "harness/cli/ab_campaign.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/measure.h"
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
    size_t setting_capacity;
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

static void store_setting(const struct option_row *row, const char *value, void *destination)
{
    struct ab_arguments *arguments = destination;
    struct ab_setting setting = *(const struct ab_setting *)row->data;
    if (setting.kind == AB_METRIC && !(value && strchr(value, '=')))
        options_fail("--metric takes NAME=REGEX, such as 'steps=took ([0-9]+) steps'");
    if (setting.kind == AB_ENV && !(value && strchr(value, '=')))
        options_fail("--env takes NAME=VALUE, such as OMP_PROC_BIND=close");
    setting.value = value ? value : "true";
    if (!value)
        setting.kind = AB_SCALAR;
    ARRAY_PUSH(arguments->ab.settings, arguments->ab.setting_count, arguments->setting_capacity,
               setting);
}

/* An option that sets a top-level key of the campaign, whose loader checks the value. */
#define CAMPAIGN_KEY(name, kind) \
    .store = store_setting, .data = (&(const struct ab_setting){name, NULL, kind})

static const struct option_row options[] = {
    {.help = "Arms:"},
    {"refs", "REFS", "Run the command in a copy of each git ref: A..B or A,B,C",
     OPTION_MEMBER(struct ab_arguments, refs)},
    {"working-tree", NULL, "Add the checkout as it is now, as the last arm",
     OPTION_MEMBER(struct ab_arguments, ab.working_tree)},
    {"stack", NULL, "Take every commit of A..B, and compare each with the one before it too",
     OPTION_MEMBER(struct ab_arguments, ab.stack)},
    {"build", "COMMAND", "Build each ref with this; builds are cached",
     CAMPAIGN_KEY("build", AB_COMMAND)},
    {"test", "COMMAND", "Measure nothing unless this passes for every arm",
     CAMPAIGN_KEY("test", AB_COMMAND)},
    {"null", NULL, "Allow equal arms, to see the noise floor",
     OPTION_MEMBER(struct ab_arguments, ab.null)},
    {"allow-equal", NULL, "Compare arms that turn out to be the same program, with a warning",
     CAMPAIGN_KEY("allow_equal_arms", AB_SCALAR)},
    {"name", "NAME", "Name the next arm", OPTION_CALL(struct ab_arguments, names, store_name),
     .letter = 'n'},
    {.help = "Reps:"},
    {"reps", "N", "Run N reps; by default, auto: until the verdict is known",
     CAMPAIGN_KEY("reps", AB_SCALAR), .letter = 'r'},
    {"max-reps", "N", "Under auto, stop at N reps (default: 200)",
     CAMPAIGN_KEY("max_reps", AB_SCALAR)},
    {"max-time", "TIME", "Under auto, start no reps after this time",
     CAMPAIGN_KEY("max_time", AB_SCALAR)},
    {"warmup", "N", "First launch each arm N times, unrecorded", CAMPAIGN_KEY("warmup", AB_SCALAR),
     .letter = 'w'},
    {"setup", "COMMAND", "Run before each arm's first launch", CAMPAIGN_KEY("setup", AB_COMMAND)},
    {"prepare", "COMMAND", "Run before every launch", CAMPAIGN_KEY("prepare", AB_COMMAND)},
    {"conclude", "COMMAND", "Run after every launch", CAMPAIGN_KEY("conclude", AB_COMMAND)},
    {"cleanup", "COMMAND", "Run after each arm's last launch", CAMPAIGN_KEY("cleanup", AB_COMMAND)},
    {.help = "Launches:"},
    {"threads", "N", "Give each rank N cores (default: 1)", CAMPAIGN_KEY("threads", AB_SCALAR)},
    {"ranks", "N", "Start N ranks with mpirun; a list such as 1,2,4 gives a cell for each",
     CAMPAIGN_KEY("ranks", AB_AXIS)},
    {"env", "NAME=VALUE", "Set this variable in every launch", CAMPAIGN_KEY("env", AB_ENV)},
    {"pin", "POLICY", "compact (the default), spread, numa, or observe, which pins nothing",
     CAMPAIGN_KEY("pin", AB_SCALAR)},
    {"timeout", "TIME", "Kill a launch after this time, such as 90s",
     CAMPAIGN_KEY("timeout", AB_SCALAR)},
    {"exit-codes", "CODES", "Take these exit statuses as success, such as 0,1 (default: 0)",
     CAMPAIGN_KEY("exit_codes", AB_ITEMS)},
    {"max-output", "SIZE", "Kill a launch that prints more than this",
     CAMPAIGN_KEY("max_output", AB_SCALAR)},
    {"identity", "GLOB", "Hash the loaded libraries that match, too",
     CAMPAIGN_KEY("identity", AB_ITEM)},
    {"input", "FILE", "Hash this file with each launch, and refuse a change",
     CAMPAIGN_KEY("inputs", AB_ITEM)},
    {"md5", NULL, "Record MD5 beside SHA-256", CAMPAIGN_KEY("md5", AB_SCALAR)},
    {.help = "Metrics:"},
    {"metric", "NAME=REGEX", "Read a number from standard output, and compare it",
     CAMPAIGN_KEY("metrics", AB_METRIC)},
    {"counters", "EVENTS", "Count these PAPI events, or the usual ones",
     CAMPAIGN_KEY("counters", AB_ITEMS), .value_optional = true},
    {"compare", "METRICS", "Compare these (default: wall_seconds,peak_rss_bytes)",
     CAMPAIGN_KEY("compare", AB_ITEMS)},
    {"same-work", "METRICS", "Refuse to compare arms that differ in these",
     CAMPAIGN_KEY("same_work", AB_ITEMS)},
    {"margin", "PERCENT", "Call arms equivalent within this (default: 2%)",
     CAMPAIGN_KEY("margin", AB_SCALAR)},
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

static struct campaign *make_campaign(struct ab_arguments *arguments, struct error *error)
{
    struct ab_request *ab = &arguments->ab;
    ab->names = arguments->names.list;
    const char *refs = !arguments->refs && ab->working_tree ? "HEAD" : arguments->refs;
    if (refs && !refs_expand(refs, ab->stack, &arguments->arena, &ab->refs, error))
        return NULL;
    SCOPED_FREE char *here = realpath(".", NULL);
    if (here)
        return ab_campaign(ab, here, error);
    error_format_errno(error, STATUS_BAD_INPUT, "cannot find the working directory");
    return NULL;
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
    "  evenarm ab --null './solver input.dat'";

enum status command_ab_main(int argc, char **argv)
{
    struct ab_arguments arguments = {.request = {.run = {.messages = stderr}}};
    arguments.names.arena = &arguments.arena;
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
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
