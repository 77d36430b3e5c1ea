/* Gives the arms of an interleaved rep their turns, by talking to the meters of their ranks
 * (harness/meter/turn_protocol.h). It starts and signals no process itself. */
#ifndef EVENARM_HARNESS_LAUNCH_TURNS_H
#define EVENARM_HARNESS_LAUNCH_TURNS_H

#include "harness/meter/turn_protocol.h"
#include "schemas/util/error.h"

#include <poll.h>

struct turn_arm {
    char socket_name[TURN_SOCKET_NAME_BYTES];
    int listener;
    struct pollfd *meters; /* of the ranks that still run, with room for one more */
    size_t meter_count;
    size_t ranks;
    bool all_joined;

    double turn_seconds;
    double used_seconds;    /* in its turns so far */
    double waiting_seconds; /* the part of them in which a rank waited */
    int turns;
    bool unstoppable;
};

/* Opens the arm's socket. Call turn_arm_close() even if this fails. */
bool turn_arm_open(struct turn_arm *arm, size_t ranks, double turn_seconds, struct error *error);

/* Hangs up, so that the meters kill what is left of the program. It may be called twice. */
void turn_arm_close(struct turn_arm *arm);

/* Waits until the meter of every rank has connected. Hangs up instead if `ended` or `interrupts`
 * becomes readable first, or if only some ranks arrive. */
void turn_arm_gather(struct turn_arm *arm, int ended, int interrupts);

/* The arm whose turn is next: of those that still run, the first that has used the fewest whole
 * turns. NULL if none runs. */
struct turn_arm *turns_choose(struct turn_arm *arms, size_t count);

/* Lets `arm`, one of `arms`, run until it ends, or is stopped for another arm's turn. False if
 * `interrupts` became readable. */
bool turns_give(struct turn_arm *arms, size_t count, struct turn_arm *arm, int interrupts);

#endif
