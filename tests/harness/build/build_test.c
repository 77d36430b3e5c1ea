#include "harness/build/build.h"
#include "schemas/util/file.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIT "git -c user.name=t -c user.email=t@example.org -c protocol.file.allow=always"
#define COUNTED_BUILD "build: echo >> {here}/../built && cp value product && chmod +x product\n"
#define FINGERPRINT "cd repo && find . -type f | sort | xargs -d '\\n' sha256sum"

static struct campaign *campaign;
static struct builds *builds;
static struct error error;

/* Two commits, tagged one and two, whose file `value` says which they are. */
static void enter(void)
{
    scratch_enter();
    setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    unsetenv("EVENARM_CACHE");
    expect_status(
        shell("mkdir repo run && cd repo && git init -qb main && echo ignored > .gitignore"
              " && for n in one two; do echo $n > value && git add -A && " GIT
              " commit -qm $n && git tag $n; done"),
        0);
}

static void forget(void)
{
    builds_destroy(builds);
    campaign_destroy(campaign);
    builds = NULL;
    campaign = NULL;
}

static void leave(void)
{
    forget();
    scratch_leave();
}

TestSuite(build, .init = enter, .fini = leave);

static const char *absolute(const char *path)
{
    char here[4096];
    cr_assert(getcwd(here, sizeof here));
    return test_format("%s/%s", here, path);
}

static bool open_in(const char *run, const char *body)
{
    forget();
    const char *text = test_format("schema: evenarm.campaign/1\nname: t\ncommand: x\n%s", body);
    campaign = campaign_parse(text, strlen(text), "c.yaml", absolute("repo"), &error);
    cr_assert(campaign, "%s", error.message);
    cr_assert(!run || folder_make(run, &error));
    builds = builds_open(campaign, (struct build_options){.run_folder = run ? absolute(run) : NULL},
                         &error);
    return builds != NULL;
}

static void prepare(const char *run, const char *body)
{
    cr_assert(open_in(run, body) && builds_make(builds, &error) && builds_test(builds, &error),
              "%s", error.message);
}

static const char *in_tree(size_t arm, const char *name)
{
    return test_format("%s/%s", builds_arm(builds, arm).tree, name);
}

static size_t times_built(void)
{
    return strlen(scratch_read("built"));
}

Test(build, builds_refs_patches_and_the_working_tree_without_touching_the_checkout)
{
    expect_status(shell("cd repo && echo patched > value && git diff > ../p.patch && echo dirty > "
                        "value && printf 'a\\0b' > 'new é' && echo x > ignored"),
                  0);
    const char *before = shell(FINGERPRINT).out;
    prepare("run", COUNTED_BUILD "arms: [{name: a, ref: one}, {name: b, ref: main, patches: "
                                 "../p.patch}, {name: c, working_tree: true}, {name: d}]");
    cr_expect_str_eq(scratch_read(in_tree(0, "product")), "one\n");
    cr_expect_str_eq(scratch_read(in_tree(1, "product")), "patched\n");
    cr_expect_str_eq(scratch_read(in_tree(2, "product")), "dirty\n");
    expect_status(shell("cmp 'repo/new é' '%s'", in_tree(2, "new é")), 0);
    cr_expect(!file_exists(in_tree(2, "ignored")));
    cr_expect_null(builds_arm(builds, 3).tree);
    expect_contains(shell("git -C repo rev-parse one").out, builds_arm(builds, 0).commit);
    cr_expect_str_eq(shell("git -C '%s' describe --tags", in_tree(0, "")).out, "one\n");
    cr_expect_eq(strlen(in_tree(0, "")), strlen(in_tree(2, "")));
    cr_expect_str_eq(shell(FINGERPRINT).out, before);
}

Test(build, caches_by_commit_and_flags)
{
    static const char body[] = COUNTED_BUILD "build_env: {FLAGS: '{level}'}\nvars: {level: 1}\n"
                                             "arms: [{name: a, ref: two}, {name: b, ref: main},"
                                             " {name: c, ref: two, vars: {level: 2}}]";
    prepare("run", body);
    cr_expect_eq(times_built(), 2);
    cr_expect_str_eq(in_tree(0, ""), in_tree(1, ""));
    prepare("other", body);
    cr_expect_eq(times_built(), 2);
    setenv("CFLAGS", "-O1 -DOTHER", 1);
    prepare("third", body);
    cr_expect_eq(times_built(), 4);
}

