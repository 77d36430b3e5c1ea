/* `evenarm plan`, and what `run`, `submit` and the report do with predictions. */
#include "schemas/util/file.h"
#include "tests/support/support.h"

/* The predictor answers with its input, in which SIZE stands for the cell's variable. */
static void write_campaign(const char *size, const char *more)
{
    scratch_write("predict.sh", "echo \"$EVENARM_CELL\" >> asked\nsed \"s/SIZE/$2/g\" \"$1\"\n");
    scratch_write("answer.json",
                  "{\"metrics\": {\"wall_seconds\": 600, \"peak_rss_bytes\": SIZE, \"items\": 7},"
                  " \"ranges\": {\"wall_seconds\": [0, 1200], \"peak_rss_bytes\": [SIZE, SIZE]},"
                  " \"exact\": [\"items\"]}");
    scratch_write("c.yaml",
                  test_format("schema: evenarm.campaign/1\nname: c\nreps: 3\n"
                              "command: [echo, '8']\nmetrics: {items: {stdout: '[0-9]+'}}\n"
                              "predictor: [sh, predict.sh, answer.json, '{size}']\n"
                              "arms: [{name: a}]\ncells: [{name: one, vars: {size: %s}}]\n%s",
                              size, more));
    scratch_write("site.yaml", "schema: evenarm.site/1\nname: s\nnode: {cores: 4, memory: 8G}\n"
                               "time: 5m\nmax_time: 10h\n");
}

TestSuite(plan, .init = scratch_enter, .fini = scratch_leave);

Test(plan, gives_launches_node_hours_and_memory)
{
    write_campaign("1000000000", "ranks: 4\nnodes: 2\nwarmup: 1\n");
    expect_status(shell("evenarm plan c.yaml --site site.yaml --json plan.json"), 0);
    int launches = 0;
    double hours = 0;
    double bytes = 0;
    cr_assert_eq(json_unpack(scratch_read_json("plan.json"), "{s:i, s:{s:F}, s:[{s:{s:F}}]}",
                             "launches", &launches, "node_hours", "likely", &hours, "cells",
                             "node_bytes", "likely", &bytes),
                 0);
    cr_assert_eq(launches, 4);
    cr_assert_float_eq(hours, 2 * 4 * 600 / 3600.0, 1e-9);
    cr_assert(bytes == 2e9);
    cr_assert_not(file_exists("results"));
}

Test(plan, submit_fills_in_what_the_cell_leaves_open)
{
    write_campaign("1073741824", "");
    const char *scripts = shell("evenarm submit c.yaml --site site.yaml --dry-run").out;
    expect_contains(scripts, "1:19:00"); /* 1.25 x 3 x 1200 s, and 186 s */
    expect_contains(scripts, "--mem=1536M");
    expect_lacks(shell("evenarm submit c.yaml --site site.yaml --dry-run --ignore-predictions").out,
                 "--mem=");
    write_campaign("1073741824", "time: 2h\nmemory: 3G\n");
    scripts = shell("evenarm submit c.yaml --site site.yaml --dry-run").out;
    expect_contains(scripts, "2:00:00");
    expect_lacks(scripts, "--mem=1536M");
}

Test(plan, a_cell_that_cannot_fit_is_refused_unless_told_to_go_on)
{
    write_campaign("9e15", "");
    const char *const commands[] = {"plan c.yaml", "run c.yaml --out r",
                                    "submit c.yaml --site site.yaml --out r"};
    for (size_t i = 0; i < 3; i++) {
        struct outcome outcome = shell("evenarm %s", commands[i]);
        expect_status(outcome, 3);
        expect_contains(outcome.err, "cell \"one\" will not fit: a node needs");
    }
    cr_assert_not(file_exists("r"));
    expect_status(shell("evenarm run c.yaml --out r --ignore-predictions"), 0);
    cr_assert(file_exists("r/predictions.json"));
}

Test(plan, a_miss_is_reported_kept_and_replayed)
{
    write_campaign("1", "assert: [{name: n, holds: items == predicted.items + 1 and "
                        "a.predicted_high.wall_seconds == 1200}]\n");
    struct outcome outcome = shell("evenarm run c.yaml --out r --json verdict.json");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "MISS");
    expect_contains(outcome.out, "2 of 3 predictions missed");
    expect_status(shell("evenarm run c.yaml --out r"), 0);
    cr_assert_str_eq(scratch_read("asked"), "one\n");

    scratch_write("answer.json", "no longer what it was");
    outcome = shell("evenarm plan --replay r --format csv");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "one,a,items,8,7,7,MISS");

    scratch_write("predict.sh",
                  "echo '{\"metrics\": {\"items\": 8, \"peak_rss_bytes\": 1},"
                  " \"ranges\": {\"peak_rss_bytes\": [0, 1e12]}}' > \"$EVENARM_RESULT\"\n");
    outcome = shell("evenarm plan --replay r");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "predict.sh has changed");
    expect_status(shell("evenarm plan --replay r --allow-source-drift --json replay.json"), 0);

    expect_status(shell("evenarm plan c.yaml --json plan.json"), 0);
    if (shell("/usr/bin/python3 -c 'import jsonschema, yaml'").status == 0)
        expect_status(
            shell("/usr/bin/python3 '%s' r/predictions.json verdict.json replay.json plan.json",
                  test_source("tests/e2e/validate_formats.py")),
            0);

    scratch_write("r/predictions.json", "{");
    outcome = shell("evenarm collate r");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "predictions.json");
}

Test(plan, earlier_records_predict_the_cells_that_are_unchanged)
{
    const char *form = "schema: evenarm.campaign/1\nname: c\nreps: 2\ncommand: [echo, '{n}']\n"
                       "arms: [{name: a}]\ncells: [{name: x, vars: {n: 1}}, {name: y, vars: {n: ";
    scratch_write("c.yaml", test_format("%s2}}]\n", form));
    expect_contains(shell("evenarm plan c.yaml").out, "The time of 2 cells is not known");
    expect_status(shell("evenarm run c.yaml"), 0);
    expect_contains(shell("evenarm plan c.yaml").out, "node-hours (");
    scratch_write("c.yaml", test_format("%s3}}]\n", form));
    expect_contains(shell("evenarm plan c.yaml --predict-from results/c/results.db").out,
                    "The time of 1 cell is not known");
    expect_contains(shell("evenarm run c.yaml --out again --predict-from results/c").out,
                    "Predictions");
    expect_status(shell("evenarm plan c.yaml --predict-from nowhere"), 2);
}

Test(plan, a_broken_predictor_is_named_with_its_fault)
{
    const char *const faults[][2] = {
        {"echo broken >&2; exit 4", "broken"},
        {"true", "wrote neither"},
        {"echo '{\"metrics\": {\"x\": 1}, \"ranges\": {\"x\": [2, 3]}}'", "must be [low, high]"},
        {"echo '{\"metrics\": {\"x\": 1}, \"exact\": [\"y\"]}'", "\"exact\" must list"},
        {"echo '{\"metrics\": {\"wall_seconds\": -1}}'", "below zero"},
    };
    write_campaign("1", "");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        scratch_write("predict.sh", faults[i][0]);
        struct outcome outcome = shell("evenarm run c.yaml --out r");
        cr_assert(outcome.status >= 2);
        expect_contains(outcome.err, "the predictor, for arm \"a\" in cell \"one\"");
        expect_contains(outcome.err, faults[i][1]);
    }
    expect_status(shell("evenarm run c.yaml --out r --ignore-predictions"), 0);
}
