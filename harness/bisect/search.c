#include "harness/bisect/search.h"

#include <math.h>

enum {
    MOST_FORKS = 3,      /* steps after which both sides are searched */
    MOST_INSPECTED = 16, /* candidates in a row that are built only to merge equal binaries */
};

/* A change is spread if other commits hold this part of it. */
#define SPREAD_SHARE 0.25

/* Once it is known to be spread, commits that hold this part are listed. */
#define LISTED_SHARE 0.0625

struct search {
    const struct search_source *source;
    struct bisect_result *result;
    struct arena *arena;
    struct error *error;
    bool trusts_binaries; /* equal binaries are taken to give equal values */
    bool used_binaries;   /* a step was decided that way */
};

/* The search along one path. */
struct narrowing {
    struct search *search;
    struct text_list path;
    struct split_question question;
    size_t forks;
    enum search_end end;
    struct words candidates;
    size_t last; /* the index of the last candidate */
};

static bool inspect(const struct narrowing *narrowing, size_t index, const char **program)
{
    const struct search *search = narrowing->search;
    return search->source->inspect(search->source->context, narrowing->path.items[index], program,
                                   search->error);
}

static bool compare(const struct search *search, const char *base, const char *commit,
                    struct commit_change *change)
{
    *change = (struct commit_change){.base = base, .commit = commit};
    return search->source->compare(search->source->context, change, search->error);
}

/* Lists the commits after `low` up to `high`. A spread outranks the other reasons. */
static bool add_candidates(struct narrowing *narrowing, size_t low, size_t high,
                           enum search_end end)
{
    if (narrowing->end != SEARCH_SPREAD)
        narrowing->end = end;
    bool merges = narrowing->search->trusts_binaries && high - low <= MOST_INSPECTED;
    const char *previous = NULL;
    for (size_t i = low; i <= high; i++) {
        const char *program = NULL;
        if (merges && !inspect(narrowing, i, &program))
            return false;
        if (i > low && !(program && text_equal(program, previous)))
            words_add(&narrowing->candidates, "%s", narrowing->path.items[i]);
        previous = program;
    }
    narrowing->last = high;
    return true;
}

/* Finds a commit between `low` and `high` that is not skipped; `*middle` is `low` if there is none.
 * Broken commits come in a row, so the distance from the centre doubles before the gaps are tried.
 */
static bool find_middle(const struct narrowing *narrowing, size_t low, size_t high, size_t *middle)
{
    size_t centre = low + (high - low) / 2;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t away = 0; away < high - low; away += pass == 0 && away ? away : 1) {
            const size_t tries[] = {centre + away, away < centre ? centre - away : low};
            for (size_t i = 0; i < 2; i++) {
                const char *program = NULL;
                *middle = tries[i];
                if (*middle > low && *middle < high && !inspect(narrowing, *middle, &program))
                    return false;
                if (program)
                    return true;
            }
        }
    }
    *middle = low;
    return true;
}

static bool take_step(const struct narrowing *narrowing, const size_t indices[3],
                      enum split_side *split)
{
    struct search *search = narrowing->search;
    const char *commits[3];
    const char *programs[3];
    for (size_t i = 0; i < 3; i++) {
        commits[i] = narrowing->path.items[indices[i]];
        if (!inspect(narrowing, indices[i], &programs[i]))
            return false;
    }
    bool like_older = text_equal(programs[1], programs[0]);
    if (search->trusts_binaries && like_older != text_equal(programs[1], programs[2])) {
        search->used_binaries = true;
        *split = like_older ? SPLIT_AFTER : SPLIT_BEFORE;
        return true;
    }
    return search->source->split(search->source->context, commits, narrowing->question, split,
                                 search->error);
}

static bool narrow(struct narrowing *narrowing, size_t low, size_t high)
{
    if (high - low == 1) {
        words_add(&narrowing->candidates, "%s", narrowing->path.items[high]);
        narrowing->last = high;
        return true;
    }
    size_t middle = low;
    if (!find_middle(narrowing, low, high, &middle))
        return false;
    if (middle == low)
        return add_candidates(narrowing, low, high, SEARCH_SKIPPED);
    enum split_side split = SPLIT_UNDECIDED;
    if (!take_step(narrowing, (size_t[]){low, middle, high}, &split))
        return false;
    if (split == SPLIT_UNDECIDED)
        return add_candidates(narrowing, low, high, SEARCH_NOISE);
    if (split == SPLIT_BEFORE)
        return narrow(narrowing, low, middle);
    if (split == SPLIT_AFTER)
        return narrow(narrowing, middle, high);
    narrowing->end = SEARCH_SPREAD;
    if (narrowing->forks++ >= MOST_FORKS)
        return add_candidates(narrowing, low, high, SEARCH_SPREAD);
    return narrow(narrowing, low, middle) && narrow(narrowing, middle, high);
}

