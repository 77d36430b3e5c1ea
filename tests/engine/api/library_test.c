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
