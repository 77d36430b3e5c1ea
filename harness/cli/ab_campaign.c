#include "harness/cli/ab_campaign.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/campaign/scope.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUITE_METRIC "case_seconds"
#define SUITE_FILE "{scratch}/suite.json"
#define WORKING_TREE_NAME "working-tree"

static size_t count_sources(const struct ab_request *request)
{
    return request->refs.count + request->working_tree;
}

/* With --null, a lone arm is compared with itself. */
static size_t count_arms(const struct ab_request *request)
{
    size_t count = count_sources(request) ? count_sources(request) : request->commands.count;
    return count == 1 && request->null ? 2 : count;
}

static const char *command_of(const struct ab_request *request, size_t arm)
{
    return request->commands.items[arm % request->commands.count];
}

/* NULL for the working tree, and for an arm that is not built. */
static const char *ref_of(const struct ab_request *request, size_t arm)
{
    size_t source = count_sources(request) ? arm % count_sources(request) : 0;
    return source < request->refs.count ? request->refs.items[source] : NULL;
}

static bool same_source(const struct ab_request *request, size_t first, size_t second)
{
    return text_equal(ref_of(request, first), ref_of(request, second));
}

/* The first arm with the same ref and command as `arm`, which may be `arm` itself. */
static size_t first_identical_arm(const struct ab_request *request, size_t arm)
{
    size_t first = 0;
    while (!same_source(request, first, arm) ||
           strcmp(command_of(request, first), command_of(request, arm)) != 0)
        first++;
    return first;
}

static void put_name(const struct ab_request *request, size_t arm, struct buffer *text)
{
    SCOPED(buffer_release) struct buffer name = {0};
    size_t repeats = 0;
    for (size_t i = 0; i < arm; i++)
        repeats += same_source(request, i, arm);
    if (arm < request->names.count) {
        buffer_puts(&name, request->names.items[arm]);
    } else if (count_sources(request)) {
        buffer_puts(&name, ref_of(request, arm) ? ref_of(request, arm) : WORKING_TREE_NAME);
        if (repeats)
            buffer_printf(&name, "-%zu", repeats + 1);
    } else {
        if (arm >= 26)
            buffer_putc(&name, (char)('A' + arm / 26 - 1));
        buffer_putc(&name, (char)('A' + arm % 26));
    }
    yaml_put_text(text, buffer_text(&name));
}

/* Braces stay as they were typed, except those around the ladder's variable. */
static void put_command(const struct ab_request *request, const char *command, struct buffer *text)
{
    SCOPED(buffer_release) struct buffer literal = {0};
    SCOPED_FREE char *variable =
        request->ladder.variable ? string_format("{%s}", request->ladder.variable) : NULL;
    for (const char *found; variable && (found = strstr(command, variable));) {
        SCOPED_FREE char *before = xstrndup(command, (size_t)(found - command));
        template_put_literal(&literal, before);
        buffer_puts(&literal, variable);
        command = found + strlen(variable);
    }
    template_put_literal(&literal, command);
    yaml_put_text(text, buffer_text(&literal));
}

/* Arms that are written alike are the null controls. If there are none, --null can only mean arms
 * that differ in name alone, such as two copies of one program. */
static void put_baseline(const struct ab_request *request, size_t arm, struct buffer *text)
{
    bool any_identical = false;
    for (size_t i = 0; request->null && i < count_arms(request); i++)
        any_identical |= first_identical_arm(request, i) != i;
    if (request->null && arm > 0 && (!any_identical || first_identical_arm(request, arm) != arm)) {
        buffer_puts(text, "    null_control: true\n    baseline: ");
        put_name(request, any_identical ? first_identical_arm(request, arm) : 0, text);
        buffer_putc(text, '\n');
    } else if (request->stack && arm > 1) {
        buffer_puts(text, "    baseline: [");
        put_name(request, arm - 1, text);
        buffer_puts(text, ", ");
        put_name(request, 0, text);
        buffer_puts(text, "]\n");
    }
}

