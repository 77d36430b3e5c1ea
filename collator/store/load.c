/* Loads one stored run into a data set. The database is untrusted, so every index is checked. */
#include "collator/data/builder.h"
#include "collator/store/sql.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <stdlib.h>

#define MAX_CACHED_CONFIGS 4096

struct parsed_settings {
    const struct dataset_setting *items;
    size_t count;
};

struct loader {
    struct store *store;
    int64_t run;
    struct dataset_builder *builder;
    size_t arm_count;
    size_t cell_count;
    size_t metric_count;
    struct dataset_value *values;
    size_t value_capacity;
    /* Most launches repeat an earlier config, so each JSON text is parsed once. */
    struct string_map json_texts;
    struct parsed_settings *parsed; /* numbered as `json_texts` */
    size_t parsed_capacity;
    struct arena arena; /* holds the parsed settings */
};

static bool require_valid(struct loader *loader, bool ok)
{
    if (!ok)
        sql_fail_damaged(loader->store);
    return ok;
}

static size_t column_index(sqlite3_stmt *row, int column)
{
    return (size_t)sqlite3_column_int64(row, column);
}

/* A member that is not a string keeps its JSON text. */
static struct parsed_settings parse_settings(struct loader *loader, const char *text)
{
    struct arena *arena = &loader->arena;
    json_auto_t *object = json_loads(text, 0, NULL);
    require_valid(loader, object != NULL);
    struct dataset_setting *items = arena_alloc(arena, json_object_size(object), sizeof *items);
    size_t count = 0;
    const char *key;
    json_t *member;
    json_object_foreach (object, key, member) {
        SCOPED_FREE char *dumped =
            json_is_string(member) ? NULL : json_dumps(member, JSON_COMPACT | JSON_ENCODE_ANY);
        items[count].name = arena_strdup(arena, key);
        items[count++].text = arena_strdup(arena, dumped ? dumped : json_string_value(member));
    }
    return (struct parsed_settings){items, count};
}

/* The result is valid until the next call. `text` may be NULL. */
static struct parsed_settings read_settings(struct loader *loader, const char *text)
{
    if (!text)
        return (struct parsed_settings){0};
    if (loader->json_texts.count == MAX_CACHED_CONFIGS) {
        string_map_release(&loader->json_texts);
        arena_release(&loader->arena);
    }
    size_t known = loader->json_texts.count;
    size_t index = string_map_add(&loader->json_texts, text);
    if (index == known)
        ARRAY_PUSH(loader->parsed, known, loader->parsed_capacity, parse_settings(loader, text));
    return loader->parsed[index];
}

static void load_outline(struct loader *loader)
{
    struct store *store = loader->store;
    struct sql_value run = sql_int(loader->run);
    sqlite3_stmt *row = SQL_START(store,
                                  "SELECT name, coalesce(baseline, -1), null_control"
                                  " FROM stored_arm WHERE run_id = ? ORDER BY arm",
                                  run);
    for (; sql_row(store, row); loader->arm_count++)
        dataset_builder_arm(loader->builder, sql_column_or_empty(row, 0), column_index(row, 1),
                            sqlite3_column_int(row, 2) != 0);
    row = SQL_START(
        store, "SELECT name, planned, variables FROM stored_cell WHERE run_id = ? ORDER BY cell",
        run);
    for (; sql_row(store, row); loader->cell_count++) {
        struct parsed_settings variables = read_settings(loader, sql_column(row, 2));
        dataset_builder_cell(loader->builder, sql_column_or_empty(row, 0), column_index(row, 1),
                             variables.items, variables.count);
    }
    row = SQL_START(
        store, "SELECT name, reduction FROM stored_metric WHERE run_id = ? ORDER BY metric", run);
    while (sql_row(store, row)) {
        size_t index = dataset_builder_metric(loader->builder, sql_column_or_empty(row, 0),
                                              sql_column(row, 1));
        require_valid(loader, index == loader->metric_count++);
    }
    row = SQL_START(
        store, "SELECT allocation, document FROM stored_allocation WHERE run_id = ? ORDER BY 1",
        run);
    while (sql_row(store, row))
        dataset_builder_allocation(loader->builder, sql_column_or_empty(row, 0),
                                   sql_column_or_empty(row, 1));
}

