/* Decides which launches count. Resume, status and the collator all use this rule.
 *
 * The unit is a rep, or under PAIRING_BLOCK a rep and its order-flipped partner. An attempt is what
 * one allocation recorded of a unit. Launches of different attempts are never paired: a unit is
 * represented by its earliest attempt that is REP_DONE, or else by the latest of those with the
 * best state. Other attempts are passed over. Running again redoes every unit that is not
 * REP_DONE. */
#ifndef EVENARM_SCHEMAS_RUN_PAIRING_H
#define EVENARM_SCHEMAS_RUN_PAIRING_H

#include "schemas/run/run_folder.h"

/* From worst to best. Both reps of a block have the same state. */
enum rep_state {
    REP_MISSING,   /* no record */
    REP_PARTIAL,   /* cut short, with no launch at fault */
    REP_FAILED,    /* a launch failed or was refused, or it was cut short after a timeout */
    REP_TIMED_OUT, /* every launch is there, and some timed out: good for bounds only */
    REP_DONE,
};

struct pairing_launch {
    size_t cell; /* indices in the campaign */
    size_t arm;
    int rep;
    enum launch_status status;
    const char *allocation; /* copied */
    int64_t tag;            /* the caller's, such as a row number */
};

struct pairing;

/* `campaign` must outlive the pairing. Free with pairing_destroy(). */
struct pairing *pairing_create(const struct campaign *campaign);
void pairing_destroy(struct pairing *pairing);

/* Add launches in any order, then call pairing_settle() before any query; this may be repeated.
 * Launches outside the campaign, and duplicates, are ignored. */
void pairing_add(struct pairing *pairing, struct pairing_launch launch);
void pairing_settle(struct pairing *pairing);

/* Creates a settled pairing from the records of one cell, or of all if `cell` is NULL. Damaged
 * records count as missing. NULL if the folder cannot be read. */
struct pairing *pairing_read(const struct run_folder *folder, const struct campaign_cell *cell,
                             struct error *error);

enum rep_state pairing_state(const struct pairing *pairing, size_t cell, int rep);

/* The arm's launch in the attempt that represents the rep, whatever its state; or NULL. */
const struct pairing_launch *pairing_find(const struct pairing *pairing, size_t cell, int rep,
                                          size_t arm);

struct pairing_tally {
    int done; /* reps in each state */
    int timed_out;
    int failed;
    int partial;
    int extent;                  /* one more than the last rep that is not REP_MISSING */
    size_t passed_over;          /* launches of other attempts */
    size_t passed_over_failures; /* those of them that were not ok */
    size_t passed_over_done;     /* those of them whose attempt was REP_DONE too */
};
struct pairing_tally pairing_tally(const struct pairing *pairing, size_t cell);

#endif
