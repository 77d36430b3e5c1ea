#include "harness/run/session.h"

#include "schemas/util/buffer.h"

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

/* The other hash that was seen under this name, or NULL. With `learn`, a new name is kept. */
static const char *conflict(struct identity_check *check, size_t arm, char kind, const char *name,
                            const char *hash, bool learn)
{
    struct buffer key = {0};
    buffer_printf(&key, "%zu %c %s", arm, kind, name);
    const char *seen = json_string_value(json_object_get(check->seen, buffer_text(&key)));
    if (!seen && learn && !key.failed)
        json_object_set_new_nocheck(check->seen, key.data, json_string(hash));
    buffer_release(&key);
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
    if (!check->seen)
        check->seen = json_object();
    return identity_check_sha256(arm, record, why) &&
           compare(check, campaign, arm, record, false, why) &&
           compare(check, campaign, arm, record, true, why);
}

void identity_check_release(struct identity_check *check)
{
    json_decref(check->seen);
    check->seen = NULL;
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
