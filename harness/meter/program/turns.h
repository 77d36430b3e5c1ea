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
    int runnable;      /* threads, at the last probe */
    int64_t stopped;   /* when the last turn ended */
    char stop_answer;
};

/* Connects to the socket called `name`, and waits for the first turn. Does nothing for an empty
 * name. False with errno set; call turn_taker_leave() either way. */
bool turn_taker_join(struct turn_taker *taker, const char *name);
void turn_taker_leave(struct turn_taker *taker);

enum turn_event {
    TURN_GOES_ON,
    TURN_ENDED,   /* the program is stopped; call turn_taker_resume() */
    TURN_HUNG_UP, /* the program must be killed */
};

/* Serves one request. `child` leads the program's process group. */
enum turn_event turn_taker_serve(struct turn_taker *taker, pid_t child);

/* Lets the next arm run, and continues the program at its own next turn. Returns the nanoseconds
 * that do not count as the program's time, or -1 if evenarm has hung up. */
int64_t turn_taker_resume(struct turn_taker *taker, pid_t child);

#endif
