/* What a newcomer meets first: help, completion, doctor, and the shipped campaigns. */
#include "schemas/run/checksum.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "tests/support/validate.h"

TestSuite(usage, .init = scratch_enter, .fini = scratch_leave);

/* What bash offers after `line`, whose last word may be ''. */
static const char *completions(const char *line)
{
    scratch_write(
        "complete",
        test_format("source '%s'; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                    "_evenarm $COMP_WORDS \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
                    "echo \"${COMPREPLY[*]}\" | tr -d '\\n'",
                    test_source("docs/shell/completion.bash"), line));
    struct outcome outcome = shell("bash complete");
    cr_expect_str_eq(outcome.err, "");
    return outcome.out;
}

Test(usage, completion_follows_the_help)
{
    static const char *const cases[][2] = {
        {"evenarm c", "cache cancel collate"},
        {"evenarm ab --max-r", "--max-reps"},
        {"evenarm ab --pin ''", "compact spread numa observe"},
        {"evenarm collate --format =", "text markdown csv latex html"},
        {"evenarm collate --format = m", "markdown"},
        {"evenarm submit --site gr", "gridunesp"},
        {"evenarm run launch", "launch-cost"},
        {"evenarm run --out launch", ""},
        {"evenarm-engine run --layout ''", "retained dense sparse"},
        {"evenarm-engine run --routing ''", "scatter linear"},
        {"evenarm-engine generate h", "hubbard"},
    };
    bool has_engine = file_exists(TEST_BINARY_DIR "/bin/evenarm-engine");
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        if (!has_engine && strstr(cases[i][0], "-engine"))
            continue;
        const char *offered = completions(cases[i][0]);
        cr_expect_str_eq(offered, cases[i][1], "%s: %s", cases[i][0], offered);
    }
}

Test(usage, every_command_has_examples_and_refuses_an_unknown_option)
{
    const char *names = completions("evenarm ''");
    expect_contains(names, "ab init plan run doctor");
    expect_status(shell("for name in %s; do evenarm help $name | grep -q \"^  .*evenarm $name\" || "
                        "exit 1; evenarm $name --no-such; [ $? = 2 ] || exit 1; done",
                        names),
                  0);
    cr_expect_str_eq(shell("evenarm --version").out, "evenarm " EVENARM_VERSION "\n");
}

Test(usage, doctor_reports_what_is_missing_and_still_succeeds)
{
    struct outcome outcome = shell("PATH=. HWLOC_SYNTHETIC='pack:2 core:14 pu:2' " TEST_BINARY_DIR
                                   "/bin/evenarm doctor --json doctor.json");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "cores 28, hardware threads 56");
    expect_contains(outcome.out, "unset HWLOC_SYNTHETIC");
    expect_contains(outcome.out, "need mpirun on PATH");
    expect_contains(outcome.out, "SMT: ");
    expect_status(validate_formats("doctor.json"), 0);
}

Test(usage, a_shipped_campaign_is_found_by_name_unless_a_file_has_it)
{
    expect_contains(shell("mkdir graph-memory; evenarm run graph-memory --dry-run").out, "sparse");
    expect_status(shell("evenarm run graph-memory.yaml --dry-run"), 2);
    struct outcome outcome = shell("evenarm run graph");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "graph-memory, ");
    expect_contains(shell("evenarm init launch-cost; evenarm run launch-cost --dry-run").out,
                    "gzip");
}

Test(usage, equal_arms_are_refused_unless_allowed)
{
    scratch_write("c.yaml", "schema: evenarm.campaign/1\nname: c\nreps: 6\ncommand: 'true'\n"
                            "arms: [{name: a}, {name: b}]\n");
    struct outcome outcome = shell("evenarm run c.yaml --out out");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "allow_equal_arms");
    expect_lacks(outcome.out, "running again");
    outcome = shell("echo 'allow_equal_arms: true' >> c.yaml; evenarm run c.yaml --out out");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "are the same program");
}

Test(usage, a_run_folder_is_told_from_a_campaign)
{
    expect_status(shell("evenarm ab --reps 1 --out out true 'true x'"), 0);
    struct outcome outcome = shell("evenarm run out");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "out is a run folder");
}

Test(usage, load_is_reported_once_for_all_allocations)
{
    expect_status(shell("evenarm ab --reps 1 --out out true 'true x'"), 0);
    json_t *allocation = scratch_read_json(shell("printf %%s out/allocations/*").out);
    for (int i = 1; i <= 3; i++) {
        json_object_set_new(allocation, "id", json_sprintf("a%d", i));
        json_object_set_new(allocation, "warnings",
                            json_pack("[o]", json_sprintf("it was busy: %d", i)));
        json_object_set_new(allocation, "warning_kinds", json_pack("[s]", "busy"));
        json_object_del(allocation, "checksum");
        struct error error;
        cr_assert(checksum_write_file(test_format("out/allocations/a%d.json", i),
                                      json_incref(allocation), 0, &error));
    }
    const char *lines = shell("evenarm collate out | grep 'was busy'").out;
    expect_contains(lines, " busy allocations)");
    cr_expect_eq(strchr(lines, '\n'), strrchr(lines, '\n'));
}

Test(usage, the_page_says_when_metrics_go_without_a_plot)
{
    expect_status(shell("evenarm ab --reps 1 --html page.html --null 'echo 1' "
                        "$(seq -f '--metric=m%%g=1' 40) --compare $(seq -s, -f m%%g 40)"),
                  0);
    expect_contains(scratch_read("page.html"), "The first 32 of 40 compared metrics");
}

Test(usage, a_full_standard_output_is_reported_once)
{
    struct outcome outcome = shell("evenarm init - > /dev/full");
    expect_status(outcome, 3);
    cr_expect_str_eq(outcome.err,
                     "evenarm: cannot write to standard output: No space left on device\n");
}
