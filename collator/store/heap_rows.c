/* Writes and reads the rows of a launch's heap ledger. */
#include "collator/store/sql.h"

static const struct sql_table ledger_table = {"SELECT * FROM stored_heap WHERE launch_id = ?",
                                              "DELETE FROM stored_heap WHERE launch_id = ?",
                                              "INSERT INTO stored_heap VALUES (?, ?)"};

static const struct sql_table site_table = {
    "SELECT * FROM stored_heap_site WHERE launch_id = ? ORDER BY ordinal",
    "DELETE FROM stored_heap_site WHERE launch_id = ?",
    "INSERT INTO stored_heap_site VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};

static void put_ledger(struct sql_rows *rows, int64_t launch, const void *source)
{
    const struct heap_ledger *ledger = source;
    if (ledger->attempted)
        SQL_ROWS_PUT(rows, sql_int(launch), sql_text(ledger->gap));
}

static void put_sites(struct sql_rows *rows, int64_t launch, const void *source)
{
    const struct heap_ledger *ledger = source;
    for (size_t i = 0; i < ledger->site_count; i++) {
        const struct heap_site *site = &ledger->sites[i];
        SQL_ROWS_PUT(rows, sql_int(launch), sql_size(i), sql_text(site->function),
                     sql_text(site->file), sql_int_or_null(site->line), sql_text(site->object),
                     sql_int_or_null(site->offset), sql_text(site->callers), sql_int(site->in_mpi),
                     sql_int(site->bytes), sql_int(site->total_bytes), sql_int(site->most_bytes),
                     sql_int(site->total_most_bytes));
    }
}

bool heap_rows_set(struct store *store, int64_t launch, const struct heap_ledger *ledger)
{
    bool changed = sql_rows_set(store, &ledger_table, launch, put_ledger, ledger);
    return sql_rows_set(store, &site_table, launch, put_sites, ledger) || changed;
}

static const char *column_text(sqlite3_stmt *row, int column, struct arena *arena)
{
    const char *text = sql_column(row, column);
    return text ? arena_strdup(arena, text) : NULL;
}

struct heap_ledger heap_rows_read(struct store *store, int64_t launch, struct arena *arena)
{
    sqlite3_stmt *row = SQL_START(store,
                                  "SELECT gap, (SELECT count(*) FROM stored_heap_site"
                                  " WHERE launch_id = ?1) FROM stored_heap WHERE launch_id = ?1",
                                  sql_int(launch));
    if (!sql_row(store, row))
        return (struct heap_ledger){0};
    size_t count = (size_t)sqlite3_column_int64(row, 1);
    struct heap_ledger ledger = {.attempted = true,
                                 .gap = column_text(row, 0, arena),
                                 .sites = arena_alloc(arena, count, sizeof *ledger.sites)};
    row = SQL_START(store, site_table.select, sql_int(launch));
    while (ledger.site_count < count && sql_row(store, row))
        ledger.sites[ledger.site_count++] = (struct heap_site){
            .function = column_text(row, 2, arena),
            .file = column_text(row, 3, arena),
            .line = sqlite3_column_int(row, 4),
            .object = column_text(row, 5, arena),
            .offset = sqlite3_column_int64(row, 6),
            .callers = column_text(row, 7, arena),
            .in_mpi = sqlite3_column_int(row, 8) != 0,
            .bytes = sqlite3_column_int64(row, 9),
            .total_bytes = sqlite3_column_int64(row, 10),
            .most_bytes = sqlite3_column_int64(row, 11),
            .total_most_bytes = sqlite3_column_int64(row, 12),
        };
    for (size_t i = 0; i < ledger.site_count; i++)
        if (ledger.sites[i].total_bytes < 0)
            sql_fail_damaged(store);
    return ledger;
}
