#include "harness/process/process.h"

#include "harness/process/environment.h"
#include "harness/process/interrupt.h"
#include "harness/process/shell_guard.h"
#include "harness/process/tree.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Every descriptor of one run; -1 where there is none. The first four are polled. */
enum descriptor {
    READ_OUT,
    READ_ERR,
    INTERRUPTS,
    CHILD_ENDED,
    CHILD_IN,
    CHILD_OUT,
    CHILD_ERR,
    READ_FAILURE, /* the child's errno, if it could not become the program */
    WRITE_FAILURE,
    DESCRIPTOR_COUNT,
    POLLED_COUNT = CHILD_IN,
};

static void close_descriptor(int *fds, enum descriptor which)
{
    if (fds[which] >= 0)
        close(fds[which]);
    fds[which] = -1;
}

static bool open_pipe(int *fds, enum descriptor reading, enum descriptor writing)
{
    int pair[2];
    if (pipe2(pair, O_CLOEXEC) != 0)
        return false;
    fds[reading] = pair[0];
    fds[writing] = pair[1];
    return true;
}

static bool open_descriptors(const struct process_request *request, const sigset_t *child_signal,
                             int *fds, struct error *error)
{
    const char *input = request->input ? request->input : "/dev/null";
    fds[CHILD_IN] = open(input, O_RDONLY | O_CLOEXEC);
    if (fds[CHILD_IN] < 0)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot open", input);
    if (request->log) {
        fds[CHILD_OUT] = open(request->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (fds[CHILD_OUT] < 0)
            return error_errno(error, STATUS_INCOMPLETE, "%s: cannot write", request->log);
    }
    bool opened = request->log ||
                  (open_pipe(fds, READ_OUT, CHILD_OUT) && open_pipe(fds, READ_ERR, CHILD_ERR) &&
                   fcntl(fds[READ_OUT], F_SETFL, O_NONBLOCK) == 0 &&
                   fcntl(fds[READ_ERR], F_SETFL, O_NONBLOCK) == 0);
    fds[INTERRUPTS] = interrupt_watch();
    fds[CHILD_ENDED] = signalfd(-1, child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
    return (opened && fds[INTERRUPTS] >= 0 && fds[CHILD_ENDED] >= 0 &&
            open_pipe(fds, READ_FAILURE, WRITE_FAILURE)) ||
           error_errno(error, STATUS_INCOMPLETE, "cannot start %s", request->argv[0]);
}

static _Noreturn void become_program(const struct process_request *request, const char *program,
                                     const char *const *argv, char **env, const int *fds)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SHELL_GUARD_SIGNAL, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dup2(fds[CHILD_IN], STDIN_FILENO) >= 0 && dup2(fds[CHILD_OUT], STDOUT_FILENO) >= 0 &&
        dup2(fds[request->log ? CHILD_OUT : CHILD_ERR], STDERR_FILENO) >= 0 &&
        (!request->folder || chdir(request->folder) == 0))
        execvpe(program, (char *const *)argv, env);
    int cause = errno;
    _exit(write(fds[WRITE_FAILURE], &cause, sizeof cause) < 0 ? 126 : 127);
}

static bool start(const struct process_request *request, int *fds, pid_t *child,
                  struct error *error)
{
    SCOPED(environment_release) struct environment environment = {0};
    environment_inherit(&environment);
    environment_apply(&environment, request->env);
    SCOPED_FREE char *program =
        environment_find_program(&environment, request->argv[0], request->folder, error);
    if (!program)
        return false;
    SCOPED(arena_release) struct arena arena = {0};
    const char *const *argv = request->unguarded
                                  ? request->argv
                                  : shell_guard(request->argv, (struct text_list){0}, &arena);
    *child = fork();
    if (*child == 0)
        become_program(request, program, argv, environment.items, fds);
    int cause = errno;
    close_descriptor(fds, CHILD_OUT);
    close_descriptor(fds, CHILD_ERR);
    close_descriptor(fds, WRITE_FAILURE);
    if (*child > 0 && read(fds[READ_FAILURE], &cause, sizeof cause) <= 0)
        return true;
    if (*child > 0)
        waitpid(*child, NULL, 0);
    errno = cause;
    return error_errno(error, *child > 0 ? STATUS_BAD_INPUT : STATUS_INCOMPLETE, "cannot start %s",
                       request->argv[0]);
}

/* Reads without waiting, as a leftover descendant may hold the pipe open. False past the limit. */
static bool capture(int *fds, enum descriptor which, struct buffer *text)
{
    char bytes[65536];
    while (fds[which] >= 0 && text->length <= PROCESS_CAPTURE_LIMIT) {
        ssize_t got = read(fds[which], bytes, sizeof bytes);
        if (got < 0)
            break;
        if (got == 0)
            close_descriptor(fds, which);
        buffer_add(text, bytes, (size_t)got);
    }
    return text->length <= PROCESS_CAPTURE_LIMIT;
}

