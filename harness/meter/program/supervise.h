/* supervise.c: starts one program, times it, and kills every process that it leaves. */
#ifndef EVENARM_HARNESS_METER_PROGRAM_SUPERVISE_H
#define EVENARM_HARNESS_METER_PROGRAM_SUPERVISE_H

#include "harness/meter/program/observer.h"

/* The meter's state between programs. The process must be a subreaper, with `signals` blocked. */
struct supervisor {
    int socket;
    int signals; /* a signalfd for SIGCHLD and the interrupts */
    struct observer observer;
};

struct measured_program {
    struct meter_spec spec;
    char **strings; /* indexed by enum meter_string */
    char **argv;
    char **env;
};

/* Returns once the program and everything that it started are gone. */
void supervise(struct supervisor *supervisor, const struct measured_program *program,
               struct meter_reading *reading);

#endif
