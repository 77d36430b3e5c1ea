/* Copies a run folder into the store. The folder is authoritative: each record is read and hashed
 * every time, and parsed only if no row has that name and hash. */
#include "collator/data/builder.h"
#include "collator/data/report.h"
#include "collator/store/sql.h"
#include "schemas/run/pairing.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>

#define ALLOCATION_MAX_BYTES (16 * MEBIBYTE)

/* A row whose record is in the folder. */
struct present {
    int64_t id;
    size_t cell;
    size_t arm;
    int rep;
    enum standing standing; /* as stored */
};

struct ingest {
    struct run_rows rows;
    const struct run_folder *folder;
    const struct campaign *campaign;
    struct report *report;
    struct pairing *pairing;
    struct present *present;
    size_t present_count;
    size_t present_capacity;
    struct string_map warnings; /* those already reported */
    char *first_busy;           /* the first warning of load, and how many there were */
    size_t busy_count;
};

/* Leaves out a damaged file with a warning. Any other failure to read a file ends the ingest. */
static void note_damage(struct ingest *ingest, const char *topic, const struct error *why)
{
    if (why->status == STATUS_BAD_INPUT)
        report_add_finding(ingest->report, FINDING_WARNING, topic, "left out: %s", why->message);
    else
        sql_fail_memory(ingest->rows.store);
}

static void note_warning(struct ingest *ingest, const char *topic, const char *text)
{
    if (!text || string_map_find(&ingest->warnings, text) != STRING_MAP_NONE)
        return;
    string_map_add(&ingest->warnings, text);
    report_add_finding(ingest->report, FINDING_WARNING, topic, "%s", text);
}

enum machine_warning_kind {
    MACHINE_WARNING_BUSY,  /* its figures differ in each allocation, so only the first is shown */
    MACHINE_WARNING_OTHER, /* each distinct text is shown once */
};

/* An allocation file holds a warning as text alone, so its kind is recovered from its prefix. */
static enum machine_warning_kind machine_warning_kind(const char *text)
{
    bool is_busy = strncmp(text, ALLOCATION_BUSY, strlen(ALLOCATION_BUSY)) == 0;
    return is_busy ? MACHINE_WARNING_BUSY : MACHINE_WARNING_OTHER;
}

static void note_machine(struct ingest *ingest, enum machine_warning_kind kind, const char *text)
{
    if (kind == MACHINE_WARNING_OTHER)
        note_warning(ingest, "machine", text);
    else if (ingest->busy_count++ == 0)
        ingest->first_busy = xstrdup(text);
}

static void note_load(struct ingest *ingest)
{
    if (ingest->busy_count < 2)
        note_warning(ingest, "machine", ingest->first_busy);
    else
        report_add_finding(ingest->report, FINDING_WARNING, "machine",
                           "%s (the first of %zu busy allocations)", ingest->first_busy,
                           ingest->busy_count);
}

static void add_present(struct ingest *ingest, struct present present, enum launch_status status,
                        const char *allocation)
{
    struct pairing_launch launch = {present.cell, present.arm, present.rep,
                                    status,       allocation,  present.id};
    pairing_add(ingest->pairing, launch);
    ARRAY_PUSH(ingest->present, ingest->present_count, ingest->present_capacity, present);
}

static bool take_known(struct ingest *ingest, struct launch_row key)
{
    struct store *store = ingest->rows.store;
    sqlite3_stmt *row =
        SQL_START(store,
                  "SELECT id, cell, arm, rep, standing, status, allocation FROM stored_launch"
                  " WHERE run_id = ? AND record = ? AND fingerprint = ?",
                  sql_int(ingest->rows.id), sql_text(key.name), sql_int(key.fingerprint));
    if (!sql_row(store, row))
        return false;
    struct present present = {.id = sqlite3_column_int64(row, 0),
                              .cell = (size_t)sqlite3_column_int64(row, 1),
                              .arm = (size_t)sqlite3_column_int64(row, 2),
                              .rep = sqlite3_column_int(row, 3),
                              .standing = sql_column_word(row, 4, standing_names)};
    if (present.cell >= ingest->campaign->cell_count ||
        present.arm >= ingest->campaign->arm_count || present.rep < 0)
        sql_fail_damaged(store);
    else
        add_present(ingest, present, sql_column_word(row, 5, launch_status_names),
                    sql_column_or_empty(row, 6));
    sqlite3_reset(row);
    return true;
}

