/* `holds`: a condition that is true in every rep. */
#include "collator/check/assertion.h"

#include "schemas/base/text.h"

static bool holds_read(struct assertion_reader *reader, const struct yaml_node *node,
                       struct assertion *assertion)
{
    if (!assertion_read_expr(reader, yaml_get(node, "holds"), &assertion->subject))
        return false;
    assertion->statement = expr_text(assertion->subject);
    return true;
}

static bool holds_visit(struct trial *trial, struct expr_scope *scope, struct expr_memo *memos,
                        void *context)
{
    const struct expr *condition = trial->assertion->subject;
    size_t *checks = context;
    struct error error;
    bool truth = false;
    scope->memo = memos;
    if (!expr_test(condition, scope, &truth, &error))
        (void)trial_fault_at(trial, scope, error.message);
    else if (truth)
        ++*checks;
    else if (trial_fault_at(trial, scope, ""))
        expr_explain(condition, scope, trial->faults == 1, &trial->detail);
    return truth;
}

static void holds_judge(struct trial *trial)
{
    size_t checks = 0;
    size_t cells = trial_visit(trial, holds_visit, &checks);
    if (trial->faults)
        return;
    if (checks == 0)
        (void)trial_fault(trial, "nothing to compare, since no rep is selected");
    else
        buffer_printf(&trial->detail, "%zu %s%s in %zu cell%s", checks,
                      trial->assertion->arms ? "check" : "rep", text_plural(checks), cells,
                      text_plural(cells));
}

const struct assertion_kind assertion_holds = {
    .name = "holds",
    .keys = (const char *const[]){"name", "holds", "cells", "arms", "when", NULL},
    .read = holds_read,
    .judge = holds_judge,
};
