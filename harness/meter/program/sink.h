/* sink.c: copies one output of a program from a pipe to a log. The log is made at the first byte,
 * so a quiet launch costs no file. It keeps the head and, since errors come last, a short tail. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_SINK_H
#define EVENARM_HARNESS_METER_PROGRAM_SINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SINK_TAIL_BYTES 4096

struct sink {
    int reading; /* the pipe's ends; -1 when closed */
    int writing;
    const char *path;
    int log;
    int log_errno;
    int64_t head_bytes;
    int64_t printed;
    char tail[SINK_TAIL_BYTES]; /* the last of what followed the head */
    size_t tail_length;
};

/* An empty path gives a sink without a pipe. Call sink_close() even if this fails. */
bool sink_open(struct sink *sink, const char *path, int64_t head_bytes);

/* Does one non-blocking read from the pipe. False if it read nothing. */
bool sink_pump(struct sink *sink);

/* Drains the pipe, appends the tail and closes the log. */
void sink_close(struct sink *sink);

#endif
