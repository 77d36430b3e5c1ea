/* Cutting the circuit into windows.
 *
 * The gates of a window span a subspace of terms, and two terms can only meet during the window if
 * they are in the same coset of it. A window is therefore as long as it can be while its cosets
 * stay small. It is cut one window ahead, because the window before it writes each term straight
 * into the bucket of its coset. A function that returns false has recorded the cause in the memory
 * tracker. */
#ifndef EVENARM_ENGINE_BLOCKS_CUT_H
#define EVENARM_ENGINE_BLOCKS_CUT_H

#include "engine/blocks/reach.h"

enum {
    WINDOW_GATES = 128,
    SAMPLE_SLOTS = 256,
};

/* The gates of one window that may have an effect, in the order in which they are applied. */
struct cut {
    size_t end; /* gates of the circuit that are done after the window */
    uint32_t count;
    struct cut_gate {
        uint32_t id; /* as in kernels/step.h; each step of a channel counts as a gate here */
        enum gate_effect effect;
    } gates[WINDOW_GATES];
};

/* Rows of the operator, drawn by their hash. Every rank has the same. */
struct term_sample {
    uint64_t terms; /* in the whole operator */
    uint32_t count;
    size_t words;
    const uint64_t *rows;
};

/* Starts as {0}, with `account` set. */
struct cutter {
    struct mem_account *account;
    uint32_t most_rotations; /* bounds the growth in a window whose gates do not all commute */
    struct mem_block reach_bits;
    struct mem_block rows;
    /* uint32_t for each bit of a row. Their XOR over a term's bits is its *coset tag*, which is the
     * same throughout a coset of the last cut. */
    struct mem_block bit_tags;
};

/* Replaces `cut` by the next one, which ends no later than `stop`. `reach` holds after `cut`. */
bool cutter_next(struct cutter *cutter, struct cut *cut, size_t stop,
                 const struct operator_share *share, const struct reach *reach,
                 const struct term_sample *sample);

/* Call with the factor by which each window has multiplied the number of terms. */
void cutter_note_growth(struct cutter *cutter, double growth);

void cutter_release(struct cutter *cutter);

#define TERM_HASH_FIRST UINT64_C(0x9E3779B97F4A7C15)
#define TERM_HASH_SECOND UINT64_C(0xD6E8FEB86659FD93)

/* A hash of a whole row; its high bits are the best. */
ALWAYS_INLINE uint64_t term_hash(struct row_format format, const uint64_t *term)
{
    uint64_t hash = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < format.words; i += 2)
        hash = (term[i] + (hash >> 32U | hash << 32U)) * TERM_HASH_FIRST +
               term[i + 1] * TERM_HASH_SECOND;
    return hash;
}

#endif
