#include "harness/bisect/split.h"

#include "collator/stats/stats.h"

/* In how many blocks one side held more, or less, than a given share of the change. */
struct share_tally {
    size_t more;
    size_t less;
};

/* `side` is 0 for the commits up to the middle one, and 1 for those after it. */
static struct share_tally tally_share(const struct split_block *blocks, size_t count, int direction,
                                      size_t side, double share)
{
    struct share_tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        double sums[3];
        for (size_t commit = 0; commit < 3; commit++)
            sums[commit] = blocks[i].values[commit][0] + blocks[i].values[commit][1];
        double excess = direction * (sums[side + 1] - sums[side] - share * (sums[2] - sums[0]));
        tally.more += excess > 0;
        tally.less += excess < 0;
    }
    return tally;
}

static bool repeats_exactly(const struct split_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t commit = 0; commit < 3; commit++)
            for (size_t rep = 0; rep < 2; rep++)
                if (blocks[i].values[commit][rep] != blocks[0].values[commit][0])
                    return false;
    return count >= SPLIT_EXACT_BLOCKS;
}

/* One side of each two-sided test can choose wrongly, so together they keep to `alpha`. */
static bool shows_more(struct share_tally tally, double alpha, bool is_exact, bool is_last)
{
    if (tally.more <= tally.less)
        return false;
    return is_exact || sign_p(SIGN_ANYTIME, tally.less, tally.more) < alpha ||
           (is_last && sign_p(SIGN_FIXED, tally.less, tally.more) < alpha);
}

enum split_side split_decide(const struct split_block *blocks, size_t count,
                             struct split_question question, bool is_last)
{
    bool is_exact = repeats_exactly(blocks, count);
    struct share_tally shares[2];
    for (size_t side = 0; side < 2; side++)
        shares[side] = tally_share(blocks, count, question.direction, side, question.share);
    if (shows_more(shares[0], question.alpha, is_exact, is_last) &&
        shows_more(shares[1], question.alpha, is_exact, is_last))
        return SPLIT_BOTH;
    for (size_t side = 0; side < 2; side++) {
        struct share_tally half = tally_share(blocks, count, question.direction, side, 0.5);
        if (!shows_more(half, question.alpha, is_exact, is_last))
            continue;
        /* The other side is dropped only if most blocks deny it a share. */
        if (shares[1 - side].less > shares[1 - side].more)
            return side == 0 ? SPLIT_BEFORE : SPLIT_AFTER;
        if (is_last || is_exact)
            return SPLIT_BOTH;
    }
    return SPLIT_UNDECIDED;
}
