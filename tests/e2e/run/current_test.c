/* Running again in a folder never reports on programs, inputs or sources that have changed. */
#include "tests/e2e/run/launches.h"

TestSuite(current, .init = scratch_enter, .fini = scratch_leave);

#define COMMIT "git -c user.name=t -c user.email=t@example.org commit -q"

static void expect_out_of_date(struct outcome outcome, const char *change)
{
    expect_status(outcome, 3);
    expect_contains(outcome.err, change);
    expect_contains(outcome.err, "'evenarm collate out' reads the old results");
}

Test(current, each_changed_or_missing_file_is_named)
{
    static const char *const files[] = {"program", "s.sh", "libx.so", "decks/a", NULL};
    expect_status(shell("cp /bin/true program && echo 'subject load ./libx.so' > s.sh && mkdir "
                        "decks && echo 1 > decks/a && "
                        "cp $(ldd $(which evenarm) | awk '/libjansson/ {print $3}') libx.so"),
                  0);
    expect_status(launches_run("reps: 2\ninputs: [decks]\narms: [{name: a, command: ./program}, "
                               "{name: b, command: bash -o pipefail s.sh}]\n"),
                  0);
    for (size_t i = 0; files[i]; i++) {
        expect_status(shell("cp %s kept && echo >> %s", files[i], files[i]), 0);
        expect_out_of_date(launches_resume(), test_format("%s had SHA-256", files[i]));
        expect_contains(scratch_read("verdict.json"), "is out of date");
        expect_status(shell("rm %s", files[i]), 0);
        expect_out_of_date(launches_resume(), files[i]);
        expect_status(shell("evenarm collate out && mv kept %s", files[i]), 0);
        expect_status(launches_resume(), 0);
    }
    expect_status(shell("touch decks/b"), 0);
    expect_out_of_date(launches_resume(), "decks/b is new");
}

Test(current, a_moved_study_is_checked_where_it_is_now)
{
    expect_status(shell("mkdir one && cd one && cp /bin/true p && echo 1 > deck && evenarm ab "
                        "--reps 2 --out out --input deck ./p './p x'"),
                  0);
    const char *again = "cd two && evenarm ab --reps 2 --out out --input deck ./p './p x'";
    expect_status(shell("cp -r one two && echo >> one/p && echo >> one/deck && %s", again), 0);
    expect_status(shell("rm -r one && %s", again), 0);
    expect_out_of_date(shell("echo >> two/p && %s", again), "p had SHA-256");
}

Test(current, what_the_steps_make_and_remove_is_no_change)
{
    expect_status(shell("cp /bin/true fixed"), 0);
    expect_status(
        launches_run("reps: 1\nmatrix: {n: [1, 2]}\nsetup: cp /bin/true p && echo {n} > deck\n"
                     "cleanup: echo >> p\ninputs: [deck]\n"
                     "arms: [{name: a, command: './p {n}'}, {name: b, command: ./fixed}]\n"),
        0);
    expect_status(launches_resume(), 0);
    expect_status(shell("rm p"), 0);
    struct outcome outcome = launches_resume();
    expect_status(outcome, 0);
    expect_contains(outcome.out, "p is gone or has changed");
    expect_status(shell("cp /bin/false fixed"), 0);
    expect_out_of_date(launches_resume(), "fixed had SHA-256");
}

Test(current, an_unlisted_input_gives_a_warning)
{
    scratch_write("deck", "1");
    expect_status(launches_run("reps: 1\narms: [{name: a, command: cat deck}]\n"), 0);
    scratch_write("deck", "2");
    struct outcome outcome = launches_resume();
    expect_status(outcome, 0);
    expect_contains(outcome.err, "warning: arm \"a\": deck");
    expect_contains(scratch_read("verdict.json"), "deck, which its command names, has changed");
}

Test(current, a_search_path_that_leads_to_another_file_is_named)
{
    expect_status(shell("mkdir none old same new && cp /bin/true old/q && echo q > s && "
                        "cp $(ldd $(which evenarm) | awk '/libjansson/ {print $3}') old/libx.so && "
                        "cp old/* same && cp old/* new && echo | tee -a new/q >> new/libx.so"),
                  0);
    const char *run = "evenarm ab --reps 2 --out out 'sh s' 'subject load libx.so'";
    const char *old = "export PATH=$PWD/old:$PATH LD_LIBRARY_PATH=none:old";
    expect_status(shell("%s; %s", old, run), 0);
    expect_status(shell("PATH=$PWD/same:$PATH LD_LIBRARY_PATH=same %s", run), 0);
    expect_out_of_date(shell("%s; PATH=$PWD/new:$PATH %s", old, run), "new/q, which differs");
    expect_out_of_date(shell("%s; LD_LIBRARY_PATH=new %s", old, run), "new/libx.so, which differs");
    expect_out_of_date(shell("%s; LD_LIBRARY_PATH= %s", old, run), "no longer leads to old/libx");
    expect_out_of_date(shell("%s; cp new/libx.so none; %s", old, run), "none/libx.so, which");
}

Test(current, refs_patches_and_the_working_tree_are_checked_and_reports_name_the_commits)
{
    expect_status(
        shell("git init -q . && echo .cache >> .git/info/exclude && echo 'echo 1' > s && echo 0 > "
              "t && git add s t && " COMMIT " -m one && git branch base && "
              "echo 1 > t && git diff > .git/fix && git checkout -q t && echo 'echo 2' > s"),
        0);
    struct outcome outcome =
        launches_run("reps: 1\ncommand: sh {tree}/s > printed\narms: [{name: a, ref: base, "
                     "patches: [.git/fix]}, {name: b, working_tree: true}]\n");
    expect_status(outcome, 0);
    const char *commit = shell("git rev-parse HEAD | head -c 10").out;
    static const char *const formats[] = {"text", "markdown", "html", "latex", "csv", NULL};
    for (size_t i = 0; formats[i]; i++)
        expect_contains(shell("evenarm collate out --format %s", formats[i]).out, commit);
    expect_status(shell("echo 'description: edited' >> c.yaml"), 0);
    expect_status(launches_resume(), 0);

    expect_status(shell("echo 'echo 3' > s"), 0);
    expect_out_of_date(launches_resume(), "s has changed in the working tree");
    expect_status(shell("echo 'echo 2' > s && echo new > u"), 0);
    expect_out_of_date(launches_resume(), "u has changed in the working tree");
    expect_status(shell("rm u && cp .git/fix .git/kept && sed -i s/^+1/+2/ .git/fix"), 0);
    expect_out_of_date(launches_resume(), "the patch .git/fix has changed");
    expect_status(shell("mv .git/kept .git/fix && " COMMIT " -am two && git branch -f base"), 0);
    expect_out_of_date(launches_resume(), test_format("base was commit %s", commit));
}
