/* Our end of evenarm-meter, which starts, times and ends one program after another. */
#ifndef EVENARM_HARNESS_METER_METER_H
#define EVENARM_HARNESS_METER_METER_H

#include "harness/meter/protocol.h"
#include "schemas/util/error.h"

struct meter;

/* Starts the evenarm-meter that lies in `folder`. */
struct meter *meter_create(const char *folder, struct error *error);
void meter_destroy(struct meter *meter);

struct meter_request {
    struct meter_spec order; /* its counts and `hold` are filled in for you */
    const char *program;     /* absolute */
    const char *const *argv;
    const char *const *env;
    const char *folder;
    const char *out_log; /* both NULL: the program shares our input and outputs */
    const char *err_log;
    /* If set, called when the child exists but has not yet become the program. */
    void (*before_exec)(void *context, pid_t child);
    void *context;
};

/* Runs the program until it and all that it started are gone. A pending interrupt (interrupt.h)
 * ends it as METER_STOPPED, and the meter with it. False only if the meter itself is lost. */
bool meter_run(struct meter *meter, const struct meter_request *request,
               struct meter_reading *reading, struct error *error);

/* The groups of the last reading. */
const struct meter_group *meter_groups(const struct meter *meter);

/* The CPU time used so far by the meter and by all that it ran. */
double meter_cpu_seconds(const struct meter *meter);

#endif