Test(build, a_run_keeps_its_commit_when_the_branch_moves)
{
    static const char body[] = COUNTED_BUILD "test: 'true'\narms: [{name: a, ref: main}]";
    cr_assert(open_in("run", body));
    cr_expect(!builds_check(builds, &error));
    expect_status(shell("git -C repo reset -q --hard one"), 0);
    cr_assert(open_in("run", body) && builds_make(builds, &error), "%s", error.message);
    cr_expect(!builds_check(builds, &error));
    expect_contains(error.message, "has not passed its test");
    cr_assert(open_in("run", body) && builds_test(builds, &error));
    cr_assert(open_in("run", body) && builds_check(builds, &error));
    cr_expect_str_eq(scratch_read(in_tree(0, "product")), "two\n");
}

Test(build, an_altered_build_is_never_used)
{
    static const char body[] = COUNTED_BUILD "arms: [{name: a, ref: one}]";
    prepare("run", body);
    expect_status(shell("cd '%s' && touch -d yesterday product && echo > log", in_tree(0, "")), 0);
    cr_expect(builds_check(builds, &error), "%s", error.message);
    scratch_write(in_tree(0, "product"), "bad\n");
    cr_expect(!builds_check(builds, &error));
    expect_contains(error.message, "product has changed since it was built");
    prepare("other", body);
    cr_expect_str_eq(scratch_read(in_tree(0, "product")), "one\n");
}

Test(build, a_red_gate_fails_and_the_mended_source_is_taken)
{
    static const char body[] = "test: grep good value || { echo it is red; exit 4; }\n"
                               "arms: [{name: a, working_tree: true}]";
    cr_assert(open_in("run", body) && builds_make(builds, &error));
    cr_assert(!builds_test(builds, &error));
    cr_expect_eq(error.status, STATUS_FAILED);
    expect_contains(error.message, "\n    it is red");
    scratch_write("repo/value", "good\n");
    prepare("run", body);
}

Test(build, a_build_or_a_gate_that_hangs_is_ended)
{
    cr_assert(open_in("a", "build_timeout: 50ms\nbuild: sleep 99\narms: [{name: a, ref: one}]"));
    cr_assert(!builds_make(builds, &error));
    cr_expect_eq(error.status, STATUS_INCOMPLETE);
    expect_contains(error.message, "timed out");
    cr_assert(open_in("b", "build_timeout: 50ms\ntest: sleep 99\narms: [{name: a, ref: one}]"));
    cr_assert(builds_make(builds, &error) && !builds_test(builds, &error));
    cr_expect_eq(error.status, STATUS_FAILED);
    expect_contains(error.message, "timed out");
}

Test(build, a_gate_may_not_alter_the_build)
{
    cr_assert(open_in("run", "test: echo x > value\narms: [{name: a, ref: one}]"));
    cr_assert(builds_make(builds, &error) && !builds_test(builds, &error));
    expect_contains(error.message, "may not alter the build");
}

Test(build, a_build_fails_on_any_of_its_lines)
{
    cr_assert(open_in("run", "build: |\n  ls missing-file\n  true\narms: [{name: a, ref: one}]"));
    cr_assert(!builds_make(builds, &error));
    cr_expect_eq(error.status, STATUS_INCOMPLETE);
    expect_contains(error.message, "logs/build-a00.log");
    cr_expect(!builds_check(builds, &error));
}

