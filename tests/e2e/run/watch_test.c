/* Scripts, libraries, preloads and inputs are watched during a run. */
#include "tests/e2e/run/launches.h"

TestSuite(watch, .init = scratch_enter, .fini = scratch_leave);

#define EDIT_IN_REP_2(file) "prepare: if [ $EVENARM_REP = 2 ]; then echo >> " file "; fi\n"

static void make_libraries(void)
{
    expect_status(shell("mkdir old new && cp $(ldd $(which evenarm) | awk '/libjansson/ {print "
                        "$3}') old/libx.so && cp old/libx.so new && echo >> new/libx.so"),
                  0);
}

Test(watch, a_script_behind_any_option_is_in_the_identity)
{
    static const char *const commands[] = {"bash -eo pipefail s",
                                           "bash +e -O extglob s",
                                           "bash --rcfile /dev/null -- s",
                                           "bash -o pipefail -c 'sh s'",
                                           "python3 -X dev -W ignore s",
                                           "python3 -Wignore -SXdev s",
                                           "perl -I lib s",
                                           "perl -Mfeature=say -w s",
                                           "env -S 'bash -o pipefail s'",
                                           "env -C lib sh ../s",
                                           NULL};
    expect_status(shell("mkdir lib && echo '# script' > s"), 0);
    for (size_t i = 0; commands[i]; i++) {
        expect_status(shell("rm -rf out"), 0);
        expect_status(
            launches_run(test_format("reps: 1\narms: [{name: a, command: \"%s\"}]\n", commands[i])),
            0);
        const struct record *record = launches_read("out").records;
        cr_expect(text_ends_with(record->files[record->file_count - 1].path, "/s"), "%s",
                  commands[i]);
    }
}

