/* Finds and parses a campaign file, and reads its top-level keys. */
#include "schemas/campaign/internal.h"

#include "schemas/campaign/interleave.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/install_paths.h"
#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_OUTPUT_BYTES = 256 << 20
};

static const char *const top_keys[] = {
    "$schema",       "schema",
    "name",          "description",
    "vars",          "env",
    "arms",          ARM_DEFAULT_KEYS,
    "cells",         "matrix",
    "sweep",         "exclude",
    "cell_name",     CELL_DEFAULT_KEYS,
    "reps",          "max_reps",
    "max_time",      "warmup",
    "max_output",    "md5",
    "heap",          "explain",
    "per_rank",      "counters",
    "metrics",       "expect",
    "same_work",     "compare",
    "show",          "exact",
    "correction",    "pairing",
    "margin",        "predictor",
    "assert",        "preconditions",
    "reference",     "waivers",
    "tables",        "plots",
    "build_timeout", "allow_equal_arms",
    "interleave",    NULL,
};

static bool read_auto_reps(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    const struct yaml_node *pairing = yaml_get(root, "pairing");
    if (pairing && campaign->pairing != PAIRING_BLOCK)
        return error_at(error, pairing->place, "\"reps: auto\" always pairs by block");
    campaign->pairing = PAIRING_BLOCK;
    campaign->reps = CAMPAIGN_DEFAULT_MAX_REPS;
    bool ok = yaml_int(yaml_get(root, "max_reps"), 2, CAMPAIGN_MAX_REPS, &campaign->reps, error) &&
              yaml_seconds(yaml_get(root, "max_time"), &campaign->max_seconds, error);
    campaign->reps -= campaign->reps % 2;
    return ok;
}

static bool read_reps(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    const struct yaml_node *reps = yaml_get(root, "reps");
    campaign->auto_reps = reps && strcmp(reps->text, "auto") == 0;
    if (campaign->auto_reps)
        return read_auto_reps(campaign, error);
    const struct yaml_node *cap = yaml_get(root, "max_reps");
    cap = cap ? cap : yaml_get(root, "max_time");
    if (cap)
        return error_at(error, cap->place, "\"%s\" goes with \"reps: auto\"", cap->label);
    campaign->reps = CAMPAIGN_DEFAULT_REPS;
    if (!reps)
        return true;
    if (!yaml_int(reps, 1, CAMPAIGN_MAX_REPS, &campaign->reps, error))
        return error_set(error, error->status, "%s; or \"auto\"", error->message);
    if (campaign->pairing == PAIRING_BLOCK && campaign->reps % 2 != 0)
        return error_at(
            error, reps->place,
            "\"pairing: block\" joins each rep to its mirror, so \"reps\" must be even");
    return true;
}

static bool read_statistics(struct campaign *campaign, struct error *error)
{
    static const char *const corrections[] = {"holm", "none", NULL};
    static const char *const pairings[] = {"rep", "block", NULL};
    const struct yaml_node *margin = yaml_get(campaign->root, "margin");
    int correction = CORRECTION_HOLM;
    int pairing = PAIRING_REP;
    campaign->margin = 0.02;
    if (!yaml_choice(yaml_get(campaign->root, "correction"), corrections, &correction, error) ||
        !yaml_choice(yaml_get(campaign->root, "pairing"), pairings, &pairing, error) ||
        !yaml_fraction(margin, &campaign->margin, error))
        return false;
    if (campaign->margin >= 1)
        return error_at(error, margin->place, "\"margin\" must be below 100%%; write 2%% or 0.02");
    campaign->correction = (enum correction)correction;
    campaign->pairing = (enum pairing_unit)pairing;
    return read_reps(campaign, error);
}

static bool read_counters(const struct yaml_node *node, struct campaign *campaign,
                          struct error *error)
{
    struct error not_boolean;
    if (yaml_boolean(node, &campaign->count_events, &not_boolean))
        return true;
    if (!campaign_value_read_texts(node, &campaign->arena, &campaign->counters, error))
        return false;
    campaign->count_events = campaign->counters.count > 0;
    return true;
}

