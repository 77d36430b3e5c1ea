/* What a run's records and allocations prove about each cell. evidence_progress() is the one place
 * that decides whether a cell is complete, for `run`, `submit`, `status` and `collate`. */
#ifndef EVENARM_SCHEMAS_RUN_EVIDENCE_H
#define EVENARM_SCHEMAS_RUN_EVIDENCE_H

#include "schemas/run/pairing.h"

struct evidence;

/* `campaign` is the folder's or an edited one. Both must outlive the result. */
struct evidence *evidence_create(const struct run_folder *folder, const struct campaign *campaign);
void evidence_destroy(struct evidence *evidence);

/* Add files in any order, then call evidence_settle() once, before any query. `tag` is that of the
 * launch in the pairing. */
void evidence_add_record(struct evidence *evidence, const struct stored_record *stored,
                         int64_t tag);
void evidence_add_allocation(struct evidence *evidence, const struct allocation *allocation);
void evidence_settle(struct evidence *evidence);

/* The settled evidence of one cell, or of all if `cell` is NULL. Damaged files count as missing.
 * NULL if the folder cannot be read. */
struct evidence *evidence_read(const struct run_folder *folder, const struct campaign *campaign,
                               const struct campaign_cell *cell, struct error *error);

const struct pairing *evidence_pairing(const struct evidence *evidence);

/* Sentences that name records or allocations which were written and are gone. */
struct text_list evidence_losses(const struct evidence *evidence);

/* The reps that a cell is known to have begun, even if their records are gone. */
int evidence_reps_reached(const struct evidence *evidence, size_t cell);

struct cell_progress {
    int done;      /* reps that count */
    int planned;   /* under `reps: auto`, the cap unless the cell was allowed to stop earlier */
    bool complete; /* it has its planned reps, and no record of it was edited */
    /* With all its planned reps, why it needs no more. Otherwise why its latest allocation stopped,
     * or STOP_UNKNOWN. */
    enum stop_reason reason;
};

/* What the reps that count have settled, under `reps: auto`. */
struct settled {
    bool verdicts;   /* all that evenarm 0.1.0 waited for */
    bool everything; /* the whole stopping rule, with its gates */
};

struct cell_progress evidence_progress(const struct evidence *evidence, size_t cell,
                                       struct settled settled);

#endif
