#include "engine/propagate/offer_exchange.h"

#include <string.h>

/* The size of one message of offers: a header for each batch, then all their offers. */
struct message_size {
    uint64_t batches;
    uint64_t offers;
};

struct batch_header {
    uint16_t from;
    uint16_t to;
    uint32_t count;
};

/* The places in `messages` that belong to one message. */
struct message_cursor {
    struct batch_header *headers;
    char *offers;
    double *replies;
};

bool offer_exchange_init(struct offer_exchange *transfer, struct world *world,
                         const struct row_format *format)
{
    *transfer = (struct offer_exchange){.world = world, .format = format, .exchange.world = world};
    size_t count = 2 * (size_t)world->ranks;
    return mem_block_zeroed(&world->tracker.scratch, &transfer->sizes,
                            count * sizeof(struct message_size)) &&
           mem_block_zeroed(&world->tracker.scratch, &transfer->cursors,
                            count * sizeof(struct message_cursor));
}

void offer_exchange_release(struct offer_exchange *transfer)
{
    struct mem_account *scratch = &transfer->world->tracker.scratch;
    exchange_release(&transfer->exchange);
    mem_blocks_release(scratch, &transfer->sizes, &transfer->cursors, &transfer->received,
                       &transfer->messages);
}

static size_t message_bytes(const struct offer_exchange *transfer, struct message_size size)
{
    return size.batches * sizeof(struct batch_header) +
           size.offers * offer_bytes(*transfer->format);
}

/* Collective. Finds the sizes of the messages in both directions, and makes room for them. */
static bool size_messages(struct offer_exchange *transfer,
                          const struct partition_scratch *scratches)
{
    struct world *world = transfer->world;
    struct message_size *sizes = memset(transfer->sizes.data, 0, transfer->sizes.bytes);
    for (uint32_t local = 0; local < world->partitions; local++) {
        const struct batch *sent = scratches[local].sent.data;
        for (uint32_t i = 0; i < scratches[local].sent_count; i++) {
            sizes[sent[i].to / world->partitions].batches++;
            sizes[sent[i].to / world->partitions].offers += sent[i].count;
        }
    }
    size_t batches = sizes[world->rank].batches;
    sizes[world->rank] = (struct message_size){0};
    if (world->ranks > 1)
        exchange_sizes(&transfer->exchange, sizes, sizes + world->ranks, sizeof *sizes);
    size_t bytes = 0;
    for (uint32_t i = 0; i < 2 * world->ranks; i++) {
        bytes += message_bytes(transfer, sizes[i]) + sizes[i].offers * sizeof(double);
        batches += i >= world->ranks ? sizes[i].batches : 0;
    }
    struct mem_account *scratch = &world->tracker.scratch;
    return mem_block_reserve(scratch, &transfer->messages, bytes + 1) &&
           mem_block_reserve(scratch, &transfer->received, (batches + 1) * sizeof(struct batch)) &&
           exchange_reserve(&transfer->exchange, bytes);
}

static struct message_cursor *rewind_cursors(const struct offer_exchange *transfer)
{
    const struct message_size *sizes = transfer->sizes.data;
    struct message_cursor *cursors = transfer->cursors.data;
    char *next = transfer->messages.data;
    for (uint32_t i = 0; i < 2 * transfer->world->ranks; i++) {
        cursors[i].headers = (struct batch_header *)next;
        cursors[i].offers = (char *)(cursors[i].headers + sizes[i].batches);
        cursors[i].replies = (double *)(next + message_bytes(transfer, sizes[i]));
        next = (char *)(cursors[i].replies + sizes[i].offers);
    }
    return cursors;
}

