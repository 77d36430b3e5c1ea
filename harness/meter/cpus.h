/* A set of logical CPUs by the kernel's numbers: a cpu_set_t for CPUS_LIMIT CPUs, held by value. */
#ifndef EVENARM_HARNESS_METER_CPUS_H
#define EVENARM_HARNESS_METER_CPUS_H

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

#define CPUS_LIMIT 4096

struct cpus {
    cpu_set_t words[CPUS_LIMIT / CPU_SETSIZE];
};

/* A number past the limit is left out. */
void cpus_add(struct cpus *set, unsigned cpu);
void cpus_add_all(struct cpus *set, const struct cpus *more);
void cpus_remove_all(struct cpus *set, const struct cpus *less);

bool cpus_has(const struct cpus *set, unsigned cpu);
int cpus_count(const struct cpus *set);
bool cpus_equal(const struct cpus *first, const struct cpus *second);
bool cpus_meet(const struct cpus *first, const struct cpus *second);
bool cpus_within(const struct cpus *part, const struct cpus *whole);

/* A thread's affinity; 0 is the caller. Works on a dead thread until it has been waited for. */
bool cpus_of_thread(pid_t thread, struct cpus *set);

/* Sets the calling thread's affinity. False, with nothing changed, if it may use none of `set`. */
bool cpus_pin(const struct cpus *set);

struct cpus_text {
    char text[CPUS_LIMIT * 4];
};

/* As the kernel lists them: "0-3,8". */
struct cpus_text cpus_format(const struct cpus *set);
bool cpus_parse(const char *text, struct cpus *set);

#endif
