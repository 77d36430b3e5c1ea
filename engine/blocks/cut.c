#include "engine/blocks/cut.h"

/* A window takes in one more run of commuting gates if the coset of a typical term then has at most
 * this many terms, or this share of all terms. */
#define CACHED_TERMS 4096.0
#define COSET_SHARE (1.0 / 64)

enum {
    TERMS_FOR_SAMPLE = 128, /* a smaller operator needs a smaller sample */
    LEAST_ROTATIONS = 12,
    MOST_STEPS = 3, /* of one gate */
    CLASS_SLOTS = 4 * SAMPLE_SLOTS,
};

/* A window while it is being cut. Gates are reduced to the sites that are in the map. */
struct draft {
    struct row_format format;
    uint64_t terms;
    uint32_t ranks;
    uint32_t rank; /* of the span */
    uint32_t run_count;
    uint32_t sample_count;
    uint32_t sample_rank; /* the sample has none of the first so many pivots */
    uint32_t pivots[WINDOW_GATES];
    uint64_t *basis; /* each row lacks the pivots of the rows before it */
    uint64_t *run;   /* generator_against() of the gates of the last commuting run */
    uint64_t *sample;
    uint64_t *row;
};

static void remove_pivot(const struct draft *draft, uint32_t index, uint64_t *row)
{
    const uint64_t *basis = draft->basis + index * draft->format.words;
    uint64_t mask = 0 - (uint64_t)bit_test(row, draft->pivots[index]);
    for (size_t i = 0; i < draft->format.words; i++)
        row[i] ^= basis[i] & mask;
}

static void add_to_span(struct draft *draft)
{
    size_t words = draft->format.words;
    for (uint32_t i = 0; i < draft->rank; i++)
        if (bit_test(draft->row, draft->pivots[i]))
            remove_pivot(draft, i, draft->row);
    for (size_t i = 0; i < words; i++) {
        if (draft->row[i]) {
            memcpy(draft->basis + draft->rank * words, draft->row, words * sizeof *draft->row);
            draft->pivots[draft->rank++] = 64 * (uint32_t)i + lowest_one(draft->row[i]);
            return;
        }
    }
}

static bool commutes_with_run(const struct draft *draft)
{
    for (uint32_t i = draft->run_count; i-- > 0;)
        if (term_overlap(draft->format, draft->row, draft->run + i * draft->format.words))
            return false;
    return true;
}

/* The share of the sample's pairs that lie in one coset. */
static double coset_share(struct draft *draft)
{
    uint32_t hashes[CLASS_SLOTS];
    uint16_t counts[CLASS_SLOTS] = {0};
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < draft->sample_count; i++) {
        uint64_t *row = draft->sample + i * draft->format.words;
        for (uint32_t index = draft->sample_rank; index < draft->rank; index++)
            remove_pivot(draft, index, row);
        uint32_t hash = (uint32_t)(random_mix(term_hash(draft->format, row)) >> 32U);
        uint32_t slot = hash % CLASS_SLOTS;
        while (counts[slot] > 0 && hashes[slot] != hash)
            slot = (slot + 1) % CLASS_SLOTS;
        hashes[slot] = hash;
        pairs += counts[slot]++;
    }
    draft->sample_rank = draft->rank;
    return 2.0 * pairs / ((double)draft->sample_count * (draft->sample_count - 1));
}

static bool cosets_are_small(struct draft *draft)
{
    double terms = (double)draft->terms;
    if (terms <= CACHED_TERMS || ldexp(1, (int)draft->rank) <= CACHED_TERMS)
        return true;
    double most = fmax(CACHED_TERMS / terms, fmin(COSET_SHARE, 1 / (16.0 * draft->ranks)));
    return draft->sample_count > 1 && coset_share(draft) <= most;
}

/* Where a window may end. */
struct boundary {
    size_t end;
    uint32_t count;
    uint32_t rank;
};

/* Adds whole runs of commuting gates to `cut`, and returns the last boundary that was good. The
 * first run is always taken: only the gates that anticommute with a term can act on it, so its
 * cosets fall into small parts. */
