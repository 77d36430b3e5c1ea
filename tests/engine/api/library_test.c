#include "tests/engine/helpers.h"

TestSuite(library, .init = engine_scratch_enter, .fini = scratch_leave);

/* -2 / sin(pi / 12), the exact ground state of the example's ring. */
static const char minimum[] = "minimum   energy -7.7274066";

Test(library, engines_work_on_the_callers_communicators)
{
    struct outcome outcome = shell(MPIRUN " -n 3 library-user");
    expect_status(outcome, 0);
    cr_expect_str_eq(outcome.out, "done\ndone\ndone\n");
}

static void expect_clean_failures(const char *path, const char *observable, const char *settings)
{
    struct outcome outcome = shell("library-allocations %s '%s' %s", path, observable, settings);
    cr_expect_eq(outcome.status, 0, "%.2000s%s", outcome.out, outcome.err);
    expect_contains(outcome.out, " errors, 0 faults");
}

Test(library, each_failed_allocation_for_a_json_problem_is_a_clean_error)
{
    scratch_write(
        "problem.json",
        "{\"schema\": \"evenarm.problem/1\", \"basis\": \"majorana\", \"sites\": 3, \"state\": "
        "[1],\n"
        "\"observable\": [{\"term\": \"m0 m1\", \"coeff\": 0.5}], \"parameters\": [0.25, 0.75],\n"
        "\"truncation\": {\"max_weight\": 4, \"min_coeff\": 1e-6}, \"gates\": [\n"
        "{\"term\": \"m1 m2\", \"parameter\": 0}, {\"term\": \"m0 m3 m4 m5\", \"parameter\": 1},\n"
        "{\"term\": \"m2 m5\", \"angle\": 1.5707963267948966}, {\"term\": \"m0 m3\", \"angle\": "
        "0.4},\n"
        "{\"term\": \"m1 m2\", \"parameter\": 1, \"scale\": -2}]}\n");
    expect_clean_failures("problem.json", "m0 m1 - 0.5 m2 m3",
                          "threads=1,partitions=2,dropped_norm=1");
    expect_clean_failures("problem.json", "m0 m1",
                          "threads=1,partitions=3,routing=scatter,layout=retained,prune=0");
}

Test(library, each_failed_allocation_for_an_openqasm_circuit_is_a_clean_error)
{
    scratch_write("local.inc", "gate local a { h a; }\n");
    scratch_write("circuit.qasm",
                  "OPENQASM 3;\n"
                  "include \"stdgates.inc\";\n"
                  "input float theta;\n"
                  "input float a_name_that_is_longer_than_the_others;\n"
                  "const float half = 0.5;\n"
                  "qubit[3] q;\n"
                  "let ends = q[0] ++ q[2];\n"
                  "gate mix(t) a, b { rx(t * t) a; cx a, b; }\n"
                  "h q;\n"
                  "mix(theta) q[0], q[1];\n"
                  "ctrl @ ry(half * a_name_that_is_longer_than_the_others) q[1], q[2];\n"
                  "t ends;\n"
                  "include \"local.inc\";\n"
                  "local q[1];\n");
    expect_clean_failures("circuit.qasm", "Z0 Z1 + 0.5 X2",
                          "threads=1,partitions=3,max_terms=12,drop_small=1");
}

Test(library, checkpoints_survive_every_failed_allocation)
{
    scratch_write("turns.qasm", "OPENQASM 3; input float a; qubit q; rx(a) q; ry(a) q; rx(a) q;");
    expect_clean_failures("turns.qasm", "Z0", "threads=1,partitions=1,checkpoints=2");
}

Test(library, only_the_header_is_exported)
{
    struct outcome outcome = shell("nm -D --defined-only '" TEST_BINARY_DIR
                                   "/lib/libevenarm-engine.so' | cut -d' ' -f2-");
    expect_contains(outcome.out, "T evenarm_engine_create\n");
    for (const char *line = outcome.out; *line; line = strchr(line, '\n') + 1)
        cr_expect(strncmp(line, "T evenarm_", 10) == 0, "%.60s", line);
}

Test(library, the_installed_example_builds_both_ways_and_finds_the_minimum)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("a program without the sanitizer cannot load this build of the library");
#endif
    /* The folder's own script, unlike `cmake --install`, leaves no manifest in the build tree. */
    expect_status(shell("cmake -DCMAKE_INSTALL_PREFIX=\"$PWD/first\" -P '" TEST_BINARY_DIR
                        "/engine/cmake_install.cmake' && mv first moved"),
                  0);
    expect_status(shell("cmake -S moved/share/evenarm/examples -B example "
                        "-DCMAKE_PREFIX_PATH=\"$PWD/moved\" && cmake --build example"),
                  0);
    expect_contains(shell(MPIRUN " -n 2 example/minimise").out, minimum);
    struct outcome outcome =
        shell("export PKG_CONFIG_PATH=$(dirname $(find moved -name evenarm-engine.pc)) && "
              "cc moved/share/evenarm/examples/minimise.c "
              "$(pkg-config --cflags --libs evenarm-engine) -o minimise && "
              "LD_LIBRARY_PATH=$(pkg-config --variable=libdir evenarm-engine) ./minimise");
    expect_status(outcome, 0);
    expect_contains(outcome.out, minimum);
}
