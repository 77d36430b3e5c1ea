#include "collator/store/sql.h"
#include "schemas/util/alloc.h"
#include "schemas/util/json.h"

#include <string.h>

const char *const standing_names[] = {"counted", "incomplete", "passed over", "withdrawn", NULL};

char *run_rows_settings_text(const struct dataset_setting *settings, size_t count)
{
    json_auto_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, settings[i].name, json_text_or_null(settings[i].text));
    return json_dumps(object, JSON_COMPACT);
}

static char *list_to_json_text(struct text_list list)
{
    if (list.count == 0)
        return NULL;
    json_auto_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, json_text_or_null(list.items[i]));
    return json_dumps(array, JSON_COMPACT);
}

int64_t run_rows_find(struct store *store, const char *run)
{
    return sql_integer(store,
                       SQL_START(store, "SELECT id FROM stored_run WHERE run = ?", sql_text(run)));
}

static const struct sql_table arm_table = {"SELECT * FROM stored_arm WHERE run_id = ? ORDER BY arm",
                                           "DELETE FROM stored_arm WHERE run_id = ?",
                                           "INSERT INTO stored_arm VALUES (?, ?, ?, ?, ?)"};

static void put_arms(struct sql_rows *rows, int64_t run, const void *source)
{
    const struct dataset *outline = source;
    for (size_t i = 0; i < outline->arm_count; i++) {
        const struct dataset_arm *arm = &outline->arms[i];
        SQL_ROWS_PUT(rows, sql_int(run), sql_size(i), sql_text(arm->name),
                     arm->baseline == DATASET_NONE ? sql_text(NULL) : sql_size(arm->baseline),
                     sql_int(arm->is_null));
    }
}

static const struct sql_table cell_table = {
    "SELECT * FROM stored_cell WHERE run_id = ? ORDER BY cell",
    "DELETE FROM stored_cell WHERE run_id = ?", "INSERT INTO stored_cell VALUES (?, ?, ?, ?, ?)"};

static void put_cells(struct sql_rows *rows, int64_t run, const void *source)
{
    const struct dataset *outline = source;
    for (size_t i = 0; i < outline->cell_count; i++) {
        const struct dataset_cell *cell = &outline->cells[i];
        SCOPED_FREE char *variables = run_rows_settings_text(cell->variables, cell->variable_count);
        SQL_ROWS_PUT(rows, sql_int(run), sql_size(i), sql_text(cell->name), sql_size(cell->planned),
                     sql_text(variables));
    }
}

/* Stored launches refer to arms and cells by index, so each index must keep its name. */
static void check_names_kept(const struct run_rows *rows, const struct dataset *outline)
{
    struct store *store = rows->store;
    sqlite3_stmt *row = SQL_START(store,
                                  "SELECT 1, arm, name FROM stored_arm WHERE run_id = ?1 UNION ALL "
                                  "SELECT 0, cell, name FROM stored_cell WHERE run_id = ?1",
                                  sql_int(rows->id));
    while (sql_row(store, row)) {
        bool is_arm = sqlite3_column_int(row, 0) != 0;
        size_t index = (size_t)sqlite3_column_int64(row, 1);
        const char *name = sql_column_or_empty(row, 2);
        if (index < (is_arm ? outline->arm_count : outline->cell_count) &&
            strcmp(name, is_arm ? outline->arms[index].name : outline->cells[index].name) == 0)
            continue;
        store->failed = true;
        error_format(&store->error, STATUS_BAD_INPUT,
                     "%s holds this run with the %s \"%s\", which its campaign no longer has in "
                     "that place; restore the campaign, or name another database with --db",
                     store->name, is_arm ? "arm" : "cell", name);
    }
}

static void read_metrics(struct run_rows *rows)
{
    struct store *store = rows->store;
    sqlite3_stmt *row =
        SQL_START(store, "SELECT metric, name FROM stored_metric WHERE run_id = ? ORDER BY metric",
                  sql_int(rows->id));
    while (sql_row(store, row)) {
        size_t index = string_map_add(&rows->metrics, sql_column_or_empty(row, 1));
        if ((int64_t)index != sqlite3_column_int64(row, 0))
            sql_fail_damaged(store);
    }
}

/* If the last launches were deleted by hand, new ones get their ids, and must not get their values.
 */
static void remove_orphans(struct store *store)
{
    sql_script(store, "DELETE FROM stored_value WHERE launch_id > (SELECT coalesce(max(id), 0) "
                      "FROM stored_launch);"
                      "DELETE FROM stored_heap WHERE launch_id > (SELECT coalesce(max(id), 0) "
                      "FROM stored_launch);"
                      "DELETE FROM stored_profile WHERE launch_id > (SELECT coalesce(max(id), 0) "
                      "FROM stored_launch);"
                      "DELETE FROM stored_rank WHERE launch_id > (SELECT coalesce(max(id), 0) FROM "
                      "stored_launch)");
}

