/* This rank's share of the operator. Its terms are either in one term table for each of its
 * partitions, or packed, in which case the tables are empty and any rank may hold any term. A
 * function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_TERMS_OPERATOR_H
#define EVENARM_ENGINE_TERMS_OPERATOR_H

#include "engine/runtime/world.h"
#include "engine/terms/chunk.h"
#include "engine/terms/term_table.h"

/* The size of the observable. The two sums leave out the identity. */
struct observable_size {
    double identity;
    double squares;
    double magnitudes;
};

/* Starts with `world`, `problem` and `routing` set, and the rest zero. */
struct operator_share {
    struct world *world;
    const struct problem *problem;
    struct routing routing;
    struct site_map site_map;
    struct row_format format; /* of every row on every rank; it widens with the site map */
    struct mem_block term_tables;
    struct packed_terms packed;
    struct mem_block bit_tags; /* uint32_t for each bit of the problem; a term's tag is their XOR */
    bool overweight;           /* a term that is not diagonal may exceed max_weight */
    struct observable_size start; /* over all ranks */
};

/* Replaces the contents with this rank's terms of the observable, not yet indexed. */
bool operator_reset(struct operator_share *share);

/* Lets gates be applied again to the operator that a propagation left. It is not yet indexed. */
bool operator_thaw(struct operator_share *share);

/* Replaces `share` with a copy of the term tables that a propagation left in `from`. */
bool operator_copy(struct operator_share *share, const struct operator_share *from);

/* Packs the terms, if they are not yet packed, into buckets of about this many, in no set order. */
bool operator_pack(struct operator_share *share, uint32_t bucket_terms);

static inline bool operator_is_packed(const struct operator_share *share)
{
    return share->packed.bucket_count > 0;
}

void operator_release(struct operator_share *share);

static inline struct term_table *operator_term_table(const struct operator_share *share,
                                                     uint32_t local)
{
    return (struct term_table *)share->term_tables.data + local;
}

/* Adds the term's sites to the site map, and widens the rows if needed. All ranks must add the same
 * terms in the same order. */
bool operator_admit(struct operator_share *share, struct term term);

uint32_t operator_tag(const struct operator_share *share, struct term term);

/* Living terms on this rank. */
uint64_t operator_count(const struct operator_share *share);

/* The value of a term in the problem's state: 0, 1 or -1. */
int operator_reading(const struct operator_share *share, const uint64_t *term);

/* This rank's part of the expectation value. No row may be dead. */
double operator_value(const struct operator_share *share);

/* One partition's part of the value between two gates. `powers` are those of the pending scales. */
double operator_partition_value(const struct operator_share *share, uint32_t local,
                                const double *powers);

/* This rank's sum of squared coefficients, without the identity's. No row may be dead. */
double operator_squares(const struct operator_share *share);

/* The same for the terms of at most this size, in an operator that is not packed. */
double operator_squares_up_to(const struct operator_share *share, double size);

#endif