static void add_record(struct ingest *ingest, struct launch_row row, const struct record *record)
{
    const struct campaign *frozen = ingest->folder->campaign;
    row.cell = (size_t)(campaign_find_cell(frozen, record->cell) - frozen->cells);
    row.arm = (size_t)(campaign_find_arm(frozen, record->arm) - frozen->arms);
    /* A provisional standing. It is nearly always right, so settle_standings() updates few rows. */
    row.standing = record->status == LAUNCH_OK ? STANDING_COUNTED : STANDING_INCOMPLETE;
    int64_t id = run_rows_add_launch(&ingest->rows, row, record);
    add_present(ingest, (struct present){id, row.cell, row.arm, record->rep, row.standing},
                record->status, record->allocation);
}

static bool ingest_record(struct ingest *ingest, const char *path, struct error *why)
{
    size_t size = 0;
    SCOPED_FREE char *bytes = file_read(path, RECORD_MAX_BYTES, &size, why);
    if (!bytes)
        return false;
    struct launch_row row = {.name = basename(path),
                             .fingerprint = (int64_t)bytes_hash(bytes, size)};
    if (take_known(ingest, row))
        return true;
    size_t length = 0;
    SCOPED_FREE char *text = text_decode(bytes, size, path, &length, why);
    json_auto_t *document = text ? json_read_text(text, length, path, why) : NULL;
    SCOPED(arena_release) struct arena arena = {0};
    struct record record;
    if (!document || !record_from_json(document, path, &arena, &record, why) ||
        !run_folder_check_record(ingest->folder, &record, path, why))
        return false;
    add_record(ingest, row, &record);
    return true;
}

static bool ingest_allocation(struct ingest *ingest, const char *path, struct error *why)
{
    json_auto_t *document = json_read_file(path, ALLOCATION_MAX_BYTES, why);
    SCOPED(arena_release) struct arena arena = {0};
    struct allocation allocation;
    if (!document || !allocation_from_json(document, path, &arena, &allocation, why))
        return false;
    if (strcmp(allocation.run, ingest->folder->id) != 0)
        return error_set(why, STATUS_BAD_INPUT, "%s: it is of another run", path);
    SCOPED_FREE char *text = json_dumps(document, JSON_COMPACT);
    run_rows_add_allocation(&ingest->rows, allocation.id, text);
    for (size_t i = 0; i < allocation.warnings.count; i++)
        note_machine(ingest, machine_warning_kind(allocation.warnings.items[i]),
                     allocation.warnings.items[i]);
    return true;
}

static enum standing standing_of(const struct pairing *pairing, const struct present *present)
{
    const struct pairing_launch *chosen =
        pairing_find(pairing, present->cell, present->rep, present->arm);
    if (!chosen || chosen->tag != present->id)
        return STANDING_PASSED_OVER;
    return pairing_state(pairing, present->cell, present->rep) == REP_DONE ? STANDING_COUNTED
                                                                           : STANDING_INCOMPLETE;
}

static void set_standing(struct store *store, int64_t id, enum standing standing)
{
    SQL_RUN(store, "UPDATE stored_launch SET standing = ? WHERE id = ?",
            sql_text(standing_names[standing]), sql_int(id));
}

static int compare_ids(const void *first, const void *second)
{
    int64_t left = ((const struct present *)first)->id;
    int64_t right = ((const struct present *)second)->id;
    return (left > right) - (left < right);
}

