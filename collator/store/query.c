#include "collator/store/query.h"

#include "collator/store/sql.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"

#include <strings.h>

#define STEPS_PER_DEADLINE_CHECK 100

/* Before SQLite 3.31 the only limit is one that SQLite may exceed. */
#if SQLITE_VERSION_NUMBER >= 3031000
#define LIMIT_HEAP sqlite3_hard_heap_limit64
#else
#define LIMIT_HEAP sqlite3_soft_heap_limit64
#endif

static bool only_describes(const char *pragma)
{
    static const char *const allowed[] = {"table_info",      "table_xinfo", "table_list",
                                          "integrity_check", "quick_check", "foreign_key_check"};
    for (size_t i = 0; i < ARRAY_COUNT(allowed); i++)
        if (strcasecmp(pragma, allowed[i]) == 0)
            return true;
    return false;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)context;
    (void)database;
    (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return strcasecmp(second, "fts3_tokenizer") == 0 ||
                       strcasecmp(second, "load_extension") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    case SQLITE_PRAGMA:
        return only_describes(first) || (!second && strcasecmp(first, "user_version") == 0)
                   ? SQLITE_OK
                   : SQLITE_DENY;
    case SQLITE_UPDATE: /* asked, but never done, when json_each() and its like are first used */
        return strcasecmp(first, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static int past_deadline(void *deadline)
{
    return clock_seconds() > *(const double *)deadline;
}

static bool fail_writing(struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "a query is read-only: give one SELECT statement");
}

static bool fail_query(struct store *store, const struct query *query, struct error *error)
{
    switch (sqlite3_errcode(store->database)) {
    case SQLITE_AUTH:
    case SQLITE_READONLY:
        return fail_writing(error);
    case SQLITE_INTERRUPT:
        return error_set(error, STATUS_BAD_INPUT,
                         "the query ran past its limit of %s; narrow it, or raise --timeout",
                         number_format_seconds(query->seconds).text);
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
        return error_set(error, STATUS_BAD_INPUT,
                         "the query needs more memory than its limit allows; narrow it");
    case SQLITE_ERROR:
        return error_set(error, STATUS_BAD_INPUT,
                         "in the query: %s; `evenarm query --help` lists the views",
                         sqlite3_errmsg(store->database));
    default:
        sql_fail(store);
        return sql_check(store, error);
    }
}

static bool prepare_query(struct store *store, const struct query *query, sqlite3_stmt **statement,
                          struct error *error)
{
    const char *rest = NULL;
    if (sqlite3_prepare_v2(store->database, query->sql, -1, statement, &rest) != SQLITE_OK)
        return fail_query(store, query, error);
    if (!*statement)
        return error_set(error, STATUS_BAD_INPUT, "the query is empty");
    sqlite3_stmt *second = NULL;
    bool alone =
        sqlite3_prepare_v2(store->database, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!alone || !sqlite3_stmt_readonly(*statement))
        return fail_writing(error);
    int wanted = sqlite3_bind_parameter_count(*statement);
    if ((size_t)wanted != query->parameter_count)
        return error_set(error, STATUS_BAD_INPUT, "the query takes %d value%s after it, not %zu",
                         wanted, wanted == 1 ? "" : "s", query->parameter_count);
    for (int i = 0; i < wanted; i++)
        if (sqlite3_bind_text(*statement, i + 1, query->parameters[i], -1, SQLITE_STATIC) !=
            SQLITE_OK)
            return fail_query(store, query, error);
    return true;
}

static json_t *read_column(sqlite3_stmt *statement, int column, size_t *text_bytes)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return json_real_or_null(sqlite3_column_double(statement, column));
    default:
        *text_bytes += (size_t)sqlite3_column_bytes(statement, column);
        return *text_bytes > QUERY_MAX_TEXT_BYTES
                   ? json_null()
                   : json_text_or_null(sql_column(statement, column));
    }
}