struct run_rows run_rows_open(struct store *store, const struct dataset *outline,
                              const char *version, const char *origin, const char *campaign_text)
{
    SQL_RUN(
        store,
        "INSERT INTO stored_run (run, campaign, started, paired, version, origin, campaign_text)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run) DO UPDATE"
        " SET (campaign, started, paired, campaign_text) = (?2, ?3, ?4, ?7)"
        " WHERE (campaign, started, paired, campaign_text) IS NOT (?2, ?3, ?4, ?7)",
        sql_text(outline->run), sql_text(outline->name), sql_text(outline->started),
        sql_int(outline->paired), sql_text(version), sql_text(origin), sql_text(campaign_text));
    struct run_rows rows = {.store = store, .id = run_rows_find(store, outline->run)};
    remove_orphans(store);
    check_names_kept(&rows, outline);
    sql_rows_set(store, &arm_table, rows.id, put_arms, outline);
    sql_rows_set(store, &cell_table, rows.id, put_cells, outline);
    read_metrics(&rows);
    return rows;
}

void run_rows_close(struct run_rows *rows)
{
    string_map_release(&rows->metrics);
    string_map_release(&rows->identities);
}

size_t run_rows_add_metric(struct run_rows *rows, const char *name, const char *reduction)
{
    size_t known = rows->metrics.count;
    size_t index = string_map_add(&rows->metrics, name);
    if (index == known)
        SQL_RUN(rows->store, "INSERT INTO stored_metric VALUES (?, ?, ?, ?)", sql_int(rows->id),
                sql_size(index), sql_text(name), sql_text(reduction));
    return index;
}

void run_rows_add_allocation(struct run_rows *rows, const char *id, const char *document)
{
    SQL_RUN(rows->store,
            "INSERT INTO stored_allocation VALUES (?, ?, ?) ON CONFLICT (run_id, allocation)"
            " DO UPDATE SET document = excluded.document WHERE document != excluded.document",
            sql_int(rows->id), sql_text(id), sql_text(document));
}

static struct sql_value value_of(const struct metric *metric)
{
    return metric->is_integer ? sql_int(metric->integer) : sql_real(metric->real);
}

/* Values are most of the rows, and each statement has an overhead, so ten are inserted at a
 * time. */
static void add_values(struct run_rows *rows, int64_t launch, const struct metrics *metrics)
{
    enum {
        BATCH = 10
    };
    static const char batch[] = "INSERT OR FAIL INTO stored_value VALUES (?1,?,?), (?1,?,?),"
                                " (?1,?,?), (?1,?,?), (?1,?,?), (?1,?,?), (?1,?,?), (?1,?,?),"
                                " (?1,?,?), (?1,?,?)";
    static const char single[] = "INSERT INTO stored_value VALUES (?, ?, ?)";
    struct sql_value values[1 + 2 * BATCH] = {sql_int(launch)};
    for (size_t done = 0; done < metrics->count;) {
        size_t count = metrics->count - done >= BATCH ? BATCH : 1;
        for (size_t i = 0; i < count; i++) {
            const struct metric *metric = &metrics->items[done++];
            const char *reduction = metric->reduction ? reduction_names[metric->reduction] : NULL;
            values[1 + 2 * i] = sql_size(run_rows_add_metric(rows, metric->name, reduction));
            values[2 + 2 * i] = value_of(metric);
        }
        (void)sql_row(rows->store,
                      sql_start(rows->store, count == 1 ? single : batch, values, 1 + 2 * count));
    }
}

static bool restore_values(struct run_rows *rows, int64_t launch, const struct metrics *metrics)
{
    struct store *store = rows->store;
    sqlite3_stmt *row = SQL_START(
        store, "SELECT value, metric FROM stored_value WHERE launch_id = ?", sql_int(launch));
    size_t count = 0;
    bool same = true;
    for (; sql_row(store, row); count++) {
        size_t index = (size_t)sqlite3_column_int64(row, 1);
        const struct metric *metric =
            index < rows->metrics.count ? metrics_find(metrics, rows->metrics.texts[index]) : NULL;
        same &= metric && sql_row_equals(row, SQL_VALUES(value_of(metric)));
    }
    if (same && count == metrics->count)
        return false;
    SQL_RUN(store, "DELETE FROM stored_value WHERE launch_id = ?", sql_int(launch));
    add_values(rows, launch, metrics);
    return true;
}

