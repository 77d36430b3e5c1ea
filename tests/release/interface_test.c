/* The release's commands, flags and C interface are all still there. */
#include "tests/release/fixtures.h"

#include <glob.h>
#include <unistd.h>

TestSuite(released_interface, .init = scratch_enter, .fini = scratch_leave);

/* A valid value for an option, given as in the help: "--pin=POLICY". */
static const char *value_for(const char *option)
{
    static const char *const values[][2] = {
        {"--arms=", "files"},   {"--layout=", "dense"}, {"--routing=", "scatter"},
        {"--ops=", "energy"},   {"=FORMAT", "csv"},     {"=POLICY", "spread"},
        {"=NAME=REGEX", "n=x"}, {"=METRICS", "cost"},   {"=PERCENT", "5"},
        {"=SIZE", "1G"},        {"=TIME", "2s"},        {"=REFS", "a..b"},
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (strstr(option, values[i][0]))
            return values[i][1];
    return "2";
}

/* --help ends the command before it does anything. If `words` took --help as their value, the
 * unknown option after it ends the command instead, and fails the test. */
static void expect_accepted(const char *command, const char *words)
{
    struct outcome outcome = shell("%s %s --help --no-such-option", command, words);
    cr_expect_eq(outcome.status, 0, "%s %s: %s", command, words, outcome.err);
}

/* `line` is such as "  -o, --out=DIR   Keep the run" or "      --counters[=EVENTS]   Count". */
static void check_option(const char *command, const char *line)
{
    const char *start = strstr(line, "--");
    const char *option = test_format("%.*s", (int)strcspn(start, " "), start);
    int length = (int)strcspn(option, "=[");
    const char *value = value_for(option);
    if (option[length] != '=')
        expect_accepted(command, test_format("%.*s", length, option));
    if (option[length] != '\0')
        expect_accepted(command, test_format("%.*s='%s'", length, option, value));
    if (line[2] == '-')
        expect_accepted(command, test_format("'-%c' %s", line[3], option[length] ? value : ""));
}

/* Returns the number of options. The help of `evenarm run` is in the file help/evenarm.run. */
static int check_commands(const char *program)
{
    expect_status(shell("%s --help && %s --version", program, program), 0);
    cr_assert_eq(symlink(RELEASE "/help", "help"), 0);
    glob_t files;
    cr_assert_eq(glob(test_format("help/%s.*", program), 0, NULL, &files), 0);
    int count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *command = test_format("%s %s", program, strchr(files.gl_pathv[i], '.') + 1);
        expect_status(shell("%s --no-such-option --help", command), 2);
        struct outcome options = shell("grep -E '^  (-.,|   ) --' %s", files.gl_pathv[i]);
        char *lines = (char *)options.out;
        for (const char *line; *(line = strsep(&lines, "\n")); count++)
            check_option(command, line);
    }
    globfree(&files);
    return count;
}

Test(released_interface, every_flag_of_evenarm_is_accepted)
{
    cr_expect_eq(check_commands("evenarm"), 126);
}

Test(released_interface, every_flag_of_the_engine_is_accepted)
{
    cr_expect_eq(check_commands("evenarm-engine"), 68);
}

Test(released_interface, no_symbol_is_gone)
{
    expect_status(shell("nm -D --defined-only --format=just-symbols '%s' >symbols",
                        TEST_BINARY_DIR "/lib/libevenarm-engine.so.0"),
                  0);
    struct outcome gone = shell("grep -vxFf symbols '%s'", RELEASE "/symbols");
    expect_status(gone, 1);
}

Test(released_interface, a_program_built_with_the_released_header_runs)
{
    struct outcome outcome = shell("released-header-user");
    expect_status(outcome, 0);
    cr_expect_str_eq(outcome.out, "done\n");
}
