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

/* Checks a campaign's assertions, tables and plots before anything is measured. False is bad
 * input, with its place. */
bool collate_check_campaign(const struct campaign *campaign, struct error *error);

/* Ingests the folder and judges it. A failed or incomplete run still gives a report, whose `status`
 * is the exit code; NULL means that there is none to give. Free it with report_destroy(). */
struct report *collate_folder(const struct collate_options *options, struct error *error);

/* Judges a data set: completeness, comparisons, assertions. It takes over `data` and `campaign`,
 * even when it fails. `campaign` may be NULL. */
struct report *collate_dataset(struct dataset *data, struct campaign *campaign,
                               struct error *error);

#endif
