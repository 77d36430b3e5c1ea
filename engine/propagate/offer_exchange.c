#include "engine/propagate/offer_exchange.h"

#include <string.h>

/* The size of one message of offers: a label for each batch, then all their offers. */
struct parcel {
    uint64_t batches;
    uint64_t offers;
};

struct label {
    uint16_t from;
    uint16_t to;
    uint32_t count;
};

/* The places in `mail` that belong to one message. */
struct cursor {
    struct label *labels;
    char *offers;
    double *replies;
};

bool offer_exchange_init(struct offer_exchange *offer_exchange, struct world *world,
                         const struct row_format *format)
{
    *offer_exchange =
        (struct offer_exchange){.world = world, .format = format, .exchange.world = world};
    size_t count = 2 * (size_t)world->ranks;
    return mem_block_zeroed(&world->tracker.scratch, &offer_exchange->parcels,
                            count * sizeof(struct parcel)) &&
           mem_block_zeroed(&world->tracker.scratch, &offer_exchange->cursors,
                            count * sizeof(struct cursor));
}

void offer_exchange_release(struct offer_exchange *offer_exchange)
{
    struct mem_account *scratch = &offer_exchange->world->tracker.scratch;
    exchange_release(&offer_exchange->exchange);
    mem_block_release(scratch, &offer_exchange->parcels);
    mem_block_release(scratch, &offer_exchange->cursors);
    mem_block_release(scratch, &offer_exchange->received);
    mem_block_release(scratch, &offer_exchange->mail);
}

static size_t message_bytes(const struct offer_exchange *offer_exchange, struct parcel parcel)
{
    return parcel.batches * sizeof(struct label) +
           parcel.offers * offer_bytes(*offer_exchange->format);
}

/* Sizes the parcels in both directions and makes room for them. */
static bool weigh(struct offer_exchange *offer_exchange, const struct partition_scratch *scratches)
{
    struct world *world = offer_exchange->world;
    struct parcel *parcels = memset(offer_exchange->parcels.data, 0, offer_exchange->parcels.bytes);
    for (uint32_t local = 0; local < world->partitions; local++) {
        const struct batch *sent = scratches[local].sent.data;
        for (uint32_t i = 0; i < scratches[local].sent_count; i++) {
            parcels[sent[i].to / world->partitions].batches++;
            parcels[sent[i].to / world->partitions].offers += sent[i].count;
        }
    }
    size_t batches = parcels[world->rank].batches;
    parcels[world->rank] = (struct parcel){0};
    if (world->ranks > 1)
        exchange_sizes(&offer_exchange->exchange, parcels, parcels + world->ranks, sizeof *parcels);
    size_t bytes = 0;
    for (uint32_t i = 0; i < 2 * world->ranks; i++) {
        bytes += message_bytes(offer_exchange, parcels[i]) + parcels[i].offers * sizeof(double);
        batches += i >= world->ranks ? parcels[i].batches : 0;
    }
    struct mem_account *scratch = &world->tracker.scratch;
    return mem_block_reserve(scratch, &offer_exchange->mail, bytes + 1) &&
           mem_block_reserve(scratch, &offer_exchange->received,
                             (batches + 1) * sizeof(struct batch)) &&
           exchange_reserve(&offer_exchange->exchange, bytes);
}

static struct cursor *rewind_cursors(const struct offer_exchange *offer_exchange)
{
    const struct parcel *parcels = offer_exchange->parcels.data;
    struct cursor *cursors = offer_exchange->cursors.data;
    char *next = offer_exchange->mail.data;
    for (uint32_t i = 0; i < 2 * offer_exchange->world->ranks; i++) {
        cursors[i].labels = (struct label *)next;
        cursors[i].offers = (char *)(cursors[i].labels + parcels[i].batches);
        cursors[i].replies = (double *)(next + message_bytes(offer_exchange, parcels[i]));
        next = (char *)(cursors[i].replies + parcels[i].offers);
    }
    return cursors;
}

