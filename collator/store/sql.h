/* SQLite helpers, private to this folder. Users' text reaches SQLite only as a bound value. The
 * first failure is recorded in the store and makes later calls no-ops, so a sequence of statements
 * needs one sql_check() at its end. */
#ifndef EVENARM_COLLATOR_STORE_SQL_H
#define EVENARM_COLLATOR_STORE_SQL_H

#include "collator/store/store.h"
#include "schemas/record/record.h"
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

/* For a figure that is 0 when it is not known. */
static inline struct sql_value sql_int_or_null(int64_t integer)
{
    return integer ? sql_int(integer) : (struct sql_value){.type = SQLITE_TEXT};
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

/* The index of a column's text among `words`, which end with NULL; the last if it is not there. */
unsigned sql_column_word(sqlite3_stmt *statement, int column, const char *const *words);

/* The rows that one owner should have in a table. The same code first compares them with the stored
 * rows and then, only if they differ, writes them; so an unchanged database is not touched. */
struct sql_rows {
    struct store *store;
    const char *insert;
    sqlite3_stmt *stored; /* while comparing: selects the inserted columns, in order */
    bool differ;
};

void sql_rows_put(struct sql_rows *rows, const struct sql_value *values, size_t count);
#define SQL_ROWS_PUT(rows, ...) sql_rows_put(rows, SQL_VALUES(__VA_ARGS__))

/* Static statements. `select` and `delete` take the owner. */
struct sql_table {
    const char *select;
    const char *delete;
    const char *insert;
};

/* Makes the owner's rows those that `put` gives. Returns true if they were not already. */
bool sql_rows_set(struct store *store, const struct sql_table *table, int64_t owner,
                  void (*put)(struct sql_rows *rows, int64_t owner, const void *source),
                  const void *source);

/* Whether the current row's first columns hold these values. */
bool sql_row_equals(sqlite3_stmt *row, const struct sql_value *values, size_t count);

/* Resets every prepared statement, which releases its lock. */
void sql_reset(struct store *store);

/* These record a failure: SQLite's latest error, a lack of memory, or inconsistent rows. */
void sql_fail(struct store *store);
void sql_fail_memory(struct store *store);
void sql_fail_damaged(struct store *store);

bool sql_check(const struct store *store, struct error *error);

/* Writing the rows of one run, for ingest and import. A failure is recorded in the store. */

enum standing {
    STANDING_COUNTED,
    STANDING_INCOMPLETE,  /* of the attempt chosen for a rep that does not count */
    STANDING_PASSED_OVER, /* another attempt was chosen for its rep */
    STANDING_WITHDRAWN,   /* its record has left the folder, or changed */
};

/* "counted", "incomplete", "passed over", "withdrawn", then NULL. */
extern const char *const standing_names[];

struct run_rows {
    struct store *store;
    int64_t id;
    struct string_map metrics;    /* numbered as in stored_metric */
    struct string_map identities; /* those whose files are stored, each with its arm */
};

/* The row of the run with this id, or 0. */
int64_t run_rows_find(struct store *store, const char *run);

/* Adds the run with the arms and cells of `outline`, or brings those up to date. `version` and
 * `campaign_text` may be NULL. */
struct run_rows run_rows_open(struct store *store, const struct dataset *outline,
                              const char *version, const char *origin, const char *campaign_text);
void run_rows_close(struct run_rows *rows);

/* The JSON object that holds a cell's variables or a launch's config. The caller frees it. */
char *run_rows_settings_text(const struct dataset_setting *settings, size_t count);

struct launch_row {
    const char *name; /* of the record */
    int64_t fingerprint;
    size_t cell;
    size_t arm;
    enum standing standing;
};

/* Returns the new row's id. */
int64_t run_rows_add_launch(struct run_rows *rows, struct launch_row row,
                            const struct record *record);

/* Makes the rows of the stored launch `id` say what `row` and its record say. Returns
 * true if they did not. */
bool run_rows_restore_launch(struct run_rows *rows, int64_t id, struct launch_row row,
                             const struct record *record);

/* Gives a metric its number, unless it has one. */
size_t run_rows_add_metric(struct run_rows *rows, const char *name, const char *reduction);

void run_rows_add_allocation(struct run_rows *rows, const char *id, const char *document);

/* profile_rows.c: as the two functions of heap_rows.c, for a launch's profile. */
bool profile_rows_set(struct store *store, int64_t launch, const struct launch_profile *profile);
struct launch_profile profile_rows_read(struct store *store, int64_t launch, struct arena *arena);

/* heap_rows.c: makes a launch's rows say what `ledger` says. Returns true if they did not. */
bool heap_rows_set(struct store *store, int64_t launch, const struct heap_ledger *ledger);

/* The ledger lives in `arena`. */
struct heap_ledger heap_rows_read(struct store *store, int64_t launch, struct arena *arena);

#endif