static bool read_predictor(const struct yaml_node *node, struct campaign *campaign,
                           struct error *error)
{
    static const char *const keys[] = {"command", "sources", NULL};
    struct arena *arena = &campaign->arena;
    if (!node || node->kind != YAML_MAP)
        return command_line_read(node, arena, &campaign->predictor, error);
    return yaml_check_keys(node, "\"predictor\"", keys, error) &&
           yaml_require(node, "command", "\"predictor\"", error) &&
           command_line_read(yaml_get(node, "command"), arena, &campaign->predictor, error) &&
           campaign_value_read_texts(yaml_get(node, "sources"), arena, &campaign->predictor_sources,
                                     error);
}

/* The version is checked before the keys, since a later version may well have others. */
static bool read_head(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    const struct yaml_node *schema = yaml_get(root, "schema");
    if (schema && !schema_check(schema->text, CAMPAIGN_SCHEMA, schema->place, error))
        return false;
    if (!yaml_check_keys(root, "the campaign", top_keys, error))
        return false;
    if (!schema)
        return error_at(error, root->place,
                        "the campaign has no \"schema\"; begin with \"schema: " CAMPAIGN_SCHEMA
                        "\"");
    return yaml_require(root, "name", "the campaign", error) &&
           campaign_value_read_name(yaml_get(root, "name"), &campaign->name, error) &&
           yaml_text(yaml_get(root, "description"), &campaign->description, error);
}

static bool mentions(const struct yaml_node *node, const char *word)
{
    bool found = strstr(node->text, word) != NULL;
    for (size_t i = 0; !found && i < node->count; i++)
        found = mentions(&node->items[i], word);
    return found;
}

static bool read_top(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    campaign->assertions = yaml_get(root, "assert");
    campaign->preconditions = yaml_get(root, "preconditions");
    campaign->references = yaml_get(root, "reference");
    campaign->waivers = yaml_get(root, "waivers");
    campaign->tables = yaml_get(root, "tables");
    campaign->plots = yaml_get(root, "plots");
    campaign->max_output_bytes = DEFAULT_MAX_OUTPUT_BYTES;
    campaign->uses_pss = mentions(root, "node_peak_pss_bytes");
    return campaign_value_read_settings(yaml_get(root, "vars"), &campaign->arena, &campaign->vars,
                                        error) &&
           campaign_value_read_settings(yaml_get(root, "env"), &campaign->arena, &campaign->env,
                                        error) &&
           yaml_int(yaml_get(root, "warmup"), 0, CAMPAIGN_MAX_REPS, &campaign->warmup, error) &&
           yaml_bytes(yaml_get(root, "max_output"), &campaign->max_output_bytes, error) &&
           yaml_seconds(yaml_get(root, "build_timeout"), &campaign->build_timeout_seconds, error) &&
           yaml_boolean(yaml_get(root, "allow_equal_arms"), &campaign->allow_equal_arms, error) &&
           yaml_boolean(yaml_get(root, "per_rank"), &campaign->per_rank, error) &&
           yaml_boolean(yaml_get(root, "heap"), &campaign->heap, error) &&
           yaml_boolean(yaml_get(root, "explain"), &campaign->explain, error) &&
           yaml_boolean(yaml_get(root, "md5"), &campaign->md5, error) &&
           read_counters(yaml_get(root, "counters"), campaign, error) &&
           read_predictor(yaml_get(root, "predictor"), campaign, error) &&
           read_statistics(campaign, error);
}

static int compare_cells(const void *first_cell, const void *second_cell)
{
    const struct campaign_cell *first = *(const struct campaign_cell *const *)first_cell;
    const struct campaign_cell *second = *(const struct campaign_cell *const *)second_cell;
    int order = strcmp(first->name, second->name);
    return order != 0 ? order : (first > second) - (first < second);
}

static bool index_cells(struct campaign *campaign, struct error *error)
{
    const struct campaign_cell **sorted =
        arena_alloc(&campaign->arena, campaign->cell_count, sizeof *sorted);
    for (size_t i = 0; i < campaign->cell_count; i++)
        sorted[i] = &campaign->cells[i];
    qsort(sorted, campaign->cell_count, sizeof *sorted, compare_cells);
    campaign->cells_by_name = sorted;
    for (size_t i = 1; i < campaign->cell_count; i++)
        if (strcmp(sorted[i - 1]->name, sorted[i]->name) == 0)
            return error_at(error, sorted[i]->place,
                            "two cells are named \"%s\"; the first comes from line %d",
                            sorted[i]->name, sorted[i - 1]->place.line);
    return true;
}

