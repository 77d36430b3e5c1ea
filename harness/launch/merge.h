#ifndef EVENARM_HARNESS_LAUNCH_MERGE_H
#define EVENARM_HARNESS_LAUNCH_MERGE_H

#include "schemas/record/record.h"

/* Merges the ranks' reports into the launch's record. The caller sets `record->ranks`, and the
 * status from the launcher's exit; a rank's own failure replaces the launcher's. `reports` are
 * those that arrived, sorted by rank, and must outlive the record. The record gets metrics only if
 * all arrived: counts are summed over ranks, and of other metrics the largest is kept. */
void merge_reports(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena);

/* The number of different hosts among a record's ranks. */
int merge_count_hosts(const struct record *record);

#endif
