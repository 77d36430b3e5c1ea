#include "collator/store/query.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"
#include "schemas/util/random.h"
#include "tests/support/made_run.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

TestSuite(collate_kill, .init = scratch_enter, .fini = scratch_leave, .timeout = 600);

enum {
    KILLS = 100,
    REPS = 25
};

static void make_run(const char *path)
{
    struct made_run run =
        made_run_start(path, test_format("reps: %d\narms: [{name: a}, {name: b}]\n", REPS));
    made_run_fill(&run, "default", "a", "n=1");
    made_run_fill(&run, "default", "b", "n=2");
    made_run_release(&run);
}

static void nap(double seconds)
{
    struct timespec time = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    nanosleep(&time, NULL);
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Kills a collation `delay` seconds after it first writes, if it lasts that long, and returns for
 * how long it did write. A negative delay lets it end. */
static double collate_and_kill(double delay, bool *killed)
{
    char words[][16] = {"evenarm", "collate", "second", "--db=h.db", "--json=v.json"};
    char *argv[] = {words[0], words[1], words[2], words[3], words[4], NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    cr_assert_eq(posix_spawnp(&child, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    while (!file_exists("h.db-journal") && !has_ended(child))
        nap(50e-6);
    double start = clock_seconds();
    while (delay < 0 && file_exists("h.db-journal") && !has_ended(child))
        nap(50e-6);
    double writing = clock_seconds() - start;
    if (delay >= 0) {
        nap(delay);
        kill(child, SIGKILL);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    *killed = WIFSIGNALED(status);
    cr_assert(*killed || WEXITSTATUS(status) == 0);
    return writing;
}

/* Checks that each run in the database is whole, and returns how many there are. */
static json_int_t count_whole_runs(void)
{
    static const struct query query = {
        .sql = "SELECT (SELECT count(*) FROM runs WHERE complete), (SELECT count(*) FROM runs),"
               " (SELECT count(*) FROM stored_launch), (SELECT sum(value) FROM measurements WHERE"
               " metric = 'n'), (SELECT count(*) FROM comparisons),"
               " (SELECT integrity_check FROM pragma_integrity_check)",
        .seconds = 300};
    struct error error;
    struct store *store = store_open("h.db", STORE_READ, &error);
    json_t *answer = store ? store_query(store, &query, &error) : NULL;
    store_close(store);
    cr_assert_not_null(answer, "%s", error.message);
    json_int_t n[5] = {0};
    const char *integrity = "";
    cr_assert_eq(json_unpack(answer, "{s:[[IIIIIs]]}", "rows", &n[0], &n[1], &n[2], &n[3], &n[4],
                             &integrity),
                 0);
    cr_assert_str_eq(integrity, "ok");
    json_int_t runs = n[0];
    cr_assert(n[1] == runs && n[2] == 2 * REPS * runs && n[3] == 3 * REPS * runs &&
              n[4] == 2 * runs);
    json_decref(answer);
    return runs;
}

Test(collate_kill, a_hundred_kills_lose_and_double_nothing)
{
    make_run("first");
    make_run("second");
    expect_status(shell("evenarm collate first --db h.db"), 0);
    struct error error;
    size_t size = 0;
    char *before = file_read("h.db", 16 * MEBIBYTE, &size, &error);
    cr_assert_not_null(before);
    bool killed = false;
    double span = collate_and_kill(-1, &killed);
    uint64_t seed = 9;
    int undone = 0;
    for (int kills = 0; kills < KILLS; kills += killed) {
        cr_assert(file_write("h.db", before, size, 0, &error));
        (void)collate_and_kill(1.2 * span * random_unit(&seed), &killed);
        json_int_t runs = count_whole_runs();
        cr_assert(runs == 2 || (runs == 1 && killed));
        undone += runs == 1;
        /* A journal that SQLite found unfinished stays behind, and would start the clock early. */
        (void)unlink("h.db-journal");
        /* Load changes the pace, so the moments follow it: most kills are to land in mid-write. */
        span = runs == 1 ? 1.05 * span + 1e-5 : 0.8 * span;
    }
    free(before);
    cr_expect_gt(undone, KILLS / 4, "only %d kills fell inside the transaction", undone);
    expect_status(shell("evenarm collate second --db h.db"), 0);
    cr_expect_eq(count_whole_runs(), 2);
}
