/* Evaluates each assertion and applies its waiver, with the helpers that all kinds share. */
#include "collator/check/gate.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FAULTS_SHOWN 5

bool assertion_read_expr(struct assertion_reader *reader, const struct yaml_node *node,
                         const struct expr **expr)
{
    const char *text = NULL;
    if (!node)
        return true;
    if (!yaml_text(node, &text, reader->error))
        return false;
    *expr = expr_parse(reader->arena, text, node->place, reader->error);
    if (!*expr || !expr_check_names(*expr, reader->outline, reader->error))
        return false;
    reader->needs_arm |= expr_needs_arm(*expr, reader->outline);
    reader->needs_baseline |= expr_needs_baseline(*expr, reader->outline);
    reader->needs_reference |= (*expr)->needs_reference;
    return true;
}

bool evaluation_fault(struct evaluation *evaluation, const char *format, ...)
{
    if (evaluation->faults++ >= MAX_FAULTS_SHOWN)
        return false;
    if (evaluation->detail.length)
        buffer_putc(&evaluation->detail, '\n');
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&evaluation->detail, format, arguments);
    va_end(arguments);
    return true;
}

bool evaluation_fault_at(struct evaluation *evaluation, const struct expr_scope *scope,
                         const char *message)
{
    if (!evaluation_fault(evaluation, "cell %s, ", scope->data->cells[scope->cell].name))
        return false;
    if (scope->arm != DATASET_NONE)
        buffer_printf(&evaluation->detail, "arm %s, ", scope->data->arms[scope->arm].name);
    buffer_printf(&evaluation->detail, "rep %d: %s", scope->rep->number, message);
    return true;
}

/* True if it visited any rep. */
static bool visit_series(struct evaluation *evaluation, struct expr_scope scope,
                         evaluation_visitor *visit, void *context)
{
    const struct dataset_cell *cell = &scope.data->cells[scope.cell];
    const struct expr *when = evaluation->assertion->when;
    struct expr_memo when_memo = {0};
    struct expr_memo memos[2 + ASSERTION_MAX_GROUPINGS] = {0};
    struct error error;
    bool visited = false;
    for (size_t i = 0; i < cell->rep_count; i++) {
        scope.rep = &cell->reps[i];
        scope.memo = &when_memo;
        bool selected = scope.rep->counted;
        if (selected && when && !expr_test(when, &scope, &selected, &error)) {
            evaluation_fault_at(evaluation, &scope, error.message);
            break;
        }
        visited |= selected;
        if (selected && !visit(evaluation, &scope, memos, context))
            break;
    }
    return visited;
}

size_t evaluation_visit(struct evaluation *evaluation, evaluation_visitor *visit, void *context)
{
    const struct dataset *data = evaluation->report->data;
    const bool *arms = evaluation->assertion->arms;
    size_t visited_cells = 0;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (evaluation->cells && !evaluation->cells[cell])
            continue;
        if (data->cells[cell].obtained == 0) {
            evaluation_fault(evaluation, "cell %s: nothing to compare, since no rep is complete",
                             data->cells[cell].name);
            continue;
        }
        struct expr_scope scope = {
            .data = data, .cell = cell, .arm = DATASET_NONE, .reference = evaluation->reference};
        bool visited = !arms && visit_series(evaluation, scope, visit, context);
        for (scope.arm = 0; arms && scope.arm < data->arm_count; scope.arm++)
            visited |= arms[scope.arm] && visit_series(evaluation, scope, visit, context);
        visited_cells += visited;
    }
    return visited_cells;
}

struct check_inputs {
    struct report *report;
    const struct reference *reference;
    struct gate_correction correction;
};

/* Fills in the outcome and the detail, over the given cells. */
static void evaluate_cells(struct check_inputs inputs, const struct assertion *assertion,
                           const bool *cells, struct assertion_result *result)
{
    struct evaluation evaluation = {.assertion = assertion,
                                    .report = inputs.report,
                                    .reference = inputs.reference->data,
                                    .cells = cells,
                                    .correction = inputs.correction};
    if (assertion->needs_reference && !evaluation.reference)
        evaluation_fault(&evaluation, "no reference run: %s", inputs.reference->absence.message);
    else
        assertion->kind->judge(&evaluation);
    if (evaluation.faults > MAX_FAULTS_SHOWN)
        buffer_printf(&evaluation.detail, "\nand %zu more", evaluation.faults - MAX_FAULTS_SHOWN);
    if (evaluation.faults && evaluation.in_doubt)
        buffer_puts(&evaluation.detail, "\nit fails in doubt: the data show neither that the gate "
                                        "is met nor that it is broken");
    if (assertion->needs_reference && evaluation.reference)
        buffer_printf(&evaluation.detail, "%sthe reference is run %s",
                      evaluation.faults ? "\n" : "; ", evaluation.reference->run);
    result->outcome = evaluation.faults ? ASSERTION_FAILS : ASSERTION_HOLDS;
    result->in_doubt = evaluation.in_doubt;
    result->detail = arena_strdup(&inputs.report->arena, buffer_text(&evaluation.detail));
    buffer_release(&evaluation.detail);
}

/* The failure is waived unless the cells outside the waiver fail by themselves. */
static void apply_waiver(struct check_inputs inputs, const struct assertion *assertion,
                         struct assertion_result *result)
{
    const struct dataset *data = inputs.report->data;
    const struct waiver *waiver = assertion->waiver;
    /* Compares with the run's date, not today's, so that collating again gives the same verdict. */
    if (waiver->until && strncmp(data->started, waiver->until, strlen(waiver->until)) > 0) {
        result->detail = arena_printf(&inputs.report->arena, "%s\nits waiver ended on %s",
                                      result->detail, waiver->until);
        return;
    }
    bool *others = xcalloc(data->cell_count, sizeof *others);
    bool any = false;
    for (size_t i = 0; waiver->cells && i < data->cell_count; i++) {
        others[i] = !waiver->cells[i] && (!assertion->cells || assertion->cells[i]);
        any |= others[i];
    }
    struct assertion_result outside = *result;
    if (any)
        evaluate_cells(inputs, assertion, others, &outside);
    free(others);
    if (any && outside.outcome == ASSERTION_FAILS)
        *result = outside;
    else
        result->outcome = ASSERTION_WAIVED;
}

static void judge(struct check_inputs inputs, const struct assertion *assertion,
                  struct assertion_result *result)
{
    struct arena *arena = &inputs.report->arena;
    *result = (struct assertion_result){
        .name = arena_strdup(arena, assertion->name),
        .kind = assertion->kind->name,
        .is_precondition = assertion->is_precondition,
        .statement = arena_strdup(arena, assertion->statement),
        .waiver = assertion->waiver ? assertion->waiver->reason : NULL,
        .place = assertion->place,
    };
    evaluate_cells(inputs, assertion, assertion->cells, result);
    if (result->outcome == ASSERTION_FAILS && assertion->is_precondition)
        result->outcome = ASSERTION_UNMET;
    if (result->outcome == ASSERTION_FAILS && assertion->waiver)
        apply_waiver(inputs, assertion, result);
}

void check_assertions(struct report *report, const struct assertion_list *list,
                      const struct reference *reference)
{
    report->assertions = arena_alloc(&report->arena, list->count, sizeof *report->assertions);
    struct check_inputs inputs = {report, reference, gate_correct(list, report)};
    for (size_t i = 0; i < list->count; i++)
        judge(inputs, &list->assertions[i], &report->assertions[i]);
    report->assertion_count = list->count;
}