static void put_arm(const struct ab_request *request, size_t arm, struct buffer *text)
{
    buffer_puts(text, "  - name: ");
    put_name(request, arm, text);
    buffer_puts(text, "\n    command: ");
    put_command(request, command_of(request, arm), text);
    if (ref_of(request, arm)) {
        buffer_puts(text, "\n    ref: ");
        yaml_put_text(text, ref_of(request, arm));
    } else if (count_sources(request)) {
        buffer_puts(text, "\n    working_tree: true");
    }
    buffer_putc(text, '\n');
    put_baseline(request, arm, text);
}

void ab_add_setting(struct ab_request *request, const char *key, const char *value,
                    enum ab_kind kind)
{
    ARRAY_PUSH(request->settings, request->setting_count, request->setting_capacity,
               (struct ab_setting){key, value, kind});
}

const struct ab_setting *ab_find_setting(const struct ab_request *request, const char *key)
{
    for (size_t i = request->setting_count; i-- > 0;)
        if (strcmp(request->settings[i].key, key) == 0)
            return &request->settings[i];
    return NULL;
}

static void put_part(const char *first, size_t length, struct buffer *text)
{
    SCOPED_FREE char *part = xstrndup(first, length);
    yaml_put_text(text, part);
}

static bool has_suite(const struct ab_request *request)
{
    for (size_t i = 0; i < request->setting_count; i++)
        if (request->settings[i].kind == AB_SUITE)
            return true;
    return false;
}

static void put_items(const struct ab_setting *setting, struct buffer *text)
{
    if (setting->kind == AB_SUITE) {
        buffer_puts(text, "\n  " SUITE_METRIC ": {suite: \"" SUITE_FILE "\"}");
        return;
    }
    const char *stops = setting->kind == AB_METRIC ? "=" : setting->kind == AB_ITEMS ? "," : "";
    for (const char *item = setting->value; item;) {
        size_t length = strcspn(item, stops);
        buffer_puts(text, setting->kind == AB_METRIC ? "\n  " : "\n  - ");
        put_part(item, length, text);
        item = item[length] ? item + length + 1 : NULL;
        if (setting->kind == AB_METRIC) {
            buffer_puts(text, ": {stdout: ");
            yaml_put_text(text, item ? item : "");
            buffer_putc(text, '}');
            return;
        }
    }
}

/* Both tools take options from the environment, so the commands stay as they were typed. Google
 * Benchmark also prints its JSON, in case a command names its own output file. */
static void put_suite_environment(const struct ab_request *request, struct string_map *seen,
                                  struct buffer *text)
{
    static const char prefix[] = "PYTEST_ADDOPTS=";
    const char *own = getenv("PYTEST_ADDOPTS");
    for (size_t i = 0; i < request->setting_count; i++) {
        const struct ab_setting *setting = &request->settings[i];
        if (setting->kind == AB_ENV && strncmp(setting->value, prefix, strlen(prefix)) == 0)
            own = setting->value + strlen(prefix);
    }
    SCOPED(buffer_release) struct buffer options = {0};
    template_put_literal(&options, own ? own : "");
    buffer_puts(&options, " --benchmark-json=\"" SUITE_FILE "\"");
    const char *const variables[][2] = {{"BENCHMARK_OUT", SUITE_FILE},
                                        {"BENCHMARK_OUT_FORMAT", "json"},
                                        {"BENCHMARK_FORMAT", "json"},
                                        {"PYTEST_ADDOPTS", buffer_text(&options)}};
    for (size_t i = 0; i < ARRAY_COUNT(variables); i++) {
        string_map_add(seen, variables[i][0]);
        buffer_printf(text, "  %s: ", variables[i][0]);
        yaml_put_text(text, variables[i][1]);
        buffer_putc(text, '\n');
    }
}

