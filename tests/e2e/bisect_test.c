/* bisect, --stack, history and the build cache, on a repository whose program prints its cost. */
#include "harness/build/cache_space.h"
#include "schemas/util/file.h"
#include "tests/support/validate.h"

#include <sqlite3.h>
#include <unistd.h>

#define BUILD "--build 'cc -o prog main.c' "
#define COST "--metric 'cost=([0-9]+)' "
#define BISECT "evenarm bisect good..HEAD --json ../result.json " BUILD COST

static void git(const char *arguments)
{
    expect_status(shell("git -c user.name=Tester -c user.email=t@example.org %s", arguments), 0);
}

/* The commit is tagged with its subject. */
static void commit(const char *subject, const char *file, const char *text)
{
    scratch_write(file, text);
    git("add --all");
    git(test_format("commit -qm %s && git tag %s", subject, subject));
}

static void start(void)
{
    scratch_enter();
    git("init -q -b main repository");
    cr_assert_eq(chdir("repository"), 0);
    scratch_write("main.c", "#include <stdio.h>\n#include \"a.h\"\n#include \"b.h\"\n"
                            "int other = OTHER;\nint main(void) { printf(\"%d\", COST); }\n");
    scratch_write("b.h", "#define OTHER 0\n");
    commit("good", "a.h", "#define COST 100\n");
}

TestSuite(bisect, .init = start, .fini = scratch_leave);

static const char *hash_of(const char *ref)
{
    return shell("printf %%s $(git rev-parse %s)", ref).out;
}

static json_t *result(const char *member)
{
    return json_object_get(scratch_read_json("../result.json"), member);
}

static void expect_culprit(struct outcome outcome, const char *ref)
{
    expect_status(outcome, 0);
    expect_contains(outcome.out, hash_of(ref));
    cr_expect_str_eq(json_string_value(result("culprit")), hash_of(ref));
}

static void expect_candidates(struct outcome outcome, const char *first, const char *second)
{
    expect_status(outcome, 3);
    cr_expect(json_is_null(result("culprit")));
    cr_assert_eq(json_array_size(result("candidates")), 2, "%s", outcome.out);
    cr_expect_str_eq(json_string_value(json_array_get(result("candidates"), 0)), hash_of(first));
    cr_expect_str_eq(json_string_value(json_array_get(result("candidates"), 1)), hash_of(second));
}

Test(bisect, names_the_commit_past_a_broken_one_and_only_reads_the_checkout)
{
    commit("other", "b.h", "#define OTHER 1\n");
    commit("broken", "b.h", "#error\n");
    commit("mended", "b.h", "#define OTHER 2\n");
    commit("slow", "a.h", "#define COST 120\n");
    commit("notes", "README", "notes");
    scratch_write("a.h", "#error uncommitted\n");
    const char *list = "find . -type f -printf '%p %T@\\n' | sort";
    const char *before = shell("%s", list).out;
    struct outcome outcome = shell(BISECT "--html ../page.html ./prog");
    expect_culprit(outcome, "slow");
    expect_contains(outcome.out, "Author: Tester <t@example.org>\nSubject: slow\n");
    expect_contains(outcome.out, test_format("20%% more cost than %.12s", hash_of("mended")));
    expect_contains(scratch_read("../page.html"), hash_of("slow"));
    cr_expect_eq(json_array_size(result("skipped")), 1);
    cr_expect_eq(json_integer_value(result("builds")), 5);
    cr_expect_str_eq(shell("%s", list).out, before);
    expect_status(validate_formats("../result.json"), 0);
}

Test(bisect, lists_a_broken_commit_beside_the_change)
{
    commit("broken", "a.h", "#error\n");
    commit("slow", "a.h", "#define COST 120\n");
    commit("notes", "README", "notes");
    expect_candidates(shell(BISECT "./prog"), "broken", "slow");
}

Test(bisect, says_when_the_change_is_spread)
{
    commit("first", "a.h", "#define COST 110\n");
    commit("notes", "README", "notes");
    commit("second", "a.h", "#define COST 120\n");
    struct outcome outcome = shell(BISECT "./prog");
    expect_candidates(outcome, "first", "second");
    expect_contains(outcome.out, "spread over several commits");
}

Test(bisect, confirms_the_ends_first)
{
    commit("other", "b.h", "#define OTHER 1\n");
    commit("notes", "README", "notes");
    struct outcome outcome = shell(BISECT "./prog");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "the ends have the same cost");
    cr_expect_eq(json_integer_value(result("builds")), 2);
    outcome = shell(BISECT "--max-reps 2 ./prog");
    expect_candidates(outcome, "other", "notes");
    expect_contains(outcome.out, "noise hides");
}

