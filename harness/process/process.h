/* Runs a program that is not measured: git, a build, a test gate, a set-up step, sbatch. */
#ifndef EVENARM_HARNESS_PROCESS_PROCESS_H
#define EVENARM_HARNESS_PROCESS_PROCESS_H

#include "schemas/util/buffer.h"

/* Only `argv` is required. */
struct process_request {
    const char *const *argv; /* ends in NULL; argv[0] is looked up on the PATH that it gets */
    const char *folder;      /* its working directory */
    /* Changes to our environment, ending in NULL: "NAME=value" sets, a bare "NAME" removes. */
    const char *const *env;
    const char *input; /* a file for standard input; by default /dev/null */
    const char *log;   /* a file that both outputs are appended to; by default they are captured */
    double timeout_seconds; /* 0 for none */
    bool unguarded; /* a shell line goes on past a failure, without the checks of shell_guard.h */
};

enum process_end {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_FAILED_INSIDE, /* a shell line; see shell_guard.h */
    PROCESS_TIMED_OUT,
    PROCESS_INTERRUPTED, /* see interrupt.h */
};

#define PROCESS_CAPTURE_LIMIT ((size_t)256 << 20)

struct process_result {
    enum process_end end;
    int code; /* the exit code, or the signal */
    double seconds;
    struct buffer out; /* read these with buffer_text() */
    struct buffer err;
};

/* Waits for the program. A timeout or an interrupt
 * kills it with all its descendants; those that it leaves behind on ending by itself stay. False if
 * it could not be started (bad input), or printed more than can be captured. Either way, call
 * process_result_release(). */
bool process_run(const struct process_request *request, struct process_result *result,
                 struct error *error);

void process_result_release(struct process_result *result);

/* Whether it exited with 0. */
bool process_succeeded(const struct process_result *result);

struct process_text {
    char text[96];
};

/* "exited with code 2", "was killed by signal 11 (Segmentation fault)", "timed out after 5 s",
 * "ran a command that failed" or "was interrupted". */
struct process_text process_describe(enum process_end end, int code, double seconds);

/* process_run(), where anything but success is an error of the given status (incomplete for an
 * interrupt) that quotes the last lines printed. `output` may be NULL; otherwise it receives
 * standard output, for the caller to free. */
bool process_check(const struct process_request *request, enum status status, char **output,
                   struct error *error);

/* Appends the last few lines of `text`, or of a file, each indented on a line of its own. */
void process_quote_text(struct buffer *message, const char *text);
void process_quote_file(struct buffer *message, const char *path);

/* Whether the file of a failed program's standard output tells the cause, and that of its standard
 * error does not. LAMMPS, for one, prints its errors on standard output. */
bool process_explains_on_stdout(const char *out, const char *err);

#endif
