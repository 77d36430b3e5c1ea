#include "harness/extract/automaton.h"

#include "schemas/campaign/pattern.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <regex.h>
#include <stdint.h>
#include <string.h>

#define UNBOUNDED SIZE_MAX

struct pattern_parser {
    struct automaton *automaton;
    const char *next;
    int depth;
    unsigned separators;     /* named by the last atom */
    const char *after_group; /* the atom that follows the first group */
    bool failed;
};

static void append(struct automaton *automaton, enum automaton_action action, size_t operand)
{
    ARRAY_PUSH(automaton->states, automaton->state_count, automaton->state_capacity,
               (struct automaton_state){action, operand});
}

/* Lets the automaton skip the states from `first` on, and `extra` more. */
static void make_optional(struct automaton *automaton, size_t first, size_t extra)
{
    size_t length = automaton->state_count - first;
    append(automaton, AUTOMATON_OPTIONAL, 0);
    struct automaton_state *states = automaton->states + first;
    memmove(states + 1, states, length * sizeof *states);
    *states = (struct automaton_state){AUTOMATON_OPTIONAL, 1 + length + extra};
}

/* Repeats the states from `first` on. Their jumps are relative, so copies need no change. */
static void repeat(struct automaton *automaton, size_t first, size_t least, size_t most)
{
    size_t length = automaton->state_count - first;
    size_t copies = most != UNBOUNDED ? most : least + (least == 0);
    for (size_t i = 0; i + length < copies * length; i++) {
        struct automaton_state state = automaton->states[first + i];
        append(automaton, state.action, state.operand);
    }
    automaton->state_count = first + copies * length;
    if (most == UNBOUNDED)
        append(automaton, AUTOMATON_LOOP, length);
    for (size_t copy = copies; copy > least; copy--)
        make_optional(automaton, first + (copy - 1) * length, 0);
}

static void parse_repeat(struct pattern_parser *parser, size_t first)
{
    char symbol = *parser->next++;
    size_t least = symbol == '+';
    size_t most = symbol == '?' ? 1 : UNBOUNDED;
    if (symbol == '{') {
        char *end = NULL;
        most = least = strtoul(parser->next, &end, 10);
        if (*end == ',')
            most = *++end == '}' ? UNBOUNDED : strtoul(end, &end, 10);
        parser->failed |= *end != '}' || least > most;
        if (parser->failed)
            return;
        parser->next = end + 1;
    }
    repeat(parser->automaton, first, least, most);
}

static bool ask_for_members(const char *atom, size_t length, struct automaton_set *set)
{
    SCOPED_FREE char *text = xstrndup(atom, length);
    regex_t compiled;
    if (regcomp(&compiled, text, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    for (int byte = 1; byte <= UCHAR_MAX; byte++)
        set->has[byte] = regexec(&compiled, (char[]){(char)byte, 0}, 0, NULL, 0) == 0;
    regfree(&compiled);
    return true;
}

/* A set that holds letters or digits, such as [^=], names no separator. A dash that is optional, or
 * one choice of several, stands for a sign. */
static unsigned separators_in(const struct automaton_set *set, char following)
{
    if (set->has['a'] || set->has['1'])
        return 0;
    bool is_sign = set->has['+'] || set->has[' '] || following == '?' || following == '*';
    return (set->has[','] ? AUTOMATON_COMMA : 0U) | (set->has[' '] ? AUTOMATON_SPACE : 0U) |
           (set->has['-'] && !is_sign ? AUTOMATON_DASH : 0U);
}

static void parse_atom(struct pattern_parser *parser)
{
    struct automaton *automaton = parser->automaton;
    const char *first = parser->next;
    const char *last = pattern_atom_end(first);
    bool is_escape = *first == '\\';
    parser->next = last + 1;
    parser->separators = 0;
    parser->failed |= strchr("*+?{", *first) != NULL;
    if (is_escape ? strchr("bB<>`'", *last) : strchr("^$", *first)) {
        append(automaton, AUTOMATON_ANCHOR, (unsigned char)*last);
        return;
    }
    struct automaton_set set = {0};
    if (is_escape ? strchr("wWsS", *last) : strchr("[.", *first))
        parser->failed |= !ask_for_members(first, (size_t)(parser->next - first), &set);
    else
        set.has[(unsigned char)*last] = true;
    append(automaton, AUTOMATON_BYTE, automaton->set_count);
    ARRAY_PUSH(automaton->sets, automaton->set_count, automaton->set_capacity, set);
    parser->separators = separators_in(&set, *parser->next);
    if (first == parser->after_group)
        automaton->after = parser->separators;
}

static void parse_alternatives(struct pattern_parser *parser);

static void parse_group(struct pattern_parser *parser)
{
    struct automaton *automaton = parser->automaton;
    bool is_first = !automaton->has_group;
    automaton->has_group = true;
    if (is_first) {
        automaton->before = parser->separators;
        append(automaton, AUTOMATON_OPEN, 0);
    }
    parser->next++;
    parser->depth++;
    parse_alternatives(parser);
    parser->depth--;
    parser->failed |= *parser->next != ')';
    if (parser->failed)
        return;
    parser->next++;
    if (is_first) {
        append(automaton, AUTOMATON_CLOSE, 0);
        parser->after_group = parser->next + strspn(parser->next, "(");
    }
}

static void parse_alternatives(struct pattern_parser *parser)
{
    struct automaton *automaton = parser->automaton;
    size_t start = automaton->state_count;
    /* Outside any group, ')' is a literal. */
    while (*parser->next && *parser->next != '|' && (*parser->next != ')' || parser->depth == 0)) {
        size_t first = automaton->state_count;
        if (*parser->next == '(')
            parse_group(parser);
        else
            parse_atom(parser);
        if (*parser->next && strchr("*+?{", *parser->next))
            parse_repeat(parser, first);
        if (parser->failed)
            return;
    }
    if (*parser->next != '|')
        return;
    parser->next++;
    make_optional(automaton, start, 1);
    size_t jump = automaton->state_count;
    append(automaton, AUTOMATON_JUMP, 0);
    parse_alternatives(parser);
    automaton->states[jump].operand = automaton->state_count - jump;
}

bool automaton_compile(struct automaton *automaton, const char *pattern)
{
    struct pattern_parser parser = {.automaton = automaton, .next = pattern};
    parse_alternatives(&parser);
    append(automaton, AUTOMATON_ACCEPT, 0);
    return !parser.failed;
}

void automaton_release(struct automaton *automaton)
{
    free(automaton->states);
    free(automaton->sets);
}
