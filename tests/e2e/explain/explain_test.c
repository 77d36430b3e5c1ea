/* `--explain` on programs with a planted cause, under the real perf. */
#include "tests/e2e/run/launches.h"
#include "tests/support/validate.h"

#include <stdlib.h>

TestSuite(explain, .init = scratch_enter, .fini = scratch_leave);

static void build(const char *compiler, const char *program, int slow)
{
    if (shell("test -e planted.c").status)
        scratch_write("planted.c",
                      scratch_read(test_source("tests/e2e/explain/samples/planted.c.in")));
    expect_status(shell("%s -O2 -DSLOW=%d planted.c -o %s", compiler, slow, program), 0);
}

static int marked_line(const char *mark)
{
    return (int)strtol(shell("grep -nF '/* %s */' planted.c", mark).out, NULL, 10);
}

static json_t *verdict_item(const char *member, size_t index)
{
    return json_array_get(json_object_get(scratch_read_json("verdict.json"), member), index);
}

static double number(const json_t *object, const char *member)
{
    cr_assert(json_is_number(json_object_get(object, member)), "no %s", member);
    return json_number_value(json_object_get(object, member));
}

static const char *text(const json_t *object, const char *member)
{
    cr_assert(json_is_string(json_object_get(object, member)), "no %s", member);
    return json_string_value(json_object_get(object, member));
}

Test(explain, the_function_its_line_and_the_site_are_named_and_shown_again)
{
    build("cc -g", "old", 0);
    build("cc -g -no-pie", "new", 1);
    struct outcome run = shell("evenarm ab --explain --heap --reps 1 --out out --json verdict.json "
                               "./old ./new");
    expect_status(run, 0);
    const json_t *first = verdict_item("functions", 0);
    cr_expect_str_eq(text(first, "arm"), "B");
    cr_expect_str_eq(text(first, "function"), "relax");
    cr_expect_str_eq(text(first, "object"), "new");
    cr_expect_eq(number(first, "line"), marked_line("slow"));
    cr_expect(json_is_false(json_object_get(first, "within_noise")));
    cr_expect_null(verdict_item("rank_times", 0));
    expect_contains(run.out,
                    test_format("in relax than A, most at planted.c:%d", marked_line("slow")));
    expect_contains(run.out,
                    test_format("62.5 KiB more from main (planted.c:%d)", marked_line("table")));

    expect_status(shell("rm old new planted.c out/results.db"), 0);
    expect_contains(shell("evenarm collate out --html page.html").out, "in relax than A");
    expect_contains(scratch_read("page.html"), "Flame graph of B against A");
    expect_contains(scratch_read("page.html"), "<title>main · A: ");
    expect_lacks(scratch_read("page.html"), "<script");
    expect_status(shell("xmllint --noout page.html"), 0);
    expect_status(validate_formats("verdict.json out"), 0);
}

Test(explain, blames_the_line_that_grew_over_all_its_callers_and_not_one_that_moved)
{
    const char *program = "#include <stdlib.h>\n"
                          "void *volatile kept;\n"
                          "static void large(void) { kept = malloc(8 << 20); }\n"
                          "static void small(void) { kept = malloc(SIZE); }\n"
                          "int main(void) { large();\nsmall();\nsmall(); }\n";
    scratch_write("moved.c", test_format("#define SIZE 1024\n%s", program));
    expect_status(shell("cc -g -o old moved.c"), 0);
    scratch_write("moved.c", test_format("#define SIZE 2048\n\n%s", program));
    struct outcome run =
        shell("cc -g -o new moved.c && evenarm ab --explain --heap --reps 1 ./old ./new");
    expect_status(run, 0);
    expect_contains(run.out, "2.00 KiB more from small (moved.c:6)");
    expect_lacks(run.out, "large (moved.c");
}

/* This perf starts the program and finds no samples, which keeps a test of many launches short. */
static void write_idle_perf(void)
{
    scratch_write("bin/perf",
                  "#!/bin/sh\n[ $1 = record ] || exit 0\n"
                  "while [ $1 != -- ]; do shift; done; shift; UNDER=perf exec \"$@\"\n");
    expect_status(shell("chmod +x bin/perf"), 0);
}

