#include "harness/run/cell_progress.h"

#include <string.h>

struct stopping_replay {
    const struct campaign *campaign;
    const struct pairing *pairing;
    size_t cell;
    struct stopping *everything;
    struct stopping *verdicts;
};

static bool add_if_counted(void *context, const struct record *record, struct error *error)
{
    (void)error;
    const struct stopping_replay *replay = context;
    size_t arm =
        (size_t)(campaign_find_arm(replay->campaign, record->arm) - replay->campaign->arms);
    if (pairing_state(replay->pairing, replay->cell, record->rep) != REP_DONE)
        return true;
    const struct pairing_launch *counted =
        pairing_find(replay->pairing, replay->cell, record->rep, arm);
    if (strcmp(counted->allocation, record->allocation) != 0)
        return true;
    stopping_add(replay->everything, arm, record);
    stopping_add(replay->verdicts, arm, record);
    return true;
}

bool run_cell_progress(const struct run_folder *folder, const struct evidence *evidence,
                       size_t cell, struct stopping *stopping, struct cell_progress *progress,
                       struct error *error)
{
    const struct campaign *campaign = folder->campaign;
    struct settled settled = {0};
    bool ok = true;
    if (stopping) {
        struct stopping_replay replay = {campaign, evidence_pairing(evidence), cell, stopping,
                                         stopping_create(campaign)};
        struct record_visitor visitor = {.record = add_if_counted, .context = &replay};
        ok = run_folder_visit_records(folder, &campaign->cells[cell], visitor, error);
        settled = (struct settled){stopping_reached(replay.verdicts), stopping_reached(stopping)};
        stopping_destroy(replay.verdicts);
    }
    *progress = evidence_progress(evidence, cell, settled);
    return ok;
}
