/* Copies a run folder into the store. The records outrank the database: each is read every time,
 * and a stored row that differs from its record is written again. */
#include "collator/data/builder.h"
#include "collator/data/report.h"
#include "collator/store/sql.h"
#include "schemas/run/evidence.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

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
    struct evidence *evidence; /* the report's */
    size_t restored;           /* launches whose rows differed from their records */
    size_t beyond_plan;        /* records of reps that the campaign no longer has */
    bool has_unchecked;        /* a record has no checksum */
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

static void note_machine(struct ingest *ingest, enum warning_kind kind, const char *text)
{
    if (kind != WARNING_BUSY)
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

/* Returns the id of the record's row, which is added if need be, and sets its standing in `row`. */
static int64_t store_record(struct ingest *ingest, struct launch_row *row,
                            const struct record *record)
{
    struct store *store = ingest->rows.store;
    sqlite3_stmt *known =
        SQL_START(store,
                  "SELECT id, standing FROM stored_launch"
                  " WHERE run_id = ? AND record = ? AND fingerprint = ?",
                  sql_int(ingest->rows.id), sql_text(row->name), sql_int(row->fingerprint));
    if (!sql_row(store, known)) {
        /* Provisional. It is nearly always right, so settle_standings() updates few rows. */
        row->standing = record->status == LAUNCH_OK ? STANDING_COUNTED : STANDING_INCOMPLETE;
        return run_rows_add_launch(&ingest->rows, *row, record);
    }
    int64_t id = sqlite3_column_int64(known, 0);
    row->standing = sql_column_word(known, 1, standing_names);
    sqlite3_reset(known);
    ingest->restored += run_rows_restore_launch(&ingest->rows, id, *row, record);
    return id;
}

static bool ingest_record(struct ingest *ingest, const char *path, struct error *why)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct stored_record stored;
    if (!run_folder_read_record(ingest->folder, path, &arena, &stored, why)) {
        ingest->beyond_plan += stored.beyond_plan;
        return false;
    }
    struct launch_row row = {.name = basename(path),
                             .fingerprint = (int64_t)stored.file.fingerprint,
                             .cell = stored.cell,
                             .arm = stored.arm};
    if (stored.edited)
        report_add_finding(ingest->report, FINDING_INCOMPLETE, REPORT_TOPIC_EDITED,
                           "records/%s was edited after it was written; restore it, or delete it "
                           "and run again",
                           row.name);
    ingest->has_unchecked |= !stored.edited && stored.file.state == CHECKSUM_ABSENT;
    int64_t id = store_record(ingest, &row, &stored.record);
    evidence_add_record(ingest->evidence, &stored, id);
    struct present present = {id, row.cell, row.arm, stored.record.rep, row.standing};
    ARRAY_PUSH(ingest->present, ingest->present_count, ingest->present_capacity, present);
    return true;
}

static bool ingest_allocation(struct ingest *ingest, const char *path, struct error *why)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct allocation allocation;
    json_auto_t *document =
        run_folder_read_allocation(ingest->folder, path, &arena, &allocation, why);
    if (!document)
        return false;
    SCOPED_FREE char *text = json_dumps(document, JSON_COMPACT);
    run_rows_add_allocation(&ingest->rows, allocation.id, text);
    evidence_add_allocation(ingest->evidence, &allocation);
    for (size_t i = 0; i < allocation.warnings.count; i++)
        note_machine(ingest, allocation_warning_kind(&allocation, i), allocation.warnings.items[i]);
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
    evidence_settle(ingest->evidence);
    const struct pairing *pairing = evidence_pairing(ingest->evidence);
    for (size_t i = 0; i < ingest->present_count && !store->failed; i++) {
        enum standing standing = standing_of(pairing, &ingest->present[i]);
        if (standing != ingest->present[i].standing)
            set_standing(store, ingest->present[i].id, standing);
    }
    size_t count = ingest->present_count;
    if (count)
        qsort(ingest->present, count, sizeof *ingest->present, compare_ids);
    sqlite3_stmt *row = SQL_START(
        store, "SELECT id FROM stored_launch WHERE run_id = ? AND standing != 'withdrawn'",
        sql_int(ingest->rows.id));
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

/* A record without a checksum can be held only against what the database saw of it first. */
static void note_changed_records(struct ingest *ingest)
{
    struct store *store = ingest->rows.store;
    if (!ingest->has_unchecked)
        return;
    sqlite3_stmt *row =
        SQL_START(store,
                  "SELECT record, allocation, standing, min(id) FROM stored_launch WHERE run_id = ?"
                  " GROUP BY record HAVING standing = 'withdrawn'",
                  sql_int(ingest->rows.id));
    while (sql_row(store, row))
        if (run_folder_predates_checksums(ingest->folder, sql_column_or_empty(row, 1)))
            report_add_finding(ingest->report, FINDING_WARNING, "record",
                               "records/%s was changed or removed after it was first collated",
                               sql_column_or_empty(row, 0));
}

static void note_disagreements(struct ingest *ingest)
{
    if (ingest->beyond_plan)
        report_add_finding(ingest->report, FINDING_INCOMPLETE, "campaign",
                           "the folder has %zu record%s of reps beyond the campaign's %d; if that "
                           "number was lowered, raise it again",
                           ingest->beyond_plan, text_plural(ingest->beyond_plan),
                           ingest->folder->campaign->reps);
    if (ingest->restored)
        report_add_finding(
            ingest->report, FINDING_WARNING, "database",
            "the database differed from %zu record%s, and was corrected from the folder",
            ingest->restored, text_plural(ingest->restored));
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
    report->evidence = evidence_create(folder, campaign);
    store_begin(store);
    struct ingest ingest = {
        .rows = run_rows_open(store, outline, folder->version, folder->origin, campaign->text),
        .folder = folder,
        .campaign = campaign,
        .report = report,
        .evidence = report->evidence};
    dataset_destroy(outline);
    bool ok = ingest_files(&ingest, error);
    if (ok && !store->failed)
        settle_standings(&ingest);
    if (ok && !store->failed) {
        note_load(&ingest);
        note_record_warnings(&ingest);
        note_changed_records(&ingest);
        note_disagreements(&ingest);
    }
    run_rows_close(&ingest.rows);
    string_map_release(&ingest.warnings);
    free(ingest.first_busy);
    free(ingest.present);
    return store_end(store, ok, error);
}