static const struct sql_table rank_table = {
    "SELECT * FROM stored_rank WHERE launch_id = ? ORDER BY rank",
    "DELETE FROM stored_rank WHERE launch_id = ?",
    "INSERT OR IGNORE INTO stored_rank VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};

static void put_ranks(struct sql_rows *rows, int64_t launch, const void *source)
{
    const struct record *record = source;
    for (size_t i = 0; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        SQL_ROWS_PUT(rows, sql_int(launch), sql_int(rank->rank), sql_text(rank->host),
                     sql_text(rank->requested), sql_text(rank->affinity),
                     sql_real(rank->wall_seconds), sql_real(rank->user_seconds),
                     sql_real(rank->system_seconds), sql_int(rank->peak_rss_bytes),
                     sql_int_or_null(rank->heap_peak_bytes));
    }
}

/* The first launch of each identity gives its files. */
static void set_files(struct run_rows *rows, size_t arm, const struct record *record)
{
    if (!record->identity)
        return;
    SCOPED_FREE char *key = string_format("%zu %s", arm, record->identity);
    size_t known = rows->identities.count;
    if (string_map_add(&rows->identities, key) < known)
        return;
    for (size_t i = 0; i < record->file_count; i++) {
        const struct record_file *file = &record->files[i];
        SQL_RUN(rows->store,
                "INSERT INTO stored_file VALUES (?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (run_id, arm, identity, ordinal) DO UPDATE"
                " SET (path, sha256, md5) = (?5, ?6, ?7)"
                " WHERE (path, sha256, md5) IS NOT (?5, ?6, ?7)",
                sql_int(rows->id), sql_size(arm), sql_text(record->identity), sql_size(i),
                sql_text(file->path), sql_text(file->sha256), sql_text(file->md5));
    }
}

static size_t count_hosts(const struct record *record)
{
    if (record->per_rank_count < 2)
        return record->per_rank_count;
    SCOPED(string_map_release) struct string_map hosts = {0};
    for (size_t i = 0; i < record->per_rank_count; i++)
        if (record->per_rank[i].host)
            string_map_add(&hosts, record->per_rank[i].host);
    return hosts.count;
}

static const struct sql_table launch_table = {
    "SELECT * FROM stored_launch WHERE id = ?", "DELETE FROM stored_launch WHERE id = ?",
    "INSERT INTO stored_launch VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
    " ?, ?, ?, ?, ?, ?, ?, ?, ?)"};

struct launch_source {
    int64_t run;
    struct launch_row row;
    const struct record *record;
};

/* An `id` of 0 lets SQLite choose one. */
static void put_launch(struct sql_rows *rows, int64_t id, const void *source)
{
    const struct launch_source *launch = source;
    const struct record *record = launch->record;
    struct launch_row row = launch->row;
    SCOPED_FREE char *command = list_to_json_text(record->command);
    SCOPED_FREE char *warnings = list_to_json_text(record->warnings);
    /* Launches of one program that load different libraries are not run alike. */
    SCOPED_FREE char *invocation =
        record->invocation && record->loaded_hash
            ? string_format("%s %s", record->invocation, record->loaded_hash)
            : NULL;
    size_t hosts = count_hosts(record);
    bool peak_reset = false;
    for (size_t i = 0; i < record->per_rank_count; i++)
        peak_reset |= record->per_rank[i].peak_reset;
    SQL_ROWS_PUT(rows, id ? sql_int(id) : sql_text(NULL), sql_int(launch->run), sql_text(row.name),
                 sql_int(row.fingerprint), sql_text(standing_names[row.standing]),
                 sql_size(row.cell), sql_size(row.arm), sql_int(record->rep),
                 sql_int(record->position), sql_text(record->allocation), sql_text(record->started),
                 sql_text(launch_status_names[record->status]), sql_text(record->cause),
                 sql_text(record->log), sql_text(command),
                 sql_text(invocation ? invocation : record->invocation), sql_text(record->commit),
                 sql_text(record->identity), sql_int(record->pinned), sql_int(record->overlap),
                 sql_int(record->oversubscribed), sql_int(peak_reset),
                 sql_size(record->per_rank_count), sql_size(hosts), sql_text(record->config),
                 sql_text(warnings));
}

int64_t run_rows_add_launch(struct run_rows *rows, struct launch_row row,
                            const struct record *record)
{
    struct store *store = rows->store;
    put_launch(&(struct sql_rows){.store = store, .insert = launch_table.insert}, 0,
               &(struct launch_source){rows->id, row, record});
    int64_t launch = sqlite3_last_insert_rowid(store->database);
    add_values(rows, launch, &record->metrics);
    put_ranks(&(struct sql_rows){.store = store, .insert = rank_table.insert}, launch, record);
    if (record->heap.attempted)
        heap_rows_set(store, launch, &record->heap);
    if (record->profile.attempted)
        profile_rows_set(store, launch, &record->profile);
    set_files(rows, row.arm, record);
    return launch;
}

bool run_rows_restore_launch(struct run_rows *rows, int64_t id, struct launch_row row,
                             const struct record *record)
{
    bool changed = sql_rows_set(rows->store, &launch_table, id, put_launch,
                                &(struct launch_source){rows->id, row, record});
    changed |= restore_values(rows, id, &record->metrics);
    changed |= sql_rows_set(rows->store, &rank_table, id, put_ranks, record);
    changed |= heap_rows_set(rows->store, id, &record->heap);
    changed |= profile_rows_set(rows->store, id, &record->profile);
    set_files(rows, row.arm, record);
    return changed;
}
