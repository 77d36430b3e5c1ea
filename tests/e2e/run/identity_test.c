#include "tests/e2e/run/launches.h"

TestSuite(identity, .init = scratch_enter, .fini = scratch_leave);

static const char *hash_of(const char *tool, const char *path)
{
    return shell("%s < %s | cut -d' ' -f1 | tr -d '\\n'", tool, path).out;
}

/* Two programs that work alike and hash apart. */
static void make_programs(void)
{
    expect_status(shell("cp /bin/true old && cp /bin/true new && echo >> new"), 0);
}

Test(identity, is_the_programs_hash_and_can_be_asserted)
{
    make_programs();
    expect_status(
        launches_run("reps: 1\nmd5: true\n"
                     "arms: [{name: a, command: [./old]}, {name: b, command: [./new]}]\n"
                     "assert: [{name: apart, holds: a.identity != b.identity and a.pinned}]\n"),
        0);
    const struct record *record = launches_find(launches_read("out"), "b", 0);
    cr_expect_str_eq(record->identity, hash_of("sha256sum", "new"));
    cr_expect_str_eq(record->files[0].md5, hash_of("md5sum", "new"));
}

Test(identity, a_copy_is_the_same_arm_unless_it_is_the_null_control)
{
    expect_status(shell("cp /bin/true old && cp old copy"), 0);
    expect_status(shell("evenarm ab --reps 8 --out out ./old ./copy"), 3);
    cr_expect_eq(launches_read("out").count, 2);
    expect_status(shell("evenarm ab --reps 2 --null ./old ./copy"), 0);
}

Test(identity, a_pinned_hash_must_match)
{
    make_programs();
    const char *body = test_format("reps: 1\narms: [{name: a, command: [./old], sha256: '%s'}, "
                                   "{name: b, command: [./old, x]}]\n",
                                   hash_of("sha256sum", "new"));
    struct outcome outcome = launches_run(body);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "but the campaign pins");
    expect_status(shell("cp new old"), 0);
    expect_status(launches_resume(), 0);
}

/* The swap keeps the size and the modification time, as `cp -p` of a rebuilt program may. */
Test(identity, a_swapped_program_is_refused_until_it_is_put_back)
{
    expect_status(shell("cp /bin/true old && cp old new && echo 1 >> old && echo 2 >> new && "
                        "touch -r old new && cp -p old program"),
                  0);
    struct outcome outcome = launches_run(
        "reps: 4\nprepare: if [ $EVENARM_REP = 2 -a -e new ]; then cp -p new program; fi\n"
        "arms: [{name: a, command: [./program]}, {name: b, command: ['true']}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "rep 2: its identity changed: ");
    expect_status(shell("rm new"), 0);
    expect_status(launches_resume(), 3);
    expect_status(shell("cp old program"), 0);
    expect_status(launches_resume(), 0);
}

Test(identity, a_script_that_changes_while_it_runs_is_refused)
{
    scratch_write("bench.sh", "echo '#' >> bench.sh\n");
    struct outcome outcome = shell("evenarm ab --reps 1 true 'sh bench.sh' --out out");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "bench.sh changed during the launch");
}

#define LOADING_ARMS                                                 \
    "arms: [{name: a, command: 'subject load old/_core.so; true'}, " \
    "{name: b, command: [subject, load, new/_core.so]}]\n"

static void make_libraries(void)
{
    expect_status(
        shell("mkdir old new && cp $(ldd $(which evenarm) | awk '/libjansson/ {print $3}') "
              "old/_core.so && cp old/_core.so new && echo >> new/_core.so"),
        0);
}

Test(identity, covers_a_library_that_was_loaded_only_for_a_moment)
{
    make_libraries();
    expect_status(launches_run("reps: 1\nidentity: ['_core*.so']\n" LOADING_ARMS), 0);
    struct launches launches = launches_read("out");
    const char *folders[] = {"old", "new"};
    for (size_t i = 0; i < 2; i++) {
        const struct record *record = &launches.records[i];
        cr_expect_str_eq(record->files[record->file_count - 1].sha256,
                         hash_of("sha256sum", test_format("%s/_core.so", folders[i])));
    }
    cr_expect_str_eq(
        launches.records[1].identity,
        shell("sha256sum $(which subject) new/_core.so | cut -d' ' -f1 | LC_ALL=C sort | "
              "sha256sum | head -c 64")
            .out);
}

Test(identity, a_swapped_library_is_refused)
{
    make_libraries();
    struct outcome outcome = launches_run(
        "reps: 2\nidentity: ['_core*.so']\n"
        "prepare: if [ $EVENARM_REP = 1 ]; then cp old/_core.so new; fi\n" LOADING_ARMS);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "new/_core.so had SHA-256");
}

Test(identity, a_library_that_merely_lies_there_does_not_count)
{
    make_libraries();
    struct outcome outcome =
        shell("cd old && evenarm ab --reps 1 --out ../out --identity _core.so true 'true x'");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "loaded no file that matches the identity pattern \"_core.so\"");
}

Test(identity, covers_every_program_of_a_shell_line)
{
    make_programs();
    struct outcome outcome = launches_run(
        "reps: 2\nprepare: mkdir -p sub; if [ $EVENARM_REP = 0 ]; then cp old sub/p; else "
        "cp new sub/p; fi\narms: [{name: a, command: 'echo starting; cd sub && ./p'}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "/p had SHA-256");
    expect_status(shell("evenarm ab --reps 2 true '[ -e made ] || cp old made; ./made'"), 0);
}

Test(identity, a_program_with_the_wrong_hash_is_never_started)
{
    scratch_write("bench.sh", "touch started\n");
    struct outcome outcome =
        launches_run(test_format("reps: 1\nwarmup: 1\ncommand: [sh, bench.sh, '{arm}']\n"
                                 "arms: [{name: a}, {name: b, sha256: '%s'}]\n",
                                 hash_of("sha256sum", "/bin/true")));
    expect_status(outcome, 3);
    expect_contains(scratch_read("verdict.json"), "but the campaign pins");
    expect_status(shell("test -e started"), 1);
}
