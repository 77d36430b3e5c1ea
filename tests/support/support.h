/* Scratch folders and real processes for tests. Criterion runs each test in a process of its own.
 * Whatever these return lives until that process ends, and any failure fails the test. */
#ifndef EVENARM_TESTS_SUPPORT_SUPPORT_H
#define EVENARM_TESTS_SUPPORT_SUPPORT_H

#include "schemas/util/error.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

/* For `.init` and `.fini`: makes an empty folder the working directory, and removes it.
 * scratch_enter() also puts the built programs first on PATH, lets mpirun work as root, and points
 * XDG_CACHE_HOME and OpenMPI's session folder into the folder. Set EVENARM_KEEP_SCRATCH to look at
 * it afterwards. */
void scratch_enter(void);
void scratch_leave(void);

/* Makes missing folders too. */
void scratch_write(const char *path, const char *text);
const char *scratch_read(const char *path);
json_t *scratch_read_json(const char *path);

const char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* A path in the source tree. */
const char *test_source(const char *path);

/* A file of other people's data, kept in shared/outside beside the source tree. Skips the test if
 * it is not there. */
const char *test_outside(const char *path);

struct outcome {
    int status; /* the exit code, or 128 + the signal */
    const char *out;
    const char *err;
};

/* Runs a command line with `sh -c`, with nothing on standard input. */
struct outcome shell(const char *format, ...) PRINTF_LIKE(1, 2);

/* Both show the whole text when they fail. */
void expect_status_at(struct outcome outcome, int status, const char *file, int line);
void expect_text_at(const char *text, const char *part, bool wanted, const char *file, int line);
#define expect_status(outcome, status) expect_status_at(outcome, status, __FILE__, __LINE__)
#define expect_contains(text, part) expect_text_at(text, part, true, __FILE__, __LINE__)
#define expect_lacks(text, part) expect_text_at(text, part, false, __FILE__, __LINE__)

#endif
