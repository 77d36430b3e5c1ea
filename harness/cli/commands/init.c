#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <errno.h>
#include <string.h>

/* "# " begins an explanation. Any other "#" at the head of a line comments out a valid setting. */
/* clang-format off */
static const char *const lines[] = {
    "",
    "# This campaign runs as it is. Put your own command and arms in, and remove the # from any",
    "# setting that you need. Paths are relative to this file. Unknown keys are errors.",
    "",
    "# What is measured: a list of words, or one line, which gets a shell only if it needs one.",
    "# {level} is a variable of the arm, {lines} one of the cell. Built in are {arm}, {cell}, {rep},",
    "# {nodes}, {ranks}, {threads}, {tree} and {scratch}, an empty folder for each launch.",
    "command: gzip -{level} --verbose {scratch}/input",
    "prepare: seq {lines} > {scratch}/input    # before each launch, and not measured",
    "#env: {OMP_NUM_THREADS: \"{threads}\"}",
    "#directory: \"{tree}\"               # run in the arm's build, not beside this file",
    "",
    "# The versions that are compared. The first is the baseline.",
    "arms:",
    "  - {name: default, vars: {level: 6}}",
    "  - {name: fastest, vars: {level: 1}}",
    "  #- {name: again, null_control: true}    # the baseline twice: shows the noise floor",
    "  #- {name: main, ref: main, vars: {level: 6}}",
    "  #- {name: patched, ref: main, patches: [fix.patch], baseline: main, vars: {level: 6}}",
    "  #- {name: mine, working_tree: true, baseline: [main, patched], vars: {level: 6}}",
    "",
    "# Arms from git are copied, built and cached outside your checkout; {tree} is the copy.",
    "#build: cmake -S . -B build && cmake --build build",
    "#test: ctest --test-dir build      # if it fails, nothing is measured",
    "#identity: [\"libsolver*.so\"]       # loaded files to hash, beside the program",
    "",
    "# The conditions under which they are compared: a list under `cells`, a `matrix`, or a `sweep`.",
    "# A cell with `ranks` is started under MPI.",
    "matrix:",
    "  lines: [100000, 300000]",
    "  #nodes: [1, 2, 4]",
    "  #ranks_per_node: [4, 28]",
    "#exclude:",
    "  #- {where: {nodes: 4, lines: 100000}, reason: too little work for so many ranks}",
    "#threads: 7",
    "#pin: compact                      # or spread, numa, observe",
    "#time: 2h                          # these two are asked of Slurm for each cell",
    "#memory: 60G",
    "",
    "# Each rep launches every arm once, in an order that flips. `auto` stops once the verdict is known.",
    "reps: 10",
    "timeout: 1m",
    "#warmup: 1",
    "#setup: ./make-input {lines}       # once for each cell and arm; see also conclude and cleanup",
    "",
    "# wall_seconds, user_seconds, system_seconds and peak_rss_bytes are always measured. A program may",
    "# write {\"metrics\": {...}} to the file $EVENARM_RESULT, or you say here where to find its numbers.",
    "metrics:",
    "  saved_percent: {stderr: \"([0-9.]+)%\"}",
    "  #solve_seconds: {file: \"{scratch}/timings.json\", pointer: /solve/seconds}",
    "#counters: true                    # cycles, instructions and the like, through PAPI",
    "#same_work: [iterations]           # arms that differ in these are not compared",
    "",
    "compare: [wall_seconds, saved_percent]",
    "exact: [saved_percent]             # must repeat identically; judged without a test",
    "#margin: 2%                        # a change within this counts as equivalent",
    "",
    "# If one of these fails, evenarm exits with 1.",
    "assert:",
    "  - name: the fastest level saves nearly as much",
    "    holds: fastest.saved_percent > default.saved_percent - 10",
    "  #- {name: no slower, gate: wall_seconds, not_higher_by: 2%}",
};
/* clang-format on */

static const char help[] =
    "Write a commented campaign to start from, by default campaign.yaml. It runs as it is, and "
    "shows the other settings as comments. An existing file is never replaced.\v"
    "Examples:\n"
    "  evenarm init && evenarm run campaign.yaml\n"
    "  evenarm init solver-scaling.yaml\n"
    "  evenarm init - | less";

/* The file's name without its extension, so that two campaigns get two run folders. */
static void put_name(struct buffer *text, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *base = output_is_stdout(path) ? "" : slash ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    char name[CAMPAIGN_MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)(dot ? (size_t)(dot - base) : strlen(base)), base);
    text_make_valid(name);
    yaml_put_text(text, *name ? name : "campaign");
}

static bool write_campaign(const char *path, const struct buffer *text, struct error *error)
{
    if (output_is_stdout(path))
        return file_write_output(path, text->data, text->length, error);
    if (!file_write(path, text->data, text->length, FILE_KEEP_OLD, error)) {
        if (errno == EEXIST)
            return error_set(error, STATUS_BAD_INPUT, "%s exists already; give another name", path);
        error->status = errno == ENOSPC ? STATUS_INCOMPLETE : STATUS_BAD_INPUT;
        return false;
    }
    SCOPED(buffer_release) struct buffer word = {0};
    buffer_put_shell_word(&word, path);
    fprintf(stderr, "Wrote %s. Try it with: evenarm run %s\n", path, buffer_text(&word));
    return true;
}

enum status command_init_main(int argc, char **argv)
{
    struct text_list operands =
        options_parse(argc, argv, "[FILE]", help, &(struct option_group){0});
    if (operands.count > 1)
        options_fail("Too many arguments");
    const char *path = operands.count ? operands.items[0] : "campaign.yaml";
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_puts(&text, "schema: " CAMPAIGN_SCHEMA "\nname: ");
    put_name(&text, path);
    buffer_putc(&text, '\n');
    for (size_t i = 0; i < ARRAY_COUNT(lines); i++)
        buffer_printf(&text, "%s\n", lines[i]);
    struct error error;
    return write_campaign(path, &text, &error) ? STATUS_OK : output_error(&error);
}
