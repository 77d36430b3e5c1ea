/* The collator's entry points: folder -> store -> data set -> comparisons -> checks -> report.
 * Nothing here starts a process, or writes anywhere but the database. */
#ifndef EVENARM_COLLATOR_COLLATE_H
#define EVENARM_COLLATOR_COLLATE_H

#include "collator/data/report.h"

/* Only `folder` is required. */
struct collate_options {
    const char *folder;
    const char *database;  /* by default results.db in the folder */
    const char *campaign;  /* an edited campaign, judged in place of the frozen one */
    const char *reference; /* a database or run folder, in place of the assertions' own */
    const char *scratch;   /* a folder on local disk: build the database there, then move it */
    bool transient;        /* write no database at all */
};

/* Checks a campaign's assertions, tables and plots before anything is measured, and that each
 * gate can fail. False is bad input, with its place. */
bool collate_check_campaign(const struct campaign *campaign, struct error *error);

/* Stores the folder's records and checks them. A failed or incomplete run still gives a report,
 * whose `status` is the exit code. Returns NULL and fills `error` if no report can be made. Free
 * the report with report_destroy(). */
struct report *collate_folder(const struct collate_options *options, struct error *error);

/* Checks a data set that is already in memory. Takes ownership of `data` and `campaign`, even on
 * failure. `campaign` may be NULL. Returns NULL (bad input) for an invalid assertion or table. */
struct report *collate_dataset(struct dataset *data, struct campaign *campaign,
                               struct error *error);

#endif