static void kill_tree(pid_t child)
{
    /* Stopped first, so that no process can slip away while the tree is read. */
    kill(-child, SIGSTOP);
    tree_signal_descendants(child, SIGSTOP);
    tree_signal_descendants(child, SIGKILL);
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void wait_for_event(const int *fds, double seconds_left)
{
    struct pollfd polled[POLLED_COUNT];
    for (size_t i = 0; i < POLLED_COUNT; i++)
        polled[i] = (struct pollfd){.fd = fds[i], .events = POLLIN};
    /* Bounded, since another thread of the caller's may take the SIGCHLD. */
    poll(polled, POLLED_COUNT, seconds_left < 0.1 ? (int)(seconds_left * 1000) + 1 : 100);
    struct signalfd_siginfo taken;
    while (read(fds[CHILD_ENDED], &taken, sizeof taken) > 0)
        continue;
}

static bool await(const struct process_request *request, pid_t child, int *fds,
                  struct process_result *result, struct error *error)
{
    double started = clock_seconds();
    for (;;) {
        int status = 0;
        pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended < 0)
            return error_errno(error, STATUS_INCOMPLETE, "cannot wait for %s", request->argv[0]);
        bool fits = capture(fds, READ_OUT, &result->out) && capture(fds, READ_ERR, &result->err);
        result->seconds = clock_seconds() - started;
        double left = request->timeout_seconds > 0 ? request->timeout_seconds - result->seconds : 1;
        if (ended) {
            result->end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
            result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
            if (WIFSIGNALED(status) && shell_guard_fired(request->argv, result->code)) {
                result->end = PROCESS_FAILED_INSIDE;
                kill(-child, SIGKILL);
            }
        } else if (!fits || left <= 0 || interrupt_pending()) {
            result->end = interrupt_pending() ? PROCESS_INTERRUPTED : PROCESS_TIMED_OUT;
            kill_tree(child);
        } else {
            wait_for_event(fds, left);
            continue;
        }
        return fits || error_set(error, STATUS_INCOMPLETE, "%s printed more than %zu MiB",
                                 request->argv[0], PROCESS_CAPTURE_LIMIT >> 20U);
    }
}

bool process_run(const struct process_request *request, struct process_result *result,
                 struct error *error)
{
    *result = (struct process_result){.end = PROCESS_EXITED, .code = 127};
    int fds[DESCRIPTOR_COUNT];
    for (size_t i = 0; i < DESCRIPTOR_COUNT; i++)
        fds[i] = -1;
    sigset_t previous;
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    /* Were it inherited as ignored, the kernel would discard the exit status. */
    signal(SIGCHLD, SIG_DFL);
    interrupt_hold(&previous);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    pid_t child = -1;
    bool ran = open_descriptors(request, &child_signal, fds, error) &&
               start(request, fds, &child, error) && await(request, child, fds, result, error);
    for (enum descriptor which = 0; which < DESCRIPTOR_COUNT; which++)
        close_descriptor(fds, which);
    interrupt_release(&previous);
    return ran;
}

void process_result_release(struct process_result *result)
{
    buffer_release(&result->out);
    buffer_release(&result->err);
}

bool process_succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}

struct process_text process_describe(enum process_end end, int code, double seconds)
{
    struct process_text how = {"was interrupted"};
    if (end == PROCESS_EXITED)
        snprintf(how.text, sizeof how.text, "exited with code %d", code);
    else if (end == PROCESS_SIGNALLED)
        snprintf(how.text, sizeof how.text, "was killed by signal %d (%s)", code, strsignal(code));
    else if (end == PROCESS_FAILED_INSIDE)
        snprintf(how.text, sizeof how.text, "ran a command that failed");
    else if (end == PROCESS_TIMED_OUT)
        snprintf(how.text, sizeof how.text, "timed out after %s",
                 number_format_seconds(seconds).text);
    return how;
}

/* How much of a command a message shows. */
#define COMMAND_BYTES 800

static bool explain(const struct process_request *request, const struct process_result *result,
                    enum status status, struct error *error)
{
    SCOPED(buffer_release) struct buffer message = {0};
    for (size_t i = 0; request->argv[i] && message.length < COMMAND_BYTES; i++) {
        buffer_put_shell_word(&message, request->argv[i]);
        buffer_putc(&message, ' ');
    }
    buffer_puts(&message, process_describe(result->end, result->code, result->seconds).text);
    if (request->log) {
        buffer_printf(&message, "; its output is in %s", request->log);
        process_quote_file(&message, request->log);
    } else {
        process_quote_text(&message, buffer_text(result->err.length ? &result->err : &result->out));
    }
    return error_set(error, result->end == PROCESS_INTERRUPTED ? STATUS_INCOMPLETE : status, "%s",
                     buffer_text(&message));
}

bool process_check(const struct process_request *request, enum status status, char **output,
                   struct error *error)
{
    SCOPED(process_result_release) struct process_result result = {0};
    if (!process_run(request, &result, error))
        return false;
    if (!process_succeeded(&result))
        return explain(request, &result, status, error);
    if (output)
        *output = buffer_take(&result.out);
    return true;
}