/* Of a variable that was given twice, the last counts. */
static void put_environment(const struct ab_request *request, struct buffer *text)
{
    SCOPED(string_map_release) struct string_map seen = {0};
    buffer_puts(text, "env:\n");
    if (has_suite(request))
        put_suite_environment(request, &seen, text);
    for (size_t i = request->setting_count; i-- > 0;) {
        const struct ab_setting *setting = &request->settings[i];
        if (setting->kind != AB_ENV)
            continue;
        SCOPED_FREE char *name = xstrndup(setting->value, strcspn(setting->value, "="));
        if (string_map_find(&seen, name) != STRING_MAP_NONE)
            continue;
        string_map_add(&seen, name);
        buffer_puts(text, "  ");
        yaml_put_text(text, name);
        buffer_puts(text, ": ");
        put_command(request, setting->value + strlen(name) + 1, text);
        buffer_putc(text, '\n');
    }
}

static void put_axis(const struct ab_setting *setting, struct buffer *text)
{
    buffer_printf(text, "matrix:\n  %s:", setting->key);
    put_items(&(struct ab_setting){setting->key, setting->value, AB_ITEMS}, text);
    buffer_putc(text, '\n');
}

static void put_setting(const struct ab_request *request, const struct ab_setting *setting,
                        struct buffer *text)
{
    if (setting->kind == AB_ENV) {
        put_environment(request, text);
        return;
    }
    if (setting->kind == AB_AXIS && strchr(setting->value, ',')) {
        put_axis(setting, text);
        return;
    }
    bool scalar = setting->kind == AB_SCALAR || setting->kind == AB_AXIS;
    bool single = scalar || setting->kind == AB_COMMAND;
    buffer_printf(text, "%s:%s", setting->key, single ? " " : "");
    if (scalar)
        yaml_put_text(text, setting->value);
    if (setting->kind == AB_COMMAND)
        put_command(request, setting->value, text);
    for (size_t i = 0; !single && i < request->setting_count; i++)
        if (strcmp(request->settings[i].key, setting->key) == 0)
            put_items(&request->settings[i], text);
    buffer_putc(text, '\n');
}

static bool is_shown(const struct ab_request *request, const char *metric)
{
    for (size_t i = 0; i < request->setting_count; i++) {
        if (strcmp(request->settings[i].key, "show") != 0)
            continue;
        SCOPED_FREE char *copy = xstrdup(request->settings[i].value);
        char *rest = NULL;
        for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
            if (selector_matches(item, metric))
                return true;
    }
    return false;
}

static void put_compared(const struct ab_request *request, const char *metric, struct buffer *text)
{
    if (is_shown(request, metric))
        return;
    yaml_put_text(text, metric);
    buffer_puts(text, ", ");
}

static const char *name_of(const struct ab_request *request)
{
    return request->ladder.variable ? "scale" : "ab";
}

/* Every arm is fitted, and the last is judged. */
static void put_ladder(const struct ab_request *request, struct buffer *text)
{
    const struct ab_ladder *ladder = &request->ladder;
    if (ladder->values)
        put_axis(&(struct ab_setting){ladder->variable, ladder->values, AB_AXIS}, text);
    if (!ab_find_setting(request, "compare"))
        buffer_puts(text, "compare: []\n");
    buffer_printf(text,
                  "assert:\n  - growth: %s\n    over: cell.%s\n    at: %" PRId64 "\n    arms: ",
                  ladder->values ? "total_sites" : "sites", ladder->variable, ladder->at);
    put_name(request, count_arms(request) - 1, text);
    buffer_putc(text, '\n');
}

static void put_defaults(const struct ab_request *request, struct buffer *text)
{
    if (!ab_find_setting(request, "reps"))
        buffer_puts(text, "reps: auto\n");
    if (count_sources(request))
        buffer_puts(text, "directory: \"{tree}\"\n");
    if (has_suite(request) && !ab_find_setting(request, "env"))
        put_environment(request, text);
    bool job_memory = ab_find_setting(request, "ranks") && !request->omits_job_memory;
    if (request->ladder.variable || ab_find_setting(request, "compare") ||
        (!ab_find_setting(request, "metrics") && !job_memory))
        return;
    buffer_puts(text, "compare: [");
    /* A benchmark program chooses its iterations to fill a time, so its wall time says little. */
    if (has_suite(request)) {
        put_compared(request, SUITE_METRIC, text);
    } else {
        put_compared(request, "wall_seconds", text);
        put_compared(request, "peak_rss_bytes", text);
        if (job_memory)
            put_compared(request, "total_peak_rss_bytes", text);
    }
    if (ab_find_setting(request, "heap")) {
        put_compared(request, "heap_peak_bytes", text);
        put_compared(request, "total_heap_peak_bytes", text);
    }
    for (size_t i = 0; i < request->setting_count; i++) {
        if (request->settings[i].kind == AB_METRIC) {
            const char *value = request->settings[i].value;
            SCOPED_FREE char *name = xstrndup(value, strcspn(value, "="));
            put_compared(request, name, text);
        }
    }
    buffer_puts(text, "]\n");
}

