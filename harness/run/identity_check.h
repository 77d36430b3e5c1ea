/* Holds each arm to one identity while a run goes on, so that a swapped program is refused at its
 * first launch, and not after a night of measuring it. */
#ifndef EVENARM_HARNESS_RUN_IDENTITY_CHECK_H
#define EVENARM_HARNESS_RUN_IDENTITY_CHECK_H

#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"

/* Start from `{0}`. */
struct identity_check {
    json_t *seen; /* for each arm, its identity in each cell and the SHA-256 of each path */
};

/* False, with the reason, if the launch has another identity than its arm's pinned or earlier one.
 * Otherwise later launches are held to it. A record without an identity passes. */
bool identity_check_admit(struct identity_check *identity_check, const struct campaign *campaign,
                          const struct record *record, struct error *why);

/* The part of that which concerns the arm's `sha256`. It needs only the identity and the files. */
bool identity_check_check_pin(const struct campaign_arm *arm, const struct record *record,
                              struct error *why);

void identity_check_release(struct identity_check *identity_check);

/* Whether two of a rep's launches are the same in identity and invocation, though neither arm is a
 * null control. `records` has one for each arm, by the arm's index. */
bool identity_check_finds_twins(const struct campaign *campaign, const struct record *records);

#endif