Test(bisect, follows_a_merge_into_its_branch)
{
    git("checkout -qb side");
    commit("slow", "a.h", "#define COST 120\n");
    commit("notes", "README", "notes");
    git("checkout -q main");
    commit("other", "b.h", "#define OTHER 1\n");
    git("merge -q --no-edit side");
    expect_culprit(shell(BISECT "./prog"), "slow");
}

Test(bisect, names_a_merge_whose_sides_are_harmless_alone)
{
    git("checkout -qb side");
    commit("uses", "a.h", "#define COST (100 + 20 * OTHER)\n");
    git("checkout -q main");
    commit("other", "b.h", "#define OTHER 1\n");
    git("merge -q --no-edit side");
    expect_culprit(shell(BISECT "./prog"), "HEAD");
}

Test(bisect, finds_a_data_file_that_the_command_does_not_name)
{
    scratch_write("main.c", "#include <stdio.h>\n"
                            "int main(void) { printf(\"%d\", getc(fopen(\"data\", \"r\"))); }\n");
    commit("reads", "data", "A");
    git("tag -f good");
    commit("slow", "data", "z");
    commit("notes", "README", "notes");
    expect_culprit(shell(BISECT "./prog"), "slow");
}

Test(bisect, resumes_after_a_kill_without_repeating_launches)
{
    commit("other", "b.h", "#define OTHER 1\n");
    commit("slow", "a.h", "#define COST 120\n");
    /* The step before the 42nd launch, in the first step, kills evenarm. */
    scratch_write("../count.sh", "cd \"$(dirname \"$0\")\"; echo >> count\n"
                                 "[ $(wc -l < count) != 42 ] || kill -9 $(cat pid)\n");
    const char *command =
        "echo $$ > ../pid; exec " BISECT "--prepare \"sh $PWD/../count.sh\" ./prog";
    expect_status(shell("%s", command), 137);
    expect_culprit(shell("%s", command), "slow");
    /* Three inspections, two comparisons and one step; then the block that was cut short. */
    cr_expect_leq(strlen(scratch_read("../count")), 3 * 2 + 2 * 28 + 18 + 6);
}