static bool check_request(const struct ab_request *request, struct error *error)
{
    size_t sources = count_sources(request);
    size_t least_arms = request->ladder.variable ? 1 : 2;
    const char *fault = NULL;
    if (request->commands.count == 0)
        fault = "give the commands to compare, each in quotes: evenarm ab 'OLD' 'NEW'";
    else if (count_arms(request) < least_arms && sources)
        fault = "give two refs, as in --refs main..HEAD, or one and --working-tree";
    else if (count_arms(request) < least_arms)
        fault = "give two commands or more, each in quotes; or one, with --refs or --null";
    else if (sources && request->commands.count != 1 && request->commands.count != sources)
        fault = "give one command, in quotes, for all the refs; or one for each";
    else if (request->names.count > count_arms(request))
        fault = "there are more names than arms";
    else if (!sources && ab_find_setting(request, "build"))
        fault = "--build needs --refs; to run something once beforehand, use --setup";
    else if (count_arms(request) > CAMPAIGN_MAX_ARMS)
        return error_set(error, STATUS_BAD_INPUT, "%zu arms are more than the limit of %d",
                         count_arms(request), CAMPAIGN_MAX_ARMS);
    return !fault || error_set(error, STATUS_BAD_INPUT, "%s", fault);
}

/* Of a scalar that was given twice, the last counts. */
static void put_campaign(const struct ab_request *request, struct buffer *text)
{
    buffer_printf(text, "schema: " CAMPAIGN_SCHEMA "\nname: %s\n", name_of(request));
    put_defaults(request, text);
    for (size_t i = 0; i < request->setting_count; i++)
        if (ab_find_setting(request, request->settings[i].key) == &request->settings[i])
            put_setting(request, &request->settings[i], text);
    buffer_puts(text, "arms:\n");
    for (size_t arm = 0; arm < count_arms(request); arm++)
        put_arm(request, arm, text);
    if (request->ladder.variable)
        put_ladder(request, text);
}

static void drop_place(const char *name, struct error *error)
{
    size_t length = strlen(name);
    if (strncmp(error->message, name, length) != 0 || error->message[length] != ':')
        return;
    length += strspn(error->message + length, ":0123456789");
    length += error->message[length] == ' ';
    memmove(error->message, error->message + length, strlen(error->message + length) + 1);
}

struct campaign *ab_campaign(const struct ab_request *request, const char *folder,
                             struct error *error)
{
    if (!check_request(request, error))
        return NULL;
    SCOPED(buffer_release) struct buffer text = {0};
    put_campaign(request, &text);
    struct campaign *campaign =
        campaign_parse(text.data, text.length, name_of(request), folder, error);
    if (!campaign)
        drop_place(name_of(request), error);
    for (size_t i = 0; campaign && i < campaign->arm_count; i++) {
        struct campaign_arm *arm = &campaign->arms[i];
        arm->place = arm->command.place = arm->build.place =
            (struct place){.file = name_of(request)};
    }
    return campaign;
}

struct campaign *ab_campaign_here(const struct ab_request *request, struct error *error)
{
    SCOPED_FREE char *here = realpath(".", NULL);
    if (here)
        return ab_campaign(request, here, error);
    error_format_errno(error, STATUS_BAD_INPUT, "cannot find the working directory");
    return NULL;
}