static bool read_answer(struct store *store, const struct query *query, sqlite3_stmt *statement,
                        json_t *answer, struct error *error)
{
    json_t *rows = json_object_get(answer, "rows");
    int width = sqlite3_column_count(statement);
    for (int i = 0; i < width; i++)
        json_array_append_new(json_object_get(answer, "columns"),
                              json_text_or_null(sqlite3_column_name(statement, i)));
    size_t text_bytes = 0;
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        json_t *row = json_array();
        json_array_append_new(rows, row);
        for (int i = 0; i < width; i++)
            json_array_append_new(row, read_column(statement, i, &text_bytes));
        if (json_array_size(rows) * (size_t)width > QUERY_MAX_VALUES ||
            text_bytes > QUERY_MAX_TEXT_BYTES)
            return error_set(
                error, STATUS_BAD_INPUT,
                "the answer passes the limit of %d values or %d MiB of text; add WHERE "
                "or LIMIT, or export it with the sqlite3 program",
                QUERY_MAX_VALUES, QUERY_MAX_TEXT_BYTES >> 20);
    }
    if (code != SQLITE_DONE)
        return fail_query(store, query, error);
    return json_array_size(rows) || !query->if_empty ||
           error_set(error, STATUS_BAD_INPUT, "%s: %s", store->name, query->if_empty);
}

json_t *store_query(struct store *store, const struct query *query, struct error *error)
{
    sqlite3 *database = store->database;
    double deadline = clock_seconds() + query->seconds;
    sqlite3_int64 heap_limit = LIMIT_HEAP(QUERY_MAX_MEMORY_BYTES);
    int length_limit = sqlite3_limit(database, SQLITE_LIMIT_LENGTH, QUERY_MAX_TEXT_BYTES);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
#endif
    sqlite3_set_authorizer(database, authorize, NULL);
    sqlite3_progress_handler(database, STEPS_PER_DEADLINE_CHECK, past_deadline, &deadline);

    sqlite3_stmt *statement = NULL;
    json_auto_t *answer = json_pack("{s:s, s:[], s:[]}", "schema", QUERY_SCHEMA, "columns", "rows");
    bool ok = prepare_query(store, query, &statement, error) &&
              read_answer(store, query, statement, answer, error);
    sqlite3_finalize(statement);

    sqlite3_progress_handler(database, 0, NULL, NULL);
    sqlite3_set_authorizer(database, NULL, NULL);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, length_limit);
    LIMIT_HEAP(heap_limit);
    return ok ? json_incref(answer) : NULL;
}

static const char list_runs[] =
    "SELECT run, campaign, substr(replace(started, 'T', ' '), 1, 19) AS started,"
    " (SELECT count(*) FROM stored_arm a JOIN stored_run s ON s.id = a.run_id"
    "  WHERE s.run = r.run) AS arms,"
    " (SELECT count(*) FROM stored_cell c JOIN stored_run s ON s.id = c.run_id"
    "  WHERE s.run = r.run) AS cells,"
    " launches,"
    " CASE WHEN status = 1 THEN 'failed' WHEN status = 3 THEN 'incomplete'"
    "  WHEN NOT paired THEN 'imported' ELSE 'passed' END AS outcome"
    " FROM runs r WHERE ?1 IS NULL OR campaign = ?1 ORDER BY r.started, run";

/* The ratio is the one measured within that run. Medians of different runs are never divided. */
static const char follow_metric[] =
    "SELECT m.campaign, m.cell, m.arm, substr(replace(m.started, 'T', ' '), 1, 19) AS started,"
    " m.git_commit, m.reps, m.median, m.least, m.most, c.baseline, c.ratio, c.verdict"
    " FROM medians m"
    " JOIN stored_run r ON r.run = m.run"
    " LEFT JOIN stored_comparison c"
    "  ON c.run_id = r.id AND c.cell = m.cell AND c.arm = m.arm AND c.metric = m.metric"
    " WHERE m.metric = ?2 AND (?1 IS NULL OR m.campaign = ?1) AND (?3 IS NULL OR m.cell = ?3)"
    "  AND (?4 IS NULL OR m.arm = ?4)"
    " ORDER BY m.campaign, m.cell, m.arm, m.started, m.run";

struct query history_query(const char *const filter[HISTORY_KEYS])
{
    bool following = filter[HISTORY_METRIC] != NULL;
    return (struct query){.sql = following ? follow_metric : list_runs,
                          .parameters = filter,
                          .parameter_count = following ? HISTORY_KEYS : 1,
                          .seconds = QUERY_DEFAULT_SECONDS};
}
