/* Launches that go wrong, and runs that are cut short. */
#include "tests/e2e/run/launches.h"

#include "schemas/util/file.h"
#include "schemas/util/random.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(fault, .init = scratch_enter, .fini = scratch_leave, .timeout = 300);

#define TWO_ARMS "arms: [{name: a, env: {X: a}}, {name: b, env: {X: b}}]\n"

static pid_t start_run(void)
{
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        int log = open("harness.log", O_WRONLY | O_CREAT | O_TRUNC, 0666);
        signal(SIGINT, SIG_DFL);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        execlp("evenarm", "evenarm", "run", "c.yaml", "--out", "out", NULL);
        _exit(127);
    }
    return child;
}

static int end_run(pid_t run, int signal)
{
    int status = 0;
    kill(run, signal);
    cr_assert_eq(waitpid(run, &status, 0), run);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void await_file(const char *path)
{
    for (int tries = 0; !file_exists(path); tries++) {
        cr_assert_lt(tries, 100000, "%s", scratch_read("harness.log"));
        usleep(500);
    }
}

static bool verdict_is_complete(void)
{
    return json_is_true(json_object_get(scratch_read_json("verdict.json"), "complete"));
}

Test(fault, a_crash_costs_one_rep_which_is_redone_whole)
{
    struct outcome outcome = launches_run(
        "reps: 4\ncommand: printf $X$EVENARM_REP, >> log; [ $X$EVENARM_REP != a1 -o -e mended ] || "
        "{ echo out of cheese >&2; kill -SEGV $$; }\n" TWO_ARMS);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "arm \"a\", rep 1: /bin/sh was killed by signal 11");
    expect_contains(outcome.err, "\n    out of cheese");
    cr_expect(!verdict_is_complete());
    expect_status(shell("touch mended; rm log"), 0);
    expect_status(launches_resume(), 0);
    cr_expect_str_eq(scratch_read("log"), "b1,a1,");
    cr_expect(verdict_is_complete());
}

Test(fault, a_cell_that_keeps_failing_is_given_up)
{
    expect_status(launches_run("reps: 50\ncommand: ['false']\n" TWO_ARMS), 3);
    cr_expect_eq(launches_read("out").count, 2);
}

Test(fault, a_timeout_ends_the_whole_tree_before_the_next_launch)
{
    scratch_write("slow",
                  "sleep 99 & echo $! > pids; setsid sh -c 'sleep 99 & echo $! >> pids'; wait\n");
    scratch_write("next", "for pid in $(cat pids); do if kill -0 $pid; then exit 1; fi; done\n");
    struct outcome outcome =
        shell("evenarm ab --reps 1 --timeout 2s --out out 'sh slow' 'sh next'");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "timed out after 2");
    struct launches launches = launches_read("out");
    cr_expect_eq(launches_find(launches, "A", 0)->status, LAUNCH_TIMEOUT);
    cr_expect_eq(launches_find(launches, "B", 0)->status, LAUNCH_OK);
}

Test(fault, what_a_launch_leaves_running_is_ended)
{
    expect_status(shell("evenarm ab --reps 1 true 'setsid sleep 99 & echo $! > pid'"), 0);
    cr_expect(!launches_any_alive("pid"));
}

Test(fault, endless_output_is_stopped)
{
    struct outcome outcome = shell("evenarm ab --reps 1 --max-output 4M --out out true yes");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "yes printed more than 4");
}

#define HANGS_IN_REP_1                                                                            \
    "reps: 3\ncleanup: touch cleaned\ncommand: if [ $X$EVENARM_REP = a1 -a ! -e hanging ]; then " \
    "sleep 99 & echo $! > pid; touch hanging; wait; fi\n" TWO_ARMS

Test(fault, ctrl_c_ends_the_launch_cleans_up_and_resumes)
{
    launches_write_campaign(HANGS_IN_REP_1);
    pid_t run = start_run();
    await_file("hanging");
    cr_expect_eq(end_run(run, SIGINT), 3);
    expect_contains(scratch_read("harness.log"), "interrupted; run the same command to resume");
    cr_expect(!launches_any_alive("pid") && file_exists("cleaned"));
    cr_expect_eq(launches_read("out").count, 3);
    expect_status(launches_resume(), 0);
    cr_expect_eq(launches_read("out").count, 7);
}

Test(fault, a_folder_serves_one_run_and_kill_9_frees_it)
{
    launches_write_campaign(HANGS_IN_REP_1);
    pid_t run = start_run();
    await_file("hanging");
    struct outcome second = launches_resume();
    expect_status(second, 2);
    expect_contains(second.err, "in use by another run");
    end_run(run, SIGKILL);
    expect_status(launches_resume(), 0);
    for (int tries = 0; launches_any_alive("pid"); tries++) {
        cr_assert_lt(tries, 2000, "the launch outlived the harness");
        usleep(5000);
    }
}

Test(fault, a_full_disk_stops_the_run_and_loses_nothing)
{
    launches_write_campaign(
        "reps: 6\ncommand: if [ $X$EVENARM_REP = b2 -a ! -e filled ]; then "
        "touch filled; cat /dev/zero > disk/ballast 2>/dev/null; fi; true\n" TWO_ARMS);
    scratch_write("script",
                  "mkdir disk && mount -t tmpfs -o size=4m none disk && touch mounted\n"
                  "evenarm run c.yaml --out disk/out; echo first $?\n"
                  "ls disk/out/records | wc -l; rm disk/ballast\n"
                  "evenarm run c.yaml --out disk/out --json verdict.json > report; echo second $?\n"
                  "ls -A disk/out/records | wc -l\n");
    struct outcome outcome = shell("unshare --map-root-user --mount sh script");
    if (!file_exists("mounted"))
        cr_skip_test("needs a mount namespace");
    cr_expect_str_eq(outcome.out, "first 3\n5\nsecond 0\n13\n", "%s%s", outcome.out, outcome.err);
    expect_contains(outcome.err, "No space left on device");
    cr_expect(verdict_is_complete());
}

