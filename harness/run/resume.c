/* What earlier allocations have already measured in a run folder. */
#include "harness/run/session.h"

#include <string.h>

bool resume_record_counts(const struct campaign *campaign, const struct pairing *pairing,
                          const struct record *record)
{
    size_t cell = (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells);
    size_t arm = (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms);
    const struct pairing_launch *launch = pairing_find(pairing, cell, record->rep, arm);
    return pairing_state(pairing, cell, record->rep) == REP_DONE && launch &&
           strcmp(launch->allocation, record->allocation) == 0;
}

bool session_record_counts(const struct session *session, const struct record *record)
{
    return resume_record_counts(session->campaign, session->earlier, record);
}

int session_reps_left(const struct session *session, size_t cell)
{
    if (cell < session->cells.first || cell >= session->cells.end)
        return 0;
    return session->campaign->reps - pairing_tally(session->earlier, cell).done;
}

/* Only reps that count bind an arm to its identity: a program may be fixed after a failure. */
static bool load_identity(void *context, const struct record *record, struct error *error)
{
    (void)error;
    struct session *session = context;
    struct error ignored;
    if (!session_record_counts(session, record))
        return true;
    identity_check_admit(&session->identity_check, session->campaign, record, &ignored);
    if (!record->loaded_hash)
        identity_check_note_narrow(&session->identity_check, record);
    return true;
}

bool session_load_earlier(struct session *session, struct error *error)
{
    const struct run_folder *folder = session->folder;
    const struct campaign_cell *only =
        session->options->cell ? &folder->campaign->cells[session->cells.first] : NULL;
    session->earlier = pairing_read(folder, only, error);
    return session->earlier &&
           run_folder_visit_records(
               folder, only, (struct record_visitor){.record = load_identity, .context = session},
               error);
}