Test(bisect, refuses_bad_usage)
{
    commit("slow", "a.h", "#define COST 120\n");
    const char *const cases[][2] = {
        {"HEAD true", "is no range"},
        {"HEAD..good true", "older commit first"},
        {"nothing..HEAD true", "no branch, tag or commit"},
        {"good.. --compare wall_seconds,user_seconds true", "one metric"},
        {"good.. --compare absent true", "absent"},
        {"good..", "one command"},
    };
    for (size_t i = 0; i < 6; i++) {
        struct outcome outcome = shell("evenarm bisect %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
}

Test(bisect, a_stack_merges_equal_binaries_and_leads_with_the_change)
{
    commit("notes", "README", "notes");
    commit("other", "b.h", "#define OTHER 1\n");
    commit("slow", "a.h", "#define COST 120\n");
    commit("more", "README", "more");
    struct outcome outcome =
        shell("evenarm ab --stack --refs good..HEAD --json ../result.json " BUILD COST
              "--compare cost ./prog");
    expect_status(outcome, 0);
    const char *lead =
        test_format("%.12s has 20%% more cost than %.12s", hash_of("slow"), hash_of("other"));
    cr_expect_eq(strncmp(outcome.out, lead, strlen(lead)), 0, "%s", outcome.out);
    cr_expect_eq(json_array_size(result("comparisons")), 3);
    expect_contains(outcome.out, test_format("have no arm: %.12s, HEAD.", hash_of("notes")));
}

Test(bisect, a_stack_ignores_debug_information_and_keeps_a_change_of_data)
{
    const char *program = "#include <stdio.h>\nconst char *source = __FILE__;\n"
                          "int main(void) { printf(\"%d\", getc(fopen(\"data\", \"r\"))); }\n";
    scratch_write("main.c", program);
    commit("reads", "data", "A");
    commit("comment", "main.c", test_format("/* A comment. */\n%s", program));
    commit("slow", "data", "z");
    commit("notes", "README", "notes");
    struct outcome outcome =
        shell("evenarm ab --stack --refs reads..HEAD --build 'cc -g -o prog $PWD/main.c' " COST
              "--compare cost ./prog");
    expect_status(outcome, 0);
    expect_contains(outcome.out, test_format("have no arm: %.12s, HEAD.", hash_of("comment")));
    expect_contains(outcome.out,
                    test_format("%.12s has 88%% more cost than reads", hash_of("slow")));
}

Test(bisect, a_stack_keeps_every_commit_if_no_program_is_built)
{
    commit("notes", "README", "notes");
    commit("slow", "a.h", "#define COST 120\n");
    struct outcome outcome = shell("evenarm ab --stack --refs good..HEAD " COST
                                   "--compare cost 'grep -rh --include=*.h COST'");
    expect_status(outcome, 0);
    expect_contains(outcome.out,
                    test_format("HEAD has 20%% more cost than %.12s", hash_of("notes")));
}

Test(bisect, history_prints_a_command_that_finds_the_commit_and_marks_a_new_machine)
{
    commit("slow", "a.h", "#define COST 120\n");
    git("checkout -q good");
    expect_status(shell("for run in 1 2 3 4 5 6 7 8; do [ $run != 5 ] || git checkout -q main; "
                        "evenarm ab --refs HEAD --null -r 1 --db ../all.db " BUILD COST
                        "./prog || exit; done"),
                  0);
    const char *history = "evenarm history --db ../all.db cost --arm HEAD --json ../result.json "
                          "--html ../page.html --plots ../plots";
    struct outcome outcome = shell("%s", history);
    expect_contains(outcome.out, "from 100 to 120 (1.20×)");
    expect_contains(scratch_read("../page.html"), "<svg");
    expect_contains(shell("cat ../plots/*.svg").out, "1.20×");
    expect_status(validate_formats("../result.json"), 0);
    cr_assert_eq(json_array_size(result("steps")), 1);
    const char *command =
        json_string_value(json_object_get(json_array_get(result("steps"), 0), "bisect"));
    expect_contains(outcome.out, command);
    expect_culprit(shell("%s --json ../result.json", command), "slow");

    sqlite3 *database = NULL;
    cr_assert_eq(sqlite3_open("../all.db", &database), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(database,
                              "UPDATE stored_allocation SET document = json_set(document, "
                              "'$.machine.host', 'elsewhere') WHERE run_id > 4",
                              NULL, NULL, NULL),
                 SQLITE_OK);
    sqlite3_close(database);
    outcome = shell("%s", history);
    expect_contains(outcome.out, "to elsewhere");
    cr_expect_eq(json_array_size(result("steps")), 0);
    cr_expect_eq(json_array_size(result("machine_changes")), 1);
}

Test(bisect, finds_the_commit_that_changed_a_case_of_a_suite)
{
    commit("other", "b.h", "#define OTHER 1\n");
    commit("slow", "a.h", "#define COST 120\n");
    scratch_write("../bench.sh", "echo '{\"context\": {}, \"benchmarks\": [{\"name\": \"BM[1]\", "
                                 "\"real_time\": '$(./prog)'}]}'\n");
    const char *bisect =
        "evenarm bisect good..HEAD --json ../result.json --suite " BUILD "\"sh $PWD/../bench.sh\"";
    struct outcome outcome = shell("%s", bisect);
    expect_status(outcome, 2);
    expect_contains(outcome.err, "give --compare one case in full");
    expect_culprit(shell("%s --compare 'case_seconds/BM[1]'", bisect), "slow");
}

Test(bisect, history_calls_a_step_better_or_worse_by_the_campaign)
{
    scratch_write("c.yaml", "schema: evenarm.campaign/1\nname: rate\nreps: 1\n"
                            "arms: [{name: a, command: cat rate}]\n"
                            "metrics: {rate: {stdout: '[0-9]+', better: higher}}\n");
    expect_status(shell("for run in 1 2 3 4 5 6 7 8; do echo $((run < 5 ? 200 : 50)) > rate; "
                        "evenarm run c.yaml --out ../run$run --db ../all.db || exit; done"),
                  0);
    expect_contains(shell("evenarm history --db ../all.db rate --json ../result.json").out,
                    "from 200 to 50 (0.25×, worse)");
    json_t *step = json_array_get(result("steps"), 0);
    cr_expect_str_eq(json_string_value(json_object_get(step, "outcome")), "worse");
    expect_status(validate_formats("../result.json"), 0);
}

#define AB_REFS(refs) "evenarm ab -r 1 --allow-equal --refs " refs " --build true true"

Test(bisect, the_cache_keeps_to_its_limit_and_spares_builds_in_use)
{
    commit("one", "README", "1");
    commit("two", "README", "2");
    expect_status(shell(AB_REFS("good,one")), 0);
    expect_contains(shell("evenarm cache").out, "holds 2 builds");
    expect_status(shell("EVENARM_CACHE_LIMIT=1 " AB_REFS("one,two")), 0);
    expect_contains(shell("evenarm cache").out, "holds 2 builds");
    expect_lacks(shell(AB_REFS("one,two")).err, "building");
    expect_status(shell("EVENARM_CACHE_LIMIT=much " AB_REFS("good,two")), 2);

    struct error error;
    const char *entry = shell("set -- $XDG_CACHE_HOME/evenarm/builds/*; printf %%s $1").out;
    int held = cache_entry_hold(entry, &error);
    expect_contains(shell("evenarm cache --clear").out, "holds 1 build,");
    cr_assert(cache_entry_reserve(entry, &error));
    close(held);
    expect_status(shell("EVENARM_CACHE_LIMIT=1 " AB_REFS("good,good~0")), 0);
    cr_expect(file_exists(entry));
    expect_contains(shell("evenarm cache --clear").out, "holds 0 builds");
}
