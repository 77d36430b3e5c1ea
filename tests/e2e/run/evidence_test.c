/* A verdict follows from what the run folder proves. */
#include "schemas/util/array.h"
#include "tests/support/support.h"

#include <sqlite3.h>

TestSuite(evidence, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

static void write_campaign(const char *line, const char *more)
{
    scratch_write("c.yaml", test_format("schema: evenarm.campaign/1\nname: c\n"
                                        "command: [sh, -c, '%s; echo 1', '{arm}']\n"
                                        "arms: [{name: old}, {name: new}]\n"
                                        "metrics: {m: {stdout: '[0-9]+'}}\n%s\n",
                                        line, more));
}

#define RUN "evenarm run c.yaml --out o"
#define TIMED "reps: auto\nmax_time: 1ms"

static void expect_says(const char *command, int status, const char *words)
{
    struct outcome outcome = shell("{ %s; } 2>&1", command);
    expect_status(outcome, status);
    expect_contains(outcome.out, words);
}

static const char *count_records(void)
{
    return shell("ls o/records | wc -l").out;
}

/* Leaves the folder as evenarm 0.1.0 would have written it. */
static void make_released(void)
{
    static const char *const members[] = {"checksum", "campaign_text", "stops", "warning_kinds"};
    char *rest = (char *)test_format("%s", shell("echo o/run.json o/*/*.json").out);
    for (const char *path; (path = strsep(&rest, " \n")) && *path;) {
        json_t *document = scratch_read_json(path);
        for (size_t i = 0; i < ARRAY_COUNT(members); i++)
            json_object_del(document, members[i]);
        cr_assert_eq(json_dump_file(document, path, JSON_INDENT(1)), 0);
    }
    expect_status(shell("rm -f o/results.db"), 0);
}

Test(evidence, max_time_ends_a_run_until_it_is_raised)
{
    write_campaign("sleep 0.01", TIMED);
    expect_says(RUN, 0, "stopped after 2 reps");
    expect_says("cat o/allocations/*", 0, "\"reason\": \"max_time\"");
    expect_status(shell(RUN), 0);
    cr_expect_str_eq(count_records(), "4\n");
    write_campaign("sleep 0.01", "reps: auto\nmax_time: 2ms");
    expect_says("evenarm collate o --campaign c.yaml", 3, "2 of 200 reps");
    expect_says(RUN, 0, "stopped after 4 reps");
    expect_says("rm o/records/*r00000[23]*; evenarm collate o", 3, "4 records of allocation");
}

Test(evidence, an_interrupt_is_recorded_and_is_no_max_time)
{
    write_campaign("[ $EVENARM_REP -lt 2 ] || { touch here; sleep 60; }",
                   "reps: auto\nmax_time: 1h");
    expect_says(RUN " --junit j.xml & until [ -e here ]; do sleep 0.05; done; kill $!; wait $!", 3,
                "it was interrupted");
    expect_contains(scratch_read("j.xml"), "errors=\"1\"");
    make_released();
    expect_says("evenarm collate o", 3, "2 of 200 reps");
}

Test(evidence, the_times_of_a_released_folder_can_prove_max_time)
{
    write_campaign("sleep 0.01", TIMED);
    expect_status(shell(RUN), 0);
    make_released();
    expect_says("evenarm collate o", 0, "stopped after 2 reps");
    expect_status(shell(RUN " && evenarm collate o"), 0);
    cr_expect_str_eq(count_records(), "4\n");
}

/* The verdict is known after 14 reps. The ratios lie on both sides of the gate's limit. */
#define STRADDLES                                        \
    "[ $EVENARM_REP != \"$END\" ] || kill -9 $HARNESS; " \
    "[ $0 = old ] || printf $((10 + EVENARM_REP / 2 % 2 * 2)); [ $0 = new ] || printf 9"
#define AUTO "reps: auto\nmax_reps: 20\ncompare: [m]\n"
#define GATE "assert: [{gate: m, not_higher_by: 20%, in_doubt: pass}]"

Test(evidence, a_run_that_is_killed_before_its_gate_is_decided_is_incomplete)
{
    write_campaign(STRADDLES, AUTO GATE);
    shell("END=16 sh -c 'export HARNESS=$$; exec " RUN "'");
    expect_says("evenarm collate o", 3, "16 of 20 reps");
    expect_says(RUN, 0, "20/20");
}

Test(evidence, running_again_adds_no_rep_to_a_complete_run)
{
    write_campaign(STRADDLES, AUTO);
    expect_says(RUN, 0, "14/14");
    write_campaign(STRADDLES, AUTO GATE);
    expect_says(RUN, 0, "14/14");
    make_released();
    expect_says(RUN " && evenarm collate o --campaign c.yaml", 0, "14/14");
    cr_expect_str_eq(count_records(), "28\n");
}

Test(evidence, a_released_record_must_agree_with_itself_and_the_database)
{
    static const char *const cases[][2] = {
        {"s/^ \"exit_code\": 0/&, \"signal\": 9/", "its status is ok"},
        {"s/\"peak_rss_bytes\": /&1/; T; :rest; n; b rest", "\"per_rank\" gives"},
        {"s/\"rep\": 1/\"rep\": 0/", "a copy or was edited"},
    };
    write_campaign("true", "reps: 2");
    expect_status(shell(RUN), 0);
    make_released();
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_says(test_format("rm -rf p; cp -r o p; sed -i '%s' p/records/*; evenarm collate p",
                                cases[i][0]),
                    3, cases[i][1]);
    expect_says("evenarm collate o; sed -i 's/\"m\": 1/\"m\": 2/' o/records/*; evenarm collate o",
                0, "was changed or removed");
}

Test(evidence, an_edit_is_named_and_a_new_layout_is_none)
{
    static const struct {
        const char *edit;
        int status;
        const char *words;
    } cases[] = {
        {"sed -i 's/^ *//; s/$/\\r/' run.json */*.json", 0, "PASS"},
        {"sed -i 's/\"m\": 1/\"m\": 0/' records/*", 3, "was edited"},
        {"sed -i 's/\"checksum\"/\"x\"/' records/*", 3, "was edited"},
        {"sed -i 's/\"checksum\"/\"x\"/; /campaign_text/d' run.json", 2, "run.json: it was edited"},
        {"sed -i 's/reps: 2/reps: 1/' campaign.yaml", 3, "campaign.yaml was edited"},
        {"rm allocations/*", 0, "is gone"},
        {"mkfifo predictions.json", 0, "not a regular file"},
    };
    write_campaign("true", "reps: 2\nassert: [{holds: m < 2}]");
    expect_status(shell(RUN " && rm o/results.db"), 0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_says(test_format("rm -rf p; cp -r o p; cd p; %s; evenarm collate .", cases[i].edit),
                    cases[i].status, cases[i].words);
    expect_says(
        "sed -i 's/m < 2/m < 1/' o/campaign.yaml; evenarm collate o --campaign o/campaign.yaml", 1,
        "FAIL");
}

Test(evidence, reps_can_be_raised_but_not_lowered)
{
    write_campaign("true", "reps: 2");
    expect_status(shell(RUN), 0);
    write_campaign("true", "reps: 4");
    expect_says(RUN, 0, "reps was raised from 2 to 4");
    cr_expect_str_eq(count_records(), "8\n");
    write_campaign("true", "reps: 2");
    expect_says(RUN, 2, "a lower \"reps\"");
    write_campaign("true", "reps: auto");
    expect_says("evenarm collate o --campaign c.yaml", 2, "\"reps\" differs");
    make_released();
    expect_says("sed -i 's/reps: 4/reps: 2/' o/campaign.yaml; evenarm collate o", 3,
                "4 records of reps beyond");
}

Test(evidence, an_incomplete_reference_is_named)
{
    write_campaign("true", "reps: 2");
    expect_status(shell(RUN " && cp -r o earlier"), 0);
    write_campaign("true", "reps: 2\nassert: [{holds: new.m == reference.new.m}]");
    const char *collate = "evenarm collate o --campaign c.yaml --reference earlier";
    expect_says(collate, 0, "PASS");
    expect_status(shell("rm earlier/records/*r000001*; evenarm collate earlier"), 3);
    expect_says(collate, 3, "reference run in earlier is incomplete");
    const char *id = json_string_value(json_object_get(scratch_read_json("o/run.json"), "id"));
    write_campaign("true", test_format("reps: 2\nassert: [{holds: new.m == reference.new.m}]\n"
                                       "reference: {run: %s}",
                                       id));
    expect_says(test_format("%s/results.db", collate), 3, "is incomplete; finish it");
}

Test(evidence, an_incomplete_folder_still_gives_predictions)
{
    write_campaign("true", "reps: 2");
    expect_status(shell(RUN " && rm o/records/*r000001*"), 0);
    expect_says("evenarm run c.yaml --out p --predict-from o --json -", 0, "\"measured\"");
}

static void edit_database(const char *path, const char *sql)
{
    sqlite3 *database = NULL;
    cr_assert_eq(sqlite3_open(path, &database), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

Test(evidence, an_edited_database_is_no_reference_until_it_is_corrected)
{
    write_campaign("true", "reps: 2");
    expect_status(shell("evenarm run c.yaml --out earlier --db h.db"), 0);
    write_campaign("true", "reps: 2\nassert: [{holds: new.m <= reference.new.m}]");
    expect_says(RUN " --db h.db", 0, "PASS");
    edit_database("h.db",
                  "UPDATE stored_value SET value = 9; DELETE FROM stored_launch WHERE id > 6");
    expect_says("evenarm collate o --db h.db", 3, "was edited in its database");
    expect_says("evenarm collate earlier --db h.db", 0, "differed from 4 records");
    expect_says("evenarm collate o --db h.db", 0, "PASS");
}