static struct boundary add_runs(struct draft *draft, struct cut *cut, size_t stop,
                                const struct operator_share *share, struct reach *reach,
                                uint32_t most_rotations)
{
    const struct problem *problem = share->problem;
    struct boundary good = {0};
    uint32_t rotations = 0;
    for (; cut->end < stop && cut->count + MOST_STEPS <= WINDOW_GATES; cut->end++) {
        uint32_t index = (uint32_t)(problem->gate_count - 1 - cut->end);
        const struct circuit_gate *gate = &problem->gates[index];
        enum gate_effect effect = reach_advance(reach, index, EFFECT_MIXES);
        if (effect == EFFECT_MIXES) {
            site_map_to_row(&share->site_map, draft->format, gate->term, draft->row);
            if (!commutes_with_run(draft)) {
                if (good.count > 0 && !cosets_are_small(draft))
                    return good;
                good = (struct boundary){cut->end, cut->count, draft->rank};
                draft->run_count = 0;
            }
            rotations += step_kind_of(gate) == STEP_ROTATE;
            if (good.count > 0 && rotations > most_rotations)
                return good;
            generator_against(&share->site_map, draft->format, gate->term,
                              draft->run + draft->run_count++ * draft->format.words);
            add_to_span(draft);
        }
        for (uint32_t part = 0; effect != EFFECT_NONE && part < gate_step_count(gate); part++)
            cut->gates[cut->count++] =
                (struct cut_gate){step_id(index, part), part == 0 ? effect : EFFECT_SCALES};
    }
    if (good.count > 0 && !cosets_are_small(draft))
        return good;
    return (struct boundary){cut->end, cut->count, draft->rank};
}

/* Gives each pivot the tag that makes its row of the basis have the tag 0. */
static void choose_tags(const struct draft *draft, uint32_t *tags)
{
    size_t words = draft->format.words;
    uint64_t seed = 0;
    for (size_t bit = 0; bit < 64 * words; bit++)
        tags[bit] = (uint32_t)random_next(&seed);
    for (uint32_t index = draft->rank; index-- > 0;) {
        uint32_t tag = 0;
        for (size_t i = 0; i < words; i++)
            for (uint64_t bits = draft->basis[index * words + i]; bits; bits &= bits - 1)
                tag ^= tags[64 * i + lowest_one(bits)];
        tags[draft->pivots[index]] ^= tag;
    }
}

static void copy_sample(struct draft *draft, const struct term_sample *sample)
{
    size_t words = draft->format.words;
    uint64_t wanted = sample->terms / TERMS_FOR_SAMPLE;
    draft->sample_count = sample->count < wanted ? sample->count : (uint32_t)wanted;
    memset(draft->sample, 0, draft->sample_count * words * sizeof(uint64_t));
    for (uint32_t i = 0; i < draft->sample_count; i++)
        memcpy(draft->sample + i * words, sample->rows + i * sample->words,
               sample->words * sizeof(uint64_t));
}

void cutter_note_growth(struct cutter *cutter, double growth)
{
    uint32_t most = cutter->most_rotations;
    if (growth > 4)
        cutter->most_rotations = most / 2;
    else if (growth < 2 && most < WINDOW_GATES)
        cutter->most_rotations = most + (most + LEAST_ROTATIONS) / 2;
}

bool cutter_next(struct cutter *cutter, struct cut *cut, size_t stop,
                 const struct operator_share *share, const struct reach *reach,
                 const struct term_sample *sample)
{
    size_t words = share->format.words;
    size_t rows = 2 * WINDOW_GATES + SAMPLE_SLOTS + 1;
    if (!mem_block_resize(cutter->account, &cutter->reach_bits, reach->bits.bytes) ||
        !mem_block_resize(cutter->account, &cutter->rows, rows * words * sizeof(uint64_t)) ||
        !mem_block_resize(cutter->account, &cutter->bit_tags, 64 * words * sizeof(uint32_t)))
        return false;
    struct reach ahead = *reach;
    ahead.bits = cutter->reach_bits;
    memcpy(ahead.bits.data, reach->bits.data, reach->bits.bytes);
    struct draft draft = {share->format, sample->terms, share->world->ranks,
                          .row = cutter->rows.data};
    draft.basis = draft.row + words;
    draft.run = draft.basis + WINDOW_GATES * words;
    draft.sample = draft.run + WINDOW_GATES * words;
    copy_sample(&draft, sample);
    cut->count = 0;
    struct boundary end =
        add_runs(&draft, cut, stop, share, &ahead, LEAST_ROTATIONS + cutter->most_rotations);
    cut->end = end.end;
    cut->count = end.count;
    draft.rank = end.rank;
    choose_tags(&draft, cutter->bit_tags.data);
    return true;
}

void cutter_release(struct cutter *cutter)
{
    mem_blocks_release(cutter->account, &cutter->reach_bits, &cutter->rows, &cutter->bit_tags);
}
