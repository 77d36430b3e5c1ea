/* What a campaign is warned of, and what it is not. */
#include "schemas/campaign/campaign.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "tests/support/support.h"

/* All warnings, a line each. */
static const char *warnings_of(const char *keys)
{
    const char *text =
        test_format("schema: " CAMPAIGN_SCHEMA "\nname: w\narms: [{name: a}]\n%s\n", keys);
    struct error error;
    struct campaign *campaign = campaign_parse(text, strlen(text), "c.yaml", "/", &error);
    cr_assert_not_null(campaign, "%s", error.message);
    SCOPED(string_map_release) struct string_map warnings = {0};
    campaign_find_warnings(campaign, &warnings);
    campaign_destroy(campaign);
    const char *all = "";
    for (size_t i = 0; i < warnings.count; i++)
        all = test_format("%s%s\n", all, warnings.texts[i]);
    return all;
}

static const char *warnings_of_command(const char *command)
{
    return warnings_of(test_format("command: |\n  %s", command));
}

Test(campaign_warnings, bash_syntax_is_named)
{
    static const char *const commands[] = {
        "a &>/dev/null",
        "a &>> log",
        "if [[ -e a ]]; then b; fi",
        "touch f{1..3}",
        "cp a.{c,h} b",
        "for i in {1..3}; do a; done",
        "source env || true",
        "printf $'a\\n'",
        "a --seed \"$RANDOM\"",
        "[ a == b ] || c",
        "echo -e a | b",
        "((i++)) || a",
        "a $(b {1..3})",
        "diff <(a) <(b)",
        "a <<< b",
        "a |& b",
        "x+=1 || true",
    };
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        cr_expect(strstr(warnings_of_command(commands[i]), "bash syntax"), "%s", commands[i]);
    expect_contains(warnings_of("command: a\nprepare: rm f{1,2}"), "prepare: \"f{1,2}\" is bash");
}

Test(campaign_warnings, a_launcher_in_the_command_is_named)
{
    static const char *const commands[] = {
        "mpirun -n 2 a",    "/opt/bin/mpiexec.hydra a",  "cd b && X=1 srun a | tee log",
        "env X=1 mpirun a", "timeout 5 mpiexec a > log", "bash -c 'mpirun -n 2 a'",
    };
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        cr_expect(strstr(warnings_of_command(commands[i]), "--ranks"), "%s", commands[i]);
    expect_contains(warnings_of("command: [mpirun, a]"), "--ranks");
}

Test(campaign_warnings, failures_that_nothing_checks_are_named)
{
    static const char *const commands[] = {
        "bash -c 'a | b'", "env X=1 sh -c 'a; b' > log", "bash -ec 'a | b'", "a | b || c",
        "a & b",           "a & p=$!; b & wait $p $!",   "eval 'a | b'",
    };
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        cr_expect(strstr(warnings_of_command(commands[i]), "pass unseen"), "%s", commands[i]);
    expect_contains(warnings_of("command: [sh, -c, 'a | b']"), "pass unseen");
}

Test(campaign_warnings, shell_expansions_in_env_are_named)
{
    static const char *const keys[] = {
        "env: {A: $HOME/lib}",    "env: {A: '/opt:${PATH}'}",
        "env: {A: '/opt:~/lib'}", "env: {A: $(nproc)}",
        "env: {A: ~me/lib}",      "cells: [{name: c, env: {A: $B}}]",
        "build_env: {A: $B}",     "vars: {v: ~/lib}\nenv: {A: '{v}'}",
    };
    for (size_t i = 0; i < ARRAY_COUNT(keys); i++)
        cr_expect(strstr(warnings_of(test_format("command: a\n%s", keys[i])), "as written"), "%s",
                  keys[i]);
}

Test(campaign_warnings, a_test_gate_in_the_background_is_named)
{
    expect_contains(warnings_of("command: a\ntest: check &"), "background");
}

Test(campaign_warnings, sound_campaigns_get_none)
{
    static const char *const commands[] = {
        "awk '{print $1, $2}' a | grep '[[:digit:]]{1,3}'",
        "bash -c '[[ -e a ]] && source b &>/dev/null'",
        "find . -exec a {} + >log 2>&1",
        "a \"{1,2}\" ${x:-a,b} \"b$\" $RANDOM_SEED $((1 + 2))",
        "{ a 1,2; b ../c; } | d source",
        "a $(b '{1,2}')",
        "a --launcher mpirun",
        "bash -e -o pipefail -c 'a | b; c'",
        "sh -c 'a || b'",
        "a | b || exit 1",
        "a | { b || true; }",
        "a & b & wait",
        "./mpirun_test {rep},{rep}",
    };
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++)
        cr_expect_str_empty(warnings_of_command(commands[i]), "%s", commands[i]);
    cr_expect_str_empty(warnings_of("command: a\nsetup: mpirun b &\ntest: a & b & wait\n"
                                    "env: {A: $ORIGIN/lib, B: 5$, C: a~, D: '^a$|b'}"));
}

Test(campaign_warnings, an_axis_that_requests_nothing_is_named)
{
    expect_contains(warnings_of("command: x\nmatrix: {gpus_per_node: [1, 2]}"),
                    "add \"gpus_per_node: 0\" at the top level");
    expect_contains(warnings_of("command: x\nsweep: {anchor: {sbatch: a}, vary: {sbatch: b}}"),
                    "add \"sbatch: []\" at the top level");
    cr_expect_str_empty(warnings_of("command: x\ngpus_per_node: 0\nmatrix: {gpus_per_node: 1}"));
}