enum {
    KILLS = 100,
    KILLED_REPS = 250,
};

/* Notes the text of each new record, and checks that those noted before are still there. */
static void check_records_stay(json_t *known)
{
    struct error error;
    struct arena arena = {0};
    struct text_list paths = {0};
    struct run_folder *folder = run_folder_open("out", &error);
    cr_assert(folder || json_object_size(known) == 0, "%s", error.message);
    cr_assert(!folder || run_folder_list_records(folder, &arena, &paths, &error));
    size_t kept = 0;
    size_t before = json_object_size(known);
    for (size_t i = 0; i < paths.count; i++) {
        if (json_object_get(known, paths.items[i]))
            kept++;
        else
            json_object_set_new(known, paths.items[i], json_string(scratch_read(paths.items[i])));
    }
    cr_assert_eq(kept, before, "a record was lost");
    run_folder_destroy(folder);
    arena_release(&arena);
}

/* Every rep must be whole in exactly one allocation. */
static void check_pairs(struct launches launches)
{
    int whole[KILLED_REPS] = {0};
    for (size_t i = 0; i < launches.count; i++) {
        const struct record *first = &launches.records[i];
        for (size_t j = i + 1; j < launches.count && launches.records[j].rep == first->rep; j++) {
            if (strcmp(first->allocation, launches.records[j].allocation) != 0)
                continue;
            cr_assert_str_neq(first->arm, launches.records[j].arm);
            cr_assert_eq(first->position + launches.records[j].position, 1);
            whole[first->rep]++;
        }
    }
    for (int rep = 0; rep < KILLED_REPS; rep++)
        cr_assert_eq(whole[rep], 1, "rep %d is whole %d times", rep, whole[rep]);
}

/* A launch begins only once the one before it has its record, however slow the machine. */
static void await_launches(off_t count)
{
    struct stat begun = {0};
    while ((stat("launching", &begun) != 0 || begun.st_size < count) &&
           !file_exists("out/results.db"))
        usleep(200);
}

Test(fault, a_hundred_kills_lose_and_double_nothing)
{
    launches_write_campaign(test_format(
        "reps: %d\npin: observe\ncommand: printf . >> launching\n" TWO_ARMS, KILLED_REPS));
    json_t *known = json_object();
    uint64_t seed = 9;
    int kills = 0;
    for (int attempt = 0; attempt < KILLS; attempt++) {
        unlink("launching");
        pid_t run = start_run();
        /* One kill in four falls while it starts up; the others among its launches. */
        bool early = attempt < 8 || random_below(&seed, 4) == 0;
        if (!early)
            await_launches(2 + (off_t)random_below(&seed, 3));
        usleep((useconds_t)random_below(&seed, early ? 12000 : 3000));
        kills += end_run(run, SIGKILL) == 128 + SIGKILL;
        check_records_stay(known);
    }
    cr_expect_gt(json_object_size(known), KILLS / 4);
    cr_expect_gt(kills, KILLS / 2);
    expect_status(launches_resume(), 0);
    const char *path = NULL;
    json_t *text = NULL;
    json_object_foreach (known, path, text)
        cr_assert_str_eq(scratch_read(path), json_string_value(text));
    json_decref(known);
    check_pairs(launches_read("out"));
    json_t *comparisons = json_object_get(scratch_read_json("verdict.json"), "comparisons");
    cr_expect_eq(json_integer_value(json_object_get(json_array_get(comparisons, 0), "pairs")),
                 KILLED_REPS);
}

Test(fault, a_result_that_is_refused_is_kept_to_be_looked_at)
{
    scratch_write("result", "{\"metrics\": {\"m\": -nan}}");
    struct outcome outcome = launches_run("reps: 1\ncommand: cp result $EVENARM_RESULT\n" TWO_ARMS);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "EVENARM_RESULT:1:19: ");
    expect_contains(outcome.err, "kept as logs/");
    expect_status(shell("cmp result out/logs/*.result"), 0);
}

Test(fault, a_report_that_could_not_be_written_is_refused_before_any_launch)
{
    static const char *const options[] = {"--json none/v.json", "--db none/h.db", "--html ."};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        struct outcome outcome = shell("evenarm ab --reps 1 %s 'touch ran' true", options[i]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, "cannot write");
    }
    cr_expect(!file_exists("ran"));
    expect_status(shell("evenarm ab --reps 1 --out new/out --json new/out/v.json 'true x' true"),
                  0);
}

Test(fault, a_red_gate_replaces_the_verdict_of_an_earlier_run)
{
    scratch_write("verdict.json", "{\"complete\": true}");
    expect_status(launches_run("reps: 1\ncommand: ['true']\ntest: ['false']\n" TWO_ARMS), 1);
    cr_expect(!verdict_is_complete());
    expect_contains(scratch_read("verdict.json"), "did not pass its test");
    expect_status(launches_run("reps: 2\ncommand: ['true']\ntest: ['true']\n" TWO_ARMS), 0);
}
