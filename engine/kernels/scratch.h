/* The working memory of one partition during one gate.
 *
 * A row M that anticommutes with the gate G has the *partner* GM, which another partition may own.
 * A gate takes three phases. Each partition *offers*: it applies the gate to its own rows as if
 * they had no partners, and makes a message for the owner of each partner that is affected. Each
 * *accepts* the offers that it received, and replies to every one. Each then applies the replies to
 * its rows.
 *
 * At a rotation, the rows that pass the limits offer their sine part, and the reply is the
 * partner's sine part. At a Clifford gate, the rows that fail the limits ask whether their partner
 * passed, and are kept if it did. At a transfer, every reply is 0. */
#ifndef EVENARM_ENGINE_KERNELS_SCRATCH_H
#define EVENARM_ENGINE_KERNELS_SCRATCH_H

#include "engine/kernels/step.h"

#include <string.h>

/* One end of a rotated pair: row << 2 | ENDPOINT_FLIPPED | ENDPOINT_NEGATIVE. */
enum {
    ENDPOINT_NEGATIVE = 1, /* it takes minus the sine part of the other end */
    ENDPOINT_GIVES = 1,    /* in a transfer, that bit marks the end that gives */
    ENDPOINT_FLIPPED = 2,  /* TAG_FLIPPED at the time */
    ENDPOINT_ROW_SHIFT = 2,
};

/* When both ends of a pair offer, each takes the other's offer and no reply is needed. So that the
 * pair is recorded once, one of the two offers is marked, at its target and by a reply of -0.0.
 * Both marks are safe: no row has the number TARGET_MUTUAL, no computed reply is -0.0, and adding
 * -0.0 to a coefficient leaves it unchanged. */
#define TARGET_MUTUAL UINT32_MAX

static inline bool reply_is_mutual(double reply)
{
    uint64_t bits = 0;
    memcpy(&bits, &reply, sizeof bits);
    return bits == UINT64_C(1) << 63U;
}

struct offer {
    double amount;   /* to add to the partner */
    uint32_t tag;    /* the partner's */
    uint32_t source; /* the endpoint that offers */
    uint64_t term[]; /* the partner */
};

ALWAYS_INLINE size_t offer_bytes(struct row_format format)
{
    return sizeof(struct offer) + format.words * sizeof(uint64_t);
}

ALWAYS_INLINE struct offer *offer_at(void *offers, struct row_format format, size_t index)
{
    return (struct offer *)((char *)offers + index * offer_bytes(format));
}

/* The offers from one partition to another, and the room for their replies. */
struct batch {
    uint32_t from;
    uint32_t to;
    uint32_t count;
    void *offers;
    double *replies;
};

struct partition_scratch {
    struct mem_account *account;
    uint32_t rows_before;
    bool touched; /* some row anticommutes */
    uint32_t pick_count;
    uint32_t offer_count;
    uint32_t sent_count;
    uint32_t received_count;
    const struct batch *received; /* by ascending `from` */

    struct mem_block mask;    /* a bit for each row that anticommutes */
    struct mem_block picks;   /* uint32_t: rows to read; later, those that fail a Clifford gate */
    struct mem_block offers;  /* struct offer, grouped by owner */
    struct mem_block replies; /* double for each offer */
    struct mem_block sent;    /* struct batch, by ascending `to` */
    struct mem_block targets; /* uint32_t for each offer received: the endpoint that took it */
};

/* Working memory that one thread needs only within a phase. */
struct thread_scratch {
    struct mem_block summary; /* the words of a mask that are not empty */
    struct mem_block hits;    /* offers whose tag is in the hash index */
    struct mem_block misses;  /* offers whose term has no row */
    struct mem_block offers;
    struct mem_block replies;
    struct mem_block owners;
    struct mem_block histogram; /* uint32_t for each partition of the world; zero between uses */
    struct partition_scratch scratches[2];
    char padding[64]; /* keeps two threads off one cache line */
};

/* The bytes that one offer takes besides itself. */
enum {
    OFFER_REPLY_BYTES = sizeof(double),
    PARTITION_SCRATCH_INDEX_BYTES = 2 * sizeof(uint32_t), /* in `picks` and `targets` */
    THREAD_SCRATCH_INDEX_BYTES = 4 * sizeof(uint32_t),    /* in the lists of a thread's scratch */
};

/* Groups the offers by owner into `sent`. `only` is their one owner, or NULL to look each up. */
bool partition_scratch_make_batches(struct partition_scratch *scratch, struct thread_scratch *temp,
                                    const struct operator_share *share, uint32_t from,
                                    const uint32_t *only);

/* Joins the received batches into one. partition_scratch_return_replies() then copies its replies
 * back to those batches. */
bool partition_scratch_gather(struct partition_scratch *scratch, struct thread_scratch *temp,
                              struct row_format format, struct batch *all);
void partition_scratch_return_replies(const struct partition_scratch *scratch,
                                      const struct batch *all);

void partition_scratch_release(struct partition_scratch *scratch);
void thread_scratch_release(struct thread_scratch *temp, struct mem_account *account);

#endif
