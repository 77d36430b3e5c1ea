/* SIGINT, SIGTERM and SIGHUP, without handlers. While blocked they stay pending, so every wait can
 * poll for them, kill its children, and leave the decision to its caller. */
#ifndef EVENARM_HARNESS_PROCESS_INTERRUPT_H
#define EVENARM_HARNESS_PROCESS_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>

/* Blocks those of the three that are not ignored, as SIGHUP is under nohup. */
void interrupt_hold(sigset_t *previous);

/* Restores the mask. A pending interrupt then ends this process, unless a caller holds it too. */
void interrupt_release(const sigset_t *previous);

bool interrupt_pending(void);

/* Forgets pending interrupts, once they have been acted on. */
void interrupt_clear(void);

/* A descriptor that polls as readable while an interrupt is pending, or -1 with errno set. */
int interrupt_watch(void);

#endif
