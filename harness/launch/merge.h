/* Many ranks' reports become one launch's record. */
#ifndef EVENARM_HARNESS_LAUNCH_MERGE_H
#define EVENARM_HARNESS_LAUNCH_MERGE_H

#include "schemas/record/record.h"

/* `record` comes with its `ranks`, and with its status as the launcher left it. A rank's own fault
 * replaces the launcher's, which only echoes it. `reports` are those that arrived, in order of
 * rank, and must outlive the record. Unless all arrived, it gets no metrics. Counts are summed over
 * ranks; of other metrics the worst is kept. False when memory is short. */
bool merge_reports(const struct record *reports, size_t count, struct record *record,
                   struct arena *arena);

/* The number of different hosts among its ranks. */
int merge_count_hosts(const struct record *record);

#endif
