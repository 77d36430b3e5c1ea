/* Which files stand behind a command, and their hashes. */
#include "harness/measure/digest.h"
#include "harness/measure/identity.h"
#include "harness/measure/programs.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

TestSuite(files, .init = scratch_enter, .fini = scratch_leave);

Test(files, a_file_is_hashed_again_only_when_it_has_changed)
{
    struct digests digests = {0};
    struct digest digest;
    struct error error;
    scratch_write("file", "abc");
    /* Until its stamp has settled, the file is read each time. */
    for (size_t before = 1; before != digests.files_read; usleep(10000)) {
        before = digests.files_read;
        cr_assert(before < 1000 && digests_get(&digests, "file", true, &digest, &error));
    }
    /* The test vectors of FIPS 180 and RFC 1321. */
    cr_expect_str_eq(digest.sha256,
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    cr_expect_str_eq(digest.md5, "900150983cd24fb0d6963f7d28e17f72");
    expect_status(shell("cp -p file dated && printf abd > file && touch -r dated file"), 0);
    cr_assert(digests_get(&digests, "file", false, &digest, &error));
    expect_contains(shell("sha256sum file").out, digest.sha256);
    expect_status(shell("mkfifo pipe"), 0);
    cr_expect(!digests_get(&digests, "pipe", false, &digest, &error));
    digests_release(&digests);
}

static const char *names_behind(enum programs_reach reach, const char *const *argv)
{
    struct environment environment = {0};
    struct arena arena = {0};
    struct programs programs;
    struct error error;
    const char *names = "";
    environment_set(&environment, "PATH", "bin");
    cr_assert(programs_find(argv, &environment, ".", reach, &arena, &programs, &error), "%s",
              error.message);
    for (size_t i = 0; i < programs.count; i++)
        names = test_format("%s%s%s", names, i ? " " : "", strrchr(programs.paths[i], '/') + 1);
    environment_release(&environment);
    arena_release(&arena);
    return names;
}
#define BEHIND(...) names_behind(PROGRAMS_FIRST, (const char *[]){__VA_ARGS__, NULL})
#define ALL_BEHIND(line) names_behind(PROGRAMS_ALL, (const char *[]){"sh", "-c", line, NULL})

Test(files, scripts_interpreters_and_prefixes_are_seen_through)
{
    scratch_write("bin/tool", "#!bin/env python3.11\n");
    scratch_write("bin/loop", "#!bin/loop\n");
    expect_status(shell("touch bench.py data && cd bin && touch env sh python3.11 solver wc nice "
                        "&& chmod +x *"),
                  0);
    cr_expect_str_eq(BEHIND("solver", "data", "bin/wc"), "solver");
    cr_expect_str_eq(BEHIND("python3.11", "-O", "bench.py", "data"), "python3.11 bench.py");
    cr_expect_str_eq(BEHIND("python3.11", "-m", "data"), "python3.11");
    cr_expect_str_eq(BEHIND("tool"), "tool env python3.11");
    cr_expect_str_eq(BEHIND("loop"), "loop");
    cr_expect_str_eq(BEHIND("nice", "-n", "5", "env", "A=1", "solver", "wc"), "nice env solver");
    cr_expect_str_eq(BEHIND("sh", "-ec", "A=1 'solver' < data | wc -l; tool"), "sh solver wc");
}

Test(files, patterns_match_a_name_or_the_end_of_a_path)
{
    const char *path = "/env/lib/pkg/_core.cpython-311.so";
    cr_expect(loaded_matches("_core*.so", path) && loaded_matches("pkg/*.so", path) &&
              loaded_matches("/env/*", path));
    cr_expect(!loaded_matches("core*", path) && !loaded_matches("kg/*.so", path) &&
              !loaded_matches("/lib/*", path) && !loaded_matches("*pkg*", path));
}

Test(files, a_shell_line_is_followed_through_folders_and_sequences)
{
    expect_status(shell("mkdir bin sub && touch bin/sh bin/one bin/two sub/inner outer && "
                        "chmod +x bin/* sub/* outer"),
                  0);
    cr_expect_str_eq(BEHIND("sh", "-c", "cd sub && ./inner 2>&1 | ../outer; ../bin/one"),
                     "sh inner outer");
    cr_expect_str_eq(BEHIND("sh", "-c", "one || two"), "sh one");
    cr_expect_str_eq(ALL_BEHIND("one || two"), "sh one two");
    cr_expect_str_eq(ALL_BEHIND("for i in 1 2; do one; done"), "sh one");
    cr_expect_str_eq(ALL_BEHIND("(cd sub; ./inner); ./outer"), "sh inner outer");
    cr_expect_str_eq(ALL_BEHIND("one 'a; two b' \"c | two d\" \\; two"), "sh one");
    cr_expect_str_eq(ALL_BEHIND("cd $ELSEWHERE; ./outer"), "sh");
}
