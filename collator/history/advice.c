/* Writes the `evenarm bisect` command for a step, from the campaign of its run. */
#include "collator/history/history.h"

#include "collator/data/comparison.h"
#include "schemas/campaign/scope.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <string.h>

struct command_writer {
    struct scope scope;
    struct arena *arena;
    struct buffer text;
    const char *lack; /* something of the campaign that no option stands for, or NULL */
};

/* `option` is NULL for an operand. */
static void put_option(struct command_writer *writer, const char *option, const char *value)
{
    buffer_printf(&writer->text, " %s%s", option ? option : "", option ? " " : "");
    buffer_put_shell_word(&writer->text, value);
}

/* Puts `before` and the command as one shell line. */
static void put_line(struct command_writer *writer, const char *option, const char *before,
                     const struct command_line *line)
{
    if (line->count == 0)
        return;
    struct error unusable;
    char **words = scope_command(&writer->scope, line, writer->arena, &unusable);
    if (!words) {
        writer->lack = "a command that names a file of the run";
        if (!option)
            put_option(writer, NULL, "COMMAND");
        return;
    }
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_puts(&text, before);
    if (line->shell)
        buffer_puts(&text, words[2]);
    for (size_t i = 0; !line->shell && words[i]; i++) {
        buffer_puts(&text, i ? " " : "");
        buffer_put_shell_word(&text, words[i]);
    }
    put_option(writer, option, buffer_text(&text));
}

static void put_build(struct command_writer *writer)
{
    struct error unusable;
    char **variables = scope_build_environment(&writer->scope, writer->arena, &unusable);
    SCOPED(buffer_release) struct buffer exports = {0};
    for (; variables && *variables; variables++) {
        buffer_puts(&exports, "export ");
        buffer_put_shell_word(&exports, *variables);
        buffer_puts(&exports, "; ");
    }
    put_line(writer, "--build", buffer_text(&exports), &writer->scope.arm->build);
}

static void put_metric(struct command_writer *writer, const char *name)
{
    const struct campaign *campaign = writer->scope.campaign;
    for (size_t i = 0; i < campaign->metric_count; i++) {
        const struct campaign_metric *metric = &campaign->metrics[i];
        if (strcmp(metric->name, name) != 0 || metric->source == METRIC_FROM_RESULT)
            continue;
        if (metric->source == METRIC_FROM_STDOUT && metric->take == TAKE_ONLY)
            put_option(writer, "--metric",
                       arena_printf(writer->arena, "%s=%s", name, metric->pattern));
        else
            writer->lack = "the way that the metric is read";
    }
    if (campaign->count_events && campaign->counters.count == 0)
        buffer_puts(&writer->text, " --counters");
    for (size_t i = 0; i < campaign->counters.count; i++)
        put_option(writer, NULL,
                   arena_printf(writer->arena, "--counters=%s", campaign->counters.items[i]));
    if (strstr(name, "heap_peak_bytes"))
        buffer_puts(&writer->text, " --heap");
}

static void put_launch(struct command_writer *writer)
{
    const struct campaign_arm *arm = writer->scope.arm;
    struct shape shape = campaign_shape(arm, writer->scope.cell);
    if (shape.ranks)
        buffer_printf(&writer->text, " --ranks %d", shape.ranks);
    if (shape.threads)
        buffer_printf(&writer->text, " --threads %d", shape.threads);
    if (shape.pin != PIN_COMPACT)
        put_option(writer, "--pin", pin_policy_name(shape.pin));
    for (size_t i = 0; i < arm->exit_codes.count; i++)
        put_option(writer, "--exit-codes", arm->exit_codes.items[i]);
    struct error unusable;
    char **variables = scope_environment(&writer->scope, writer->arena, &unusable);
    if (!variables)
        writer->lack = "a variable that names a file of the run";
    for (; variables && *variables; variables++)
        put_option(writer, "--env", *variables);
    put_line(writer, "--setup", "", &arm->steps.setup);
    put_line(writer, "--prepare", "", &arm->steps.prepare);
    put_line(writer, "--conclude", "", &arm->steps.conclude);
    put_line(writer, "--cleanup", "", &arm->steps.cleanup);
    put_line(writer, NULL, "", &arm->command);
    if (shape.nodes > 1)
        writer->lack = "the nodes";
    if (arm->patches.count > 0)
        writer->lack = "the patches";
}

void history_advise(struct history *history, const struct history_series *series,
                    struct history_point *step, const struct campaign *campaign)
{
    const char *good = step->before_step->commit;
    if (!*good || !*step->commit) {
        step->advice = "These runs name no commit; give the arm a git ref to get a bisect command.";
        return;
    }
    if (strcmp(good, step->commit) == 0) {
        step->advice = "Both runs are of one commit, so look at the inputs, libraries or campaign.";
        return;
    }
    /* `bisect` runs its commands at the top of each build. */
    struct command_writer writer = {.scope = {.campaign = campaign, .tree = "."},
                                    .arena = &history->arena};
    writer.scope.arm = campaign ? campaign_find_arm(campaign, series->arm) : NULL;
    writer.scope.cell = campaign ? campaign_find_cell(campaign, series->cell) : NULL;
    buffer_printf(&writer.text, "evenarm bisect");
    put_option(&writer, NULL, arena_printf(writer.arena, "%.12s..%.12s", good, step->commit));
    put_option(&writer, "--compare", history->metric);
    double size = fabs(step->ratio - 1);
    if (size < 2 * COMPARE_DEFAULT_MARGIN)
        buffer_printf(&writer.text, " --margin %.2g%%", 100 * size / 2);
    if (writer.scope.arm && writer.scope.cell) {
        put_build(&writer);
        put_metric(&writer, history->metric);
        put_launch(&writer);
    } else {
        put_option(&writer, NULL, "COMMAND");
        writer.lack = "the build and the command";
    }
    step->bisect = arena_strdup(writer.arena, buffer_text(&writer.text));
    if (writer.lack)
        step->advice = arena_printf(writer.arena, "This command leaves out %s.", writer.lack);
    buffer_release(&writer.text);
}
