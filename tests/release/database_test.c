/* The release's database, of version 1, opens whole. It holds twelve runs and an import. */
#include "tests/release/fixtures.h"

TestSuite(released_database, .init = study_enter, .fini = scratch_leave);

/* Runs SQL on all.db, with the copy released.db attached as `released`. */
static char *sql(const char *statement)
{
    struct outcome outcome =
        shell("sqlite3 -readonly all.db \"ATTACH 'released.db' AS released; %s\"", statement);
    expect_status(outcome, 0);
    char *answer = (char *)test_format("%s", outcome.out);
    if (*answer)
        answer[strlen(answer) - 1] = '\0';
    return answer;
}

static const char *released_columns(const char *table)
{
    return sql(test_format("SELECT group_concat('[' || name || ']') "
                           "FROM pragma_table_info('%s', 'released')",
                           table));
}

/* Equal rows are counted, so that the loss of one of them shows too. */
static void expect_rows_kept(const char *table)
{
    const char *columns = released_columns(table);
    cr_expect_str_neq(sql(test_format("SELECT count(*) FROM released.%s", table)), "0",
                      "the fixture has no row in %s", table);
    const char *rows =
        test_format("SELECT %s, row_number() OVER (PARTITION BY %s) FROM", columns, columns);
    const char *lost =
        sql(test_format("%s released.%s EXCEPT %s main.%s", rows, table, rows, table));
    cr_expect_str_empty(lost, "%s lost these rows:\n%s", table, lost);
}

Test(released_database, every_view_can_be_queried_as_it_is)
{
    expect_status(shell("cp all.db released.db"), 0);
    cr_assert_str_eq(sql("PRAGMA user_version"), "1");
    char *views = sql("SELECT name FROM released.sqlite_master WHERE type = 'view'");
    int checked = 0;
    for (const char *view; (view = strsep(&views, "\n")); checked++) {
        const char *count = test_format("SELECT count(*) AS n FROM (SELECT %s FROM %s)",
                                        released_columns(view), view);
        struct outcome outcome =
            shell("evenarm query --db all.db --format csv '%s' | tr -d '\\r'", count);
        cr_expect_str_eq(outcome.out, test_format("n\n%s\n", sql(count)), "%s: %s%s", view,
                         outcome.out, outcome.err);
    }
    cr_expect_eq(checked, 12);
    expect_contains(shell("evenarm history --db all.db cost").out, "failing");
    expect_status(shell("cmp all.db released.db"), 0);
}

Test(released_database, every_row_survives_a_write)
{
    expect_status(shell("cp all.db released.db"), 0);
    expect_status(shell("evenarm ab --reps 6 --out later --db all.db './work 2' './work 1'"), 0);
    cr_expect_str_eq(sql("SELECT count(*) FROM runs"), "14");
    cr_expect_str_eq(sql("PRAGMA main.integrity_check; PRAGMA main.foreign_key_check"), "ok");
    char *tables = sql("SELECT name FROM released.sqlite_master WHERE type IN ('table', 'view')");
    int checked = 0;
    for (const char *table; (table = strsep(&tables, "\n")); checked++)
        expect_rows_kept(table);
    cr_expect_eq(checked, 24);
}

Test(released_database, its_launches_are_recognised_when_their_folder_is_collated_again)
{
    expect_status(shell("cp all.db released.db"), 0);
    expect_status(shell("evenarm collate fixed-finished --db all.db"), 0);
    expect_status(shell("evenarm collate fixed-killed --db all.db"), 3);
    expect_rows_kept("launches");
    expect_rows_kept("measurements");
    cr_expect_str_eq(sql("SELECT count(*) FROM main.launches"),
                     sql("SELECT count(*) FROM released.launches"));
}
