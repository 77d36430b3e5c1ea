#include "harness/cli/ab_options.h"

#include "harness/process/words.h"

#include <string.h>

void ab_option_store_name(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    words_add(destination, "%s", value);
}

static void store_setting(const struct option_row *row, const char *value, void *destination)
{
    struct ab_request *request = destination;
    struct ab_setting setting = *(const struct ab_setting *)row->data;
    if (setting.kind == AB_METRIC && !(value && strchr(value, '=')))
        options_fail("--metric takes NAME=REGEX, such as 'steps=took ([0-9]+) steps'");
    if (setting.kind == AB_ENV && !(value && strchr(value, '=')))
        options_fail("--env takes NAME=VALUE, such as OMP_PROC_BIND=close");
    setting.value = value ? value : "true";
    if (!value && setting.kind != AB_SUITE)
        setting.kind = AB_SCALAR;
    ab_add_setting(request, setting.key, setting.value, setting.kind);
}

/* An option that sets a top-level key of the campaign, whose loader checks the value. */
#define CAMPAIGN_KEY(name, kind) \
    .store = store_setting, .data = (&(const struct ab_setting){name, NULL, kind})

const struct option_row ab_option_rows[] = {
    {"build", "COMMAND", "Build each ref with this; builds are cached",
     CAMPAIGN_KEY("build", AB_COMMAND)},
    {"test", "COMMAND", "Measure nothing unless this passes for every arm",
     CAMPAIGN_KEY("test", AB_COMMAND)},
    {"allow-equal", NULL, "Compare arms that turn out to be the same program, with a warning",
     CAMPAIGN_KEY("allow_equal_arms", AB_SCALAR)},
    {.help = "Reps:"},
    {"reps", "N", "Run N reps; by default, auto: until the verdict is known",
     CAMPAIGN_KEY("reps", AB_SCALAR), .letter = 'r'},
    {"max-reps", "N", "Under auto, stop at N reps (default: 200)",
     CAMPAIGN_KEY("max_reps", AB_SCALAR)},
    {"max-time", "TIME", "Under auto, start no reps after this time",
     CAMPAIGN_KEY("max_time", AB_SCALAR)},
    {"interleave", "TIME",
     "Let the arms take turns on the same cores, against noise (default turn: 20ms)",
     CAMPAIGN_KEY("interleave", AB_SCALAR), .value_optional = true},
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
    {"suite", NULL, "Compare every case of a Google Benchmark or pytest-benchmark command",
     CAMPAIGN_KEY("metrics", AB_SUITE)},
    {"heap", NULL, "Count requested bytes by allocation site, in extra launches",
     CAMPAIGN_KEY("heap", AB_SCALAR)},
    {"explain", NULL, "Name the functions and the rank that take the time, in extra launches",
     CAMPAIGN_KEY("explain", AB_SCALAR)},
    {"counters", "EVENTS", "Count these PAPI events, or the usual ones",
     CAMPAIGN_KEY("counters", AB_ITEMS), .value_optional = true},
    {"compare", "METRICS", "Compare these (default: wall_seconds,peak_rss_bytes)",
     CAMPAIGN_KEY("compare", AB_ITEMS)},
    {"show", "METRICS", "Report these metrics or cases with no verdict",
     CAMPAIGN_KEY("show", AB_ITEMS)},
    {"same-work", "METRICS", "Refuse to compare arms that differ in these",
     CAMPAIGN_KEY("same_work", AB_ITEMS)},
    {"margin", "PERCENT", "Call arms equivalent within this (default: 2%)",
     CAMPAIGN_KEY("margin", AB_SCALAR)},
    {0},
};
