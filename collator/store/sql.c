#include "collator/store/sql.h"

#include <math.h>
#include <string.h>

void sql_fail_memory(struct store *store)
{
    if (!store->failed)
        (void)error_no_memory(&store->error);
    store->failed = true;
}

void sql_fail_damaged(struct store *store)
{
    if (!store->failed)
        error_format(&store->error, STATUS_BAD_INPUT,
                     "%s: the database is damaged; move it away, and collate each run again to "
                     "rebuild it from the records",
                     store->name);
    store->failed = true;
}

void sql_fail(struct store *store)
{
    if (store->failed)
        return;
    struct error *error = &store->error;
    const char *cause = sqlite3_errmsg(store->database);
    int code = sqlite3_errcode(store->database);
    int system_code = sqlite3_system_errno(store->database);
    if (code == SQLITE_NOMEM)
        sql_fail_memory(store);
    else if (code == SQLITE_CORRUPT)
        sql_fail_damaged(store);
    else if (code == SQLITE_BUSY)
        error_format(error, STATUS_INCOMPLETE,
                     "%s: another process has kept the database locked for %d s; try again when "
                     "it is done",
                     store->name, STORE_WAIT_SECONDS);
    else if (code == SQLITE_NOTADB)
        error_format(error, STATUS_BAD_INPUT, "%s: not an evenarm database", store->name);
    else if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_format(error, STATUS_INCOMPLETE, "%s: %s; the database is as it was before",
                     store->name, cause);
    else
        error_format(error, STATUS_BAD_INPUT, "%s: %s", store->name,
                     code == SQLITE_CANTOPEN && system_code ? strerror(system_code) : cause);
    store->failed = true;
}

bool sql_check(const struct store *store, struct error *error)
{
    if (store->failed)
        *error = store->error;
    return !store->failed;
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    for (size_t i = store->prepared_count; i-- > 0;)
        if (store->prepared[i].sql == sql)
            return store->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) != SQLITE_OK)
        sql_fail(store);
    else
        ARRAY_PUSH(store->prepared, store->prepared_count, store->prepared_capacity,
                   (struct prepared){sql, statement});
    return statement;
}

static int bind(sqlite3_stmt *statement, int index, struct sql_value value)
{
    switch (value.type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value.real);
    default:
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
    }
}

sqlite3_stmt *sql_start(struct store *store, const char *sql, const struct sql_value *values,
                        size_t count)
{
    sqlite3_stmt *statement = store->failed ? NULL : prepare(store, sql);
    sqlite3_reset(statement);
    for (size_t i = 0; i < count && !store->failed; i++)
        if (bind(statement, (int)i + 1, values[i]) != SQLITE_OK)
            sql_fail(store);
    return store->failed ? NULL : statement;
}

bool sql_row(struct store *store, sqlite3_stmt *statement)
{
    if (store->failed)
        return false;
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        sql_fail(store);
    return code == SQLITE_ROW;
}

void sql_script(struct store *store, const char *sql)
{
    if (!store->failed && sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        sql_fail(store);
}

int64_t sql_integer(struct store *store, sqlite3_stmt *statement)
{
    int64_t integer = sql_row(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return integer;
}

const char *sql_column(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

const char *sql_column_or_empty(sqlite3_stmt *statement, int column)
{
    const char *text = sql_column(statement, column);
    return text ? text : "";
}

unsigned sql_column_word(sqlite3_stmt *statement, int column, const char *const *words)
{
    const char *word = sql_column_or_empty(statement, column);
    unsigned index = 0;
    while (words[index + 1] && strcmp(words[index], word) != 0)
        index++;
    return index;
}

void sql_reset(struct store *store)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_reset(store->prepared[i].statement);
}

static bool column_equals(sqlite3_stmt *row, int column, struct sql_value value)
{
    int type = sqlite3_column_type(row, column);
    if (value.type == SQLITE_TEXT ? !value.text : value.type == SQLITE_FLOAT && isnan(value.real))
        return type == SQLITE_NULL;
    if (type != value.type)
        return false;
    if (type == SQLITE_INTEGER)
        return sqlite3_column_int64(row, column) == value.integer;
    if (type == SQLITE_FLOAT)
        return sqlite3_column_double(row, column) == value.real;
    return strcmp(sql_column_or_empty(row, column), value.text) == 0;
}

bool sql_row_equals(sqlite3_stmt *row, const struct sql_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!column_equals(row, (int)i, values[i]))
            return false;
    return true;
}

void sql_rows_put(struct sql_rows *rows, const struct sql_value *values, size_t count)
{
    if (!rows->stored)
        (void)sql_row(rows->store, sql_start(rows->store, rows->insert, values, count));
    else if (!rows->differ)
        rows->differ =
            !sql_row(rows->store, rows->stored) || !sql_row_equals(rows->stored, values, count);
}

bool sql_rows_set(struct store *store, const struct sql_table *table, int64_t owner,
                  void (*put)(struct sql_rows *rows, int64_t owner, const void *source),
                  const void *source)
{
    struct sql_rows rows = {store, table->insert, SQL_START(store, table->select, sql_int(owner)),
                            false};
    put(&rows, owner, source);
    if (!rows.differ && !sql_row(store, rows.stored))
        return false;
    sqlite3_reset(rows.stored);
    SQL_RUN(store, table->delete, sql_int(owner));
    rows.stored = NULL;
    put(&rows, owner, source);
    return true;
}
