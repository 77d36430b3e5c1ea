#include "harness/run/session.h"

#include "harness/measure/identity.h"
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

static bool has_namesake(struct record_files files, size_t index)
{
    for (size_t i = 0; i < files.count; i++)
        if (i != index &&
            strcmp(basename(files.items[i].path), basename(files.items[index].path)) == 0)
            return true;
    return false;
}

/* conflict() for a file beside the identity. Steps may make such a file afresh for each cell. */
static const char *file_conflict(struct identity_check *check, const struct campaign *campaign,
                                 const struct record *record, struct record_files files,
                                 size_t index, bool learn)
{
    const struct record_file *file = &files.items[index];
    if (!file->sha256)
        return NULL;
    const struct campaign_arm *arm = campaign_find_arm(campaign, record->arm);
    size_t arm_index = (size_t)(arm - campaign->arms);
    bool per_cell = arm->steps.setup.count || arm->steps.prepare.count;
    SCOPED_FREE char *by_path = string_format("%s\n%s", per_cell ? record->cell : "", file->path);
    const char *earlier = conflict(check, arm_index, 'p', by_path, file->sha256, learn);
    if (earlier || files.items != record->loaded.items || has_namesake(files, index))
        return earlier;
    /* Another search path leads to a library of the same name in another folder. */
    SCOPED_FREE char *by_name = string_format("%s\n%s", record->cell, basename(file->path));
    return conflict(check, arm_index, 'l', by_name, file->sha256, learn);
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
            return identity_changed("its identity", file->path, earlier, file->sha256, why);
    }
    for (size_t i = 0; i < record->loaded.count; i++) {
        const char *earlier = file_conflict(check, campaign, record, record->loaded, i, learn);
        if (earlier)
            return identity_changed("a file that it loads", record->loaded.items[i].path, earlier,
                                    record->loaded.items[i].sha256, why);
    }
    for (size_t i = 0; i < record->inputs.count; i++) {
        const char *earlier = file_conflict(check, campaign, record, record->inputs, i, learn);
        if (earlier)
            return identity_changed("its input", record->inputs.items[i].path, earlier,
                                    record->inputs.items[i].sha256, why);
    }
    if (record->inputs.count) {
        SCOPED_FREE char *count = string_format("%zu", record->inputs.count);
        const char *earlier = conflict(check, index, 'n', record->cell, count, learn);
        if (earlier)
            return error_set(why, STATUS_INCOMPLETE,
                             "its inputs were %s files in earlier launches and are now %s", earlier,
                             count);
    }
    for (size_t i = 0; learn && i < record->unlisted_inputs.count; i++)
        file_conflict(check, campaign, record, record->unlisted_inputs, i, true);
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

void identity_check_warn(struct identity_check *check, const struct campaign *campaign,
                         struct record *record, struct arena *arena)
{
    struct words warnings = {.list = record->warnings, .arena = arena};
    for (size_t i = 0; i < record->unlisted_inputs.count; i++)
        if (file_conflict(check, campaign, record, record->unlisted_inputs, i, false))
            words_add(&warnings,
                      "%s, which the command names, changed between launches, so they may have "
                      "done different work; list it under inputs to refuse that",
                      record->unlisted_inputs.items[i].path);
    record->warnings = warnings.list;
}

void identity_check_note_narrow(struct identity_check *check, const struct record *record)
{
    for (size_t i = 0; record->identity && i <= record->file_count; i++) {
        const char *hash = i < record->file_count ? record->files[i].sha256 : record->identity;
        SCOPED_FREE char *key = string_format("%s %c %s", record->arm,
                                              i < record->file_count ? 'f' : 'i', hash ? hash : "");
        string_map_add(&check->narrow, key);
    }
}

static bool is_narrow(const struct identity_check *check, const struct record *record, char kind,
                      const char *hash)
{
    SCOPED_FREE char *key = string_format("%s %c %s", record->arm, kind, hash);
    return string_map_find(&check->narrow, key) != STRING_MAP_NONE;
}

void identity_check_narrow(const struct identity_check *check, struct record *record,
                           struct arena *arena)
{
    if (!check->narrow.count || !record->identity || !record->loaded_hash)
        return;
    struct record_files kept = {arena_alloc(arena, record->file_count, sizeof *kept.items), 0};
    struct record_files loaded = {
        arena_alloc(arena, record->loaded.count + record->file_count, sizeof *loaded.items), 0};
    for (size_t i = 0; i < record->loaded.count; i++)
        loaded.items[loaded.count++] = record->loaded.items[i];
    for (size_t i = 0; i < record->file_count; i++) {
        bool is_known = is_narrow(check, record, 'f', record->files[i].sha256);
        if (!is_known && i == 0)
            return;
        struct record_files *list = is_known ? &kept : &loaded;
        list->items[list->count++] = record->files[i];
    }
    const char *identity = NULL;
    struct error ignored;
    if (!identity_combine(kept, arena, &identity, &ignored) ||
        !is_narrow(check, record, 'i', identity))
        return;
    record->identity = identity;
    record->files = kept.items;
    record->file_count = kept.count;
    record->loaded = loaded;
}

void identity_check_release(struct identity_check *check)
{
    string_map_release(&check->narrow);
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
                text_equal(records[i].loaded_hash, records[j].loaded_hash) &&
                strcmp(records[i].invocation, records[j].invocation) == 0)
                return true;
    return false;
}
