/* A set of logical CPUs, by the kernel's numbers, laid out as sched_setaffinity() takes it. */
#ifndef EVENARM_HARNESS_METER_CPUS_H
#define EVENARM_HARNESS_METER_CPUS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#define CPUS_LIMIT 4096
#define CPUS_PER_WORD (sizeof(unsigned long) * CHAR_BIT)

struct cpus {
    unsigned long words[CPUS_LIMIT / CPUS_PER_WORD];
};

/* A number past the limit is left out. */
void cpus_add(struct cpus *set, unsigned cpu);
void cpus_add_all(struct cpus *set, const struct cpus *more);

bool cpus_has(const struct cpus *set, unsigned cpu);
int cpus_count(const struct cpus *set);
bool cpus_equal(const struct cpus *first, const struct cpus *second);
bool cpus_meet(const struct cpus *first, const struct cpus *second);
bool cpus_within(const struct cpus *part, const struct cpus *whole);

/* Where a thread may run; 0 is the caller. It works until the thread has been waited for. */
bool cpus_of_thread(pid_t thread, struct cpus *set);

struct cpus_text {
    char text[CPUS_LIMIT * 4];
};

/* As the kernel lists them: "0-3,8". */
struct cpus_text cpus_format(const struct cpus *set);
bool cpus_parse(const char *text, struct cpus *set);

#endif
