#include "harness/run/session.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <stdlib.h>
#include <string.h>

bool identity_check_sha256(const struct campaign_arm *arm, const struct record *record,
                           struct error *why)
{
    bool matches = !arm->sha256 || strcmp(arm->sha256, record->identity) == 0;
    for (size_t i = 0; !matches && i < record->file_count; i++)
        matches = strcmp(arm->sha256, record->files[i].sha256) == 0;
    return matches ||
           error_set(why, STATUS_INCOMPLETE, "its identity is %s, but the campaign pins sha256 %s",
                     record->identity, arm->sha256);
}

/* Returns the hash seen earlier for this arm and name, if it differs from `hash`; else NULL. With
 * `learn`, remembers the hash of a new name. */
static const char *conflict(struct identity_check *check, size_t arm, char kind, const char *name,
                            const char *hash, bool learn)
{
    SCOPED_FREE char *key = string_format("%zu %c %s", arm, kind, name);
    size_t index = string_map_find(&check->keys, key);
    const char *seen = index == STRING_MAP_NONE ? NULL : check->hashes[index];
    if (!seen && learn) {
        index = string_map_add(&check->keys, key);
        ARRAY_RESERVE(check->hashes, check->capacity, index + 1);
        check->hashes[index] = arena_strdup(&check->keys.arena, hash);
    }
    return seen && strcmp(seen, hash) != 0 ? seen : NULL;
}

static bool compare(struct identity_check *check, const struct campaign *campaign,
                    const struct campaign_arm *arm, const struct record *record, bool learn,
                    struct error *why)
{
    size_t index = (size_t)(arm - campaign->arms);
    /* A set-up step may well build a program afresh for each cell, under one name. */
    for (size_t i = 0; !arm->steps.setup.count && i < record->file_count; i++) {
        const struct record_file *file = &record->files[i];
        const char *earlier = conflict(check, index, 'f', file->path, file->sha256, learn);
        if (earlier)
            return error_set(why, STATUS_INCOMPLETE,
                             "its identity changed: %s had SHA-256 %.12s in earlier launches and "
                             "now has %.12s; put it back, or measure into a new folder",
                             file->path, earlier, file->sha256);
    }
    const char *earlier = conflict(check, index, 'c', record->cell, record->identity, learn);
    return !earlier || error_set(why, STATUS_INCOMPLETE,
                                 "its identity changed from %.12s in earlier launches to %.12s: it "
                                 "ran or loaded other files",
                                 earlier, record->identity);
}

bool identity_check_admit(struct identity_check *check, const struct campaign *campaign,
                          const struct record *record, struct error *why)
{
    const struct campaign_arm *arm = campaign_find_arm(campaign, record->arm);
    if (!arm || !record->identity)
        return true;
    return identity_check_sha256(arm, record, why) &&
           compare(check, campaign, arm, record, false, why) &&
           compare(check, campaign, arm, record, true, why);
}

void identity_check_release(struct identity_check *check)
{
    free(check->hashes);
    string_map_release(&check->keys);
}

bool identity_check_has_identical_arms(const struct campaign *campaign,
                                       const struct record *records)
{
    for (size_t i = 0; !campaign->allow_equal_arms && i < campaign->arm_count; i++)
        for (size_t j = 0; j < i; j++)
            if (!campaign->arms[i].null_control && !campaign->arms[j].null_control &&
                records[i].identity && records[j].identity &&
                strcmp(records[i].identity, records[j].identity) == 0 &&
                strcmp(records[i].invocation, records[j].invocation) == 0)
                return true;
    return false;
}