Test(explain, bisect_profiles_its_comparisons_and_not_its_steps)
{
    write_idle_perf();
    expect_status(shell("git init -q repository && cd repository && for i in 1 2 3; do "
                        "echo \"echo $((i / 3 + 1)) v$i\" > run && git add run && "
                        "git -c user.name=T -c user.email=t@example.org commit -qm $i; done"),
                  0);
    struct outcome run = shell("PATH=$PWD/bin:$PATH; cd repository && evenarm bisect HEAD~2..HEAD "
                               "--explain --metric 'cost=^([0-9]+)' --out ../out 'sh run'");
    expect_status(run, 0);
    expect_contains(run.out, "No function of");
    /* A folder is named after its commits: one is inspected, two are compared, three are a step. */
    cr_expect_str_eq(
        shell("cd out && grep -l '\"profile\"' */records/*.json | cut -d/ -f1 | uniq | "
              "tr -d 0-9a-f")
            .out,
        "-\n-\n");
}

Test(explain, timed_launches_carry_no_profiler_and_ten_reps_are_profiled)
{
    write_idle_perf();
    scratch_write("program", "#!/bin/sh\necho \"[$UNDER${LD_PRELOAD##*/}]\" >> seen\n");
    expect_status(shell("chmod +x program && PATH=$PWD/bin:$PATH evenarm ab --explain "
                        "--reps 12 --warmup 0 --null ./program"),
                  0);
    static const char timed[] = "[]\n[]\n";
    static const char profiled[] = "[perflibevenarm-mpi-clock.so]\n";
    const char *expected = test_format("%s%s", timed, timed);
    for (int i = 0; i < 10; i++)
        expected = test_format("%s%s%s%s", timed, profiled, profiled, expected);
    cr_expect_str_eq(scratch_read("seen"), expected);
}

static void expect_rank_1_awaited(const char *compiler, const char *launcher)
{
    build(test_format("%s -g -DWITH_MPI", compiler), "program", 0);
    struct outcome run =
        launches_run(test_format("reps: 1\nwarmup: 0\nexplain: true\nranks: 2\ncommand: "
                                 "[./program]\narms: [{name: a%s}]\n",
                                 launcher));
    expect_status(run, 0);
    const json_t *waiting = verdict_item("rank_times", 0);
    const json_t *awaited = verdict_item("rank_times", 1);
    cr_expect(number(waiting, "rank") == 0 && number(awaited, "rank") == 1);
    cr_expect_geq(number(awaited, "compute_seconds"), 0.7);
    cr_expect_gt(number(waiting, "mpi_seconds"), number(waiting, "compute_seconds"));
    cr_expect(json_is_true(json_object_get(awaited, "awaited")));
    expect_contains(run.out, "In a, the other ranks wait for rank 1.");
    expect_contains(scratch_read("verdict.json"), "\"function\": \"MPI_Barrier\"");
}

Test(explain, the_awaited_rank_is_named_under_openmpi)
{
    expect_rank_1_awaited("mpicc", "");
}

Test(explain, the_awaited_rank_is_named_under_mpich)
{
    expect_rank_1_awaited("mpicc.mpich", ", launcher: {program: mpirun.mpich}");
}

Test(explain, a_stripped_program_is_said_to_need_symbols)
{
    build("cc -s", "program", 1);
    struct outcome run =
        launches_run("reps: 1\nexplain: true\ncommand: [./program]\narms: [{name: a}]\n");
    expect_status(run, 0);
    expect_contains(run.out, "(no symbol in the program)");
    expect_contains(run.out, "build it with -g");
}

Test(explain, a_missing_or_refused_perf_is_explained_and_the_timings_stay)
{
    static const char command[] =
        "evenarm=$(command -v evenarm); PATH=$PWD/bin $evenarm ab --explain --reps 2 "
        "--json verdict.json /bin/true '/bin/sleep 0'";
    struct outcome run = shell("%s", command);
    expect_status(run, 0);
    expect_contains(run.out, "install it (linux-perf on Debian");
    scratch_write("bin/perf",
                  "#!/bin/sh\necho 'No permission to enable cpu-clock' >&2; exit 255\n");
    run = shell("chmod +x bin/perf; %s", command);
    expect_status(run, 0);
    expect_contains(run.out, "kernel.perf_event_paranoid=2");
    expect_contains(run.out, "No permission to enable cpu-clock");
    cr_expect_null(verdict_item("functions", 0));
    cr_expect_not_null(verdict_item("comparisons", 0));
}
