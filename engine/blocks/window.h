/* The gates of one window, worked out into what the kernel needs.
 *
 * A term's *syndrome* has a bit for each gate of the window that anticommutes with it. Clifford
 * gates change a term where it stands, so a term is identified by its *key*: the row that it would
 * have had at the window's start. Syndromes and partners are found from keys. Without Clifford
 * gates, a key is the row itself.
 *
 * A function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_BLOCKS_WINDOW_H
#define EVENARM_ENGINE_BLOCKS_WINDOW_H

#include "engine/blocks/cut.h"

/* A bit for each gate of a window. */
typedef uint64_t gate_set __attribute__((vector_size(WINDOW_GATES / 8), aligned(8), may_alias));

enum {
    WINDOW_SCALE_GROUPS = 4,
    NIBBLE_GATES = 4,
    NIBBLE_VALUES = 1 << NIBBLE_GATES,
    WINDOW_TABLE_WORDS = 4, /* of the widest rows that are looked up by byte */
    /* Entries for one byte. Most bytes are 0, and at a stride of 256 their entries would all
     * compete for one cache set. */
    WINDOW_TABLE_STRIDE = 256 + 16,
};

struct window_gate {
    gate_set syndrome; /* of `key` */
    enum step_kind kind;
    bool mixes;      /* if not, only `cos` and `sin` are used */
    bool overweight; /* as in struct operator_share */
    uint32_t max_weight;
    double min_coeff;
    double cos;
    double sin;
    const double *sines; /* `sin` and its negative */
    double signed_sines[2];
    struct generator generator;
    uint64_t *key; /* a term's key XOR this is its partner's key */
};

/* The gates that have one cosine. */
struct scale_group {
    gate_set gates;
    double cos;
    double powers[WINDOW_GATES + 1];
};

/* A linear map from a row to one word, as 8 x 8 bit matrices in the form that GFNI takes.
 * turns[word][turn][k] maps byte (k + turn) % 8 of that word of the row to byte k of the result. */
struct byte_matrices {
    uint64_t turns[WINDOW_TABLE_WORDS][8][8];
};

enum {
    MAP_TAG = 2, /* the maps before this one give the two words of the syndrome */
    /* The tag is the XOR of the two halves of its map's result, so it needs only this many turns.
     */
    TAG_BYTES = 4,
};

struct gate_window {
    struct row_format format;
    uint32_t gate_count;
    bool drop_small;
    bool keyed; /* terms may move or die, so every term is listed, and has both a key and a row */
    double list_above;    /* a larger term is *listed*; no other can pass at any gate */
    uint32_t group_count; /* more than WINDOW_SCALE_GROUPS if the cosines are too many to group */
    const gate_set *bit_syndromes; /* for each bit of a row */
    const uint32_t *bit_tags;      /* of the next window, as in struct cutter */
    /* The same for each value of each byte of a row; NULL for few terms or wide rows. */
    const gate_set *byte_syndromes;
    const uint32_t *byte_tags;
    const struct byte_matrices *matrices; /* the same again, or NULL */
    uint8_t map_words[MAP_TAG + 1];       /* a bit for each word of a row that the map depends on */
    /* For each word of a row, the bytes up to the last that has an entry other than 0. */
    uint8_t syndrome_bytes[WINDOW_TABLE_WORDS];
    uint8_t tag_bytes[WINDOW_TABLE_WORDS];
    union {
        struct scale_group groups[WINDOW_SCALE_GROUPS];
        /* Without groups: the product of the cosines for each value of each nibble of a set. */
        double nibble_cosines[WINDOW_GATES / NIBBLE_GATES][NIBBLE_VALUES];
    };
    struct window_gate gates[WINDOW_GATES];
    gate_set from[WINDOW_GATES + 1]; /* gate i and all later ones */
    struct mem_block rows;
    struct mem_block tables;
};

/* A size at or below which no term passes `min_coeff` at a gate with this sine, or a smaller one.
 */
double size_that_fails(double min_coeff, double sine);

void window_init(struct gate_window *window);
void window_release(struct gate_window *window, struct mem_account *account);

/* Works out the gates of `cut`, adds their sites to the site map, and moves `reach` past them. With
 * `list_all`, every term is listed. The share's term tables must be empty. */
bool window_prepare(struct gate_window *window, const struct cut *cut, struct operator_share *share,
                    struct reach *reach, bool list_all, bool drop_small);

/* Sets the tags, and makes the tables by byte if that pays for this many terms. After the last
 * window, `bit_tags` is NULL. */
bool window_set_tags(struct gate_window *window, const struct operator_share *share,
                     const uint32_t *bit_tags, uint64_t terms);

ALWAYS_INLINE bool cosines_are_grouped(const struct gate_window *window)
{
    return window->group_count <= WINDOW_SCALE_GROUPS;
}

ALWAYS_INLINE void window_syndrome_by_bits(struct row_format format, const gate_set *bit_syndromes,
                                           const uint64_t *key, gate_set *syndrome)
{
    gate_set sum = {0};
    for (size_t i = 0; i < format.words; i++)
        for (uint64_t bits = key[i]; bits; bits &= bits - 1)
            sum ^= bit_syndromes[64 * i + lowest_one(bits)];
    *syndrome = sum;
}

#endif