static void settle_standings(struct ingest *ingest)
{
    struct store *store = ingest->rows.store;
    pairing_settle(ingest->pairing);
    for (size_t i = 0; i < ingest->present_count && !store->failed; i++) {
        enum standing standing = standing_of(ingest->pairing, &ingest->present[i]);
        if (standing != ingest->present[i].standing)
            set_standing(store, ingest->present[i].id, standing);
    }
    size_t count = ingest->present_count;
    if (count)
        qsort(ingest->present, count, sizeof *ingest->present, compare_ids);
    sqlite3_stmt *row =
        SQL_START(store, "SELECT id FROM stored_launch WHERE run_id = ?", sql_int(ingest->rows.id));
    while (sql_row(store, row)) {
        struct present key = {.id = sqlite3_column_int64(row, 0)};
        if (!count || !bsearch(&key, ingest->present, count, sizeof key, compare_ids))
            set_standing(store, key.id, STANDING_WITHDRAWN);
    }
}

static void note_record_warnings(struct ingest *ingest)
{
    struct store *store = ingest->rows.store;
    sqlite3_stmt *row = SQL_START(store,
                                  "SELECT DISTINCT warnings FROM stored_launch WHERE run_id = ? AND"
                                  " warnings IS NOT NULL AND standing IN ('counted', 'incomplete')",
                                  sql_int(ingest->rows.id));
    while (sql_row(store, row)) {
        json_auto_t *warnings = json_loads(sql_column_or_empty(row, 0), 0, NULL);
        for (size_t i = 0; i < json_array_size(warnings); i++)
            note_warning(ingest, "launch", json_string_value(json_array_get(warnings, i)));
    }
}

/* Warns of failures in attempts that were redone, so that rerunning does not hide a flaky
 * program. */
static void note_redone_failures(struct ingest *ingest)
{
    size_t failures = 0;
    for (size_t cell = 0; cell < ingest->campaign->cell_count; cell++)
        failures += pairing_tally(ingest->pairing, cell).passed_over_failures;
    if (failures)
        report_add_finding(ingest->report, FINDING_WARNING, "redone",
                           "%zu launch%s failed or timed out in earlier "
                           "attempts, which are passed over",
                           failures, failures == 1 ? "" : "es");
}

static bool ingest_files(struct ingest *ingest, struct error *error)
{
    struct store *store = ingest->rows.store;
    SCOPED(arena_release) struct arena arena = {0};
    struct text_list records = {0};
    struct text_list allocations = {0};
    struct error why;
    bool ok = run_folder_list_records(ingest->folder, &arena, &records, error) &&
              run_folder_list_allocations(ingest->folder, &arena, &allocations, error);
    for (size_t i = 0; ok && !store->failed && i < records.count; i++)
        if (!ingest_record(ingest, records.items[i], &why))
            note_damage(ingest, "record", &why);
    for (size_t i = 0; ok && !store->failed && i < allocations.count; i++)
        if (!ingest_allocation(ingest, allocations.items[i], &why))
            note_damage(ingest, "allocation", &why);
    return ok;
}

bool store_ingest(struct store *store, const struct run_folder *folder,
                  const struct campaign *campaign, struct report *report, struct error *error)
{
    struct dataset *outline = dataset_outline(campaign, folder->id, folder->created);
    store_begin(store);
    struct ingest ingest = {
        .rows = run_rows_open(store, outline, folder->version, folder->origin, campaign->text),
        .folder = folder,
        .campaign = campaign,
        .report = report,
        .pairing = pairing_create(campaign)};
    dataset_destroy(outline);
    bool ok = ingest_files(&ingest, error);
    if (ok && !store->failed)
        settle_standings(&ingest);
    if (ok && !store->failed) {
        note_load(&ingest);
        note_record_warnings(&ingest);
        note_redone_failures(&ingest);
    }
    run_rows_close(&ingest.rows);
    pairing_destroy(ingest.pairing);
    string_map_release(&ingest.warnings);
    free(ingest.first_busy);
    free(ingest.present);
    return store_end(store, ok, error);
}
