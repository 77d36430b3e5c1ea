/* Compiles a POSIX extended regular expression to a nondeterministic automaton, which matcher.c
 * runs. The C library decides which bytes a set holds.
 *
 * No library does the matching, because none is both linear and true to regexec(). regexec() takes
 * quadratic time and cannot be interrupted. PCRE2's DFA reports no groups. TRE 0.8 misses matches
 * of counted repeats and of \b. RE2 has no C interface. */
#ifndef EVENARM_HARNESS_EXTRACT_AUTOMATON_H
#define EVENARM_HARNESS_EXTRACT_AUTOMATON_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum automaton_action {
    AUTOMATON_BYTE,   /* consumes a byte of the set numbered `operand` */
    AUTOMATON_ANCHOR, /* goes on only if the anchor `operand`, such as '^' or 'b', holds */
    AUTOMATON_OPEN,   /* the first group starts here */
    AUTOMATON_CLOSE,
    AUTOMATON_JUMP,     /* goes `operand` states ahead */
    AUTOMATON_OPTIONAL, /* goes to the next state or, with lower priority, `operand` states ahead */
    AUTOMATON_LOOP,     /* goes `operand` states back or, with lower priority, to the next state */
    AUTOMATON_ACCEPT,
};

struct automaton_state {
    enum automaton_action action;
    size_t operand;
};

struct automaton_set {
    bool has[UCHAR_MAX + 1];
};

/* Characters that a pattern can spell out to show that they are no part of the number. */
enum automaton_separator {
    AUTOMATON_COMMA = 1,
    AUTOMATON_SPACE = 2,
    AUTOMATON_DASH = 4,
};

/* It starts in state 0. Start from `{0}`. */
struct automaton {
    struct automaton_state *states;
    size_t state_count;
    size_t state_capacity;
    struct automaton_set *sets;
    size_t set_count;
    size_t set_capacity;
    bool has_group;
    unsigned before; /* the automaton_separators just before the first group */
    unsigned after;
};

/* `pattern` must have passed a campaign's checks, which limit its size and depth. False if its
 * syntax is wrong. Release the automaton in either case. */
bool automaton_compile(struct automaton *automaton, const char *pattern);
void automaton_release(struct automaton *automaton);

#endif
