/* The checks that turn a data set into a verdict. Each is false only when memory is short, unless
 * it says otherwise; what it finds goes into the report. */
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

/* NULL (bad input, with its place) if they are wrong. The campaign must outlive the list. */
struct assertion_list *assertion_list_create(const struct campaign *campaign,
                                             const struct dataset *outline, struct error *error);
void assertion_list_destroy(struct assertion_list *list);

/* Failed launches and missing reps. Under `reps: auto` it also settles each cell's `planned`. */
void check_completeness(struct report *report);

/* Identity and same_work. Sets the refusals of the data set, so it comes first. */
void check_comparability(struct report *report);

/* Warns of ranks that shared CPUs, and of peaks that were reset. */
void check_placement(struct report *report);

/* Compared metrics that are missing, and exact ones that do not repeat. */
void check_comparisons(struct report *report);

void check_assertions(struct report *report, const struct assertion_list *list,
                      const struct reference *reference);

/* Compares the arms of `report->data`, runs all the checks above and sets the status. Without a
 * campaign, `list` and `reference` are NULL. */
void check_report(struct report *report, const struct assertion_list *list,
                  const struct reference *reference);

#endif
