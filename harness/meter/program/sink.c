#include "harness/meter/program/internal.h"

#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 65536,
    LARGE_PIPE_BYTES = 1 << 20,
};

bool sink_open(struct sink *sink, const char *path, int64_t head_bytes)
{
    *sink = (struct sink){
        .reading = -1, .writing = -1, .path = path, .log = -1, .head_bytes = head_bytes};
    int ends[2];
    if (path[0] == '\0')
        return true;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    sink->reading = ends[0];
    sink->writing = ends[1];
    return fcntl(sink->reading, F_SETFL, O_NONBLOCK) == 0;
}

static void write_log(struct sink *sink, const char *bytes, size_t length)
{
    if (sink->log_errno || length == 0)
        return;
    if (sink->log < 0)
        sink->log = open(sink->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (sink->log < 0 || !file_write_all(sink->log, bytes, length))
        sink->log_errno = errno;
}

static void keep_tail(struct sink *sink, const char *bytes, size_t length)
{
    size_t fresh = length < SINK_TAIL_BYTES ? length : SINK_TAIL_BYTES;
    size_t old = SINK_TAIL_BYTES - fresh;
    if (old > sink->tail_length)
        old = sink->tail_length;
    memmove(sink->tail, sink->tail + sink->tail_length - old, old);
    memcpy(sink->tail + old, bytes + length - fresh, fresh);
    sink->tail_length = old + fresh;
}

bool sink_pump(struct sink *sink)
{
    char bytes[READ_BYTES];
    ssize_t got = sink->reading < 0 ? 0 : read(sink->reading, bytes, sizeof bytes);
    if (got <= 0)
        return false;
    /* Enlarges the pipe of a program that prints much, so that its writes do not block. */
    if (sink->printed < READ_BYTES && sink->printed + got >= READ_BYTES)
        fcntl(sink->reading, F_SETPIPE_SZ, LARGE_PIPE_BYTES);
    int64_t room = sink->head_bytes > sink->printed ? sink->head_bytes - sink->printed : 0;
    size_t head = (size_t)(got < room ? got : room);
    write_log(sink, bytes, head);
    if (head < (size_t)got)
        keep_tail(sink, bytes + head, (size_t)got - head);
    sink->printed += got;
    return true;
}

void sink_close(struct sink *sink)
{
    /* Bounded by what a pipe holds, in case a writer has outlived SIGKILL. */
    for (int i = 0; i <= LARGE_PIPE_BYTES / READ_BYTES && sink_pump(sink); i++)
        continue;
    int64_t dropped = sink->printed - sink->head_bytes - (int64_t)sink->tail_length;
    if (dropped > 0) {
        char note[64];
        snprintf(note, sizeof note, "\n[evenarm left out %" PRId64 " bytes]\n", dropped);
        write_log(sink, note, strlen(note));
    }
    write_log(sink, sink->tail, sink->tail_length);
    if (sink->log >= 0 && close(sink->log) != 0 && !sink->log_errno)
        sink->log_errno = errno;
    if (sink->reading >= 0) {
        close(sink->reading);
        close(sink->writing);
    }
    sink->reading = sink->writing = sink->log = -1;
}
