/* SQLite, for the files of this folder. Users' text only ever reaches it as a bound value.
 *
 * A failure sticks to the store and turns what follows into no-ops, so that a run of statements
 * needs one sql_check() at its end. */
#ifndef EVENARM_COLLATOR_STORE_SQL_H
#define EVENARM_COLLATOR_STORE_SQL_H

#include "collator/store/store.h"
#include "schemas/util/array.h"

#include <sqlite3.h>

/* Migration i takes a database from version i to i + 1. */
extern const unsigned char *const store_migrations[];
extern const int store_version;

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct store {
    sqlite3 *database;
    char *name; /* for messages */
    struct prepared *prepared;
    size_t prepared_count;
    size_t prepared_capacity;
    bool writes;
    int depth; /* of store_begin() */
    bool failed;
    struct error error;
};

struct sql_value {
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
    union {
        int64_t integer;
        double real;
        const char *text; /* must outlive the statement's last step */
    };
};

static inline struct sql_value sql_int(int64_t integer)
{
    return (struct sql_value){.type = SQLITE_INTEGER, .integer = integer};
}

static inline struct sql_value sql_size(size_t size)
{
    return sql_int((int64_t)size);
}

/* NaN, and a NULL text, are stored as NULL. */
static inline struct sql_value sql_real(double real)
{
    return (struct sql_value){.type = SQLITE_FLOAT, .real = real};
}

static inline struct sql_value sql_text(const char *text)
{
    return (struct sql_value){.type = SQLITE_TEXT, .text = text};
}

#define SQL_VALUES(...) \
    (const struct sql_value[]){__VA_ARGS__}, ARRAY_COUNT(((const struct sql_value[]){__VA_ARGS__}))

/* A statement with its parameters bound, ready for sql_row(); NULL after a failure. It is prepared
 * once and found again by the address of `sql`, which must be static. */
sqlite3_stmt *sql_start(struct store *store, const char *sql, const struct sql_value *values,
                        size_t count);
#define SQL_START(store, sql, ...) sql_start(store, sql, SQL_VALUES(__VA_ARGS__))

/* Steps to the next row. False at the end, or after a failure. */
bool sql_row(struct store *store, sqlite3_stmt *statement);

/* For a statement that gives no rows. */
#define SQL_RUN(store, sql, ...) (void)sql_row(store, SQL_START(store, sql, __VA_ARGS__))

/* For several statements, without parameters. */
void sql_script(struct store *store, const char *sql);

/* The first column of the first row, or 0 if there is none. */
int64_t sql_integer(struct store *store, sqlite3_stmt *statement);

/* A column as text, or NULL; and the same with "" for NULL. */
const char *sql_column(sqlite3_stmt *statement, int column);
const char *sql_column_or_empty(sqlite3_stmt *statement, int column);

/* Ends every statement, and with that its lock. */
void sql_reset(struct store *store);

/* These record a failure: SQLite's latest, a shortage of memory, or rows that make no sense. */
void sql_fail(struct store *store);
void sql_fail_memory(struct store *store);
void sql_fail_damaged(struct store *store);

bool sql_check(const struct store *store, struct error *error);

#endif