Test(watch, a_changed_library_is_refused_by_name)
{
    make_libraries();
    struct outcome outcome = launches_run("reps: 4\n" EDIT_IN_REP_2(
        "old/libx.so") "arms: [{name: a, command: subject load old/libx.so}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "rep 2: a file that it loads changed: old/libx.so had SHA-256");
}

Test(watch, a_program_that_a_script_starts_is_watched)
{
    expect_status(shell("cp /bin/true solver && echo ./solver > run.sh"), 0);
    struct outcome outcome =
        launches_run("reps: 4\n" EDIT_IN_REP_2("solver") "arms: [{name: a, command: sh run.sh}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "solver had SHA-256");
}

Test(watch, only_the_first_rep_lists_the_libraries_and_the_identity_stays)
{
    make_libraries();
    expect_status(
        launches_run("reps: 3\nwarmup: 1\narms: [{name: a, command: subject load old/libx.so}]\n"),
        0);
    const struct record *records = launches_read("out").records;
    cr_expect(records[0].loaded.count >= 2 && records[1].loaded.count == 0);
    cr_expect_str_eq(records[0].loaded_hash, records[2].loaded_hash);
    expect_contains(shell("sha256sum $(which subject)").out, records[0].identity);
}

Test(watch, arms_that_differ_only_by_a_library_are_compared)
{
    make_libraries();
    const char *body = "reps: 2\ncommand: sh -c 'subject load $EVENARM_ARM/libx.so'\narms: [{name: "
                       "old}, {name: new}]\n";
    expect_status(launches_run(body), 0);
    expect_status(shell("rm -r out && cp old/libx.so new"), 0);
    expect_status(launches_run(body), 3);
}

Test(watch, an_ignored_preload_is_refused)
{
    static const char *const arms[] = {
        "command: 'true', env: {LD_PRELOAD: ./libnone.so}",
        "command: 'true', env: {LD_PRELOAD: 'libm.so.6:libnone.so'}",
        "command: 'LD_PRELOAD=./c.yaml /bin/true 2>/dev/null'",
        "command: 'cd new && /bin/true', env: {LD_PRELOAD: old/libx.so}", NULL};
    make_libraries();
    for (size_t i = 0; arms[i]; i++) {
        expect_status(shell("rm -rf out"), 0);
        struct outcome outcome =
            launches_run(test_format("reps: 2\narms: [{name: a, %s}]\n", arms[i]));
        expect_status(outcome, 3);
        expect_contains(outcome.err, "the loader ignored the preload");
    }
    expect_status(shell("rm -r out && ln -s libx.so old/liby.so"), 0);
    expect_status(launches_run("reps: 2\narms: [{name: a, command: 'true', env: {LD_PRELOAD: "
                               "'./old/libx.so ./old/liby.so libm.so.6'}}]\n"),
                  0);
}

Test(watch, a_preload_for_a_static_program_is_refused)
{
    static const char *const commands[] = {"env LD_PRELOAD=libm.so.6 ./static",
                                           "LD_PRELOAD=libm.so.6 nice ./static | cat",
                                           "export LD_PRELOAD=libm.so.6; ./static > log", NULL};
    expect_status(shell("echo 'int main(void) { return 0; }' | cc -static -x c -o static -"), 0);
    for (size_t i = 0; commands[i]; i++) {
        struct outcome outcome = shell("evenarm ab --reps 1 ./static '%s'", commands[i]);
        expect_status(outcome, 3);
        expect_contains(outcome.err, "static is linked statically");
    }
    expect_status(shell("evenarm ab --reps 1 ./static 'LD_PRELOAD=libm.so.6 cat | ./static'"), 0);
}

Test(watch, the_loader_logs_all_arms_of_a_rep_or_none)
{
    launches_run("reps: 3\ncommand: 'echo $EVENARM_ARM$EVENARM_REP$LD_DEBUG >> seen; "
                 "test $EVENARM_ARM$EVENARM_REP != b0'\narms: [{name: a}, {name: b}]\n"
                 "allow_equal_arms: true\n");
    cr_expect_str_eq(scratch_read("seen"), "a0files\nb0files\nb1files\na1files\na2\nb2\n");
}

Test(watch, a_listed_input_must_exist_and_stay)
{
    expect_status(shell("mkdir decks && echo 1 > decks/a && echo 2 > decks/b"), 0);
    struct outcome outcome = shell("evenarm ab --input nothing true 'true x'");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "its input \"nothing\" matches no file");
    outcome = launches_run("reps: 4\ninputs: ['decks/*']\n" EDIT_IN_REP_2(
        "decks/b") "arms: [{name: a, command: 'true'}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "rep 2: its input changed: decks/b had SHA-256");
    outcome = shell("evenarm ab --reps 1 --input decks true 'echo >> decks/a'");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "its input decks/a changed during the launch");
}

Test(watch, an_unlisted_input_that_changes_is_a_warning_and_an_output_is_not)
{
    expect_status(shell("echo 1 > deck && echo 0 > sorted"), 0);
    struct outcome outcome = launches_run(
        "reps: 4\n" EDIT_IN_REP_2("deck") "arms: [{name: a, command: sort -o sorted deck}, {name: "
                                          "b, command: 'date +%N > log; cat log < deck'}]\n");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "deck, which the command names, changed");
    expect_lacks(outcome.out, "sorted, which");
    expect_lacks(outcome.out, "log, which");
}

/* Without dropping the cached pages, the copies differ by a tenth on ext4. */
Test(watch, copies_that_were_written_differently_take_the_same_memory)
{
    expect_status(shell("mkdir a b && cp $(which git) a/p && dd if=a/p of=b/p bs=512 status=none "
                        "&& chmod +x b/p"),
                  0);
    expect_status(launches_run("reps: 40\narms: [{name: a, command: a/p --version}, "
                               "{name: b, command: b/p --version, null_control: true}]\n"),
                  0);
    struct launches launches = launches_read("out");
    double sums[2] = {0};
    for (size_t i = 0; i < launches.count; i++)
        sums[launches.records[i].arm[0] - 'a'] +=
            launches_metric(&launches.records[i], "peak_rss_bytes");
    cr_expect_float_eq(sums[1] / sums[0], 1, 0.05);
}
