/* The checks that turn a data set into a verdict. They cannot fail: each adds what it finds to the
 * report. */
#ifndef EVENARM_COLLATOR_CHECK_CHECK_H
#define EVENARM_COLLATOR_CHECK_CHECK_H

#include "collator/data/report.h"

#define CHECK_MAX_ASSERTIONS 1000

/* A campaign's `preconditions`, `assert`, `waivers` and `reference`, checked. */
struct assertion_list {
    struct assertion *assertions;
    size_t count;
    bool needs_reference;
    const char *reference_path; /* as written, or NULL */
    const char *reference_run;  /* a run's id or a campaign's name */
    struct arena arena;
};

/* Returns NULL (bad input, with file and line) for an invalid entry. The campaign must outlive the
 * list. Free it with assertion_list_destroy(). */
struct assertion_list *assertion_list_create(const struct campaign *campaign,
                                             const struct dataset *outline, struct error *error);
void assertion_list_destroy(struct assertion_list *list);

/* For use before a run. False (bad input) if a gate could not fail, whatever is measured. */
bool check_gates_can_fail(const struct assertion_list *list, const struct campaign *campaign,
                          struct error *error);

/* check_gates_can_fail() for a campaign that needs expansion, once a rep has shown its metrics.
 * `records` has one for each arm. Appends to `warnings` as stopping_warn_too_few() does. */
bool check_gates_after_rep(const struct campaign *campaign, const struct record *records,
                           struct buffer *warnings, struct error *error);

/* The stopping rule that a cell is measured by: it also waits for the cell's gates to be decided.
 * NULL (bad input) for an invalid assertion. Free it with stopping_destroy(). */
struct stopping *check_create_stopping(const struct campaign *campaign, size_t cell,
                                       struct error *error);

/* Reports failed launches, missing reps and lost records. It sets each cell's `planned` from the
 * report's evidence, which under `reps: auto` is where the run was allowed to stop. */
void check_completeness(struct report *report);

/* Checks the arms' identities and `same_work`. It sets the refusals in the data set, so it must run
 * before the arms are compared. */
void check_comparability(struct report *report);

/* Warns of ranks that shared CPUs, and of peaks that were reset. */
void check_placement(struct report *report);

/* Reports compared metrics that are missing, and exact metrics that vary between reps. */
void check_comparisons(struct report *report);

/* Expands the campaign's selectors to the metrics of `data`. Assertions must be read after this. */
void check_expand_selectors(struct campaign *campaign, const struct dataset *data);

/* Names the cases that only one arm has, and reports selectors that chose nothing. */
void check_selectors(struct report *report);

/* Fits the allocation sites of each arm, over the ladder of the first assertion on their growth, or
 * else over the cells' ranks. A gap is reported only if there is such an assertion. */
void check_growth(struct report *report, const struct assertion_list *list);

void check_assertions(struct report *report, const struct assertion_list *list,
                      const struct reference *reference);

/* Compares the arms of `report->data`, runs all the checks above and sets the status. Without a
 * campaign, `list` and `reference` are NULL. */
void check_report(struct report *report, const struct assertion_list *list,
                  const struct reference *reference);

#endif
