/* What one thread holds while it takes buckets through a window.
 *
 * The terms of a bucket are unpacked into *cells*, which a hash table finds by key. Few terms are
 * large enough to pass, and only those are *listed*: each gate visits the listed terms that
 * anticommute with it. Another term is read only as the partner of one that passed, and at the
 * window's end. It then gets the cosines of all the gates since it was last read.
 *
 * A function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_BLOCKS_WORKER_H
#define EVENARM_ENGINE_BLOCKS_WORKER_H

#include "engine/blocks/exact_sum.h"
#include "engine/blocks/window.h"
#include "engine/terms/chunk.h"

/* A cell's state is the first gate whose cosine its coefficient lacks, or CELL_LISTED plus its
 * place in the list, or CELL_DEAD. Cell 0 holds no term; it ends each chain, and is dead. */
#define CELL_LISTED (UINT32_C(1) << 31U)
#define CELL_DEAD (CELL_LISTED - 1)

struct cell {
    double coeff;
    uint32_t next; /* in the hash table's chain */
    uint32_t state;
    uint64_t key[]; /* followed by the row, if the window is keyed */
};

struct cell_pair {
    uint32_t own;
    uint32_t partner;
};

enum {
    /* A smaller hash table starts with 4 to 8 slots for each cell, a larger one with 1 to 2. */
    SPARSE_SLOT_BITS = 17,
    PLANE_GATES = 32,
    LANES = 8,         /* cells that vector code takes at once; it may touch seven past the last */
    LIST_PADDING = 64, /* items by which a list may be read or written past its end */
};

/* Spreads the coset tags over the buckets. */
#define TAG_MIX UINT32_C(0x9E3779B1)

/* The open chunk of one of the next window's buckets. */
struct outlet {
    unsigned char *at;
    uint32_t room; /* terms */
    uint32_t hot;  /* terms written to the bucket that are hot */
};

/* What all threads share during a window. */
struct window_pass {
    const struct gate_window *window;
    struct chunk_pool *pool;
    struct packing from;
    struct packing to;
    uint32_t next_buckets;
    double min_coeff;
    double hot_above;         /* a larger term is hot; see struct reach_bit */
    uint64_t sample_below;    /* only a term with a lower hash can be in the sample */
    const uint64_t *negative; /* as in struct site_map, or NULL if the value is not wanted */
    bool track_dropped;
    bool trims; /* removes every term at or below min_coeff */
    bool last;
};

enum worker_sum {
    SUM_VALUE,
    SUM_SQUARES, /* of the coefficients after the last window, without the identity's */
    SUM_DROPPED_SQUARES,
    SUM_DROPPED_MAGNITUDES,
    SUM_COUNT,
};

/* Starts as {0}, with `account` set. */
struct worker {
    struct mem_account *account;
    struct chunk_list spare;
    struct chunk_cursor ahead; /* the start of the worker's next bucket, if that is known */
    uint32_t cell_count;
    uint32_t listed_count;
    uint32_t slot_bits;
    struct mem_block cells;
    struct mem_block slots; /* uint32_t: the first cell of each chain */
    /* For each listed term. */
    struct mem_block listed;    /* uint32_t: its cell */
    struct mem_block syndromes; /* gate_set */
    struct mem_block plane;     /* uint32_t: the PLANE_GATES bits of the syndrome that are in use */
    struct mem_block before;    /* double: its coefficient before the current gate */
    /* For one gate. */
    struct mem_block visits; /* uint32_t: cells */
    struct mem_block passed; /* uint32_t: cells */
    struct mem_block pairs;  /* struct cell_pair */
    struct mem_block row;    /* room for one wide row */

    /* What the window leaves behind. */
    struct mem_block outlets;
    struct mem_block written; /* struct chunk_list for each outlet */
    struct mem_block seen;    /* two rows: the OR of all terms, and that of the hot ones */
    struct mem_block sample;  /* for each slot: the complement of its lowest hash, and that row */
    struct exact_sum sums[SUM_COUNT];
    struct worker_counts {
        uint64_t visits; /* all as in struct term_table */
        uint64_t offered;
        uint64_t too_heavy;
    } counts;
    char padding[64]; /* keeps two threads off one cache line */
};

bool worker_begin_window(struct worker *worker, const struct window_pass *pass);

/* Gives the outlet of this bucket a new chunk. */
bool worker_open_chunk(struct worker *worker, const struct window_pass *pass, uint32_t bucket);

/* Moves the chunks written for a bucket to `list`. */
void worker_close_outlet(struct worker *worker, uint32_t bucket, struct chunk_list *list);

/* Each slot keeps its term of lowest hash, so the sample does not depend on the terms' order. */
void worker_offer_to_sample(struct worker *worker, size_t words, const uint64_t *row);

/* Makes room for this many cells of `cell_bytes`, and this many listed terms. */
bool worker_reserve_cells(struct worker *worker, uint64_t count, size_t cell_bytes);
bool worker_reserve_listed(struct worker *worker, size_t count);

/* Makes an empty hash table for this many cells. */
bool worker_clear_slots(struct worker *worker, size_t count);

static inline bool worker_slots_are_full(const struct worker *worker, size_t count)
{
    return (worker->slot_bits < SPARSE_SLOT_BITS ? 2 * count : count) >> worker->slot_bits > 0;
}

void worker_release(struct worker *worker);

/* Takes the terms of `bucket` through the window and into the outlets, and recycles its chunks.
 * There is one kernel for each instruction set, and all give the same bits. */
typedef bool bucket_kernel(struct worker *worker, const struct window_pass *pass,
                           struct chunk_list *bucket);

bucket_kernel bucket_kernel_portable;
bucket_kernel bucket_kernel_avx2;   /* on x86-64 */
bucket_kernel bucket_kernel_avx512; /* on x86-64 */

#endif
