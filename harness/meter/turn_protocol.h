/* What evenarm says to the meters of an interleaved rep. Each arm has one listening socket in the
 * abstract namespace, and the meter of each of its ranks connects to it. Every message is one byte.
 *
 * A meter starts its program at the first TURN_GO, and hangs up once the program is gone. Only the
 * meter stops its program, and it kills the program if evenarm hangs up. So no process stays
 * stopped, however evenarm ends. */
#ifndef EVENARM_HARNESS_METER_TURN_PROTOCOL_H
#define EVENARM_HARNESS_METER_TURN_PROTOCOL_H

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum turn_request {
    TURN_GO = 1, /* has no answer */
    TURN_PROBE,  /* asks whether the program waits */
    TURN_STOP,   /* is answered once no thread runs any more */
};

/* Bits, so that the answers of several ranks can be joined. An answer of 0 means "all is well". */
enum turn_answer {
    TURN_WAITING = 1,     /* no thread wants a CPU, or one waits for a disk */
    TURN_UNSTOPPABLE = 2, /* a process runs on, such as another user's */
};

#define TURN_SOCKET_NAME_BYTES 64

/* `name` is shorter than TURN_SOCKET_NAME_BYTES. */
static inline struct sockaddr_un turn_address(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name, strnlen(name, TURN_SOCKET_NAME_BYTES));
    return address;
}

#endif
