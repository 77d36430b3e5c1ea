#include "tests/support/support.h"

#include "schemas/util/arena.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_FILE (256 * MEBIBYTE)

/* The state of the one test that this process runs. */
static struct {
    struct arena strings;
    json_t *documents;
    const char *folder;
} current;

#ifdef __SANITIZE_ADDRESS__
#include <criterion/hooks.h>
#include <sanitizer/lsan_interface.h>

/* Criterion's runner leaks a timer now and then. It runs none of our code, so it alone is exempt.
 */
static bool is_runner;

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    (void)tests;
    is_runner = true;
}

__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return is_runner;
}
#endif

static const char *keep(char *text)
{
    cr_assert_not_null(text);
    const char *kept = arena_strdup(&current.strings, text);
    free(text);
    cr_assert_not_null(kept);
    return kept;
}

const char *test_format(const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return keep(buffer_take(&text));
}

void scratch_enter(void)
{
    const char *parent = getenv("TMPDIR");
    char *folder = string_format("%s/evenarm-test-XXXXXX", parent ? parent : "/tmp");
    cr_assert(folder && mkdtemp(folder) && chdir(folder) == 0);
    current.folder = keep(folder);
    const char *path = getenv("PATH");
    setenv("PATH",
           test_format("%s/bin:%s/tests:%s", TEST_BINARY_DIR, TEST_BINARY_DIR, path ? path : ""),
           1);
    setenv("XDG_CACHE_HOME", test_format("%s/.cache", current.folder), 1);
    /* OpenMPI 4 jobs on one host share a session folder, which each removes when it is empty. A job
     * that is starting at that moment fails. */
    setenv("OMPI_MCA_orte_tmpdir_base", test_format("%s/.openmpi", current.folder), 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
    /* GCC 12's leak checker at times misjudges the thread-local storage of a plugin, and crashes.
     */
    setenv("ASAN_OPTIONS", "intercept_tls_get_addr=0", 0);
    /* Left set, this would make a Criterion program started from here act as a worker. */
    unsetenv("BXFI_MAP");
    unsetenv("GITHUB_STEP_SUMMARY");
}

void scratch_leave(void)
{
    if (!current.folder || getenv("EVENARM_KEEP_SCRATCH"))
        return;
    struct error error;
    if (!folder_remove(current.folder, &error))
        shell("chmod -R u+w '%s'; rm -rf '%s'", current.folder, current.folder);
}

void scratch_write(const char *path, const char *text)
{
    struct error error;
    cr_assert(folder_make(keep(path_folder(path)), &error) &&
                  file_write(path, text, strlen(text), 0, &error),
              "%s", error.message);
}

const char *scratch_read(const char *path)
{
    struct error error;
    char *text = file_read(path, LARGEST_FILE, NULL, &error);
    cr_assert_not_null(text, "%s", error.message);
    return keep(text);
}

json_t *scratch_read_json(const char *path)
{
    struct error error;
    json_t *document = json_read_file(path, LARGEST_FILE, &error);
    cr_assert_not_null(document, "%s", error.message);
    if (!current.documents)
        current.documents = json_array();
    cr_assert_eq(json_array_append_new(current.documents, document), 0);
    return document;
}

const char *test_source(const char *path)
{
    return test_format("%s/%s", TEST_SOURCE_DIR, path);
}

const char *test_outside(const char *path)
{
    const char *full = test_format("%s/../shared/outside/%s", TEST_SOURCE_DIR, path);
    if (!file_exists(full))
        cr_skip_test("%s is not here", path);
    return full;
}

static const char *read_and_close(int descriptor)
{
    const char *text = scratch_read(test_format("/proc/self/fd/%d", descriptor));
    close(descriptor);
    return text;
}

struct outcome shell(const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    int out = memfd_create("out", MFD_CLOEXEC);
    int err = memfd_create("err", MFD_CLOEXEC);
    cr_assert(!line.failed && out >= 0 && err >= 0);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    char *argv[] = {(char[]){"sh"}, (char[]){"-c"}, line.data, NULL};
    pid_t child = 0;
    int status = 0;
    cr_assert_eq(posix_spawn(&child, "/bin/sh", &actions, NULL, argv, environ), 0);
    cr_assert_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    posix_spawn_file_actions_destroy(&actions);
    buffer_release(&line);
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = read_and_close(out),
        .err = read_and_close(err),
    };
}

void expect_status_at(struct outcome outcome, int status, const char *file, int line)
{
    cr_assert_eq(outcome.status, status, "%s:%d: exit %d, not %d\n%s\n%s", file, line,
                 outcome.status, status, outcome.out, outcome.err);
}

void expect_text_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    cr_assert(text && (strstr(text, part) != NULL) == wanted, "%s:%d: \"%s\" is %s:\n%s", file,
              line, part, wanted ? "missing from" : "present in", text ? text : "(null)");
}
