/* Finds a {variable} without a value when the campaign is loaded, not in the middle of a run. */
#include "schemas/campaign/internal.h"

#include "schemas/campaign/scope.h"
#include "schemas/util/array.h"
#include "schemas/util/string_map.h"
#include "schemas/util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* When a template is expanded. Each phase has all the variables of the earlier phases. */
enum variable_phase {
    PHASE_BUILD, /* no cell yet */
    PHASE_SETUP, /* no launch yet */
    PHASE_LAUNCH,
};

enum {
    MAX_USES = 2000000
};

struct variable_checker {
    const struct campaign *campaign;
    const struct campaign_arm *arm;
    const struct campaign_cell *cell; /* NULL for a template that every cell uses */
    struct string_map cell_variables; /* every variable that some cell sets */
    size_t *cell_counts;              /* how many cells set each of `cell_variables` */
    size_t uses;
    struct error *error;
};

static const char *const built_in[] = {
    "arm",  "cell", "rep",    "nodes", "ranks",  "ranks_per_node", "threads",
    "here", "tree", "binary", "out",   "result", "scratch",        "gpus_per_node"};

static size_t cells_setting(const struct variable_checker *checker, const char *name)
{
    size_t index = string_map_find(&checker->cell_variables, name);
    return checker->cell_counts && index != STRING_MAP_NONE ? checker->cell_counts[index] : 0;
}

static bool has_value(const struct variable_checker *checker, const struct campaign_cell *cell,
                      enum variable_phase phase, const char *name)
{
    struct scope_spare spare;
    struct scope scope = {
        .campaign = checker->campaign,
        .arm = checker->arm,
        .cell = phase >= PHASE_SETUP ? cell : NULL,
        .out = phase >= PHASE_SETUP ? "" : NULL,
        .result = phase >= PHASE_LAUNCH ? "" : NULL,
        .scratch = phase >= PHASE_LAUNCH ? "" : NULL,
    };
    return scope_lookup(&scope, name, &spare) != NULL;
}

static const char *suggest(const struct variable_checker *checker, const char *name)
{
    const struct settings layers[] = {checker->arm->vars, checker->campaign->cells[0].vars,
                                      checker->campaign->vars};
    const char *names[ARRAY_COUNT(layers) * CAMPAIGN_MAX_SETTINGS + ARRAY_COUNT(built_in)];
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_COUNT(layers); i++)
        for (size_t j = 0; j < layers[i].count; j++)
            names[count++] = layers[i].items[j].name;
    for (size_t i = 0; i < ARRAY_COUNT(built_in); i++)
        names[count++] = built_in[i];
    return text_suggest(name, names, count);
}

static bool explain(const struct variable_checker *checker, const struct campaign_cell *cell,
                    enum variable_phase phase, const char *name, struct place place)
{
    const struct campaign *campaign = checker->campaign;
    struct error *error = checker->error;
    if (has_value(checker, cell, PHASE_LAUNCH, name))
        return error_at(error, place, "{%s} has no value here: %s", name,
                        phase == PHASE_BUILD ? "builds and tests are shared by all the cells"
                                             : "this step belongs to no one launch");
    if (cells_setting(checker, name) > 0)
        return error_at(error, place, "{%s} has no value in cell \"%s\"; add it to its \"vars\"",
                        name, cell->name);
    if (strcmp(name, "binary") == 0)
        return error_at(error, place, "arm \"%s\" has no \"binary\"", checker->arm->name);
    for (size_t i = 0; i < campaign->arm_count; i++)
        if (settings_get(campaign->arms[i].vars, name))
            return error_at(error, place, "{%s} has no value in arm \"%s\"; add it to its \"vars\"",
                            name, checker->arm->name);
    const char *near = suggest(checker, name);
    if (near)
        return error_at(
            error, place,
            "unknown variable {%s}; did you mean {%s}? For the text itself, write {{%s}}", name,
            near, name);
    return error_at(
        error, place,
        "unknown variable {%s}; add it to \"vars\", or write {{%s}} for the text itself", name,
        name);
}

static bool count_uses(struct variable_checker *checker, size_t uses, struct place place)
{
    checker->uses += uses;
    return checker->uses <= MAX_USES ||
           error_at(
               checker->error, place,
               "the arms, times the variables and settings that they use, pass the limit of %d",
               MAX_USES);
}

static bool check_name(struct variable_checker *checker, enum variable_phase phase,
                       const char *name, struct place place)
{
    const struct campaign *campaign = checker->campaign;
    if (!count_uses(checker, 1, place))
        return false;
    if (checker->cell)
        return has_value(checker, checker->cell, phase, name) ||
               explain(checker, checker->cell, phase, name, place);
    if (has_value(checker, &(struct campaign_cell){.name = ""}, phase, name) ||
        (phase > PHASE_BUILD && cells_setting(checker, name) == campaign->cell_count))
        return true;
    const struct campaign_cell *cell = campaign->cells;
    while (has_value(checker, cell, phase, name))
        cell++;
    return explain(checker, cell, phase, name, place);
}