/* Copies the batches that leave the rank, and points them at where their replies will arrive. */
static void pack(const struct offer_exchange *offer_exchange, struct partition_scratch *scratches)
{
    const struct world *world = offer_exchange->world;
    struct cursor *cursors = rewind_cursors(offer_exchange);
    for (uint32_t local = 0; local < world->partitions; local++) {
        struct batch *sent = scratches[local].sent.data;
        for (uint32_t i = 0; i < scratches[local].sent_count; i++) {
            uint32_t rank = sent[i].to / world->partitions;
            if (rank == world->rank)
                continue;
            struct cursor *cursor = &cursors[rank];
            size_t bytes = sent[i].count * offer_bytes(*offer_exchange->format);
            *cursor->labels++ =
                (struct label){(uint16_t)sent[i].from, (uint16_t)sent[i].to, sent[i].count};
            memcpy(cursor->offers, sent[i].offers, bytes);
            sent[i].replies = cursor->replies;
            cursor->offers += bytes;
            cursor->replies += sent[i].count;
        }
    }
}

/* With `sorted` NULL, only counts the batch for its lane. */
static void hand_over(const struct offer_exchange *offer_exchange,
                      struct partition_scratch *scratches, struct batch batch, struct batch *sorted)
{
    struct partition_scratch *scratch = &scratches[batch.to - offer_exchange->world->first];
    if (sorted)
        sorted[(scratch->received - sorted) + scratch->received_count] = batch;
    scratch->received_count++;
}

/* Goes through the batches for this rank by ascending sender. */
static void hand_over_all(const struct offer_exchange *offer_exchange,
                          struct partition_scratch *scratches, struct batch *sorted)
{
    const struct world *world = offer_exchange->world;
    const struct parcel *parcels = (struct parcel *)offer_exchange->parcels.data + world->ranks;
    const struct cursor *cursors = (struct cursor *)offer_exchange->cursors.data + world->ranks;
    for (uint32_t rank = 0; rank < world->ranks; rank++) {
        struct cursor cursor = cursors[rank];
        for (uint64_t i = 0; i < parcels[rank].batches; i++) {
            struct label label = cursor.labels[i];
            hand_over(
                offer_exchange, scratches,
                (struct batch){label.from, label.to, label.count, cursor.offers, cursor.replies},
                sorted);
            cursor.offers += label.count * offer_bytes(*offer_exchange->format);
            cursor.replies += label.count;
        }
        for (uint32_t local = 0; rank == world->rank && local < world->partitions; local++) {
            const struct batch *sent = scratches[local].sent.data;
            for (uint32_t i = 0; i < scratches[local].sent_count; i++)
                if (sent[i].to - world->first < world->partitions)
                    hand_over(offer_exchange, scratches, sent[i], sorted);
        }
    }
}

bool offer_exchange_deliver(struct offer_exchange *offer_exchange,
                            struct partition_scratch *scratches, struct error *error)
{
    struct world *world = offer_exchange->world;
    if (!world_agree(world, weigh(offer_exchange, scratches), error))
        return false;
    pack(offer_exchange, scratches);
    const struct parcel *parcels = offer_exchange->parcels.data;
    const struct cursor *cursors = rewind_cursors(offer_exchange);
    for (uint32_t rank = 0, in = world->ranks; rank < world->ranks; rank++, in++) {
        exchange_receive(&offer_exchange->exchange, rank, cursors[in].labels,
                         message_bytes(offer_exchange, parcels[in]));
        exchange_send(&offer_exchange->exchange, rank, cursors[rank].labels,
                      message_bytes(offer_exchange, parcels[rank]));
    }
    exchange_finish(&offer_exchange->exchange);

    hand_over_all(offer_exchange, scratches, NULL);
    struct batch *next = offer_exchange->received.data;
    for (uint32_t local = 0; local < world->partitions; local++) {
        scratches[local].received = next;
        next += scratches[local].received_count;
        scratches[local].received_count = 0;
    }
    hand_over_all(offer_exchange, scratches, offer_exchange->received.data);
    return true;
}

void offer_exchange_reply(struct offer_exchange *offer_exchange)
{
    const struct parcel *parcels = offer_exchange->parcels.data;
    const struct cursor *cursors = offer_exchange->cursors.data;
    for (uint32_t rank = 0, in = offer_exchange->world->ranks; rank < offer_exchange->world->ranks;
         rank++, in++) {
        exchange_receive(&offer_exchange->exchange, rank, cursors[rank].replies,
                         parcels[rank].offers * sizeof(double));
        exchange_send(&offer_exchange->exchange, rank, cursors[in].replies,
                      parcels[in].offers * sizeof(double));
    }
}

void offer_exchange_finish(struct offer_exchange *offer_exchange)
{
    exchange_finish(&offer_exchange->exchange);
}
