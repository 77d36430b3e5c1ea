/* `holds`: a condition that is true in every rep. */
#include "collator/check/assertion.h"

#include "schemas/util/text.h"

static bool holds_read(struct assertion_reader *reader, const struct yaml_node *node,
                       struct assertion *assertion)
{
    if (!assertion_read_expr(reader, yaml_get(node, "holds"), &assertion->subject))
        return false;
    assertion->statement = assertion->subject->text;
    return true;
}

static bool holds_visit(struct evaluation *evaluation, struct expr_scope *scope,
                        struct expr_memo *memos, void *context)
{
    const struct expr *condition = evaluation->assertion->subject;
    size_t *checks = context;
    struct error error;
    bool truth = false;
    scope->memo = memos;
    if (!expr_test(condition, scope, &truth, &error))
        evaluation_fault_at(evaluation, scope, error.message);
    else if (truth)
        ++*checks;
    else if (evaluation_fault_at(evaluation, scope, ""))
        expr_explain(condition, scope, evaluation->faults == 1, &evaluation->detail);
    return truth;
}

static void holds_judge(struct evaluation *evaluation)
{
    size_t checks = 0;
    size_t cells = evaluation_visit(evaluation, holds_visit, &checks);
    if (evaluation->faults)
        return;
    if (checks == 0)
        evaluation_fault(evaluation, "nothing to compare, since no rep is selected");
    else
        buffer_printf(&evaluation->detail, "%zu %s%s in %zu cell%s", checks,
                      evaluation->assertion->arms ? "check" : "rep", text_plural(checks), cells,
                      text_plural(cells));
}

const struct assertion_kind assertion_holds = {
    .name = "holds",
    .keys = (const char *const[]){"name", "holds", "cells", "arms", "when", NULL},
    .read = holds_read,
    .judge = holds_judge,
};
