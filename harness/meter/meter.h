/* The client of evenarm-meter, the helper process that starts, times and kills measured programs.
 */
#ifndef EVENARM_HARNESS_METER_METER_H
#define EVENARM_HARNESS_METER_METER_H

#include "harness/meter/protocol.h"
#include "schemas/util/error.h"
#include "schemas/util/text.h"

struct meter;

/* Starts the evenarm-meter in `folder`. Returns NULL on failure. */
struct meter *meter_create(const char *folder, struct error *error);
void meter_destroy(struct meter *meter);

struct meter_request {
    struct meter_spec spec; /* meter_run() sets its counts and `hold` */
    const char *program;    /* absolute */
    const char *const *argv;
    const char *const *env;
    const char *folder;
    const char *out_log; /* both NULL: the program shares our input and outputs */
    const char *err_log;
    const char *pss_file;        /* or NULL */
    struct text_list exit_codes; /* for the reader of the result; as in a campaign's arm */
    /* If set, called once the child exists, before it calls exec. */
    void (*before_exec)(void *context, pid_t child);
    void *context;
};

/* Runs the program until it and all that it started are gone. A pending interrupt (interrupt.h)
 * ends it as METER_STOPPED, and the meter with it. False only if the meter itself is lost. */
bool meter_run(struct meter *meter, const struct meter_request *request,
               struct meter_reading *reading, struct error *error);

/* The affinity groups of the last reading, valid until the next meter_run(). */
const struct meter_group *meter_groups(const struct meter *meter);

/* The CPU time used so far by the meter and by all that it ran. */
double meter_cpu_seconds(const struct meter *meter);

#endif
