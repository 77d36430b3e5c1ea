/* Resolves the names in an expression. A user's arm or metric takes precedence over a built-in
 * name. */
#include "collator/expr/tree.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/record/prediction.h"
#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

enum owner {
    OWNER_NAMED_ARM,
    OWNER_SCOPE_ARM,
    OWNER_BASELINE,
    OWNER_CELL,
    OWNER_REP,
    OWNER_UNKNOWN,
};

struct meaning {
    enum owner owner;
    size_t arm;          /* of OWNER_NAMED_ARM */
    const char *section; /* "config", or one for predictions or sites; NULL for a metric */
    const char *field;
};

static bool same(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static const char *cell_variable(const struct dataset_cell *cell, const char *name)
{
    return dataset_find_setting(cell->variables, cell->variable_count, name);
}

static bool is_section(const char *word)
{
    return same(word, "config") || same(word, "predicted") || same(word, "predicted_low") ||
           same(word, "predicted_high") || expr_is_site_section(word);
}

static enum owner owner_of_word(const char *word)
{
    if (same(word, "cell"))
        return OWNER_CELL;
    if (same(word, "baseline"))
        return OWNER_BASELINE;
    return same(word, "arm") || is_section(word) ? OWNER_SCOPE_ARM : OWNER_UNKNOWN;
}

static struct meaning meaning_of(const struct node *name, const struct dataset *data, size_t cell)
{
    struct meaning meaning = {.field = name->parts[name->part_count - 1]};
    if (name->part_count == 1) {
        if (cell < data->cell_count && cell_variable(&data->cells[cell], meaning.field))
            meaning.owner = OWNER_CELL;
        else
            meaning.owner = same(meaning.field, "rep") ? OWNER_REP : OWNER_SCOPE_ARM;
        return meaning;
    }
    meaning.arm = dataset_find_arm(data, name->parts[0]);
    meaning.owner = meaning.arm != DATASET_NONE ? OWNER_NAMED_ARM : owner_of_word(name->parts[0]);
    const char *section = name->parts[name->part_count - 2];
    if (is_section(section) && (name->part_count == 3 || meaning.owner == OWNER_SCOPE_ARM))
        meaning.section = section;
    if (name->part_count > 2 && (!meaning.section || meaning.owner == OWNER_CELL))
        meaning.owner = OWNER_UNKNOWN;
    return meaning;
}

static bool fail_unknown(const struct node *name, const struct dataset *data, struct error *error)
{
    const char *first = name->parts[0];
    if (dataset_find_arm(data, first) != DATASET_NONE || owner_of_word(first) != OWNER_UNKNOWN)
        return error_set(error, STATUS_FAILED,
                         "%.*s has too many dots; a name that holds one needs quotes", name->length,
                         name->start);
    SCOPED(buffer_release) struct buffer arms = {0};
    const char *near = NULL;
    for (size_t i = 0; i < data->arm_count; i++) {
        buffer_printf(&arms, "%s\"%s\"", i ? ", " : "", data->arms[i].name);
        near = near ? near : text_suggest(first, &data->arms[i].name, 1);
    }
    if (near)
        return error_set(error, STATUS_FAILED, "unknown arm \"%s\" in %.*s; did you mean \"%s\"?",
                         first, name->length, name->start, near);
    return error_set(error, STATUS_FAILED, "unknown arm \"%s\" in %.*s; the arms are %s", first,
                     name->length, name->start, buffer_text(&arms));
}

static struct value value_of_setting(const char *text)
{
    if (same(text, "true") || same(text, "false"))
        return value_truth(same(text, "true"));
    return value_from_text(text);
}

static bool cell_value(const struct dataset_cell *cell, const char *field, struct value *value,
                       struct error *error)
{
    const char *text = cell_variable(cell, field);
    if (text)
        *value = value_of_setting(text);
    else if (same(field, "name"))
        *value = value_text(cell->name);
    else if (same(field, "reps"))
        *value = value_integer((int64_t)cell->obtained);
    else
        return error_set(error, STATUS_FAILED, "the cell has no variable \"%s\"", field);
    return true;
}

/* Looks up a fact that the harness recorded, such as `ranks`. Returns false if `field` is none. */
static bool launch_fact(const struct dataset_launch *launch, const char *field, struct value *value)
{
    if (same(field, "identity") && launch->identity)
        *value = value_text(launch->identity);
    else if (same(field, "commit") && launch->commit)
        *value = value_text(launch->commit);
    else if (same(field, "pinned"))
        *value = value_truth(launch->pinned);
    else if (same(field, "overlap"))
        *value = value_truth(launch->overlap);
    else if (same(field, "oversubscribed"))
        *value = value_truth(launch->oversubscribed);
    else if (same(field, "ranks"))
        *value = value_integer(launch->ranks);
    else if (same(field, "hosts"))
        *value = value_integer(launch->hosts);
    else if (same(field, "position"))
        *value = value_integer(launch->position);
    else
        return false;
    return true;
}

static bool predicted_value(const struct dataset *data, const struct dataset_launch *launch,
                            struct meaning meaning, struct value *value, struct error *error)
{
    const struct prediction *prediction = data->cells[launch->cell].series[launch->arm].prediction;
    const struct predicted_metric *metric = prediction_find(prediction, meaning.field);
    double real = 0;
    if (metric)
        real = same(meaning.section, "predicted_low")    ? metric->low
               : same(meaning.section, "predicted_high") ? metric->high
                                                         : metric->value;
    else if (prediction && same(meaning.field, "planning_seconds"))
        real = prediction->planning_seconds;
    else
        return error_set(error, STATUS_FAILED, "arm \"%s\" has no prediction of \"%s\"",
                         data->arms[launch->arm].name, meaning.field);
    bool whole = real == floor(real) && fabs(real) <= 0x1p53;
    *value = whole ? value_integer((int64_t)real) : value_real(real);
    return true;
}

/* Finds the case that `name` gives without its entry. Leaves `*found` alone if there is none. */
static bool find_case(const struct dataset *data, const char *name, size_t *found,
                      struct error *error)
{
    const char *first = NULL;
    for (size_t i = 0; i < data->metric_count; i++) {
        const char *metric = data->metric_names.texts[i];
        if (!selectors_require((struct text_list){&name, 1}, metric))
            continue;
        if (first)
            return error_set(error, STATUS_FAILED, "\"%s\" could be \"%s\" or \"%s\"; write one",
                             name, first, metric);
        first = metric;
        *found = i;
    }
    return true;
}

static bool launch_value(const struct dataset *data, const struct dataset_launch *launch,
                         struct meaning meaning, struct value *value, struct error *error)
{
    const char *arm = data->arms[launch->arm].name;
    const char *field = meaning.field;
    if (meaning.section && expr_is_site_section(meaning.section))
        return expr_site_bytes(data, launch, meaning.section, field, value, error);
    if (meaning.section && !same(meaning.section, "config"))
        return predicted_value(data, launch, meaning, value, error);
    if (meaning.section) {
        const char *text = dataset_find_setting(launch->config, launch->config_count, field);
        if (!text)
            return error_set(error, STATUS_FAILED, "arm \"%s\" has no config \"%s\"", arm, field);
        *value = value_of_setting(text);
        return true;
    }
    /* A program's own metric must not override the identity or pinning that the harness
     * recorded. */
    bool reserved = same(field, "identity") || same(field, "pinned");
    size_t metric = dataset_find_metric(data, field);
    if ((!reserved && dataset_launch_value(launch, metric, value)) ||
        launch_fact(launch, field, value))
        return true;
    if (!reserved && metric == DATASET_NONE) {
        if (!find_case(data, field, &metric, error))
            return false;
        if (dataset_launch_value(launch, metric, value))
            return true;
    }
    const char *near = metric != DATASET_NONE
                           ? NULL
                           : text_suggest(field, data->metric_names.texts, data->metric_count);
    return error_set(error, STATUS_FAILED, "arm \"%s\" has no metric \"%s\"%s%s%s", arm, field,
                     near ? "; did you mean \"" : "", near ? near : "", near ? "\"?" : "");
}

static bool is_site_change(const struct dataset *data, struct meaning meaning)
{
    return !meaning.section && dataset_find_metric(data, meaning.field) == DATASET_NONE &&
           (same(meaning.field, "sites_freed_bytes") || same(meaning.field, "sites_grown_bytes"));
}

/* An arm without a baseline is compared with itself, as in `baseline.METRIC`. */
static bool site_change(const struct expr_scope *scope, size_t arm, const char *field,
                        struct value *value, struct error *error)
{
    size_t baseline = scope->data->arms[arm].baseline;
    const struct dataset_launch *after = scope->rep->launches[arm];
    const struct dataset_launch *before =
        baseline == DATASET_NONE ? after : scope->rep->launches[baseline];
    if (!before)
        return error_set(error, STATUS_FAILED, "arm \"%s\" has no record",
                         scope->data->arms[baseline].name);
    return same(field, "sites_freed_bytes")
               ? expr_site_excess(scope->data, before, after, value, error)
               : expr_site_excess(scope->data, after, before, value, error);
}

bool expr_name_evaluate(const struct node *name, const struct expr_scope *scope,
                        struct value *value, struct error *error)
{
    const struct dataset *data = scope->data;
    struct meaning meaning = meaning_of(name, data, scope->cell);
    if (meaning.owner == OWNER_UNKNOWN)
        return fail_unknown(name, data, error);
    if (meaning.owner == OWNER_CELL)
        return cell_value(&data->cells[scope->cell], meaning.field, value, error);
    if (!scope->rep)
        return error_set(error, STATUS_FAILED, "%.*s needs a rep", name->length, name->start);
    if (meaning.owner == OWNER_REP) {
        *value = value_integer(scope->rep->number);
        return true;
    }
    size_t arm = meaning.owner == OWNER_NAMED_ARM ? meaning.arm : scope->arm;
    if (arm == DATASET_NONE)
        return error_set(error, STATUS_FAILED, "%.*s names no arm; write ARM.%s", name->length,
                         name->start, meaning.field);
    if (meaning.owner == OWNER_BASELINE && data->arms[arm].baseline != DATASET_NONE)
        arm = data->arms[arm].baseline;
    if (!scope->rep->launches[arm])
        return error_set(error, STATUS_FAILED, "arm \"%s\" has no record", data->arms[arm].name);
    if (is_site_change(data, meaning))
        return site_change(scope, arm, meaning.field, value, error);
    return launch_value(data, scope->rep->launches[arm], meaning, value, error);
}

/* Names under `reference.` are skipped, since that run may have other arms. */
static bool check_node(const struct node *node, const struct dataset *data, struct error *error)
{
    if (!node || node->kind == NODE_REFERENCE)
        return true;
    if (node->kind == NODE_NAME && meaning_of(node, data, 0).owner == OWNER_UNKNOWN)
        return fail_unknown(node, data, error);
    return check_node(node->left, data, error) && check_node(node->right, data, error);
}

/* An arm such as new-arm, written bare, would read as a subtraction. */
static const char *find_unquoted_arm(const struct expr *expr, const struct dataset *data)
{
    for (size_t i = 0; i < data->arm_count; i++) {
        const char *arm = data->arms[i].name;
        const char *found = strpbrk(arm, "-+*/ ") ? strstr(expr->text, arm) : NULL;
        if (found && found[strlen(arm)] == '.' && (found == expr->text || strchr(" (", found[-1])))
            return arm;
    }
    return NULL;
}

bool expr_check_names(const struct expr *expr, const struct dataset *data, struct error *error)
{
    const char *arm = find_unquoted_arm(expr, data);
    if (arm)
        return error_at(error, expr->place, "the arm's name needs quotes: write \"%s\".METRIC",
                        arm);
    struct error cause;
    return check_node(expr->root, data, &cause) ||
           error_at(error, expr->place, "%s", cause.message);
}

static bool node_reads(const struct node *node, const struct dataset *data, enum owner owner)
{
    if (!node)
        return false;
    if (node->kind != NODE_NAME)
        return node_reads(node->left, data, owner) || node_reads(node->right, data, owner);
    /* A bare name may be a variable of one cell and not of the next. */
    size_t cells = node->part_count == 1 && data->cell_count ? data->cell_count : 1;
    for (size_t cell = 0; cell < cells; cell++)
        if (meaning_of(node, data, cell).owner == owner)
            return true;
    return false;
}

bool expr_needs_baseline(const struct expr *expr, const struct dataset *data)
{
    return node_reads(expr->root, data, OWNER_BASELINE);
}

bool expr_needs_arm(const struct expr *expr, const struct dataset *data)
{
    return node_reads(expr->root, data, OWNER_SCOPE_ARM) || expr_needs_baseline(expr, data);
}

static const char *find_metric(const struct node *node, size_t *skipped)
{
    if (!node)
        return NULL;
    if (node->kind == NODE_NAME) {
        bool of_cell = node->part_count == 2 && same(node->parts[0], "cell");
        return !of_cell && (*skipped)-- == 0 ? node->parts[node->part_count - 1] : NULL;
    }
    const char *metric = find_metric(node->left, skipped);
    return metric ? metric : find_metric(node->right, skipped);
}

const char *expr_metric(const struct expr *expr, size_t index)
{
    return find_metric(expr->root, &index);
}