static size_t read_values(struct loader *loader, int64_t launch)
{
    struct store *store = loader->store;
    sqlite3_stmt *row = SQL_START(
        store, "SELECT metric, value FROM stored_value WHERE launch_id = ?", sql_int(launch));
    size_t count = 0;
    while (sql_row(store, row)) {
        ARRAY_RESERVE(loader->values, loader->value_capacity, count + 1);
        size_t metric = column_index(row, 0);
        sqlite3_value *stored = sqlite3_column_value(row, 1);
        struct dataset_value *value = &loader->values[count++];
        value->metric = (uint32_t)metric;
        value->is_integer = sqlite3_value_type(stored) == SQLITE_INTEGER;
        if (value->is_integer)
            value->integer = sqlite3_value_int64(stored);
        else
            value->real = sqlite3_value_double(stored);
        require_valid(loader, metric < loader->metric_count &&
                                  (value->is_integer || isfinite(value->real)));
    }
    return count;
}

static void load_launches(struct loader *loader)
{
    struct store *store = loader->store;
    sqlite3_stmt *row = SQL_START(
        store,
        "SELECT id, standing = 'counted', cell, arm, rep, position, status, pinned, overlap,"
        " oversubscribed, peak_reset, ranks, hosts, record, allocation, cause, log, identity,"
        " git_commit, invocation, config, id IN (SELECT launch_id FROM stored_heap),"
        " id IN (SELECT launch_id FROM stored_profile)"
        " FROM stored_launch WHERE run_id = ? AND standing IN ('counted', 'incomplete')",
        sql_int(loader->run));
    while (sql_row(store, row)) {
        struct parsed_settings config = read_settings(loader, sql_column(row, 20));
        struct dataset_launch launch = {
            .row = sqlite3_column_int64(row, 0),
            .cell = column_index(row, 2),
            .arm = column_index(row, 3),
            .rep = sqlite3_column_int(row, 4),
            .position = sqlite3_column_int(row, 5),
            .status = sql_column_word(row, 6, launch_status_names),
            .pinned = sqlite3_column_int(row, 7) != 0,
            .overlap = sqlite3_column_int(row, 8) != 0,
            .oversubscribed = sqlite3_column_int(row, 9) != 0,
            .peak_reset = sqlite3_column_int(row, 10) != 0,
            .ranks = sqlite3_column_int(row, 11),
            .hosts = sqlite3_column_int(row, 12),
            .source = sql_column(row, 13),
            .allocation = sql_column(row, 14),
            .cause = sql_column(row, 15),
            .log = sql_column(row, 16),
            .identity = sql_column(row, 17),
            .commit = sql_column(row, 18),
            .invocation = sql_column(row, 19),
            .config = config.items,
            .config_count = config.count,
        };
        launch.value_count = read_values(loader, launch.row);
        launch.values = loader->values;
        SCOPED(arena_release) struct arena findings = {0};
        if (sqlite3_column_int(row, 21))
            launch.heap = heap_rows_read(store, launch.row, &findings);
        if (sqlite3_column_int(row, 22))
            launch.profile = profile_rows_read(store, launch.row, &findings);
        if (require_valid(loader, launch.cell < loader->cell_count &&
                                      launch.arm < loader->arm_count && launch.rep >= 0))
            dataset_builder_launch(loader->builder, &launch, sqlite3_column_int(row, 1) != 0);
    }
}

/* Counts a statement's rows, allocates an item for each, and resets the statement. */
static void *allocate_rows(struct loader *loader, struct dataset *data, sqlite3_stmt *row,
                           size_t size, size_t *count)
{
    size_t rows = 0;
    while (sql_row(loader->store, row))
        rows++;
    sqlite3_reset(row);
    *count = rows;
    return arena_alloc(&data->arena, rows, size);
}

static void load_series(struct loader *loader, struct dataset *data, struct dataset_series *series,
                        const struct dataset_launch *launch)
{
    struct store *store = loader->store;
    sqlite3_stmt *row = SQL_START(store,
                                  "SELECT rank, host, affinity, coalesce(peak_rss_bytes, -1)"
                                  " FROM stored_rank WHERE launch_id = ? ORDER BY rank",
                                  sql_int(launch->row));
    struct dataset_rank *ranks =
        allocate_rows(loader, data, row, sizeof *ranks, &series->rank_count);
    for (size_t i = 0; i < series->rank_count && sql_row(store, row); i++)
        ranks[i] = (struct dataset_rank){
            sqlite3_column_int(row, 0), dataset_intern(data, sql_column_or_empty(row, 1)),
            dataset_intern(data, sql_column_or_empty(row, 2)), sqlite3_column_int64(row, 3)};
    series->ranks = ranks;

    row = SQL_START(store,
                    "SELECT path, sha256, md5 FROM stored_file"
                    " WHERE run_id = ? AND arm = ? AND identity = ? ORDER BY ordinal",
                    sql_int(loader->run), sql_size(launch->arm), sql_text(launch->identity));
    struct dataset_file *files =
        allocate_rows(loader, data, row, sizeof *files, &series->file_count);
    for (size_t i = 0; i < series->file_count && sql_row(store, row); i++)
        files[i] = (struct dataset_file){dataset_intern(data, sql_column_or_empty(row, 0)),
                                         dataset_intern(data, sql_column_or_empty(row, 1)),
                                         dataset_intern(data, sql_column(row, 2))};
    series->files = files;
}

