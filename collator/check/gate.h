/* What the files behind `gate` share: gate.c reads a gate, gate_plan.c works out what it needs of a
 * run, and gate_judge.c judges it. Private to this folder. */
#ifndef EVENARM_COLLATOR_CHECK_GATE_H
#define EVENARM_COLLATOR_CHECK_GATE_H

#include "collator/check/assertion.h"
#include "collator/check/check.h"
#include "collator/data/comparison.h"

/* The gate passes if change * direction <= fraction * side. */
struct gate_limit {
    const char *key;
    const char *words;
    int direction; /* 0 if it follows the metric's `better`; see gate_direction() */
    int side;
};

/* The greatest change * direction that meets the gate's limit. */
double gate_bound(const struct assertion_gate *gate);

/* The direction of the gate's limit for this metric; 0 without a limit, or a `better` to follow. */
int gate_direction(const struct assertion_gate *gate, enum better better);

bool gate_allows(const struct assertion_gate *gate, enum verdict verdict);

/* True with `in_doubt: pass`, or with `unresolved` among the verdicts. */
bool gate_passes_doubt(const struct assertion_gate *gate);

/* Why no measurement of the metric could fail the gate, or NULL. */
const char *gate_why_idle(const struct assertion_gate *gate, const struct campaign *campaign,
                          const char *metric);

/* The number of tested comparisons under all gates, which are corrected together. At least 1. */
size_t gate_family_size(const struct assertion_list *list, const struct campaign *campaign);

/* The fewest reps with which the metric can fail a gate that passes doubt. */
size_t gate_reps_needed(const struct assertion_gate *gate, const struct campaign *campaign,
                        const char *metric, size_t family);

/* Corrects the comparisons under all gates by Holm's method. */
struct gate_correction gate_correct(const struct assertion_list *list, const struct report *report);

void gate_judge(struct evaluation *evaluation);

#endif
