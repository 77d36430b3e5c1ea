/* How every part of evenarm reports a failure: an exit status and one message for the user. */
#ifndef EVENARM_SCHEMAS_UTIL_ERROR_H
#define EVENARM_SCHEMAS_UTIL_ERROR_H

#include <stdbool.h>

/* The exit codes of both programs. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,     /* an assertion or a gate */
    STATUS_BAD_INPUT = 2,  /* usage or input */
    STATUS_INCOMPLETE = 3, /* a launch failed, reps are missing, memory or disk is short */
};

/* The message is held inline so that running out of memory can be reported too. */
struct error {
    enum status status;
    char message[2048];
};

/* A place in a user's file. Lines and columns count from 1; 0 means unknown and is not shown. */
struct place {
    const char *file;
    int line;
    int column;
};

#define PRINTF_LIKE(position, first) __attribute__((format(printf, position, first)))

void error_format(struct error *error, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_format_at(struct error *error, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_format_errno(struct error *error, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_format_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each macro below fills `error` and evaluates to false, so that a function can `return
 * error_set(...)`. They are macros so that compilers and analysers see the false. */
static inline bool error_false(void)
{
    return false;
}
/* error_set(error, status, format, ...) */
#define error_set(...) (error_format(__VA_ARGS__), error_false())
/* error_at(error, place, format, ...): bad input, as "file:line:column: message". */
#define error_at(...) (error_format_at(__VA_ARGS__), error_false())
/* error_errno(error, status, format, ...): "message: <the text of errno>". */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_false())
/* error_prefix(error, format, ...): "context: <the message so far>", keeping the status. */
#define error_prefix(...) (error_format_prefix(__VA_ARGS__), error_false())
#define error_no_memory(error) error_set(error, STATUS_INCOMPLETE, "out of memory")

/* Combines two outcomes into one exit status: the higher code. */
enum status status_worst(enum status first, enum status second);

#endif
