/* What the programs really write, and what ships with them, against schemas/json. */
#include "schemas/campaign/campaign.h"
#include "schemas/util/file.h"
#include "tests/support/validate.h"

TestSuite(formats, .init = scratch_enter, .fini = scratch_leave);

static void expect_valid(const char *paths, const char *formats)
{
    struct outcome outcome = validate_formats(paths);
    expect_status(outcome, 0);
    expect_contains(outcome.out, formats);
}

Test(formats, a_run_with_every_kind_of_launch_is_valid)
{
    scratch_write("repo/c.yaml",
                  "schema: evenarm.campaign/1\nname: all\nreps: 2\nmd5: true\ncounters: true\n"
                  "test: 'true'\ncommand: [sh, '{tree}/program', '{cell}']\nexpect: [n]\n"
                  "arms: [{name: a, ref: HEAD}, {name: b, working_tree: true, env: {B: 1}}]\n"
                  "cells: [{name: ok, threads: 1}, {name: failed}, {name: refused},\n"
                  "        {name: timeout, timeout: 50ms}]\n"
                  "assert: [{name: equal, holds: a.n == b.n}]\n");
    scratch_write(
        "repo/program",
        "case $1 in failed) kill -9 $$;; refused) exit;; timeout) exec sleep 99;; esac\n"
        "echo '{\"config\": {\"k\": 1}, \"metrics\": {\"n\": 3}}' > \"$EVENARM_RESULT\"\n");
    expect_status(
        shell("cd repo && export GIT_CONFIG_GLOBAL=/dev/null && git init -q && git add program && "
              "git -c user.name=t -c user.email=t@example.org commit -qm first"),
        0);
    expect_status(shell("evenarm run repo/c.yaml --out out --json verdict.json"), 3);
    cr_expect_str_eq(
        shell("grep -h '\"status\"' out/records/* | cut -d'\"' -f4 | sort -u | xargs").out,
        "failed ok refused timeout\n");
    expect_valid("out verdict.json", "evenarm.allocation/1 evenarm.builds/1 evenarm.campaign/1 "
                                     "evenarm.record/1 evenarm.run/1 evenarm.verdict/1");
}

Test(formats, an_ab_run_is_valid)
{
    expect_status(shell("evenarm ab --reps 6 --out out --json verdict.json true 'true {x}'"), 0);
    expect_valid("out verdict.json",
                 "evenarm.campaign/1 evenarm.record/1 evenarm.run/1 evenarm.verdict/1");
}

Test(formats, the_engine_and_its_ranks_write_valid_files)
{
    if (!file_exists(TEST_BINARY_DIR "/bin/evenarm-engine"))
        cr_skip_test("the engine is not built");
    const char *problem = test_source("tests/engine/data/small-pauli.json");
    scratch_write("c.yaml", test_format("schema: evenarm.campaign/1\nname: mpi\nreps: 1\nranks: 2\n"
                                        "arms: [{name: a, command: [evenarm-engine, run, '%s']}]\n",
                                        problem));
    expect_status(shell("evenarm-engine generate hubbard > problem.json && evenarm-engine run '%s' "
                        "--ops propagate,build_graph,energy,gradient --json result.json && "
                        "evenarm run c.yaml --out out",
                        problem),
                  0);
    expect_valid("out problem.json result.json",
                 "evenarm.problem/1 evenarm.record/1 evenarm.result/1");
}

Test(formats, shipped_files_are_valid)
{
    expect_valid(test_format("'%s'", test_source("campaigns")),
                 "evenarm.campaign/1 evenarm.problem/1 evenarm.site/1");
    const char *paths = shell("grep -rl --include='*.yaml' '^schema: " CAMPAIGN_SCHEMA "' '%s'",
                              test_source("campaigns"))
                            .out;
    for (size_t length; (length = strcspn(paths, "\n")) > 0; paths += length + 1) {
        struct error error;
        struct campaign *campaign = campaign_load(test_format("%.*s", (int)length, paths), &error);
        cr_expect(campaign, "%s", error.message);
        campaign_destroy(campaign);
    }
}

Test(formats, the_check_can_fail)
{
    scratch_write("bad/a.json",
                  "{\"schema\": \"evenarm.result/1\", \"metrics\": {\"a\": \"fast\"}}");
    scratch_write("bad/b.json", "{\"schema\": \"evenarm.novelty/1\"}");
    scratch_write("bad/c.yaml",
                  "{schema: evenarm.campaign/1, name: c, arms: [{name: a, rank: 2}]}");
    struct outcome outcome = validate_formats("bad");
    expect_status(outcome, 1);
    expect_contains(outcome.err, "a.json: /metrics/a");
    expect_contains(outcome.err, "evenarm.novelty/1 has no JSON Schema");
    expect_contains(outcome.err, "c.yaml: /arms/0");
}

Test(formats, init_writes_a_campaign_that_runs)
{
    expect_status(shell("evenarm init 'né: 1.yaml'"), 0);
    expect_status(shell("sed 's/^reps: .*/reps: 1/' né* > c.yaml && evenarm run c.yaml --out out"),
                  0);
    expect_contains(scratch_read("out/campaign.yaml"), "name: \"né: 1\"");
    expect_status(shell("evenarm init c.yaml"), 2);
    expect_contains(scratch_read("c.yaml"), "reps: 1\n");
}

Test(formats, every_setting_that_init_hides_is_valid)
{
    expect_status(shell("evenarm init - | sed -E 's/^( *)#([^ ])/\\1\\2/' > c.yaml"), 0);
    struct error error;
    struct campaign *campaign = campaign_load("c.yaml", &error);
    cr_assert(campaign, "%s", error.message);
    cr_expect(campaign->arm_count == 6 && campaign->cell_count == 10);
    campaign_destroy(campaign);
    expect_valid("c.yaml", CAMPAIGN_SCHEMA);
}
