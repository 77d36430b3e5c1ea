/* The meter's side of interleaving: stops and continues the program's whole tree when evenarm asks.
 * harness/meter/turn_protocol.h has the messages. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_TURNS_H
#define EVENARM_HARNESS_METER_PROGRAM_TURNS_H

#include "harness/process/tree.h"

#include <stdint.h>

struct turn_taker {
    int socket;        /* -1 unless the launch is interleaved */
    int owner;         /* the meter's own socket, which is readable once its owner has hung up */
    struct tree *tree; /* of the meter's descendants */
};

/* Connects to the socket called `name`, and waits for the first turn. Does nothing for an empty
 * name. False with errno set; call turn_taker_leave() either way. */
bool turn_taker_join(struct turn_taker *taker, const char *name);
void turn_taker_leave(struct turn_taker *taker);

/* Serves one request; after a stop, it returns only at the next turn. `child` leads the program's
 * process group. Returns the nanoseconds that do not count as the program's time, or -1 if evenarm
 * has hung up, and the program must be killed. */
int64_t turn_taker_serve(struct turn_taker *taker, pid_t child);

#endif