Test(build, names_what_is_missing)
{
    static const char *const cases[][2] = {
        {"ref: three", "no branch, tag or commit \"three\""},
        {"ref: one, patches: none.patch", "none.patch: cannot open"},
        {"ref: one, repository: /", "must be a folder in a git checkout"},
        {"binary: none", "repo/none: No such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect(!open_in("run", test_format("arms: [{name: a, %s}]", cases[i][0])));
        cr_expect_eq(error.status, STATUS_BAD_INPUT);
        expect_contains(error.message, "c.yaml:4:8: ");
        expect_contains(error.message, cases[i][1]);
    }
}

Test(build, takes_a_patch_with_crlf_and_refuses_one_that_does_not_apply)
{
    expect_status(shell("cd repo && git diff one two | sed 's/$/\\r/' > ../p.patch"), 0);
    prepare("run", "arms: [{name: a, ref: one, patches: [../p.patch]}]");
    cr_expect_str_eq(scratch_read(in_tree(0, "value")), "two\n");
    cr_assert(open_in("other", "arms: [{name: a, ref: two, patches: [../p.patch]}]"));
    cr_assert(!builds_make(builds, &error));
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    expect_contains(error.message, "../p.patch does not apply");
}

Test(build, copies_a_subfolder_of_a_shallow_clone_with_its_submodules)
{
    expect_status(shell("mv repo lib && git init -qb main full && cd full && mkdir bench && echo > "
                        "bench/f && " GIT " submodule -q add ../lib lib && git add -A && " GIT
                        " commit -qm a && " GIT " commit -qm b --allow-empty && cd .. && " GIT
                        " clone -q --depth 1 --recursive \"file://$PWD/full\" repo && rm -rf lib"),
                  0);
    setenv("GIT_DIR", "/nowhere", 1);
    prepare("run", "repository: bench\nbuild: git log > log && cp ../lib/value product\n"
                   "arms: [{name: a, ref: origin/main}]");
    cr_expect_str_eq(scratch_read(in_tree(0, "product")), "two\n");
    scratch_write("repo/lib/value", "dirty\n");
    cr_expect(!open_in("other", "arms: [{name: a, working_tree: true}]"));
    expect_contains(error.message, "lib is a submodule with uncommitted changes");
}

Test(build, fetches_what_a_partial_clone_lacks_into_the_copy)
{
    unsetenv("GIT_NO_LAZY_FETCH");
    expect_status(shell("mv repo full && git -C full config uploadpack.allowFilter true && "
                        "git clone -q --filter=blob:none \"file://$PWD/full\" repo"),
                  0);
    const char *before = shell(FINGERPRINT).out;
    prepare("run", "arms: [{name: a, ref: one}]");
    cr_expect_str_eq(scratch_read(in_tree(0, "value")), "one\n");
    cr_expect_str_eq(shell(FINGERPRINT).out, before);
}

Test(build, copies_a_linked_worktree_with_removed_files_links_and_modes)
{
    expect_status(shell("mv repo first && git -C first worktree add -q ../repo one && cd repo && "
                        "mv value moved && chmod +x moved && ln -s moved link"),
                  0);
    prepare("run", "test: test ! -e value -a -x moved -a -L link\n"
                   "arms: [{name: a, working_tree: true}]");
    cr_expect_str_eq(scratch_read(in_tree(0, "link")), "one\n");
}

Test(build, a_dry_run_describes_and_writes_nothing)
{
    scratch_write("repo/value", "dirty\n");
    const char *before = shell("find . -type f -path './*/*' | sort").out;
    cr_assert(open_in(NULL, "build: [make, 'a b']\nbuild_env: {CC: c c}\ntest: make check\n"
                            "arms: [{name: a, working_tree: true}]"));
    struct buffer text = {0};
    cr_assert(builds_describe(builds, &text, &error));
    expect_contains(text.data, "# build arm a, unless it is cached: the working tree on ");
    expect_contains(text.data, "/000/tree && CC='c c' make 'a b')\n# test arm a\n");
    buffer_release(&text);
    cr_expect_str_eq(shell("find . -type f -path './*/*' | sort").out, before);
}

static pid_t build_in_child(const char *run, const char *body)
{
    cr_assert(open_in(run, body));
    pid_t child = fork();
    cr_assert(child >= 0);
    if (child == 0)
        _exit(builds_make(builds, &error) ? 0 : 1);
    return child;
}

Test(build, runs_at_the_same_time_build_once)
{
    static const char body[] =
        "build: sleep 0.2; echo >> {here}/../built\narms: [{name: a, ref: one}]";
    pid_t children[] = {build_in_child("run", body), build_in_child("other", body)};
    for (size_t i = 0; i < 2; i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        cr_expect_eq(status, 0);
    }
    cr_expect_eq(times_built(), 1);
}

Test(build, the_orphan_of_a_killed_build_spoils_nothing)
{
    /* The first attempt leaves a process that writes by absolute path once it is told to. */
    scratch_write("build.sh",
                  "cp value product; chmod +x product\n"
                  "mkdir \"$1/first\" || exit 0\n"
                  "(read -r _ < \"$1/go\"; echo bad > \"$PWD/product\"; echo > \"$1/done\") &\n"
                  "echo > \"$1/started\"; wait\n");
    static const char body[] =
        "build: [sh, '{here}/../build.sh', '{here}/..']\narms: [{name: a, ref: one}]";
    expect_status(shell("mkfifo go started done"), 0);
    pid_t child = build_in_child("run", body);
    expect_status(shell("timeout 60 cat started"), 0);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    prepare("run", body);
    expect_status(shell("timeout 60 sh -c 'echo > go; cat done'"), 0);
    cr_expect_str_eq(scratch_read(in_tree(0, "product")), "one\n");
    cr_expect(builds_check(builds, &error));
}