/* Copies the batches that leave the rank, and points them at where their replies will arrive. */
static void pack(const struct offer_exchange *transfer, struct partition_scratch *scratches)
{
    const struct world *world = transfer->world;
    struct message_cursor *cursors = rewind_cursors(transfer);
    for (uint32_t local = 0; local < world->partitions; local++) {
        struct batch *sent = scratches[local].sent.data;
        for (uint32_t i = 0; i < scratches[local].sent_count; i++) {
            uint32_t rank = sent[i].to / world->partitions;
            if (rank == world->rank)
                continue;
            struct message_cursor *cursor = &cursors[rank];
            size_t bytes = sent[i].count * offer_bytes(*transfer->format);
            *cursor->headers++ =
                (struct batch_header){(uint16_t)sent[i].from, (uint16_t)sent[i].to, sent[i].count};
            memcpy(cursor->offers, sent[i].offers, bytes);
            sent[i].replies = cursor->replies;
            cursor->offers += bytes;
            cursor->replies += sent[i].count;
        }
    }
}

/* Appends the batch to those that its partition received. With `sorted` NULL, only counts it. */
static void deliver_batch(const struct offer_exchange *transfer,
                          struct partition_scratch *scratches, struct batch batch,
                          struct batch *sorted)
{
    struct partition_scratch *scratch = &scratches[batch.to - transfer->world->first];
    if (sorted)
        sorted[(scratch->received - sorted) + scratch->received_count] = batch;
    scratch->received_count++;
}

/* Goes through the batches for this rank by ascending sender. */
static void deliver_batches(const struct offer_exchange *transfer,
                            struct partition_scratch *scratches, struct batch *sorted)
{
    const struct world *world = transfer->world;
    const struct message_size *sizes = (struct message_size *)transfer->sizes.data + world->ranks;
    const struct message_cursor *cursors =
        (struct message_cursor *)transfer->cursors.data + world->ranks;
    for (uint32_t rank = 0; rank < world->ranks; rank++) {
        struct message_cursor cursor = cursors[rank];
        for (uint64_t i = 0; i < sizes[rank].batches; i++) {
            struct batch_header header = cursor.headers[i];
            deliver_batch(
                transfer, scratches,
                (struct batch){header.from, header.to, header.count, cursor.offers, cursor.replies},
                sorted);
            cursor.offers += header.count * offer_bytes(*transfer->format);
            cursor.replies += header.count;
        }
        for (uint32_t local = 0; rank == world->rank && local < world->partitions; local++) {
            const struct batch *sent = scratches[local].sent.data;
            for (uint32_t i = 0; i < scratches[local].sent_count; i++)
                if (sent[i].to - world->first < world->partitions)
                    deliver_batch(transfer, scratches, sent[i], sorted);
        }
    }
}

bool offer_exchange_deliver(struct offer_exchange *transfer, struct partition_scratch *scratches,
                            struct error *error)
{
    struct world *world = transfer->world;
    if (!world_agree(world, size_messages(transfer, scratches), error))
        return false;
    pack(transfer, scratches);
    world->exchanges += world->ranks > 1;
    const struct message_size *sizes = transfer->sizes.data;
    const struct message_cursor *cursors = rewind_cursors(transfer);
    for (uint32_t rank = 0, in = world->ranks; rank < world->ranks; rank++, in++) {
        exchange_receive(&transfer->exchange, rank, cursors[in].headers,
                         message_bytes(transfer, sizes[in]));
        exchange_send(&transfer->exchange, rank, cursors[rank].headers,
                      message_bytes(transfer, sizes[rank]));
    }
    exchange_finish(&transfer->exchange);

    deliver_batches(transfer, scratches, NULL);
    struct batch *next = transfer->received.data;
    for (uint32_t local = 0; local < world->partitions; local++) {
        scratches[local].received = next;
        next += scratches[local].received_count;
        scratches[local].received_count = 0;
    }
    deliver_batches(transfer, scratches, transfer->received.data);
    return true;
}

void offer_exchange_reply(struct offer_exchange *transfer)
{
    const struct message_size *sizes = transfer->sizes.data;
    const struct message_cursor *cursors = transfer->cursors.data;
    for (uint32_t rank = 0, in = transfer->world->ranks; rank < transfer->world->ranks;
         rank++, in++) {
        exchange_receive(&transfer->exchange, rank, cursors[rank].replies,
                         sizes[rank].offers * sizeof(double));
        exchange_send(&transfer->exchange, rank, cursors[in].replies,
                      sizes[in].offers * sizeof(double));
    }
}
