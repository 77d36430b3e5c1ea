#include "harness/meter/cpus.h"

#include "schemas/util/array.h"

#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cpus_add(struct cpus *set, unsigned cpu)
{
    if (cpu < CPUS_LIMIT)
        set->words[cpu / CPUS_PER_WORD] |= 1UL << (cpu % CPUS_PER_WORD);
}

void cpus_add_all(struct cpus *set, const struct cpus *more)
{
    for (size_t i = 0; i < ARRAY_COUNT(set->words); i++)
        set->words[i] |= more->words[i];
}

bool cpus_has(const struct cpus *set, unsigned cpu)
{
    return cpu < CPUS_LIMIT && (set->words[cpu / CPUS_PER_WORD] >> (cpu % CPUS_PER_WORD) & 1U);
}

int cpus_count(const struct cpus *set)
{
    int count = 0;
    for (size_t i = 0; i < ARRAY_COUNT(set->words); i++)
        count += __builtin_popcountl(set->words[i]);
    return count;
}

bool cpus_equal(const struct cpus *first, const struct cpus *second)
{
    return memcmp(first->words, second->words, sizeof first->words) == 0;
}

bool cpus_meet(const struct cpus *first, const struct cpus *second)
{
    for (size_t i = 0; i < ARRAY_COUNT(first->words); i++)
        if (first->words[i] & second->words[i])
            return true;
    return false;
}

bool cpus_within(const struct cpus *part, const struct cpus *whole)
{
    for (size_t i = 0; i < ARRAY_COUNT(part->words); i++)
        if (part->words[i] & ~whole->words[i])
            return false;
    return true;
}

bool cpus_of_thread(pid_t thread, struct cpus *set)
{
    return sched_getaffinity(thread, sizeof set->words, (cpu_set_t *)set->words) == 0;
}

struct cpus_text cpus_format(const struct cpus *set)
{
    struct cpus_text list;
    size_t length = 0;
    list.text[0] = '\0';
    for (unsigned first = 0; first < CPUS_LIMIT; first++) {
        if (!set->words[first / CPUS_PER_WORD])
            first |= CPUS_PER_WORD - 1;
        if (!cpus_has(set, first))
            continue;
        unsigned last = first;
        while (cpus_has(set, last + 1))
            last++;
        length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%u",
                                   length ? "," : "", first);
        if (last > first)
            length += (size_t)snprintf(list.text + length, sizeof list.text - length, "-%u", last);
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
