/* Writes and reads the row of a launch's profile. */
#include "collator/store/sql.h"

#include "schemas/util/alloc.h"

static const struct sql_table profile_table = {"SELECT * FROM stored_profile WHERE launch_id = ?",
                                               "DELETE FROM stored_profile WHERE launch_id = ?",
                                               "INSERT INTO stored_profile VALUES (?, ?)"};

static void put_profile(struct sql_rows *rows, int64_t launch, const void *source)
{
    const struct launch_profile *profile = source;
    if (!profile->attempted)
        return;
    json_auto_t *object = profile_to_json(profile);
    SCOPED_FREE char *document = alloc_check(json_dumps(object, JSON_COMPACT));
    SQL_ROWS_PUT(rows, sql_int(launch), sql_text(document));
}

bool profile_rows_set(struct store *store, int64_t launch, const struct launch_profile *profile)
{
    return sql_rows_set(store, &profile_table, launch, put_profile, profile);
}

struct launch_profile profile_rows_read(struct store *store, int64_t launch, struct arena *arena)
{
    sqlite3_stmt *row = SQL_START(store, profile_table.select, sql_int(launch));
    if (!sql_row(store, row))
        return (struct launch_profile){0};
    json_auto_t *object = json_loads(sql_column(row, 1), 0, NULL);
    struct launch_profile profile;
    struct error ignored;
    if (object && profile_from_json(object, "", arena, &profile, &ignored))
        return profile;
    sql_fail_damaged(store);
    return (struct launch_profile){0};
}
