#include "schemas/util/array.h"
#include "tests/support/made_run.h"

#include <sqlite3.h>

static struct made_run run;
static const char *last_record;

/* `new` halves the time and saves one byte of a size that no double holds. */
static void make_run(const char *path, const char *commit, const char *seconds)
{
    made_run_release(&run);
    run = made_run_start(path, "reps: 6\ncorrection: none\narms: [{name: old}, {name: new}]\n"
                               "cells: [{name: \"x'); --\"}]\n"
                               "assert: [{name: saves, holds: old.n_bytes - new.n_bytes == 1}]\n");
    const char *cell = run.folder->campaign->cells[0].name;
    made_run_fill(&run, cell, "old", "n_bytes=9007199254740994");
    for (int rep = 0; rep < 6; rep++) {
        struct record record =
            made_run_record(&run, cell, "new", rep,
                            test_format("n_bytes=9007199254740993 wall_seconds=%s", seconds));
        record.commit = commit;
        record.config = "{\"layout\":\"sparse\",\"level\":3}";
        last_record = made_run_write(&run, &record);
    }
}

static void enter(void)
{
    scratch_enter();
    make_run("run", "1111111111111111111111111111111111111111", "0.5");
}

static void leave(void)
{
    made_run_release(&run);
    scratch_leave();
}

TestSuite(collate, .init = enter, .fini = leave, .timeout = 120);

/* The rows, as CSV without its heading. */
static const char *ask(const char *database, const char *sql)
{
    struct outcome outcome = shell("evenarm query --db '%s' --format csv \"%s\"", database, sql);
    expect_status(outcome, 0);
    const char *rows = strchr(outcome.out, '\n');
    cr_assert_not_null(rows);
    return test_format("%.*s", (int)strcspn(rows + 1, "\r\n"), rows + 1);
}

static void tamper(const char *database, const char *sql)
{
    sqlite3 *connection = NULL;
    cr_assert_eq(sqlite3_open(database, &connection), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(connection, sql, NULL, NULL, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(connection));
    sqlite3_close(connection);
}

Test(collate, the_verdict_stands_alone_on_standard_output)
{
    expect_status(shell("evenarm collate run --json - > verdict.json"), 0);
    const char *verdict = NULL;
    int complete = 0;
    int holds = 0;
    double ratio = 0;
    double p = 0;
    cr_assert_eq(json_unpack(scratch_read_json("verdict.json"),
                             "{s:b, s:[{s:f, s:f, s:s}], s:[{s:b}]}", "complete", &complete,
                             "comparisons", "ratio", &ratio, "p", &p, "verdict", &verdict,
                             "assertions", "holds", &holds),
                 0);
    cr_expect(complete && holds && ratio == 0.5 && p == 0.03125);
    cr_expect_str_eq(verdict, "lower");
}

Test(collate, twice_changes_no_byte_and_a_copy_gives_the_same)
{
    expect_status(shell("cp -r run copy && evenarm collate run > 1 && cp run/results.db first.db &&"
                        "evenarm collate run > 2 && cmp first.db run/results.db && cmp 1 2 &&"
                        "rm -r run run.yaml && evenarm collate copy > 3 && cmp 1 3"),
                  0);
}

Test(collate, a_record_edited_by_one_byte_fails_even_after_it_was_ingested)
{
    expect_status(shell("evenarm collate run"), 0);
    expect_status(shell("sed -i.old s/740993/740992/ %s", last_record), 0);
    struct outcome outcome = shell("evenarm collate run");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "FAIL  saves");
    expect_contains(outcome.out, "rep 5: 2 is not 1");
    expect_status(shell("mv %s.old %s && evenarm collate run", last_record, last_record), 0);
    cr_expect_str_eq(
        ask("run/results.db", "SELECT sum(standing = 'counted'), count(*) FROM launches"), "12,13");
}

Test(collate, a_damaged_record_is_named_and_harms_no_other)
{
    enum {
        SPECIAL_FILES = 3
    }; /* these are no records at all, and are never opened */
    static const char *const damages[] = {"head -c 100 good > $f",
                                          ": > $f",
                                          "echo '[]' > $f",
                                          "sed 's/0\\.5/-nan/' good > $f",
                                          "sed 's/\"new\"/\"other\"/' good > $f",
                                          "mkfifo $f",
                                          "ln -s /dev/zero $f",
                                          "mkdir $f"};
    expect_status(shell("evenarm collate run && cp %s good", last_record), 0);
    for (size_t i = 0; i < ARRAY_COUNT(damages); i++) {
        struct outcome outcome =
            shell("f=%s; rm -r $f; %s; evenarm collate run", last_record, damages[i]);
        expect_status(outcome, 3);
        if (i < ARRAY_COUNT(damages) - SPECIAL_FILES)
            expect_contains(outcome.err, last_record);
        expect_contains(outcome.out, "5 of 6 reps");
    }
    cr_expect_str_eq(ask("run/results.db", "SELECT pairs, ratio FROM comparisons"), "5,0.5");
}