static bool check_launches(const struct campaign *campaign, struct error *error)
{
    size_t launches = campaign->arm_count * campaign->cell_count *
                      ((size_t)campaign->reps + (size_t)campaign->warmup);
    const struct yaml_node *reps = yaml_get(campaign->root, "reps");
    return launches <= CAMPAIGN_MAX_LAUNCHES ||
           error_at(error, (reps ? reps : campaign->root)->place,
                    "arms x cells x reps make %zu launches, more than the limit of %d", launches,
                    CAMPAIGN_MAX_LAUNCHES);
}

static bool parse(struct campaign *campaign, const char *bytes, size_t size, struct error *error)
{
    SCOPED_FREE char *text =
        text_decode(bytes, size, campaign->path, &campaign->text_length, error);
    if (!text)
        return false;
    campaign->text = arena_strndup(&campaign->arena, text, campaign->text_length);
    if (campaign->text_length > YAML_MAX_BYTES)
        return error_at(error, (struct place){.file = campaign->path},
                        "larger than the limit of %d MiB", YAML_MAX_BYTES >> 20);
    campaign->root =
        yaml_parse(campaign->text, campaign->text_length, campaign->path, &campaign->arena, error);
    return campaign->root && read_head(campaign, error) && read_top(campaign, error) &&
           campaign_read_arms(campaign, error) && campaign_read_cells(campaign, error) &&
           index_cells(campaign, error) && campaign_read_measures(campaign, error) &&
           campaign_read_interleave(campaign, error) && check_launches(campaign, error) &&
           campaign_check_variables(campaign, error);
}

struct campaign *campaign_parse(const char *bytes, size_t size, const char *name,
                                const char *folder, struct error *error)
{
    struct campaign *campaign = xcalloc(1, sizeof *campaign);
    campaign->path = arena_strdup(&campaign->arena, name);
    campaign->folder = arena_strdup(&campaign->arena, folder);
    if (parse(campaign, bytes, size, error))
        return campaign;
    campaign_destroy(campaign);
    return NULL;
}

static bool check_patterns(const struct campaign *campaign, struct error *error)
{
    for (size_t i = 0; i < campaign->metric_count; i++) {
        const struct campaign_metric *metric = &campaign->metrics[i];
        if (metric->pattern && !pattern_check_syntax(metric->pattern, metric->place, error))
            return false;
    }
    return true;
}

static struct campaign *load_file(const char *path, struct error *error)
{
    size_t size = 0;
    SCOPED_FREE char *bytes = file_read(path, YAML_MAX_BYTES, &size, error);
    if (!bytes)
        return NULL;
    /* A pipe, as in <(generate), has no folder of its own. */
    bool is_pipe = strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0;
    SCOPED_FREE char *relative = path_folder(is_pipe ? "." : path);
    SCOPED_FREE char *folder = realpath(relative, NULL);
    if (!folder)
        error_format_errno(error, STATUS_BAD_INPUT, "%s: cannot find its folder", path);
    struct campaign *campaign = folder ? campaign_parse(bytes, size, path, folder, error) : NULL;
    if (campaign && check_patterns(campaign, error))
        return campaign;
    campaign_destroy(campaign);
    return NULL;
}

static struct campaign *load_named(const char *name, struct error *error)
{
    SCOPED(buffer_release) struct buffer known = {0};
    SCOPED_FREE char *folder = install_find("campaigns");
    SCOPED_FREE char *found = install_find_named(folder, name, &known);
    if (found)
        return load_file(found, error);
    error_format(error, STATUS_BAD_INPUT, "\"%s\" is neither a file nor a shipped campaign (%s)",
                 name, known.length ? buffer_text(&known) : "none is installed");
    return NULL;
}

struct campaign *campaign_load(const char *path, struct error *error)
{
    /* A missing "graph-memory.yaml" is a mistake, and must not silently load the shipped file. */
    bool is_name = !strchr(path, '.') && install_is_name(path);
    struct campaign *campaign = is_name ? load_named(path, error) : load_file(path, error);
    SCOPED_FREE char *run_file = path_join(path, "run.json");
    if (!campaign && file_exists(run_file))
        error_format(error, STATUS_BAD_INPUT,
                     "%s is a run folder, not a campaign; to resume it, name the campaign's file "
                     "and give the folder as --out, or read it with 'evenarm collate'",
                     path);
    return campaign;
}