static bool check_text(struct variable_checker *checker, enum variable_phase phase,
                       const char *template, struct place place)
{
    if (template && !count_uses(checker, strlen(template) / BYTES_PER_STEP, place))
        return false;
    for (struct template_piece piece; template && template_next(&template, &piece);) {
        char name[CAMPAIGN_MAX_NAME_BYTES + 2];
        if (!piece.is_variable)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)piece.length, piece.text);
        if (!check_name(checker, phase, name, place))
            return false;
    }
    return true;
}

static bool check_command(struct variable_checker *checker, enum variable_phase phase,
                          const struct command_line *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (!check_text(checker, phase, line->words[i], line->place))
            return false;
    return true;
}

/* Entries that `over` replaces are never expanded. */
static bool check_settings(struct variable_checker *checker, enum variable_phase phase,
                           struct settings settings, struct settings over)
{
    for (size_t i = 0; i < settings.count; i++) {
        const struct setting *setting = &settings.items[i];
        if (!settings_get(over, setting->name) &&
            !check_text(checker, phase, setting->value, setting->place))
            return false;
    }
    return true;
}

static bool check_measures(struct variable_checker *checker)
{
    const struct campaign *campaign = checker->campaign;
    bool ok = true;
    for (size_t i = 0; ok && i < campaign->metric_count; i++) {
        const struct campaign_metric *metric = &campaign->metrics[i];
        ok = check_text(checker, PHASE_LAUNCH, metric->file, metric->place) &&
             check_text(checker, PHASE_LAUNCH, metric->pointer, metric->place) &&
             check_text(checker, PHASE_LAUNCH, metric->benchmark, metric->place);
    }
    for (size_t i = 0; ok && i < campaign->expectation_count; i++) {
        const struct campaign_expectation *expected = &campaign->expectations[i];
        ok = check_text(checker, PHASE_LAUNCH, expected->file, expected->place) &&
             check_text(checker, PHASE_LAUNCH, expected->pointer, expected->place) &&
             check_text(checker, PHASE_LAUNCH, expected->equals, expected->place);
    }
    return ok;
}

static bool check_cells(struct variable_checker *checker)
{
    const struct campaign_arm *arm = checker->arm;
    for (size_t i = 0; i < checker->campaign->cell_count; i++) {
        const struct campaign_cell *cell = checker->cell = &checker->campaign->cells[i];
        if (!count_uses(checker, cell->env.count, cell->place) ||
            !check_settings(checker, PHASE_LAUNCH, cell->env, arm->env))
            return false;
        if (arm->ranks && arm->ranks < cell->shape.nodes)
            return error_at(checker->error, arm->place,
                            "arm \"%s\" has %d ranks for the %d nodes of cell \"%s\"", arm->name,
                            arm->ranks, cell->shape.nodes, cell->name);
    }
    checker->cell = NULL;
    return true;
}

static bool check_arm(struct variable_checker *checker)
{
    const struct campaign_arm *arm = checker->arm;
    struct settings none = {0};
    for (size_t i = 0; i < arm->inputs.count; i++)
        if (!check_text(checker, PHASE_LAUNCH, arm->inputs.items[i], arm->place))
            return false;
    return check_command(checker, PHASE_LAUNCH, &arm->command) &&
           check_text(checker, PHASE_LAUNCH, arm->directory, arm->place) &&
           check_settings(checker, PHASE_LAUNCH, checker->campaign->env, arm->env) &&
           check_settings(checker, PHASE_LAUNCH, arm->env, none) &&
           check_command(checker, PHASE_SETUP, &arm->steps.setup) &&
           check_command(checker, PHASE_LAUNCH, &arm->steps.prepare) &&
           check_command(checker, PHASE_LAUNCH, &arm->steps.conclude) &&
           check_command(checker, PHASE_SETUP, &arm->steps.cleanup) &&
           check_command(checker, PHASE_BUILD, &arm->build) &&
           check_command(checker, PHASE_BUILD, &arm->test) &&
           check_settings(checker, PHASE_BUILD, arm->build_env, none) &&
           check_command(checker, PHASE_LAUNCH, &checker->campaign->predictor) &&
           check_measures(checker) && check_cells(checker);
}

static void count_cell_variables(struct variable_checker *checker)
{
    size_t count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < checker->campaign->cell_count; i++) {
        struct settings vars = checker->campaign->cells[i].vars;
        for (size_t j = 0; j < vars.count; j++) {
            size_t index = string_map_add(&checker->cell_variables, vars.items[j].name);
            if (index == count)
                ARRAY_PUSH(checker->cell_counts, count, capacity, 0);
            checker->cell_counts[index]++;
        }
    }
}

bool campaign_check_variables(const struct campaign *campaign, struct error *error)
{
    struct variable_checker checker = {.campaign = campaign, .error = error};
    count_cell_variables(&checker);
    bool ok = true;
    for (size_t i = 0; ok && i < campaign->arm_count; i++) {
        checker.arm = &campaign->arms[i];
        ok = check_arm(&checker);
    }
    string_map_release(&checker.cell_variables);
    free(checker.cell_counts);
    return ok;
}