Test(collate, a_copied_or_re_encoded_record_counts_once)
{
    expect_status(shell("f=%s; cp $f run/records/copy.json; sed 's/$/\\r/' run/records/copy.json |"
                        "iconv -t UTF-16 > $f; evenarm collate run",
                        last_record),
                  0);
    cr_expect_str_eq(
        ask("run/results.db", "SELECT sum(standing = 'counted'), count(*) FROM launches"), "12,12");
}

Test(collate, the_views_hold_exact_values_and_plain_names)
{
    expect_status(shell("evenarm collate run"), 0);
    static const char *const cases[][2] = {
        {"SELECT campaign, status, complete, launches FROM runs", "made,0,1,12"},
        {"SELECT baseline FROM arms WHERE arm = 'new'", "old"},
        {"SELECT cell, planned, obtained FROM cells", "\"x'); --\",6,6"},
        {"SELECT count(*) FROM allocations", "1"},
        {"SELECT min(value), min(reduction) FROM measurements WHERE metric = 'n_bytes'",
         "9007199254740993,sum"},
        {"SELECT median, reps FROM medians WHERE metric = 'n_bytes' AND arm = 'new'",
         "9007199254740993,6"},
        {"SELECT count(*), min(host) FROM ranks", "12,n1"},
        {"SELECT DISTINCT path FROM files", "/program"},
        {"SELECT name, outcome FROM assertions", "saves,holds"},
        {"SELECT count(*) FROM findings", "0"},
        {"SELECT value FROM launches, json_each(config) WHERE key = 'level'", "3"},
        {"PRAGMA table_info(runs)", "0,run,TEXT,0,,0"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_expect_str_eq(ask("run/results.db", cases[i][0]), cases[i][1], "%s", cases[i][0]);
}

Test(collate, history_lists_runs_and_follows_a_metric)
{
    make_run("later", "2222222222222222222222222222222222222222", "0.25");
    expect_status(shell("evenarm collate later --db h.db && evenarm collate run --db h.db"), 0);
    cr_expect_str_eq(shell("evenarm history --db h.db | grep -c 'made .* passed'").out, "2\n");
    cr_expect_str_eq(shell("evenarm history --db h.db wall_seconds --arm new --format csv |"
                           "tr -d '\\r' | cut -d, -f5,7,11,12")
                         .out,
                     "git_commit,median (seconds),ratio,verdict\n"
                     "111111111111,0.5,0.5,lower\n222222222222,0.25,0.25,lower\n");
    struct outcome outcome = shell("evenarm history --db h.db wall_second");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "wall_second");
}

Test(collate, a_query_can_only_read_and_always_ends)
{
    static const char *const cases[][2] = {
        {"DELETE FROM stored_value", "read-only"},
        {"SELECT 1; DROP TABLE stored_value", "read-only"},
        {"WITH x AS (SELECT 1) UPDATE stored_run SET status = 1", "read-only"},
        {"PRAGMA user_version = 7", "read-only"},
        {"PRAGMA journal_mode = WAL", "read-only"},
        {"ATTACH 'made.db' AS other", "read-only"},
        {"VACUUM INTO 'made.db'", "read-only"},
        {"CREATE TEMP TABLE t (a)", "read-only"},
        {"SELEKT", "syntax error"},
        {"SELECT ?", "takes 1 value"},
        {" ", "empty"},
        {"SELECT zeroblob(1000000000)", "limit"},
        {"WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n",
         "raise --timeout"},
    };
    expect_status(shell("evenarm collate run && cp run/results.db before.db"), 0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct outcome outcome =
            shell("evenarm query --db run/results.db --timeout 200ms \"%s\"", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
    expect_contains(shell("evenarm query --db before.db 'WITH RECURSIVE n(a) AS (SELECT NULL UNION "
                          "ALL SELECT a FROM n) SELECT a, a, a, a, a, a, a, a FROM n'")
                        .err,
                    "limit of 1000000 values");
    expect_status(shell("evenarm query --db made.db 'SELECT 1'"), 2);
    expect_status(shell("cmp before.db run/results.db && test ! -e made.db"), 0);
}

Test(collate, a_newer_or_foreign_database_is_left_alone)
{
    expect_status(shell("evenarm collate run --db newer.db; yes | head -n 999 > text.db"), 0);
    tamper("newer.db", "PRAGMA user_version = 999");
    tamper("other.db", "CREATE TABLE theirs (a)");
    static const char *const cases[][2] = {{"newer.db", "version 999, newer than this evenarm"},
                                           {"other.db", "not an evenarm database"},
                                           {"text.db", "not an evenarm database"}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *file = cases[i][0];
        struct outcome outcome = shell("cp %s before; evenarm collate run --db %s", file, file);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
        expect_contains(shell("evenarm history --db %s", file).err, cases[i][1]);
        expect_status(shell("cmp before %s", file), 0);
    }
}

Test(collate, a_strangers_database_runs_nothing_and_leads_nowhere)
{
    expect_status(shell("ln -s ../elsewhere.db run/results.db; evenarm collate run"), 2);
    expect_status(shell("test ! -e elsewhere.db && rm run/results.db && evenarm collate run"), 0);
    tamper("run/results.db", "UPDATE stored_run SET verdict = NULL;"
                             "CREATE TRIGGER t AFTER UPDATE ON stored_run"
                             " BEGIN DELETE FROM stored_value; END");
    expect_status(shell("evenarm collate run && evenarm collate run"), 0);
    expect_status(shell("printf 'name\\331\\325\\005\\371\\040\\241\\143\\327' >"
                        "run/results.db-journal; evenarm collate run"),
                  2);
    expect_status(shell("rm run/results.db-journal"), 0);
    tamper("run/results.db", "UPDATE stored_value SET metric = metric + 1000");
    expect_contains(shell("evenarm collate run 2>&1").out, "differed from 12 records");
    tamper("run/results.db", "DROP TABLE stored_value; CREATE VIEW stored_value AS WITH RECURSIVE"
                             " n AS (SELECT -1 AS launch_id, 0 AS metric, 0 AS value"
                             " UNION ALL SELECT * FROM n) SELECT * FROM n");
    expect_status(shell("evenarm collate run"), 2);
}

Test(collate, a_strangers_campaign_runs_nothing)
{
    expect_status(
        shell("printf 'setup: touch %%s/ran\\ncleanup: touch %%s/ran\\n' \"$PWD\" \"$PWD\" "
              ">> run/campaign.yaml; find . | sort > run.yaml; evenarm collate run"),
        3);
    cr_expect_str_eq(shell("find . | sort | comm -13 run.yaml - | grep -v '^./\\.'").out,
                     "./run/results.db\n");
}

Test(collate, a_database_built_in_scratch_keeps_what_was_there)
{
    make_run("later", NULL, "0.25");
    expect_status(shell("mkdir local && evenarm collate run --db h.db --scratch local && chmod 640 "
                        "h.db && evenarm collate later --db h.db --scratch local && rmdir local"),
                  0);
    cr_expect_str_eq(ask("h.db", "SELECT count(*) FROM launches"), "24");
    cr_expect_str_eq(shell("stat -c %%a h.db").out, "640\n");
    expect_status(shell("evenarm collate run --scratch absent"), 2);
}

Test(collate, writers_and_readers_at_once_lose_no_row)
{
    make_run("second", NULL, "0.25");
    make_run("third", NULL, "0.75");
    struct outcome outcome =
        shell(": > h.db; for run in run second third run second third; do"
              " (evenarm collate $run --db h.db > /dev/null || echo writer failed) &"
              " (evenarm query --db h.db --format csv 'SELECT count(*) %% 12 AS n FROM launches' |"
              "  grep -q '^0' || echo reader failed) & done; wait");
    cr_expect_str_empty(outcome.out, "%s%s", outcome.out, outcome.err);
    cr_expect_str_eq(ask("h.db", "SELECT count(*), count(DISTINCT run) FROM launches"), "36,3");
}

Test(collate, a_full_disk_leaves_the_database_as_it_was)
{
    make_run("later", NULL, "0.25");
    expect_status(shell("evenarm collate run --db h.db && cp h.db before.db"), 0);
    expect_status(shell("trap '' XFSZ; ulimit -f 8; evenarm collate later --db h.db"), 3);
    cr_expect_str_eq(ask("h.db", "SELECT count(*) FROM runs"), "1");
    expect_status(shell("cmp h.db before.db"), 0);
}

Test(collate, bad_usage)
{
    static const char *const commands[] = {"collate",
                                           "collate absent",
                                           "collate .",
                                           "collate run --format pdf",
                                           "collate run run",
                                           "collate run --db absent/h.db",
                                           "collate run --db ''",
                                           "collate run --json absent/v.json",
                                           "query 'SELECT 1'",
                                           "query --db run",
                                           "history --db run",
                                           "history --db h.db --arm new"};
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++) {
        struct outcome outcome = shell("evenarm %s", commands[i]);
        expect_status(outcome, 2);
        cr_expect_str_not_empty(outcome.err);
    }
}
