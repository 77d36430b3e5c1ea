/* A result file on a file system that remembers missing names, as NFS does. */
#include "tests/e2e/run/launches.h"

TestSuite(nfs, .init = scratch_enter, .fini = scratch_leave);

/* Preloaded into evenarm, it keeps answering "no such file" for a file that it once missed, until
 * the file's folder is opened. It leaves the file "stale" when it has given such an answer. */
static const char client[] =
    "#define _GNU_SOURCE\n"
    "#include <errno.h>\n#include <string.h>\n#include <sys/syscall.h>\n#include <unistd.h>\n"
    "#include <linux/fcntl.h>\n"
    "static int missed;\n"
    "int open(const char *path, int flags, int mode) {\n"
    "    int is_file = !strcmp(basename(path), \"count.txt\");\n"
    "    if (is_file && missed) {\n"
    "        if (!access(path, F_OK)) close(open(\"stale\", O_WRONLY | O_CREAT, 0600));\n"
    "        errno = ENOENT;\n"
    "        return -1;\n"
    "    }\n"
    "    int opened = syscall(SYS_openat, AT_FDCWD, path, flags, mode);\n"
    "    if (is_file || !strcmp(basename(path), \"mounted\")) missed = is_file && opened < 0;\n"
    "    return opened;\n"
    "}\n"
    "int open64(const char *path, int flags, int mode) { return open(path, flags, mode); }\n";

Test(nfs, a_file_that_was_missing_before_the_launch_is_found_after_it)
{
    scratch_write("client.c", client);
    launches_write_campaign(
        "reps: 1\narms: [{name: a, command: echo count 7 >mounted/count.txt}]\n"
        "metrics: {count: {file: mounted/count.txt, pattern: 'count ([0-9]+)'}}\n");
    expect_status(shell("mkdir mounted && cc -shared -fPIC client.c -o client.so && "
                        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                        "LD_PRELOAD=$PWD/client.so evenarm run c.yaml --out out"),
                  0);
    cr_expect_eq(launches_metric(launches_find(launches_read("out"), "a", 0), "count"), 7);
    expect_status(shell("test -e stale"), 0);
}
