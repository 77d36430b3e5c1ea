/* How far a cell of a run folder has come, for `run`, `submit` and `status`. */
#ifndef EVENARM_HARNESS_RUN_CELL_PROGRESS_H
#define EVENARM_HARNESS_RUN_CELL_PROGRESS_H

#include "collator/compare/stopping.h"
#include "schemas/run/evidence.h"

/* evidence_progress(), after adding the cell's records that count to `stopping`. That is fresh from
 * check_create_stopping(), or NULL under a fixed number of reps. */
bool run_cell_progress(const struct run_folder *folder, const struct evidence *evidence,
                       size_t cell, struct stopping *stopping, struct cell_progress *progress,
                       struct error *error);

#endif
