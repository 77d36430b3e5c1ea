/* Runs all paths through the automaton side by side, one byte at a time. Where two paths reach one
 * state, the one that started earlier is kept, or else the one of higher priority. That gives the
 * leftmost and longest match, and a byte costs at most one visit to each state. */
#include "harness/extract/matcher.h"

#include "harness/process/interrupt.h"
#include "schemas/util/alloc.h"

#include <ctype.h>

/* One search reads each byte once. But it can read far past the end of its match to learn that no
 * longer match exists, and the next search reads those bytes again. So the total is limited. */
#define READS_PER_BYTE 8
#define SPARE_READS (16 * MEBIBYTE)
#define READS_BETWEEN_POLLS 4096

struct match_path {
    size_t state;
    const char *start;
    const char *group; /* NULL until the first group is entered */
    const char *group_end;
};

/* The paths that wait for the byte at one position, highest priority first. */
struct match_paths {
    struct match_path *items;
    size_t count;
};

struct matcher {
    struct automaton automaton;
    struct automaton_set first_bytes; /* includes each byte at which a match can start */
    const char *text;
    const char *end;
    const char *from; /* where the next search starts */
    size_t reads_left;

    struct match_paths paths;
    struct match_paths spare;
    size_t *visits; /* by state: the value of `step` when a path last reached it */
    size_t step;
    struct match_path best;
    const char *best_end; /* NULL if this search has found no match yet */
};

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool anchor_holds(const struct matcher *matcher, size_t anchor, const char *at)
{
    bool is_start = at == matcher->text;
    bool follows_word = !is_start && is_word(at[-1]);
    switch (anchor) {
    case '^':
        return is_start || at[-1] == '\n';
    case '$':
        return at == matcher->end || *at == '\n';
    case '`':
        return is_start;
    case '\'':
        return at == matcher->end;
    case '<':
        return !follows_word && is_word(*at);
    case '>':
        return follows_word && !is_word(*at);
    default:
        return (follows_word != is_word(*at)) == (anchor == 'b');
    }
}

/* Follows a path through the states that consume no byte. If `at` is NULL, every anchor holds. */
static void follow(struct matcher *matcher, struct match_path path, const char *at)
{
    while (matcher->visits[path.state] != matcher->step) {
        matcher->visits[path.state] = matcher->step;
        struct automaton_state state = matcher->automaton.states[path.state];
        struct match_path branch = path;
        path.state++;
        switch (state.action) {
        case AUTOMATON_BYTE:
            matcher->paths.items[matcher->paths.count++] = branch;
            return;
        case AUTOMATON_ANCHOR:
            if (at && !anchor_holds(matcher, state.operand, at))
                return;
            break;
        case AUTOMATON_OPEN:
            path.group = at;
            break;
        case AUTOMATON_CLOSE:
            path.group_end = at;
            break;
        case AUTOMATON_JUMP:
            path.state = branch.state + state.operand;
            break;
        case AUTOMATON_OPTIONAL:
            follow(matcher, path, at);
            path.state = branch.state + state.operand;
            break;
        case AUTOMATON_LOOP:
            branch.state -= state.operand;
            follow(matcher, branch, at);
            break;
        case AUTOMATON_ACCEPT:
            matcher->best = path;
            matcher->best_end = at;
            return;
        }
    }
}

static const struct automaton_set *set_of(const struct matcher *matcher, struct match_path path)
{
    return &matcher->automaton.sets[matcher->automaton.states[path.state].operand];
}

/* An empty match holds no number, so only bytes that a path can consume start a search. */
static void find_first_bytes(struct matcher *matcher)
{
    matcher->step++;
    follow(matcher, (struct match_path){0}, NULL);
    for (size_t i = 0; i < matcher->paths.count; i++)
        for (size_t byte = 0; byte <= UCHAR_MAX; byte++)
            matcher->first_bytes.has[byte] |= set_of(matcher, matcher->paths.items[i])->has[byte];
}

struct matcher *matcher_create(const char *pattern, const char *text, size_t length,
                               struct error *error)
{
    struct matcher *matcher = xmalloc(sizeof *matcher);
    *matcher = (struct matcher){.text = text,
                                .end = text + length,
                                .from = text,
                                .reads_left = READS_PER_BYTE * length + SPARE_READS};
    if (!automaton_compile(&matcher->automaton, pattern)) {
        error_format(error, STATUS_BAD_INPUT, "cannot compile the pattern %s", pattern);
        matcher_destroy(matcher);
        return NULL;
    }
    size_t count = matcher->automaton.state_count;
    matcher->paths.items = xcalloc(count, sizeof *matcher->paths.items);
    matcher->spare.items = xcalloc(count, sizeof *matcher->spare.items);
    matcher->visits = xcalloc(count, sizeof *matcher->visits);
    find_first_bytes(matcher);
    return matcher;
}

void matcher_destroy(struct matcher *matcher)
{
    if (!matcher)
        return;
    automaton_release(&matcher->automaton);
    free(matcher->paths.items);
    free(matcher->spare.items);
    free(matcher->visits);
    free(matcher);
}

static bool count_read(struct matcher *matcher, struct error *error)
{
    if (--matcher->reads_left == 0)
        return error_set(error, STATUS_INCOMPLETE,
                         "the pattern reads far past each of its many matches, which would take "
                         "quadratic time; remove the .* or other open repeat from its optional "
                         "part");
    if (matcher->reads_left % READS_BETWEEN_POLLS == 0 && interrupt_pending())
        return error_set(error, STATUS_INCOMPLETE, "the search was interrupted");
    return true;
}

static void consume(struct matcher *matcher, const char *at)
{
    struct match_paths waiting = matcher->paths;
    matcher->paths = (struct match_paths){matcher->spare.items, 0};
    matcher->spare = waiting;
    matcher->step++;
    for (size_t i = 0; i < waiting.count; i++) {
        struct match_path path = waiting.items[i];
        if (matcher->best_end && path.start > matcher->best.start)
            return;
        if (!set_of(matcher, path)->has[(unsigned char)*at])
            continue;
        path.state++;
        follow(matcher, path, at + 1);
    }
}

/* Leaves the first match after `from`, if there is one, in `best`. */
static bool search(struct matcher *matcher, struct error *error)
{
    matcher->best_end = NULL;
    matcher->paths.count = 0;
    for (const char *at = matcher->from;; at++) {
        if (matcher->paths.count == 0) {
            if (matcher->best_end)
                return true;
            while (at < matcher->end && !matcher->first_bytes.has[(unsigned char)*at])
                at++;
            matcher->step++;
        }
        if (at == matcher->end)
            return true;
        if (!matcher->best_end)
            follow(matcher, (struct match_path){.start = at}, at);
        if (!count_read(matcher, error))
            return false;
        consume(matcher, at);
    }
}

enum imported_answer matcher_next(struct matcher *matcher, struct match *match, struct error *error)
{
    const struct automaton *automaton = &matcher->automaton;
    const struct match_path *best = &matcher->best;
    while (matcher->from < matcher->end) {
        if (!search(matcher, error))
            return IMPORTED_BROKEN;
        const char *end = matcher->best_end;
        if (!end)
            break;
        matcher->from = end + (end == best->start && end < matcher->end);
        *match = (struct match){.text = matcher->text,
                                .start = best->start,
                                .end = end,
                                .number = automaton->has_group ? best->group : best->start,
                                .number_end = automaton->has_group ? best->group_end : end,
                                .before = automaton->before,
                                .after = automaton->after};
        if (match->number != match->number_end)
            return IMPORTED_FOUND;
    }
    return IMPORTED_ABSENT;
}
