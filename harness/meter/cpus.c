#include "harness/meter/cpus.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

void cpus_add(struct cpus *set, unsigned cpu)
{
    CPU_SET_S(cpu, sizeof set->words, set->words);
}

void cpus_add_all(struct cpus *set, const struct cpus *more)
{
    CPU_OR_S(sizeof set->words, set->words, set->words, more->words);
}

void cpus_remove_all(struct cpus *set, const struct cpus *less)
{
    cpus_add_all(set, less);
    CPU_XOR_S(sizeof set->words, set->words, set->words, less->words);
}

bool cpus_has(const struct cpus *set, unsigned cpu)
{
    return CPU_ISSET_S(cpu, sizeof set->words, set->words);
}

int cpus_count(const struct cpus *set)
{
    return CPU_COUNT_S(sizeof set->words, set->words);
}

bool cpus_equal(const struct cpus *first, const struct cpus *second)
{
    return CPU_EQUAL_S(sizeof first->words, first->words, second->words);
}

static int count_common(const struct cpus *first, const struct cpus *second)
{
    struct cpus common;
    CPU_AND_S(sizeof common.words, common.words, first->words, second->words);
    return cpus_count(&common);
}

bool cpus_meet(const struct cpus *first, const struct cpus *second)
{
    return count_common(first, second) > 0;
}

bool cpus_within(const struct cpus *part, const struct cpus *whole)
{
    return count_common(part, whole) == cpus_count(part);
}

bool cpus_of_thread(pid_t thread, struct cpus *set)
{
    return sched_getaffinity(thread, sizeof set->words, set->words) == 0;
}

bool cpus_pin(const struct cpus *set)
{
    return sched_setaffinity(0, sizeof set->words, set->words) == 0;
}

struct cpus_text cpus_format(const struct cpus *set)
{
    struct cpus_text list;
    size_t length = 0;
    list.text[0] = '\0';
    for (unsigned first = 0, left = (unsigned)cpus_count(set); left > 0; first++) {
        if (!cpus_has(set, first))
            continue;
        unsigned last = first;
        while (cpus_has(set, last + 1))
            last++;
        length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%u",
                                   length ? "," : "", first);
        if (last > first)
            length += (size_t)snprintf(list.text + length, sizeof list.text - length, "-%u", last);
        left -= last - first + 1;
        first = last;
    }
    return list;
}

static bool scan_cpu(const char **text, unsigned long *cpu)
{
    char *end = NULL;
    if (!isdigit((unsigned char)**text))
        return false;
    *cpu = strtoul(*text, &end, 10);
    *text = end;
    return *cpu < CPUS_LIMIT;
}

bool cpus_parse(const char *text, struct cpus *set)
{
    *set = (struct cpus){0};
    for (const char *next = text; *next;) {
        unsigned long first = 0;
        if ((next != text && *next++ != ',') || !scan_cpu(&next, &first))
            return false;
        unsigned long last = first;
        if (*next == '-') {
            next++;
            if (!scan_cpu(&next, &last) || last < first)
                return false;
        }
        while (first <= last)
            cpus_add(set, (unsigned)first++);
    }
    return true;
}
