/* Opening, versions and transactions.
 *
 * The journal is SQLite's default and not the write-ahead log: a database at rest is then one file
 * that can be copied, moved, or read from a folder that cannot be written. */
#include "collator/store/sql.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define APPLICATION_ID 0x4576416D /* "EvAm" */

void store_begin(struct store *store)
{
    /* A writer takes its lock at once: one that began as a reader could not wait for it. */
    if (store->depth++ == 0)
        sql_script(store, store->writes ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool store_end(struct store *store, bool ok, struct error *error)
{
    if (--store->depth > 0)
        return ok && sql_check(store, error);
    sql_reset(store);
    if (ok)
        sql_script(store, "COMMIT");
    ok = ok && sql_check(store, error);
    if (!sqlite3_get_autocommit(store->database))
        (void)sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    store->failed = false;
    return ok;
}

static int64_t read_integer(struct store *store, const char *sql)
{
    return sql_integer(store, sql_start(store, sql, NULL, 0));
}

static bool read_version(struct store *store, int64_t *version, struct error *error)
{
    int64_t application = read_integer(store, "PRAGMA application_id");
    int64_t objects = read_integer(store, "SELECT count(*) FROM sqlite_master");
    *version = read_integer(store, "PRAGMA user_version");
    if (!sql_check(store, error))
        return false;
    bool blank = application == 0 && objects == 0 && *version == 0;
    if (!blank && (application != APPLICATION_ID || *version < 1))
        return error_set(error, STATUS_BAD_INPUT, "%s: not an evenarm database", store->name);
    if (*version > store_version)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: the database is of version %lld, newer than this evenarm, which "
                         "reads up to version %d; upgrade evenarm, or name another with --db",
                         store->name, (long long)*version, store_version);
    return true;
}

static void migrate(struct store *store, int64_t version)
{
    if (version == store_version)
        return;
    for (; version < store_version; version++)
        sql_script(store, (const char *)store_migrations[version]);
    char stamp[80];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, store_version);
    sql_script(store, stamp);
}

/* The file is untrusted, so its triggers and views are disabled. Temporary storage is in memory, so
 * that SQLite writes no other file. */
static void harden(struct store *store)
{
    sqlite3 *database = store->database;
    sqlite3_busy_timeout(database, STORE_WAIT_SECONDS * 1000);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW /* from SQLite 3.30 */
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sql_script(store, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16384;"
                      "PRAGMA cell_size_check = ON");
}

static struct store *connect_to(const char *location, const char *name, int flags,
                                struct error *error)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->name = xstrdup(name);
    store->writes = (flags & SQLITE_OPEN_CREATE) != 0;
    if (sqlite3_open_v2(location, &store->database, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK)
        harden(store);
    else
        sql_fail(store);
    if (sql_check(store, error))
        return store;
    store_close(store);
    return NULL;
}

/* A reader of an older database works on a copy in memory, and brings that up to date. */
static struct store *copy_to_memory(struct store *store, struct error *error)
{
    struct store *copy =
        connect_to(":memory:", store->name, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (copy) {
        sqlite3_backup *backup =
            sqlite3_backup_init(copy->database, "main", store->database, "main");
        int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
        if (sqlite3_backup_finish(backup) != SQLITE_OK || code != SQLITE_DONE)
            sql_fail(copy);
    }
    store_close(store);
    return copy;
}

static struct store *bring_up_to_date(struct store *store, struct error *error)
{
    if (!store)
        return NULL;
    int64_t version = 0;
    store_begin(store);
    bool ok = read_version(store, &version, error);
    if (ok && store->writes)
        migrate(store, version);
    if (!store_end(store, ok, error)) {
        store_close(store);
        return NULL;
    }
    if (store->writes || version == store_version)
        return store;
    return bring_up_to_date(copy_to_memory(store, error), error);
}

static bool check_file(const char *path, enum store_mode mode, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (mode == STORE_WRITE && *path) ||
               error_errno(error, STATUS_BAD_INPUT, "cannot open the database \"%s\"", path);
    return S_ISREG(status.st_mode) ||
           error_set(error, STATUS_BAD_INPUT, "%s: not a database file", path);
}

struct store *store_open(const char *path, enum store_mode mode, struct error *error)
{
    static const int flags[] = {[STORE_READ] = SQLITE_OPEN_READWRITE,
                                [STORE_PEEK] = SQLITE_OPEN_READONLY,
                                [STORE_WRITE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    if (!check_file(path, mode, error))
        return NULL;
    /* SQLite gives ":memory:" and "file:..." meanings of its own. */
    char *location = string_format("%s%s", *path == '/' ? "" : "./", path);
    struct store *store = connect_to(location, path, flags[mode], error);
    free(location);
    if (store && mode != STORE_WRITE)
        sql_script(store, "PRAGMA query_only = ON");
    return bring_up_to_date(store, error);
}

struct store *store_open_in_memory(struct error *error)
{
    return bring_up_to_date(connect_to(":memory:", "the database in memory",
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error),
                            error);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->database);
    free(store->prepared);
    free(store->name);
    free(store);
}