static void load_details(struct loader *loader, struct dataset *data)
{
    for (size_t index = 0; index < data->arm_count; index++) {
        struct dataset_arm *arm = &data->arms[index];
        require_valid(loader, arm->baseline == DATASET_NONE || arm->baseline < data->arm_count);
        for (size_t cell = 0; cell < data->cell_count; cell++) {
            struct dataset_series *series = &data->cells[cell].series[index];
            const struct dataset_launch *launch = dataset_first_launch(&data->cells[cell], index);
            if (launch)
                load_series(loader, data, series, launch);
            if (!arm->files) {
                arm->files = series->files;
                arm->file_count = series->file_count;
            }
        }
    }
}

static struct dataset *load_run(struct store *store, int64_t run)
{
    struct loader loader = {.store = store, .run = run};
    sqlite3_stmt *row = SQL_START(
        store, "SELECT run, campaign, started, paired FROM stored_run WHERE id = ?", sql_int(run));
    if (!sql_row(store, row)) {
        sql_fail_damaged(store);
        return NULL;
    }
    loader.builder =
        dataset_builder_create(sql_column_or_empty(row, 0), sql_column_or_empty(row, 1),
                               sql_column(row, 2), sqlite3_column_int(row, 3) != 0);
    load_outline(&loader);
    load_launches(&loader);
    struct dataset *data = dataset_builder_finish(loader.builder);
    load_details(&loader, data);
    string_map_release(&loader.json_texts);
    arena_release(&loader.arena);
    free(loader.values);
    free(loader.parsed);
    return data;
}

/* Without its folder, a run can be held only against its stored verdict. */
static void compare_with_verdict(struct store *store, int64_t run, struct dataset *data)
{
    sqlite3_stmt *row =
        SQL_START(store,
                  "SELECT complete IS 0 OR json_extract(verdict, '$.complete') IS 0,"
                  " json_extract(verdict, '$.values_checksum')"
                  " FROM stored_run WHERE id = ?",
                  sql_int(run));
    if (!sql_row(store, row))
        return;
    const char *checksum = sql_column(row, 1);
    data->stored_incomplete = sqlite3_column_int(row, 0) != 0;
    data->stored_edited = checksum && !text_equal(checksum, dataset_checksum(data).text);
}

/* Ends the transaction in which `data` was loaded. It may be NULL. */
static struct dataset *finish_loading(struct store *store, struct dataset *data,
                                      struct error *error)
{
    if (store_end(store, true, error) && data)
        return data;
    dataset_destroy(data);
    return NULL;
}

struct dataset *store_load(struct store *store, const char *run, struct error *error)
{
    store_begin(store);
    int64_t found = run_rows_find(store, run);
    if (!found)
        error_format(error, STATUS_BAD_INPUT, "%s holds no run \"%s\"", store->name, run);
    return finish_loading(store, found ? load_run(store, found) : NULL, error);
}

struct dataset *store_load_earlier(struct store *store, const char *name, const char *before,
                                   struct error *error)
{
    store_begin(store);
    int64_t found = sql_integer(
        store, SQL_START(store,
                         "SELECT id FROM stored_run WHERE substr(run, 1, length(?1)) = ?1 AND"
                         " length(?1) >= 8 OR campaign = ?1 AND complete AND started < ?2"
                         " ORDER BY started DESC, id DESC LIMIT 1",
                         sql_text(name), sql_text(before)));
    if (!found)
        error_format(error, STATUS_BAD_INPUT,
                     "%s holds no earlier, complete run of a campaign called \"%s\", and no run "
                     "of that id; `evenarm history` lists its runs",
                     store->name, name);
    struct dataset *data = found ? load_run(store, found) : NULL;
    if (data)
        compare_with_verdict(store, found, data);
    return finish_loading(store, data, error);
}