/* Whether the intervals show that `part` leaves a share of `whole` to other commits. */
static bool falls_short(const struct commit_change *part, const struct commit_change *whole)
{
    double most = fmax(fabs(log(part->low)), fabs(log(part->high)));
    double least = fmin(fabs(log(whole->low)), fabs(log(whole->high)));
    return most < (1 - SPREAD_SHARE) * least;
}

/* Ends the search with every commit of `path` but the first as a candidate. */
static void blame_path(struct search *search, struct text_list path, enum search_end end)
{
    search->result->end = end;
    search->result->candidates = (struct text_list){path.items + 1, path.count - 1};
}

static bool search_path(struct search *search, struct text_list path,
                        const struct commit_change *whole);

/* Ends the search with a merge and the commits of its branch as candidates. */
static void blame_branch(struct search *search, struct text_list path, const char *merge,
                         enum search_end end)
{
    struct words commits = {.list = path, .arena = search->arena};
    words_add(&commits, "%s", merge);
    blame_path(search, commits.list, end);
}

/* Follows the change into a branch that the culprit merged. If no branch has the change on its own,
 * the merge stays the culprit. */
static bool search_branches(struct search *search, struct commit_change merge)
{
    const struct search_source *source = search->source;
    for (size_t index = 0;; index++) {
        struct text_list path = {0};
        if (!source->branch(source->context, merge.base, merge.commit, index, &path, search->error))
            return false;
        if (path.count == 0)
            return true;
        const char *tip = path.items[path.count - 1];
        const char *programs[2];
        if (!source->inspect(source->context, path.items[0], &programs[0], search->error) ||
            !source->inspect(source->context, tip, &programs[1], search->error))
            return false;
        if (!programs[0] || !programs[1]) {
            blame_branch(search, path, merge.commit, SEARCH_SKIPPED);
            continue;
        }
        struct commit_change branch;
        if (!compare(search, path.items[0], tip, &branch))
            return false;
        if (branch.direction == merge.direction && !falls_short(&branch, &merge))
            return search_path(search, path, &branch);
        if (branch.verdict == VERDICT_EQUIVALENT || branch.direction == -merge.direction)
            continue;
        blame_branch(search, path, merge.commit, branch.direction ? SEARCH_SPREAD : SEARCH_NOISE);
    }
}

/* `whole` compares the ends of `path`, and has a direction. */
static bool search_path(struct search *search, struct text_list path,
                        const struct commit_change *whole)
{
    double steps = fmax(1, ceil(log2((double)path.count - 1)));
    struct narrowing narrowing = {
        .search = search,
        .path = path,
        .question = {whole->direction, COMPARE_ALPHA / steps, SPREAD_SHARE},
        .end = SEARCH_FOUND,
        .candidates.arena = search->arena};
    if (!narrow(&narrowing, 0, path.count - 1))
        return false;
    if (narrowing.end == SEARCH_SPREAD) {
        narrowing.question.share = LISTED_SHARE;
        narrowing.forks = 0;
        narrowing.candidates = (struct words){.arena = search->arena};
        if (!narrow(&narrowing, 0, path.count - 1))
            return false;
    }
    struct bisect_result *result = search->result;
    result->end = narrowing.end;
    result->candidates = narrowing.candidates.list;
    if (result->candidates.count == 0)
        blame_path(search, path, narrowing.end);
    if (narrowing.end != SEARCH_FOUND)
        return true;
    struct commit_change *direct = &result->direct;
    if (!compare(search, path.items[narrowing.last - 1], path.items[narrowing.last], direct))
        return false;
    bool is_shown = direct->direction == whole->direction;
    if (is_shown && !falls_short(direct, whole))
        return search_branches(search, *direct);
    if (direct->verdict == VERDICT_UNRESOLVED) {
        result->end = SEARCH_NOISE;
        return true;
    }
    /* A step dropped some of the change. With equal binaries, a data file may have held it. */
    if (search->trusts_binaries && search->used_binaries) {
        search->trusts_binaries = false;
        return search_path(search, path, whole);
    }
    blame_path(search, path, is_shown ? SEARCH_SPREAD : SEARCH_NOISE);
    return true;
}

bool search_commits(const struct search_source *source, struct text_list path, struct arena *arena,
                    struct bisect_result *result, struct error *error)
{
    struct search search = {source, result, arena, error, .trusts_binaries = true};
    *result = (struct bisect_result){.end = SEARCH_UNCHANGED};
    if (!compare(&search, path.items[0], path.items[path.count - 1], &result->ends))
        return false;
    if (result->ends.verdict == VERDICT_UNRESOLVED)
        blame_path(&search, path, SEARCH_NOISE);
    if (result->ends.verdict != VERDICT_LOWER && result->ends.verdict != VERDICT_HIGHER)
        return true;
    return search_path(&search, path, &result->ends);
}
